//! Noticing that nothing moves any more.

use flitwise_engine::Ticks;

/// Watches a counter that rises whenever something happens. It is read at epochs only, so its
/// verdict is the same under any schedule.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Watchdog {
    count: u64,
    /// The epoch at which the counter last moved, or had no reason to.
    pub(super) since: Ticks,
}

impl Watchdog {
    /// For how long the counter has stood still while there was work.
    pub(super) fn silence(&mut self, now: Ticks, count: u64, has_work: bool) -> Ticks {
        if count != self.count || !has_work {
            *self = Self { count, since: now };
        }
        now - self.since
    }
}
