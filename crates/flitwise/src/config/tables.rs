//! The config as a whole.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{NetworkConfig, SamplingConfig};
use crate::job::{JobConfig, JobModel};
use crate::settings::{ConfigError, FixedTables, Registration, Time, lacks_kind, parse, pass_up};

/// One simulation: a network, the jobs on it, and how long to run them.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The root of all random numbers.
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The hardware.
    pub network: NetworkConfig,
    /// The jobs, by name. They run side by side.
    pub jobs: BTreeMap<String, JobConfig>,
    /// Durations and how to execute the run.
    #[serde(default)]
    pub run: RunConfig,
}

inventory::submit!(FixedTables(Registration::schema_of::<Config>));

fn default_seed() -> u64 {
    1
}

impl Config {
    /// Reads a config from plain data.
    pub fn from_value(value: Value) -> Result<Self, ConfigError> {
        let jobs = value["jobs"].as_object().into_iter().flatten();
        let whole = jobs.filter(|(_, job)| job.is_string() || job.get("kind").is_some());
        let whole: Vec<_> = whole.map(|(name, _)| format!("`{name}`")).collect();
        parse(value).map_err(|mut error: ConfigError| {
            if error.problem == lacks_kind::<dyn JobModel>() && !whole.is_empty() {
                let (whole, kinds) = (whole.join(", "), error.fix);
                error.fix = format!("to change a job, name one of {whole}; for a new one, {kinds}");
            }
            error
        })
    }

    /// The config as plain data with its defaults filled in. Unset keys are left out.
    pub fn to_value(&self) -> Value {
        fn drop_unset(value: &mut Value) {
            match value {
                Value::Object(table) => {
                    table.retain(|_, value| !value.is_null());
                    table.values_mut().for_each(drop_unset);
                }
                Value::Array(list) => list.iter_mut().for_each(drop_unset),
                _ => {}
            }
        }
        let mut value = serde_json::to_value(self).expect("settings are plain data");
        drop_unset(&mut value);
        value
    }
}

/// Durations and how to execute the run.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunConfig {
    /// The time before measuring. By default, or as `"auto"`, until latency has settled: at least
    /// ten times a message's longest zero-load latency, and at least 2,000 cycles.
    #[serde(deserialize_with = "time_or_auto")]
    pub warmup: Option<Time>,
    /// The time measured. By default twice the least automatic warm-up, and at least 10,000 cycles,
    /// beyond the last job's start; or, if all synthetic jobs stop, until then.
    pub measure: Option<Time>,
    /// Measures on until the 95% intervals of accepted load and mean packet latency are within this
    /// fraction of their values, such as 0.01.
    pub precision: Option<f64>,
    /// The time beyond which the run is not prolonged for a warm-up, a precision or the verdict on
    /// saturation. By default each has a generous limit of its own.
    pub limit: Option<Time>,
    /// Warms up and measures in periods, by BookSim's rules.
    pub sampling: Option<SamplingConfig>,
    /// Whether to keep a record of every measured packet.
    pub records: bool,
    /// Whether to keep those records, and one for every switch that such a packet passes.
    pub paths: bool,
    /// Threads to use; results do not depend on it. By default, as many as are likely to help.
    pub threads: Option<u32>,
    /// Runs every stage in every cycle, on one thread: slow, and a check on the fast path.
    pub reference: bool,
}

impl RunConfig {
    /// Whether there is a record of every measured packet.
    pub fn keeps_records(&self) -> bool {
        self.records || self.paths
    }
}

fn time_or_auto<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    match Value::deserialize(deserializer)? {
        auto if auto == "auto" => Ok(None),
        time => parse(time).map_err(pass_up),
    }
}
