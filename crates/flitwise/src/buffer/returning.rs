//! Credits on their way back.

use flitwise_engine::{Ticks, stream_in};

use crate::ids::{Port, Vc};

/// Room that a train has left behind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Credit {
    /// When the writer may use it.
    pub time: Ticks,
    /// How much.
    pub flits: u16,
    /// The writer's port.
    pub port: Port,
    /// The VC that held the train.
    pub vc: Vc,
    /// The output that the train went on to, and a measure of its queue, if the switch tells. They
    /// fill what would be padding.
    pub(crate) onward: u8,
    pub(crate) backlog: u16,
}

/// A FIFO whose size is a power of two. Unlike a `VecDeque` it pushes and pops without a branch
/// that depends on the traffic, and that the processor would mispredict.
#[derive(Clone, Debug)]
pub(super) struct Returning {
    ring: Box<[Credit]>,
    /// Both count up and wrap.
    popped: u32,
    pushed: u32,
}

impl Returning {
    pub(super) fn new() -> Self {
        Self { ring: [Credit::default(); 4].into(), popped: 0, pushed: 0 }
    }

    #[inline(always)]
    fn position(&self, count: u32) -> usize {
        count as usize & (self.ring.len() - 1)
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.popped == self.pushed
    }

    #[inline(always)]
    pub(super) fn prefetch(&self) {
        stream_in(&self.ring, |credit| credit.flits.into());
    }

    /// When the first credit is due, or never.
    #[inline(always)]
    pub(super) fn next_time(&self) -> Ticks {
        std::hint::select_unpredictable(
            self.is_empty(),
            Ticks::NEVER,
            self.ring[self.position(self.popped)].time,
        )
    }

    /// The VC and flits of the first credit if it is due by `now`; or else no flits.
    #[inline(always)]
    pub(super) fn pop_due(&mut self, now: Ticks) -> (Vc, u32) {
        let first = &self.ring[self.position(self.popped)];
        let due = u32::from(!self.is_empty() & (first.time <= now));
        self.popped = self.popped.wrapping_add(due);
        (first.vc, u32::from(first.flits) * due)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, credit: Credit) {
        if self.pushed.wrapping_sub(self.popped) as usize == self.ring.len() {
            self.grow();
        }
        self.ring[self.position(self.pushed)] = credit;
        self.pushed = self.pushed.wrapping_add(1);
    }

    /// Two copies side by side hold every credit at its new position.
    #[cold]
    fn grow(&mut self) {
        self.ring = self.ring.repeat(2).into();
    }

    /// Flits in all.
    pub(super) fn flits(&self) -> u32 {
        let counts =
            (0..self.pushed.wrapping_sub(self.popped)).map(|nth| self.popped.wrapping_add(nth));
        counts.map(|count| u32::from(self.ring[self.position(count)].flits)).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn order_survives_growth_and_the_wrap_of_the_counters() {
        let mut returning =
            Returning { popped: u32::MAX - 5, pushed: u32::MAX - 5, ..Returning::new() };
        for flits in 1..=20 {
            returning.push(Credit { time: Ticks(flits.into()), flits, ..Credit::default() });
        }
        assert_eq!((returning.flits(), returning.pop_due(Ticks(0)).1), (210, 0));
        assert!((1..=20).all(|flits| returning.pop_due(Ticks(20)).1 == flits));
        assert_eq!((returning.pop_due(Ticks(99)).1, returning.next_time()), (0, Ticks::NEVER));
    }

    #[test]
    fn the_ring_grows_only_when_full_wherever_it_stands() {
        for start in (0..8).map(|back| u32::MAX - back) {
            let mut returning = Returning { popped: start, pushed: start, ..Returning::new() };
            for held in 1..=9u8 {
                let time = Ticks(held.into());
                returning.push(Credit { time, flits: u16::MAX, vc: Vc(63), ..Credit::default() });
                assert_eq!(returning.ring.len(), usize::from(held).next_power_of_two().max(4));
                assert_eq!(returning.flits(), u32::from(held) * u32::from(u16::MAX));
                assert_eq!(returning.next_time(), Ticks(1));
            }
            assert_eq!(returning.pop_due(Ticks(1)), (Vc(63), u16::MAX.into()));
            assert_eq!(returning.next_time(), Ticks(2));
        }
    }
}
