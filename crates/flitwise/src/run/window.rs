//! Opening and closing the window in which endless jobs are measured, and judging those jobs.

use std::ops::Range;

use flitwise_engine::{Engine, Ticks};

use super::sampling::Sampler;
use super::saturation::Look;
use super::timetable::Timetable;
use super::trial::Trial;
use super::{Plan, Simulation, warmup};
use crate::diagnosis::Stops;
use crate::stats::{Batches, Bin, JobTally, Series};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Warming,
    Open,
    Closed,
}

/// Decisions are taken at the start of the core cycle that holds their time, so that nothing at or
/// after that time has been counted.
pub(super) struct Window {
    timetable: Timetable,
    stops: Stops,
    pub(super) stage: Stage,
    /// What has not passed yet may still move later.
    pub(super) span: Range<Ticks>,
    /// For each job, if it is endless and sends.
    trials: Vec<Option<Trial>>,
    pub(super) sampler: Option<Sampler>,
    warnings: Vec<String>,
}

impl Window {
    pub(super) fn new(plan: &Plan, timetable: Timetable, stops: Stops) -> Self {
        Self {
            timetable,
            stops,
            stage: Stage::Warming,
            span: timetable.warmup..timetable.warmup + timetable.measure,
            trials: (0..plan.jobs.len())
                .map(|job| Trial::new(plan, job, &timetable, stops))
                .collect(),
            sampler: plan
                .config()
                .run
                .sampling
                .as_ref()
                .zip(timetable.periods)
                .map(|(config, periods)| Sampler::new(config, periods, plan.jobs.len())),
            warnings: Vec::new(),
        }
    }

    fn next_boundary(&self) -> Ticks {
        match self.stage {
            Stage::Warming => self.stops.core.floor(self.span.start),
            Stage::Open => self.stops.core.floor(self.span.end),
            Stage::Closed => Ticks::NEVER,
        }
    }

    /// Makes it half as long again. Returns whether the timetable has left any room for that.
    fn extend(&mut self) -> bool {
        let Range { start, end } = self.span;
        let more = Ticks((end - start).0 / 2).max(self.stops.core.period() * 2);
        let later = (end + more).min(self.timetable.latest_end);
        let has_room = self.stops.core.floor(later) > end;
        if has_room {
            self.span.end = later;
        }
        has_room
    }

    /// When it must next be consulted.
    pub(super) fn next_decision(&self) -> Ticks {
        let looks = self.trials.iter().flatten().map(Trial::next_look);
        looks.fold(self.next_boundary().min(self.next_sample()), Ticks::min)
    }

    fn next_sample(&self) -> Ticks {
        let goes_on = |it: &&Sampler| self.stage != Stage::Closed || it.awaits_backlog();
        let sampler = self.sampler.as_ref().filter(goes_on);
        sampler.map_or(Ticks::NEVER, |sampler| self.stops.core.floor(sampler.next))
    }

    pub(super) fn is_saturated(&self, job: usize) -> bool {
        self.trials[job].as_ref().and_then(|it| it.judge.verdict).is_some_and(|it| it.is_saturated)
    }

    pub(super) fn warnings(&self, plan: &Plan) -> Vec<String> {
        let is_unsure = |it: &Trial| !it.is_over && it.judge.verdict.is_some_and(|it| !it.is_sure);
        let jobs = plan.job_names().zip(&self.trials);
        let unsure = jobs.filter(|(_, trial)| trial.as_ref().is_some_and(is_unsure)).map(|(name, _)| {
            format!(
                "the run was too short to be sure whether job `{name}` saturates: raise run.limit"
            )
        });
        self.warnings.iter().cloned().chain(unsure).collect()
    }

    /// Whether the jobs must keep up their load for the sake of a verdict, or of their backlog.
    pub(super) fn needs_load(&self) -> bool {
        self.trials.iter().flatten().any(|trial| trial.judge.verdict.is_none())
            || self.sampler.as_ref().is_some_and(Sampler::awaits_backlog)
    }
}

