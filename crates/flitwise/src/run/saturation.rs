//! The verdict on whether the network keeps up with an endless job.
//!
//! The job's backlog, which is all that it has made and that has not arrived, is looked at in ever
//! longer steps until it is clear whether it grows. The times of the looks follow from the network
//! and the jobs alone, not from when the run measures. A later look changes the verdict only if it
//! is just as clear, as after a late collapse or the end of another job.

use flitwise_engine::Ticks;

/// A job is saturated if its backlog grows by more than this part of what it makes.
const SHORTFALL: f64 = 0.01;
/// What a guess demands, which cannot tell growth from queues that fill.
const GROSS_SHORTFALL: f64 = 0.05;
/// Growth that has fallen below this part of what it was at half the time may be a transient.
const PERSISTENCE: f64 = 0.8;
/// Standard deviations that chance explains.
const CHANCE: f64 = 3.0;
/// Bursts of messages before a backlog says anything.
const FEWEST_BURSTS: f64 = 100.0;
/// The time doubles with every second look.
const LOOKS_PER_DOUBLING: usize = 2;

/// A job since its start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub(super) time: Ticks,
    pub(super) flits_made: u64,
    pub(super) flits_delivered: u64,
    /// In ticks. It varies much less by chance than the backlog of one instant does.
    pub(super) mean_latency: f64,
}

impl Look {
    fn made(self) -> f64 {
        self.flits_made as f64
    }

    fn backlog(self) -> f64 {
        self.made() - self.flits_delivered as f64
    }
}

/// The time of a numbered look, given that of the first.
pub(super) fn time_of_look(first: Ticks, look: u32) -> Ticks {
    let growth = (f64::from(look) / LOOKS_PER_DOUBLING as f64).exp2();
    Ticks((first.0 as f64 * growth) as u64).min(Ticks::NEVER)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    pub(super) is_saturated: bool,
    pub(super) is_sure: bool,
}

const KEEPS_UP: Verdict = Verdict { is_saturated: false, is_sure: true };
const SATURATED: Verdict = Verdict { is_saturated: true, is_sure: true };

pub(super) struct Judge {
    /// Flits in a burst of messages: the step in which the backlog varies by chance.
    burst_flits: f64,
    /// The longest that a message needs in an idle network.
    transit: Ticks,
    /// Before this time a growing backlog may be queues that fill once, after the empty start.
    /// Before a quarter of it, queues that will grow may still be empty.
    filled: Ticks,
    looks: Vec<Look>,
    pub(super) verdict: Option<Verdict>,
}

impl Judge {
    pub(super) fn new(burst_flits: f64, transit: Ticks, filled: Ticks) -> Self {
        Self { burst_flits, transit, filled, looks: Vec::new(), verdict: None }
    }

    /// Takes the next look. At the `last`, any doubt is settled by the growth that it shows.
    pub(super) fn consider(&mut self, now: Look, last: bool) {
        self.looks.push(now);
        self.reconsider(now);
        let mut earlier = self.looks.iter().rev().step_by(LOOKS_PER_DOUBLING).skip(1);
        let (Some(&half), Some(&quarter)) = (earlier.next(), earlier.next()) else { return };
        let (growth, noise) = self.growth(half, now);
        let has_samples = now.made() >= FEWEST_BURSTS * self.burst_flits;
        // Under a shortfall, the mean wait so far would be half that part of the time.
        let never_waits = now.time.0 >= self.filled.0 / 4
            && now.mean_latency <= self.transit.0 as f64 + SHORTFALL / 4.0 * now.time.0 as f64;
        let is_steady = now.backlog() - half.backlog()
            <= self.chance(now) + SHORTFALL * (now.made() - half.made());
        let keeps_growing = now.time >= self.filled
            && growth - CHANCE * noise > SHORTFALL
            && growth >= PERSISTENCE * self.growth(quarter, half).0
            && now.backlog() > 2.0 * self.in_transit(now);
        self.verdict = match self.verdict {
            _ if has_samples && never_waits && is_steady && self.is_small(now) => Some(KEEPS_UP),
            _ if has_samples && keeps_growing => Some(SATURATED),
            None if growth.max(0.0) + CHANCE * noise < SHORTFALL => Some(KEEPS_UP),
            None if last && self.is_small(now) => Some(KEEPS_UP),
            None if last => {
                Some(Verdict { is_saturated: growth - noise > SHORTFALL, is_sure: false })
            }
            earlier => earlier,
        };
    }

    /// Clears a saturated job whose backlog has drained.
    pub(super) fn reconsider(&mut self, now: Look) {
        if self.verdict.is_some_and(|verdict| verdict.is_saturated) && self.is_small(now) {
            self.verdict = Some(KEEPS_UP);
        }
    }

    /// For a run that ends before there is a verdict: whether what it saw is beyond chance.
    pub(super) fn guess(&mut self, now: Look) {
        let chance = CHANCE * (now.made() * self.burst_flits).sqrt();
        let explained = 2.0 * self.in_transit(now) + chance + GROSS_SHORTFALL * now.made();
        self.verdict = Some(Verdict { is_saturated: now.backlog() > explained, is_sure: false });
    }

    /// The most that an idle network would hold of the job, on average.
    fn in_transit(&self, now: Look) -> f64 {
        now.made() * self.transit.0 as f64 / now.time.0 as f64
    }

    /// By how much that could differ between two looks.
    fn chance(&self, now: Look) -> f64 {
        CHANCE * (2.0 * self.in_transit(now) * self.burst_flits).sqrt()
    }

    fn is_small(&self, now: Look) -> bool {
        now.backlog() <= self.in_transit(now) + self.chance(now) + SHORTFALL / 2.0 * now.made()
    }

    /// The part of what was made between two looks that was added to the backlog, and the standard
    /// deviation of that part for a job that makes just what the network can carry.
    fn growth(&self, from: Look, to: Look) -> (f64, f64) {
        let made = (to.made() - from.made()).max(1.0);
        ((to.backlog() - from.backlog()) / made, (self.burst_flits / made).sqrt())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict after each look at a job that makes 1,000 flits in a tick.
    fn verdicts(delay: impl Fn(f64) -> f64) -> Vec<Option<bool>> {
        let mut judge = Judge::new(1.0, Ticks(100), Ticks(2000));
        let mut look = |look| {
            let time = time_of_look(Ticks(100), look);
            let (flits_made, ticks) = (time.0 * 1000, time.0 as f64);
            let flits_delivered = flits_made - (delay(ticks) * 1000.0) as u64;
            let mean_latency = delay(ticks / 2.0);
            judge.consider(Look { time, flits_made, flits_delivered, mean_latency }, false);
            judge.verdict.map(|verdict| verdict.is_saturated)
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
        assert_eq!(verdicts(|_| 80.0)[5], Some(false));
    }

    #[test]
    fn a_late_collapse_and_a_recovery_overturn_the_verdict() {
        let collapse = verdicts(|time| 80.0 + 0.5 * (time - 20_000.0).max(0.0));
        assert_eq!((collapse[10], collapse[23]), (Some(false), Some(true)));
        let recovery = verdicts(|time| if time < 20_000.0 { 0.5 * time } else { 80.0 });
        assert_eq!((recovery[10], recovery[23]), (Some(true), Some(false)));
    }
}
