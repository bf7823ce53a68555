//! Packets.

use std::ops::BitOr;

use flitwise_engine::Ticks;

use crate::ids::{MAX_CLASSES, TrafficClass};
use crate::trail::Trail;

/// One-bit facts about a packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u16);

impl Flags {
    /// Made by a protocol: it belongs to no message and counts towards no job's load.
    pub const CONTROL: Self = Self(1);
    /// Acknowledges a packet.
    pub const ACK: Self = Self(1 << 1);
    /// With [`ACK`](Self::ACK): the packet must be sent again.
    pub const NEGATIVE: Self = Self(1 << 2);
    /// With [`NEGATIVE`](Self::NEGATIVE): the packet was sound but found no room, which does not
    /// count towards its retry limit.
    pub const REFUSED: Self = Self(1 << 3);
    /// It has passed a congested input. An answer carries the mark back.
    pub const MARKED: Self = Self(1 << 4);
    /// It may be dropped where it meets congestion.
    pub const SPECULATIVE: Self = Self(1 << 5);
    /// Asks for time on its destination's link.
    pub const REQUEST: Self = Self(1 << 6);
    /// Says when its destination may send.
    pub const GRANT: Self = Self(1 << 7);
    /// It is not the copy that first set off. An answer carries this back.
    pub const RESENT: Self = Self(1 << 8);
    /// The last packet of its message. An answer carries this back.
    pub(crate) const LAST: Self = Self(1 << 9);
    /// It left its source while the run was measuring. An answer carries this back.
    pub(crate) const MEASURED: Self = Self(1 << 10);
    /// Its destination will find it damaged.
    pub(crate) const CORRUPT: Self = Self(1 << 11);
    /// It vanishes at the end of its next link.
    pub(crate) const LOST: Self = Self(1 << 12);
    /// An answer whose scratch space holds the first number of its flow that would find no room.
    pub(crate) const LIMIT: Self = Self(1 << 13);
    /// Part of a reply, which has VCs of its own unless the config shares them.
    pub const REPLY: Self = Self(1 << 14);
    /// It only says something about a program's message, and does not count as one.
    pub(crate) const HANDSHAKE: Self = Self(1 << 15);
    /// A contribution to a collective in the network, or its result.
    pub(crate) const COLLECTIVE: Self = Self(Self::CONTROL.0 | Self::HANDSHAKE.0);

    /// Whether all of `flags` are set.
    #[inline]
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }

    /// Sets `flags`.
    #[inline]
    pub fn insert(&mut self, flags: Self) {
        self.0 |= flags.0;
    }

    /// Clears `flags`.
    #[inline]
    pub fn remove(&mut self, flags: Self) {
        self.0 &= !flags.0;
    }

    #[inline]
    fn among(self, flags: Self) -> Self {
        Self(self.0 & flags.0)
    }
}

impl BitOr for Flags {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// What tells a data packet from all others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PacketId {
    /// The endpoint that numbered its message: the sender, or for a reply the one that asked.
    pub source: u32,
    /// Its message's number.
    pub message: u32,
    /// Its place in that message.
    pub index: u32,
}

/// A packet's header, which travels by value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packet {
    /// When its message was ready to be sent.
    pub created: Ticks,
    /// When its head first left the source.
    pub injected: Ticks,
    pub(crate) trail: Trail,
    /// The sending endpoint.
    pub source: u32,
    /// The receiving endpoint.
    pub destination: u32,
    /// Its message's number among those of the source, below 2²⁸. Above that lie its class, and in
    /// the highest bit whether it is a reply, which has its request's number.
    pub message: u32,
    /// Its place in that message.
    pub index: u32,
    /// The payload that it carries.
    pub bytes: u32,
    /// Free for protocols to use. It starts as the flits of its message from this packet on, and
    /// an answer carries it back.
    pub scratch: u32,
    pub(crate) route_state: u32,
    /// Its number in its flow, where flows are numbered.
    pub(crate) sequence: u32,
    /// Its length.
    pub flits: u16,
    pub(crate) switches_passed: u16,
    /// One-bit facts.
    pub flags: Flags,
    /// One more than its last step, and zero before the first: an `Option` would not fit.
    pub(crate) steps: u8,
    pub(crate) job: u8,
}

impl Packet {
    /// The bit that turns a request's number into its reply's.
    pub(crate) const REPLY_NUMBER: u32 = 1 << 31;

    const CLASS_SHIFT: u32 = 28;
    const CLASS_BITS: u32 = (MAX_CLASSES as u32 - 1) << Self::CLASS_SHIFT;

    /// The number of a source's `nth` message. The header has no other room for the class, and in
    /// the number it passes to replies, answers and copies by itself.
    #[inline(always)]
    pub(crate) fn message_number(nth: u32, class: TrafficClass) -> u32 {
        nth & ((1 << Self::CLASS_SHIFT) - 1) | u32::from(class.0) << Self::CLASS_SHIFT
    }

    #[inline(always)]
    pub(crate) fn class_of(message: u32) -> TrafficClass {
        TrafficClass(((message & Self::CLASS_BITS) >> Self::CLASS_SHIFT) as u8)
    }

    /// Its traffic class.
    #[inline(always)]
    pub fn class(&self) -> TrafficClass {
        Self::class_of(self.message)
    }

    /// Its message's number as results show it.
    pub(crate) fn message_without_class(&self) -> u32 {
        self.message & !Self::CLASS_BITS
    }

    /// A one-flit control packet from this packet's destination back to its source.
    pub fn answer(&self, flags: Flags) -> Self {
        let echoed =
            self.flags.among(Flags::MARKED | Flags::RESENT | Flags::LAST | Flags::MEASURED);
        Self {
            source: self.destination,
            destination: self.source,
            flits: 1,
            trail: Trail::default(),
            route_state: 0,
            switches_passed: 0,
            steps: 0,
            flags: flags | echoed | Flags::CONTROL,
            ..*self
        }
    }

    /// The answer to a sound packet that finds no room.
    pub fn refusal(&self) -> Self {
        self.answer(Flags::ACK | Flags::NEGATIVE | Flags::REFUSED)
    }

    /// Whether it is part of a message.
    #[inline(always)]
    pub fn is_data(&self) -> bool {
        !self.flags.has(Flags::CONTROL)
    }

    /// Whether it acknowledges a packet that has arrived for good.
    #[inline(always)]
    pub fn is_positive_ack(&self) -> bool {
        self.flags.among(Flags::ACK | Flags::NEGATIVE) == Flags::ACK
    }

    #[inline(always)]
    pub(crate) fn is_intact(&self) -> bool {
        self.flags.among(Flags::CORRUPT | Flags::LOST) == Flags::default()
    }

    /// The source and destination of this data packet, or of the one that this answers.
    #[inline]
    pub fn flow(&self) -> (u32, u32) {
        match self.flags.among(Flags::ACK | Flags::GRANT) == Flags::default() {
            true => (self.source, self.destination),
            false => (self.destination, self.source),
        }
    }

    /// This data packet, or the one that this answers.
    #[inline]
    pub fn id(&self) -> PacketId {
        let (sender, receiver) = self.flow();
        let source = if self.message & Self::REPLY_NUMBER == 0 { sender } else { receiver };
        PacketId { source, message: self.message, index: self.index }
    }

    /// The step of the routing's reference path that it took last.
    #[inline(always)]
    pub(crate) fn step(&self) -> Option<u8> {
        self.steps.checked_sub(1)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_header_is_no_larger_than_a_cache_line() {
        assert_eq!(size_of::<super::Packet>(), 64);
    }
}