impl Simulation<'_> {
    /// Takes the decisions about the window that are due.
    pub(super) fn consult_window(&mut self, now: Ticks) {
        let Some(mut window) = self.window.take() else { return };
        let is_due = |trial: &Trial| trial.next_look() == now;
        self.show_judges(&mut window, now, is_due, |trial, look| {
            trial.count_look();
            if !trial.is_over {
                trial.judge.consider(look, trial.is_overdue());
            } else if trial.judge.verdict.is_none() {
                trial.judge.guess(look);
            }
        });
        if now == window.next_sample() {
            self.end_period(&mut window);
        }
        if now == window.next_boundary() {
            match window.stage {
                Stage::Warming => self.end_or_extend_warmup(&mut window),
                _ => self.close_or_extend(&mut window),
            }
            for local in self.engine.iter_mut().flat_map(Engine::locals_mut) {
                let spans = self.plan.windows(Some(&window.span), &self.courses);
                let jobs = local.tally.jobs.iter_mut().zip(spans);
                jobs.for_each(|(job, span)| job.window = span);
            }
        }
        if window.stage == Stage::Closed {
            let is_open = |trial: &Trial| trial.judge.verdict.is_none() && trial.is_overdue();
            self.show_judges(&mut window, now, is_open, |trial, look| trial.judge.guess(look));
        }
        self.window = Some(window);
    }

    /// All of a job's packets so far, measured or not.
    pub(super) fn arrived(&self, job: usize) -> Bin {
        let mut arrived = Bin::default();
        self.tallies().for_each(|tally| arrived.merge(&tally.jobs[job].series.total()));
        arrived
    }

    fn look(&self, job: usize, time: Ticks) -> Look {
        let counts = self.counts(job);
        let flits_made = counts.flits_made + self.lagging_flits(job, time);
        let arrived = self.arrived(job);
        let mean_latency = arrived.packet_latency as f64 / arrived.packets as f64;
        let time = time.saturating_sub(self.plan.scopes[job].active.start);
        // What is lost for good is no backlog.
        let lost = if self.plan.network.retransmission.is_on { 0 } else { counts.flits_dropped };
        Look { time, flits_made, flits_delivered: counts.flits_delivered + lost, mean_latency }
    }

    /// Gives the judges that are `concerned` a look at their jobs.
    fn show_judges(
        &self,
        window: &mut Window,
        now: Ticks,
        concerned: impl Fn(&Trial) -> bool,
        show: impl Fn(&mut Trial, Look),
    ) {
        for (job, trial) in window.trials.iter_mut().enumerate() {
            if let Some(trial) = trial.as_mut().filter(|trial| concerned(trial)) {
                show(trial, self.look(job, now));
            }
        }
    }

    /// The endless jobs that send both before and after `time`, with the sum of each thread's `series`.
    fn series_of_jobs<'w>(
        &'w self,
        window: &'w Window,
        time: Ticks,
        series: fn(&JobTally) -> &Series,
    ) -> impl Iterator<Item = (usize, Series)> + 'w {
        let goes_on = move |&job: &usize| {
            let active = &self.plan.scopes[job].active;
            window.trials[job].is_some() && active.start < time && time < active.end
        };
        (0..window.trials.len()).filter(goes_on).map(move |job| {
            let mut sum = Series::default();
            self.tallies().for_each(|tally| sum.merge(series(&tally.jobs[job])));
            (job, sum)
        })
    }

    fn end_or_extend_warmup(&mut self, window: &mut Window) {
        let (Timetable { origin, warmup, longest_warmup, measure, .. }, start) =
            (window.timetable, window.span.start);
        let has_settled = |(job, series): (usize, Series)| {
            // In overload the wait at the sources grows for ever.
            let latency: fn(&Bin) -> u128 = match window.is_saturated(job) {
                true => |bin| bin.network_latency,
                false => |bin| bin.packet_latency,
            };
            let stretches = series.stretches(start, warmup::STRETCHES);
            warmup::has_settled(stretches.into_iter().map(|(_, bin)| bin), latency)
        };
        let (is_warm, later) = match &window.sampler {
            _ if warmup == longest_warmup => (true, start),
            Some(sampler) => (sampler.is_warm(), sampler.next),
            None => (
                self.series_of_jobs(window, start, |tally| &tally.series).all(has_settled),
                start + Ticks(start.saturating_sub(origin).0 / 2),
            ),
        };
        let later = later.min(longest_warmup);
        if !is_warm && window.stops.core.floor(later) > start {
            window.span = later..later + measure;
            return;
        }
        if !is_warm {
            let ns = self.plan.network.units.ns(start);
            window.warnings.push(format!(
                "latency was still drifting when the automatic warm-up gave up at {ns} ns: set a longer run.warmup"
            ));
        }
        window.stage = Stage::Open;
        self.begin_sampling(window);
        self.begin_observing(start);
    }

    fn close_or_extend(&mut self, window: &mut Window) {
        let end = window.span.end;
        if let (Some(sampler), None) = (&window.sampler, &self.plan.config().run.measure)
            && sampler.needs_another_period()
        {
            return window.span.end = sampler.next;
        }
        let is_under_way = |job| self.plan.awaits_window(job) && self.finish_time(job).is_none();
        let is_disturbed = (0..window.trials.len()).any(is_under_way);
        if is_disturbed && self.plan.config().run.measure.is_none() && window.extend() {
            return;
        }
        if let Some(precision) = window.timetable.precision {
            let is_precise = |(job, series): (usize, Series)| {
                let batches =
                    Batches::new(&series, end - self.plan.scopes[job].within(&window.span).start);
                let latency = batches.latency(|bin| (bin.packets, bin.packet_latency));
                let mut estimates = [batches.throughput(), latency].into_iter();
                window.is_saturated(job)
                    || estimates.all(|it| it.is_some_and(|it| it.half_width <= precision * it.mean))
            };
            if !self.series_of_jobs(window, end, |tally| &tally.batches).all(is_precise) {
                if window.extend() {
                    return;
                }
                window.warnings.push(format!(
                    "the intervals did not get as tight as run.precision = {precision}: raise run.limit"
                ));
            }
        }
        window.stage = Stage::Closed;
        self.await_backlog(window);
        for (trial, scope) in window.trials.iter_mut().zip(&self.plan.scopes) {
            trial.take_if(|_| scope.within(&window.span).is_empty());
        }
        let is_judged = |trial: &Trial| trial.judge.verdict.is_some() && !trial.is_over;
        let now = window.stops.core.floor(end);
        self.show_judges(window, now, is_judged, |trial, look| trial.judge.reconsider(look));
    }
}
