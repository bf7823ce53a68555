//! Arbiters, which choose between the packets that want one resource, and allocators, which match
//! many inputs to many outputs.

mod age;
mod allocator;
mod bank;
mod claim;
mod islip;
mod least_recently_served;
mod matcher;
mod priority;
mod random;
mod ranking;
mod round_robin;
mod separable;
#[cfg(test)]
mod tests;
mod wavefront;

use std::any::Any;

pub use allocator::{Allocator, AllocatorModel, Contention, Matrix, Request, Side, Verdict};
pub(crate) use bank::{Arbiters, Bid};
pub(crate) use claim::{Claim, Merit};
use flitwise_engine::{Seed, Ticks};
pub(crate) use matcher::Matcher;
pub use round_robin::round_robin_rank;
pub use separable::Separable;

use crate::network::Network;
use crate::packet::Packet;
use crate::settings::{ConfigError, Family};

/// The settings of a kind of arbiter.
pub trait ArbiterModel: Send + Sync {
    /// Checks the settings.
    fn build(&self) -> Result<Box<dyn Arbiter>, ConfigError>;
}

impl Family for dyn ArbiterModel {
    const NAME: &'static str = "arbiter";
}

/// A rule of arbitration, shared by all switches.
///
/// Its answers must follow from the [`Contender`] alone: it is not asked where there is no
/// choice, and may be asked more than once.
pub trait Arbiter: Any + Send + Sync {
    /// The lowest key wins, and round-robin decides between equal ones.
    fn key(&self, contender: &Contender) -> u64;

    /// What to remember of a requester that has won, if anything: its next [`Contender::note`].
    fn note(&self, _winner: &Contender) -> Option<u64> {
        None
    }
}

impl dyn Arbiter {
    /// Whether all keys are equal, so that a switch need not ask for them.
    pub(crate) fn is_round_robin(&self) -> bool {
        (self as &dyn Any).is::<round_robin::RoundRobin>()
    }

    /// Whether it may take notes, so that a switch must show it every winner.
    pub(crate) fn may_take_notes(&self) -> bool {
        !(self.is_round_robin() || self.ranks_packets())
    }

    /// Whether its keys are known to follow from the packet alone.
    pub(crate) fn ranks_packets(&self) -> bool {
        let rule = self as &dyn Any;
        rule.is::<age::Age>() || rule.is::<priority::Priority>()
    }

    /// The key of a packet, for a rule that [takes no notes](Self::may_take_notes).
    #[inline]
    pub(crate) fn key_of(&self, packet: &Packet, now: Ticks, network: &Network) -> u64 {
        let seed = Seed(0);
        self.key(&Contender { packet, requester: 0, note: 0, now, network, seed, arbiter: 0 })
    }
}

/// When and where an arbiter decides.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) now: Ticks,
    pub(crate) network: &'a Network,
}

/// A requester before an arbiter.
pub struct Contender<'a> {
    /// The packet for which it asks.
    pub packet: &'a Packet,
    /// Its number among this arbiter's requesters.
    pub requester: u32,
    /// What this arbiter [noted](Arbiter::note) when it last won; zero until then.
    pub note: u64,
    /// The start of the cycle.
    pub now: Ticks,
    /// The network.
    pub network: &'a Network,
    seed: Seed,
    arbiter: u32,
}

impl Contender<'_> {
    /// How far its packet has come.
    pub fn switches_passed(&self) -> u16 {
        self.packet.switches_passed
    }

    /// A uniform number, drawn anew for each arbiter, requester and cycle.
    pub fn random(&self) -> u64 {
        let pair = u64::from(self.arbiter) << 32 | u64::from(self.requester);
        self.seed.child(self.now.0).child(pair).0
    }
}
