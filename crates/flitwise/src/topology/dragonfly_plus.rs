//! Dragonfly+, whose groups are two-level fat trees.

use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::global_links::{GlobalLinks, on_circle_of_groups};
use super::{FarthestPair, Peer, Place, Topology, TopologyModel, check_size, skipping};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, in_range};

/// Groups in which each leaf has a link to each spine. Leaves hold the endpoints, and the spines'
/// global links join every pair of groups.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Endpoints on each leaf.
    endpoints_per_leaf: u32,
    /// Leaves in each group.
    leaves_per_group: u32,
    /// Spines in each group (s).
    spines_per_group: u32,
    /// Global ports on each spine (h).
    global_links_per_spine: u32,
    /// Groups. By default as many as `endpoints` needs, or else the most, s × h + 1.
    groups: Option<u32>,
    /// Parallel global links between two groups. By default as many as the ports allow.
    links_per_group_pair: Option<u32>,
    /// Endpoints in all, if the last leaves are not full.
    endpoints: Option<u32>,
}

crate::register!(dyn TopologyModel, "dragonfly_plus", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let per_leaf = in_range("endpoints_per_leaf", self.endpoints_per_leaf, 1, MAX_RADIX)?;
        let leaves = in_range("leaves_per_group", self.leaves_per_group, 1, MAX_RADIX)?;
        let spines = in_range("spines_per_group", self.spines_per_group, 1, MAX_RADIX)?;
        let slots = in_range("global_links_per_spine", self.global_links_per_spine, 0, MAX_RADIX)?;
        let (most, per_group) = (spines * slots + 1, per_leaf * leaves);
        let needed = self.endpoints.map(|count| count.div_ceil(per_group).clamp(1, most));
        let groups = in_range("groups", self.groups.or(needed).unwrap_or(most), 1, most)?;
        let radix = (per_leaf + spines).max(leaves + slots);
        let in_all = |count: u32| u64::from(groups) * u64::from(count);
        check_size(radix.into(), in_all(leaves + spines), in_all(per_group))?;
        let places = groups * per_group;
        Ok(Arc::new(DragonflyPlus {
            endpoints_per_leaf: Divisor::new(per_leaf.into()),
            leaves: Divisor::new(leaves.into()),
            members: Divisor::new((leaves + spines).into()),
            links: GlobalLinks::new(groups, (spines, slots), self.links_per_group_pair)?,
            endpoints: in_range("endpoints", self.endpoints.unwrap_or(places), 1, places)?,
            radix,
        }))
    }
}

/// A Dragonfly+. A group's members are its leaves and then its spines. A leaf's ports lead to its
/// endpoints and then to the spines; a spine's to the leaves and then to other groups.
#[derive(Clone, Debug)]
pub struct DragonflyPlus {
    endpoints_per_leaf: Divisor,
    leaves: Divisor,
    members: Divisor,
    links: GlobalLinks,
    endpoints: u32,
    radix: u32,
}

impl DragonflyPlus {
    /// Links between a leaf and a spine.
    pub const LOCAL: LinkKind = LinkKind(1);
    /// Links between groups.
    pub const GLOBAL: LinkKind = LinkKind(2);

    /// Where a switch is.
    #[inline]
    pub fn place(&self, switch: u32) -> Place {
        let (group, member) = self.members.split(switch);
        Place { group, member }
    }

    /// Leaves in each group. A spine's port to a leaf has that leaf's number.
    #[inline]
    pub fn leaves(&self) -> u32 {
        self.leaves.value() as u32
    }

    /// Which of its group's spines a switch is, unless it is a leaf.
    #[inline]
    pub fn spine(&self, place: Place) -> Option<u32> {
        place.member.checked_sub(self.leaves())
    }

    /// A leaf's ports to the spines, in their order.
    #[inline]
    pub fn up_ports(&self) -> Range<u32> {
        let first = self.endpoints_per_leaf.value() as u32;
        first..first + self.members.value() as u32 - self.leaves()
    }

    /// A spine's wired global ports.
    #[inline]
    pub fn global_ports(&self, spine: u32) -> Range<u32> {
        self.leaves()..self.leaves() + self.links.wired(spine)
    }

    /// The links between two groups.
    #[inline]
    pub fn parallel(&self) -> u32 {
        self.links.parallel
    }

    /// The spine of group `from` that holds one of the parallel links to group `to`.
    #[inline]
    pub fn gateway(&self, from: u32, to: u32, copy: u32) -> u32 {
        self.links.end(skipping(from, to), copy).0
    }

    /// The ports of a spine of group `from` that reach group `to`.
    #[inline]
    pub fn ports_to(
        &self,
        from: u32,
        spine: u32,
        to: u32,
    ) -> impl ExactSizeIterator<Item = u32> + Clone {
        self.links.slots_to(spine, skipping(from, to)).map(|slot| self.leaves() + slot)
    }

    fn link(&self, place: Place, port: u32, kind: LinkKind) -> Peer {
        let switch = place.group * self.members.value() as u32 + place.member;
        Peer::Switch { switch, port: Port(port as u16), kind }
    }
}

impl Topology for DragonflyPlus {
    fn switches(&self) -> u32 {
        self.links.groups * self.members.value() as u32
    }

    fn endpoints(&self) -> u32 {
        self.endpoints
    }

    fn radix(&self) -> u32 {
        self.radix
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local", "global"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let (here, port, up) = (self.place(switch), u32::from(port.0), self.up_ports());
        match self.spine(here) {
            None if port < up.start => {
                let endpoint = (here.group * self.leaves() + here.member) * up.start + port;
                if endpoint < self.endpoints { Peer::Endpoint(endpoint) } else { Peer::Unwired }
            }
            None if port < up.end => {
                let member = self.leaves() + port - up.start;
                self.link(Place { member, ..here }, here.member, Self::LOCAL)
            }
            None => Peer::Unwired,
            Some(spine) if port < self.leaves() => {
                self.link(Place { member: port, ..here }, up.start + spine, Self::LOCAL)
            }
            Some(spine) => match self.links.far_end(here.group, spine, port - self.leaves()) {
                Some((group, (spine, slot))) => {
                    let far = Place { group, member: self.leaves() + spine };
                    self.link(far, self.leaves() + slot, Self::GLOBAL)
                }
                None => Peer::Unwired,
            },
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        let destination = self.endpoints - 1;
        let hops = match self.place(self.attachment(destination).0) {
            Place { group: 0, member: 0 } => 0,
            Place { group: 0, .. } => 2,
            _ => 3,
        };
        FarthestPair { source: 0, destination, hops }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (leaf, port) = self.endpoints_per_leaf.split(endpoint);
        let (group, member) = self.leaves.split(leaf);
        (group * self.members.value() as u32 + member, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        "up_across_down"
    }

    fn other_routings(&self) -> &'static [&'static str] {
        &["fpar"]
    }

    fn group_endpoints(&self) -> Option<u32> {
        Some(self.endpoints_per_leaf.value() as u32 * self.leaves())
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        self.links.facts()
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        let Place { group, member } = self.place(switch);
        on_circle_of_groups((group, self.links.groups), (member, self.members.value() as u32))
    }
}
