//! Whether further threads would make the next stretch of a run any shorter.

use crate::Ticks;

/// Seconds for two threads to start, and to meet. Each doubling of their number adds as much.
const START: f64 = 100e-6;
const MEETING: f64 = 2e-6;

/// A stretch that has run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub(crate) length: Ticks,
    pub(crate) seconds: f64,
    pub(crate) was_shared: bool,
    pub(crate) barriers: u64,
    /// All work, and that of the busiest thread of each window.
    pub(crate) work: u64,
    pub(crate) critical_work: u64,
}

impl Stretch {
    /// Whether to share a stretch of the given `length` that is like this one.
    pub(crate) fn recommends_sharing(&self, length: Ticks, threads: usize) -> bool {
        let speed_up = self.work.max(1) as f64 / self.critical_work.max(1) as f64;
        let saved =
            self.seconds * if self.was_shared { speed_up - 1.0 } else { 1.0 - 1.0 / speed_up };
        let (doublings, scale) = ((threads as f64).log2(), length.0 as f64 / self.length.0 as f64);
        (saved - self.barriers as f64 * MEETING * doublings) * scale > START * doublings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_enough_work_that_is_spread_out_is_shared() {
        let busy = Stretch {
            length: Ticks(100),
            seconds: 1e-3,
            was_shared: false,
            barriers: 50,
            work: 200,
            critical_work: 100,
        };
        let is_shared = |stretch: Stretch, length| stretch.recommends_sharing(Ticks(length), 2);
        assert!(
            is_shared(busy, 100)
                && is_shared(Stretch { was_shared: true, seconds: 5e-4, ..busy }, 100)
        );
        assert!(!is_shared(busy, 10));
        assert!(!is_shared(Stretch { critical_work: 200, ..busy }, 1000));
        assert!(!is_shared(Stretch { barriers: 500, ..busy }, 1000));
    }

    #[test]
    fn sharing_begins_where_it_repays_the_start_of_the_threads() {
        // Four threads save 750 µs and meet for 200 µs in 100 ticks, and take 200 µs to start.
        for (was_shared, seconds) in [(false, 1e-3), (true, 0.25e-3)] {
            let (length, barriers, work, critical_work) = (Ticks(100), 50, 400, 100);
            let last = Stretch { length, seconds, was_shared, barriers, work, critical_work };
            assert_eq!([36, 37].map(|it| last.recommends_sharing(Ticks(it), 4)), [false, true]);
            let idle = Stretch { work: 0, critical_work: 0, ..last };
            assert!([1, 4].iter().all(|&threads| !idle.recommends_sharing(Ticks::NEVER, threads)));
        }
    }
}
