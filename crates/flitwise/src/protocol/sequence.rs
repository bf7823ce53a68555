//! Numbering the packets of each flow, to suppress duplicates and to restore their order.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{EndpointContext, EndpointHooks, Fate, Protocol};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::stats::Event;

#[derive(Clone)]
pub(super) struct Sequence {
    /// By job.
    pub(super) ordered: Arc<[bool]>,
    /// Whether a packet, and so its acknowledgement, can arrive twice.
    pub(super) has_duplicates: bool,
    pub(super) reorder_flits: u32,
    pub(super) packet_flits: u32,
    pub(super) acks: bool,
}

impl Protocol for Sequence {
    fn in_endpoint(&self, _: u32, _: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(Numbers {
            room: self.reorder_flits,
            rules: self.clone(),
            sent: FxHashMap::default(),
            awaited: FxHashMap::default(),
            early: FxHashMap::default(),
        }))
    }
}

/// One job's packets, or their acknowledgements, between this endpoint and another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Flow {
    peer: u32,
    job: u8,
    is_data: bool,
}

struct Numbers {
    rules: Sequence,
    /// Free flits of the reorder buffer, which all flows share.
    room: u32,
    /// The next number to give.
    sent: FxHashMap<Flow, u32>,
    /// The first number that has not come.
    awaited: FxHashMap<Flow, u32>,
    /// The numbers beyond it that have, each with its packet if that waits for its turn.
    early: FxHashMap<(Flow, u32), Option<Packet>>,
}

impl Numbers {
    fn must_keep_order(&self, packet: &Packet) -> bool {
        packet.is_data() && self.rules.ordered[usize::from(packet.job)]
    }

    fn is_numbered(&self, packet: &Packet) -> bool {
        self.must_keep_order(packet)
            || self.rules.has_duplicates && (packet.is_data() || packet.is_positive_ack())
    }

    /// Takes a packet out of the hands of the later protocols, and so answers it in their place.
    fn keep(&self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if self.rules.acks && packet.is_data() {
            endpoint.send(packet.answer(Flags::ACK));
        }
        Fate::Keep
    }

    fn take_early(
        &mut self,
        flow: Flow,
        lead: u32,
        packet: &Packet,
        endpoint: &mut EndpointContext,
    ) -> Fate {
        let waits = self.must_keep_order(packet);
        if waits && self.room < packet.flits.into() {
            // Each waits for those that it is ahead of, so that they come again in order.
            endpoint.send(packet.refusal(lead.saturating_mul(self.rules.packet_flits)));
            return Fate::Drop;
        }
        endpoint.count(Event::Reordered, packet);
        self.early.insert((flow, packet.sequence), waits.then_some(*packet));
        if !waits {
            return Fate::Pass;
        }
        self.room -= u32::from(packet.flits);
        self.keep(packet, endpoint)
    }
}

impl EndpointHooks for Numbers {
    fn departure(&mut self, packet: &mut Packet, _: &mut EndpointContext) {
        if packet.is_data() && self.is_numbered(packet) && !packet.flags.has(Flags::RESENT) {
            let flow = Flow { peer: packet.destination, job: packet.job, is_data: true };
            let next = self.sent.entry(flow).or_default();
            packet.sequence = std::mem::replace(next, next.wrapping_add(1));
        }
    }

    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if !self.is_numbered(packet) {
            return Fate::Pass;
        }
        let flow = Flow { peer: packet.source, job: packet.job, is_data: packet.is_data() };
        let awaited = self.awaited.entry(flow).or_default();
        let lead = packet.sequence.wrapping_sub(*awaited).cast_signed();
        if lead > 0 && !self.early.contains_key(&(flow, packet.sequence)) {
            return self.take_early(flow, lead.cast_unsigned(), packet, endpoint);
        }
        if lead != 0 {
            // The first acknowledgement may be what was lost.
            endpoint.count(Event::Duplicate, packet);
            return self.keep(packet, endpoint);
        }
        loop {
            *awaited = awaited.wrapping_add(1);
            let Some(early) = self.early.remove(&(flow, *awaited)) else { return Fate::Pass };
            if let Some(waiting) = early {
                self.room += u32::from(waiting.flits);
                endpoint.release(waiting);
            }
        }
    }
}
