//! Trains: the unit of work.

use flitwise_engine::Ticks;

use crate::ids::{Port, Vc};
use crate::link::Passage;

/// Consecutive flits of one packet that pass a resource under one grant, evenly spaced in time.
/// The packet's header travels beside the train that has its head.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub struct Train {
    /// When its first flit arrives.
    pub first: Ticks,
    /// Ticks from its first flit to its last.
    spread: u32,
    /// The train behind it, while it waits in a queue.
    pub(crate) next: u32,
    /// Where the switch that holds a head keeps its header.
    pub(crate) header: u32,
    /// Its length.
    pub flits: u16,
    /// Flits of the packet that went before it.
    pub offset: u16,
    /// The length of its packet.
    pub packet_flits: u16,
    /// The port for which it is bound.
    pub port: Port,
    /// Its VC at that port.
    pub vc: Vc,
    /// Whether the switch that holds it has set room aside for its packet, or has inspected it.
    pub(crate) is_promised: bool,
    /// A few bits of its packet's identity, by which the destination checks the order of flits.
    pub(crate) serial: u16,
}

impl Train {
    /// A train of all of a packet's flits, without times.
    #[inline]
    pub fn whole(packet: &crate::packet::Packet) -> Self {
        let serial = (packet.source.wrapping_mul(251)
            ^ packet.message.wrapping_mul(31)
            ^ packet.index) as u16;
        Self { flits: packet.flits, packet_flits: packet.flits, serial, ..Self::default() }
    }

    /// A train for a rack, which counts a packet's flits by itself.
    #[inline(always)]
    pub(crate) fn counted(flits: u16, is_head: bool, (port, vc): (Port, Vc), first: Ticks) -> Self {
        Self { first, flits, offset: (!is_head).into(), port, vc, ..Self::default() }
    }

    /// Whether it starts its packet.
    #[inline(always)]
    pub fn is_head(&self) -> bool {
        self.offset == 0
    }

    /// Whether it ends its packet.
    #[inline(always)]
    pub fn is_tail(&self) -> bool {
        self.offset + self.flits == self.packet_flits
    }

    /// When its last flit arrives.
    #[inline(always)]
    pub fn last(&self) -> Ticks {
        self.first + Ticks(self.spread.into())
    }

    /// How many of its flits have arrived by a `time` that is not before the first.
    pub fn flits_by(&self, time: Ticks) -> u32 {
        if time >= self.last() {
            return self.flits.into();
        }
        1 + ((time - self.first).0 * u64::from(self.flits - 1) / u64::from(self.spread)) as u32
    }

    /// When its flits arrive.
    #[inline(always)]
    pub fn passage(&self) -> Passage {
        Passage { flits: self.flits, first: self.first, last: self.last() }
    }

    /// The same train, `delay` later.
    #[inline(always)]
    pub(crate) fn delayed(&self, delay: Ticks) -> Self {
        Self { first: self.first + delay, ..*self }
    }

    /// Sets when its first and last flits arrive.
    #[inline(always)]
    pub fn retime(&mut self, Passage { first, last, .. }: Passage) {
        self.first = first;
        self.spread = (last - first).0 as u32;
    }

    /// The same flits, on their way to a VC of a port.
    ///
    /// Built field by field: copying a train whole just after changing it stalls the processor.
    #[inline(always)]
    pub fn bound_for(&self, port: Port, vc: Vc, arrival: Passage) -> Self {
        let Self { offset, packet_flits, serial, .. } = *self;
        let Passage { flits, first, last } = arrival;
        Self {
            first,
            spread: (last - first).0 as u32,
            next: 0,
            header: 0,
            flits,
            offset,
            packet_flits,
            port,
            vc,
            is_promised: false,
            serial,
        }
    }

    /// Splits off its first `flits` flits, which must be fewer than all.
    pub fn split_off(&mut self, flits: u16) -> Self {
        let (first, last, gaps) = (self.first, self.last(), u64::from(self.flits - 1));
        let arrival =
            |flit: u16| first + Ticks(((last - first).0 * u64::from(flit)).div_ceil(gaps));
        let mut front = Self { flits, ..*self };
        front.retime(Passage { flits, first, last: arrival(flits - 1) });
        self.offset += flits;
        self.flits -= flits;
        self.retime(Passage { flits: self.flits, first: arrival(flits), last });
        front
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Packet;

    #[test]
    fn a_split_keeps_every_flits_time() {
        let mut rest = Train::whole(&Packet { flits: 24, ..Packet::default() });
        rest.retime(Passage::paced(24, Ticks(100), Ticks(13)));
        let front = rest.split_off(5);
        assert_eq!((front.first, front.last()), (Ticks(100), Ticks(152)));
        assert_eq!((rest.first, rest.last()), (Ticks(165), Ticks(399)));
        assert!(front.is_head() && !front.is_tail() && !rest.is_head() && rest.is_tail());
    }

    #[test]
    fn two_trains_fit_a_cache_line() {
        assert_eq!(size_of::<Train>(), 32);
    }
}
