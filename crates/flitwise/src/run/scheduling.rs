//! When a plan's jobs are measured.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::Plan;
use super::succession::Course;
use super::timetable::Timetable;
use crate::config::RunConfig;
use crate::job::Extent;
use crate::settings::ConfigError;

impl Plan {
    pub(super) fn set_timetable(&mut self) -> Result<(), ConfigError> {
        let (run, units) = (&self.config.run, &self.network.units);
        let endless = || (0..self.jobs.len()).filter(|&job| self.offered(job).is_some());
        let active: Vec<_> = endless().map(|job| self.scopes[job].active.clone()).collect();
        let farthest = self.zero_load[1].ticks;
        let transit = farthest + self.longest_endless_message();
        let timetable =
            Timetable::new(run, units, farthest, transit, self.trains_per_cycle(), &active)?;

        let RunConfig { warmup, measure, precision, limit, sampling, .. } = run;
        let asks_for_window =
            warmup.is_some() || measure.is_some() || precision.is_some() || sampling.is_some();
        if !active.iter().any(|span| asks_for_window || span.end == Ticks::NEVER) {
            if asks_for_window || limit.is_some() {
                self.warnings.push("run.warmup, measure, precision, sampling and limit do not apply: every job ends by itself and is measured whole".into());
            }
            return Ok(());
        }
        if timetable.warmup < transit {
            let ns = units.ns(transit);
            self.warnings.push(format!("the warm-up is shorter than a message's {ns} ns through the idle network, so accepted loads read low"));
        }
        self.timetable = Some(timetable);
        let missed = (0..self.jobs.len()).filter_map(|job| self.misses(job, &timetable.reach()));
        self.warnings.extend(missed.collect::<Vec<_>>());
        Ok(())
    }

    /// When each job is measured, given the window of the endless ones.
    pub(super) fn windows(
        &self,
        endless: Option<&Range<Ticks>>,
        courses: &[Course],
    ) -> impl Iterator<Item = Range<Ticks>> {
        self.scopes.iter().enumerate().map(move |(job, scope)| match endless {
            Some(span) if !self.is_finite(job) => scope.within(span),
            Some(span) if self.awaits_window(job) => span.start + scope.active.start..Ticks::NEVER,
            _ => courses[job].release + scope.active.start..Ticks::NEVER,
        })
    }

    /// The warning for an endless job that is never active in the `window`.
    pub(super) fn misses(&self, job: usize, window: &Range<Ticks>) -> Option<String> {
        let (name, scope) = (self.job_names().nth(job)?, &self.scopes[job]);
        let [start, stop] =
            [scope.active.start, scope.active.end].map(|it| self.network.units.ns(it));
        let reason = match scope.active.end <= window.start {
            true => format!("it stops at {stop} ns, before the window opens: shorten run.warmup"),
            false => format!("it starts at {start} ns, after the window closes: raise run.measure"),
        };
        (!self.is_finite(job) && scope.within(window).is_empty())
            .then(|| format!("job `{name}` is not measured: {reason}"))
    }

    fn trains_per_cycle(&self) -> f64 {
        let network = &self.network;
        let longest = network.longest_train();
        let trains = self.jobs.iter().enumerate().map(|(index, job)| match job.extent() {
            Extent::Endless { load, message_flits, .. } => {
                load * f64::from(self.senders(index)) / message_flits.min(longest.into()) as f64
            }
            Extent::Finite { .. } | Extent::Program => 0.0,
        });
        trains.sum()
    }
}
