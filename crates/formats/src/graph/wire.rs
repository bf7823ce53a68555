//! From a graph with roles to numbered switches, ports and endpoints.

use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::topology::{Cable, Topology, Wiring, check_size};

use super::{Graph, Link, Role};

impl Graph {
    /// Numbers follow the natural order of names, so the order of a file's lines does not matter.
    /// A switch's ports lead to its endpoints first, and then to other switches.
    pub(super) fn wire(
        &self,
        roles: &[Role],
        radix: Option<u32>,
    ) -> Result<Arc<dyn Topology>, ConfigError> {
        let unseen = |role: &Role| match *role {
            Role::Switch { endpoints } => u64::from(endpoints),
            Role::Host => 0,
        };
        check_size(roles.iter().map(unseen).max().unwrap_or(0), 0, roles.iter().map(unseen).sum())?;

        let name = |vertex: usize| &self.vertices[vertex].name;
        let mut order: Vec<_> = (0..roles.len()).collect();
        order.sort_by(|&one, &other| alphanumeric_sort::compare_str(name(one), name(other)));
        let (mut wiring, mut switches) = (Wiring::default(), vec![None; roles.len()]);
        for &vertex in order.iter().filter(|&&vertex| roles[vertex] != Role::Host) {
            switches[vertex] = Some(wiring.add_switch(name(vertex)));
        }

        let (mut uplinks, mut trunks) = (vec![Vec::new(); roles.len()], Vec::new());
        for link @ Link { ends, cables: [there, back], ports: [near, far] } in &self.links {
            match ends.map(|end| switches[end]) {
                [Some(one), Some(other)] if one < other => {
                    trunks.push(([one, other], [there, back], [near, far]))
                }
                [Some(one), Some(other)] => trunks.push(([other, one], [back, there], [far, near])),
                [None, Some(switch)] => uplinks[ends[0]].push((switch, self.uplink(link)?, *far)),
                [Some(switch), None] => uplinks[ends[1]].push((switch, self.uplink(link)?, *near)),
                [None, None] => return Err(self.between_hosts(link)),
            }
        }
        for vertex in order {
            let links = &mut uplinks[vertex];
            if let Some(switch) = switches[vertex] {
                links.resize(unseen(&roles[vertex]) as usize, (switch, Cable::default(), None));
            } else if links.is_empty() {
                let problem = format!("the host {} has no link", self.quoted(vertex));
                return Err(ConfigError::new("", problem, "link it to a switch, or remove it"));
            }
            links.sort_by_key(|&(switch, ..)| switch);
            let is_sole = links.len() == 1 && roles[vertex] == Role::Host;
            for (nth, (switch, cable, port)) in links.drain(..).enumerate() {
                let suffix = if is_sole { String::new() } else { format!("/{nth}") };
                wiring.add_endpoint(format!("{}{suffix}", name(vertex)), switch, cable)?;
                wiring.number_last_port(switch, port);
            }
        }
        trunks.sort_by_key(|&(ends, ..)| ends);
        for (ends, cables, ports) in trunks {
            wiring.connect(ends, cables.map(Cable::clone))?;
            ends.into_iter().zip(ports).for_each(|(end, port)| wiring.number_last_port(end, *port));
        }
        if let Some(radix) = radix {
            wiring.pad(radix)?;
        }
        wiring.finish()
    }

    fn uplink(&self, Link { ends, cables, .. }: &Link) -> Result<Cable, ConfigError> {
        let [there, back] =
            cables.each_ref().map(|it| it.latency.as_ref().map(|t| (t.amount, t.unit)));
        if there == back {
            return Ok(cables[0].clone());
        }
        let [one, other] = ends.map(|end| self.quoted(end));
        let problem = format!("the link between {one} and {other} has two latencies");
        Err(ConfigError::new("", problem, "give a host's link the same in both directions"))
    }

    fn between_hosts(&self, link: &Link) -> ConfigError {
        let [one, other] = link.ends.map(|end| self.quoted(end));
        let problem = format!("the hosts {one} and {other} are linked, but hosts never forward");
        let fix = "put a switch between them; or set `hosts = []`, which makes each vertex a \
            switch with an endpoint of its own";
        ConfigError::new("", problem, fix)
    }
}
