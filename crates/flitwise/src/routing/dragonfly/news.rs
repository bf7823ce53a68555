//! Piggyback's news: which of a group's global links are saturated.

use flitwise_engine::Ticks;

use super::G;
use crate::ids::{Port, Vc, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::protocol::{Protocol, SwitchContext, SwitchHooks};
use crate::topology::{Dragonfly, Topology};

const WORD: usize = u32::BITS as usize;

/// Where a switch's notes have the bit of each global link of its group: once for requests, and
/// once for replies.
#[derive(Clone, Copy)]
pub(super) struct Board {
    members: usize,
    first_port: usize,
    /// For each member.
    words: usize,
}

impl Board {
    pub(super) fn new(topology: &Dragonfly) -> Self {
        let first_port = topology.global_ports(0).start as usize;
        let words = (topology.radix() as usize - first_port).div_ceil(WORD);
        Self { members: topology.members() as usize, first_port, words }
    }

    pub(super) fn notes(self) -> usize {
        2 * self.members * self.words
    }

    #[inline(always)]
    fn note(self, member: u32, word: usize, is_reply: bool) -> usize {
        2 * (member as usize * self.words + word) + usize::from(is_reply)
    }

    /// Whether a member's port is saturated.
    #[inline(always)]
    pub(super) fn shows(self, notes: &[u32], (member, port): (u32, Port), is_reply: bool) -> bool {
        let slot = port.index() - self.first_port;
        notes[self.note(member, slot / WORD, is_reply)] >> (slot % WORD) & 1 != 0
    }
}

#[derive(Clone)]
pub(super) struct News {
    pub(super) topology: Dragonfly,
    pub(super) board: Board,
    /// The VCs that are sensed: for all packets, or else for requests and for replies.
    pub(super) views: Vec<VcSet>,
    pub(super) factor: f64,
    pub(super) threshold: u32,
    pub(super) interval: Ticks,
    pub(super) delay: Ticks,
}

impl News {
    /// A sensor that tells VCs apart is asked for the first of each class.
    pub(super) fn views(network: &Network) -> Vec<VcSet> {
        if !network.router.senses_vcs {
            return vec![VcSet::ALL];
        }
        [Some(Vc(0)), network.vcs.first_reply_vc(G)].into_iter().flatten().map(VcSet::of).collect()
    }
}

impl Protocol for News {
    fn in_switch(&self, switch: u32) -> Option<Box<dyn SwitchHooks>> {
        let (member, news) = (self.topology.place(switch).member, self.clone());
        Some(Box::new(Reporter { news, member, next_look: Ticks::NEVER, queues: Vec::new() }))
    }
}

/// It looks only while its global links are in use, and reports only what has changed.
struct Reporter {
    news: News,
    member: u32,
    next_look: Ticks,
    /// By view and global port.
    queues: Vec<u32>,
}

impl Reporter {
    fn look_after(&mut self, now: Ticks) {
        self.next_look = self.news.interval * (now.0 / self.news.interval.0 + 1);
    }

    /// A payload is the number of a note, above its bits.
    fn pin(&self, payload: u64, notes: &mut [u32]) {
        notes[(payload >> WORD) as usize..][..3 - self.news.views.len()].fill(payload as u32);
    }
}

impl SwitchHooks for Reporter {
    fn departure(&mut self, _: &mut Packet, output: Port, switch: &mut SwitchContext) {
        if self.next_look == Ticks::NEVER && self.news.topology.is_global(output) {
            self.look_after(switch.now);
        }
    }

    fn signal(&mut self, _: u32, payload: u64, switch: &mut SwitchContext) {
        self.pin(payload, switch.notes);
    }

    fn next_timer(&self) -> Ticks {
        self.next_look
    }

    fn sense(&mut self, queue: &mut dyn FnMut(Port, VcSet) -> u32) {
        self.queues.clear();
        for &vcs in &self.news.views {
            let ports = self.news.topology.global_ports(self.member);
            self.queues.extend(ports.map(|port| queue(Port(port as u16), vcs)));
        }
    }

    fn timer(&mut self, switch: &mut SwitchContext) {
        let News { topology, board, views, factor, threshold, delay, .. } = &self.news;
        for (view, queues) in self.queues.chunks(self.queues.len() / views.len()).enumerate() {
            let mean = queues.iter().copied().map(f64::from).sum::<f64>() / queues.len() as f64;
            let is_saturated =
                |&queue: &u32| f64::from(queue) > factor * mean + f64::from(*threshold);
            for (word, queues) in queues.chunks(WORD).enumerate() {
                let bits =
                    queues.iter().rev().fold(0, |bits, it| bits << 1 | u32::from(is_saturated(it)));
                let note = board.note(self.member, word, view == 1);
                if switch.notes[note] != bits {
                    let payload = (note as u64) << WORD | u64::from(bits);
                    self.pin(payload, switch.notes);
                    for other in (0..topology.members()).filter(|&other| other != self.member) {
                        switch.tell(topology.local_port(self.member, other), *delay, payload);
                    }
                }
            }
        }
        self.next_look = Ticks::NEVER;
        if self.queues.iter().any(|&queue| queue > 0) {
            self.look_after(switch.now);
        }
    }
}
