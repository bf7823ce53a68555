//! How long a run will take: its work, from a sample of its messages, times what such work costs.

use std::iter::successors;
use std::sync::OnceLock;

use cpu_time::ThreadTime;
use flitwise_engine::{Ticks, Violation};
use serde_json::json;

use super::{Monitor, Plan};
use crate::analysis::{idle_path, memory};
use crate::config::Config;
use crate::host::Deployment;
use crate::job::Extent;
use crate::program::Volume;

/// How many senders of a job are sampled, messages of each, and paths of those.
const SAMPLES: usize = 16;
/// Below saturation, the verdict on an endless job mostly takes about this long.
const VERDICT_CYCLES: u64 = 4000;
/// The load at which jobs that end by themselves are taken to send.
const FINITE_LOAD: f64 = 0.4;

// Nanoseconds on the machine of the benchmarks.
/// A train's hop in a rack.
const RACK_HOP: f64 = 85.0;
/// What a packet's hop costs more if queues are weighed, and if switches acknowledge it.
const WEIGHING: f64 = 150.0;
const FABRIC_ACK: f64 = 300.0;
/// A packet in its two endpoints, and a program's message in its two ranks.
const PACKET: f64 = 350.0;
const PROGRAM_MESSAGE: f64 = 2500.0;
/// Setting up a port, and summing it up.
const PORT: f64 = 1500.0;
/// A flit-hop of [`yardstick`].
const YARDSTICK_HOP: f64 = 150.0;

/// What each doubling of the memory beyond the caches adds to those.
const CACHED_BYTES: f64 = 8e6;
const MISSES_PER_DOUBLING: f64 = 0.12;
/// What a further thread adds to the speed of one.
const THREAD_GAIN: f64 = 0.8;

/// What the messages of a job come to.
#[derive(Clone, Copy)]
struct Work {
    /// On the machine of the benchmarks.
    nanoseconds: f64,
    flits: f64,
    /// The simulated time for which a sender computes, or waits for its messages to be due.
    idle_ticks: f64,
}

impl Plan {
    /// About how long a run below saturation takes on this machine. None if a program repeats
    /// until another job ends, or if the routing fails.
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
        let work =
            |job| self.offered(job).map_or_else(|| self.finite_work(job), |_| Some(Work::NONE));
        let works: Vec<_> = (0..self.jobs.len()).map(work).collect::<Option<_>>()?;
        let length = |job: usize| {
            let cycles = works[job].flits / f64::from(self.senders(job).max(1)) / FINITE_LOAD;
            self.scopes[job].active.start.0 as f64 + works[job].idle_ticks + cycles * cycle.0 as f64
        };
        let end_of =
            |job: usize| successors(Some(job), |&job| self.ties[job].after).map(length).sum();
        let ends = (0..self.jobs.len()).filter(|&job| self.offered(job).is_none()).map(end_of);
        let end = ends.fold(self.measured_until().0 as f64, f64::max);
        let mut nanoseconds = works.iter().map(|work| work.nanoseconds).sum();
        for (job, scope) in self.scopes.iter().enumerate() {
            let Some(load) = self.offered(job) else { continue };
            let stop = scope.active.end.0 as f64;
            let stop = if self.timetable.is_some() { stop.min(end) } else { stop };
            let cycles = (stop - scope.active.start.0 as f64).max(0.0) / cycle.0 as f64;
            let (mean, flits) =
                (self.mean_message(job)?, load * cycles * f64::from(self.senders(job)));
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
        if let Some(deployment) = self.deployments.all().find(|it| usize::from(it.job) == job) {
            return self.program_work(deployment);
        }
        let Extent::Finite { messages } = self.jobs[job].extent() else { return None };
        Some(self.mean_message(job)?.times(messages as f64))
    }

