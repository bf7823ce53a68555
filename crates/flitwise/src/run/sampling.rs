//! Warming up and measuring in periods, until the figures stop changing, as BookSim does.

use flitwise_engine::{Engine, Ticks};

use super::Simulation;
use super::window::{Stage, Window};
use crate::config::{SamplingConfig, Steadiness};
use crate::settings::{ConfigError, in_range};
use crate::stats::Bin;
use crate::units::Units;

/// The steady periods in a row that end the window.
const STEADY_PERIODS: u64 = 3;
/// A source may starve, so its backlog is awaited for at most so many times the latency limit, and
/// so many times as long as the run has taken.
const LONGEST_WAIT: u64 = 20;

/// The times of a [`SamplingConfig`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Periods {
    pub(super) length: Ticks,
    /// Of the last one that there may be.
    pub(super) end: Ticks,
    latency_limit: Ticks,
}

impl Periods {
    pub(super) fn new(config: &SamplingConfig, units: &Units) -> Result<Self, ConfigError> {
        let length = units.time("period", &config.period)?;
        if length < units.cycle {
            let (problem, fix) = ("this would measure nothing", "use at least 1 cycle");
            return Err(ConfigError::new("period", problem, fix));
        }
        let count = in_range("periods", config.periods.into(), 2, units.latest.0 / length.0)?;
        let limit = config.latency_limit.as_ref().map(|limit| units.ticks(limit)).transpose();
        let latency_limit = limit.map_err(|e| e.within("latency_limit"))?.unwrap_or(Ticks::NEVER);
        Ok(Self { length, end: length * count, latency_limit })
    }
}

pub(super) struct Sampler {
    config: SamplingConfig,
    periods: Periods,
    /// The end of the present period.
    pub(super) next: Ticks,
    ended: u64,
    /// When the figures began to accumulate, and each job's counts then.
    since: Ticks,
    origins: Vec<Bin>,
    /// By job, as of the last period.
    figures: Vec<Figures>,
    /// Periods in a row.
    steady: u64,
    /// Whether the mean latency has passed its limit.
    is_unstable: bool,
    /// Until when the messages that were made in the window are awaited, while some have not left.
    backlog_due: Option<Ticks>,
}

#[derive(Clone, Copy, Default)]
struct Figures {
    latency: f64,
    load: f64,
}

impl Figures {
    /// A figure without samples does not hold up the run.
    fn is_near(self, before: Self, tolerance: Steadiness) -> bool {
        let moved = |now: f64, before: f64, most: Option<f64>| {
            most.is_some_and(|most| ((now - before) / now).abs() > most)
        };
        !moved(self.latency, before.latency, tolerance.latency)
            && !moved(self.load, before.load, tolerance.load)
    }
}

impl Sampler {
    pub(super) fn new(config: &SamplingConfig, periods: Periods, jobs: usize) -> Self {
        Self {
            config: config.clone(),
            periods,
            next: periods.length,
            ended: 0,
            since: Ticks::ZERO,
            origins: vec![Bin::default(); jobs],
            figures: vec![Figures::default(); jobs],
            steady: 0,
            is_unstable: false,
            backlog_due: None,
        }
    }

    pub(super) fn is_warm(&self) -> bool {
        self.steady > 0 || self.is_unstable
    }

    pub(super) fn needs_another_period(&self) -> bool {
        self.steady < STEADY_PERIODS && !self.is_unstable && self.next <= self.periods.end
    }

    pub(super) fn awaits_backlog(&self) -> bool {
        self.backlog_due.is_some()
    }

