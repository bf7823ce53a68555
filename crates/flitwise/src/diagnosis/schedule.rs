//! When the queues are surveyed.

use flitwise_engine::{Clock, Seed, Ticks};

/// Surveys in a window that is shorter than as many epochs.
const FEWEST_SURVEYS: u64 = 4;
/// After this many, the time between surveys doubles, so that they stay cheap in a long run.
const SURVEYS_AT_ONE_SPACING: u32 = 64;
/// Without a window, the first surveys are this many to an epoch, and this many at each spacing.
const EARLY_SURVEYS: u32 = 16;

/// The times at which a run can stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stops {
    pub(crate) core: Clock,
    /// The engine's longest window. A stop within one costs speed.
    pub(crate) stride: Ticks,
    /// A multiple of the stride, and long enough that a survey in each costs about 1%.
    pub(crate) epoch: Ticks,
}

/// One survey in each of a row of equal slots, at a time within it that is drawn so as not to beat
/// with the network's own periods. The times depend on the config alone.
pub(crate) struct SurveyTimes {
    stops: Stops,
    spacing: Ticks,
    slot_end: Ticks,
    /// At this spacing.
    taken: u32,
    /// The length of the slots that have passed, empty or not.
    pub(crate) covered: Ticks,
}

impl SurveyTimes {
    /// Surveys from `start` on, for a `planned` length or for as long as it takes.
    pub(crate) fn new(start: Ticks, planned: Option<Ticks>, stops: Stops) -> Self {
        let epoch = stops.epoch.0;
        let spacing = planned.map_or(epoch / u64::from(EARLY_SURVEYS), |Ticks(length)| {
            epoch.min(length / FEWEST_SURVEYS)
        });
        let spacing = stops.core.ceil(Ticks(spacing.max(1)));
        let mut times = Self { stops, spacing, slot_end: start, taken: 0, covered: Ticks::ZERO };
        times.find_slot_after(start);
        times
    }

    /// The start of a core cycle.
    pub(crate) fn next(&self) -> Ticks {
        let strides = (self.spacing.0 / self.stops.stride.0).max(1);
        self.slot_end - self.stops.stride * (Seed(self.slot_end.0).child(0).0 % strides)
    }

    /// Moves on from a survey, and returns the time that it stands for.
    pub(crate) fn take(&mut self) -> Ticks {
        let (now, weight, epoch) = (self.next(), self.spacing, self.stops.epoch);
        self.covered += weight;
        self.slot_end += weight;
        self.taken += 1;
        if self.taken == if weight < epoch { EARLY_SURVEYS } else { SURVEYS_AT_ONE_SPACING } {
            self.spacing = if weight < epoch { epoch.min(weight * 2) } else { weight * 2 };
            self.taken = 0;
            self.find_slot_after(now);
        }
        weight
    }

    /// Passes over the surveys up to `time`, which would all find the network empty.
    pub(crate) fn skip_to(&mut self, time: Ticks) {
        let before = self.slot_end;
        self.find_slot_after(time);
        self.covered += self.slot_end - before;
    }

    fn find_slot_after(&mut self, time: Ticks) {
        self.slot_end = self.spacing * (time.0 / self.spacing.0 + 1);
        if self.next() <= time {
            self.slot_end += self.spacing;
        }
    }
}
