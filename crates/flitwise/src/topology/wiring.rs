//! Any graph, held in tables.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::{Cable, FarthestPair, Peer, Topology, UNREACHED, check_size};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::ConfigError;

/// The most ports that the search for the diameter looks at. A larger graph is searched from an
/// even sample of its switches.
const MOST_SEARCHED: usize = 1 << 28;
const MOST_PAIRS_NAMED: usize = 3;

/// A topology that is given link by link. Switches, endpoints and each switch's ports are numbered
/// in the order in which they are added. Its link kinds are `endpoint` and `local`.
#[derive(Debug, Default)]
pub struct Wiring {
    /// By switch and port.
    peers: Vec<Vec<Peer>>,
    switch_names: Vec<String>,
    endpoint_names: Vec<String>,
    /// Of the ports that are not called by their index.
    port_numbers: FxHashMap<(u32, Port), u32>,
    attachments: Vec<(u32, Port)>,
    cables: Vec<((u32, Port), Cable)>,
    radix: u32,
    farthest: OnceLock<FarthestPair>,
}

impl Wiring {
    /// Links between switches.
    pub const LOCAL: LinkKind = LinkKind(1);

    /// Adds a switch, and returns its number.
    pub fn add_switch(&mut self, name: impl ToString) -> u32 {
        self.switch_names.push(name.to_string());
        self.peers.push(Vec::new());
        self.peers.len() as u32 - 1
    }

    /// Hangs an endpoint on a switch, and returns its number.
    pub fn add_endpoint(
        &mut self,
        name: impl ToString,
        switch: u32,
        cable: Cable,
    ) -> Result<u32, ConfigError> {
        let endpoint = self.attachments.len() as u32;
        let port = self.add_port(switch, Peer::Endpoint(endpoint), cable)?;
        self.attachments.push((switch, port));
        self.endpoint_names.push(name.to_string());
        Ok(endpoint)
    }

    /// Joins two switches, with the cable as each of them sends on it.
    pub fn connect(&mut self, ends: [u32; 2], cables: [Cable; 2]) -> Result<(), ConfigError> {
        if ends[0] == ends[1] {
            let problem = format!("switch `{}` is linked to itself", self.switch_name(ends[0]));
            return Err(ConfigError::new("", problem, "remove that link"));
        }
        let ports = ends.map(|switch| Port(self.peers[switch as usize].len() as u16));
        for (near, cable) in cables.into_iter().enumerate() {
            let peer =
                Peer::Switch { switch: ends[1 - near], port: ports[1 - near], kind: Self::LOCAL };
            self.add_port(ends[near], peer, cable)?;
        }
        Ok(())
    }

    fn add_port(&mut self, switch: u32, peer: Peer, cable: Cable) -> Result<Port, ConfigError> {
        let port = self.peers[switch as usize].len() as u32;
        if port == MAX_RADIX {
            let name = self.switch_name(switch);
            let problem = format!("switch `{name}` has more than {MAX_RADIX} links");
            return Err(ConfigError::new("", problem, "divide it into smaller switches"));
        }
        self.peers[switch as usize].push(peer);
        self.radix = self.radix.max(port + 1);
        if cable != Cable::default() {
            self.cables.push(((switch, Port(port as u16)), cable));
        }
        Ok(Port(port as u16))
    }

    /// Gives the port that a switch has gained last the number by which users know it, if any.
    pub fn number_last_port(&mut self, switch: u32, number: Option<u32>) {
        let last = Port(self.peers[switch as usize].len() as u16 - 1);
        self.port_numbers.extend(number.map(|number| ((switch, last), number)));
    }

    /// Gives every switch this many ports, the spare ones unwired. Errors are placed at `radix`.
    pub fn pad(&mut self, radix: u32) -> Result<(), ConfigError> {
        self.radix = crate::settings::in_range("radix", radix, self.radix, MAX_RADIX)?;
        Ok(())
    }

    /// Numbers a switch's other ports beyond those that have a number, so that none has two.
    fn number_other_ports(&mut self) {
        for (switch, peers) in (0..).zip(&self.peers) {
            let ports = (0..peers.len() as u16).map(|port| (switch, Port(port)));
            let given = ports.clone().filter_map(|port| self.port_numbers.get(&port).copied());
            let Some(mut last) = given.max() else { continue };
            for port in ports {
                self.port_numbers.entry(port).or_insert_with(|| {
                    last = last.saturating_add(1);
                    last
                });
            }
        }
    }

