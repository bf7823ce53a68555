//! Telling detours, for a routing that does not know its own.

use std::sync::{Arc, OnceLock};

use crate::topology::Topology;

/// Beyond this, the distances could take over 256 MiB.
const MOST_SWITCHES: u32 = 8192;

/// The distances between switches, measured when first needed.
pub struct Nearness {
    topology: Arc<dyn Topology>,
    /// By target, the links from each switch to it. Empty if the network is too large.
    distances: Vec<OnceLock<Vec<u32>>>,
}

impl Nearness {
    /// With nothing measured yet.
    pub fn new(topology: Arc<dyn Topology>) -> Self {
        let switches = topology.switches();
        let targets = if switches <= MOST_SWITCHES { switches as usize } else { 0 };
        Self { topology, distances: vec![OnceLock::new(); targets] }
    }

    /// Whether the switch `next` is no nearer to `target` than `switch` is.
    pub fn is_detour(&self, switch: u32, next: u32, target: u32) -> bool {
        self.distances.get(target as usize).is_some_and(|known| {
            let distances = known.get_or_init(|| self.topology.distances([target]));
            distances[next as usize] >= distances[switch as usize]
        })
    }

    /// What the routing tells its user if the network is too large to measure.
    pub fn warning(&self) -> Option<String> {
        self.distances.is_empty().then(|| {
            format!("on over {MOST_SWITCHES} switches, all paths of this routing count as minimal")
        })
    }
}
