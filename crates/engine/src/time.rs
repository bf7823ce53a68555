//! Simulated time and the clocks that divide it.

use std::ops::{Add, AddAssign, Mul, Sub};

use crate::Divisor;

/// A time or a duration, in a unit chosen so that every clock's period is whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticks(pub u64);

impl Ticks {
    /// The start of time, or no delay.
    pub const ZERO: Self = Self(0);
    /// Later than any event, yet far enough from overflow that delays may be added to it.
    pub const NEVER: Self = Self(1 << 62);

    /// The difference, or zero if `other` is the later.
    #[inline(always)]
    pub fn saturating_sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Add for Ticks {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Ticks {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Ticks {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<u64> for Ticks {
    type Output = Self;
    #[inline(always)]
    fn mul(self, count: u64) -> Self {
        Self(self.0 * count)
    }
}

/// A clock with an edge at every multiple of its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock(Divisor);

impl Clock {
    /// A clock with the given positive period.
    pub const fn new(period: Ticks) -> Self {
        Self(Divisor::new(period.0))
    }

    /// The time between two edges.
    #[inline(always)]
    pub fn period(self) -> Ticks {
        Ticks(self.0.value())
    }

    /// The number of the cycle that contains `time`.
    #[inline(always)]
    pub fn cycle_of(self, time: Ticks) -> u64 {
        self.0.divide(time.0)
    }

    /// The latest time at which its edges are exact. [`Ticks::NEVER`] stays at least that late.
    pub fn horizon(self) -> Ticks {
        Ticks(self.0.exact_up_to() - self.0.value())
    }

    /// The last edge at or before `time`.
    #[inline(always)]
    pub fn floor(self, time: Ticks) -> Ticks {
        self.period() * self.cycle_of(time)
    }

    /// The first edge at or after `time`.
    #[inline(always)]
    pub fn ceil(self, time: Ticks) -> Ticks {
        self.floor(time + self.period() - Ticks(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cycles_match_division() {
        for period in [1, 2, 3, 10, 13, 1000, 999_983] {
            let clock = Clock::new(Ticks(period));
            assert!(clock.ceil(Ticks::NEVER) >= Ticks::NEVER);
            for base in [0, period, 1 << 32, clock.horizon().0 - 30] {
                for time in base..base + 30 {
                    assert_eq!(clock.cycle_of(Ticks(time)), time / period);
                    assert_eq!(clock.ceil(Ticks(time)).0, time.div_ceil(period) * period);
                }
            }
        }
    }

    #[test]
    fn times_add_and_subtract() {
        let mut time = Ticks(7) * 3 - Ticks(5);
        time += Ticks(4);
        assert_eq!(time + Ticks(2), Ticks(22));
        assert_eq!([3, 30].map(|other| time.saturating_sub(Ticks(other)).0), [17, 0]);
    }

    #[test]
    fn the_horizon_leaves_one_cycle_for_rounding_up() {
        for period in [1, 13, 500_000] {
            let last = Clock::new(Ticks(period)).horizon() + Ticks(period);
            assert_eq!(last.0, Divisor::new(period).exact_up_to());
        }
    }

    #[test]
    fn never_stays_beyond_any_run_when_delayed_or_rounded() {
        for period in [1, 13, 500_000].map(Ticks) {
            for delay in [0, 1, 1 << 60].map(Ticks) {
                assert!(Clock::new(period).ceil(Ticks::NEVER + delay) >= Ticks(1 << 62));
            }
        }
    }
}
