//! Stages that are not pipelined.

use flitwise_engine::Ticks;

/// A stage of the whole router that works on one batch at a time: all that have come when it
/// starts. Newcomers wait for it to empty.
#[derive(Clone, Copy, Default)]
pub(super) struct Batches {
    pub(super) duration: Ticks,
    /// When the latest batch is done.
    end: Ticks,
}

impl Batches {
    pub(super) fn new(duration: Ticks) -> Self {
        Self { duration, end: Ticks::ZERO }
    }

    /// When the stage starts on what comes at `time`. Times must not go back.
    pub(super) fn join(&mut self, time: Ticks) -> Ticks {
        if time + self.duration > self.end {
            self.end = self.end.max(time) + self.duration;
        }
        self.end - self.duration
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newcomers_start_together_once_the_stage_is_empty() {
        let mut stage = Batches::new(Ticks(3));
        let starts = [0, 0, 1, 2, 3, 4, 20].map(|time| stage.join(Ticks(time)).0);
        assert_eq!(starts, [0, 0, 3, 3, 3, 6, 20]);
    }
}
