//! An endpoint's side of its link to the switch.

use flitwise_engine::Ticks;

use crate::buffer::{BufferShape, Credits};
use crate::ids::{LinkClass, Port, Vc, VcSet};
use crate::link::Passage;
use crate::network::{Network, Pace};
use crate::packet::{Flags, Packet};
use crate::protocol::Trays;
use crate::train::Train;

/// Sends one data packet at a time, on its VCs in turn, and control packets ahead of it.
#[repr(C)]
pub(super) struct Injector {
    pub(super) free_at: Ticks,
    pub(super) flits_sent: u64,
    pub(super) trays: Trays,
    /// The unsent flits of the control packet and of the data packet; none if there is no packet.
    unsent: [Train; 2],
    headers: [Packet; 2],
    next_vc: [u8; 2],
    /// Whether the data packet is part of a reply.
    is_reply: bool,
    pub(super) credits: Credits,
}

const CONTROL: usize = 0;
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
            next_vc: [0; 2],
            is_reply: false,
        }
    }

    #[inline]
    pub(super) fn wants_packet(&self) -> bool {
        self.unsent[DATA].flits == 0
    }

    #[inline]
    pub(super) fn load(&mut self, packet: Packet) {
        self.is_reply = packet.flags.has(Flags::REPLY);
        (self.unsent[DATA], self.headers[DATA]) = (Train::whole(&packet), packet);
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

    #[inline(always)]
    fn data_vcs(&self, network: &Network) -> VcSet {
        if self.is_reply { network.reply_vcs } else { network.data_vcs }
    }

    /// A VC on which the data packet could go on, if there is such a packet.
    pub(super) fn data_vc(&self, network: &Network) -> Option<Vc> {
        let rest = Some(&self.unsent[DATA]).filter(|rest| rest.flits > 0)?;
        if rest.is_head() { self.data_vcs(network).iter().next() } else { Some(rest.vc) }
    }

    /// Starts a train on the free link, if one has credits, and returns it with its packet's
    /// header. Its times are those of its arrival.
    #[inline(always)]
    pub(super) fn send(
        &mut self,
        now: Ticks,
        (port, class): (Port, LinkClass),
        network: &Network,
        pace: Pace,
    ) -> Option<(Train, &Packet)> {
        if self.unsent[CONTROL].flits == 0
            && let Some(packet) = self.trays.control.pop_front()
        {
            (self.unsent[CONTROL], self.headers[CONTROL]) = (Train::whole(&packet), packet);
        }
        for (lane, vcs) in [(CONTROL, network.control_vcs), (DATA, self.data_vcs(network))] {
            let rest = &mut self.unsent[lane];
            if rest.flits == 0 {
                continue;
            }
            let wanted = pace.switching.longest_train().min(rest.flits.into());
            let vcs = if rest.is_head() {
                self.credits.open_vcs(vcs, now)
            } else {
                VcSet(1 << rest.vc.0)
            };
            for vc in vcs.iter_from(self.next_vc[lane].into()) {
                let room = self.credits.room_for(vc, wanted, now);
                let flits = pace.switching.allowance(room, || rest.packet_flits).min(wanted) as u16;
                if flits == 0 {
                    continue;
                }
                rest.vc = vc;
                let link = pace.link(network, class);
                let train = rest.bound_for(
                    port,
                    vc,
                    Passage::paced(flits, now + link.flight(), link.clock.period()),
                );
                rest.flits -= flits;
                rest.offset += flits;
                self.next_vc[lane] = vc.0 + 1;
                self.credits.spend(vc, flits);
                self.flits_sent += u64::from(flits);
                self.free_at = now + link.clock.period() * flits.into();
                return Some((train, &self.headers[lane]));
            }
        }
        None
    }
}
