//! Packets.

use flitwise_engine::Ticks;

use crate::trail::Trail;

/// One-bit facts about a packet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u8);

impl Flags {
    /// Made by a protocol: it belongs to no message and counts towards no job's load.
    pub const CONTROL: Self = Self(1);
    /// Acknowledges a packet.
    pub const ACK: Self = Self(1 << 1);
    /// With [`ACK`](Self::ACK): the packet must be sent again.
    pub const NEGATIVE: Self = Self(1 << 2);
    /// Marked by a protocol on its way. An answer carries the mark back.
    pub const MARKED: Self = Self(1 << 3);
    /// The source's switch holds a copy under the packet's tag. An answer carries this back.
    pub(crate) const STASHED: Self = Self(1 << 4);
    /// The last packet of its message. An answer carries this back.
    pub(crate) const LAST: Self = Self(1 << 5);
    /// It left its source while the run was measuring. An answer carries this back.
    pub(crate) const MEASURED: Self = Self(1 << 6);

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
}

/// A packet's header, which travels by value.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packet {
    /// When its message was ready to be sent.
    pub created: Ticks,
    /// When its head left the source.
    pub injected: Ticks,
    pub(crate) trail: Trail,
    /// The sending endpoint.
    pub source: u32,
    /// The receiving endpoint.
    pub destination: u32,
    /// Its message's number among those of the source.
    pub message: u32,
    /// Its place in that message.
    pub index: u32,
    /// The payload that it carries.
    pub bytes: u32,
    /// Free for protocols to use. An answer carries it back.
    pub scratch: u32,
    pub(crate) route_state: u32,
    pub(crate) stash_tag: u32,
    /// Its length.
    pub flits: u16,
    pub(crate) switches_passed: u16,
    /// The step of the routing's reference path that it took last.
    pub(crate) step: Option<u8>,
    pub(crate) job: u8,
    /// One-bit facts.
    pub flags: Flags,
}

impl Packet {
    /// A one-flit control packet from this packet's destination back to its source.
    pub fn answer(&self, flags: Flags) -> Self {
        let echoed = self.flags.0 & !(Flags::ACK.0 | Flags::NEGATIVE.0);
        Self {
            source: self.destination,
            destination: self.source,
            flits: 1,
            trail: Trail::default(),
            route_state: 0,
            switches_passed: 0,
            step: None,
            flags: Flags(flags.0 | echoed | Flags::CONTROL.0),
            ..*self
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_header_is_no_larger_than_a_cache_line() {
        assert_eq!(size_of::<super::Packet>(), 64);
    }
}
