//! Numbering the packets of each flow, to suppress duplicates and to restore their order.

use rustc_hash::FxHashMap;

use super::{EndpointContext, EndpointHooks, Fate, Protocol};
use crate::ids::TrafficClass;
use crate::network::{Network, Order};
use crate::packet::{Flags, Packet};
use crate::stats::Event;

/// Numbers wrap. They begin just before that, so that every run passes it and no fault can hide there.
pub(super) const FIRST_NUMBER: u32 = u32::MAX - 3;

#[derive(Clone)]
pub(crate) struct Sequence {
    pub(crate) order: Order,
    /// Whether a packet, and so its acknowledgement, can arrive twice.
    pub(crate) has_duplicates: bool,
    pub(crate) reorder_flits: u32,
    pub(crate) acks: bool,
}

impl Protocol for Sequence {
    fn in_endpoint(&self, _: u32, _: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(Numbers {
            room: self.reorder_flits,
            longest: vec![1; self.order.by_job.len()].into(),
            rules: self.clone(),
            sent: FxHashMap::default(),
            awaited: FxHashMap::default(),
            early: FxHashMap::default(),
        }))
    }
}

/// One job's packets in one class, or their acknowledgements, between this endpoint and another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Flow {
    peer: u32,
    job: u8,
    class: TrafficClass,
    is_data: bool,
}

struct Numbers {
    rules: Sequence,
    /// Free flits of the reorder buffer, which all flows share.
    room: u32,
    /// By job, the flits of the longest packet that has come.
    longest: Box<[u16]>,
    /// The next number to give.
    sent: FxHashMap<Flow, u32>,
    /// The first number that has not come.
    awaited: FxHashMap<Flow, u32>,
    /// The numbers beyond it that have, each with its packet if that waits for its turn.
    early: FxHashMap<(Flow, u32), Option<Packet>>,
}

impl Numbers {
    fn is_numbered(&self, packet: &Packet) -> bool {
        self.rules.order.binds(packet)
            || self.rules.has_duplicates && (packet.is_data() || packet.is_positive_ack())
    }

    /// What becomes of a numbered packet. Those of ordered jobs are kept, and released in turn.
    fn take(&mut self, flow: Flow, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        let (is_ordered, key) = (self.rules.order.binds(packet), (flow, packet.sequence));
        let awaited = self.awaited.entry(flow).or_insert(FIRST_NUMBER);
        let lead = packet.sequence.wrapping_sub(*awaited).cast_signed();
        if lead < 0 || lead > 0 && self.early.contains_key(&key) {
            endpoint.count(Event::Duplicate, packet);
            return Fate::Keep;
        } else if lead > 0 {
            if is_ordered {
                let flits = u32::from(packet.flits);
                // A packet that is far ahead would take the room of those that must come first.
                let is_near =
                    flits.saturating_mul(lead.cast_unsigned()) <= self.rules.reorder_flits;
                if !is_near || flits > self.room {
                    return Fate::Drop;
                }
                self.room -= flits;
            }
            endpoint.count(Event::Reordered, packet);
            self.early.insert(key, is_ordered.then_some(*packet));
        } else {
            if is_ordered {
                endpoint.release(*packet);
            }
            *awaited = awaited.wrapping_add(1);
            while let Some(early) = self.early.remove(&(flow, *awaited)) {
                *awaited = awaited.wrapping_add(1);
                if let Some(waiting) = early {
                    self.room += u32::from(waiting.flits);
                    endpoint.release(waiting);
                }
            }
        }
        if is_ordered { Fate::Keep } else { Fate::Pass }
    }
}

impl EndpointHooks for Numbers {
    fn departure(&mut self, packet: &mut Packet, _: &mut EndpointContext) {
        if packet.is_data() && self.is_numbered(packet) && !packet.flags.has(Flags::RESENT) {
            let flow = Flow {
                peer: packet.destination,
                job: packet.job,
                class: packet.class(),
                is_data: true,
            };
            let next = self.sent.entry(flow).or_insert(FIRST_NUMBER);
            packet.sequence = std::mem::replace(next, next.wrapping_add(1));
        }
    }

    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if !self.is_numbered(packet) {
            return Fate::Pass;
        }
        let flow = Flow {
            peer: packet.source,
            job: packet.job,
            class: packet.class(),
            is_data: packet.is_data(),
        };
        let fate = self.take(flow, packet, endpoint);
        // The later protocols will not answer it, and a duplicate's first answer may be lost.
        if fate != Fate::Pass && packet.is_data() && self.rules.acks {
            let mut answer =
                if fate == Fate::Drop { packet.refusal() } else { packet.answer(Flags::ACK) };
            if self.rules.order.binds(packet) && self.rules.reorder_flits < u32::MAX {
                let longest = &mut self.longest[usize::from(packet.job)];
                *longest = packet.flits.max(*longest);
                answer.flags.insert(Flags::LIMIT);
                answer.scratch =
                    self.awaited[&flow].wrapping_add(1 + self.room / u32::from(*longest));
            }
            endpoint.send(answer);
        }
        fate
    }
}