    /// Checks that there are endpoints, and that all can reach each other.
    pub fn finish(mut self) -> Result<Arc<dyn Topology>, ConfigError> {
        check_size(self.radix.into(), self.peers.len() as u64, self.attachments.len() as u64)?;
        self.number_other_ports();
        let Some(&(origin, _)) = self.attachments.first() else {
            return Err(ConfigError::new("", "the graph has no endpoint", "add some"));
        };
        let distances = (&self as &dyn Topology).distances([origin]);
        let is_cut_off =
            |&endpoint: &u32| distances[self.attachment(endpoint).0 as usize] == UNREACHED;
        let cut_off: Vec<_> = (0..self.endpoints()).filter(is_cut_off).collect();
        if cut_off.is_empty() {
            return Ok(Arc::new(self));
        }
        let pair =
            |&far: &u32| format!("`{}` and `{}`", self.endpoint_name(0), self.endpoint_name(far));
        let pairs: Vec<_> = cut_off.iter().take(MOST_PAIRS_NAMED).map(pair).collect();
        let problem = format!(
            "the graph is disconnected: there is no path between the endpoints {}; {} of the {} are cut off from the first",
            pairs.join(", or "),
            cut_off.len(),
            self.endpoints()
        );
        Err(ConfigError::new(
            "",
            problem,
            "add the missing links, or remove the part that is cut off",
        ))
    }

    fn search_farthest_pair(&self) -> FarthestPair {
        let topology: &dyn Topology = self;
        let edges = topology.edge_switches();
        let stride = (edges.len() * self.peers.len() * self.radix as usize).div_ceil(MOST_SEARCHED);
        let farthest_from = |&(origin, source): &(u32, u32)| {
            let distances = topology.distances([origin]);
            let pair = |&(switch, destination): &(u32, u32)| FarthestPair {
                source,
                destination,
                hops: distances[switch as usize],
            };
            edges.iter().map(pair).max_by_key(|pair| pair.hops)
        };
        let pairs = edges.iter().step_by(stride).filter_map(farthest_from);
        pairs.min_by_key(|pair| std::cmp::Reverse(pair.hops)).expect("there is an endpoint")
    }
}

impl Topology for Wiring {
    fn switches(&self) -> u32 {
        self.peers.len() as u32
    }

    fn endpoints(&self) -> u32 {
        self.attachments.len() as u32
    }

    fn radix(&self) -> u32 {
        self.radix
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        self.peers[switch as usize].get(port.index()).copied().unwrap_or(Peer::Unwired)
    }

    fn farthest_pair(&self) -> FarthestPair {
        *self.farthest.get_or_init(|| self.search_farthest_pair())
    }

    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        self.attachments[endpoint as usize]
    }

    fn default_routing(&self) -> &'static str {
        "shortest_path"
    }

    /// A host's endpoints are called `NAME/0`, `NAME/1` and so on, as are a switch's own.
    fn continues_host(&self, endpoint: u32) -> bool {
        let owner = |endpoint: u32| {
            let (name, _) = self.endpoint_names[endpoint as usize].rsplit_once('/')?;
            Some(name).filter(|&it| it != self.switch_names[self.attachment(endpoint).0 as usize])
        };
        endpoint > 0 && owner(endpoint).is_some() && owner(endpoint) == owner(endpoint - 1)
    }

    fn cables(&self) -> Vec<((u32, Port), Cable)> {
        self.cables.clone()
    }

    fn switch_name(&self, switch: u32) -> String {
        self.switch_names[switch as usize].clone()
    }

    fn port_number(&self, switch: u32, port: Port) -> u32 {
        self.port_numbers.get(&(switch, port)).copied().unwrap_or(port.0.into())
    }

    fn endpoint_name(&self, endpoint: u32) -> String {
        self.endpoint_names[endpoint as usize].clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn islands() -> Wiring {
        let mut wiring = Wiring::default();
        for name in ["a", "b", "c"] {
            let switch = wiring.add_switch(name);
            wiring.add_endpoint(format!("{name}0"), switch, Cable::default()).unwrap();
        }
        wiring.connect([0, 1], Default::default()).unwrap();
        wiring
    }

    #[test]
    fn a_disconnected_graph_names_a_pair() {
        let Err(error) = islands().finish() else { panic!("accepted") };
        assert!(error.problem.contains("between the endpoints `a0` and `c0`;"), "{error}");
    }

    #[test]
    fn parallel_links_are_mutual() {
        let mut wiring = islands();
        (0..2).for_each(|_| wiring.connect([2, 1], Default::default()).unwrap());
        let graph = wiring.finish().unwrap();
        assert!((0..3).all(|switch| (0..4).all(|port| graph.is_mutual(switch, Port(port)))));
        assert_eq!((graph.radix(), graph.farthest_pair().hops), (4, 2));
    }
}
