//! How long a run will take: its work, from a sample of its messages, times what such work costs.

use std::sync::OnceLock;

use cpu_time::ThreadTime;
use flitwise_engine::{Ticks, Violation};
use serde_json::json;

use super::{Monitor, Plan};
use crate::Config;
use crate::analysis::{idle_path, memory};
use crate::job::Extent;

/// The senders of a job that are sampled, and the messages of each whose paths are followed.
const SENDERS: usize = 16;
const PATHS: usize = 16;
/// Below saturation, the verdict on an endless job mostly takes about this long.
const VERDICT_CYCLES: u64 = 4000;
/// The load at which jobs that end by themselves are taken to send.
const FINITE_LOAD: f64 = 0.4;

/// Nanoseconds on the machine of the benchmarks: for a train's hop in a rack, for weighing queues, for a packet in its
/// two endpoints, for a program's message in its two ranks, for setting up and summing up a port,
/// and for a flit-hop of [`yardstick`].
const RACK_HOP: f64 = 85.0;
const WEIGHING: f64 = 150.0;
const PACKET: f64 = 350.0;
const PROGRAM_MESSAGE: f64 = 2500.0;
const PORT: f64 = 1500.0;
const YARDSTICK_HOP: f64 = 150.0;
/// What each doubling of the memory beyond the caches adds to those.
const CACHED_BYTES: f64 = 8e6;
const MISSES_PER_DOUBLING: f64 = 0.12;
/// What a further thread adds to the speed of one.
const THREAD_GAIN: f64 = 0.8;

/// What the messages of a job come to.
#[derive(Clone, Copy, Default)]
struct Work {
    /// On the machine of the benchmarks.
    nanoseconds: f64,
    flits: f64,
}

impl Plan {
    /// About how long a run below saturation takes on this machine. None if a program repeats
    /// until another job ends.
    pub(crate) fn forecast_seconds(&self) -> Option<f64> {
        let topology = &self.network.topology;
        let nanoseconds = Violation::catch(|| self.traffic_nanoseconds()).ok()??
            + PORT * f64::from(topology.switches()) * f64::from(topology.radix());
        let doublings = ((self.memory_bytes - memory::PROCESS_BYTES) as f64 / CACHED_BYTES).log2();
        let cores = std::thread::available_parallelism().map_or(1, |it| it.get()).min(self.threads);
        let speed = (1.0 + THREAD_GAIN * (cores - 1) as f64) / yardstick();
        Some(nanoseconds * (1.0 + MISSES_PER_DOUBLING * doublings.max(0.0)) / speed / 1e9)
    }

    fn traffic_nanoseconds(&self) -> Option<f64> {
        let cycle = self.network.units.cycle;
        let (mut nanoseconds, mut end) = (0.0, self.measured_until().0 as f64);
        for job in (0..self.jobs.len()).filter(|&job| self.offered(job).is_none()) {
            let work = self.finite_work(job)?;
            nanoseconds += work.nanoseconds;
            let cycles = work.flits / f64::from(self.senders(job).max(1)) / FINITE_LOAD;
            end = end.max(self.scopes[job].active.start.0 as f64 + cycles * cycle.0 as f64);
        }
        for (job, scope) in self.scopes.iter().enumerate() {
            let Some(load) = self.offered(job) else { continue };
            let stop = scope.active.end.0 as f64;
            let stop = if self.timetable.is_some() { stop.min(end) } else { stop };
            let cycles = (stop - scope.active.start.0 as f64).max(0.0) / cycle.0 as f64;
            let (mean, flits) =
                (self.mean_message(job), load * cycles * f64::from(self.senders(job)));
            nanoseconds +=
                if mean.flits > 0.0 { mean.nanoseconds / mean.flits * flits } else { 0.0 };
        }
        Some(nanoseconds)
    }

    /// When endless jobs are likely to stop, if nothing else keeps them going.
    fn measured_until(&self) -> Ticks {
        let Some(times) = self.timetable else { return Ticks::ZERO };
        let verdict = times.origin + self.network.units.cycle * VERDICT_CYCLES;
        let window_end = times.warmup + times.measure + self.zero_load[1].ticks * 2;
        window_end.max(verdict.min(times.verdict_due(times.origin)))
    }

