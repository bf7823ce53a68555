//! Fat trees, or folded Clos networks, with any width at each level.

mod settings;
mod single_switch;

use std::ops::Range;

use flitwise_engine::Divisor;

use super::{FarthestPair, Peer, Topology, check_size};
use crate::ids::{LinkKind, Port};
use crate::settings::ConfigError;

/// Each is named after the level below it. Links further up share the last.
const LINK_KINDS: [&str; crate::trail::MAX_LINK_KINDS] =
    ["endpoint", "level1", "level2", "level3", "level4", "level5", "level6"];

/// The ports of one level's switches.
#[derive(Clone, Copy, Debug)]
struct Tier {
    down: u32,
    up: u32,
    /// Links to each parent.
    parallel: u32,
}

/// The switches at one height. Those that have the same leaves below them are a pod.
#[derive(Clone, Debug)]
struct Level {
    ports: Tier,
    /// Links to each child.
    parallel_down: u32,
    first_switch: u32,
    pods: u32,
    pod_switches: Divisor,
    pod_leaves: Divisor,
}

/// A fat tree. Switches are numbered level by level from the leaves, and pod by pod; only pods that
/// have an endpoint below them exist.
///
/// A switch's ports lead down, child by child, and then up, to each parent in turn and round again
/// for parallel links. With `rails`, that many consecutive leaves share their nodes.
#[derive(Clone, Debug)]
pub struct FatTree {
    levels: Vec<Level>,
    leaf_ports: Divisor,
    rails: Divisor,
    endpoints: u32,
    radix: u32,
}

/// How a switch stands to an endpoint.
#[derive(Clone, Debug)]
pub struct Bearing {
    /// The switch's level, zero for a leaf.
    pub level: usize,
    /// The ports that lead down to the endpoint; none if it is not below.
    pub down: Range<u32>,
    /// The ports that lead up.
    pub up: Range<u32>,
    /// The endpoint's number among those whose routes from below meet in this switch, if each
    /// level deals destinations out to its parents in turn.
    pub turn: u32,
}

impl FatTree {
    /// For `endpoints` that are whole nodes of `rails` and fit below one pod of the last tier.
    fn new(tiers: &[Tier], endpoints: u64, rails: u32, radix: u32) -> Result<Self, ConfigError> {
        check_size(radix.into(), 0, endpoints)?;
        let leaves = Self::leaves(endpoints, tiers[0].down, rails);
        let mut levels: Vec<Level> = Vec::new();
        let (mut switches, mut pod_switches, mut pod_leaves) = (0, 1, 1);
        for &ports in tiers {
            let below = levels.last().map(|level| level.ports);
            if let Some(below) = below {
                pod_switches *= u64::from(below.up / below.parallel);
                // A pod that could hold more than all leaves is as good as one that holds them.
                pod_leaves = leaves.min(pod_leaves * u64::from(ports.down / below.parallel));
            }
            let pods = leaves.div_ceil(pod_leaves);
            levels.push(Level {
                ports,
                parallel_down: below.map_or(1, |below| below.parallel),
                first_switch: switches as u32,
                pods: pods as u32,
                pod_switches: Divisor::new(pod_switches),
                pod_leaves: Divisor::new(pod_leaves),
            });
            switches += pods * pod_switches;
            check_size(0, switches, 0)?;
        }
        let (leaf_ports, rails) = (Divisor::new(tiers[0].down.into()), Divisor::new(rails.into()));
        Ok(Self { levels, leaf_ports, rails, endpoints: endpoints as u32, radix })
    }

    /// The leaves that it takes to hold `endpoints`.
    fn leaves(endpoints: u64, leaf_ports: u32, rails: u32) -> u64 {
        endpoints.div_ceil(u64::from(leaf_ports) * u64::from(rails)) * u64::from(rails)
    }

    /// The number of levels.
    pub fn levels(&self) -> usize {
        self.levels.len()
    }

    /// The kind of the links from a level to the one above.
    #[inline]
    pub fn kind_above(level: usize) -> LinkKind {
        LinkKind((level + 1).min(LINK_KINDS.len() - 1) as u8)
    }

    /// A switch's level, its pod there, and its position in that.
    #[inline]
    fn place(&self, switch: u32) -> (usize, u32, u32) {
        let height = self.levels[1..].iter().take_while(|it| it.first_switch <= switch).count();
        let level = &self.levels[height];
        let (pod, member) = level.pod_switches.split(switch - level.first_switch);
        (height, pod, member)
    }

    /// The way from a switch to an endpoint.
    #[inline]
    pub fn bearing(&self, switch: u32, endpoint: u32) -> Bearing {
        let ((height, pod, _), (leaf, port)) = (self.place(switch), self.attachment(endpoint));
        let level = &self.levels[height];
        let (its_pod, leaf_in_pod) = level.pod_leaves.split(leaf);
        let first = match height {
            0 => port.0.into(),
            _ => self.levels[height - 1].pod_leaves.split(leaf_in_pod).0 * level.parallel_down,
        };
        let seat = leaf * self.leaf_ports.value() as u32 + u32::from(port.0);
        Bearing {
            level: height,
            down: if its_pod == pod { first..first + level.parallel_down } else { 0..0 },
            up: level.ports.down..level.ports.down + level.ports.up,
            turn: level.pod_switches.split(seat).0,
        }
    }

