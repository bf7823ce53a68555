//! Bursty arrivals: a two-state Markov process.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Arrivals, ArrivalsModel, Geometric};
use crate::settings::{ConfigError, in_range};

/// A source turns on and off at random, and while on sends fast enough to make up its load.
/// Give two of the three probabilities: the third follows from the load.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The probability in each cycle that a source that is off turns on.
    turn_on: Option<f64>,
    /// The probability in each cycle that a source that is on turns off.
    turn_off: Option<f64>,
    /// The probability in each cycle that a source that is on makes a message.
    rate_on: Option<f64>,
    /// Whether all messages of a burst go where its first does.
    #[serde(default)]
    one_destination: bool,
}

crate::register!(dyn ArrivalsModel, "on_off", Settings);

/// A draw walks through whole bursts, so settings that leave more than this many empty are refused.
const MAX_EMPTY_BURSTS: f64 = 1e5;

impl Settings {
    /// `turn_on` and `turn_off` for a mean `rate`.
    fn turns(&self, rate: f64) -> Result<(f64, f64), ConfigError> {
        let check =
            |key, given: Option<f64>| given.map(|it| in_range(key, it, 1e-9, 1.0)).transpose();
        let (turn_on, turn_off) =
            (check("turn_on", self.turn_on)?, check("turn_off", self.turn_off)?);
        let (on, off) = match (turn_on, turn_off, check("rate_on", self.rate_on)?) {
            (Some(on), Some(off), None) => return Ok((on, off)),
            (Some(given), None, Some(_)) | (None, Some(given), Some(_)) if rate == 0.0 => {
                (given, given)
            }
            (Some(on), None, Some(peak)) => (on, on * (peak - rate) / rate),
            (None, Some(off), Some(peak)) => (off * rate / (peak - rate), off),
            _ => {
                let fix = "give two of `turn_on`, `turn_off` and `rate_on`";
                return Err(ConfigError::new("", "the load decides exactly one setting", fix));
            }
        };
        if [on, off].iter().any(|chance| !(1e-12..=1.0 + 1e-9).contains(chance)) {
            let problem = format!(
                "{rate:.3} messages per cycle would need turn_on = {on:.3} and turn_off = {off:.3}"
            );
            let fix = "keep it above the load's rate of messages, and both of those up to 1";
            return Err(ConfigError::new("rate_on", problem, fix));
        }
        Ok((on.min(1.0), off.min(1.0)))
    }
}

impl ArrivalsModel for Settings {
    fn build(&self, rate: f64) -> Result<Arc<dyn Arrivals>, ConfigError> {
        let (turn_on, turn_off) = self.turns(rate)?;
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
        let (burst, one_destination) = ((rate_on / turn_off).max(1.0), self.one_destination);
        Ok(Arc::new(OnOff { burst, one_destination, share_on, off, on, gap }))
    }
}

/// Set in a source's state if its last two messages are of one burst.
const SAME_BURST: u64 = 1 << 63;

struct OnOff {
    burst: f64,
    one_destination: bool,
    share_on: f64,
    off: Geometric,
    on: Geometric,
    gap: Geometric,
}

impl Arrivals for OnOff {
    fn burst(&self) -> f64 {
        self.burst
    }

    fn keeps_destination(&self, state: u64) -> bool {
        self.one_destination && state & SAME_BURST != 0
    }

    /// The state is one more than the cycles that are left of the burst.
    fn idle_cycles(&self, state: &mut u64, _: f64, random: &mut Stream) -> u64 {
        let mut burst = match *state {
            0 if random.random::<f64>() < self.share_on => self.on.draw(random) + 1,
            state => (state & !SAME_BURST).saturating_sub(1),
        };
        let (mut idle, mut is_same) = (0, *state != 0);
        loop {
            let gap = self.gap.draw(random);
            if gap < burst {
                *state = (burst - gap) | if is_same { SAME_BURST } else { 0 };
                return idle + gap;
            }
            idle += burst + self.off.draw(random) + 1;
            (burst, is_same) = (self.on.draw(random) + 1, false);
        }
    }
}
