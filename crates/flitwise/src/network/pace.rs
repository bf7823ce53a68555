//! The few settings that every step of a train depends on.

use flitwise_engine::{Clock, Ticks};

use super::Network;
use crate::ids::LinkClass;
use crate::link::{CreditReturn, LinkSpec, Passage, Switching};

/// The core's clock and the rules of switching, passed by value.
///
/// A switch that is compiled a second time with [`Pace::LOCKSTEP`] loses all arithmetic on clocks
/// and trains, which is a third of its work on single flits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// The clock of every switch's core. No link is faster.
    pub core: Clock,
    /// How many flits pass under one grant.
    pub switching: Switching,
    /// When a train's credits return.
    pub credit_return: CreditReturn,
    /// Whether every link runs on the core's clock.
    pub(crate) one_clock: bool,
}

impl Pace {
    /// Flit by flit, with one clock of one tick.
    pub const LOCKSTEP: Self = Self {
        core: Clock::new(Ticks(1)),
        switching: Switching::Flit,
        credit_return: CreditReturn::FirstFlit,
        one_clock: true,
    };

    /// The same, packet by packet.
    pub(crate) const LOCKSTEP_PACKETS: Self =
        Self { switching: Switching::Packet, ..Self::LOCKSTEP };

    /// The same rules on one clock of one tick. The compiler then knows that clock.
    #[inline(always)]
    pub(crate) fn on_unit_clock(self) -> Self {
        Self { switching: self.switching, credit_return: self.credit_return, ..Self::LOCKSTEP }
    }

    /// The links of one class.
    #[inline(always)]
    pub fn link(self, network: &Network, class: LinkClass) -> LinkSpec {
        let link = *network.class(class);
        if self.one_clock { LinkSpec { clock: self.core, ..link } } else { link }
    }

    /// When flits have crossed a stage of the core that is granted to them at `start`.
    #[inline(always)]
    pub fn through_stage(self, start: Ticks, flits: u16, last_arrival: Ticks) -> Passage {
        match self.switching {
            Switching::Flit => Passage::paced(1, start + self.core.period(), Ticks::ZERO),
            _ => Passage::through_stage(self.core, start, flits, last_arrival),
        }
    }
}
