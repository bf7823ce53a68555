//! BookSim 2's config files.

mod blame;
mod keys;
mod network;
mod router;
mod sampling;
mod settings;
mod syntax;
mod traffic;

use flitwise::ConfigError;
use serde_json::{Value, json};
pub use settings::Settings;

/// Whether an override is meant for BookSim's keys, and not for the config that they become.
pub fn owns(key: &str) -> bool {
    !key.contains('.') && !["network", "jobs", "run"].contains(&key)
}

/// The config that simulates what BookSim would.
pub fn convert(settings: &Settings, warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    let topology = network::Topology::read(settings)?;
    settings.refuse_unmodelled()?;
    warnings.extend(settings.warnings());
    Ok(json!({
        "seed": sampling::seed(settings, warnings)?,
        "run": sampling::run(settings, warnings)?,
        "network": network::convert(settings, topology, warnings)?,
        "jobs": { "main": traffic::convert(settings, topology, warnings)? },
    }))
}

fn flits(count: u64) -> String {
    format!("{count} flits")
}

fn cycles(count: u64) -> String {
    format!("{count} cycles")
}
