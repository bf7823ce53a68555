//! The dragonfly (Kim, Dally, Scott and Abts, ISCA 2008).

use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::global_links::{GlobalLinks, on_circle_of_groups};
use super::{FarthestPair, Peer, Topology, TopologyModel, check_size, skipping, unskipped};
use crate::config::{ConfigError, in_range};
use crate::ids::{LinkKind, MAX_RADIX, Port};

/// Fully connected groups of switches, with every pair of groups joined by global links.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Endpoints on each switch (p).
    endpoints_per_switch: u32,
    /// Switches in each group (a).
    switches_per_group: u32,
    /// Global ports on each switch (h).
    global_links_per_switch: u32,
    /// Groups. By default as many as `endpoints` needs, or else the most, a × h + 1.
    groups: Option<u32>,
    /// Parallel global links between two groups. By default as many as the ports allow.
    links_per_group_pair: Option<u32>,
    /// Endpoints in all, if the last switches are not full.
    endpoints: Option<u32>,
}

crate::register!(dyn TopologyModel, "dragonfly", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let p = in_range("endpoints_per_switch", self.endpoints_per_switch, 1, MAX_RADIX)?;
        let a = in_range("switches_per_group", self.switches_per_group, 1, MAX_RADIX)?;
        let h = in_range("global_links_per_switch", self.global_links_per_switch, 0, MAX_RADIX)?;
        let most_groups = a * h + 1;
        let needed = self.endpoints.map(|count| count.div_ceil(p * a).clamp(1, most_groups));
        let groups =
            in_range("groups", self.groups.or(needed).unwrap_or(most_groups), 1, most_groups)?;
        let switches = u64::from(groups * a);
        check_size((p + a - 1 + h).into(), switches, switches * u64::from(p))?;
        let places = groups * a * p;
        let endpoints = in_range("endpoints", self.endpoints.unwrap_or(places), 1, places)?;
        Ok(Arc::new(Dragonfly {
            endpoints_per_switch: Divisor::new(p.into()),
            switches_per_group: Divisor::new(a.into()),
            global_ports: h,
            links: GlobalLinks::new(groups, (a, h), self.links_per_group_pair)?,
            endpoints,
        }))
    }
}

/// A switch's group and its position in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The group.
    pub group: u32,
    /// The position.
    pub member: u32,
}

/// A dragonfly. A switch's ports are its endpoints', then the local ones, then the global ones.
#[derive(Clone, Debug)]
pub struct Dragonfly {
    endpoints_per_switch: Divisor,
    switches_per_group: Divisor,
    global_ports: u32,
    links: GlobalLinks,
    endpoints: u32,
}

impl Dragonfly {
    /// Links inside a group.
    pub const LOCAL: LinkKind = LinkKind(1);
    /// Links between groups.
    pub const GLOBAL: LinkKind = LinkKind(2);

    /// Switches in each group.
    #[inline(always)]
    pub fn members(&self) -> u32 {
        self.switches_per_group.value() as u32
    }

    /// The number of groups.
    pub fn groups(&self) -> u32 {
        self.links.groups
    }

    /// Where a switch is.
    #[inline(always)]
    pub fn place(&self, switch: u32) -> Place {
        let (group, member) = self.switches_per_group.split(switch);
        Place { group, member }
    }

    #[inline(always)]
    fn first_local_port(&self) -> u32 {
        self.endpoints_per_switch.value() as u32
    }

    #[inline(always)]
    fn first_global_port(&self) -> u32 {
        self.first_local_port() + self.members() - 1
    }

    /// Whether a port is a global one.
    #[inline(always)]
    pub fn is_global(&self, port: Port) -> bool {
        u32::from(port.0) >= self.first_global_port()
    }

    /// The port from one member of a group to another.
    #[inline(always)]
    pub fn local_port(&self, from: u32, to: u32) -> Port {
        Port((self.first_local_port() + skipping(from, to)) as u16)
    }

    /// The member that a local port of `from` leads to.
    pub fn local_neighbour(&self, from: u32, port: Port) -> u32 {
        unskipped(from, u32::from(port.0) - self.first_local_port())
    }

    /// The wired global ports of a group's member.
    pub fn global_ports(&self, member: u32) -> std::ops::Range<u32> {
        self.first_global_port()..self.first_global_port() + self.links.wired(member)
    }

    fn global_port(&self, slot: u32) -> Port {
        Port((self.first_global_port() + slot) as u16)
    }

    /// The number by which group `from` knows group `to`.
    #[inline(always)]
    pub fn group_index(from: u32, to: u32) -> u32 {
        skipping(from, to)
    }

    /// The members and ports whose links reach the group with this [index](Self::group_index).
    pub fn gateways(&self, group_index: u32) -> impl Iterator<Item = (u32, Port)> {
        let ends = (0..self.links.parallel).map(move |copy| self.links.end(group_index, copy));
        ends.map(|(member, slot)| (member, self.global_port(slot)))
    }

