//! When the queues are surveyed.

use flitwise_engine::{Clock, Seed, Ticks};

/// The fewest surveys in a planned window.
const SURVEYS: u64 = 32;
/// After this many, the time between surveys doubles, so that they stay cheap in a long run.
const SURVEYS_AT_ONE_SPACING: u32 = 64;

/// One survey in each of a row of equal slots, at a time within it that is drawn so as not to beat
/// with the network's own periods. The times depend on the config alone.
pub(crate) struct SurveyTimes {
    core: Clock,
    /// The engine's longest window. Within it a stop costs speed, so it is not drawn from.
    stride: Ticks,
    spacing: Ticks,
    slot_end: Ticks,
    taken: u32,
    /// The length of the slots that have passed, empty or not.
    pub(crate) covered: Ticks,
}

impl SurveyTimes {
    /// Surveys of a window of a planned length, in step with the epochs if it is long enough.
    pub(crate) fn spacing_for(length: Ticks, epoch: Ticks) -> Ticks {
        let spacing = length.0 / SURVEYS;
        Ticks(if spacing >= epoch.0 { spacing - spacing % epoch.0 } else { spacing })
    }

    pub(crate) fn new(start: Ticks, spacing: Ticks, stride: Ticks, core: Clock) -> Self {
        let spacing = core.ceil(spacing.max(Ticks(1)));
        let slot_end = spacing * (start.0 / spacing.0 + 1);
        let mut times = Self { core, stride, spacing, slot_end, taken: 0, covered: Ticks::ZERO };
        if times.next() <= start {
            times.slot_end += spacing;
        }
        times
    }

    /// The start of a core cycle.
    pub(crate) fn next(&self) -> Ticks {
        let leeway = self.spacing.saturating_sub(self.stride).0;
        let early = Seed(self.slot_end.0).child(0).0.checked_rem(leeway).unwrap_or(0);
        self.slot_end - self.core.floor(Ticks(early))
    }

    /// Moves on from a survey, and returns the time that it stands for.
    pub(crate) fn take(&mut self) -> Ticks {
        let weight = self.spacing;
        self.covered += weight;
        self.taken += 1;
        if self.taken.is_multiple_of(SURVEYS_AT_ONE_SPACING) {
            self.spacing = self.spacing * 2;
        }
        self.slot_end += self.spacing;
        weight
    }

    /// Passes over the surveys up to `time`, which would all find the network empty.
    pub(crate) fn skip_to(&mut self, time: Ticks) {
        let mut skipped = self.spacing * (time.saturating_sub(self.slot_end).0 / self.spacing.0);
        loop {
            self.slot_end += skipped;
            self.covered += skipped;
            if self.next() > time {
                return;
            }
            skipped = self.spacing;
        }
    }
}
