//! Arbiters and allocators as a switch uses them, chosen by the names that a config gives.

mod allocators;
mod probe;
mod rules;

use std::sync::Arc;

use serde_json::{Value, from_value};

use super::{Allocator, AllocatorModel, Arbiter, ArbiterModel};
use crate::config::{Chosen, ConfigError};

fn arbiter(settings: Value) -> Arc<dyn Arbiter> {
    from_value::<Chosen<dyn ArbiterModel>>(settings).unwrap().build().unwrap().into()
}

fn allocator(settings: Value) -> Result<Box<dyn Allocator>, ConfigError> {
    from_value::<Chosen<dyn AllocatorModel>>(settings).unwrap().build()
}
