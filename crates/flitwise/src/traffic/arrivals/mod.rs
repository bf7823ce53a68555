//! Arrival processes: when messages are made.

mod bernoulli;
mod on_off;
mod paced;
mod periodic;

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;

use crate::settings::{ConfigError, Family};

/// The settings of a kind of arrival process.
pub trait ArrivalsModel: Send + Sync {
    /// The process that makes `rate` messages per cycle on average, a rate from 0 to 1.
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError>;
}

impl Family for dyn ArrivalsModel {
    const NAME: &'static str = "arrivals";
}

/// When messages are made.
pub trait Arrivals: Send + Sync {
    /// Cycles without a message before the next one. `state` is one source's, and starts as zero.
    /// `length` is that of the message before, as a multiple of the mean.
    fn idle_cycles(&self, state: &mut u64, length: f64, random: &mut Stream) -> u64;

    /// Whether the message for which `state` has just been advanced goes where the one before did.
    fn keeps_destination(&self, _state: u64) -> bool {
        false
    }

    /// Messages in a typical burst; at least one.
    fn burst(&self) -> f64 {
        1.0
    }
}

/// The number of failures before a success, drawn at once in place of a coin for each cycle.
#[derive(Clone, Copy, Debug)]
struct Geometric {
    inverse_log_failure: f64,
}

impl Geometric {
    fn new(success: f64) -> Self {
        Self { inverse_log_failure: (-success).ln_1p().recip() }
    }

    #[inline]
    fn draw(self, random: &mut Stream) -> u64 {
        ((1.0 - random.random::<f64>()).ln() * self.inverse_log_failure) as u64
    }
}

#[cfg(test)]
mod tests {
    use flitwise_engine::Seed;
    use serde_json::json;

    use super::*;
    use crate::settings::Chosen;

    #[test]
    fn every_process_keeps_its_rate() {
        let bursty = json!({"kind": "on_off", "turn_on": 0.05, "turn_off": 0.2});
        for (settings, rate) in [
            (json!("bernoulli"), 1.0),
            (json!("bernoulli"), 0.02),
            (bursty, 0.1),
            (json!({"kind": "on_off", "turn_on": 0.05, "rate_on": 0.5}), 0.1),
            (json!({"kind": "on_off", "turn_off": 0.2, "rate_on": 1}), 0.3),
            (json!("periodic"), 0.3),
            (json!("periodic"), 1.0),
            (json!("paced"), 0.3),
        ] {
            let model: Chosen<dyn ArrivalsModel> = serde_json::from_value(settings).unwrap();
            let (arrivals, mut state, mut random) =
                (model.build(rate).unwrap(), 0, Seed(1).stream());
            let cycles: u64 =
                (0..200_000).map(|_| arrivals.idle_cycles(&mut state, 1.0, &mut random) + 1).sum();
            let measured = 200_000.0 / cycles as f64;
            assert!((measured / rate - 1.0).abs() < 0.02, "{measured} for {rate}");
        }
    }
}
