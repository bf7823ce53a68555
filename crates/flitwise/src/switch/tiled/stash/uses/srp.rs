//! The Speculative Reservation Protocol (Jiang, Becker, Michelogiannakis and Dally, HPCA 2012), run
//! from the stash: the first switch acts for the source, and the last for the destination.

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

use super::custody::Custody;
use super::schedule::{OVERHEAD, Schedule};
use crate::ids::Port;
use crate::packet::{Flags, Packet, PacketId};
use crate::protocol::Outcome;
use crate::settings::{ConfigError, Size, Time};
use crate::switch::stash::{
    Access, Blocked, Handling, Host, Inlet, Location, Needs, Relief, StashUse, StashUseModel,
};
use crate::units::Units;

/// Speculative reservation: each chunk of a message asks its destination for a time, and meanwhile
/// sets off on VCs of low priority. What is dropped or left waits in the first switch's stash for
/// that time. It includes `retransmission`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// A speculative packet is dropped when it has spent this long in switches.
    expiry: Time,
    /// Shorter messages make no reservation.
    bypass: Size,
    /// The most that one reservation covers, rounded down to whole packets; at least one.
    chunk: Size,
    /// The time that is reserved for a chunk, as a multiple of what it needs.
    overhead: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            expiry: Time::literal("600 cycles"),
            bypass: Size::literal("128 flits"),
            chunk: Size::literal("256 flits"),
            overhead: OVERHEAD,
        }
    }
}

crate::register!(dyn StashUseModel, "srp", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs {
            custody: true,
            speculative_vcs: true,
            all_arrivals: true,
            blocked: true,
            collectives: false,
        }
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        let units = host.network.units;
        Ok(Box::new(Srp {
            units,
            by_job: host.network.units_by_job(),
            expiry: units.duration("expiry", &self.expiry)?.min(units.cycle * (1 << 30)),
            bypass: units.at_least("bypass", &self.bypass, 0)?,
            chunk_packets: (units.at_least("chunk", &self.chunk, 1)? / units.packet_flits).max(1),
            chunks: FxHashMap::default(),
            flows: FxHashMap::default(),
            schedule: Schedule::new(host, self.overhead)?,
            custody: Custody::new(host),
        }))
    }
}

struct Chunk {
    /// Flits that have not been acknowledged.
    open_flits: u32,
    speculates: bool,
    /// Once it is granted, the time for its next packet.
    next_slot: Option<Ticks>,
    /// The packets that are held until then, each with its flits.
    waiting: Vec<(PacketId, u16)>,
}

#[derive(Default)]
struct Flow {
    chunks: u32,
    /// The start of its latest grant. No chunk speculates while an earlier one has to wait.
    deferred_until: Ticks,
}

struct Srp {
    units: Units,
    by_job: Arc<[Units]>,
    expiry: Ticks,
    bypass: u32,
    chunk_packets: u32,
    /// By their first packet.
    chunks: FxHashMap<PacketId, Chunk>,
    /// Those with an open chunk, by source and destination.
    flows: FxHashMap<(u32, u32), Flow>,
    schedule: Schedule,
    custody: Custody,
}

impl Srp {
    fn chunk_of(&self, id: PacketId) -> PacketId {
        PacketId { index: id.index - id.index % self.chunk_packets, ..id }
    }

    /// Opens the chunk of a packet from an endpoint and asks for its time, unless that is done
    /// already or the message is short.
    fn reserve(&mut self, packet: &Packet, port: Port, stash: &mut Access) {
        let framed = &self.by_job[usize::from(packet.job)];
        let (key, full) =
            (self.chunk_of(packet.id()), framed.flits_of(framed.packet_bytes().into()));
        let message_flits = u64::from(packet.index) * full + u64::from(packet.scratch);
        if message_flits < self.bypass.into() || self.chunks.contains_key(&key) {
            return;
        }
        let flits =
            (message_flits - u64::from(key.index) * full).min(u64::from(self.chunk_packets) * full);
        let flow = self.flows.entry(packet.flow()).or_default();
        flow.chunks += 1;
        let (open_flits, speculates) = (flits as u32, flow.deferred_until <= stash.now);
        self.chunks
            .insert(key, Chunk { open_flits, speculates, next_slot: None, waiting: Vec::new() });
        stash
            .send(port, Packet { flits: 1, scratch: open_flits, flags: Flags::REQUEST, ..*packet });
    }

    /// Sends a held packet in its chunk's time, as fast as its destination's link can take it.
    fn pace(&mut self, id: PacketId, flits: u16, stash: &mut Access) {
        let Some(chunk) = self.chunks.get_mut(&self.chunk_of(id)) else {
            return self.custody.send_at(id, stash.now, stash);
        };
        chunk.speculates = false;
        if let Some(next_slot) = &mut chunk.next_slot {
            let slot = stash.now.max(*next_slot);
            *next_slot = slot + self.units.cycle * flits.into();
            self.custody.send_at(id, slot, stash);
        } else {
            chunk.waiting.push((id, flits));
            // The request or the grant may be lost.
            self.custody.await_answer(id, stash);
        }
    }

