//! The links of a rack, and the flits and credits that are on them.

use std::ops::Range;

use flitwise_engine::{Calendar, Divisor, Inbox, Post, Seed, Ticks};

use super::{Packets, RackDesign, Switches, Ticket};
use crate::buffer::Credit;
use crate::ids::{LinkClass, LinkKind, Port, Vc};
use crate::network::Network;
use crate::routing::Route;
use crate::site::Traffic;
use crate::train::Train;

/// A VC of a port, counted over the whole rack: the port in the high bits, the VC in the low ones.
pub(crate) type Lane = u16;

/// A train without its times, as its flits follow each other in every cycle.
#[derive(Clone, Copy)]
pub(crate) struct Burst {
    pub(crate) packet: Ticket,
    pub(crate) lane: Lane,
    pub(crate) flits: u16,
    /// Cycles from now until its first flit is on the link; and once sent, until that arrives.
    pub(crate) delay: u16,
    pub(crate) is_head: bool,
    pub(crate) is_tail: bool,
}

/// A credit. Its fields are those of a [`Burst`].
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Refund {
    pub(crate) lane: Lane,
    pub(crate) flits: u16,
    pub(crate) delay: u16,
}

/// The far end of a link: a port of this rack, one of its NICs, or another rack and its port.
#[derive(Clone, Copy)]
pub(super) enum Far {
    Inside(u16),
    Nic(u16),
    Outside(u32, u16),
}

/// Which calendar takes what is sent on a link.
#[derive(Clone, Copy)]
pub(super) enum Reach {
    Inside,
    Nic,
    Outside,
}

#[derive(Clone, Copy)]
pub(super) struct Wire {
    flits_sent: u64,
    /// What turns a lane of this port into that of the far one, if that is inside.
    to_peer: u16,
    latency: u16,
    pub(super) credit_latency: u16,
    reach: Reach,
    /// [`UNWIRED`], if there is no link.
    kind: LinkKind,
}

const UNWIRED: LinkKind = LinkKind(u8::MAX);

pub(crate) struct Backplane {
    pub(crate) switches: Range<u32>,
    pub(crate) radix: Divisor,
    pub(crate) vc_bits: u32,
    pub(crate) packets: Packets,
    /// Both by [`Reach`]. What goes outside, and flits for NICs, are passed on within their cycle.
    pub(super) bursts: [Calendar<Burst>; 3],
    pub(super) refunds: [Calendar<Refund>; 3],
    /// For how long arrivals are remembered, for surveys.
    memory: Ticks,
    pub(super) wires: Box<[Wire]>,
    /// By port, the NIC, or the rack and its port.
    pub(super) peers: Box<[(u32, u16)]>,
    classes: Box<[Option<LinkClass>]>,
    pub(super) seeds: Box<[Seed]>,
    pub(super) flit_hops: u64,
}

impl Backplane {
    pub(super) fn new(
        (switches, seed): (Range<u32>, Seed),
        ends: &[Option<(Far, LinkClass)>],
        (vc_bits, horizon): (u32, Ticks),
        design: &dyn RackDesign,
        network: &Network,
    ) -> Self {
        let wire = |(port, end): (u16, &Option<(Far, LinkClass)>)| {
            let (reach, peer) = match end {
                Some((Far::Inside(peer), _)) => (Reach::Inside, *peer),
                Some((Far::Nic(_), _)) => (Reach::Nic, port),
                _ => (Reach::Outside, port),
            };
            let link = network.class(end.map(|(_, class)| class).unwrap_or_default());
            let in_switch =
                if link.kind == LinkKind::ENDPOINT { Ticks::ZERO } else { design.credit_delay() };
            Wire {
                flits_sent: 0,
                to_peer: (port ^ peer) << vc_bits,
                latency: link.latency.0 as u16,
                credit_latency: (link.credit_latency + in_switch).0 as u16,
                reach,
                kind: if end.is_some() { link.kind } else { UNWIRED },
            }
        };
        let peer = |end: &Option<(Far, _)>| match *end {
            Some((Far::Nic(nic), _)) => (nic.into(), 0),
            Some((Far::Outside(rack, port), _)) => (rack, port),
            _ => (0, 0),
        };
        let memory = design.longest_delay();
        Self {
            radix: Divisor::new(network.topology.radix().into()),
            vc_bits,
            packets: Packets::new(),
            bursts: [horizon + memory, Ticks::ZERO, Ticks::ZERO].map(Calendar::new),
            refunds: [horizon, super::nics::horizon(design, network), Ticks::ZERO]
                .map(Calendar::new),
            memory,
            wires: (0..).zip(ends).map(wire).collect(),
            peers: ends.iter().map(peer).collect(),
            classes: ends.iter().map(|end| end.map(|(_, class)| class)).collect(),
            seeds: switches.clone().map(|switch| seed.child(switch.into())).collect(),
            switches,
            flit_hops: 0,
        }
    }

    /// After so many cycles without an event, its calendars are empty.
    pub(super) fn span(&self) -> Ticks {
        self.bursts[Reach::Inside as usize].span()
    }

    /// By port, the class of its link, if it has one.
    pub(crate) fn classes(&self) -> &[Option<LinkClass>] {
        &self.classes
    }

    /// Those of the `nth` switch.
    #[inline(always)]
    pub(crate) fn ports_of(&self, nth: usize) -> Range<usize> {
        let radix = self.radix.value() as usize;
        nth * radix..(nth + 1) * radix
    }

    #[inline(always)]
    pub(super) fn link_kind(&self, nth: usize, port: Port) -> Option<LinkKind> {
        let port = self.ports_of(nth).nth(port.index())?;
        Some(self.wires[port].kind).filter(|&kind| kind != UNWIRED)
    }

