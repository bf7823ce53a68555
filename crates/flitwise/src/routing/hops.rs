//! Short sequences of link kinds.

use crate::ids::LinkKind;

/// Up to eight kinds of links between switches, four bits each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hops(u32);

impl Hops {
    /// No link.
    pub const NONE: Self = Self(0);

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
        Self(self.0 | more.0 << ((32 - self.0.leading_zeros()).div_ceil(4) * 4))
    }

    /// The kinds, in order.
    pub fn iter(self) -> impl Iterator<Item = LinkKind> {
        let kinds = (0..8).map(move |hop| LinkKind((self.0 >> (4 * hop) & 15) as u8));
        kinds.take_while(|&kind| kind != LinkKind::ENDPOINT)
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
    }
}
