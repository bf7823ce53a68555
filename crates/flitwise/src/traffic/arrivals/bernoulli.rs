//! Memoryless arrivals.

use std::sync::Arc;

use flitwise_engine::Stream;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arrivals, ArrivalsModel, Geometric};
use crate::settings::ConfigError;

/// A message in each cycle with the same probability.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn ArrivalsModel, "bernoulli", Settings);

impl ArrivalsModel for Settings {
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError> {
        Ok(Arc::new(Geometric::new(rate)))
    }
}

impl Arrivals for Geometric {
    fn idle_cycles(&self, _: &mut u64, _: f64, random: &mut Stream) -> u64 {
        self.draw(random)
    }
}
