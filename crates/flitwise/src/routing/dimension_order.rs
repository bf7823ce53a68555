//! Dimension-order routing on meshes and tori.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Hops, Query, Routing, RoutingModel, Step, Terrain};
use crate::config::ConfigError;
use crate::ids::Port;
use crate::topology::{Grid, Topology};

/// Corrects one coordinate after the other, lowest dimension first. On a torus it takes the
/// shorter way round, and tosses a coin if both are equal.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// On a torus, whether packets that cross a ring's dateline have VCs of their own, as by
    /// default. Without that it can deadlock.
    datelines: Option<bool>,
}

crate::register!(dyn RoutingModel, "dimension_order", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let grid: &Grid = terrain.expect("mesh or torus")?;
        if self.datelines.is_some() && !grid.wraps() {
            let problem = "a mesh has no rings, so this key would be ignored";
            return Err(ConfigError::new("datelines", problem, "remove it"));
        }
        let datelines = grid.wraps() && self.datelines != Some(false);
        Ok(Box::new(DimensionOrder { grid: grid.clone(), datelines }))
    }
}

struct DimensionOrder {
    grid: Grid,
    datelines: bool,
}

const CLASSES: [Step; 2] =
    [Step { kind: Grid::LOCAL, phase: 0 }, Step { kind: Grid::LOCAL, phase: 1 }];

impl Routing for DimensionOrder {
    fn reference_path(&self) -> &[Step] {
        &CLASSES[..1 + usize::from(self.datelines)]
    }

    /// On a torus the state is one more than the port by which the packet left the switch before.
    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (mut from, mut to) = (query.switch, query.destination);
        for (dimension, side) in self.grid.sides().iter().enumerate() {
            let (here, there);
            (from, here) = side.split(from);
            (to, there) = side.split(to);
            if here == there {
                continue;
            }
            let (port, class) = if !self.grid.wraps() {
                (Grid::port(dimension, there > here), 0)
            } else if let Some(class) = query.last_step
                && (query.state as usize - 1) / 2 == dimension
            {
                (Port(query.state as u16 - 1), class)
            } else {
                let side = side.value() as u32;
                let up = if there > here { there - here } else { there + side - here };
                let upwards = 2 * up < side || (2 * up == side && query.random(2) == 0);
                // In either direction one class never crosses the dateline, and the other always
                // does within half a ring; so neither closes a cycle.
                (Grid::port(dimension, upwards), u8::from(self.datelines && here > there))
            };
            let hop = Candidate::hop(port, class, const { Hops::of(&[Grid::LOCAL]) });
            return candidates.push(Candidate { state: u32::from(port.0) + 1, ..hop });
        }
        candidates.push(Candidate::eject(self.grid.attachment(query.destination).1));
    }

    fn warning(&self) -> Option<String> {
        let unsafe_rings = self.grid.wraps() && !self.datelines;
        unsafe_rings.then(|| "a torus without datelines can deadlock".to_owned())
    }
}
