//! Opening and closing the window in which endless jobs are measured, and judging those jobs.

use std::ops::Range;

use flitwise_engine::{Engine, Ticks};

use super::saturation::{Judge, Look, Verdict, time_of_look};
use super::timetable::Timetable;
use super::{Plan, Simulation, warmup};
use crate::diagnosis::Stops;
use crate::job::Extent;
use crate::stats::{Batches, Bin, JobTally, Series};

/// The first look at the backlogs comes no earlier than this.
const FIRST_LOOK_CYCLES: u64 = 64;
/// A network just below saturation takes thousands of cycles to fill its queues.
const FILLING_CYCLES: u64 = 8000;
/// Queues of long messages fill as slowly as those are sent.
const FILLING_MESSAGES: u64 = 32;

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
    first_look: Ticks,
    looks: u32,
    /// For each job, if it is endless and sends.
    judges: Vec<Option<Judge>>,
    warnings: Vec<String>,
}

impl Window {
    pub(super) fn new(plan: &Plan, timetable: Timetable, stops: Stops) -> Self {
        let messages = Ticks(plan.longest_endless_message.0.saturating_mul(FILLING_MESSAGES));
        let filled = messages.max(plan.network.units.cycle * FILLING_CYCLES);
        let judge = |extent| match extent {
            Extent::Endless { load, message_flits, burst } if load > 0.0 => {
                Some(Judge::new(burst * message_flits as f64, timetable.transit, filled))
            }
            _ => None,
        };
        Self {
            timetable,
            stops,
            stage: Stage::Warming,
            span: timetable.warmup..timetable.warmup + timetable.measure,
            first_look: timetable.transit.max(plan.network.units.cycle * FIRST_LOOK_CYCLES),
            looks: 0,
            judges: plan.jobs.iter().map(|job| judge(job.extent())).collect(),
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

    /// Looks fall where the engine stops anyway.
    fn look_time(&self, look: u32) -> Ticks {
        let strides = |look| time_of_look(self.first_look, look).0.div_ceil(self.stops.stride.0);
        (self.stops.stride * strides(look).max(strides(0) + u64::from(look))).min(Ticks::NEVER)
    }

    fn is_overdue(&self) -> bool {
        self.look_time(self.looks) > self.timetable.verdict_due
    }

    /// When it must next be consulted.
    pub(super) fn next_decision(&self) -> Ticks {
        self.next_boundary().min(self.look_time(self.looks))
    }

    pub(super) fn is_saturated(&self, job: usize) -> bool {
        self.verdict(job).is_some_and(|verdict| verdict.is_saturated)
    }

    fn verdict(&self, job: usize) -> Option<Verdict> {
        self.judges[job].as_ref()?.verdict
    }

    pub(super) fn warnings(&self, plan: &Plan) -> Vec<String> {
        let is_unsure = |&(job, _): &(usize, &str)| self.verdict(job).is_some_and(|it| !it.is_sure);
        let unsure = plan.job_names().enumerate().filter(is_unsure).map(|(_, name)| {
            format!(
                "the run was too short to be sure whether job `{name}` saturates: raise run.limit"
            )
        });
        self.warnings.iter().cloned().chain(unsure).collect()
    }

    /// Whether the jobs must keep up their load for the sake of a verdict.
    pub(super) fn awaits_verdict(&self) -> bool {
        self.judges.iter().flatten().any(|judge| judge.verdict.is_none())
    }
}

impl Simulation<'_> {
    /// Takes the decisions about the window that are due.
    pub(super) fn consult_window(&mut self, now: Ticks) {
        let Some(mut window) = self.window.take() else { return };
        if now == window.look_time(window.looks) {
            window.looks += 1;
            let last = window.is_overdue();
            self.show_judges(&mut window, now, |_| true, |judge, look| judge.consider(look, last));
        }
        if now == window.next_boundary() {
            match window.stage {
                Stage::Warming => self.end_or_extend_warmup(&mut window),
                _ => self.close_or_extend(&mut window),
            }
            for local in self.engine.iter_mut().flat_map(Engine::locals_mut) {
                let jobs = local.tally.jobs.iter_mut().zip(self.plan.windows(Some(&window.span)));
                jobs.for_each(|(job, span)| job.window = span);
            }
        }
        if window.stage == Stage::Closed && window.is_overdue() {
            self.show_judges(&mut window, now, |judge| judge.verdict.is_none(), Judge::guess);
        }
        self.window = Some(window);
    }

    fn look(&self, job: usize, time: Ticks) -> Look {
        let (counts, units) = (self.counts(job), &self.plan.network.units);
        let endpoints = self.sites().flat_map(|site| &site.chassis().endpoints);
        let lagging = endpoints.map(|nic| nic.backlog.lagging_flits(job as u8, time, units));
        let flits_made = counts.flits_made + lagging.sum::<u64>();
        let mut arrived = Bin::default();
        self.tallies().for_each(|tally| arrived.merge(&tally.jobs[job].series.total()));
        let mean_latency = arrived.packet_latency as f64 / arrived.packets as f64;
        Look { time, flits_made, flits_delivered: counts.flits_delivered, mean_latency }
    }

    /// Gives the judges that are `concerned` a look at their jobs.
    fn show_judges(
        &self,
        window: &mut Window,
        now: Ticks,
        concerned: fn(&Judge) -> bool,
        show: impl Fn(&mut Judge, Look),
    ) {
        for (job, judge) in window.judges.iter_mut().enumerate() {
            if let Some(judge) = judge.as_mut().filter(|judge| concerned(judge)) {
                show(judge, self.look(job, now));
            }
        }
    }

    /// The jobs that are measured in the window, with the sum of each thread's `series`.
    fn series_of_jobs<'w>(
        &'w self,
        window: &'w Window,
        series: fn(&JobTally) -> &Series,
    ) -> impl Iterator<Item = (usize, Series)> + 'w {
        (0..window.judges.len()).filter(|&job| window.judges[job].is_some()).map(move |job| {
            let mut sum = Series::default();
            self.tallies().for_each(|tally| sum.merge(series(&tally.jobs[job])));
            (job, sum)
        })
    }

    fn end_or_extend_warmup(&mut self, window: &mut Window) {
        let (Timetable { warmup, longest_warmup, measure, .. }, start) =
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
        let is_warm = warmup == longest_warmup
            || self.series_of_jobs(window, |tally| &tally.series).all(has_settled);
        let later = (start + Ticks(start.0 / 2)).min(longest_warmup);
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
        self.begin_observing(start);
    }

    fn close_or_extend(&mut self, window: &mut Window) {
        let Range { start, end } = window.span;
        if let Some(precision) = window.timetable.precision {
            let is_precise = |(job, series): (usize, Series)| {
                let batches = Batches::new(&series, end - start);
                let latency = batches.latency(|bin| (bin.packets, bin.packet_latency));
                let mut estimates = [batches.throughput(), latency].into_iter();
                window.is_saturated(job)
                    || estimates.all(|it| it.is_some_and(|it| it.half_width <= precision * it.mean))
            };
            if !self.series_of_jobs(window, |tally| &tally.batches).all(is_precise) {
                let more = Ticks((end - start).0 / 2).max(window.stops.core.period() * 2);
                let later = (end + more).min(window.timetable.latest_end);
                if window.stops.core.floor(later) > end {
                    window.span.end = later;
                    return;
                }
                window.warnings.push(format!(
                    "the intervals did not get as tight as run.precision = {precision}: raise run.limit"
                ));
            }
        }
        window.stage = Stage::Closed;
        self.show_judges(
            window,
            window.stops.core.floor(end),
            |judge| judge.verdict.is_some(),
            Judge::reconsider,
        );
    }
}
