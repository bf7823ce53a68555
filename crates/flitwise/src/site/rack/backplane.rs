//! The links of a rack, and the flits and credits that are on them.

use std::hint::select_unpredictable;
use std::ops::Range;

use flitwise_engine::{Booking, Calendar, Divisor, Inbox, Post, Ring, Seed, Table, Ticks, Writer};

use super::{Delays, Lane, Packets, Switches, Ticket, VcBits};
use crate::buffer::Credit;
use crate::ids::{LinkClass, LinkKind, Port, Vc};
use crate::network::Network;
use crate::packet::Packet;
use crate::site::Traffic;
use crate::train::Train;

/// A train without its times, as its flits follow each other in every cycle.
#[derive(Clone, Copy, Default)]
#[repr(align(8))]
pub(crate) struct Burst {
    /// With its head, or on the way to an endpoint with its tail.
    pub(crate) packet: Ticket,
    pub(crate) lane: Lane,
    pub(crate) flits: u16,
}

impl Burst {
    /// From a train that comes into the rack, a head with its header.
    #[inline(always)]
    pub(super) fn of(
        train: &Train,
        header: Option<&Packet>,
        lane: Lane,
        packets: &mut Packets,
    ) -> Self {
        let packet = header.map_or(Ticket::NONE, |header| packets.insert(header));
        Self { packet, lane, flits: train.flits }
    }
}

/// A credit.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
pub(crate) struct Refund {
    pub(crate) lane: Lane,
    pub(crate) flits: u16,
}

/// The far end of a link: a port of this rack, one of its NICs, or another rack and its port.
#[derive(Clone, Copy)]
pub(super) enum Far {
    Inside(u16),
    Nic(u16),
    Outside(u32, u16),
}

/// Where flits or credits go, by what is at the far end of their link.
#[derive(Clone, Copy)]
pub(super) struct Rings {
    pub(super) inside: Ring,
    pub(super) nics: Ring,
    outside: Ring,
}

/// How a port sends. A switch keeps this beside the port's own state, to touch one cache line less.
#[derive(Clone, Copy)]
#[repr(Rust, packed(2))]
pub(crate) struct Wire {
    flits: Ring,
    credits: Ring,
    /// What turns a lane of this port into that which its flits and its credits name.
    far_lanes: [u16; 2],
    pub(crate) flits_sent: u64,
    leads_to_nic: bool,
}

/// What remains to be done for a port whose link does not stay among the rack's switches.
#[derive(Clone, Copy, Default)]
pub(super) struct Beyond {
    /// A NIC, or a rack and its port.
    pub(super) peer: u32,
    port: Port,
    /// Until flits, and credits, arrive.
    pub(super) delays: [u16; 2],
}

pub(crate) struct Backplane {
    pub(crate) switches: Range<u32>,
    pub(crate) radix: Divisor,
    pub(crate) vc_bits: VcBits,
    pub(crate) packets: Packets,
    pub(super) bursts: Calendar<Burst>,
    pub(super) refunds: Calendar<Refund>,
    pub(super) burst_rings: Rings,
    pub(super) refund_rings: Rings,
    /// How far ahead arrivals lie, and for how long they are remembered for surveys.
    horizon: Ticks,
    memory: Ticks,
    /// The cycles whose arrivals are still in their lists.
    remembered: Range<Ticks>,
    pub(super) beyond: Table<Beyond>,
    /// By port, that of its link, if it has one.
    pub(super) kinds: Table<Option<LinkKind>>,
    pub(super) seeds: Table<Seed>,
}

/// By port, the class of its link, if it has one, and its wire.
pub(crate) type Wiring = Vec<(Option<LinkClass>, Wire)>;

