//! Up and then down a fat tree.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Candidate, Choice, Query, Routing, RoutingModel, Spread, Step, Terrain, Traits, by_switch,
};
use crate::ids::{LinkKind, Port};
use crate::settings::{ConfigError, in_range};
use crate::topology::{FatTree, Topology};

/// Every sample multiplies the draws that an analysis must walk.
const MAX_SAMPLES: u32 = 4;

/// On a fat tree: up to the nearest switch that has the destination below it, and down from there.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How a packet chooses its way up, and among parallel links down.
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
    /// With `adaptive`, compares only this many ports, each drawn at random. By default all.
    samples: Option<u32>,
    /// Whether every packet climbs to a root, however near its destination is.
    to_root: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { choice: Choice::Destination, flows: None, samples: None, to_root: false }
    }
}

crate::register!(dyn RoutingModel, "common_ancestor", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let tree: &FatTree = terrain.expect("fat tree")?;
        let spread = Spread::new(self.choice, self.flows)?;
        if self.samples.is_some() && !spread.is_adaptive() {
            let problem = "only an adaptive choice compares ports, so this key would be ignored";
            let fix = "remove it, or set choice = \"adaptive\"";
            return Err(ConfigError::new("samples", problem, fix));
        }
        let samples = self.samples.map(|it| in_range("samples", it, 1, MAX_SAMPLES)).transpose()?;
        let path = (1..tree.link_kinds().len()).map(|kind| Step::new(LinkKind(kind as u8), 0));
        let (tree, path) = (tree.clone(), path.collect());
        Ok(Box::new(CommonAncestor { tree, path, spread, samples, to_root: self.to_root }))
    }
}

/// The state of a packet that may no longer climb.
const DESCENDING: u32 = 1;

/// The ways up and down a link are different channels, so one step serves both.
struct CommonAncestor {
    tree: FatTree,
    path: Vec<Step>,
    spread: Spread,
    samples: Option<u32>,
    to_root: bool,
}

impl Routing for CommonAncestor {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let bearing = self.tree.bearing(query.switch, query.destination);
        let must_climb = self.to_root && query.state != DESCENDING && !bearing.up.is_empty();
        let (ports, lower_level, state) = if must_climb || bearing.down.is_empty() {
            (bearing.up, bearing.level, 0)
        } else if bearing.level > 0 {
            (bearing.down, bearing.level - 1, DESCENDING)
        } else {
            return candidates.push(Candidate::eject(Port(bearing.down.start as u16)));
        };
        let (kind, count) = (FatTree::kind_above(lower_level), ports.len() as u32);
        let hop = |nth| {
            let port = Port((ports.start + nth) as u16);
            Candidate { state, ..Candidate::along(port, kind.0 - 1, kind) }
        };
        match self.samples {
            Some(samples) if count > 1 => {
                candidates.extend((0..samples).map(|_| hop(query.random(count)).weighed(query)));
            }
            _ => self.spread.offer(query, (count, bearing.turn), hop, candidates),
        }
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        let nearest = || self.tree.meeting_level(switch, destination);
        let top = if self.to_root { self.tree.levels() - 1 } else { nearest() };
        Some((2 * top - self.tree.bearing(switch, destination).level) as u32)
    }

    fn traits(&self) -> Traits {
        by_switch(Some(self.spread))
    }
}
