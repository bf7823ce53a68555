//! Synthetic traffic: where messages go, and when.

mod bernoulli;
mod hotspot;
mod incast;
mod next_group;
mod on_off;
mod periodic;
mod uniform;

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;

use crate::config::{ConfigError, Family};
use crate::job::{Machine, Role};

/// The settings of a kind of traffic pattern.
pub trait PatternModel: Send + Sync {
    /// Checks the settings against the machine, all of whose nodes take part.
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError>;
}

impl Family for dyn PatternModel {
    const NAME: &'static str = "pattern";
}

/// Where messages go.
pub trait Pattern: Send + Sync {
    /// The rank that gets the next message of `source`.
    fn destination(&self, source: u32, random: &mut Stream) -> u32;

    /// The part of a sending rank's traffic that goes to another, if a formula gives it.
    fn share(&self, _source: u32, _destination: u32) -> Option<f64> {
        None
    }

    /// What a rank takes part in. One that does not send is never a `source`.
    fn role(&self, _rank: u32) -> Role {
        Role::BOTH
    }
}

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
    fn idle_cycles(&self, state: &mut u64, random: &mut Stream) -> u64;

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
    use crate::config::Chosen;

    #[test]
    fn every_process_keeps_its_rate() {
        let bursty = json!({"kind": "on_off", "turn_on": 0.05, "turn_off": 0.2});
        for (settings, rate) in [
            (json!("bernoulli"), 1.0),
            (json!("bernoulli"), 0.02),
            (bursty, 0.1),
            (json!("periodic"), 0.3),
            (json!("periodic"), 1.0),
        ] {
            let model: Chosen<dyn ArrivalsModel> = serde_json::from_value(settings).unwrap();
            let (arrivals, mut state, mut random) =
                (model.build(rate).unwrap(), 0, Seed(1).stream());
            let cycles: u64 =
                (0..200_000).map(|_| arrivals.idle_cycles(&mut state, &mut random) + 1).sum();
            let measured = 200_000.0 / cycles as f64;
            assert!((measured / rate - 1.0).abs() < 0.02, "{measured} for {rate}");
        }
    }
}
