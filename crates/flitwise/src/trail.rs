//! What a packet remembers of its path.

use crate::ids::LinkKind;

/// The most kinds of link in a network, which leaves a trail room for 511 links of each.
pub const MAX_LINK_KINDS: usize = 7;

/// The links of each kind by which a packet has left a switch, and whether it took a detour.
/// Packets with equal trails are equally fast in an idle network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Trail(u64);

/// How a network's kinds of link share the bits of a trail.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrailLayout {
    bits: u32,
}

impl TrailLayout {
    pub(crate) fn new(kinds: usize) -> Self {
        assert!(kinds <= MAX_LINK_KINDS, "a topology has at most {MAX_LINK_KINDS} kinds of link");
        Self { bits: 63 / kinds as u32 }
    }

    #[inline(always)]
    fn shift(self, kind: LinkKind) -> u32 {
        1 + self.bits * u32::from(kind.0)
    }
}

impl Trail {
    #[inline(always)]
    pub(crate) fn add_link(&mut self, kind: LinkKind, layout: TrailLayout) {
        self.0 = self.0.wrapping_add(1 << layout.shift(kind));
    }

    #[inline(always)]
    pub(crate) fn mark_detour(&mut self, detours: bool) {
        self.0 |= u64::from(detours);
    }

    pub(crate) fn links(self, kind: LinkKind, layout: TrailLayout) -> u64 {
        self.0 >> layout.shift(kind) & ((1 << layout.bits) - 1)
    }

    pub(crate) fn is_minimal(self) -> bool {
        self.0 & 1 == 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fullest_counts_stay_apart() {
        let (layout, mut trail) = (TrailLayout::new(MAX_LINK_KINDS), Trail::default());
        for kind in [0, 5, 6] {
            (0..511).for_each(|_| trail.add_link(LinkKind(kind), layout));
        }
        let counts = [0, 1, 4, 5, 6].map(|kind| trail.links(LinkKind(kind), layout));
        assert_eq!((counts, trail.is_minimal()), ([511, 0, 0, 511, 511], true));
        trail.mark_detour(true);
        assert_eq!((trail.links(LinkKind(0), layout), trail.is_minimal()), (511, false));
    }
}
