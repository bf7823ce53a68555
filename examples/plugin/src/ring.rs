//! A topology.

use std::sync::Arc;

use flitwise::config::{ConfigError, in_range};
use flitwise::ids::{LinkKind, Port};
use flitwise::topology::{FarthestPair, Peer, Topology, TopologyModel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Switches in a circle, each with one endpoint.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Ring {
    /// How many there are.
    switches: u32,
}

flitwise::register!(dyn TopologyModel, "ring", Ring);

impl Ring {
    pub const EXIT: Port = Port(0);
    pub const NEXT: Port = Port(1);
    pub const PREVIOUS: Port = Port(2);
    /// The index of `local` in the link kinds.
    pub const LOCAL: LinkKind = LinkKind(1);
}

impl TopologyModel for Ring {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        in_range("switches", self.switches, 2, 10_000)?;
        Ok(Arc::new(*self))
    }
}

impl Topology for Ring {
    fn switches(&self) -> u32 {
        self.switches
    }

    fn endpoints(&self) -> u32 {
        self.switches
    }

    fn radix(&self) -> u32 {
        3
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let (steps, port) = match port {
            Self::NEXT => (1, Self::PREVIOUS),
            Self::PREVIOUS => (self.switches - 1, Self::NEXT),
            _ => return Peer::Endpoint(switch),
        };
        Peer::Switch { switch: (switch + steps) % self.switches, port, kind: Self::LOCAL }
    }

    fn farthest_pair(&self) -> FarthestPair {
        FarthestPair { source: 0, destination: self.switches / 2, hops: self.switches / 2 }
    }

    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        (endpoint, Self::EXIT)
    }

    fn default_routing(&self) -> &'static str {
        "shortest_path"
    }
}
