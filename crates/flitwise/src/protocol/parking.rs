//! Packets that a full reorder buffer has refused. Sent again at once they would crowd out the one
//! for which it waits, so each is parked until its destination expects to have room for it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::sequence::FIRST_NUMBER;
use crate::packet::{Packet, PacketId};

struct Flow {
    /// The highest limit that an answer has named.
    limit: u32,
    /// In the order of their numbers.
    parked: VecDeque<(u32, PacketId)>,
}

impl Default for Flow {
    fn default() -> Self {
        Self { limit: FIRST_NUMBER, parked: VecDeque::new() }
    }
}

/// By source, destination and job.
#[derive(Default)]
pub(super) struct Parking(FxHashMap<((u32, u32), u8), Flow>);

/// Numbers wrap.
fn precedes(number: u32, other: u32) -> bool {
    number.wrapping_sub(other).cast_signed() < 0
}

impl Parking {
    /// Takes the limit in an answer, and yields the packets that may now be sent.
    pub(super) fn raise_limit(&mut self, answer: &Packet) -> impl Iterator<Item = PacketId> {
        let flow = self.0.entry((answer.flow(), answer.job)).or_default();
        if precedes(flow.limit, answer.scratch) {
            flow.limit = answer.scratch;
        }
        let ready = flow.parked.partition_point(|&(number, _)| precedes(number, flow.limit));
        flow.parked.drain(..ready).map(|(_, id)| id)
    }

    /// Parks the packet of a refusal, unless it may be sent already. Returns whether it has.
    pub(super) fn park(&mut self, refusal: &Packet) -> bool {
        let flow = self.0.entry((refusal.flow(), refusal.job)).or_default();
        let must_wait = !precedes(refusal.sequence, flow.limit);
        if must_wait {
            let at = flow.parked.partition_point(|&(number, _)| precedes(number, refusal.sequence));
            flow.parked.insert(at, (refusal.sequence, refusal.id()));
        }
        must_wait
    }
}
