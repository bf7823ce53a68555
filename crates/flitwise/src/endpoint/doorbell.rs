//! A NIC's side of the programs on its node: what they have posted, and the news for them.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::send_queues::Pending;
use crate::host::Address;
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::protocol::Outgoing;

#[derive(Clone, Copy, Debug)]
pub(crate) enum News {
    /// The last packet has been cut of the message that a rank's step awaits.
    Left(Address, u32),
    /// The message with this source and number has arrived.
    Arrived(u32, u32),
    /// A result has come for a rank, on a tree.
    Combined(Address, u32),
}

#[derive(Default)]
pub(super) struct Doorbell {
    /// Messages that have not been queued yet.
    pub(super) posted: VecDeque<Pending>,
    /// They go ahead of all messages, so that none holds up the leave to send another.
    pub(super) handshakes: VecDeque<Pending>,
    /// By a message's number.
    pub(super) awaited: FxHashMap<u32, (Address, u32)>,
    pub(super) news: Vec<News>,
}

impl Doorbell {
    /// The packet of the oldest handshake that is admitted.
    pub(super) fn next_handshake(
        &mut self,
        source: u32,
        network: &Network,
        admits: &mut dyn FnMut(Outgoing) -> bool,
    ) -> Option<Packet> {
        let position = self.handshakes.iter().position(|it| admits(it.next(network)))?;
        let mut packet = self.handshakes.remove(position)?.cut(source, network);
        packet.flags.insert(Flags::HANDSHAKE);
        Some(packet)
    }

    /// The last packet of a message has been cut.
    #[inline(never)]
    pub(super) fn count_departure(&mut self, number: u32) {
        self.news.extend(self.awaited.remove(&number).map(|(rank, step)| News::Left(rank, step)));
    }
}
