//! Holding back the requests for whose replies there is no room.

use std::collections::VecDeque;

use crate::ids::VcSet;
use crate::network::Network;
use crate::packet::Packet;
use crate::train::Train;

/// A train that is held keeps its credits, and so do all that follow it on its VC.
pub(super) struct Intake {
    capacity: u32,
    /// Packets of requests that have been let in and have not arrived. Each may call for a reply.
    awaited: u32,
    held: VecDeque<(Train, Option<Packet>)>,
    blocked: VcSet,
}

impl Intake {
    pub(super) fn new(capacity: u32) -> Self {
        Self { capacity, awaited: 0, held: VecDeque::new(), blocked: VcSet::default() }
    }

    /// Whether a train may come in while so many `replies` wait. If not, it is held.
    pub(super) fn admits(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        replies: u32,
        network: &Network,
    ) -> bool {
        let is_request = header.is_some_and(|packet| network.is_request(packet));
        if self.blocked.contains(train.vc) || (is_request && !self.has_room(replies)) {
            self.blocked.set(train.vc, true);
            self.held.push_back((*train, header.copied()));
            return false;
        }
        self.awaited += u32::from(is_request);
        true
    }

    fn has_room(&self, replies: u32) -> bool {
        self.awaited + replies < self.capacity
    }

    /// A packet that it has let in has arrived.
    pub(super) fn count_arrival(&mut self, packet: &Packet, network: &Network) {
        self.awaited -= u32::from(network.is_request(packet));
    }

    /// Lets in what has room by now, oldest first.
    pub(super) fn release(
        &mut self,
        replies: u32,
        network: &Network,
        mut enter: impl FnMut(Train, Option<Packet>),
    ) {
        if !self.has_room(replies) {
            return;
        }
        self.blocked = VcSet::default();
        for _ in 0..self.held.len() {
            let (train, header) = self.held.pop_front().expect("they were counted");
            if self.admits(&train, header.as_ref(), replies, network) {
                enter(train, header);
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.held.is_empty() && self.awaited == 0
    }
}
