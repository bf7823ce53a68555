//! Noticing that nothing moves any more.

use flitwise_engine::Ticks;

/// Watches a counter that rises whenever something happens. It is read at epochs only, and an
/// epoch at which nothing has changed may be skipped, so its verdict is the same under any schedule.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Watchdog {
    /// The count, and the epoch from which it has stood still although there was work.
    silence: Option<(u64, Ticks)>,
}

impl Watchdog {
    /// Since when there has been work but no change, or never.
    pub(super) fn silent_since(&mut self, now: Ticks, count: u64, has_work: bool) -> Ticks {
        let unbroken = self.silence.filter(|&(earlier, _)| earlier == count);
        self.silence = has_work.then(|| unbroken.unwrap_or((count, now)));
        self.silence.map_or(Ticks::NEVER, |(_, since)| since)
    }
}
