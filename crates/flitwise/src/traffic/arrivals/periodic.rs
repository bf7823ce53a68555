//! Evenly spaced arrivals.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arrivals, ArrivalsModel};
use crate::settings::ConfigError;

/// Messages at equal intervals, from a random time in the first. At load 1 there is no gap.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn ArrivalsModel, "periodic", Settings);

impl ArrivalsModel for Settings {
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError> {
        Ok(Arc::new(Periodic { cycles: rate.recip() }))
    }
}

struct Periodic {
    cycles: f64,
}

impl Arrivals for Periodic {
    /// The state is a float: the cycles from the start of the last message's cycle to the next one.
    fn idle_cycles(&self, state: &mut u64, _: f64, random: &mut Stream) -> u64 {
        let wait = match *state {
            0 => random.random::<f64>() * self.cycles,
            bits => f64::from_bits(bits) - 1.0,
        };
        *state = (wait.fract() + self.cycles).to_bits();
        wait as u64
    }
}
