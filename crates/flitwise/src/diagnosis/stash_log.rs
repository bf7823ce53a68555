//! The occupancy of each stash over time.

use std::hash::{Hash, Hasher};

use flitwise_engine::Ticks;

/// The log is thinned to this many readings, but may always hold this many surveys.
const MOST_READINGS: usize = 1 << 20;
const FEWEST_SURVEYS: usize = 32;

/// Every survey at first. Whenever it is full, every second one is dropped, now and from then on.
pub(crate) struct StashLog {
    /// Those that have a pool, in rising order.
    pub(crate) switches: Vec<u32>,
    /// The time of each survey that was kept, and the flits in each of those pools.
    pub(crate) surveys: Vec<(Ticks, Box<[u32]>)>,
    seen: u64,
    keeps_one_in: u64,
}

impl StashLog {
    pub(crate) fn new(switches: Vec<u32>) -> Self {
        Self { switches, surveys: Vec::new(), seen: 0, keeps_one_in: 1 }
    }

    /// Adds a survey, given the flits in the stash of each switch.
    pub(super) fn add(&mut self, time: Ticks, stashed: impl Fn(u32) -> u32) {
        if !self.switches.is_empty() && self.seen.is_multiple_of(self.keeps_one_in) {
            let flits = self.switches.iter().map(|&switch| stashed(switch));
            self.surveys.push((time, flits.collect()));
            if self.surveys.len() > (MOST_READINGS / self.switches.len()).max(FEWEST_SURVEYS) {
                self.surveys = self.surveys.drain(..).step_by(2).collect();
                self.keeps_one_in *= 2;
            }
        }
        self.seen += 1;
    }
}

impl Hash for StashLog {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.surveys.iter().for_each(|survey| survey.hash(state));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_log_is_thinned_evenly() {
        let mut log = StashLog::new((0..(MOST_READINGS / FEWEST_SURVEYS) as u32).collect());
        (0..200).for_each(|time| log.add(Ticks(time), |_| 7));
        assert!(log.surveys.iter().map(|(time, _)| time.0).eq((0..200).step_by(8)));
    }
}