    /// The most links on a minimal route: a switch uses its own global links if it can.
    fn hops(&self, from: Place, to: Place) -> u32 {
        if from.group == to.group {
            return u32::from(from.member != to.member);
        }
        let exits = || self.gateways(skipping(from.group, to.group));
        let own_exit = exits().any(|(member, _)| member == from.member);
        let links = exits().zip(self.gateways(skipping(to.group, from.group)));
        let usable = links.filter(|((exit, _), _)| !own_exit || *exit == from.member);
        let last_hop = usable.map(|(_, (entry, _))| u32::from(entry != to.member)).max();
        u32::from(!own_exit) + 1 + last_hop.unwrap_or(0)
    }
}

impl Topology for Dragonfly {
    fn switches(&self) -> u32 {
        self.groups() * self.members()
    }

    fn endpoints(&self) -> u32 {
        self.endpoints
    }

    fn radix(&self) -> u32 {
        self.first_global_port() + self.global_ports
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local", "global"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let Place { group, member } = self.place(switch);
        let number = u32::from(port.0);
        if number < self.first_local_port() {
            let endpoint = switch * self.first_local_port() + number;
            return if endpoint < self.endpoints {
                Peer::Endpoint(endpoint)
            } else {
                Peer::Unwired
            };
        }
        if !self.is_global(port) {
            let other = self.local_neighbour(member, port);
            let switch = group * self.members() + other;
            return Peer::Switch {
                switch,
                port: self.local_port(other, member),
                kind: Self::LOCAL,
            };
        }
        match self.links.far_end(group, member, number - self.first_global_port()) {
            Some((group, (member, slot))) => {
                let switch = group * self.members() + member;
                Peer::Switch { switch, port: self.global_port(slot), kind: Self::GLOBAL }
            }
            None => Peer::Unwired,
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        // A group's first and last members hold different links, so these cover every case.
        let (p, a) = (self.first_local_port(), self.members());
        let last = (self.endpoints - 1) / p;
        let ends = [0, a - 1, a, 2 * a - 1, last - last % a, last].map(|switch| switch.min(last));
        let pair = |from: u32, to: u32| FarthestPair {
            source: from * p,
            destination: (to * p + p - 1).min(self.endpoints - 1),
            hops: self.hops(self.place(from), self.place(to)),
        };
        let pairs = ends.into_iter().flat_map(|from| ends.map(|to| pair(from, to)));
        pairs.rev().max_by_key(|pair| pair.hops).expect("there are pairs")
    }

    #[inline(always)]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (switch, port) = self.endpoints_per_switch.split(endpoint);
        (switch, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        "minimal"
    }

    fn other_routings(&self) -> &'static [&'static str] {
        &["piggyback"]
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        self.links.facts()
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        let Place { group, member } = self.place(switch);
        on_circle_of_groups((group, self.groups()), (member, self.members()))
    }

    fn group_endpoints(&self) -> Option<u32> {
        Some(self.first_local_port() * self.members())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn dragonfly(
        p: u32,
        a: u32,
        h: u32,
        groups: Option<u32>,
        endpoints: Option<u32>,
    ) -> Arc<dyn Topology> {
        let settings = Settings {
            endpoints_per_switch: p,
            switches_per_group: a,
            global_links_per_switch: h,
            groups,
            links_per_group_pair: None,
            endpoints,
        };
        settings.build().unwrap()
    }

    #[test]
    fn every_pair_of_groups_has_the_same_links() {
        for (a, h) in [(1, 3), (2, 1), (3, 2), (4, 3), (5, 2)] {
            for groups in 2..=a * h + 1 {
                let topology = dragonfly(2, a, h, Some(groups), None);
                let mut links = BTreeMap::new();
                for switch in 0..topology.switches() {
                    for (port, peer) in topology.peers(switch).enumerate() {
                        assert!(topology.is_mutual(switch, Port(port as u16)));
                        if let Peer::Switch { switch: far, kind: Dragonfly::GLOBAL, .. } = peer {
                            *links.entry((switch / a, far / a)).or_insert(0) += 1;
                        }
                    }
                }
                assert_eq!(links.len() as u32, groups * (groups - 1));
                assert!(links.values().all(|&count| count == a * h / (groups - 1)));
            }
        }
    }

    #[test]
    fn the_stashing_papers_network() {
        let topology = dragonfly(5, 11, 5, None, None);
        assert_eq!((topology.endpoints(), topology.switches(), topology.radix()), (3080, 616, 20));
        assert_eq!(topology.farthest_pair().hops, 3);
    }

    #[test]
    fn the_last_switch_may_be_partly_filled() {
        let topology = dragonfly(4, 2, 2, None, Some(14));
        assert_eq!((topology.endpoints(), topology.switches()), (14, 4));
        assert_eq!(topology.peer(3, Port(1)), Peer::Endpoint(13));
        assert_eq!(topology.peer(3, Port(2)), Peer::Unwired);
    }
}
