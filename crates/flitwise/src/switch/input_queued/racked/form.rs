//! Which routers can run in racks.

use std::sync::Arc;

use flitwise_engine::Ticks;

use super::Routers;
use crate::arbiter::Side;
use crate::link::CreditReturn;
use crate::network::Network;
use crate::site::Site;
use crate::site::rack::{Delays, Frame, RackDesign, Wiring};
use crate::switch::input_queued::design::{Design, Matching};

#[derive(Clone)]
pub(in crate::switch::input_queued) struct Form {
    pub(super) design: Arc<Design>,
    /// The side that arbitrates first, for VCs and for the crossbar.
    pub(super) first: [Side; 2],
    packet_flits: u16,
    credit_return: CreditReturn,
}

impl Form {
    pub(in crate::switch::input_queued) fn of(
        design: Arc<Design>,
        network: &Network,
    ) -> Option<Self> {
        let side =
            |it: &Matching| it.allocator.single_round().filter(|_| !it.arbiter.may_take_notes());
        let first = [side(&design.vc_matching)?, side(&design.switch_matching)?];
        let fits = design.buffers.iter().all(|it| it.shared == 0 && it.reserved <= u16::MAX.into());
        let is_plain = (design.has_plain_path() && !design.speculative)
            && (design.output_speedup == 1 && network.injection_speedup == 1);
        // Trains that leave one input side by side could have their credits overtake each other.
        let keeps_order =
            design.input_speedup == 1 || network.pace.credit_return == CreditReturn::FirstFlit;
        let packet_flits = network.units.packet_flits as u16;
        (fits && is_plain && keeps_order && design.vcs <= u16::BITS as usize).then_some(Self {
            design,
            first,
            packet_flits,
            credit_return: network.pace.credit_return,
        })
    }
}

impl RackDesign for Form {
    fn vcs(&self) -> usize {
        self.design.vcs
    }

    fn delays(&self) -> Delays {
        let (design, packet) = (&self.design, Ticks(self.packet_flits.into()));
        Delays {
            flit: design.switch_allocation + design.crossbar,
            credit: design.switch_allocation,
            credit_lag: if self.credit_return == CreditReturn::LastFlit {
                packet
            } else {
                Ticks::ZERO
            },
            credit_intake: design.credit_delay,
            longest: design.stages().into_iter().fold(packet, |sum, stage| sum + stage),
        }
    }

    fn build(&self, frame: Frame, wiring: Wiring) -> Site {
        let Design { vc_matching, switch_matching, .. } = &*self.design;
        let longest_train = frame.network.longest_train();
        match (longest_train, vc_matching.is_plain() && switch_matching.is_plain()) {
            (1, true) => Routers::<true, u32>::mount(self, frame, &wiring),
            (1, false) => Routers::<true, u128>::mount(self, frame, &wiring),
            (_, true) => Routers::<false, u32>::mount(self, frame, &wiring),
            (_, false) => Routers::<false, u128>::mount(self, frame, &wiring),
        }
    }
}
