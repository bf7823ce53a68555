//! Whole simulations, through the public interface.

mod analysis;
mod collectives;
mod combinations;
mod congestion;
mod cut_through;
mod deadlock;
mod determinism;
mod diagnosis;
mod embedding;
mod failures;
mod flexvc;
mod forecasts;
mod framing;
mod graphs;
mod jobs;
mod measurements;
mod networks;
mod programs;
mod protocols;
mod racks;
mod reliability;
mod routing;
mod skeletons;
mod slingshot;
mod soundness;
mod stash_hardware;
mod stash_uses;
mod stashing;
mod succession;
mod switches;
mod topologies;
mod traffic;
mod traffic_classes;
mod workloads;
mod wraps;
mod zero_load;

use flitwise::config::set;
use flitwise::job::{Job, JobModel, ListedMessage, Machine, MessageList};
use flitwise::{Config, ConfigError, JobSummary, Monitor, Plan, Summary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Messages given in the config, each as time, source, destination and bytes.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Listed {
    messages: Vec<(f64, u32, u32, u64)>,
}

flitwise::register!(dyn JobModel, "listed", Listed);

impl JobModel for Listed {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let mut list = MessageList::new(machine);
        for &(time_ns, source, destination, bytes) in &self.messages {
            list.push(ListedMessage { time_ns, source, destination, bytes })?;
        }
        Ok(list.into_job())
    }
}

/// A config with overrides, given as one table of dotted keys.
fn with(config: &Value, overrides: Value) -> Value {
    let mut config = config.clone();
    for (key, value) in overrides.as_object().unwrap() {
        set(&mut config, key, value.clone()).unwrap();
    }
    config
}

fn try_plan(config: &Value) -> Result<Plan, ConfigError> {
    Plan::new(Config::from_value(config.clone())?)
}

fn plan(config: &Value) -> Plan {
    try_plan(config).unwrap_or_else(|error| panic!("{error}\n{config}"))
}

fn run(config: &Value) -> Summary {
    plan(config).run(&Monitor::default()).unwrap_or_else(|error| panic!("{error}\n{config}"))
}

fn main_job(config: &Value) -> JobSummary {
    run(config).jobs["main"].clone()
}

#[track_caller]
fn assert_near(value: Option<f64>, expected: f64, tolerance: f64) {
    let value = value.unwrap();
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

#[track_caller]
fn assert_refused(config: &Value, key: &str) {
    let Err(error) = try_plan(config) else { panic!("accepted: {config}") };
    assert_eq!(error.key.trim_start_matches('.'), key.trim_start_matches('.'), "{error}");
}
