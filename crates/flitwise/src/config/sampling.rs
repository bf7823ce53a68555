//! The table `run.sampling`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::Time;

/// BookSim's rules for how long to warm up and to measure. They decide what `warmup` and
/// `measure` leave open.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SamplingConfig {
    /// The time between two looks at the mean packet latency and the accepted load.
    pub period: Time,
    /// The most periods, those of the warm-up included.
    pub periods: u32,
    /// The warm-up ends with the first period in which the figures change by no more than this.
    #[serde(default)]
    pub warm: Steadiness,
    /// The window closes after three periods in a row in which they change by no more than this.
    #[serde(default)]
    pub steady: Steadiness,
    /// Once the mean packet latency is above this, nothing is prolonged any more.
    pub latency_limit: Option<Time>,
    /// Whether packets that were made in the window are measured even if they leave after it.
    #[serde(default)]
    pub await_backlog: bool,
}

/// Changes from one period to the next, as fractions such as 0.05. By default any will do.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Steadiness {
    /// The most that the mean packet latency may change, such as 0.05 of itself. By default any.
    pub latency: Option<f64>,
    /// The most that the accepted load may change, likewise.
    pub load: Option<f64>,
}
