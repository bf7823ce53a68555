//! The time between a rank's calls, which is its computation.

use super::records::Record;

/// The seconds of a record's times wrap around.
const PERIOD_NS: u64 = (1 << 16) * 1_000_000_000;

#[derive(Default)]
pub struct Clock {
    /// When the last call returned.
    returned: Option<u64>,
    computed_ns: u64,
}

impl Clock {
    pub fn follow(&mut self, call: &Record) {
        // What comes before MPI_Init is no part of the parallel run.
        if matches!(call.name, "Init" | "Init_thread") {
            *self = Self::default();
        }
        if let Some([called, returned]) = call.times
            && let Some(earlier) = self.returned.replace(returned)
        {
            self.computed_ns = self.computed_ns.saturating_add(gap(earlier, called));
        }
    }

    /// The computation since it was last taken, if there was any.
    pub fn take_ns(&mut self) -> Option<f64> {
        Some(std::mem::take(&mut self.computed_ns) as f64).filter(|&ns| ns > 0.0)
    }
}

/// The calls of different threads may overlap, which is no gap.
fn gap(from: u64, to: u64) -> u64 {
    let forward = (to + 2 * PERIOD_NS - from) % PERIOD_NS;
    if forward < PERIOD_NS / 2 { forward } else { 0 }
}
