//! Meshes and tori.

use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FarthestPair, Peer, Topology, TopologyModel, check_size};
use crate::config::{ConfigError, in_range};
use crate::ids::{LinkKind, Port};

/// The longest side, which keeps a route's length within a packet's hop count.
const MAX_SIDE: u32 = 4096;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Switches along each dimension, such as `[8, 8]`. The first varies fastest in their numbers.
    shape: Vec<u32>,
}

/// A grid of switches, each with one endpoint and a link to each neighbour.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Mesh(Settings);

/// A mesh whose every row is closed into a ring.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Torus(Settings);

crate::register!(dyn TopologyModel, "mesh", Mesh);
crate::register!(dyn TopologyModel, "torus", Torus);

impl TopologyModel for Mesh {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        Grid::build(&self.0.shape, false)
    }
}

impl TopologyModel for Torus {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        Grid::build(&self.0.shape, true)
    }
}

/// A mesh or torus. Port `2d` goes up dimension `d`, `2d + 1` down it, and the last to the endpoint.
#[derive(Clone, Debug)]
pub struct Grid {
    sides: Vec<Divisor>,
    wraps: bool,
    switches: u32,
}

impl Grid {
    /// Links between switches.
    pub const LOCAL: LinkKind = LinkKind(1);

    fn build(shape: &[u32], wraps: bool) -> Result<Arc<dyn Topology>, ConfigError> {
        if shape.is_empty() {
            return Err(ConfigError::new(
                "shape",
                "there is no dimension",
                "write one such as [8, 8]",
            ));
        }
        shape.iter().try_for_each(|&side| in_range("shape", side, 1, MAX_SIDE).map(drop))?;
        let switches = shape.iter().fold(1u64, |count, &side| count.saturating_mul(side.into()));
        check_size(2 * shape.len() as u64 + 1, switches, switches)?;
        let sides = shape.iter().map(|&side| Divisor::new(side.into())).collect();
        Ok(Arc::new(Self { sides, wraps, switches: switches as u32 }))
    }

    /// The length of each dimension.
    #[inline]
    pub fn sides(&self) -> &[Divisor] {
        &self.sides
    }

    /// Whether it is a torus.
    #[inline]
    pub fn wraps(&self) -> bool {
        self.wraps
    }

    /// The port along a dimension.
    #[inline]
    pub fn port(dimension: usize, upwards: bool) -> Port {
        Port(2 * dimension as u16 + u16::from(!upwards))
    }
}

impl Topology for Grid {
    fn switches(&self) -> u32 {
        self.switches
    }

    fn endpoints(&self) -> u32 {
        self.switches
    }

    fn radix(&self) -> u32 {
        2 * self.sides.len() as u32 + 1
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let (dimension, upwards) = (port.index() / 2, port.0 & 1 == 0);
        let Some(side) = self.sides.get(dimension).map(|side| side.value() as u32) else {
            return Peer::Endpoint(switch);
        };
        let stride: u32 = self.sides[..dimension].iter().map(|side| side.value() as u32).product();
        let here = switch / stride % side;
        let there = if upwards { here + 1 } else { here + side - 1 } % side;
        if there == here || (!self.wraps && (there > here) != upwards) {
            return Peer::Unwired;
        }
        let switch = switch - here * stride + there * stride;
        Peer::Switch { switch, port: Self::port(dimension, !upwards), kind: Self::LOCAL }
    }

    /// Dimensions alternate between across and up, so further ones repeat the plane as a block.
    fn position(&self, switch: u32) -> [f64; 2] {
        let (mut rest, mut position, mut step) = (switch, [0.0; 2], [1.0; 2]);
        for (dimension, side) in self.sides.iter().map(|side| side.value() as u32).enumerate() {
            position[dimension % 2] += f64::from(rest % side) * step[dimension % 2];
            step[dimension % 2] *= f64::from(side) + 0.5;
            rest /= side;
        }
        position
    }

    fn farthest_pair(&self) -> FarthestPair {
        let mut pair = FarthestPair { source: 0, destination: 0, hops: 0 };
        for side in self.sides.iter().rev().map(|side| side.value() as u32) {
            let reach = if self.wraps { side / 2 } else { side - 1 };
            pair.destination = pair.destination * side + reach;
            pair.hops += reach;
        }
        pair
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        (endpoint, Port(2 * self.sides.len() as u16))
    }

    fn default_routing(&self) -> &'static str {
        "dimension_order"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn links_are_mutual_and_all_there() {
        for (shape, wraps, links, hops) in
            [(vec![4, 3], false, 17, 5), (vec![4, 3], true, 24, 3), (vec![2, 1, 2], true, 8, 2)]
        {
            let grid = Grid::build(&shape, wraps).unwrap();
            let mut ends = 0;
            for switch in 0..grid.switches() {
                assert!((0..grid.radix()).all(|port| grid.is_mutual(switch, Port(port as u16))));
                ends += grid.peers(switch).filter(|peer| peer.kind() == Some(Grid::LOCAL)).count();
            }
            assert_eq!((ends / 2, grid.farthest_pair().hops), (links, hops));
        }
    }
}