    fn take_grant(&mut self, grant: &Packet, stash: &mut Access) {
        let Some(chunk) = self.chunks.get_mut(&self.chunk_of(grant.id())) else { return };
        let start = self.schedule.start(grant);
        (chunk.speculates, chunk.next_slot) = (false, Some(start));
        self.flows.entry(grant.flow()).and_modify(|flow| flow.deferred_until = start);
        for (id, flits) in std::mem::take(&mut chunk.waiting) {
            self.pace(id, flits, stash);
        }
    }

    fn strike_off(&mut self, ack: &Packet, flits: u16) {
        let key = self.chunk_of(ack.id());
        let Some(chunk) = self.chunks.get_mut(&key) else { return };
        chunk.open_flits -= u32::from(flits);
        if chunk.open_flits == 0 {
            self.chunks.remove(&key);
            let flow = self.flows.entry(ack.flow()).or_default();
            flow.chunks -= 1;
            if flow.chunks == 0 {
                self.flows.remove(&ack.flow());
            }
        }
    }

    /// A speculative packet's scratch space holds the cycle in which it expires, which may wrap.
    fn cycle_of(&self, time: Ticks) -> u32 {
        (time.0 / self.units.cycle.0) as u32
    }

    /// Refuses a speculative packet that has expired, or else says when it will.
    fn check_expiry(&self, packet: &Packet, inlet: Inlet, stash: &mut Access) -> Relief {
        let left = packet.scratch.wrapping_sub(self.cycle_of(stash.now)).cast_signed();
        if !packet.flags.has(Flags::SPECULATIVE) || !packet.is_intact() {
            Relief::NoneUntil(Ticks::NEVER)
        } else if left > 0 {
            Relief::NoneUntil(stash.now + self.units.cycle * (left as u64 - 1))
        } else {
            stash.send(inlet.port, packet.refusal());
            Relief::Drop
        }
    }
}

impl StashUse for Srp {
    /// A source whose packets wait for a hotspot must not fill its neighbours' part of the pool.
    fn admits(&self, _: &Packet, port: Port) -> bool {
        self.custody.is_within_share(port)
    }

    fn arrival(&mut self, packet: &mut Packet, inlet: Inlet, stash: &mut Access) -> Handling {
        if !inlet.is_end_port {
            // Time on links is no queueing.
            packet.scratch = packet.scratch.wrapping_add(self.cycle_of(stash.flight(inlet.port)));
            let has_expired = self.check_expiry(packet, inlet, stash) == Relief::Drop;
            return if has_expired { Handling::Drop } else { Handling::Pass };
        }
        self.reserve(packet, inlet.port, stash);
        match self.chunks.get(&self.chunk_of(packet.id())) {
            Some(Chunk { speculates: true, .. }) => packet.flags.insert(Flags::SPECULATIVE),
            Some(chunk) if chunk.next_slot.is_none_or(|slot| slot > stash.now) => {
                return Handling::Hold;
            }
            _ => {}
        }
        Handling::Copy
    }

    fn blocked(&mut self, blocked: &Blocked, stash: &mut Access) -> Relief {
        self.check_expiry(blocked.packet, blocked.inlet, stash)
    }

    fn taken(&mut self, packet: &mut Packet, location: Location, stash: &mut Access) {
        let is_copy = stash.is_copy(location);
        self.custody.take(location, is_copy, stash);
        if is_copy {
            packet.scratch = self.cycle_of(stash.now + self.expiry);
        } else {
            self.pace(packet.id(), packet.flits, stash);
        }
    }

    fn control(&mut self, packet: &Packet, port: Port, stash: &mut Access) {
        if packet.flags.has(Flags::REQUEST) {
            let grant =
                self.schedule.grant(port, packet.scratch, packet.answer(Flags::GRANT), stash.now);
            return stash.send(port, grant);
        } else if packet.flags.has(Flags::GRANT) {
            return self.take_grant(packet, stash);
        }
        let flits = self.by_job[usize::from(packet.job)].flits_of(packet.bytes.into()) as u16;
        match self.custody.answer(packet, stash) {
            Some(Outcome::Resend(id)) => self.pace(id, flits, stash),
            Some(Outcome::Arrived(_)) => self.strike_off(packet, flits),
            _ => {}
        }
    }

    fn retrieved(&mut self, location: Location, stash: &mut Access) {
        self.custody.retrieved(location, stash);
    }

    fn next_timer(&self) -> Ticks {
        self.custody.next_timer()
    }

    fn timer(&mut self, stash: &mut Access) {
        self.custody.timer(stash);
    }
}
