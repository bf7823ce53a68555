//! The parking lot, in which locally fair arbiters starve the farthest senders.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FarthestPair, Peer, Topology, TopologyModel, check_size};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, in_range};

/// Keeps a route's length within a packet's hop count.
const MAX_SWITCHES: u32 = 4096;

/// A chain of switches with one more endpoint at its far end: the exit, which has the last number.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ParkingLot {
    /// Switches in the chain.
    switches: u32,
    /// Endpoints on each switch, besides the exit.
    #[serde(default = "one")]
    endpoints_per_switch: u32,
}

fn one() -> u32 {
    1
}

crate::register!(dyn TopologyModel, "parking_lot", ParkingLot);

impl TopologyModel for ParkingLot {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        in_range("switches", self.switches, 1, MAX_SWITCHES)?;
        in_range("endpoints_per_switch", self.endpoints_per_switch, 1, MAX_RADIX)?;
        check_size(self.radix().into(), self.switches.into(), self.endpoints().into())?;
        Ok(Arc::new(self.clone()))
    }
}

impl ParkingLot {
    /// Links between switches.
    pub const LOCAL: LinkKind = LinkKind(1);

    /// The port towards the exit, or away from it. Both come after those of the endpoints.
    #[inline]
    pub fn port(&self, towards_exit: bool) -> Port {
        Port(self.endpoints_per_switch as u16 + u16::from(towards_exit))
    }

    fn exit(&self) -> u32 {
        self.switches * self.endpoints_per_switch
    }
}

impl Topology for ParkingLot {
    fn switches(&self) -> u32 {
        self.switches
    }

    fn endpoints(&self) -> u32 {
        self.exit() + 1
    }

    fn radix(&self) -> u32 {
        self.endpoints_per_switch + 2
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let link = |switch, port| Peer::Switch { switch, port, kind: Self::LOCAL };
        let (back, on) = (self.port(false), self.port(true));
        if port < back {
            Peer::Endpoint(switch * self.endpoints_per_switch + u32::from(port.0))
        } else if port == back {
            switch.checked_sub(1).map_or(Peer::Unwired, |before| link(before, on))
        } else if switch + 1 < self.switches {
            link(switch + 1, back)
        } else {
            Peer::Endpoint(self.exit())
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        FarthestPair { source: 0, destination: self.exit(), hops: self.switches - 1 }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        if endpoint == self.exit() {
            return (self.switches - 1, self.port(true));
        }
        (endpoint / self.endpoints_per_switch, Port((endpoint % self.endpoints_per_switch) as u16))
    }

    fn default_routing(&self) -> &'static str {
        "dimension_order"
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        vec![("exit", format!("endpoint {}", self.exit()))]
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        [switch.into(), 0.0]
    }
}