    /// The lowest level at which a switch and an endpoint have a common ancestor.
    pub fn meeting_level(&self, switch: u32, endpoint: u32) -> usize {
        let ((height, pod, _), (leaf, _)) = (self.place(switch), self.attachment(endpoint));
        let own_leaf = pod * self.levels[height].pod_leaves.value() as u32;
        let apart = |it: &&Level| it.pod_leaves.split(own_leaf).0 != it.pod_leaves.split(leaf).0;
        height + self.levels[height..].iter().take_while(apart).count()
    }

    /// The pods of the level below that one pod of `height` has room for.
    fn children(&self, height: usize) -> u32 {
        self.levels[height].ports.down / self.levels[height].parallel_down
    }

    fn endpoint_at(&self, leaf: u32, port: u32) -> Peer {
        let (unit, rail) = self.rails.split(leaf);
        let node = unit * self.leaf_ports.value() as u32 + port;
        match node * self.rails.value() as u32 + rail {
            endpoint if endpoint < self.endpoints => Peer::Endpoint(endpoint),
            _ => Peer::Unwired,
        }
    }
}

impl Level {
    fn switches(&self) -> u32 {
        self.pods * self.pod_switches.value() as u32
    }

    fn parents(&self) -> u32 {
        self.ports.up / self.ports.parallel
    }

    fn peer(&self, pod: u32, member: u32, port: u32, kind: LinkKind) -> Peer {
        let switch = self.first_switch + pod * self.pod_switches.value() as u32 + member;
        Peer::Switch { switch, port: Port(port as u16), kind }
    }
}

impl Topology for FatTree {
    fn switches(&self) -> u32 {
        self.levels.iter().map(Level::switches).sum()
    }

    fn endpoints(&self) -> u32 {
        self.endpoints
    }

    fn radix(&self) -> u32 {
        self.radix
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &LINK_KINDS[..self.levels.len().min(LINK_KINDS.len())]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let ((height, pod, member), port) = (self.place(switch), u32::from(port.0));
        let level = &self.levels[height];
        let Tier { down, up, parallel } = level.ports;
        if port >= down + up {
            Peer::Unwired
        } else if port >= down {
            let (copy, parent) = ((port - down) / level.parents(), (port - down) % level.parents());
            let siblings = self.children(height + 1);
            let member = parent * level.pod_switches.value() as u32 + member;
            let port = pod % siblings * parallel + copy;
            self.levels[height + 1].peer(pod / siblings, member, port, Self::kind_above(height))
        } else if height == 0 {
            self.endpoint_at(pod, port)
        } else {
            let below = &self.levels[height - 1];
            let pod = pod * self.children(height) + port / level.parallel_down;
            if pod >= below.pods {
                return Peer::Unwired;
            }
            let (parent, member) = below.pod_switches.split(member);
            let port = below.ports.down + port % level.parallel_down * below.parents() + parent;
            below.peer(pod, member, port, Self::kind_above(height - 1))
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        let destination = self.endpoints - 1;
        FarthestPair { source: 0, destination, hops: 2 * self.meeting_level(0, destination) as u32 }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (node, rail) = self.rails.split(endpoint);
        let (unit, port) = self.leaf_ports.split(node);
        (unit * self.rails.value() as u32 + rail, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        "common_ancestor"
    }

    /// Those of a leaf, or of the leaves that share their nodes.
    fn continues_host(&self, endpoint: u32) -> bool {
        self.rails.split(endpoint).1 > 0
    }

    fn group_endpoints(&self) -> Option<u32> {
        Some((self.leaf_ports.value() * self.rails.value()) as u32)
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let lower = &self.levels[..self.levels.len() - 1];
        if lower.is_empty() {
            return Vec::new();
        }
        let list = |levels: &[Level], of: fn(&Level) -> String| {
            levels.iter().map(of).collect::<Vec<_>>().join(", ")
        };
        let taper = |level: &Level| {
            let ratio = f64::from(level.ports.down) / f64::from(level.ports.up);
            format!("{}:1", (ratio * 100.0).round() / 100.0)
        };
        let mut facts = vec![
            ("switches by level", list(&self.levels, |level| level.switches().to_string())),
            ("taper", list(lower, taper)),
        ];
        if lower.iter().any(|level| level.ports.parallel > 1) {
            facts.push(("parallel links", list(lower, |level| level.ports.parallel.to_string())));
        }
        if self.rails.value() > 1 {
            facts.push(("rails", self.rails.value().to_string()));
        }
        facts
    }

    /// Each level is a row, as wide as the others.
    fn position(&self, switch: u32) -> [f64; 2] {
        let (height, ..) = self.place(switch);
        let level = &self.levels[height];
        let across = (f64::from(switch - level.first_switch) + 0.5) / f64::from(level.switches());
        [across, 0.75 * height as f64 / self.levels.len() as f64]
    }
}