    fn finite_work(&self, job: usize) -> Option<Work> {
        let Some(deployment) = self.deployments.all().find(|it| usize::from(it.job) == job) else {
            let Extent::Finite { messages } = self.jobs[job].extent() else { return None };
            return Some(self.mean_message(job).times(messages as f64));
        };
        let (application, seats) = (&deployment.application, &deployment.seats);
        let (mut sum, mut steps) = (Work::default(), 0);
        for rank in spread(seats.len()) {
            let (messages, seen) = application.sample(rank as u32);
            let ends = |&(peer, bytes): &(u32, u64)| {
                ([seats[rank].node, seats[peer as usize].node], bytes)
            };
            let mut work = self.work_of(job, &messages.iter().map(ends).collect::<Vec<_>>());
            work.nanoseconds += PROGRAM_MESSAGE * messages.len() as f64;
            (sum, steps) = (sum.plus(work), steps + seen);
        }
        let all_steps = application.outline.steps as f64 * application.outline.iterations? as f64;
        Some(sum.times(all_steps / steps.max(1) as f64))
    }

    fn mean_message(&self, job: usize) -> Work {
        let scope = &self.scopes[job];
        let senders = scope.nodes.iter().zip(&*scope.roles).filter(|(_, role)| role.sends);
        let senders: Vec<_> = senders.map(|(&node, _)| node).collect();
        let sent_by = |node| {
            let messages = self.jobs[job].source(node, 0).into_iter().flatten().take(PATHS);
            messages.map(move |message| ([node, message.destination], message.bytes))
        };
        let messages: Vec<_> =
            spread(senders.len()).flat_map(|nth| sent_by(senders[nth])).collect();
        self.work_of(job, &messages).times(1.0 / messages.len().max(1) as f64)
    }

    /// Of messages, each with its two nodes and its bytes.
    fn work_of(&self, job: usize, messages: &[([u32; 2], u64)]) -> Work {
        let (network, units) = (&self.network, self.network.units_of(job as u8));
        let switches = |nth: usize| {
            let [source, destination] = messages[nth].0.map(|node| network.nodes.endpoint(node, 0));
            idle_path(network, source, destination).len() - 1
        };
        let (paths, passed) =
            spread(messages.len()).fold((0, 0), |sum, nth| (sum.0 + 1, sum.1 + switches(nth)));
        let hop =
            if self.racks.is_some() { RACK_HOP } else { self.design.hop_nanoseconds(network) };
        let switches = passed as f64 / f64::from(paths.max(1));
        let routing = if network.is_adaptive() { WEIGHING } else { 0.0 };
        let answers = f64::from(u8::from(network.acks));
        let work = |&(_, bytes): &(_, u64)| {
            let flits = units.flits_of(bytes) as f64;
            let packets = bytes.div_ceil(units.packet_bytes().into()).max(1) as f64;
            let trains = packets.max(flits / f64::from(network.longest_train()));
            let (trains, packets) = (trains + packets * answers, packets * (1.0 + answers));
            Work {
                nanoseconds: (trains * hop + packets * routing) * switches + packets * PACKET,
                flits,
            }
        };
        messages.iter().map(work).fold(Work::default(), Work::plus)
    }
}

impl Work {
    fn plus(self, other: Self) -> Self {
        Self { nanoseconds: self.nanoseconds + other.nanoseconds, flits: self.flits + other.flits }
    }

    fn times(self, factor: f64) -> Self {
        Self { nanoseconds: self.nanoseconds * factor, flits: self.flits * factor }
    }
}

/// A few numbers below `count`, evenly spaced.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(SENDERS);
    (0..taken).map(move |nth| (2 * nth + 1) * count / (2 * taken))
}

/// How much longer this machine takes than that of the benchmarks, for a run of some milliseconds.
fn yardstick() -> f64 {
    static RATIO: OnceLock<f64> = OnceLock::new();
    *RATIO.get_or_init(|| {
        let config = Config::from_value(json!({
            "network": { "topology": { "kind": "mesh", "shape": [18, 18] }, "max_packet": "1 flit" },
            "jobs": { "main": { "kind": "synthetic", "load": 0.1, "stop": "150 cycles" } },
            "run": { "threads": 1 },
        }));
        let plan = config.and_then(Plan::new).expect("the yardstick's config is sound");
        let per_hop = |_| {
            let start = ThreadTime::now();
            let summary = plan.run(&Monitor::default()).expect("the yardstick passes its self-checks");
            start.elapsed().as_nanos() as f64 / summary.engine.flit_hops as f64
        };
        (0..3).map(per_hop).fold(f64::INFINITY, f64::min) / YARDSTICK_HOP
    })
}
