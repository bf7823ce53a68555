//! When endless jobs are measured, as far as the config fixes it.

use flitwise_engine::Ticks;

use crate::config::{ConfigError, RunConfig, Time};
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
    pub(crate) warmup: Ticks,
    pub(super) longest_warmup: Ticks,
    pub(crate) measure: Ticks,
    /// The relative half-width of the intervals that ends the window.
    pub(super) precision: Option<f64>,
    /// The latest end of a window that grows.
    pub(super) latest_end: Ticks,
    /// The longest that a message needs in an idle network.
    pub(super) transit: Ticks,
    /// The run is not kept going for a verdict beyond this time.
    pub(super) verdict_due: Ticks,
}

impl Timetable {
    /// `packet` and `transit` are the longest idle latencies of a packet and of a message, and
    /// `trains` is how many the endless jobs send in a cycle.
    pub(super) fn new(
        run: &RunConfig,
        units: &Units,
        packet: Ticks,
        transit: Ticks,
        trains: f64,
    ) -> Result<Self, ConfigError> {
        let ticks = |key, time: &Option<Time>| {
            time.as_ref().map(|time| units.ticks(time).map_err(|e| e.within(key))).transpose()
        };
        let times = |time: Ticks, count| Ticks(time.0.saturating_mul(count)).min(units.latest);
        let settled = times(transit, 10).max(times(units.cycle, 2000));
        let (warmup, limit) = (ticks("warmup", &run.warmup)?, ticks("limit", &run.limit)?);
        let measure =
            ticks("measure", &run.measure)?.unwrap_or((settled * 2).max(units.cycle * 10_000));
        if measure < units.cycle {
            let (problem, fix) = ("this would measure nothing", "use at least 1 cycle");
            return Err(ConfigError::new("measure", problem, fix));
        }
        if let Some(precision) = run.precision.filter(|part| !(1e-4..1.0).contains(part)) {
            let fix = "use a fraction from 0.0001 to below 1, such as 0.01 for 1%";
            return Err(ConfigError::new("precision", format!("{precision} is out of range"), fix));
        }
        let room_to_warm = limit.map_or(Ticks::NEVER, |limit| limit.saturating_sub(measure));
        let longest_warmup =
            warmup.unwrap_or(times(settled, LONGEST_WARMUP).min(room_to_warm).max(settled));
        let cycles =
            ((VERDICT_TRAINS / trains) as u64).clamp(VERDICT_CYCLES, LATEST_VERDICT_CYCLES);
        let due = times(units.cycle, cycles).max(times(packet, VERDICT_TRANSITS));
        Ok(Self {
            warmup: warmup.unwrap_or(settled),
            longest_warmup,
            measure,
            precision: run.precision,
            latest_end: limit.unwrap_or(longest_warmup + times(measure, LONGEST_MEASURE)),
            transit,
            verdict_due: limit.unwrap_or(due),
        })
    }
}