impl Backplane {
    pub(super) fn new(
        (switches, seed): (Range<u32>, Seed),
        ends: &[Option<(Far, LinkClass)>],
        delays: &Delays,
        (vc_bits, network): (VcBits, &Network),
    ) -> (Self, Wiring) {
        let (horizon, memory) = (delays.horizon(network), delays.longest);
        let rings = |[inside, nics, outside]: [Ring; 3]| Rings { inside, nics, outside };
        let (bursts, burst_rings) = Calendar::new([horizon + memory, Ticks::ZERO, Ticks::ZERO]);
        let (refunds, refund_rings) =
            Calendar::new([horizon, delays.at_nics(network), delays.credit_lag]);
        let (burst_rings, refund_rings) = (rings(burst_rings), rings(refund_rings));
        let connect = |(port, end): (u16, &Option<(Far, LinkClass)>)| {
            let (far, class) = end.unwrap_or((Far::Inside(port), LinkClass::default()));
            let link = network.class(class);
            let [flit, credit] = [delays.flit + link.latency, delays.credit + link.credit_latency];
            let counted = credit + delays.credit_intake;
            let in_cycles = |delays: [Ticks; 2]| delays.map(|delay| delay.0 as u16);
            let (flits, credits, peers, beyond) = match far {
                Far::Inside(peer) => {
                    let flits = burst_rings.inside.delayed(flit);
                    (flits, refund_rings.inside.delayed(counted), [peer; 2], Beyond::default())
                }
                Far::Nic(nic) => {
                    let back = Ticks(1) + link.credit_latency + delays.credit_intake;
                    let beyond =
                        Beyond { peer: nic.into(), port: Port(0), delays: in_cycles([flit, back]) };
                    (burst_rings.nics, refund_rings.nics.delayed(credit), [port, nic], beyond)
                }
                Far::Outside(peer, far) => {
                    let beyond =
                        Beyond { peer, port: Port(far), delays: in_cycles([flit, counted]) };
                    (burst_rings.outside, refund_rings.outside, [port; 2], beyond)
                }
            };
            let leads_to_nic = matches!(far, Far::Nic(_));
            let far_lanes = peers.map(|peer| vc_bits.lanes((port ^ peer).into()) as Lane);
            let wire = Wire { flits, credits, far_lanes, flits_sent: 0, leads_to_nic };
            ((end.map(|_| class), wire), beyond)
        };
        let (wiring, beyond): (Vec<_>, Vec<_>) = (0..).zip(ends).map(connect).unzip();
        let backplane = Self {
            radix: Divisor::new(network.topology.radix().into()),
            vc_bits,
            packets: Packets::new(),
            bursts,
            refunds,
            burst_rings,
            refund_rings,
            horizon,
            memory,
            remembered: Ticks::ZERO..Ticks::ZERO,
            beyond: beyond.into_iter().collect(),
            kinds: ends.iter().map(|end| Some(network.class(end.as_ref()?.1).kind)).collect(),
            seeds: switches.clone().map(|switch| seed.child(switch.into())).collect(),
            switches,
        };
        (backplane, wiring)
    }

    /// The first of some `times` at which anything arrives or leaves, or else their end.
    pub(super) fn next_due(&self, times: Range<Ticks>) -> Ticks {
        let Rings { inside, nics, outside } = self.refund_rings;
        let end = self.refunds.next_due(&[nics, outside, inside], times.clone());
        // Beyond the horizon lies what is remembered.
        let visible = end.min(times.start + self.horizon);
        let next = self.bursts.next_due(&[self.burst_rings.inside], times.start..visible);
        if next < visible { next } else { end }
    }

    /// Frees the lists of the arrivals that are too long ago.
    #[inline(always)]
    fn forget(&mut self, now: Ticks) {
        let Range { start, end } = self.remembered;
        let oldest = now.saturating_sub(self.memory);
        for time in start.0..oldest.min(end).0 {
            self.bursts.at(self.burst_rings.inside, Ticks(time)).clear();
        }
        self.remembered.start = start.max(oldest);
    }

    /// Those of the `nth` switch.
    pub(crate) fn ports_of(&self, nth: usize) -> Range<usize> {
        let radix = self.radix.value() as usize;
        nth * radix..(nth + 1) * radix
    }

    /// The first port of a port's switch.
    #[inline(always)]
    pub(crate) fn first_beside(&self, port: usize) -> usize {
        port - self.radix.split(port as u32).1 as usize
    }

    #[inline(always)]
    pub(crate) fn split(&self, lane: Lane) -> (usize, Vc) {
        self.vc_bits.split(lane)
    }

    #[inline(always)]
    pub(crate) fn lane(&self, port: usize, vc: Vc) -> Lane {
        self.vc_bits.join(port, vc) as Lane
    }

    /// Has up to so many trains and credits sent.
    #[inline(always)]
    pub(crate) fn send(&mut self, most: usize, send: impl FnOnce(&mut Sender)) {
        let mut sender =
            Sender { bursts: self.bursts.batch(most), refunds: self.refunds.batch(most) };
        send(&mut sender);
        sender.bursts.close();
        sender.refunds.close();
        self.bursts.file();
        self.refunds.file();
    }

    /// Hands the switches what reaches them now. Returns whether anything does.
    #[inline(always)]
    pub(super) fn deliver(&mut self, switches: &mut impl Switches, now: Ticks) -> bool {
        let ring = self.burst_rings.inside;
        self.forget(now);
        self.remembered.end = now + Ticks(1);
        let (refunds, bursts) =
            (self.refunds.at(self.refund_rings.inside, now), self.bursts.at(ring, now));
        if refunds.is_empty() & bursts.is_empty() {
            return false;
        }
        switches.accept(refunds, bursts, now, &mut self.packets);
        refunds.clear();
        true
    }

