//! A topology after failures.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{FarthestPair, Peer, Topology};
use crate::ids::Port;

/// A topology whose failed links are unwired.
pub(crate) struct Damaged {
    pub(crate) whole: Arc<dyn Topology>,
    pub(crate) failed: FxHashSet<(u32, Port)>,
}

impl Topology for Damaged {
    fn port_number(&self, switch: u32, port: Port) -> u32 {
        self.whole.port_number(switch, port)
    }

    fn switches(&self) -> u32 {
        self.whole.switches()
    }

    fn endpoints(&self) -> u32 {
        self.whole.endpoints()
    }

    fn radix(&self) -> u32 {
        self.whole.radix()
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        self.whole.link_kinds()
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        if self.failed.contains(&(switch, port)) {
            Peer::Unwired
        } else {
            self.whole.peer(switch, port)
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        self.whole.farthest_pair()
    }

    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        self.whole.attachment(endpoint)
    }

    fn default_routing(&self) -> &'static str {
        "shortest_path"
    }
}
