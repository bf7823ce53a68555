//! What is counted of a program, and how it is summed up.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use flitwise_engine::Ticks;
use serde::Serialize;

use super::Latency;
use super::distribution::Distribution;
use crate::program::{Algorithm, Operation, Volume};

/// Later iterations have no row of their own, so that memory does not grow with the run.
const MOST_LISTED_ITERATIONS: u64 = 1 << 16;

/// What one thread counts of a program.
#[derive(Clone, Debug, Default)]
pub(crate) struct ProgramTally {
    pub(crate) ranks_begun: u64,
    pub(crate) ranks_finished: u64,
    /// Events, and what is on its way to become one. While all are taken, nothing more can happen.
    pub(crate) raised: u64,
    pub(crate) taken: u64,
    pub(crate) last_event: Ticks,
    /// Messages and handshakes that take the network.
    pub(crate) letters_sent: u64,
    pub(crate) letters_arrived: u64,
    /// Those of the ranks' code that have begun.
    pub(crate) steps: u64,
    pub(crate) point_to_point: Volume,
    pub(crate) iterations: Vec<IterationTimes>,
    pub(crate) iteration_time: Option<Distribution>,
    /// Deliveries that another simulator has not collected.
    pub(crate) handovers: Vec<Handover>,
}

/// One iteration, on the ranks that have completed it.
#[derive(Clone, Copy, Debug, Hash)]
pub(crate) struct IterationTimes {
    pub(crate) ranks: u64,
    pub(crate) start: Ticks,
    pub(crate) finish: Ticks,
    pub(crate) longest: Ticks,
    pub(crate) sum: u128,
}

/// A message of another simulator's that has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handover {
    pub(crate) arrived: Ticks,
    pub(crate) number: u64,
    pub(crate) sent: Ticks,
    pub(crate) way: [u32; 2],
    pub(crate) bytes: u64,
}

impl ProgramTally {
    pub(crate) fn count_iteration(&mut self, number: u64, Range { start, end }: Range<Ticks>) {
        let longest = end - start;
        self.iteration_time.get_or_insert_default().record(longest);
        if number < MOST_LISTED_ITERATIONS {
            let times =
                IterationTimes { ranks: 1, start, finish: end, longest, sum: longest.0.into() };
            self.add_iteration(number as usize, &times);
        }
    }

    fn add_iteration(&mut self, number: usize, times: &IterationTimes) {
        const NONE: IterationTimes = IterationTimes {
            ranks: 0,
            start: Ticks::NEVER,
            finish: Ticks::ZERO,
            longest: Ticks::ZERO,
            sum: 0,
        };
        self.iterations.resize(self.iterations.len().max(number + 1), NONE);
        let all = &mut self.iterations[number];
        *all = IterationTimes {
            ranks: all.ranks + times.ranks,
            start: all.start.min(times.start),
            finish: all.finish.max(times.finish),
            longest: all.longest.max(times.longest),
            sum: all.sum + times.sum,
        };
    }

    /// Adds the counters that tell how far the program has come.
    pub(crate) fn merge_progress(&mut self, other: &Self) {
        self.ranks_begun += other.ranks_begun;
        self.ranks_finished += other.ranks_finished;
        self.raised += other.raised;
        self.taken += other.taken;
        self.last_event = self.last_event.max(other.last_event);
        self.letters_sent += other.letters_sent;
        self.letters_arrived += other.letters_arrived;
        self.steps += other.steps;
        self.point_to_point.add(other.point_to_point);
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.merge_progress(other);
        other.iterations.iter().enumerate().for_each(|(number, it)| self.add_iteration(number, it));
        if let Some(times) = &other.iteration_time {
            self.iteration_time.get_or_insert_default().merge(times);
        }
    }
}

impl Hash for ProgramTally {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.ranks_begun > 0 {
            (self.ranks_finished, self.last_event, self.letters_arrived, self.steps).hash(state);
            (self.point_to_point, &self.iterations, &self.iteration_time).hash(state);
        }
    }
}

/// What was measured of a program.
#[derive(Clone, Debug, Serialize)]
pub struct ProgramSummary {
    /// Where it comes from.
    pub origin: String,
    /// Whether it only imitates an application.
    pub skeleton: bool,
    /// The settings of a skeleton that no source gives, as `key = value`.
    pub guessed: Vec<String>,
    /// The iterations that all its ranks have completed.
    pub iterations: u64,
    /// The time of one iteration on one rank.
    pub iteration_ns: Latency,
    /// The delivered messages that belong to no collective.
    pub point_to_point: Volume,
    /// The mean time for which a rank computed.
    pub compute_ns: f64,
    /// The same for the overhead of messages, while it did not compute.
    pub overhead_ns: f64,
    /// The same for waiting while it was in a collective.
    pub collective_ns: f64,
    /// The same for any other waiting.
    pub wait_ns: f64,
    /// By operation, algorithm, number of ranks, and size within a factor of two.
    pub collectives: Vec<CollectiveSummary>,
}

/// The collectives of one kind.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct CollectiveSummary {
    /// What they do.
    pub operation: Operation,
    /// How.
    pub algorithm: Algorithm,
    /// The ranks in each.
    pub ranks: u32,
    /// How many were completed. Each counts once, however many ranks take part.
    pub calls: u64,
    /// The mean size of a rank's whole buffer.
    pub bytes: f64,
    /// The mean time from call to return, on the rank where that is longest.
    pub time_ns: f64,
    /// The size over that time.
    pub algorithm_gbps: Option<f64>,
    /// The same, corrected to compare with a link's rate whatever the number of ranks.
    pub bus_gbps: Option<f64>,
}
