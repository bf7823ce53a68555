//! BookSim 2's config files.

mod arrivals;
mod blame;
mod keys;
mod network;
mod pattern;
mod router;
mod routing;
mod sampling;
mod settings;
mod syntax;
mod topology;
mod traffic;

use std::collections::HashSet;

use flitwise::ConfigError;
use serde_json::{Value, json};
pub use settings::Settings;

/// The most items in a list, such as one with an entry for each node.
const MAX_LISTED: u32 = 1 << 17;

/// Whether an override is meant for BookSim's keys, and not for the config that they become.
pub fn owns(key: &str) -> bool {
    !key.contains('.') && !["network", "jobs", "run"].contains(&key)
}

/// The config that simulates what BookSim would.
pub fn convert(settings: &Settings, warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    let topology = topology::Topology::read(settings)?;
    settings.refuse_unmodelled()?;
    let seed = sampling::seed(settings, "seed", warnings)?;
    let classes = settings.classes()?;
    let traffic = traffic::Traffic::read(&classes, &topology, seed, warnings)?;
    let config = json!({
        "seed": seed,
        "run": sampling::run(&classes, warnings)?,
        "network": network::convert(settings, topology, &traffic, warnings)?,
        "jobs": traffic.jobs,
    });
    warnings.splice(..0, settings.warnings(classes.len()));
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(config)
}

fn flits(count: u64) -> String {
    format!("{count} flits")
}

fn cycles(count: u64) -> String {
    format!("{count} cycles")
}
