//! Orders of a graph's switches, which say what is up.

use std::cmp::Reverse;
use std::sync::Arc;

use crate::topology::{Topology, UNREACHED};

/// By switch, its place.
pub(super) struct Order(Vec<u32>);

impl Order {
    fn by_key<K: Ord>(switches: u32, key: impl Fn(usize) -> K) -> Self {
        let mut sorted: Vec<_> = (0..switches as usize).collect();
        sorted.sort_by_key(|&switch| key(switch));
        let mut places = vec![0; sorted.len()];
        (0..).zip(sorted).for_each(|(place, switch)| places[switch] = place);
        Self(places)
    }

    /// Those that are farthest from any endpoint come first, as a fat tree's roots do.
    pub(super) fn by_height(topology: &dyn Topology) -> Self {
        let heights = topology.distances(topology.edge_switches().into_iter().map(|edge| edge.0));
        Self::by_key(topology.switches(), |switch| Reverse(heights[switch]))
    }

    /// By the distance from a central switch, so that every switch has a way up to it. One order
    /// serves all eras, or packets on old and new routes could deadlock: it starts from what stays
    /// connected the longest.
    pub(super) fn from_root(eras: &[Arc<dyn Topology>]) -> Self {
        let last = &*eras[eras.len() - 1];
        let mut keys = vec![(usize::MAX, 0); last.switches() as usize];
        let mut ranked = vec![centre(last)];
        for (age, era) in eras.iter().rev().enumerate() {
            let distances = era.distances(ranked);
            ranked =
                (0..era.switches()).filter(|&it| distances[it as usize] != UNREACHED).collect();
            for switch in ranked.iter().map(|&switch| switch as usize) {
                keys[switch] = keys[switch].min((age, distances[switch]));
            }
        }
        Self::by_key(last.switches(), |switch| keys[switch])
    }

    pub(super) fn goes_down(&self, from: u32, to: u32) -> bool {
        self.0[to as usize] > self.0[from as usize]
    }
}

/// Of a sample of the switches, the one that reaches the most others, in the fewest hops.
fn centre(topology: &dyn Topology) -> u32 {
    const SAMPLE: u32 = 256;
    let remoteness =
        |&switch: &u32| topology.distances([switch]).into_iter().map(u64::from).sum::<u64>();
    let sample = (0..topology.switches()).step_by(topology.switches().div_ceil(SAMPLE) as usize);
    sample.min_by_key(remoteness).expect("there is a switch")
}
