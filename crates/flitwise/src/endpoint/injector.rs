//! An endpoint's side of its link to the switch.

use std::collections::VecDeque;

use flitwise_engine::Ticks;

use crate::buffer::{BufferShape, Credits};
use crate::ids::LinkKind;
use crate::link::Passage;
use crate::network::Network;
use crate::packet::{Packet, Train};

/// Sends one data packet at a time, on its VCs in turn, and control packets ahead of it.
pub(super) struct Injector {
    pub(super) credits: Credits,
    pub(super) free_at: Ticks,
    pub(super) control_queue: VecDeque<Packet>,
    /// The unsent flits of the control packet and of the data packet; none if there is no packet.
    unsent: [Train; 2],
    next_vc: [u8; 2],
}

const CONTROL: usize = 0;
const DATA: usize = 1;

impl Injector {
    pub(super) fn new(buffer: &BufferShape) -> Self {
        Self {
            credits: Credits::new(buffer),
            free_at: Ticks::ZERO,
            control_queue: VecDeque::new(),
            unsent: [Train::default(); 2],
            next_vc: [0; 2],
        }
    }

    #[inline]
    pub(super) fn wants_packet(&self) -> bool {
        self.unsent[DATA].flits == 0
    }

    #[inline]
    pub(super) fn load(&mut self, packet: Packet) {
        self.unsent[DATA] = Train::whole(packet);
    }

    #[inline]
    pub(super) fn is_sending(&self) -> bool {
        self.unsent.iter().any(|rest| rest.flits > 0) || !self.control_queue.is_empty()
    }

    /// Starts a train on the free link, if one has credits. Its times are those of its arrival.
    #[inline]
    pub(super) fn send(&mut self, now: Ticks, network: &Network) -> Option<Train> {
        if self.unsent[CONTROL].flits == 0
            && let Some(packet) = self.control_queue.pop_front()
        {
            self.unsent[CONTROL] = Train::whole(packet);
        }
        for (lane, vcs) in [(CONTROL, network.control_vcs), (DATA, network.data_vcs)] {
            let rest = &mut self.unsent[lane];
            if rest.flits == 0 {
                continue;
            }
            self.credits.settle(now);
            let allowance = |credits: &Credits, vc| {
                network.switching.allowance(credits.room(vc), || rest.packet.flits)
            };
            let vc = if rest.is_head() {
                let open = self.credits.open_vcs(vcs, now);
                open.iter_from(self.next_vc[lane].into())
                    .find(|&vc| allowance(&self.credits, vc) > 0)
            } else {
                Some(rest.vc)
            };
            let Some(vc) = vc else { continue };
            let flits = allowance(&self.credits, vc).min(rest.flits.into()) as u16;
            if flits == 0 {
                continue;
            }
            rest.vc = vc;
            let mut train = *rest;
            train.flits = flits;
            rest.flits -= flits;
            rest.offset += flits;
            self.next_vc[lane] = vc.0 + 1;
            self.credits.spend(vc, flits);
            let link = network.link(LinkKind::ENDPOINT);
            let arrival = Passage::paced(flits, now + link.flight(), link.clock.period());
            train.retime(arrival.first, arrival.last);
            self.free_at = now + link.clock.period() * flits.into();
            return Some(train);
        }
        None
    }
}
