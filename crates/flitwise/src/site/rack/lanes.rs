//! The numbers of the VCs in a rack.

use std::ops::Range;

use crate::ids::Vc;

/// A VC of a port, counted over the whole rack: the port in the high bits, the VC in the low ones.
pub(crate) type Lane = u16;

/// How many of a lane's bits are its VC's.
#[derive(Clone, Copy)]
pub(crate) struct VcBits(u32);

impl VcBits {
    pub(super) fn for_vcs(vcs: usize) -> Self {
        Self(vcs.next_power_of_two().ilog2())
    }

    /// The lanes of so many ports, which is also the first lane of the next.
    #[inline(always)]
    pub(crate) fn lanes(self, ports: usize) -> usize {
        ports << self.0
    }

    #[inline(always)]
    pub(crate) fn lanes_of(self, ports: Range<usize>) -> Range<usize> {
        self.lanes(ports.start)..self.lanes(ports.end)
    }

    #[inline(always)]
    pub(crate) fn join(self, port: usize, vc: Vc) -> usize {
        self.lanes(port) | vc.index()
    }

    #[inline(always)]
    pub(crate) fn port(self, lane: Lane) -> usize {
        usize::from(lane) >> self.0
    }

    #[inline(always)]
    pub(crate) fn vc(self, lane: Lane) -> Vc {
        Vc((lane & ((1 << self.0) - 1)) as u8)
    }

    #[inline(always)]
    pub(crate) fn split(self, lane: Lane) -> (usize, Vc) {
        (self.port(lane), self.vc(lane))
    }
}
