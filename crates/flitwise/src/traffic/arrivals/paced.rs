//! Nearly periodic arrivals.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arrivals, ArrivalsModel};
use crate::settings::ConfigError;

/// Each message is followed by the next after its own size divided by the load, which is rounded
/// up or down to whole cycles at random.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn ArrivalsModel, "paced", Settings);

impl ArrivalsModel for Settings {
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError> {
        Ok(Arc::new(Paced { mean_gap: rate.recip() }))
    }
}

struct Paced {
    mean_gap: f64,
}

impl Arrivals for Paced {
    /// The state says whether there has been a message.
    fn idle_cycles(&self, state: &mut u64, length: f64, random: &mut Stream) -> u64 {
        let chance = random.random::<f64>();
        match std::mem::replace(state, 1) {
            0 => (chance * self.mean_gap) as u64,
            _ => ((length * self.mean_gap + chance) as u64).saturating_sub(1),
        }
    }
}
