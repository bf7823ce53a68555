//! Jobs that begin when another has ended, or repeat until then. Both are decided at the first
//! epoch after that end.

use flitwise_engine::Ticks;

use super::{Plan, Simulation};
use crate::job::{Delayed, JobConfig};
use crate::settings::{ConfigError, suggest};
use crate::stats::ProgramTally;

/// The jobs on whose end one depends.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ties {
    pub(super) after: Option<usize>,
    pub(super) until: Option<usize>,
}

impl Plan {
    pub(super) fn ties(&self) -> Result<Vec<Ties>, ConfigError> {
        let names: Vec<_> = self.job_names().collect();
        let refuse = |job: usize, key, problem: String, fix: String| {
            ConfigError::new(key, problem, fix).within(names[job]).within("jobs")
        };
        let find = |job, key, name: Option<&String>| {
            let Some(name) = name else { return Ok(None) };
            let Some(other) = names.iter().position(|it| it == name) else {
                let others = names.iter().filter(|&&it| it != names[job]);
                return Err(refuse(
                    job,
                    key,
                    format!("there is no job `{name}`"),
                    suggest(name, others),
                ));
            };
            if !self.is_finite(other) {
                let fix = "name a job that ends by itself".into();
                return Err(refuse(
                    job,
                    key,
                    format!("job `{name}` lasts as long as the run"),
                    fix,
                ));
            }
            Ok(Some(other))
        };
        let of_job = |(job, config): (usize, &JobConfig)| {
            let after = config.common.after.as_ref();
            if after.is_some() && self.offered(job).is_some() {
                let problem =
                    "a job with a load and no end is measured in a window that is set beforehand";
                let fix = "use `start`, or a kind that ends, such as `pulse` or `batch`".into();
                return Err(refuse(job, "after", problem.into(), fix));
            }
            let until = self.jobs[job].application().and_then(|it| it.rules.until.as_ref());
            Ok(Ties { after: find(job, "after", after)?, until: find(job, "until", until)? })
        };
        let ties =
            self.config().jobs.values().enumerate().map(of_job).collect::<Result<Vec<_>, _>>()?;

        let mut can_end = vec![false; ties.len()];
        while let Some(job) = (0..ties.len()).find(|&job| {
            !can_end[job]
                && [ties[job].after, ties[job].until].iter().flatten().all(|&it| can_end[it])
        }) {
            can_end[job] = true;
        }
        let Some(job) = can_end.iter().position(|&can_end| !can_end) else { return Ok(ties) };
        let key = if ties[job].after.is_some_and(|it| !can_end[it]) { "after" } else { "until" };
        let problem = "this leads into a circle of jobs that wait for each other's end".into();
        Err(refuse(job, key, problem, "remove an `after` or an `until`".into()))
    }
}

/// When a job was let go, and when it was stopped.
#[derive(Clone, Copy, Debug)]
pub(super) struct Course {
    /// Never, while it waits.
    pub(super) release: Ticks,
    pub(super) cut: Option<Ticks>,
}

impl Course {
    pub(super) fn new(ties: &Ties) -> Self {
        Self { release: ties.after.map_or(Ticks::ZERO, |_| Ticks::NEVER), cut: None }
    }
}

impl Simulation<'_> {
    /// How far a program has come.
    pub(super) fn progress(&self, job: usize) -> ProgramTally {
        let mut sum = ProgramTally::default();
        self.tallies().for_each(|tally| sum.merge_progress(&tally.jobs[job].program));
        sum
    }

    /// If nothing more can happen in a program: whether all its ranks have finished, and since when.
    pub(super) fn standstill(&self, job: usize) -> Option<(bool, Ticks)> {
        let program = &self.plan.jobs[job].application()?.program;
        let (progress, ranks) = (self.progress(job), u64::from(program.ranks()));
        let is_still = progress.ranks_begun == ranks && progress.raised == progress.taken;
        (is_still && !(program.is_external() && self.is_embedded))
            .then_some((progress.ranks_finished == ranks, progress.last_event))
    }

    /// Whether a finite job has finished, or is known never to.
    pub(super) fn is_over(&self, mut job: usize) -> bool {
        if self.finish_time(job).is_some() {
            return true;
        }
        while let (Ticks::NEVER, Some(earlier)) =
            (self.courses[job].release, self.plan.ties[job].after)
        {
            job = earlier;
        }
        self.courses[job].cut.is_none()
            && self.standstill(job).is_some_and(|(finished, _)| !finished)
    }

    /// Lets go and stops the jobs that have waited for it.
    pub(super) fn pass_on(&mut self, now: Ticks) {
        let plan = self.plan;
        loop {
            let is_let_go = |&job: &usize| {
                self.courses[job].release == Ticks::NEVER
                    && self.courses[job].cut.is_none()
                    && plan.ties[job].after.is_some_and(|it| self.finish_time(it).is_some())
            };
            let is_stopped = |&job: &usize| {
                plan.ties[job].until.is_some_and(|it| !self.is_over(job) && self.is_over(it))
            };
            let mut jobs = 0..plan.jobs.len();
            if let Some(job) = jobs.clone().find(is_stopped) {
                self.courses[job].cut = Some(now);
                if let Some(engine) = &mut self.engine {
                    engine.update_sites(|site| site.update_hosts(|it| it.cut_off(job as u8, now)));
                }
            } else if let Some(job) = jobs.find(is_let_go) {
                self.release(job, now);
            } else {
                return;
            }
        }
    }

    fn release(&mut self, job: usize, now: Ticks) {
        self.courses[job].release = now;
        let (plan, start) = (self.plan, now + self.plan.scopes[job].active.start);
        let Some(engine) = &mut self.engine else { return };
        engine.locals_mut().for_each(|local| local.tally.jobs[job].window.start = start);
        let delayed = Delayed { job: &*plan.jobs[job], by: now };
        engine.update_sites(|site| {
            site.take_on(&delayed, job as u8, now, &plan.network);
            site.endpoints_mut().iter_mut().for_each(|nic| nic.backlog.connect(&self.receipts));
            site.update_hosts(|chassis| {
                chassis.begin_program(job as u8, start);
                chassis.await_hosts(Ticks::ZERO);
            });
        });
    }
}
