//! What a config says of a job, whatever its kind.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{JobModel, PlacementModel};
use crate::framing::FramingModel;
use crate::qos::ClassName;
use crate::settings::{Chosen, OneOrMany, Time, WithCommon, parse, pass_up};

/// A job's table.
pub type JobConfig = WithCommon<dyn JobModel, JobSettings>;

/// The settings of every kind of job.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct JobSettings {
    /// The node of each rank: a list of nodes, or a rule, whose kind is `linear` unless it names
    /// another. By default all nodes, in order.
    pub placement: Option<Placement>,
    /// When the job begins. The times of its messages count from here.
    pub start: Time,
    /// A job that must end first. `start` then counts from there.
    pub after: Option<String>,
    /// Whether each endpoint gets this job's packets from a source in the order sent.
    pub ordered: bool,
    /// At arbiters that know priorities, the job with the higher one wins.
    pub priority: u8,
    /// The name or a DSCP of one of network.traffic_classes. By default, `default`.
    pub traffic_class: Option<ClassName>,
    /// What its packets take on the wire beyond their payload. By default network.framing.
    pub framing: Option<Chosen<dyn FramingModel>>,
}

impl Default for JobSettings {
    fn default() -> Self {
        Self {
            placement: None,
            start: Time::literal("0 ns"),
            after: None,
            ordered: false,
            priority: 0,
            traffic_class: None,
            framing: None,
        }
    }
}

/// Where a job's ranks run.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Placement {
    /// The node of each rank.
    Nodes(Vec<u32>),
    /// A rule that chooses them.
    Rule(WithCommon<dyn PlacementModel, PlacementSettings>),
}

impl<'de> Deserialize<'de> for Placement {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            rule @ (Value::Object(_) | Value::String(_)) => {
                WithCommon::read(rule, Some("linear")).map(Self::Rule)
            }
            nodes => parse(nodes).map(Self::Nodes),
        }
        .map_err(pass_up)
    }
}

/// The settings of every kind of placement.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct PlacementSettings {
    /// How many ranks to place. By default as many as the rule has room for.
    pub ranks: Option<u32>,
    /// The consecutive ranks that share each node. By default 1; only a program may have more.
    pub per_node: Option<u32>,
    /// Jobs whose nodes are left out before the rule is applied.
    pub avoid: Option<OneOrMany<String>>,
}
