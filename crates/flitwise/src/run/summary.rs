//! The result of a run, in the form in which it is printed and stored.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::analysis::Deadlock;
use crate::diagnosis::{Diagnosis, LatencySplit};
use crate::link::Switching;
use crate::stats::{Latency, ProgramSummary, Stuck, finite};

/// How a run or a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// All went through.
    Completed,
    /// The network accepts less than is offered, so the backlog grows without end.
    Saturated,
    /// Packets wait for each other, and will never move.
    Deadlock,
    /// The network is free, yet a job cannot finish.
    Stuck,
    /// It was stopped from outside.
    Interrupted,
}

/// The result of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The version of this layout.
    pub format: u32,
    /// The version of Flitwise.
    pub version: &'static str,
    /// The config's seed.
    pub seed: u64,
    /// How the run ended.
    pub status: Status,
    /// A hash of every simulated statistic.
    pub digest: String,
    /// What was simulated.
    pub network: NetworkSummary,
    /// When links and queues were measured.
    pub window: Window,
    /// What was measured, by job.
    pub jobs: BTreeMap<String, JobSummary>,
    /// Why the network is no faster.
    pub diagnosis: Diagnosis,
    /// What is blocked, after a deadlock.
    pub deadlock: Option<Deadlock>,
    /// The flow or the ranks that cannot go on, if that is why the run is stuck.
    pub stuck: Option<Stuck>,
    /// What a reader of the figures should know.
    pub warnings: Vec<String>,
    /// What the run cost.
    pub engine: EngineSummary,
}

/// What was simulated.
#[derive(Clone, Debug, Serialize)]
pub struct NetworkSummary {
    /// The number of endpoints.
    pub endpoints: u32,
    /// The number of switches.
    pub switches: u32,
    /// The switching mode.
    pub switching: Switching,
    /// The flit time of an endpoint link.
    pub cycle_ns: f64,
}

/// What was measured of one job. A figure that has no samples is absent.
#[derive(Clone, Debug, Serialize)]
pub struct JobSummary {
    /// How the job ended.
    pub status: Status,
    /// The number of its ranks.
    pub ranks: u32,
    /// When it began, if it did.
    pub start_time_ns: Option<f64>,
    /// The time over which loads are averaged: the window, or from a finite job's start to its end.
    pub duration_ns: f64,
    /// The load that a synthetic job was set to offer, as a fraction of its endpoints' link rate.
    pub offered: Option<f64>,
    /// The load that left the sources.
    pub injected: Option<f64>,
    /// The load that reached the destinations.
    pub accepted: Option<f64>,
    /// Payload delivered, for each of its endpoints.
    pub goodput_gbps: Option<f64>,
    /// Measured messages that were delivered.
    pub messages: u64,
    /// Their bytes.
    pub bytes: u64,
    /// Measured packets that were delivered.
    pub packets: u64,
    /// How often a measured packet was lost, found damaged or dropped.
    pub drops: u64,
    /// Measured packets that arrived with a mark of congestion.
    pub marks: u64,
    /// How often one was moved into a stash in place of going on.
    pub diversions: u64,
    /// How often one was sent again from end to end.
    pub retransmissions: u64,
    /// How often one was sent again on a link.
    pub link_retries: u64,
    /// How often one arrived again, and was suppressed.
    pub duplicates: u64,
    /// Those that arrived before an earlier one of their flow, if flows are numbered.
    pub reordered: Option<u64>,
    /// Of a closed loop: the messages that were issued, less those that are complete.
    pub outstanding: Option<u64>,
    /// The mean number of switches on a packet's path.
    pub switches_passed: Option<f64>,
    /// The part of the packets whose routing chose no detour.
    pub minimal_share: Option<f64>,
    /// When the last message of a finite job arrived, or the last rank of a program finished.
    pub finish_time_ns: Option<f64>,
    /// From the head leaving the source to the tail's arrival.
    pub network_latency_ns: Latency,
    /// From the creation of a packet's message to the packet's tail's arrival.
    pub packet_latency_ns: Latency,
    /// From the creation of a message to the arrival of all of it.
    pub message_latency_ns: Latency,
    /// From the creation of a message until its reply is back; without replies, until its last
    /// acknowledgement is; and without either, until it has arrived. In a program, from the call
    /// until its data has arrived.
    pub transaction_latency_ns: Latency,
    /// The parts of the mean packet latency.
    pub latency_split_ns: Option<LatencySplit>,
    /// How far the means of an endless job may be off.
    pub ci95: Intervals,
    /// How evenly its endpoints were served.
    pub fairness: Fairness,
    /// What its ranks did, if it is a program.
    pub program: Option<ProgramSummary>,
}

/// The window of endless jobs; without such, from zero until all jobs have ended.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Window {
    /// The end of the warm-up.
    pub start_ns: f64,
    /// The end of the window.
    pub end_ns: f64,
}

/// Half-widths of 95% confidence intervals, by batch means. Too few samples give none.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Intervals {
    /// Of the accepted load.
    pub accepted: Option<f64>,
    /// Of the mean network latency.
    pub network_latency_ns: Option<f64>,
    /// Of the mean packet latency, unless the job is saturated.
    pub packet_latency_ns: Option<f64>,
    /// Of the mean message latency, unless the job is saturated.
    pub message_latency_ns: Option<f64>,
}

/// The loads of a job's single endpoints.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fairness {
    /// As sources.
    pub injected: Spread,
    /// As destinations.
    pub accepted: Spread,
}

/// How much some loads differ.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    /// The least.
    pub min: Option<f64>,
    /// The greatest.
    pub max: Option<f64>,
    /// Jain's index: 1 if all are equal, and 1/n if one of n has everything.
    pub jain: Option<f64>,
}

impl Spread {
    pub(crate) fn of(loads: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let (sum, squares): (f64, f64) = (loads.clone().sum(), loads.clone().map(|x| x * x).sum());
        Self {
            jain: finite(sum * sum / (loads.len() as f64 * squares)),
            min: loads.clone().reduce(f64::min).and_then(finite),
            max: loads.reduce(f64::max).and_then(finite),
        }
    }
}

/// What a run cost.
#[derive(Clone, Debug, Serialize)]
pub struct EngineSummary {
    /// Flits times the switches that they passed, in all phases and with control packets.
    pub flit_hops: u64,
    /// The simulated time at which the run ended.
    pub simulated_ns: f64,
    /// The processor time of the whole process meanwhile, set-up included.
    pub cpu_seconds: f64,
    /// The elapsed time, set-up included.
    pub wall_seconds: f64,
    /// The part of it that further threads could not have shortened.
    pub serial_seconds: f64,
    /// The threads used.
    pub threads: usize,
    /// How often they met.
    pub barriers: u64,
    /// The sum, over the times between meetings, of the flit-hops of the thread that had most.
    pub critical_flit_hops: u64,
    /// Those of each thread.
    pub thread_flit_hops: Vec<u64>,
}
