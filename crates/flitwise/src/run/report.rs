//! From the threads' tallies to the summary.

use std::collections::BTreeMap;
use std::hash::Hash;

use flitwise_engine::{Engine, Ticks};
use xxhash_rust::xxh3::Xxh3;

use super::Simulation;
use crate::diagnosis::{Evidence, IdleTimes, Symptoms};
use crate::job::Feedback;
use crate::machine::Role;
use crate::run::{
    EngineSummary, Fairness, Intervals, JobSummary, NetworkSummary, Spread, Status, Summary, Window,
};
use crate::stats::{Batches, Bin, Estimate, Event, JobTally, Tally, finite};

/// The version of the summary's layout.
const FORMAT: u32 = 1;

/// The loads of one of a job's endpoints.
pub(super) struct EndpointLoads {
    pub(super) endpoint: u32,
    pub(super) rank: u32,
    role: Role,
    pub(super) injected: f64,
    pub(super) accepted: f64,
}

impl Simulation<'_> {
    /// What has been measured so far. A run that has not ended counts as interrupted.
    pub fn summary(&self) -> Summary {
        let flits = self.flits_observed();
        self.summarise(&self.job_tallies(), &flits, &self.evidence(&flits))
    }

    /// `flits` are those that each link has been seen to carry.
    pub(super) fn summarise(
        &self,
        tallies: &[JobTally],
        flits: &[u64],
        evidence: &Evidence,
    ) -> Summary {
        let (plan, network) = (self.plan, &self.plan.network);
        let status = self.ending.unwrap_or(Status::Interrupted);
        let span = self.window.as_ref().map_or(self.observed_span(), |window| window.span.clone());
        let [start_ns, end_ns] =
            [span.start, span.end].map(|time| network.units.ns(time.min(self.now())));
        let idle = IdleTimes::new(network, &*plan.design);
        let summary = |(job, tally)| self.job_summary(job, tally, status, &idle);
        let names = plan.job_names().map(String::from);
        let jobs: BTreeMap<_, _> = names.zip(tallies.iter().enumerate().map(summary)).collect();

        let mut digest = Xxh3::new();
        (status, tallies, flits, &evidence.census).hash(&mut digest);
        network.units.ticks_per_ns.to_bits().hash(&mut digest);
        jobs.values().for_each(|job| job.status.hash(&mut digest));
        self.endpoints().for_each(|endpoint| endpoint.counts.hash(&mut digest));
        self.hash_ranks(&mut digest);

        let mut warnings = plan.warnings.clone();
        warnings.extend(self.window.iter().flat_map(|window| window.warnings(plan)));
        if self.ending.is_some() && network.failures.outlast(self.now()) {
            warnings.push("the run ended before the last of network.failures happened".into());
        }
        for (index, (name, job)) in jobs.iter().enumerate() {
            let missed = plan.misses(index, &span);
            let warning = match job.program {
                Some(_) => self.program_warning(index, name),
                None => missed.or_else(|| unmeasured(name, job, plan.is_finite(index))),
            };
            warnings.extend(warning.filter(|warning| !plan.warnings.contains(warning)));
        }
        Summary {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION"),
            seed: plan.config().seed,
            status,
            digest: format!("{:032x}", digest.digest128()),
            network: NetworkSummary {
                endpoints: network.topology.endpoints(),
                switches: network.topology.switches(),
                switching: network.pace.switching,
                cycle_ns: network.units.ns(network.units.cycle),
            },
            window: Window { start_ns, end_ns },
            diagnosis: evidence.diagnose(self.symptoms(jobs.values())),
            jobs,
            deadlock: self.deadlock.clone(),
            stuck: (status == Status::Stuck).then(|| self.stuck()).flatten(),
            warnings,
            engine: self.engine_summary(),
        }
    }

    fn engine_summary(&self) -> EngineSummary {
        let (effort, wall) = (
            self.engine.as_ref().map(Engine::effort).unwrap_or_default(),
            self.started.0.elapsed(),
        );
        let thread_flit_hops: Vec<_> = self.tallies().map(|tally| tally.flit_hops).collect();
        EngineSummary {
            flit_hops: thread_flit_hops.iter().sum(),
            simulated_ns: self.plan.network.units.ns(self.now()),
            cpu_seconds: self.started.1.elapsed().as_secs_f64(),
            wall_seconds: wall.as_secs_f64(),
            serial_seconds: wall.saturating_sub(effort.shared_time).as_secs_f64(),
            threads: thread_flit_hops.len(),
            barriers: effort.barriers,
            critical_flit_hops: effort.critical_work,
            thread_flit_hops,
        }
    }

    pub(super) fn now(&self) -> Ticks {
        self.engine.as_ref().map_or(Ticks::ZERO, Engine::now)
    }

    /// Each job's counters, summed over the threads.
    pub(super) fn job_tallies(&self) -> Vec<JobTally> {
        let span = self.window.as_ref().map(|window| &window.span);
        let mut sums = Tally::new(self.plan.windows(span, &self.courses)).jobs;
        for tally in self.tallies() {
            sums.iter_mut().zip(&tally.jobs).for_each(|(sum, part)| sum.merge(part));
        }
        sums
    }

    fn duration(&self, job: usize, tally: &JobTally) -> Ticks {
        let end = self.finish_time(job).map(|last| last.max(self.stop_of(job).unwrap_or_default()));
        end.unwrap_or(self.now().min(tally.window.end)).saturating_sub(tally.window.start)
    }

    /// Flits in a time, as a fraction of what the links of a job's senders can carry.
    pub(super) fn load(&self, job: usize, flits: u64, time: Ticks) -> f64 {
        let endpoint_ticks = f64::from(self.plan.senders(job)) * time.0 as f64;
        flits as f64 * self.plan.network.units.cycle.0 as f64 / endpoint_ticks
    }

    /// In the order of the job's ranks.
    pub(super) fn endpoint_loads(&self, job: usize, tally: &JobTally) -> Vec<EndpointLoads> {
        let (network, scope) = (&self.plan.network, &self.plan.scopes[job]);
        let cycles = self.duration(job, tally).0 as f64 / network.units.cycle.0 as f64;
        let mut by_endpoint = vec![[f64::NAN; 2]; network.topology.endpoints() as usize];
        for endpoint in self.endpoints() {
            let counts = endpoint.counts[job];
            by_endpoint[endpoint.id() as usize] =
                [counts.injected_flits, counts.accepted_flits].map(|n| n as f64 / cycles);
        }
        let mut loads = Vec::new();
        for ((&node, &role), &rank) in
            scope.nodes.iter().zip(&*scope.roles).zip(&*scope.first_ranks)
        {
            for endpoint in (0..network.nodes.nics()).map(|nic| network.nodes.endpoint(node, nic)) {
                let [injected, accepted] = by_endpoint[endpoint as usize];
                loads.push(EndpointLoads { endpoint, rank, role, injected, accepted });
            }
        }
        loads
    }

    fn job_summary(
        &self,
        index: usize,
        tally: &JobTally,
        run_status: Status,
        idle: &IdleTimes,
    ) -> JobSummary {
        let (network, counts) = (&self.plan.network, &tally.counts);
        let (units, finish, duration) =
            (&network.units, self.finish_time(index), self.duration(index, tally));
        let load = |flits| finite(self.load(index, flits, duration));
        let status = match run_status {
            _ if finish.is_some() => Status::Completed,
            Status::Deadlock | Status::Interrupted => run_status,
            _ if self.abandoned().is_some() || self.loses_everything(index) => Status::Stuck,
            _ if self.severed_pairs(index).is_some() => Status::Stuck,
            _ if self.is_saturated(index) => Status::Saturated,
            _ if self.plan.is_finite(index) => Status::Stuck,
            _ => Status::Completed,
        };
        let (paths, loads) = (tally.paths(), self.endpoint_loads(index, tally));
        let spread = |load: fn(&EndpointLoads) -> Option<f64>| {
            Spread::of(loads.iter().filter_map(load).collect::<Vec<_>>().into_iter())
        };
        let per_packet = |sum: u64| finite(sum as f64 / counts.packets as f64);
        let hops = paths.iter().map(|(_, path)| path.packets * u64::from(path.switches_passed));
        let (feedback, application) =
            (self.plan.jobs[index].feedback(), self.plan.jobs[index].application());
        let start = match self.plan.is_finite(index) {
            true => tally.window.start,
            false => self.plan.scopes[index].active.start,
        };
        let minimal = paths.iter().filter(|(trail, _)| trail.is_minimal());
        let [network_latency_ns, packet_latency_ns, message_latency_ns, transaction_latency_ns] =
            tally.latencies(network.acks).map(|latency| latency.summarise(units));
        JobSummary {
            status,
            ranks: application
                .map_or(loads.len() as u32 / network.nodes.nics(), |it| it.program.ranks()),
            start_time_ns: (start < self.courses[index].cut.unwrap_or(Ticks::NEVER))
                .then(|| units.ns(start)),
            duration_ns: units.ns(duration),
            offered: self.plan.offered(index),
            injected: load(counts.injected_flits),
            accepted: load(counts.accepted_flits),
            goodput_gbps: load(counts.accepted_bytes * 8).map(|bits| bits / units.ns(units.cycle)),
            messages: counts.messages,
            bytes: counts.bytes,
            packets: counts.packets,
            drops: counts.of(Event::Drop),
            marks: counts.of(Event::Mark),
            diversions: counts.of(Event::Diversion),
            retransmissions: counts.of(Event::Retransmission),
            link_retries: counts.of(Event::LinkRetry),
            duplicates: counts.of(Event::Duplicate),
            reordered: network.numbers_packets_of(index).then_some(counts.of(Event::Reordered)),
            outstanding: feedback
                .is_some_and(Feedback::is_closed)
                .then(|| counts.issued - counts.completed),
            switches_passed: per_packet(hops.sum()),
            minimal_share: per_packet(minimal.map(|(_, path)| path.packets).sum()),
            finish_time_ns: finish.map(|time| units.ns(time)),
            network_latency_ns,
            packet_latency_ns,
            message_latency_ns,
            transaction_latency_ns,
            latency_split_ns: idle.split(tally),
            ci95: match self.plan.is_finite(index) {
                true => Intervals::default(),
                false => self.intervals(index, tally),
            },
            fairness: Fairness {
                injected: spread(|it| it.role.sends.then_some(it.injected)),
                accepted: spread(|it| it.role.receives.then_some(it.accepted)),
            },
            program: self.program_summary(index, tally),
        }
    }

    fn intervals(&self, job: usize, tally: &JobTally) -> Intervals {
        let batches = Batches::new(&tally.batches, self.duration(job, tally));
        let ns = |of: fn(&Bin) -> (u64, u128)| {
            batches.latency(of).map(|it| self.plan.network.units.ns_of_ticks(it.half_width))
        };
        // In overload, a latency that includes the wait at the source has no mean to estimate.
        let steady = |of| ns(of).filter(|_| !self.is_saturated(job));
        let as_load = |flits: Estimate| flits.half_width * self.load(job, 1, Ticks(1));
        Intervals {
            accepted: batches.throughput().map(as_load),
            network_latency_ns: ns(|bin| (bin.packets, bin.network_latency)),
            packet_latency_ns: steady(|bin| (bin.packets, bin.packet_latency)),
            message_latency_ns: steady(|bin| (bin.messages, bin.message_latency)),
        }
    }

    fn symptoms<'a>(&self, jobs: impl Iterator<Item = &'a JobSummary>) -> Symptoms {
        let mut all = Symptoms { is_deadlocked: self.deadlock.is_some(), ..Symptoms::default() };
        for (index, job) in jobs.enumerate() {
            all.is_saturated |= self.is_saturated(index);
            all.is_pressing |= all.is_saturated || self.plan.is_finite(index);
            if let (Some(split), Some(mean)) = (job.latency_split_ns, job.packet_latency_ns.mean) {
                all.latency += mean * job.packets as f64;
                all.source_wait += split.source_wait * job.packets as f64;
                all.queueing += split.queueing * job.packets as f64;
            }
        }
        all
    }
}

fn unmeasured(name: &str, job: &JobSummary, is_finite: bool) -> Option<String> {
    let reason = match (job.status, is_finite) {
        (Status::Interrupted, _) => "the run was stopped too early",
        (Status::Completed, true) => "it has no message to send",
        (Status::Completed | Status::Saturated, false) => "raise run.measure, or change its load",
        _ => "it could not go on",
    };
    let what = if job.packets == 0 { "nothing" } else { "no whole message" };
    (job.messages == 0).then(|| format!("job `{name}` measured {what}: {reason}"))
}
