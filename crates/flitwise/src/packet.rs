//! Packets, and the trains in which their flits travel.

use flitwise_engine::Ticks;

use crate::ids::{Port, Vc};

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
    /// The last packet of its message.
    pub(crate) const LAST: Self = Self(1 << 5);
    /// It left its source while the run was measuring.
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
        let echoed = self.flags.0 & (Flags::MARKED.0 | Flags::STASHED.0);
        Self {
            source: self.destination,
            destination: self.source,
            flits: 1,
            route_state: 0,
            switches_passed: 0,
            step: None,
            flags: Flags(flags.0 | echoed | Flags::CONTROL.0),
            ..*self
        }
    }
}

/// Consecutive flits of one packet that pass a resource under one grant, evenly spaced in time.
///
/// Every train has a copy of the header, but only the head's is kept up to date.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Train {
    /// When its first flit arrives.
    pub first: Ticks,
    /// Ticks from its first flit to its last.
    spread: u32,
    /// The train behind it, while it waits in a queue. Kept here to fill what would be padding.
    pub(crate) next: u32,
    /// Its length.
    pub flits: u16,
    /// Flits of the packet that went before it.
    pub offset: u16,
    /// The port for which it is bound.
    pub port: Port,
    /// Its VC at that port.
    pub vc: Vc,
    /// Its packet.
    pub packet: Packet,
}

impl Train {
    /// A train of all of a packet's flits, without times.
    pub fn whole(packet: Packet) -> Self {
        Self { flits: packet.flits, packet, ..Self::default() }
    }

    /// Whether it starts its packet.
    #[inline]
    pub fn is_head(&self) -> bool {
        self.offset == 0
    }

    /// Whether it ends its packet.
    #[inline]
    pub fn is_tail(&self) -> bool {
        self.offset + self.flits == self.packet.flits
    }

    /// When its last flit arrives.
    #[inline]
    pub fn last(&self) -> Ticks {
        self.first + Ticks(self.spread.into())
    }

    /// Sets when its first and last flits arrive.
    #[inline]
    pub fn retime(&mut self, first: Ticks, last: Ticks) {
        self.first = first;
        self.spread = (last - first).0 as u32;
    }

    /// Splits off its first `flits` flits, which must be fewer than all.
    pub fn split_off(&mut self, flits: u16) -> Self {
        let (first, last, gaps) = (self.first, self.last(), u64::from(self.flits - 1));
        let arrival =
            |flit: u16| first + Ticks(((last - first).0 * u64::from(flit)).div_ceil(gaps));
        let mut front = Self { flits, ..*self };
        front.retime(first, arrival(flits - 1));
        self.retime(arrival(flits), last);
        self.offset += flits;
        self.flits -= flits;
        front
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_keeps_every_flits_time() {
        let mut rest = Train::whole(Packet { flits: 24, ..Packet::default() });
        rest.retime(Ticks(100), Ticks(100 + 23 * 13));
        let front = rest.split_off(5);
        assert_eq!((front.first, front.last()), (Ticks(100), Ticks(152)));
        assert_eq!((rest.first, rest.last()), (Ticks(165), Ticks(399)));
        assert!(front.is_head() && !front.is_tail() && !rest.is_head() && rest.is_tail());
    }

    #[test]
    fn a_train_stays_small() {
        assert_eq!(size_of::<Train>(), 80);
    }
}