    /// Posts what leaves for other racks in this cycle.
    #[inline(always)]
    pub(super) fn dispatch(&mut self, post: &mut Post<Traffic>, now: Ticks) {
        let has_flits = !self.bursts.at(self.burst_rings.outside, now).is_empty();
        if has_flits | !self.refunds.at(self.refund_rings.outside, now).is_empty() {
            self.post(post, now);
        }
    }

    #[inline(never)]
    fn post(&mut self, post: &mut Post<Traffic>, now: Ticks) {
        let address = |lane: Lane, which: usize| {
            let (own, vc) = self.vc_bits.split(lane);
            let Beyond { peer, port, delays } = self.beyond[own];
            (peer, port, vc, now + Ticks(delays[which].into()))
        };
        let bursts = self.bursts.at(self.burst_rings.outside, now);
        for &Burst { packet, lane, flits } in bursts.iter() {
            let ((rack, port, vc, time), is_head) = (address(lane, 0), packet != Ticket::NONE);
            post.send_forward(rack, time, Train::counted(flits, is_head, (port, vc), time));
            if is_head {
                post.send_cargo(rack, self.packets[packet]);
                self.packets.remove(packet);
            }
        }
        bursts.clear();
        let refunds = self.refunds.at(self.refund_rings.outside, now);
        for &Refund { lane, flits } in refunds.iter() {
            let (rack, port, vc, time) = address(lane, 1);
            post.send_backward(rack, time, Credit { time, flits, port, vc, ..Credit::default() });
        }
        refunds.clear();
    }

    /// Takes in what other racks have sent for the time from `now` on.
    #[inline(never)]
    pub(super) fn collect(&mut self, inbox: &mut Inbox<Traffic>, now: Ticks) {
        self.forget(now);
        let mut headers = inbox.cargo.iter();
        for train in &inbox.forward {
            let header = if train.is_head() { headers.next() } else { None };
            let lane = self.lane(train.port.index(), train.vc);
            let burst = Burst::of(train, header, lane, &mut self.packets);
            self.bursts.at(self.burst_rings.inside, train.first).push(burst);
        }
        for &Credit { time, flits, port, vc, .. } in &inbox.backward {
            let refund = Refund { lane: self.lane(port.index(), vc), flits };
            self.refunds.at(self.refund_rings.inside, time).push(refund);
        }
        inbox.clear();
    }

    /// By lane, the flits that have been accepted, and yet had not arrived some time `ago`.
    pub(crate) fn recent_flits(&mut self, now: Ticks, ago: Ticks) -> Vec<u16> {
        let mut recent = vec![0; self.vc_bits.lanes(self.beyond.len())];
        for first in self.remembered.start.0..self.remembered.end.0 {
            for burst in self.bursts.at(self.burst_rings.inside, Ticks(first)).iter() {
                let arrived = (now.0 + 1).saturating_sub(first + ago.0).min(burst.flits.into());
                recent[usize::from(burst.lane)] += burst.flits - arrived as u16;
            }
        }
        recent
    }
}

/// Puts trains and credits on links.
pub(crate) struct Sender<'a> {
    bursts: Writer<'a, Booking<Burst>>,
    refunds: Writer<'a, Booking<Refund>>,
}

impl Sender<'_> {
    /// Sends flits that are granted the output lane `burst.lane` at a `time`, and of which it
    /// says whether they include the head and the tail.
    #[inline(always)]
    pub(crate) fn send(
        &mut self,
        wire: &mut Wire,
        burst: Burst,
        [head, tail]: [bool; 2],
        time: Ticks,
    ) {
        wire.flits_sent += u64::from(burst.flits);
        let carries_packet = select_unpredictable(wire.leads_to_nic, tail, head);
        let packet = select_unpredictable(carries_packet, burst.packet, Ticket::NONE);
        let lane = burst.lane ^ wire.far_lanes[0];
        self.bursts.push(wire.flits.book(time, Burst { packet, lane, ..burst }));
    }

    /// Returns the credit of flits that leave the input lane `refund.lane` at a `time`.
    #[inline(always)]
    pub(crate) fn refund(&mut self, wire: &Wire, refund: Refund, time: Ticks) {
        let lane = refund.lane ^ wire.far_lanes[1];
        self.refunds.push(wire.credits.book(time, Refund { lane, ..refund }));
    }
}