    fn program_work(
        &self,
        Deployment { job, application, seats, .. }: &Deployment,
    ) -> Option<Work> {
        let (outline, ranks) = (&application.outline, seats.len());
        let iterations = outline.iterations? as f64;
        let work_of =
            |rank: usize, messages: &[(u32, u64)]| {
                let ends = |&(peer, bytes)| ([seats[rank].node, seats[peer as usize].node], bytes);
                let work =
                    self.work_of((*job).into(), &messages.iter().map(ends).collect::<Vec<_>>())?;
                Some(work.plus(Work {
                    nanoseconds: PROGRAM_MESSAGE * messages.len() as f64,
                    ..Work::NONE
                }))
            };
        let (mut sum, mut steps) = (Work::NONE, 0);
        for rank in spread(ranks) {
            let (messages, seen) = application.sample(rank as u32);
            (sum, steps) = (sum.plus(work_of(rank, &messages)?), steps + seen);
        }
        let Volume { messages, bytes } = outline.point_to_point;
        let once = if sum.flits == 0.0 && messages > 0 {
            // The few ranks that send were not in the sample.
            work_of(0, &[(ranks as u32 / 2, bytes / messages)])?.times(messages as f64)
        } else {
            sum.times(outline.steps as f64 / steps.max(1) as f64)
        };
        let compute_ns = outline.compute_ns / f64::from(outline.ranks) * iterations;
        Some(Work {
            idle_ticks: compute_ns * self.network.units.ticks_per_ns,
            ..once.times(iterations)
        })
    }

    fn mean_message(&self, job: usize) -> Option<Work> {
        let scope = &self.scopes[job];
        let senders = scope.nodes.iter().zip(&*scope.roles).filter(|(_, role)| role.sends);
        let senders: Vec<_> = senders.map(|(&node, _)| node).collect();
        let sent_by = |&node| {
            let messages = self.jobs[job].source(node, 0).into_iter().flatten().take(SAMPLES);
            messages.map(move |message| (node, message))
        };
        // A part's first nodes may have nothing to send.
        let parts = senders.chunks(senders.len().div_ceil(SAMPLES).max(1));
        let sample: Vec<_> =
            parts.flat_map(|it| it.iter().flat_map(sent_by).take(SAMPLES)).collect();
        let latest =
            sample.iter().map(|(_, message)| message.time.saturating_sub(scope.active.start));
        let messages: Vec<_> =
            sample.iter().map(|&(node, it)| ([node, it.destination], it.bytes)).collect();
        let mean = self.work_of(job, &messages)?.times(1.0 / messages.len().max(1) as f64);
        Some(Work { idle_ticks: latest.max().unwrap_or_default().0 as f64, ..mean })
    }

    /// Of messages, each with its two nodes and its bytes. None if a path has no end.
    fn work_of(&self, job: usize, messages: &[([u32; 2], u64)]) -> Option<Work> {
        let (network, units) = (&self.network, self.network.units_of(job as u8));
        let switches = |nth: usize| {
            let [source, destination] = messages[nth].0.map(|node| network.nodes.endpoint(node, 0));
            Some(idle_path(network, source, destination).len() - 1)
                .filter(|&it| it < u16::MAX.into())
        };
        let passed: usize = spread(messages.len()).map(switches).sum::<Option<_>>()?;
        let hop =
            if self.racks.is_some() { RACK_HOP } else { self.design.hop_nanoseconds(network) };
        let switches = passed as f64 / messages.len().clamp(1, SAMPLES) as f64;
        let routing = WEIGHING * f64::from(u8::from(network.is_adaptive()))
            + FABRIC_ACK * f64::from(u8::from(network.has_fabric_acks));
        let answers = f64::from(u8::from(network.acks));
        let work = |&(_, bytes): &(_, u64)| {
            let flits = units.flits_of(bytes) as f64;
            let packets = bytes.div_ceil(units.packet_bytes().into()).max(1) as f64;
            let trains = packets.max(flits / f64::from(network.longest_train()));
            let (trains, packets) = (trains + packets * answers, packets * (1.0 + answers));
            Work {
                nanoseconds: (trains * hop + packets * routing) * switches + packets * PACKET,
                flits,
                ..Work::NONE
            }
        };
        Some(messages.iter().map(work).fold(Work::NONE, Work::plus))
    }
}

impl Work {
    const NONE: Self = Self { nanoseconds: 0.0, flits: 0.0, idle_ticks: 0.0 };

    fn plus(self, other: Self) -> Self {
        Self {
            nanoseconds: self.nanoseconds + other.nanoseconds,
            flits: self.flits + other.flits,
            ..self
        }
    }

    fn times(self, factor: f64) -> Self {
        Self { nanoseconds: self.nanoseconds * factor, flits: self.flits * factor, ..self }
    }
}

/// A few numbers below `count`, evenly spaced.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(SAMPLES);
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
