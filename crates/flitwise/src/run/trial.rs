//! When an endless job's backlog is looked at, from its start to its stop.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::Plan;
use super::saturation::{Judge, time_of_look};
use super::timetable::Timetable;
use crate::diagnosis::Stops;
use crate::job::Extent;

/// The first look comes no earlier than this after the job's start.
const FIRST_LOOK_CYCLES: u64 = 64;
/// A network just below saturation takes thousands of cycles to fill its queues.
const FILLING_CYCLES: u64 = 8000;
/// Queues of long messages fill as slowly as those are sent, and hold up other jobs meanwhile.
const FILLING_MESSAGES: u64 = 32;

pub(super) struct Trial {
    pub(super) judge: Judge,
    /// Ends at the start of the core cycle that holds the job's stop.
    active: Range<Ticks>,
    stride: Ticks,
    first_look: Ticks,
    looks: u32,
    /// The run is not kept going for a verdict beyond this time.
    due: Ticks,
    /// The job has stopped, and its verdict stands.
    pub(super) is_over: bool,
}

impl Trial {
    /// None unless the job is endless and sends.
    pub(super) fn new(plan: &Plan, job: usize, times: &Timetable, stops: Stops) -> Option<Self> {
        let Extent::Endless { load, message_flits, burst } = plan.jobs[job].extent() else {
            return None;
        };
        let (cycle, message) = (plan.network.units.cycle, plan.longest_messages[job]);
        let filling = plan.longest_endless_message().0.saturating_mul(FILLING_MESSAGES);
        let filled = Ticks(filling).max(cycle * FILLING_CYCLES);
        let transit = plan.zero_load[1].ticks + message;
        let Range { start, end } = plan.scopes[job].active;
        (load > 0.0).then(|| Self {
            judge: Judge::new(burst * message_flits as f64, transit, filled),
            active: start..if end < Ticks::NEVER { stops.core.floor(end) } else { end },
            stride: stops.stride,
            first_look: transit.max(cycle * FIRST_LOOK_CYCLES),
            looks: 0,
            due: times.verdict_due(start),
            is_over: false,
        })
    }

    /// Looks fall where the engine stops anyway, but for the one at the job's stop.
    pub(super) fn next_look(&self) -> Ticks {
        let strides = |look| {
            (self.active.start + time_of_look(self.first_look, look)).0.div_ceil(self.stride.0)
        };
        let time = self.stride * strides(self.looks).max(strides(0) + u64::from(self.looks));
        if self.is_over { Ticks::NEVER } else { time.min(self.active.end) }
    }

    /// Moves on from the look that is due.
    pub(super) fn count_look(&mut self) {
        self.is_over = self.next_look() == self.active.end;
        self.looks += 1;
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.next_look() > self.due
    }
}
