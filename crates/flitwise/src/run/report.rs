//! From the threads' tallies to the summary.

use std::collections::BTreeMap;
use std::hash::Hash;

use flitwise_engine::{Engine, Ticks};
use xxhash_rust::xxh3::Xxh3;

use super::Simulation;
use crate::job::Extent;
use crate::stats::{EngineSummary, JobSummary, JobTally, NetworkSummary, Status, Summary, Tally};

/// The version of the summary's layout.
const FORMAT: u32 = 1;

impl Simulation<'_> {
    /// What has been measured so far. A run that has not ended counts as interrupted.
    pub fn summary(&self) -> Summary {
        let (plan, network) = (self.plan, &self.plan.network);
        let status = self.ending.unwrap_or(Status::Interrupted);
        let mut tallies = Tally::new(plan.windows()).jobs;
        for tally in self.tallies() {
            tallies.iter_mut().zip(&tally.jobs).for_each(|(sum, part)| sum.merge(part));
        }

        let mut digest = Xxh3::new();
        (status, &self.saturated, &tallies, network.units.ticks_per_ns.to_bits()).hash(&mut digest);
        self.sites()
            .flat_map(|site| site.chassis().flits_sent())
            .for_each(|flits| flits.hash(&mut digest));

        let summaries =
            tallies.iter().enumerate().map(|(job, tally)| self.job_summary(job, tally, status));
        let jobs: BTreeMap<_, _> = plan.config().jobs.keys().cloned().zip(summaries).collect();
        let mut warnings = plan.warnings.clone();
        for (name, job) in jobs.iter().filter(|(_, job)| job.messages == 0) {
            let reason = match (job.status, job.offered) {
                (Status::Interrupted, _) => "the run was stopped too early",
                (Status::Completed, None) => "it has no message to send",
                (Status::Completed | Status::Saturated, Some(_)) => {
                    "raise run.measure, or change its load"
                }
                _ => "it could not go on",
            };
            let what = if job.packets == 0 { "nothing" } else { "no whole message" };
            warnings.push(format!("job `{name}` measured {what}: {reason}"));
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
            },
            jobs,
            deadlock: self.deadlock.clone(),
            warnings,
            engine: EngineSummary {
                flit_hops: self.tallies().map(|tally| tally.flit_hops).sum(),
                simulated_ns: network.units.ns(self.now()),
                cpu_seconds: self.started.1.elapsed().as_secs_f64(),
                wall_seconds: self.started.0.elapsed().as_secs_f64(),
                threads: self.engine.as_ref().map_or(0, Engine::threads),
            },
        }
    }

    fn now(&self) -> Ticks {
        self.engine.as_ref().map_or(Ticks::ZERO, Engine::now)
    }

    fn job_summary(&self, index: usize, tally: &JobTally, run_status: Status) -> JobSummary {
        let (network, job, counts) = (&self.plan.network, &self.plan.jobs[index], &tally.counts);
        let units = &network.units;
        let finished =
            matches!(job.extent(), Extent::Finite { messages } if counts.messages >= messages);
        let end = if finished { counts.last_delivery } else { self.now().min(tally.window.end) };
        let duration = end.saturating_sub(tally.window.start);
        let endpoint_ticks = f64::from(job.ranks() * network.nodes.nics()) * duration.0 as f64;
        let per_endpoint = |count: u64, ticks: f64| {
            (endpoint_ticks > 0.0).then(|| count as f64 * ticks / endpoint_ticks)
        };
        JobSummary {
            status: match run_status {
                _ if finished => Status::Completed,
                Status::Deadlock | Status::Interrupted => run_status,
                _ if self.saturated[index] => Status::Saturated,
                _ if job.extent().load().is_none() => Status::Stuck,
                _ => Status::Completed,
            },
            duration_ns: units.ns(duration),
            offered: job.extent().load(),
            injected: per_endpoint(counts.injected_flits, units.cycle.0 as f64),
            accepted: per_endpoint(counts.accepted_flits, units.cycle.0 as f64),
            goodput_gbps: per_endpoint(counts.accepted_bytes, 8.0 * units.ticks_per_ns),
            messages: counts.messages,
            bytes: counts.bytes,
            packets: counts.packets,
            drops: counts.packets_dropped,
            switches_passed: (counts.packets > 0)
                .then(|| counts.switches_passed as f64 / counts.packets as f64),
            finish_time_ns: finished.then(|| units.ns(end)),
            network_latency_ns: tally.network_latency.summarise(units),
            packet_latency_ns: tally.packet_latency.summarise(units),
            message_latency_ns: tally.message_latency.summarise(units),
        }
    }
}
