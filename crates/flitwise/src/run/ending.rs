//! Telling how a run has ended, and when to give up one that does not.

use flitwise_engine::{Ticks, Violation};

use super::{Phase, Simulation};
use crate::analysis::{Deadlock, Reach};
use crate::endpoint::MOST_WAITING;
use crate::host::Deployment;
use crate::network::Network;
use crate::protocol::Timeout;
use crate::run::Status;
use crate::site::Site;
use crate::stats::{Casualty, Setback, Stuck};

/// How many times slower than its link a congested endpoint may send without being called stuck.
const SLOWEST_SERVICE: u64 = 100;

impl Simulation<'_> {
    /// The first packet that has passed the retry limit.
    pub(super) fn abandoned(&self) -> Option<Casualty> {
        self.tallies().filter_map(|tally| tally.abandoned).min()
    }

    /// Whether packets of a job have been dropped, and none has ever arrived.
    pub(super) fn loses_everything(&self, job: usize) -> bool {
        let counts = self.counts(job);
        counts.flits_dropped > 0 && counts.flits_delivered == 0
    }

    /// If failures have parted a job's nodes and it has lost packets: which pairs have no path.
    pub(super) fn severed_pairs(&self, job: usize) -> Option<String> {
        let (network, name) = (&self.plan.network, self.plan.job_names().nth(job)?);
        (network.failures.cut_links() && self.counts(job).flits_dropped > 0).then_some(())?;
        Reach::after(network, self.now()).unreachable_pairs(name, &self.plan.scopes[job].nodes)
    }

    /// When to give up finite jobs that have had no delivery `since`. Their messages may be
    /// queued behind all that endless jobs have made until then, or behind a full backlog.
    pub(super) fn starved_at(&self, since: Ticks) -> Ticks {
        let longest_message = self.plan.longest_endless_message();
        let ahead = since.0.saturating_add(longest_message.0.saturating_mul(MOST_WAITING as u64));
        Ticks(ahead.saturating_add(self.patience.0).saturating_mul(SLOWEST_SERVICE))
            .min(Ticks::NEVER)
    }

    /// When to give up a drain in which packets are refused and sent again for ever. Where there are
    /// time-outs, the retry limit of the packet that they wait for ends it.
    pub(super) fn livelock_at(&mut self, now: Ticks) -> Ticks {
        let has_timeouts = self.plan.network.retransmission.timeout != Timeout::Never;
        let delivered = (0..self.plan.jobs.len()).map(|job| self.counts(job).flits_delivered).sum();
        let since =
            self.drain.silent_since(now, delivered, self.phase == Phase::Draining && !has_timeouts);
        self.starved_at(since)
    }

    /// Whether an event is too late for the clocks to be exact in what it causes. Each time of a
    /// config is within their range, but jobs that follow each other add theirs up.
    pub(super) fn outlasts_clocks(&self, event: Ticks) -> bool {
        (self.plan.network.units.latest * 3..Ticks::NEVER).contains(&event)
    }

    /// Why a run that [outlasts its clocks](Self::outlasts_clocks) cannot go on.
    pub(super) fn out_of_time(&self) -> Stuck {
        let (units, mut names) = (&self.plan.network.units, self.plan.job_names().enumerate());
        let unfinished = names.find(|&(job, _)| !self.is_over(job)).map_or("", |it| it.1);
        Stuck {
            time_ns: units.ns(self.now()),
            job: unfinished.into(),
            source: None,
            destination: None,
            ranks: Vec::new(),
            explanation: format!(
                "The run would go on beyond {:.0} s, where this network's clocks end. Shorten it, or \
                 use rounder rates and latencies, which allow a coarser tick.",
                units.ns(units.latest * 3) / 1e9
            ),
        }
    }

    pub(super) fn first_drop(&self, jobs: impl IntoIterator<Item = usize>) -> Option<Casualty> {
        jobs.into_iter()
            .flat_map(|job| self.tallies().filter_map(move |tally| tally.jobs[job].first_drop))
            .min()
    }

    /// Ends a run in which nothing moves any more.
    pub(super) fn end(&mut self, in_flight: u64, since: Ticks) -> Result<(), Violation> {
        let network = &self.plan.network;
        let time_ns = network.units.ns(since);
        if in_flight > 0 {
            let cycle = Deadlock::cycle(network, self.sites().flat_map(Site::waits));
            self.deadlock = Some(Deadlock { time_ns, packets: in_flight, cycle });
            self.ending = Some(Status::Deadlock);
            return Ok(());
        }
        // A collective that is broken off leaves its partial results in the stashes.
        let is_broken_off = |it: &Deployment| {
            !it.trees.is_empty()
                && !self.standstill(it.job.into()).is_some_and(|(finished, _)| finished)
        };
        let must_be_drained = !self.plan.deployments.all().any(is_broken_off);
        if must_be_drained && let Some(switch) = self.sites().find_map(Site::undrained) {
            return Err(Violation(format!(
                "switch {switch} at {time_ns} ns: after the drain a counter is not back where it began"
            )));
        }
        let jobs = 0..self.plan.jobs.len();
        let is_stuck = |&job: &usize| match self.plan.is_finite(job) {
            true => self.finish_time(job).is_none(),
            false => self.loses_everything(job) || self.severed_pairs(job).is_some(),
        };
        let stuck: Vec<_> = jobs.clone().filter(is_stuck).collect();
        self.casualty = self.first_drop(stuck.iter().copied());
        self.ending = Some(match stuck.is_empty() {
            false => Status::Stuck,
            true if jobs.into_iter().any(|job| self.is_saturated(job)) => Status::Saturated,
            true => Status::Completed,
        });
        Ok(())
    }
}

impl Casualty {
    pub(super) fn describe(self, job: &str, network: &Network) -> Stuck {
        let ((source, destination), limit) = (self.flow, network.retransmission.retry_limit);
        let advice = match network.errors {
            Some(_) => "lower network.errors, or raise network.retransmission.retry_limit",
            None => "raise network.retransmission.retry_limit",
        };
        let cause = match self.setback {
            Setback::Drop => "was dropped, and never arrived".into(),
            Setback::Retries => {
                format!("was still unacknowledged after {limit} retries: {advice} or timeout")
            }
            Setback::LinkRetries => {
                format!("had not crossed a link after {limit} retries: {advice}")
            }
        };
        Stuck {
            time_ns: network.units.ns(self.time),
            job: job.into(),
            source: Some(source),
            destination: Some(destination),
            ranks: Vec::new(),
            explanation: format!(
                "A packet of job `{job}` from endpoint {source} to endpoint {destination} {cause}."
            ),
        }
    }
}
