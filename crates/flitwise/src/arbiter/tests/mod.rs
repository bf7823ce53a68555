//! Arbiters and allocators as a switch uses them, chosen by the names that a config gives.

mod allocators;
mod rules;

use std::sync::Arc;

use flitwise_engine::Ticks;
use serde_json::{Value, from_value, json};

use super::{Allocator, AllocatorModel, Arbiter, ArbiterModel, Moment};
use crate::config::{Chosen, Config, ConfigError};
use crate::setup;

fn arbiter(settings: Value) -> Arc<dyn Arbiter> {
    from_value::<Chosen<dyn ArbiterModel>>(settings).unwrap().build().unwrap().into()
}

fn allocator(settings: Value) -> Result<Box<dyn Allocator>, ConfigError> {
    from_value::<Chosen<dyn AllocatorModel>>(settings).unwrap().build()
}

/// Runs `test` in a network whose jobs 0, 1 and 2 have the priorities 0, 1 and 255.
fn in_cycle(switching: &str, test: fn(&mut Moment)) {
    let job = |priority| json!({ "kind": "synthetic", "load": 0.1, "priority": priority });
    let config = Config::from_value(json!({
        "network": { "topology": { "kind": "single_switch", "endpoints": 2 }, "switching": switching },
        "jobs": { "a": job(0), "b": job(1), "c": job(255) },
    }));
    let network = setup::network(&mut config.unwrap(), &mut Vec::new()).unwrap();
    test(&mut Moment { now: Ticks::ZERO, network: &network });
}
