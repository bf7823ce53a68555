//! Routes that a user lists. The model `table`, which reads them, is where files are read.

use std::sync::Arc;

use petgraph::algo::toposort;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashMap;

use crate::ids::{LinkKind, Port};
use crate::routing::{
    Candidate, Detours, Nearness, Query, Routing, Spread, Step, Terrain, Traits, VcClasses,
};
use crate::settings::{ConfigError, in_range};
use crate::topology::{Peer, Topology};

#[derive(Clone, Copy, PartialEq)]
struct Entry {
    port: Port,
    kind: LinkKind,
    class: u8,
    next: u32,
}

/// For a switch and a destination endpoint, the ports that a packet may take, each with a class of
/// VCs. The hop to the destination itself needs no entry.
pub struct RoutingTable {
    topology: Arc<dyn Topology>,
    entries: FxHashMap<(u32, u32), Vec<Entry>>,
    classes: u8,
}

impl RoutingTable {
    /// A table without entries.
    pub fn new(terrain: &Terrain) -> Self {
        Self { topology: terrain.eras[0].clone(), entries: FxHashMap::default(), classes: 1 }
    }

    /// Adds a way. The switch and the destination must exist.
    pub fn add(
        &mut self,
        switch: u32,
        destination: u32,
        port: u32,
        class: u32,
    ) -> Result<(), ConfigError> {
        let (topology, class) =
            (&self.topology, in_range("class", class, 0, u32::from(VcClasses::MOST) - 1)? as u8);
        let peer = if port < topology.radix() {
            topology.peer(switch, Port(port as u16))
        } else {
            Peer::Unwired
        };
        let is_home = topology.attachment(destination).0 == switch;
        match peer {
            Peer::Endpoint(endpoint) if endpoint == destination => Ok(()),
            Peer::Switch { switch: next, kind, .. } if !is_home => {
                let entry = Entry { port: Port(port as u16), kind, class, next };
                let entries = self.entries.entry((switch, destination)).or_default();
                entries.extend((!entries.contains(&entry)).then_some(entry));
                self.classes = self.classes.max(class + 1);
                Ok(())
            }
            _ => {
                let number = if peer == Peer::Unwired {
                    port
                } else {
                    topology.port_number(switch, Port(port as u16))
                };
                let (switch, endpoint) =
                    (topology.switch_name(switch), topology.endpoint_name(destination));
                let fault =
                    if peer == Peer::Unwired { "is not wired" } else { "leads away from it" };
                let problem = format!(
                    "packets for endpoint `{endpoint}` are sent to port {number} of switch `{switch}`, which {fault}"
                );
                Err(ConfigError::new("", problem, "name a port that leads towards the endpoint"))
            }
        }
    }

    /// Checks that every packet arrives. `spread` chooses among the ways of a switch.
    pub fn finish(self, spread: Spread) -> Result<Box<dyn Routing>, ConfigError> {
        let sources: Vec<_> =
            self.topology.edge_switches().into_iter().map(|edge| edge.0).collect();
        (0..self.topology.endpoints()).try_for_each(|to| self.check_ways_to(to, &sources))?;
        let nearness = Nearness::new(self.topology.clone());
        let classes = VcClasses::new(&*self.topology, self.classes);
        Ok(Box::new(Listed { table: self, classes, nearness, spread }))
    }

    fn check_ways_to(&self, destination: u32, sources: &[u32]) -> Result<(), ConfigError> {
        let (topology, mut ways) = (&self.topology, DiGraphMap::<u32, ()>::new());
        let refuse = |switch, fault, fix| {
            let (switch, endpoint) =
                (topology.switch_name(switch), topology.endpoint_name(destination));
            let problem =
                format!("at switch `{switch}`, packets for endpoint `{endpoint}` {fault}");
            Err(ConfigError::new("", problem, fix))
        };
        let (home, mut unvisited) = (topology.attachment(destination).0, sources.to_vec());
        while let Some(switch) = unvisited.pop() {
            if switch == home || ways.neighbors(switch).next().is_some() {
                continue;
            }
            let Some(entries) = self.entries.get(&(switch, destination)) else {
                return refuse(switch, "have no entry", "add a row for them");
            };
            for entry in entries {
                ways.add_edge(switch, entry.next, ());
                unvisited.push(entry.next);
            }
        }
        match toposort(&ways, None) {
            Ok(_) => Ok(()),
            Err(cycle) => {
                refuse(cycle.node_id(), "can go round in a loop", "remove a row of that loop")
            }
        }
    }
}

struct Listed {
    table: RoutingTable,
    classes: VcClasses,
    nearness: Nearness,
    spread: Spread,
}

impl Routing for Listed {
    fn reference_path(&self) -> &[Step] {
        self.classes.reference_path()
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (home, exit) = self.table.topology.attachment(query.destination);
        if home == query.switch {
            return candidates.push(Candidate::eject(exit));
        }
        let switch = query.switch;
        let entries = &self.table.entries[&(switch, query.destination)];
        let hop = |nth: u32| {
            let Entry { port, kind, class, next } = entries[nth as usize];
            let is_detour = self.nearness.is_detour(switch, next, home);
            Candidate { is_detour, ..self.classes.hop(port, kind, class) }
        };
        self.spread.offer(query, (entries.len() as u32, query.destination), hop, candidates);
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn traits(&self) -> Traits {
        Traits { detours: Detours::Unplanned, ..Traits::default() }
    }

    fn warning(&self) -> Option<String> {
        self.nearness.warning()
    }
}
