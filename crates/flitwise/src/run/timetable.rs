//! When endless jobs are measured, as far as the config fixes it.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::sampling::Periods;
use crate::config::RunConfig;
use crate::settings::{ConfigError, Time};
use crate::units::Units;

/// An automatic warm-up grows to at most this many times its least length.
const LONGEST_WARMUP: u64 = 16;
/// A window grows, for the sake of precision, to at most this many times its least length.
const LONGEST_MEASURE: u64 = 100;
/// The verdict on saturation is due after this many cycles, or transits of a packet if longer.
const VERDICT_CYCLES: u64 = 1 << 16;
const VERDICT_TRANSITS: u64 = 64;
/// A small or quiet network, which is cheap, may go on until it has sent this many trains, if that
/// takes at most so many cycles.
const VERDICT_TRAINS: f64 = 1e6;
const LATEST_VERDICT_CYCLES: u64 = 1 << 22;

/// Each length is the least, and may grow to its `longest`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timetable {
    /// When the first endless job starts.
    pub(super) origin: Ticks,
    /// From time zero.
    pub(crate) warmup: Ticks,
    pub(super) longest_warmup: Ticks,
    pub(crate) measure: Ticks,
    /// The relative half-width of the intervals that ends the window.
    pub(super) precision: Option<f64>,
    /// The latest end of a window that grows.
    pub(super) latest_end: Ticks,
    /// If the warm-up and the window grow in periods.
    pub(super) periods: Option<Periods>,
    limit: Option<Ticks>,
    /// Without a limit, how long after its start a job's verdict is due.
    longest_trial: Ticks,
}

impl Timetable {
    /// `packet` and `transit` are the longest idle latencies of a packet and of a message, and
    /// `trains` is how many the endless jobs send in a cycle. `active` is when each of them does.
    pub(super) fn new(
        run: &RunConfig,
        units: &Units,
        packet: Ticks,
        transit: Ticks,
        trains: f64,
        active: &[Range<Ticks>],
    ) -> Result<Self, ConfigError> {
        let ticks =
            |key, time: &Option<Time>| time.as_ref().map(|time| units.time(key, time)).transpose();
        let times = |time: Ticks, count| Ticks(time.0.saturating_mul(count)).min(units.latest);
        let settled = times(transit, 10).max(times(units.cycle, 2000));
        let (warmup, limit) = (ticks("warmup", &run.warmup)?, ticks("limit", &run.limit)?);
        let starts = || active.iter().map(|span| span.start);
        let origin = starts().min().unwrap_or_default();
        let periods = run.sampling.as_ref().map(|sampling| Periods::new(sampling, units));
        let periods = periods.transpose().map_err(|error| error.within("sampling"))?;
        let least_warmup = warmup.unwrap_or(periods.map_or(origin + settled, |it| it.length));
        let last_stop = active.iter().map(|span| span.end).max().unwrap_or(Ticks::NEVER);
        let measure = match ticks("measure", &run.measure)?.or(periods.map(|it| it.length)) {
            Some(measure) => measure,
            None if (least_warmup + units.cycle..Ticks::NEVER).contains(&last_stop) => {
                last_stop - least_warmup
            }
            None => {
                let wait = starts().max().unwrap_or_default().saturating_sub(least_warmup);
                wait + (settled * 2).max(units.cycle * 10_000)
            }
        };
        if measure < units.cycle {
            let (problem, fix) = ("this would measure nothing", "use at least 1 cycle");
            return Err(ConfigError::new("measure", problem, fix));
        }
        if let Some(precision) = run.precision.filter(|part| !(1e-4..1.0).contains(part)) {
            let fix = "use a fraction from 0.0001 to below 1, such as 0.01 for 1%";
            return Err(ConfigError::new("precision", format!("{precision} is out of range"), fix));
        }
        let room_to_warm = limit.map_or(Ticks::NEVER, |limit| limit.saturating_sub(measure));
        // What follows a job's start or stop is there to be measured, not to be waited out.
        let changes = active.iter().flat_map(|span| [span.start, span.end]);
        let room_to_warm =
            changes.filter(|&time| time >= least_warmup).fold(room_to_warm, Ticks::min);
        let longest_warmup = warmup.unwrap_or(
            periods
                .map_or(origin + times(settled, LONGEST_WARMUP), |it| it.end - it.length)
                .min(room_to_warm)
                .max(least_warmup),
        );
        let cycles =
            ((VERDICT_TRAINS / trains) as u64).clamp(VERDICT_CYCLES, LATEST_VERDICT_CYCLES);
        let due = times(units.cycle, cycles).max(times(packet, VERDICT_TRANSITS));
        Ok(Self {
            origin,
            warmup: least_warmup,
            longest_warmup,
            measure,
            precision: run.precision,
            latest_end: limit.unwrap_or(longest_warmup + times(measure, LONGEST_MEASURE)),
            periods,
            limit,
            longest_trial: due,
        })
    }

    /// The run is not kept going beyond this time for the verdict on a job with that `start`.
    pub(super) fn verdict_due(&self, start: Ticks) -> Ticks {
        self.limit.unwrap_or(start + self.longest_trial)
    }

    /// All that the window may come to cover.
    pub(super) fn reach(&self) -> Range<Ticks> {
        let sampled = self.periods.map_or(Ticks::ZERO, |periods| periods.end);
        let end = sampled.max(self.longest_warmup + self.measure);
        self.warmup..self.precision.map_or(end, |_| end.max(self.latest_end))
    }
}
