//! Bursty arrivals: a two-state Markov process.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arrivals, ArrivalsModel, Geometric};
use crate::config::{ConfigError, in_range};

/// A source turns on and off at random, and while on sends fast enough to make up its load.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The probability in each cycle that a source that is off turns on.
    turn_on: f64,
    /// The probability in each cycle that a source that is on turns off.
    turn_off: f64,
}

crate::register!(dyn ArrivalsModel, "on_off", Settings);

/// A draw walks through whole bursts, so settings that leave more than this many empty are refused.
const MAX_EMPTY_BURSTS: f64 = 1e5;

impl ArrivalsModel for Settings {
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError> {
        let turn_on = in_range("turn_on", self.turn_on, 1e-9, 1.0)?;
        let turn_off = in_range("turn_off", self.turn_off, 1e-9, 1.0)?;
        let share_on = turn_on / (turn_on + turn_off);
        let rate_on = rate / share_on;
        if rate_on > 1.0 + 1e-9 {
            let problem =
                format!("this load needs {rate_on:.3} messages per cycle while a source is on");
            return Err(ConfigError::new(
                "",
                problem,
                "lower the load or turn_off, or raise turn_on",
            ));
        }
        if rate > 0.0 && turn_off / rate_on > MAX_EMPTY_BURSTS {
            let problem = "at this load hardly any burst would hold a message";
            return Err(ConfigError::new("", problem, "lower turn_off, or use bernoulli arrivals"));
        }
        let [off, on, gap] = [turn_on, turn_off, rate_on.min(1.0)].map(Geometric::new);
        Ok(Arc::new(OnOff { burst: (rate_on / turn_off).max(1.0), share_on, off, on, gap }))
    }
}

struct OnOff {
    burst: f64,
    share_on: f64,
    off: Geometric,
    on: Geometric,
    gap: Geometric,
}

impl Arrivals for OnOff {
    fn burst(&self) -> f64 {
        self.burst
    }

    /// The state is one more than the cycles that are left of the burst.
    fn idle_cycles(&self, state: &mut u64, random: &mut Stream) -> u64 {
        let mut burst = match *state {
            0 if random.random::<f64>() < self.share_on => self.on.draw(random) + 1,
            state => state.saturating_sub(1),
        };
        let mut idle = 0;
        loop {
            let gap = self.gap.draw(random);
            if gap < burst {
                *state = burst - gap;
                return idle + gap;
            }
            idle += burst + self.off.draw(random) + 1;
            burst = self.on.draw(random) + 1;
        }
    }
}
