//! All VCs of all kinds of link, in the one order in which packets can wait for them.

use crate::ids::{LinkKind, Vc, VcSet};
use crate::routing::Hops;

/// A place in that order, from one up. Zero lies below all VCs.
pub(super) type Rung = u16;

const KINDS: usize = Hops::ANY_KIND.0 as usize + 1;

/// Each rung is the next VC of one kind of link, or of every kind.
pub(super) struct Ladder {
    /// By rung and kind, the highest rung below it that has that kind. The last entry lies above all.
    below: Vec<[Rung; KINDS]>,
    /// By rung and kind, the VCs on it and below.
    vcs: Vec<[u8; KINDS]>,
    /// By kind and VC.
    rungs: [Vec<Rung>; KINDS],
}

impl Ladder {
    pub(super) fn new(kinds: &[LinkKind]) -> Self {
        let (mut highest, mut rungs) = ([0; KINDS], [const { Vec::new() }; KINDS]);
        let (mut below, mut vcs) = (vec![highest; 2], vec![[0; KINDS]]);
        for (rung, &kind) in (1..).zip(kinds) {
            for served in (1..KINDS).filter(|&it| kind == Hops::ANY_KIND || it == kind.index()) {
                highest[served] = rung;
                rungs[served].push(rung);
            }
            below.push(highest);
            vcs.push(rungs.each_ref().map(|rungs| rungs.len() as u8));
        }
        Self { below, vcs, rungs }
    }

    /// The highest rung for a hop of `kind` that leaves rising ones for the hops `onwards`.
    #[inline(always)]
    pub(super) fn ceiling(&self, kind: LinkKind, onwards: Hops) -> Rung {
        let lower =
            |rung: Rung, kind: LinkKind| self.below[usize::from(rung)][kind.index() % KINDS];
        lower(onwards.iter().rev().fold(self.vcs.len() as Rung, lower), kind)
    }

    /// The VCs of a kind of link, up to a rung.
    #[inline(always)]
    pub(super) fn up_to(&self, rung: Rung, kind: LinkKind) -> VcSet {
        VcSet::range(0, self.vcs[usize::from(rung)][kind.index() % KINDS].into())
    }

    #[inline(always)]
    pub(super) fn rung(&self, kind: LinkKind, vc: Vc) -> Rung {
        self.rungs[kind.index() % KINDS][vc.index()]
    }
}

/// The kinds of the rungs for so many `vcs` of each kind, modelled on the `longest` path.
///
/// Spare VCs go in front, where most packets can use them. If there are too few, the first to go
/// are those that repeat the kind before them: what is left then still has an escape after each hop.
pub(super) fn rung_kinds(longest: Hops, vcs: &[u32]) -> Vec<LinkKind> {
    let by_kind = || (0..).map(LinkKind).zip(vcs.iter().map(|&vcs| vcs as usize)).skip(1);
    let mut path: Vec<_> = longest.iter().collect();
    if path.contains(&Hops::ANY_KIND) {
        path = vec![Hops::ANY_KIND; by_kind().map(|(_, vcs)| vcs).min().unwrap_or(0)];
    }
    let count = |path: &[LinkKind], kind| {
        path.iter().filter(|&&it| it == kind || it == Hops::ANY_KIND).count()
    };
    let is_surplus = |path: &[LinkKind], at: usize| {
        by_kind().any(|it| it.0 == path[at] && count(path, it.0) > it.1)
    };
    while let Some(at) = (1..path.len())
        .filter(|&at| path[at] == path[at - 1])
        .chain(0..path.len())
        .find(|&at| is_surplus(&path, at))
    {
        path.remove(at);
    }
    let spare =
        by_kind().flat_map(|(kind, vcs)| std::iter::repeat_n(kind, vcs - count(&path, kind)));
    spare.chain(path.iter().copied()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kinds(text: &str) -> Vec<LinkKind> {
        let kind = |letter| match letter {
            'l' => LinkKind(1),
            'g' => LinkKind(2),
            _ => Hops::ANY_KIND,
        };
        text.chars().map(kind).collect()
    }

    #[test]
    fn rungs_are_the_papers_sequences() {
        for (longest, local, global, rungs) in [
            ("lgl", 4, 2, "llglgl"),
            ("lgllgl", 3, 2, "lglgl"),
            ("lgllgl", 2, 1, "lgl"),
            ("llgllgl", 4, 2, "lgllgl"),
            ("llgllgl", 3, 2, "lglgl"),
            ("****", 3, 5, "gg***"),
        ] {
            assert_eq!(rung_kinds(Hops::of(&kinds(longest)), &[1, local, global]), kinds(rungs));
        }
    }

    #[test]
    fn a_hop_leaves_a_vc_for_each_after_it() {
        let path = kinds("lgllgl");
        let ladder = Ladder::new(&rung_kinds(Hops::of(&path), &[1, 8, 4]));
        let vcs = |at: usize| {
            ladder.up_to(ladder.ceiling(path[at], Hops::of(&path[at + 1..])), path[at]).count()
        };
        assert_eq!([0, 1, 2, 3, 4, 5].map(vcs), [5, 3, 6, 7, 4, 8]);
        assert_eq!(Ladder::new(&kinds("lgl")).ceiling(LinkKind(1), Hops::of(&kinds("lgl"))), 0);
    }
}
