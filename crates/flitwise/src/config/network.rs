//! The tables that describe the hardware.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::errors::ErrorsConfig;
use crate::failures::FailureConfig;
use crate::framing::FramingModel;
use crate::link::{CreditReturn, Switching};
use crate::network::{Injection, QueueOrder};
use crate::node::NodeConfig;
use crate::protocol::{ProtocolModel, RetransmissionConfig};
use crate::qos::ClassConfig;
use crate::routing::RoutingModel;
use crate::settings::{Chosen, Length, PerLink, Rate, Size, Time, pass_up};
use crate::switch::SwitchModel;
use crate::topology::{LinkName, TopologyModel};
use crate::vc::VcPolicyModel;

/// The hardware.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NetworkConfig {
    /// Switches, endpoints and the links between them.
    pub topology: Chosen<dyn TopologyModel>,
    /// How packets choose their path. By default, the topology's minimal routing; with failures,
    /// `shortest_path`.
    pub routing: Option<Chosen<dyn RoutingModel>>,
    /// Which VCs each hop may use.
    #[serde(default = "default_vc_policy")]
    pub vc_policy: Chosen<dyn VcPolicyModel>,
    /// VCs on each link. By default, the fewest with which the routing's paths are safe.
    pub vcs: Option<PerLink<u32>>,
    /// How many of those VCs, the highest, are for replies alone. By default half, if a job has
    /// replies; under `flexvc`, those of a minimal path. With 0 they share all with requests.
    pub reply_vcs: Option<PerLink<u32>>,
    /// How many flits pass a resource under one grant.
    #[serde(default)]
    pub switching: Switching,
    /// When a train's credits return. By default `last_flit` under `packet` switching, otherwise
    /// `first_flit`.
    pub credit_return: Option<CreditReturn>,
    /// The size of a flit.
    #[serde(default = "default_flit")]
    pub flit: Size,
    /// The largest packet. Longer messages are cut up. By default 16 flits, or the longest that any
    /// framing makes.
    pub max_packet: Option<Size>,
    /// What packets take on the wire beyond their payload. By default nothing.
    pub framing: Option<Chosen<dyn FramingModel>>,
    /// Classes of traffic by name, each with VCs, buffers and bandwidth of its own. Jobs that name
    /// none are in the class `default`, which need not be listed.
    #[serde(default)]
    pub traffic_classes: BTreeMap<String, ClassConfig>,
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
    /// Packets that links and switches damage or lose.
    #[serde(default)]
    pub errors: ErrorsConfig,
    /// Links and switches that fail, before the run or during it.
    #[serde(default)]
    pub failures: Vec<FailureConfig>,
    /// When packets are sent again.
    #[serde(default)]
    pub retransmission: RetransmissionConfig,
    /// Protocols beside the endpoints' congestion control, such as a plug-in's. Their hooks run in
    /// this order.
    #[serde(default)]
    pub protocols: Vec<Chosen<dyn ProtocolModel>>,
}

fn default_vc_policy() -> Chosen<dyn VcPolicyModel> {
    Chosen::of_kind("fixed_order")
}

fn default_flit() -> Size {
    Size::literal("32 B")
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
    /// The time that forward error correction adds to the latency. By default none.
    pub fec_latency: Option<PerLink<Time>>,
    /// The bits that it adds to each bit of data: with 0.12, a rate of 224 Gb/s carries 200. By
    /// default none.
    pub fec_overhead: Option<PerLink<f64>>,
    /// The lanes of a link, of which a failure may take some. By default 4.
    pub lanes: Option<PerLink<u32>>,
    /// How a receiver holds back its sender.
    pub flow_control: FlowControl,
    /// Whether a link itself sends again what it has damaged or lost. By default only endpoint
    /// links do, and only if the stash retransmits, which cannot cover them.
    pub retry: Option<PerLink<bool>>,
    /// Links with a rate or a latency of their own.
    pub overrides: Vec<LinkOverride>,
}

/// Some links with a rate or a latency of their own, in both directions.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkOverride {
    /// `"SWITCH:PORT"`, `"endpoint NAME"`, or `[SWITCH, SWITCH]` for all links between the two.
    pub link: LinkName,
    /// Their rate.
    pub rate: Option<Rate>,
    /// Their one-way latency.
    pub latency: Option<Time>,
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
    /// Which of its link's VCs, the switch's injection buffers, a packet takes.
    pub injection: Injection,
    /// How many flits it writes into those buffers in a cycle, if they are of one train. More than
    /// one stands for a NIC on the switch's own chip.
    pub injection_speedup: u16,
    /// The most replies that can wait in it. While it has so many, requests stay in its buffer, and
    /// then block the network. By default there is no limit.
    pub reply_queue: Option<u32>,
    /// Whether it keeps each packet until it is acknowledged, and sends it again if need be.
    pub retransmit: bool,
    /// Its room for packets of ordered jobs that come before their turn. What does not fit is
    /// dropped, and must be sent again. By default there is no limit.
    pub reorder_buffer: Option<Size>,
}

impl Default for EndpointConfig {
    fn default() -> Self {
        Self {
            acks: false,
            congestion_control: Chosen::of_kind("none"),
            send_queues: QueueOrder::PerDestination,
            injection: Injection::InTurn,
            injection_speedup: 1,
            reply_queue: None,
            retransmit: false,
            reorder_buffer: None,
        }
    }
}
