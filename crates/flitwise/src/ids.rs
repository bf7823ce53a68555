//! Small indices, each with a type of its own.

use flitwise_engine::Bits;

/// The most ports on a switch.
pub const MAX_RADIX: u32 = 512;
/// The most VCs on a link.
pub const MAX_VCS: u32 = 64;
/// The most classes in a network, `default` included.
pub const MAX_CLASSES: usize = 8;

/// A port of a switch: an input and an output on one link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port(pub u16);

impl Port {
    /// The port as an array index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A virtual channel of a link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vc(pub u8);

impl Vc {
    /// The VC as an array index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// A position in the topology's list of link kinds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LinkKind(pub u8);

impl LinkKind {
    /// Links between an endpoint and its switch, the first kind of every topology.
    pub const ENDPOINT: Self = Self(0);

    /// The kind as an array index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Links of one kind that are alike in rate and latency, as one of their ends sees them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinkClass(pub(crate) u16);

/// Some of a link's VCs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VcSet(pub u64);

impl VcSet {
    /// Every VC that a link may have.
    pub const ALL: Self = Self(u64::MAX);

    /// The VCs from `first` up to, but not including, `end`.
    pub fn range(first: u32, end: u32) -> Self {
        Self(((1u128 << end) - (1u128 << first)) as u64)
    }

    /// One VC.
    #[inline(always)]
    pub fn of(vc: Vc) -> Self {
        Self(1 << vc.0)
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Whether there is none.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether `vc` is one of them.
    #[inline(always)]
    pub fn contains(self, vc: Vc) -> bool {
        self.0 >> vc.0 & 1 != 0
    }

    /// Adds or removes `vc`.
    #[inline(always)]
    pub fn set(&mut self, vc: Vc, present: bool) {
        self.0 = self.0 & !(1 << vc.0) | u64::from(present) << vc.0;
    }

    /// The first of them alone.
    pub fn lowest(self) -> Self {
        Self(self.0 & self.0.wrapping_neg())
    }

    /// The last of them alone.
    #[inline(always)]
    pub fn highest(self) -> Self {
        Self(self.0.checked_ilog2().map_or(0, |bit| 1 << bit))
    }

    /// Those that are not in `other`.
    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Those for which `keep` holds.
    #[inline(always)]
    pub fn filter(self, mut keep: impl FnMut(Vc) -> bool) -> Self {
        Self(self.iter().fold(0, |set, vc| set | u64::from(keep(vc)) << vc.0))
    }

    /// The VCs, lowest first.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Vc> {
        Bits(self.0).map(|bit| Vc(bit as u8))
    }

    /// The VCs in round-robin order from the one numbered `start`.
    #[inline(always)]
    pub fn iter_from(self, start: usize) -> impl Iterator<Item = Vc> {
        Bits::rotated(self.0, start).map(|bit| Vc(bit as u8))
    }
}

/// A class by its number. The class `default` is the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TrafficClass(pub(crate) u8);

impl TrafficClass {
    /// The class as an array index.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}
