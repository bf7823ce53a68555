//! Breadth-first search over any wiring.

use super::{Peer, Topology};
use crate::ids::LinkKind;

/// The distance of a switch that cannot be reached.
pub const UNREACHED: u32 = u32::MAX;

impl dyn Topology {
    /// By switch, the fewest links between it and any of the `origins`, or [`UNREACHED`].
    pub fn distances(&self, origins: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut distances = vec![UNREACHED; self.switches() as usize];
        let mut reached: Vec<u32> = origins.into_iter().collect();
        reached.iter().for_each(|&origin| distances[origin as usize] = 0);
        let mut visited = 0;
        while let Some(&here) = reached.get(visited) {
            visited += 1;
            for peer in self.peers(here) {
                if let Peer::Switch { switch, .. } = peer
                    && distances[switch as usize] == UNREACHED
                {
                    distances[switch as usize] = distances[here as usize] + 1;
                    reached.push(switch);
                }
            }
        }
        distances
    }

    /// By switch and port, the switch at the far end and the kind of the link, if it leads to one.
    pub(crate) fn next_switches(&self) -> Vec<Option<(u32, LinkKind)>> {
        let link = |peer| match peer {
            Peer::Switch { switch, kind, .. } => Some((switch, kind)),
            _ => None,
        };
        (0..self.switches()).flat_map(|switch| self.peers(switch)).map(link).collect()
    }

    /// Each switch that has endpoints, in order, with the first of them.
    pub fn edge_switches(&self) -> Vec<(u32, u32)> {
        let mut first = vec![None; self.switches() as usize];
        for endpoint in (0..self.endpoints()).rev() {
            first[self.attachment(endpoint).0 as usize] = Some(endpoint);
        }
        (0..).zip(first).filter_map(|(switch, endpoint)| Some((switch, endpoint?))).collect()
    }
}
