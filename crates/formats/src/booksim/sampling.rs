//! The seed, and how long to warm up and measure.

use std::time::UNIX_EPOCH;

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::{Settings, cycles};

/// BookSim stops after this many periods in a row that barely change its figures.
const STEADY_PERIODS: u32 = 3;
const SIM_TYPES: [&str; 2] = ["latency", "throughput"];

/// The `run` table: the periods of a BookSim run that settles at once.
pub fn run(settings: &Settings, warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    if !SIM_TYPES.contains(&settings.text("sim_type")) {
        return Err(settings.not_among("sim_type", &SIM_TYPES));
    }
    let period = u64::from(settings.whole("sample_period", 1..=u32::MAX)?);
    let warmup = settings.whole("warmup_periods", 0..=u32::MAX)?;
    let left = settings.whole("max_samples", 1..=u32::MAX)?.saturating_sub(warmup);
    if left == 0 {
        let fix = format!("make it larger than warmup_periods, which is {warmup}");
        return Err(settings.refuse("max_samples", "leaves no period to measure", fix));
    }
    let warmup = if warmup == 0 {
        warnings.push("warmup_periods = 0 waits for steady figures in BookSim, and here takes the automatic warm-up".into());
        "auto".into()
    } else {
        cycles(u64::from(warmup) * period)
    };
    Ok(json!({ "warmup": warmup, "measure": cycles(u64::from(left.min(STEADY_PERIODS)) * period) }))
}

pub fn seed(settings: &Settings, warnings: &mut Vec<String>) -> Result<u64, ConfigError> {
    if settings.text("seed") == "time" {
        let seed = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        warnings.push(format!("seed = time gave {seed}; set that seed to repeat this run"));
        return Ok(seed);
    }
    let fix = "use a whole number that is not negative, or `time`";
    settings.text("seed").parse().map_err(|_| settings.refuse("seed", "is not a seed", fix))
}
