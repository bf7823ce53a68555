//! The channel dependency graph (Dally and Seitz, 1987), with escape channels (Duato, 1996).
//!
//! A channel is a link with a class of its VCs. One depends on another if a packet that
//! has come by the first may wait for the second. A hop that needs room is never waited for where
//! there is an escape, and takes the whole packet out of the channel before it; so nothing depends
//! on it, and only cycles of escapes count.

use flitwise_engine::Bits;
use petgraph::graphmap::DiGraphMap;

use super::deadlock::{buffer_name, find_cycle};
use super::walk::{Walk, classes};
use crate::ids::{LinkKind, Port, VcSet};
use crate::link::LinkSpec;
use crate::network::Network;
use crate::switch::SwitchDesign;
use crate::topology::Peer;

/// The most words of dependencies, and the most dependencies that are searched for a cycle.
const MOST_WORDS: usize = 1 << 24;
const MOST_DEPENDENCIES: usize = 1 << 23;

pub(super) struct Dependencies<'a> {
    network: &'a Network,
    classes: usize,
    /// The channels that leave a switch, and the words of a set of them.
    channels: usize,
    words: usize,
    /// For each channel, the set of those at its far end that it depends on.
    onwards: Vec<u64>,
    /// For each place of a walk, the set of those that it waits for.
    awaited: Vec<u64>,
}

impl<'a> Dependencies<'a> {
    /// None if the network is too large.
    pub(super) fn new(network: &'a Network) -> Option<Self> {
        let (topology, classes) = (&network.topology, classes(network));
        let channels = topology.radix() as usize * classes;
        let words = channels.div_ceil(64);
        let all = topology.switches() as usize * channels * words;
        (all <= MOST_WORDS).then(|| Self {
            network,
            classes,
            channels,
            words,
            onwards: vec![0; all],
            awaited: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, walk: &Walk) {
        let (classes, words) = (self.classes, self.words);
        let channel = |port: Port, class: u8| port.index() * classes + usize::from(class);
        self.awaited.clear();
        self.awaited.resize(walk.places.len() * words, 0);
        for place in 0..walk.places.len() {
            for hop in walk.hops_from(place).iter().filter(|hop| hop.is_awaited) {
                let bit = channel(hop.port, hop.class);
                self.awaited[place * words + bit / 64] |= 1 << (bit % 64);
            }
        }
        for (index, place) in walk.places.iter().enumerate() {
            for hop in walk.hops_from(index) {
                let from = place.switch as usize * self.channels + channel(hop.port, hop.class);
                let awaited = &self.awaited[hop.to as usize * words..][..words];
                let onwards = self.onwards[from * words..].iter_mut();
                onwards.zip(awaited).for_each(|(known, more)| *known |= more);
            }
        }
    }

    pub(super) fn count(&self) -> usize {
        self.onwards.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The buffers of a cycle, or none if there is no cycle. None if there are too many to search.
    pub(super) fn cycle(
        &self,
        class_vcs: &[VcSet],
        design: &dyn SwitchDesign,
    ) -> Option<Vec<String>> {
        if self.count() > MOST_DEPENDENCIES {
            return None;
        }
        let rivals_on = |link: &LinkSpec| -> Vec<_> {
            (0..self.classes)
                .map(|class| self.rivals(link.kind, class, class_vcs, design))
                .collect()
        };
        let rivals: Vec<_> = self.network.links.iter().map(rivals_on).collect();
        let mut graph = DiGraphMap::<usize, ()>::new();
        for (at, &word) in self.onwards.iter().enumerate().filter(|(_, word)| **word != 0) {
            let from = at / self.words;
            let there = self.far_end(from).0;
            for awaited in Bits(word).map(|bit| at % self.words * 64 + bit) {
                let (port, class) = (Port((awaited / self.classes) as u16), awaited % self.classes);
                let first = there as usize * self.channels + awaited - class;
                for rival in &rivals[self.network.link_at(there, port).kind.index()][class] {
                    graph.add_edge(from, first + rival, ());
                }
            }
        }
        let name = |channel: usize| {
            let (switch, port) = self.far_end(channel);
            let vc = class_vcs[channel % self.classes].iter().next().unwrap_or_default();
            buffer_name(self.network, (switch, port, vc))
        };
        Some(find_cycle(&graph).into_iter().map(name).collect())
    }

    /// The classes whose packets can fill the room that those of `class` wait for: they have a VC in
    /// common, or share a buffer that reserves too little for each VC.
    fn rivals(
        &self,
        kind: LinkKind,
        class: usize,
        class_vcs: &[VcSet],
        design: &dyn SwitchDesign,
    ) -> Vec<usize> {
        let network = self.network;
        let least = network.least_room();
        let can_starve = design.input_buffer(kind).reserved < least;
        let is_on_link = |other: usize| match network.router.selection {
            Some(_) => other < network.link(kind).vcs as usize,
            None => network.reference_path[other].kind == kind,
        };
        let is_rival = |&other: &usize| {
            is_on_link(other) && (can_starve || class_vcs[other].0 & class_vcs[class].0 != 0)
        };
        (0..self.classes).filter(is_rival).collect()
    }

    fn far_end(&self, channel: usize) -> (u32, Port) {
        let port = Port((channel % self.channels / self.classes) as u16);
        match self.network.topology.peer((channel / self.channels) as u32, port) {
            Peer::Switch { switch, port, .. } => (switch, port),
            _ => unreachable!("a walk takes only links between switches"),
        }
    }
}