    pub(super) fn sent(&self, port: usize) -> u64 {
        self.wires[port].flits_sent
    }

    #[inline(always)]
    pub(crate) fn split(&self, lane: Lane) -> (usize, Vc) {
        (usize::from(lane) >> self.vc_bits, Vc((lane & ((1 << self.vc_bits) - 1)) as u8))
    }

    #[inline(always)]
    pub(crate) fn lane(&self, port: usize, vc: Vc) -> Lane {
        (port << self.vc_bits | vc.index()) as Lane
    }

    /// Records in a header the hop that it will take through a port.
    #[inline(always)]
    pub(crate) fn stamp(&mut self, ticket: Ticket, route: Route, port: usize, network: &Network) {
        let packet = &mut self.packets[ticket];
        route.stamp(packet);
        packet.trail.add_link(self.wires[port].kind, network.trail_layout);
    }

    /// Sends flits from the output lane `burst.lane`.
    #[inline(always)]
    pub(crate) fn send(&mut self, burst: Burst, now: Ticks) {
        let wire = &mut self.wires[usize::from(burst.lane) >> self.vc_bits];
        wire.flits_sent += u64::from(burst.flits);
        self.flit_hops += u64::from(burst.flits);
        let (lane, delay) = (burst.lane ^ wire.to_peer, burst.delay + wire.latency);
        self.bursts[wire.reach as usize].at(now + Ticks(delay.into())).push(Burst {
            lane,
            delay,
            ..burst
        });
    }

    /// Returns the credit of flits that leave the input lane `refund.lane`.
    #[inline(always)]
    pub(crate) fn refund(&mut self, refund: Refund, now: Ticks) {
        let wire = &self.wires[usize::from(refund.lane) >> self.vc_bits];
        let (lane, delay) = (refund.lane ^ wire.to_peer, refund.delay + wire.credit_latency);
        self.refunds[wire.reach as usize].at(now + Ticks(delay.into())).push(Refund {
            lane,
            delay,
            ..refund
        });
    }

    /// Hands the switches what reaches them now. Returns whether anything does.
    #[inline(always)]
    pub(super) fn deliver(&mut self, switches: &mut impl Switches, now: Ticks) -> bool {
        let (refunds, bursts) = (
            self.refunds[Reach::Inside as usize].at(now),
            &mut self.bursts[Reach::Inside as usize],
        );
        bursts.at(Ticks(now.0.wrapping_sub(self.memory.0))).clear();
        let bursts = bursts.at(now);
        if refunds.is_empty() & bursts.is_empty() {
            return false;
        }
        refunds.iter().for_each(|&refund| switches.credit(refund, now));
        refunds.clear();
        bursts.iter().for_each(|&burst| switches.accept(burst, now, &mut self.packets));
        true
    }

    /// Posts what has been sent to other racks in this cycle.
    #[inline(always)]
    pub(super) fn dispatch(&mut self, post: &mut Post<Traffic>, now: Ticks) {
        let address = |lane: Lane| {
            let (rack, port) = self.peers[usize::from(lane) >> self.vc_bits];
            (rack, Port(port), Vc((lane & ((1 << self.vc_bits) - 1)) as u8))
        };
        let bursts = self.bursts[Reach::Outside as usize].at(now);
        for &Burst { packet, lane, flits, delay, is_head, .. } in bursts.iter() {
            let ((rack, port, vc), time) = (address(lane), now + Ticks(delay.into()));
            post.send_forward(rack, time, Train::counted(flits, is_head, (port, vc), time));
            if is_head {
                post.send_cargo(rack, self.packets[packet]);
                self.packets.remove(packet);
            }
        }
        bursts.clear();
        let refunds = self.refunds[Reach::Outside as usize].at(now);
        for &Refund { lane, flits, delay } in refunds.iter() {
            let ((rack, port, vc), time) = (address(lane), now + Ticks(delay.into()));
            post.send_backward(rack, time, Credit { time, flits, port, vc, ..Credit::default() });
        }
        refunds.clear();
    }

    /// Takes in what other racks have sent. Returns whether there is anything.
    #[inline(never)]
    pub(super) fn collect(&mut self, inbox: &mut Inbox<Traffic>) -> bool {
        let has_mail = !inbox.forward.is_empty() || !inbox.backward.is_empty();
        let mut headers = inbox.cargo.iter();
        for train in &inbox.forward {
            let header = if train.is_head() { headers.next() } else { None };
            let burst = Burst {
                packet: header.map(|header| self.packets.insert(header)).unwrap_or_default(),
                lane: self.lane(train.port.index(), train.vc),
                flits: train.flits,
                delay: 0,
                is_head: train.is_head(),
                is_tail: false,
            };
            self.bursts[Reach::Inside as usize].at(train.first).push(burst);
        }
        for &Credit { time, flits, port, vc, .. } in &inbox.backward {
            let refund = Refund { lane: self.lane(port.index(), vc), flits, delay: 0 };
            self.refunds[Reach::Inside as usize].at(time).push(refund);
        }
        inbox.clear();
        has_mail
    }

    /// By lane, the flits that have been accepted, and yet had not arrived some time `ago`.
    pub(crate) fn recent_flits(&mut self, now: Ticks, ago: Ticks) -> Vec<u16> {
        let mut recent = vec![0; self.wires.len() << self.vc_bits];
        for first in now.saturating_sub(self.memory).0..now.0 {
            for burst in self.bursts[Reach::Inside as usize].at(Ticks(first)).iter() {
                let arrived = (now.0 + 1).saturating_sub(first + ago.0).min(burst.flits.into());
                recent[usize::from(burst.lane)] += burst.flits - arrived as u16;
            }
        }
        recent
    }
}
