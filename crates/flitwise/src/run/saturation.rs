//! The verdict on whether the network keeps up with an endless job.
//!
//! The job's backlog, which is all that it has made and that has not arrived, is looked at in ever
//! longer steps until it is clear whether it grows. The times of the looks follow from the network
//! and the jobs alone, so the verdict does not depend on when the run measures.

use flitwise_engine::Ticks;

/// A job is saturated if its backlog grows by more than this part of what it makes.
const SHORTFALL: f64 = 0.01;
/// What it takes to overturn the verdict that a job keeps up, as when a network collapses late.
const GROSS_SHORTFALL: f64 = 0.05;
/// Growth that has fallen below this part of what it was at half the time may be a transient.
const PERSISTENCE: f64 = 0.8;
/// Standard deviations that chance explains.
const CHANCE: f64 = 3.0;
/// Bursts of messages before a small backlog says anything.
const FEWEST_BURSTS: f64 = 2000.0;
/// The time doubles with every second look.
const LOOKS_PER_DOUBLING: usize = 2;

/// A job's flits since time zero.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub(super) time: Ticks,
    pub(super) made: u64,
    pub(super) delivered: u64,
}

impl Look {
    fn backlog(self) -> f64 {
        self.made as f64 - self.delivered as f64
    }
}

/// The time of a numbered look, given that of the first.
pub(super) fn time_of_look(first: Ticks, look: u32) -> Ticks {
    let growth = (f64::from(look) / LOOKS_PER_DOUBLING as f64).exp2();
    Ticks((first.0 as f64 * growth) as u64).min(Ticks::NEVER)
}

pub(super) struct Judge {
    /// Flits in a burst of messages: the step in which the backlog varies by chance.
    burst_flits: f64,
    /// The longest that a message needs in an idle network.
    transit: Ticks,
    /// Before this time a growing backlog may be queues that fill once, after the empty start.
    filled: Ticks,
    looks: Vec<Look>,
    /// Whether the job is saturated, once that is known.
    pub(super) verdict: Option<bool>,
}

impl Judge {
    pub(super) fn new(burst_flits: f64, transit: Ticks, filled: Ticks) -> Self {
        Self { burst_flits, transit, filled, looks: Vec::new(), verdict: None }
    }

    /// Takes the next look. At the `last`, any doubt is settled by the growth that it shows.
    pub(super) fn consider(&mut self, now: Look, last: bool) {
        self.looks.push(now);
        let mut earlier = self.looks.iter().rev().step_by(LOOKS_PER_DOUBLING).skip(1);
        let (Some(&half), Some(&quarter)) = (earlier.next(), earlier.next()) else { return };
        let (growth, noise) = self.growth(half, now);
        let in_transit = now.made as f64 * self.transit.0 as f64 / now.time.0 as f64;
        let chance = CHANCE * (2.0 * in_transit * self.burst_flits).sqrt();

        let is_small = now.made as f64 >= FEWEST_BURSTS * self.burst_flits
            && now.backlog() <= in_transit + chance + SHORTFALL * now.made as f64 / 2.0
            && now.backlog() - half.backlog() <= chance + SHORTFALL * (now.made - half.made) as f64;
        let shortfall = if self.verdict == Some(false) { GROSS_SHORTFALL } else { SHORTFALL };
        let keeps_growing = now.time >= self.filled
            && growth - CHANCE * noise > shortfall
            && growth >= PERSISTENCE * self.growth(quarter, half).0
            && now.backlog() > 2.0 * in_transit;
        self.verdict = match self.verdict {
            _ if is_small => Some(false),
            _ if keeps_growing => Some(true),
            None if growth + CHANCE * noise < SHORTFALL => Some(false),
            None if last => Some(growth - noise > SHORTFALL && now.backlog() > in_transit + chance),
            earlier => earlier,
        };
    }

    /// The part of what was made between two looks that was added to the backlog, and the standard
    /// deviation of that part for a job that makes just what the network can carry.
    fn growth(&self, from: Look, to: Look) -> (f64, f64) {
        let made = (to.made - from.made).max(1) as f64;
        ((to.backlog() - from.backlog()) / made, (self.burst_flits / made).sqrt())
    }

    /// For a run that ends before there is a verdict: whether what it saw is beyond chance.
    pub(super) fn guess(&self, now: Look) -> bool {
        let in_transit = now.made as f64 * (2.0 * self.transit.0 as f64 / now.time.0 as f64);
        let chance = CHANCE * (now.made as f64 * self.burst_flits).sqrt();
        now.backlog() > in_transit + chance + GROSS_SHORTFALL * now.made as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict after each look at a job that makes 1,000 flits in a tick.
    fn verdicts(backlog: impl Fn(f64) -> f64) -> Vec<Option<bool>> {
        let mut judge = Judge::new(1.0, Ticks(100), Ticks(2000));
        let mut look = |look| {
            let time = time_of_look(Ticks(100), look);
            let made = time.0 * 1000;
            let delivered = made - (backlog(time.0 as f64) * 1000.0) as u64;
            judge.consider(Look { time, made, delivered }, false);
            judge.verdict
        };
        (0..24).map(&mut look).collect()
    }

    #[test]
    fn queues_that_fill_slowly_are_no_saturation() {
        let verdicts =
            verdicts(|time| 80.0 + 400.0 * (1.0 - (-time / 500.0).exp()) * time / (time + 500.0));
        assert_eq!(verdicts.last(), Some(&Some(false)));
        assert!(!verdicts.contains(&Some(true)), "{verdicts:?}");
    }

    #[test]
    fn a_slight_shortfall_is_found_and_a_light_load_cleared_at_once() {
        let slight = verdicts(|time| 95.0 + 0.02 * time);
        assert_eq!(slight.iter().flatten().next(), Some(&true));
        assert_eq!(verdicts(|_| 80.0)[4], Some(false));
    }

    #[test]
    fn a_late_collapse_overturns_the_verdict() {
        let verdicts = verdicts(|time| 80.0 + 0.5 * (time - 20_000.0).max(0.0));
        assert_eq!((verdicts[10], verdicts[23]), (Some(false), Some(true)));
    }
}
