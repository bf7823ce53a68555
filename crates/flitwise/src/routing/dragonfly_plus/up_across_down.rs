//! Minimal routing on Dragonfly+.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GLOBAL, LOCAL, PATH, hop};
use crate::routing::{
    Candidate, Choice, Query, Routing, RoutingModel, Spread, Step, Terrain, Traits, by_switch,
};
use crate::settings::ConfigError;
use crate::topology::{DragonflyPlus, Topology};

/// On a Dragonfly+: up to a spine that has a link to the destination's group, across, and down.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How a packet chooses among such spines and links.
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { choice: Choice::Spray, flows: None }
    }
}

crate::register!(dyn RoutingModel, "up_across_down", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let topology = terrain.expect::<DragonflyPlus>("Dragonfly+")?.clone();
        Ok(Box::new(UpAcrossDown { topology, spread: Spread::new(self.choice, self.flows)? }))
    }
}

struct UpAcrossDown {
    topology: DragonflyPlus,
    spread: Spread,
}

impl Routing for UpAcrossDown {
    fn reference_path(&self) -> &[Step] {
        &PATH[..2]
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (topology, destination) = (&self.topology, query.destination);
        let (leaf, exit) = topology.attachment(destination);
        let (here, goal) = (topology.place(query.switch), topology.place(leaf));
        let (up, parallel) = (topology.up_ports(), topology.parallel());
        match (topology.spine(here), here.group == goal.group) {
            _ if here == goal => candidates.push(Candidate::eject(exit)),
            (Some(_), true) => candidates.push(hop(goal.member, LOCAL)),
            (None, true) => {
                let hop = |spine| hop(up.start + spine, LOCAL);
                self.spread.offer(query, (up.len() as u32, destination), hop, candidates);
            }
            (None, false) => {
                let hop =
                    |copy| hop(up.start + topology.gateway(here.group, goal.group, copy), LOCAL);
                self.spread.offer(query, (parallel, destination), hop, candidates);
            }
            (Some(spine), false) => {
                let ports = topology.ports_to(here.group, spine, goal.group);
                let hop =
                    |nth| hop(ports.clone().nth(nth as usize).expect("it was counted"), GLOBAL);
                self.spread.offer(
                    query,
                    (ports.len() as u32, destination % parallel),
                    hop,
                    candidates,
                );
            }
        }
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        let topology = &self.topology;
        let (here, goal) =
            (topology.place(switch), topology.place(topology.attachment(destination).0));
        let (up, across) = (topology.spine(here).is_none(), here.group != goal.group);
        Some(if here == goal { 0 } else { u32::from(up) + u32::from(across) + 1 })
    }

    fn traits(&self) -> Traits {
        by_switch(Some(self.spread))
    }
}
