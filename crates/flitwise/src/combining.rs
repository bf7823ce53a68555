//! Collectives in the network: a tree of the switches on which a group's ranks hang, and the packets
//! that pass along it. A packet for a switch is addressed to one of its endpoints, and routed as
//! any other.

use std::collections::BTreeMap;

use flitwise_engine::Ticks;

use crate::packet::{Flags, Packet};
use crate::topology::Topology;
use crate::units::Units;

/// A switch adopts the next so many less one at each level of its tree.
const RADIX: usize = 8;

/// One packet's worth of a collective's data.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) job: u8,
    pub(crate) tree: u32,
    pub(crate) instance: u32,
    pub(crate) index: u32,
    pub(crate) bytes: u64,
}

/// Where such a packet goes. It has this in place of a number in its flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leg {
    /// A contribution, to a vertex.
    Up(u32),
    /// A result, to a vertex.
    Down(u32),
    /// A result, to a rank.
    Home(u32),
}

impl Leg {
    pub(crate) fn of(packet: &Packet) -> Self {
        [Self::Up, Self::Down, Self::Home][packet.sequence as usize % 4](packet.sequence / 4)
    }

    fn code(self) -> u32 {
        match self {
            Self::Up(vertex) => 4 * vertex,
            Self::Down(vertex) => 4 * vertex + 1,
            Self::Home(rank) => 4 * rank + 2,
        }
    }
}

#[derive(Debug)]
struct Vertex {
    switch: u32,
    parent: Option<u32>,
    children: Vec<u32>,
    /// Its own ranks, each with its endpoint. The first endpoint stands for the switch.
    members: Vec<(u32, u32)>,
}

#[derive(Debug)]
pub(crate) struct Tree {
    vertices: Vec<Vertex>,
    /// By position in the group, a member's endpoint and vertex.
    leaves: Vec<(u32, u32)>,
    /// The most segments of a rank whose result has not come back.
    pub(crate) window: u32,
}

impl Tree {
    /// `members` are each a rank and its endpoint. The switches of each of the topology's groups
    /// combine first, so that few packets leave it.
    pub(crate) fn new(members: &[(u32, u32)], topology: &dyn Topology) -> Self {
        let mut by_switch = BTreeMap::<u32, Vec<_>>::new();
        for &member in members {
            by_switch.entry(topology.attachment(member.1).0).or_default().push(member);
        }
        let vertex =
            |(switch, members)| Vertex { switch, parent: None, children: Vec::new(), members };
        let vertices: Vec<_> = by_switch.into_iter().map(vertex).collect();
        let leaf = |&(_, endpoint): &(u32, u32)| {
            let switch = topology.attachment(endpoint).0;
            (endpoint, vertices.partition_point(|it| it.switch < switch) as u32)
        };
        let size = topology.group_endpoints().unwrap_or(u32::MAX);
        let groups: Vec<_> =
            (0..).zip(&vertices).map(|(nth, it)| (nth, it.members[0].1 / size)).collect();
        let mut tree = Self { leaves: members.iter().map(leaf).collect(), vertices, window: 1 };
        let of_group = |group: &[(u32, u32)]| tree.join(group.iter().map(|it| it.0).collect());
        let leaders = groups.chunk_by(|a, b| a.1 == b.1).map(of_group).collect();
        tree.join(leaders);
        tree
    }

    /// Makes one tree of some vertices, and returns its root.
    fn join(&mut self, mut level: Vec<u32>) -> u32 {
        while level.len() > 1 {
            for family in level.chunks(RADIX) {
                self.vertices[family[0] as usize].children.extend(&family[1..]);
                family[1..]
                    .iter()
                    .for_each(|&it| self.vertices[it as usize].parent = Some(family[0]));
            }
            level = level.into_iter().step_by(RADIX).collect();
        }
        level[0]
    }

    pub(crate) fn switches(&self) -> impl Iterator<Item = u32> {
        self.vertices.iter().map(|vertex| vertex.switch)
    }

    fn address(&self, vertex: u32) -> u32 {
        self.vertices[vertex as usize].members[0].1
    }

    /// The packet in which the member at a position sends a segment.
    pub(crate) fn contribution(
        &self,
        segment: Segment,
        position: u32,
        now: Ticks,
        units: &Units,
    ) -> Packet {
        let (source, vertex) = self.leaves[position as usize];
        Packet {
            created: now,
            source,
            destination: self.address(vertex),
            job: segment.job,
            scratch: segment.tree,
            message: Packet::message_number(segment.instance, Default::default()),
            index: segment.index,
            bytes: segment.bytes as u32,
            flits: units.flits_of(segment.bytes) as u16,
            sequence: Leg::Up(vertex).code(),
            flags: Flags::COLLECTIVE,
            ..Packet::default()
        }
    }

    /// How many contributions make a vertex's partial result whole.
    pub(crate) fn inputs(&self, vertex: u32) -> usize {
        let Vertex { children, members, .. } = &self.vertices[vertex as usize];
        children.len() + members.len()
    }

    /// The packets that a whole partial result, or a result, becomes. Those with far to go are first.
    pub(crate) fn onward(&self, packet: &Packet) -> Vec<Packet> {
        let leg @ (Leg::Up(at) | Leg::Down(at) | Leg::Home(at)) = Leg::of(packet);
        let (vertex, source) = (&self.vertices[at as usize], self.address(at));
        let to = |leg: Leg, destination| Packet {
            source,
            destination,
            sequence: leg.code(),
            flits: packet.flits,
            ..packet.answer(Flags::COLLECTIVE)
        };
        if let (Leg::Up(_), Some(parent)) = (leg, vertex.parent) {
            return vec![to(Leg::Up(parent), self.address(parent))];
        }
        let down = vertex.children.iter().rev().map(|&it| to(Leg::Down(it), self.address(it)));
        down.chain(vertex.members.iter().map(|&(rank, it)| to(Leg::Home(rank), it))).collect()
    }
}