    /// Ends a period at `time`, given what has arrived of each job.
    fn sample(&mut self, time: Ticks, totals: &[Bin], stage: Stage) {
        let figures = |(total, origin): (&Bin, &Bin)| Figures {
            latency: (total.packet_latency - origin.packet_latency) as f64
                / (total.packets - origin.packets) as f64,
            load: (total.accepted_flits - origin.accepted_flits) as f64
                / (time - self.since).0 as f64,
        };
        let figures: Vec<_> = totals.iter().zip(&self.origins).map(figures).collect();
        let is_warming = stage == Stage::Warming;
        let tolerance = if is_warming { self.config.warm } else { self.config.steady };
        let mut pairs = figures.iter().zip(&self.figures);
        let is_steady = pairs.all(|(now, &before)| now.is_near(before, tolerance));
        self.steady = if is_steady { self.steady + 1 } else { 0 };
        self.is_unstable |=
            figures.iter().any(|it| it.latency > self.periods.latency_limit.0 as f64);
        (self.figures, self.next, self.ended) =
            (figures, time + self.periods.length, self.ended + 1);
        // The warm-up forgets its start.
        if is_warming && self.ended.is_multiple_of(2) {
            self.restart(time, totals);
        }
    }

    fn restart(&mut self, time: Ticks, totals: &[Bin]) {
        (self.since, self.next) = (time, time + self.periods.length);
        self.origins = totals.into();
    }
}

impl Simulation<'_> {
    fn arrivals(&self) -> Vec<Bin> {
        let of_job =
            |job| if self.plan.is_finite(job) { Bin::default() } else { self.arrived(job) };
        (0..self.plan.jobs.len()).map(of_job).collect()
    }

    /// After the window, that ends the wait for the backlog if it has left or is given up.
    pub(super) fn end_period(&mut self, window: &mut Window) {
        let Some(sampler) = &mut window.sampler else { return };
        let time = sampler.next;
        sampler.sample(time, &self.arrivals(), window.stage);
        let Some(due) = sampler.backlog_due else { return };
        let oldest = self.endpoints().map(|endpoint| endpoint.oldest_unsent()).min();
        if sampler.is_unstable || time >= due || oldest >= Some(window.span.end) {
            sampler.backlog_due = None;
            self.measure_backlog(Ticks::ZERO);
        }
    }

    pub(super) fn begin_sampling(&self, window: &mut Window) {
        let Some(sampler) = &mut window.sampler else { return };
        sampler.restart(window.span.start, &self.arrivals());
        sampler.steady = 0;
    }

    /// Once the window has closed, goes on to measure what was made in it, if the config asks.
    pub(super) fn await_backlog(&mut self, window: &mut Window) {
        let Some(sampler) = &mut window.sampler else { return };
        if sampler.config.await_backlog && !sampler.is_unstable {
            let (end, limit) = (window.span.end, sampler.periods.latency_limit);
            sampler.backlog_due = Some(end + end.min(limit) * LONGEST_WAIT);
            self.measure_backlog(end);
        }
    }

    fn measure_backlog(&mut self, made_before: Ticks) {
        for local in self.engine.iter_mut().flat_map(Engine::locals_mut) {
            local.tally.measured_backlog = made_before;
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The steady periods in a row after each, given each period's packets and their latency.
    fn streaks(stage: Stage, periods: &[(u64, u128)]) -> Vec<u64> {
        let steady = json!({ "latency": 0.05, "load": 0.05 });
        let config = json!({ "period": "1 cycle", "periods": 9, "warm": steady, "steady": steady });
        let config = serde_json::from_value(config).unwrap();
        let times = Periods { length: Ticks(10), end: Ticks(90), latency_limit: Ticks::NEVER };
        let (mut sampler, mut total) = (Sampler::new(&config, times, 1), Bin::default());
        let streak = |&(packets, latency): &(u64, u128)| {
            total.packets += packets;
            total.accepted_flits += packets;
            total.packet_latency += u128::from(packets) * latency;
            sampler.sample(sampler.next, &[total], stage);
            sampler.steady
        };
        periods.iter().map(streak).collect()
    }

    #[test]
    fn figures_accumulate_but_the_warm_up_forgets_every_other_period() {
        let periods = [(100, 50), (100, 54), (100, 58), (100, 58), (150, 56)];
        assert_eq!(streaks(Stage::Open, &periods), [0, 1, 2, 3, 0]);
        assert_eq!(streaks(Stage::Warming, &periods), [0, 1, 0, 1, 0]);
    }
}
