//! Which VCs of an output are taken.

use flitwise_engine::Ticks;

use crate::ids::{Vc, VcSet};

/// A packet has its VC from the allocation until its tail has been through the crossbar's
/// allocator. A train's grant comes earlier: were the VC free from then, the packet behind could
/// never compete for it.
#[derive(Default)]
pub(super) struct Ownership {
    /// The VCs whose packets' tails have no grant yet.
    pub(super) held: VcSet,
    /// Boxed, as a router that moves flits in lockstep never needs it and pays for a larger output.
    granted: Option<Box<Tails>>,
}

#[derive(Default)]
struct Tails {
    latest: Tail,
    /// Only an output with several crossbar ports has more than one tail on its way.
    overlapped: Vec<Tail>,
}

#[derive(Clone, Copy, Default)]
struct Tail {
    vc: Vc,
    gone: Ticks,
}

impl Ownership {
    /// Frees a VC from the time at which its tail is `gone`.
    #[inline(always)]
    pub(super) fn release(&mut self, vc: Vc, gone: Ticks, now: Ticks) {
        self.held.set(vc, false);
        let Tails { latest, overlapped } = &mut **self.granted.get_or_insert_default();
        if latest.gone > now {
            overlapped.retain(|tail| tail.gone > now);
            overlapped.push(*latest);
        }
        *latest = Tail { vc, gone };
    }

    #[inline(always)]
    fn leaving(&self, now: Ticks) -> impl Iterator<Item = &Tail> {
        let tails = self.granted.iter().flat_map(|it| it.overlapped.iter().chain([&it.latest]));
        tails.filter(move |tail| tail.gone > now)
    }

    #[inline(always)]
    pub(super) fn taken(&self, now: Ticks) -> VcSet {
        let mut taken = self.held;
        self.leaving(now).for_each(|tail| taken.set(tail.vc, true));
        taken
    }

    /// When a tail that is on its way next frees a VC.
    #[inline]
    pub(super) fn next_release(&self, now: Ticks) -> Ticks {
        self.leaving(now).map(|tail| tail.gone).min().unwrap_or(Ticks::NEVER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_tails_free_their_vcs_each_at_its_own_time() {
        let mut vcs = Ownership { held: VcSet(0b111), ..Ownership::default() };
        vcs.release(Vc(0), Ticks(9), Ticks(1));
        vcs.release(Vc(1), Ticks(5), Ticks(2));
        let states = [4, 5, 9].map(|now| (vcs.taken(Ticks(now)).0, vcs.next_release(Ticks(now))));
        assert_eq!(states, [(0b111, Ticks(5)), (0b101, Ticks(9)), (0b100, Ticks::NEVER)]);
    }
}
