//! The seed, and how long to warm up and measure.

use std::time::UNIX_EPOCH;

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::{Settings, cycles};

/// BookSim applies these class by class.
const CRITERIA: [&str; 5] =
    ["latency_thres", "warmup_thres", "acc_warmup_thres", "stopping_thres", "acc_stopping_thres"];
const SIM_TYPES: [&str; 3] = ["latency", "throughput", "batch"];

pub fn sim_type(settings: &Settings) -> Result<&str, ConfigError> {
    Ok(settings.call("sim_type", &SIM_TYPES)?.0)
}

/// The `run` table. A batch is measured whole.
pub fn run(classes: &[Settings], warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    let is_measured = |class: &&Settings| class.number("measure_stats") != Ok(0.0);
    let settings = classes.iter().find(is_measured).unwrap_or(&classes[0]);
    let of_latency = match sim_type(settings)? {
        "batch" => return Ok(json!({})),
        sim_type => sim_type == "latency",
    };
    let is_alike = |class: &Settings| CRITERIA.iter().all(|it| class.text(it) == settings.text(it));
    if !classes.iter().all(|class| is_measured(&class) && is_alike(class)) {
        warnings.push(
            "BookSim judges each class with measure_stats by its own thresholds: here all classes \
             are measured, by those of the first such class"
                .into(),
        );
    }
    let period = u64::from(settings.whole("sample_period", 1..=u32::MAX)?);
    let warmup = settings.whole("warmup_periods", 0..=u32::MAX)?;
    let periods = settings.whole("max_samples", 1..=u32::MAX)?;
    if periods <= warmup.max(1) {
        let fix = format!("make it larger than the warm-up, which takes {}", warmup.max(1));
        return Err(settings.refuse("max_samples", "leaves no period to measure", fix));
    }
    // A negative threshold is none.
    let threshold = |name, applies: bool| {
        settings.number(name).map(|value| Some(value).filter(|&value| applies && value >= 0.0))
    };
    let steadiness = |latency, load| -> Result<Value, ConfigError> {
        Ok(json!({ "latency": threshold(latency, of_latency)?, "load": threshold(load, true)? }))
    };
    Ok(json!({
        "warmup": (warmup > 0).then(|| cycles(u64::from(warmup) * period)),
        "sampling": {
            "period": cycles(period),
            "periods": periods,
            "warm": steadiness("warmup_thres", "acc_warmup_thres")?,
            "steady": steadiness("stopping_thres", "acc_stopping_thres")?,
            "latency_limit":
                threshold("latency_thres", of_latency)?.map(|limit| cycles(limit.min(1e9) as u64)),
            "await_backlog": of_latency,
        },
    }))
}

/// The seed that the key `name` gives.
pub fn seed(
    settings: &Settings,
    name: &str,
    warnings: &mut Vec<String>,
) -> Result<u64, ConfigError> {
    if settings.text(name) == "time" {
        let seed = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        warnings.push(format!("{name} = time gave {seed}; set that to repeat this run"));
        return Ok(seed);
    }
    let text = settings.text(name);
    let seed = text.parse().or_else(|_| text.parse().map(i64::cast_unsigned));
    seed.map_err(|_| settings.refuse(name, "is not a seed", "use a whole number, or `time`"))
}
