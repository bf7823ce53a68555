//! Routing on any graph.
//!
//! Switches are put in an order, and a hop towards an earlier one goes *up*. Paths that never go up
//! after going down close no cycle (Schroeder et al., 1991). A path that must do so moves to the
//! next *layer* of VCs there.

mod forwarding;
mod order;
mod shortest_path;
mod table;
mod up_down;

use std::sync::Arc;

use forwarding::{Forwarding, Graph, Rules};
use order::Order;
pub use table::RoutingTable;

use super::{Candidate, Detours, Query, Routing, Spread, Step, Terrain, Traits, VcClasses};
use crate::topology::{Butterfly, Topology};

/// The largest number of ways that a packet's state can hold.
const MOST_WAYS: u32 = 127;

/// A packet's state has in its lowest bit whether it is going down. The others hold the product of
/// the numbers of ways that it has had, if it chooses by destination, so that each choice uses
/// another digit of it.
struct Layered {
    topology: Arc<dyn Topology>,
    /// By era.
    tables: Vec<Forwarding>,
    classes: VcClasses,
    layers: u8,
    spread: Spread,
    warning: Option<String>,
    /// Whether each hop moves on a layer, whether it turns or not.
    has_layer_per_hop: bool,
    detours: Detours,
}

impl Layered {
    fn new(terrain: &Terrain, tables: Vec<Forwarding>, layers: u8, spread: Spread) -> Self {
        let (topology, classes) =
            (terrain.eras[0].clone(), VcClasses::new(terrain.topology, layers));
        let warning = terrain.topology_as::<Butterfly>().map(|_| {
            "a routing for any graph uses a butterfly's links both ways, and so skips stages".into()
        });
        let (has_layer_per_hop, detours) = (false, Detours::Unplanned);
        Self { topology, tables, classes, layers, spread, warning, has_layer_per_hop, detours }
    }

    /// Chooses among the candidates from the place `first` on.
    fn choose(
        &self,
        table: &Forwarding,
        query: &mut Query,
        candidates: &mut Vec<Candidate>,
        first: usize,
    ) {
        let (count, digit) = ((candidates.len() - first) as u32, (query.state >> 1).max(1));
        self.spread.narrow(query, query.destination / digit, candidates, first);
        if self.spread.is_by_destination() {
            // Parallel links meet again, so only one in so many destinations has been set apart.
            let parallel = table.parallel_links(query.switch, candidates[first].port).min(count);
            let ways = digit * ((count + parallel / 2) / parallel);
            if ways <= MOST_WAYS {
                candidates[first].state |= ways << 1;
            }
        }
    }
}

impl Routing for Layered {
    fn reference_path(&self) -> &[Step] {
        self.classes.reference_path()
    }

    /// A packet for which the newest routes have no way goes on by older ones, and may be lost.
    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (home, exit) = self.topology.attachment(query.destination);
        if home == query.switch {
            return candidates.push(Candidate::eject(exit));
        }
        let layer = query
            .last_step
            .map_or(0, |step| self.classes.of_step(step) + u8::from(self.has_layer_per_hop));
        let (known, place) = (candidates.len(), (query.switch, query.state & 1 == 1));
        for table in self.tables[..=query.era].iter().rev() {
            table.ways(place, home, self.layers - 1 - layer, |link, turns| {
                let hop = self.classes.hop(link.port, link.kind, layer + turns);
                candidates.push(Candidate { state: link.goes_down.into(), ..hop });
            });
            if candidates.len() > known {
                return self.choose(table, query, candidates, known);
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
        self.tables[0].hops(switch, self.topology.attachment(destination).0)
    }

    fn reaches(&self, query: &Query, destination: u32) -> bool {
        self.tables[query.era].reaches(query.switch, self.topology.attachment(destination).0)
    }

    fn traits(&self) -> Traits {
        let goes_by_switch = !self.spread.is_by_destination();
        Traits { avoids_failures: true, goes_by_switch, detours: self.detours, ..Traits::default() }
    }

    fn warning(&self) -> Option<String> {
        self.warning.clone()
    }
}

/// The tables of every era, by the first of two orders that `suits`, or else by the one that needs
/// fewer layers.
fn tables(
    terrain: &Terrain,
    rules: Rules,
    suits: impl Fn(&[Forwarding]) -> bool,
) -> Result<Vec<Forwarding>, crate::settings::ConfigError> {
    Forwarding::check_size(terrain)?;
    let by = |order: Order| -> Vec<_> {
        let graph = |era: &Arc<dyn Topology>| Graph::new(&**era, &order, terrain, rules);
        terrain.eras.iter().map(|era| Forwarding::new(graph(era), &**era, rules)).collect()
    };
    let by_height = by(Order::by_height(terrain.topology));
    if suits(&by_height) {
        return Ok(by_height);
    }
    let from_root = by(Order::from_root(terrain.eras));
    let merit = |tables: &[Forwarding]| {
        let worst = tables.iter().map(|table| (table.strands_packets, table.turns)).max();
        worst.expect("there is an era")
    };
    Ok(if merit(&from_root) < merit(&by_height) { from_root } else { by_height })
}
