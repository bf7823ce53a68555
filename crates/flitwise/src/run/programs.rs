//! From the ranks of programs to their summaries and tables.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};

use flitwise_engine::Ticks;

use super::Simulation;
use crate::host::{Account, CollectiveKind, CollectiveTimes, Occupation, Rank};
use crate::stats::{
    BlockedRank, CollectiveSummary, JobTally, ProgramSummary, Rows, Stuck, Table, finite,
};

/// The most ranks of a stuck program that are named.
const MOST_BLOCKED_RANKS: usize = 64;
const OCCUPATIONS: [(&str, Occupation); 4] = [
    ("compute_ns", Occupation::Computing),
    ("overhead_ns", Occupation::Overhead),
    ("collective_ns", Occupation::Collective),
    ("wait_ns", Occupation::Waiting),
];

impl Simulation<'_> {
    /// In order.
    fn ranks_of(&self, job: usize) -> Vec<&Rank> {
        let hosts = self.sites().filter_map(|site| site.hosts());
        let all = hosts.flat_map(|hosts| &hosts.ranks);
        let mut ranks: Vec<_> = all.filter(|rank| usize::from(rank.address.job) == job).collect();
        ranks.sort_unstable_by_key(|rank| rank.address.rank);
        ranks
    }

    /// Those of all programs, each with its account up to now.
    fn accounts(&self) -> Vec<(&Rank, Account)> {
        let ranks = self.plan.deployments.all().flat_map(|it| self.ranks_of(it.job.into()));
        ranks.map(|rank| (rank, rank.account.settled(self.now()))).collect()
    }

    pub(super) fn hash_ranks(&self, digest: &mut impl Hasher) {
        for (rank, Account { times, finish, sent, .. }) in self.accounts() {
            (rank.iterations, &rank.collective_times, times, finish, sent).hash(digest);
        }
    }

    pub(super) fn program_summary(&self, job: usize, tally: &JobTally) -> Option<ProgramSummary> {
        let (outline, units) =
            (&self.plan.jobs[job].application()?.outline, &self.plan.network.units);
        let ranks = self.ranks_of(job);
        let accounts: Vec<_> = ranks.iter().map(|rank| rank.account.settled(self.now())).collect();
        let [compute_ns, overhead_ns, collective_ns, wait_ns] =
            OCCUPATIONS.map(|(_, occupation)| {
                let sum: f64 =
                    accounts.iter().map(|it| it.times[occupation as usize].0 as f64).sum();
                units.ns_of_ticks(sum / f64::from(outline.ranks))
            });
        let busy = ranks.iter().filter(|rank| !rank.rests()).map(|rank| rank.iterations).min();
        let times = tally.program.iteration_time.as_ref();
        Some(ProgramSummary {
            origin: outline.origin.clone(),
            skeleton: outline.skeleton,
            guessed: outline.guessed.clone(),
            iterations: busy.or(outline.iterations).unwrap_or_default(),
            iteration_ns: times.map(|times| times.summarise(units)).unwrap_or_default(),
            point_to_point: tally.program.point_to_point,
            compute_ns,
            overhead_ns,
            collective_ns,
            wait_ns,
            collectives: self.collective_summaries(&ranks),
        })
    }

    fn collective_summaries(&self, ranks: &[&Rank]) -> Vec<CollectiveSummary> {
        let mut by_kind = BTreeMap::<CollectiveKind, Vec<&CollectiveTimes>>::new();
        for (kind, times) in ranks.iter().flat_map(|rank| &rank.collective_times) {
            by_kind.entry(*kind).or_default().push(times);
        }
        let summary = |(kind, of_ranks): (CollectiveKind, Vec<&CollectiveTimes>)| {
            let CollectiveKind { operation, algorithm, ranks, .. } = kind;
            let calls: u64 = of_ranks.iter().map(|it| it.calls).sum();
            let bytes = of_ranks.iter().map(|it| it.bytes).sum::<u128>() as f64 / calls as f64;
            let means = of_ranks.iter().map(|it| it.time.0 as f64 / it.calls as f64);
            let time_ns = self.plan.network.units.ns_of_ticks(means.fold(0.0, f64::max));
            let algorithm_gbps = finite(8.0 * bytes / time_ns).filter(|_| bytes > 0.0);
            let bus_gbps = algorithm_gbps.map(|rate| rate * operation.bus_factor(ranks));
            let calls = calls / u64::from(ranks);
            CollectiveSummary {
                operation,
                algorithm,
                ranks,
                calls,
                bytes,
                time_ns,
                algorithm_gbps,
                bus_gbps,
            }
        };
        by_kind.into_iter().map(summary).collect()
    }

    /// The warning for a program that never began, or has finished with messages left over.
    pub(super) fn program_warning(&self, job: usize, name: &str) -> Option<String> {
        if self.courses[job].cut.is_some() && self.progress(job).ranks_begun == 0 {
            return Some(format!("job `{name}` never began: its `until` came before its start"));
        }
        self.standstill(job)
            .filter(|&(has_finished, _)| has_finished && self.courses[job].cut.is_none())?;
        let count: usize = self.ranks_of(job).iter().map(|rank| rank.unreceived()).sum();
        (count > 0).then(|| format!("job `{name}`: no receive took {count} of its messages"))
    }

    /// Why the run is stuck: a lost packet, or else the first program whose ranks wait for ever.
    pub(super) fn stuck(&self) -> Option<Stuck> {
        if self.has_outlasted_clocks {
            return Some(self.out_of_time());
        }
        let names: Vec<_> = self.plan.job_names().collect();
        let (network, mut jobs) = (&self.plan.network, 0..names.len());
        let is_stalled = |&job: &usize| {
            self.courses[job].cut.is_none() && self.standstill(job).is_some_and(|it| !it.0)
        };
        let job = self.casualty.map(|it| usize::from(it.job)).or_else(|| jobs.find(is_stalled))?;
        let ranks = self.ranks_of(job);
        let mut blocked = ranks.iter().filter_map(|it| {
            Some(BlockedRank { rank: it.address.rank, waits_for: it.describe_wait()? })
        });
        let named: Vec<_> = blocked.by_ref().take(MOST_BLOCKED_RANKS).collect();
        if let Some(casualty) = self.casualty {
            let mut stuck = casualty.describe(names[job], network);
            stuck.explanation.extend(self.severed_pairs(job).map(|pairs| format!(" The {pairs}.")));
            return Some(Stuck { ranks: named, ..stuck });
        }
        let (name, count, first) = (names[job], named.len() + blocked.count(), named.first()?);
        let mut explanation = format!(
            "Of the {} ranks of job `{name}`, {count} can never go on. Rank {} waits for {}.",
            ranks.len(),
            first.rank,
            first.waits_for
        );
        let limit = self.plan.jobs[job].application()?.rules.eager_limit;
        if ranks.iter().any(|rank| rank.is_held_by(limit)) {
            explanation +=
                &format!(" Sends above {limit} B await their receive: try a higher eager_limit.");
        }
        Some(Stuck {
            time_ns: network.units.ns(self.progress(job).last_event),
            job: name.into(),
            source: None,
            destination: None,
            ranks: named,
            explanation,
        })
    }

    /// None of these tables is shown unless there is a program.
    pub(super) fn program_tables(
        &self,
        tallies: &[JobTally],
        jobs: &[&str],
        visit: &mut impl FnMut(&Table),
    ) {
        if self.plan.deployments.all().next().is_none() {
            return;
        }
        let (accounts, deployments) = (self.accounts(), &self.plan.deployments.by_job);
        let ns = |time: Ticks| self.plan.network.units.unrounded_ns(time);
        let node = |rank: &Rank| {
            let deployment = deployments[usize::from(rank.address.job)].as_ref();
            deployment.map(|it| it.seats[rank.address.rank as usize].node)
        };
        let mut rows = Rows::new("ranks", &accounts)
            .label("job", jobs, |(rank, _)| rank.address.job.into())
            .integer("rank", |(rank, _)| rank.address.rank)
            .optional_integer("node", |(rank, _)| node(rank))
            .float("finish_ns", |(_, account)| account.finish.map_or(f64::NAN, ns))
            .integer("iterations", |(rank, _)| rank.iterations)
            .integer("messages", |(_, account)| account.sent.messages)
            .integer("bytes", |(_, account)| account.sent.bytes);
        for (name, occupation) in OCCUPATIONS {
            rows = rows.float(name, move |(_, account)| ns(account.times[occupation as usize]));
        }
        visit(&rows.table);

        let mut stretches = Vec::new();
        for (rank, account) in &accounts {
            stretches.extend(account.stretches().map(|(span, times)| (rank.address, span, times)));
        }
        let mut rows = Rows::new("activity", &stretches)
            .label("job", jobs, |(address, ..)| address.job.into())
            .integer("rank", |(address, ..)| address.rank)
            .float("start_ns", |(_, span, _)| ns(span.start))
            .float("end_ns", |(_, span, _)| ns(span.end));
        for (name, occupation) in OCCUPATIONS {
            rows = rows.float(name, move |(.., times)| ns(times[occupation as usize]));
        }
        visit(&rows.table);

        let mut iterations = Vec::new();
        for (job, tally) in tallies.iter().enumerate() {
            let listed = tally.program.iterations.iter().enumerate().filter(|(_, it)| it.ranks > 0);
            iterations.extend(listed.map(|(number, times)| (job, number, times)));
        }
        let rows = Rows::new("iterations", &iterations)
            .label("job", jobs, |&(job, ..)| job)
            .integer("iteration", |&(_, number, _)| number)
            .integer("ranks", |(.., it)| it.ranks)
            .float("start_ns", |(.., it)| ns(it.start))
            .float("finish_ns", |(.., it)| ns(it.finish))
            .float("mean_ns", |(.., it)| self.mean_ns(it.sum, it.ranks))
            .float("max_ns", |(.., it)| ns(it.longest));
        visit(&rows.table);
    }
}
