//! Nodes: the hosts that run ranks, each with one or more endpoints.

mod settings;
mod stack;

use flitwise_engine::Ticks;
pub use settings::{NicChoice, NodeConfig};
pub(crate) use stack::Costs;
pub use stack::SoftwareStack;

use crate::settings::{ConfigError, in_range};
use crate::topology::Topology;
use crate::units::Units;

/// What takes time inside a node.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    pub(crate) latency: Ticks,
    ticks_per_byte: f64,
}

impl Memory {
    pub(crate) fn new(config: &NodeConfig, units: &Units) -> Result<Self, ConfigError> {
        let latency = units.time("latency", &config.latency)?;
        if config.rate.amount < 1e-3 {
            let problem = format!("{} is too slow", config.rate);
            return Err(ConfigError::new("rate", problem, "use at least \"1 MB/s\""));
        }
        Ok(Self {
            latency: latency.max(Ticks(1)),
            ticks_per_byte: units.ticks_per_ns / config.rate.amount,
        })
    }

    pub(crate) fn time_for(self, bytes: u64) -> Ticks {
        Ticks((bytes as f64 * self.ticks_per_byte).ceil() as u64)
    }
}

/// Which endpoints each node owns: consecutive ones, which may hang on different switches.
#[derive(Clone, Copy, Debug)]
pub struct Nodes {
    count: u32,
    nics: u32,
}

impl Nodes {
    pub(crate) fn new(endpoints: u32, nics: u32) -> Result<Self, ConfigError> {
        in_range("endpoints", nics, 1, endpoints)?;
        if !endpoints.is_multiple_of(nics) {
            let problem = format!("{endpoints} endpoints do not make whole nodes of {nics}");
            return Err(ConfigError::new("endpoints", problem, "use a divisor of that number"));
        }
        Ok(Self { count: endpoints / nics, nics })
    }

    /// The warning for nodes that do not keep to the topology's hosts.
    pub(crate) fn divided_host(self, topology: &dyn Topology) -> Option<String> {
        let mut firsts = (1..self.count).map(|node| self.endpoint(node, 0));
        let first = firsts.find(|&endpoint| topology.continues_host(endpoint))?;
        let [a, b] = [first - 1, first].map(|endpoint| topology.endpoint_name(endpoint));
        Some(format!(
            "the endpoints `{a}` and `{b}` are of one host, but network.node.endpoints = {} puts \
             them in different nodes",
            self.nics
        ))
    }

    /// The number of nodes.
    pub fn count(self) -> u32 {
        self.count
    }

    /// NICs in each node.
    pub fn nics(self) -> u32 {
        self.nics
    }

    /// The endpoint that is a node's numbered NIC.
    #[inline]
    pub fn endpoint(self, node: u32, nic: u32) -> u32 {
        node * self.nics + nic
    }

    /// An endpoint's node, and its number among that node's NICs.
    pub fn owner(self, endpoint: u32) -> (u32, u32) {
        (endpoint / self.nics, endpoint % self.nics)
    }
}
