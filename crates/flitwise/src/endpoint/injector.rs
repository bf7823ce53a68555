//! An endpoint's side of its link to the switch.

use flitwise_engine::Ticks;

use crate::buffer::{BufferShape, Credits};
use crate::ids::{LinkClass, Port, Vc, VcSet};
use crate::network::{Injection, Network, Pace};
use crate::packet::{Flags, Packet};
use crate::protocol::Trays;
use crate::train::Train;

/// Sends one data packet at a time, and urgent ones ahead of it: control packets, or else replies
/// that must not wait for a blocked request.
#[repr(C)]
pub(super) struct Injector {
    pub(super) free_at: Ticks,
    pub(super) flits_sent: u64,
    pub(super) trays: Trays,
    /// The unsent flits of the urgent packet and of the data packet; none if there is no packet.
    unsent: [Train; 2],
    pub(super) headers: [Packet; 2],
    vcs: [VcSet; 2],
    next_vc: [u8; 2],
    pub(super) credits: Credits,
}

const URGENT: usize = 0;
const DATA: usize = 1;

impl Injector {
    pub(super) fn new(buffer: &BufferShape) -> Self {
        Self {
            credits: Credits::new(buffer),
            free_at: Ticks::ZERO,
            flits_sent: 0,
            trays: Trays::default(),
            unsent: [Train::default(); 2],
            headers: [Packet::default(); 2],
            vcs: [VcSet::default(); 2],
            next_vc: [0; 2],
        }
    }

    #[inline]
    pub(super) fn wants_packet(&self) -> bool {
        self.unsent[DATA].flits == 0
    }

    #[inline]
    pub(super) fn wants_urgent(&self) -> bool {
        self.unsent[URGENT].flits == 0
    }

    #[inline(always)]
    pub(super) fn load(&mut self, packet: Packet, network: &Network) {
        self.fill(DATA, packet, data_vcs(&packet, network));
    }

    #[inline]
    pub(super) fn load_urgent(&mut self, reply: Packet, network: &Network) {
        self.fill(URGENT, reply, data_vcs(&reply, network));
    }

    #[inline(always)]
    fn fill(&mut self, lane: usize, packet: Packet, vcs: VcSet) {
        (self.unsent[lane], self.headers[lane], self.vcs[lane]) =
            (Train::whole(&packet), packet, vcs);
    }

    #[inline]
    pub(super) fn is_sending(&self) -> bool {
        self.unsent.iter().any(|rest| rest.flits > 0)
            || !self.trays.control.is_empty()
            || !self.trays.resent.is_empty()
    }

    /// When the data packet was made, if its head is still here.
    pub(super) fn waiting_since(&self) -> Ticks {
        let waits = !self.wants_packet() && self.unsent[DATA].is_head();
        if waits { self.headers[DATA].created } else { Ticks::NEVER }
    }

    /// A VC on which a data packet could go on, if there is such a packet.
    pub(super) fn data_vc(&self) -> Option<Vc> {
        let holds_data =
            |&lane: &usize| self.unsent[lane].flits > 0 && self.headers[lane].is_data();
        let lane = [URGENT, DATA].into_iter().find(holds_data)?;
        let rest = &self.unsent[lane];
        if rest.is_head() { self.vcs[lane].iter().next() } else { Some(rest.vc) }
    }

    /// The VC of a lane's packet that is half sent, if any.
    #[inline(always)]
    fn held_vc(&self, lane: usize) -> VcSet {
        let rest = &self.unsent[lane];
        VcSet(u64::from(rest.flits > 0 && !rest.is_head()) << rest.vc.0)
    }

    /// Starts a train on the free link, if one has credits, and returns it with the lane of its
    /// packet's header. Its times are those of its arrival.
    #[inline(always)]
    pub(super) fn send(
        &mut self,
        now: Ticks,
        link: (Port, LinkClass),
        network: &Network,
        pace: Pace,
    ) -> Option<(Train, usize)> {
        if self.wants_urgent() && self.trays.control.is_empty() {
            return Some((self.send_from(DATA, VcSet::default(), now, link, network, pace)?, DATA));
        }
        self.send_either(now, link, network)
    }

    #[inline(never)]
    fn send_either(
        &mut self,
        now: Ticks,
        link: (Port, LinkClass),
        network: &Network,
    ) -> Option<(Train, usize)> {
        if self.wants_urgent()
            && let Some(packet) = self.trays.control.pop_front()
        {
            self.fill(URGENT, packet, network.injection_vcs(network.control_vcs, packet.class()));
        }
        [URGENT, DATA].into_iter().find_map(|lane| {
            let held = self.held_vc(1 - lane);
            Some((self.send_from(lane, held, now, link, network, network.pace)?, lane))
        })
    }

    /// The VCs that are `held` are the other lane's.
    #[inline(always)]
    fn send_from(
        &mut self,
        lane: usize,
        held: VcSet,
        now: Ticks,
        (port, class): (Port, LinkClass),
        network: &Network,
        pace: Pace,
    ) -> Option<Train> {
        let rest = &mut self.unsent[lane];
        if rest.flits == 0 {
            return None;
        }
        let wanted = pace.switching.longest_train().min(rest.flits.into());
        let mut vcs = match rest.is_head() {
            true => self.credits.open_vcs(self.vcs[lane].without(held), now),
            false => VcSet::of(rest.vc),
        }
        .iter_from(self.next_vc[lane].into());
        let (vc, flits) = loop {
            let vc = vcs.next()?;
            let room = self.credits.room_for(vc, wanted, now);
            if let flits @ 1.. = pace.switching.allowance(room, || rest.packet_flits).min(wanted) {
                break (vc, flits as u16);
            }
        };
        let link = pace.link(network, class);
        let arrival = network.injected(flits, now, &link);
        let train = rest.bound_for(port, vc, arrival);
        (rest.vc, rest.flits, rest.offset) = (vc, rest.flits - flits, rest.offset + flits);
        self.next_vc[lane] = vc.0 + 1;
        self.credits.spend(vc, flits);
        self.flits_sent += u64::from(flits);
        self.free_at = arrival.last - link.latency;
        Some(train)
    }
}

#[inline(always)]
fn data_vcs(packet: &Packet, network: &Network) -> VcSet {
    let vcs = if packet.flags.has(Flags::REPLY) { network.reply_vcs } else { network.data_vcs };
    let vcs = network.injection_vcs(vcs, packet.class());
    if network.injection == Injection::InTurn {
        return vcs;
    }
    let share = u64::from(packet.destination) * u64::from(vcs.count());
    VcSet(vcs.lowest().0 << (share / u64::from(network.topology.endpoints())))
}
