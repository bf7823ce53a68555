//! A counter for each VC.

use std::ops::{Index, IndexMut};

use crate::ids::Vc;

const INLINE: usize = 8;

/// The counters of the first eight VCs lie in their owner's cache line; few links have more.
#[derive(Clone, Debug)]
pub(super) struct PerVc {
    first: [u32; INLINE],
    rest: Box<[u32]>,
}

impl PerVc {
    pub(super) fn new(vcs: u32) -> Self {
        Self { first: [0; INLINE], rest: vec![0; (vcs as usize).saturating_sub(INLINE)].into() }
    }

    pub(super) fn sum(&self) -> u32 {
        self.first.iter().chain(&self.rest).sum()
    }
}

impl Index<Vc> for PerVc {
    type Output = u32;
    #[inline(always)]
    fn index(&self, vc: Vc) -> &u32 {
        self.first.get(vc.index()).unwrap_or_else(|| &self.rest[vc.index() - INLINE])
    }
}

impl IndexMut<Vc> for PerVc {
    #[inline(always)]
    fn index_mut(&mut self, vc: Vc) -> &mut u32 {
        self.first.get_mut(vc.index()).unwrap_or_else(|| &mut self.rest[vc.index() - INLINE])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_vc_has_its_own_counter() {
        let mut counters = PerVc::new(64);
        (0..64).for_each(|vc| counters[Vc(vc)] += u32::from(vc));
        assert!((0..64).all(|vc| counters[Vc(vc)] == u32::from(vc)));
        assert_eq!(counters.sum(), 2016);
    }
}
