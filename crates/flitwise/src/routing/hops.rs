//! Short sequences of link kinds.

use crate::ids::LinkKind;

/// Up to eight kinds of links between switches, four bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hops(u32);

impl Hops {
    /// No link.
    pub const NONE: Self = Self(0);

    /// The most hops that it holds.
    pub const MOST: usize = 8;
    /// Stands for a link of whichever kind.
    pub const ANY_KIND: LinkKind = LinkKind(15);

    /// So many links of any kind.
    #[inline(always)]
    pub const fn any(count: u32) -> Self {
        Self(((1u64 << (4 * count)) - 1) as u32)
    }

    /// The given kinds, in order.
    #[inline(always)]
    pub const fn of(mut kinds: &[LinkKind]) -> Self {
        let mut packed = 0;
        while let [earlier @ .., last] = kinds {
            (packed, kinds) = (packed << 4 | last.0 as u32, earlier);
        }
        Self(packed)
    }

    /// These, then `more`.
    #[inline]
    pub const fn then(self, more: Self) -> Self {
        Self(self.0 | more.0 << (self.count() * 4))
    }

    /// All but the first.
    #[inline(always)]
    pub const fn after_first(self) -> Self {
        Self(self.0 >> 4)
    }

    #[inline(always)]
    const fn count(self) -> u32 {
        (32 - self.0.leading_zeros()).div_ceil(4)
    }

    /// The kinds, in order.
    #[inline(always)]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = LinkKind> {
        (0..self.count()).map(move |hop| LinkKind((self.0 >> (4 * hop) & 15) as u8))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sequences_join() {
        let kinds = [1, 2, 15, 1].map(LinkKind);
        for cut in 0..=4 {
            let joined = Hops::of(&kinds[..cut]).then(Hops::of(&kinds[cut..]));
            assert_eq!(joined.iter().collect::<Vec<_>>(), kinds);
        }
        assert_eq!(Hops::any(8).after_first(), Hops::of(&[Hops::ANY_KIND; 7]));
    }
}
