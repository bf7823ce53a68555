//! Watching and stopping a run from another thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;

/// The phases of a run, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// Sites are being built.
    #[default]
    Building,
    /// Endless jobs fill the network.
    Warming,
    /// Endless jobs are measured.
    Generating,
    /// They keep up the load until measured packets have arrived and finite jobs have ended.
    Finishing,
    /// No more is sent, and the network empties.
    Draining,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Progress {
    /// Its phase.
    pub phase: Phase,
    /// The simulated time.
    pub time_ns: f64,
    /// The part that is done, from 0 to 1, by time or by delivered messages.
    pub fraction: f64,
}

/// Shared between a run and whoever watches it.
#[derive(Debug, Default)]
pub struct Monitor {
    pub(super) stop: AtomicBool,
    progress: Mutex<Progress>,
}

impl Monitor {
    /// Asks the run to end at once, as `interrupted`, with what it has measured.
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// How far the run had come at its last epoch.
    pub fn progress(&self) -> Progress {
        *self.shared_progress()
    }

    pub(super) fn shared_progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
