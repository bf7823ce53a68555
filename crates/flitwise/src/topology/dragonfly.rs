//! The dragonfly (Kim, Dally, Scott and Abts, ISCA 2008).

use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::global_links::{GlobalLinks, on_circle_of_groups};
use super::group_grid::GroupGrid;
use super::{FarthestPair, Peer, Topology, TopologyModel, check_size, skipping};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, in_range};

/// Groups of switches, fully connected or in rows and columns, with every pair of groups joined by global links.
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
    /// The part of those global links that is kept, rounded to whole links. By default all.
    taper: Option<f64>,
    /// Rows in each group. A switch is then linked only to the others of its row and of its column,
    /// as in Aries. By default 1.
    rows: Option<u32>,
    /// Parallel links between two switches of a row. By default 1.
    local_links: Option<u32>,
    /// The same for a column. By default `local_links`.
    column_links: Option<u32>,
    /// Consecutive endpoints are dealt out among so many neighbouring switches, so that the NICs of
    /// a node hang on different ones. By default 1.
    rails: Option<u32>,
}

/// The setting `key`, which must divide the switches of a group.
fn divisor(key: &str, given: Option<u32>, members: u32) -> Result<u32, ConfigError> {
    match given.unwrap_or(1) {
        count if count > 0 && members.is_multiple_of(count) => Ok(count),
        count => {
            let problem = format!("{count} does not divide the {members} switches of a group");
            Err(ConfigError::new(key, problem, "use a divisor of switches_per_group"))
        }
    }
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
        let group =
            GroupGrid::new(a, divisor("rows", self.rows, a)?, self.local_links, self.column_links)?;
        check_size((p + group.ports() + h).into(), switches, switches * u64::from(p))?;
        let places = groups * a * p;
        let endpoints = in_range("endpoints", self.endpoints.unwrap_or(places), 1, places)?;
        let links = GlobalLinks::new(groups, (a, h), self.links_per_group_pair)?;
        Ok(Arc::new(Dragonfly {
            endpoints_per_switch: Divisor::new(p.into()),
            switches_per_group: Divisor::new(a.into()),
            global_ports: h,
            first_global_port: p + group.ports(),
            rails: divisor("rails", self.rails, a)?,
            group,
            links: self.taper.map_or(Ok(links), |taper| links.tapered(taper))?,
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
    first_global_port: u32,
    rails: u32,
    group: GroupGrid,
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
        self.first_global_port
    }

    /// Whether one link joins any two members of a group, as in the original dragonfly.
    pub fn is_plain(&self) -> bool {
        self.group.is_plain()
    }

    /// The most links between two members of a group.
    #[inline(always)]
    pub fn dimensions(&self) -> usize {
        self.group.dimensions()
    }

    /// The links between two members of a group.
    #[inline(always)]
    pub fn local_distance(&self, from: u32, to: u32) -> u32 {
        self.group.distance(from, to)
    }

    /// The parallel ports that lead from one member towards another: first along the row.
    #[inline(always)]
    pub fn local_ports(
        &self,
        from: u32,
        to: u32,
    ) -> impl ExactSizeIterator<Item = Port> + Clone + use<> {
        let first = self.first_local_port();
        self.group.slots(from, to).map(move |slot| Port((first + slot) as u16))
    }

    /// The endpoint that would hang on a port.
    fn endpoint_at(&self, switch: u32, port: u32) -> u32 {
        (switch / self.rails * self.first_local_port() + port) * self.rails + switch % self.rails
    }

    /// Whether a port is a global one.
    #[inline(always)]
    pub fn is_global(&self, port: Port) -> bool {
        u32::from(port.0) >= self.first_global_port()
    }

    /// The port from one member of a [plain](Self::is_plain) group to another.
    #[inline(always)]
    pub fn local_port(&self, from: u32, to: u32) -> Port {
        Port((self.first_local_port() + skipping(from, to)) as u16)
    }

    /// The member that a local port of `from` leads to.
    pub fn local_neighbour(&self, from: u32, port: Port) -> u32 {
        self.group.far_end(from, u32::from(port.0) - self.first_local_port()).0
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
            return self.local_distance(from.member, to.member);
        }
        let exits = || self.gateways(skipping(from.group, to.group));
        let own_exit = exits().any(|(member, _)| member == from.member);
        let links = exits().zip(self.gateways(skipping(to.group, from.group)));
        let usable = links.filter(|((exit, _), _)| !own_exit || *exit == from.member);
        let hops = usable.map(|((exit, _), (entry, _))| {
            self.local_distance(from.member, exit) + 1 + self.local_distance(entry, to.member)
        });
        hops.max().unwrap_or(0)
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
            let endpoint = self.endpoint_at(switch, number);
            return if endpoint < self.endpoints {
                Peer::Endpoint(endpoint)
            } else {
                Peer::Unwired
            };
        }
        if !self.is_global(port) {
            let (other, slot) = self.group.far_end(member, number - self.first_local_port());
            let port = Port((self.first_local_port() + slot) as u16);
            return Peer::Switch {
                switch: group * self.members() + other,
                port,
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
        let (last, place) =
            (self.attachment(self.endpoints - 1).0, |it| self.place(self.attachment(it).0));
        let ends = [0, a - 1, a, 2 * a - 1, last - last % a, last].map(|switch| switch.min(last));
        let pair = |from: u32, to: u32| {
            let [source, destination] = [(from, 0), (to, p - 1)]
                .map(|it| self.endpoint_at(it.0, it.1).min(self.endpoints - 1));
            FarthestPair { source, destination, hops: self.hops(place(source), place(destination)) }
        };
        let pairs = ends.into_iter().flat_map(|from| ends.map(|to| pair(from, to)));
        pairs.rev().max_by_key(|pair| pair.hops).expect("there are pairs")
    }

    #[inline(always)]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (node, rail) = if self.rails == 1 {
            (endpoint, 0)
        } else {
            (endpoint / self.rails, endpoint % self.rails)
        };
        let (bundle, port) = self.endpoints_per_switch.split(node);
        (bundle * self.rails + rail, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        if self.is_plain() { "minimal" } else { "shortest_path" }
    }

    fn other_routings(&self) -> &'static [&'static str] {
        if self.is_plain() { &["piggyback", "slingshot"] } else { &["slingshot"] }
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let (endpoint, local, global) =
            (self.first_local_port(), self.group.ports(), self.global_ports);
        let ports =
            format!("{endpoint} endpoint + {local} local + {global} global = {}", self.radix());
        [("ports", ports)].into_iter().chain(self.links.facts()).collect()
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
            taper: None,
            rows: None,
            local_links: None,
            column_links: None,
            rails: None,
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
    fn rows_parallel_links_and_rails_are_wired_both_ways() {
        let settings = serde_json::json!({
            "endpoints_per_switch": 3, "switches_per_group": 6, "global_links_per_switch": 2, "groups": 3,
            "rows": 2, "local_links": 2, "column_links": 3, "rails": 2, "endpoints": 52, "taper": 0.5,
        });
        let topology = serde_json::from_value::<Settings>(settings).unwrap().build().unwrap();
        assert_eq!((topology.radix(), topology.farthest_pair().hops), (3 + 2 * 2 + 3 + 2, 5));
        assert!((0..18).all(|switch| (0..12).all(|port| topology.is_mutual(switch, Port(port)))));
        assert_eq!([0, 1, 2, 6].map(|endpoint| topology.attachment(endpoint).0), [0, 1, 0, 2]);
        assert!(topology.facts().contains(&("links per group pair", "3".into())));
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
