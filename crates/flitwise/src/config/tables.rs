//! The tables that every config has.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::parse::{parse, pass_up};
use super::{Chosen, ConfigError, Length, PerLink, Rate, Size, Time};
use crate::endpoint::QueueOrder;
use crate::job::JobModel;
use crate::link::{CreditReturn, Switching};
use crate::protocol::ProtocolModel;
use crate::routing::RoutingModel;
use crate::switch::SwitchModel;
use crate::topology::TopologyModel;
use crate::vc::VcPolicyModel;

/// One simulation: a network, the jobs on it, and how long to run them.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Config {
    /// The root of all random numbers.
    #[serde(default = "default_seed")]
    pub seed: u64,
    /// The hardware.
    pub network: NetworkConfig,
    /// The jobs, by name. They run side by side.
    pub jobs: BTreeMap<String, Chosen<dyn JobModel>>,
    /// Durations and how to execute the run.
    #[serde(default)]
    pub run: RunConfig,
}

fn default_seed() -> u64 {
    1
}

impl Config {
    /// Reads a config from plain data.
    pub fn from_value(value: Value) -> Result<Self, ConfigError> {
        parse(value)
    }

    /// The config as plain data with its defaults filled in. Unset keys are left out.
    pub fn to_value(&self) -> Value {
        fn drop_unset(value: &mut Value) {
            if let Value::Object(table) = value {
                table.retain(|_, value| !value.is_null());
                table.values_mut().for_each(drop_unset);
            }
        }
        let mut value = serde_json::to_value(self).expect("settings are plain data");
        drop_unset(&mut value);
        value
    }
}

/// The hardware.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkConfig {
    /// Switches, endpoints and the links between them.
    pub topology: Chosen<dyn TopologyModel>,
    /// How packets choose their path. By default, the topology's minimal routing.
    pub routing: Option<Chosen<dyn RoutingModel>>,
    /// Which VCs each hop may use.
    #[serde(default = "default_vc_policy")]
    pub vc_policy: Chosen<dyn VcPolicyModel>,
    /// VCs on each link. By default, the fewest that the routing needs.
    pub vcs: Option<PerLink<u32>>,
    /// How many flits pass a resource under one grant.
    #[serde(default)]
    pub switching: Switching,
    /// When a train's credits return. By default `last_flit` under `packet` switching, otherwise
    /// `first_flit`.
    pub credit_return: Option<CreditReturn>,
    /// The size of a flit.
    #[serde(default = "default_flit")]
    pub flit: Size,
    /// The largest packet. Longer messages are cut up.
    #[serde(default = "default_max_packet")]
    pub max_packet: Size,
    /// Rates and latencies.
    #[serde(default)]
    pub links: LinksConfig,
    /// The inside of every switch.
    #[serde(default = "default_switch", deserialize_with = "switch_of_default_kind")]
    pub switch: Chosen<dyn SwitchModel>,
    /// The NICs.
    #[serde(default)]
    pub endpoint: EndpointConfig,
    /// The hosts that own the NICs.
    #[serde(default)]
    pub node: NodeConfig,
    /// Further protocols, whose hooks run in this order.
    #[serde(default)]
    pub protocols: Vec<Chosen<dyn ProtocolModel>>,
}

fn default_vc_policy() -> Chosen<dyn VcPolicyModel> {
    Chosen::of_kind("fixed_order")
}

fn default_flit() -> Size {
    Size::literal("32 B")
}

fn default_max_packet() -> Size {
    Size::literal("16 flits")
}

const DEFAULT_SWITCH: &str = "input_queued";

fn default_switch() -> Chosen<dyn SwitchModel> {
    Chosen::of_kind(DEFAULT_SWITCH)
}

fn switch_of_default_kind<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Chosen<dyn SwitchModel>, D::Error> {
    Chosen::read(Value::deserialize(deserializer)?, Some(DEFAULT_SWITCH)).map_err(pass_up)
}

/// Rates and latencies, each one value or a table by link kind.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LinksConfig {
    /// The rate in each direction. By default one flit per nanosecond.
    pub rate: Option<PerLink<Rate>>,
    /// The one-way latency. By default one cycle, if no link has a latency or length.
    pub latency: Option<PerLink<Time>>,
    /// The cable's length, in place of a latency, at 5 ns per metre.
    pub length: Option<PerLink<Length>>,
    /// How a receiver holds back its sender.
    pub flow_control: FlowControl,
}

/// How a receiver holds back its sender.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FlowControl {
    /// The sender counts the receiver's free flits.
    #[default]
    Credit,
}

/// The NICs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EndpointConfig {
    /// Whether each packet is answered by a one-flit acknowledgement.
    pub acks: bool,
    /// The protocol that throttles sources.
    pub congestion_control: Chosen<dyn ProtocolModel>,
    /// How waiting messages are queued.
    pub send_queues: QueueOrder,
}

impl Default for EndpointConfig {
    fn default() -> Self {
        Self {
            acks: false,
            congestion_control: Chosen::of_kind("none"),
            send_queues: QueueOrder::PerDestination,
        }
    }
}

/// The hosts that own the NICs.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct NodeConfig {
    /// NICs in each node, which takes that many consecutive endpoints.
    pub endpoints: u32,
}

impl Default for NodeConfig {
    fn default() -> Self {
        Self { endpoints: 1 }
    }
}

/// Durations and how to execute the run.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RunConfig {
    /// The time before measuring. By default, or as `"auto"`, until latency has settled: at least
    /// ten times a message's longest zero-load latency, and at least 2,000 cycles.
    #[serde(deserialize_with = "time_or_auto")]
    pub warmup: Option<Time>,
    /// The time measured. By default twice the least automatic warm-up, and at least 10,000 cycles.
    pub measure: Option<Time>,
    /// Measures on until the 95% intervals of accepted load and mean packet latency are within this
    /// fraction of their values, such as 0.01.
    pub precision: Option<f64>,
    /// The time beyond which the run is not prolonged for a warm-up, a precision or the verdict on
    /// saturation. By default each has a generous limit of its own.
    pub limit: Option<Time>,
    /// Whether to keep a record of every measured packet.
    pub records: bool,
    /// Whether to keep those records, and one for every switch that such a packet passes.
    pub paths: bool,
    /// Threads to use; results do not depend on it. By default, as many as are likely to help.
    pub threads: Option<u32>,
    /// Runs every stage in every cycle, on one thread: slow, and a check on the fast path.
    pub reference: bool,
}

impl RunConfig {
    /// Whether there is a record of every measured packet.
    pub fn keeps_records(&self) -> bool {
        self.records || self.paths
    }
}

fn time_or_auto<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Time>, D::Error> {
    match Value::deserialize(deserializer)? {
        auto if auto == "auto" => Ok(None),
        time => parse(time).map_err(pass_up),
    }
}
