//! VC policies: which VCs a hop may use. A policy does not know why the route was chosen.

mod by_phase;
mod fixed_order;
mod flexvc;
mod ladder;
mod listed;
mod selection;

use std::fmt::{self, Display};

pub use selection::Selection;
use serde::Serialize;

use crate::ids::{LinkKind, Vc, VcSet};
use crate::routing::{Candidate, Outline, Step};
use crate::settings::Family;

/// What a VC policy may know of the routing.
#[derive(Clone, Copy, Debug)]
pub struct Paths<'a> {
    /// Its classes of hops.
    pub reference: &'a [Step],
    /// Always there for a policy that has a [selection](VcPolicyModel::selection).
    pub outline: Option<Outline>,
}

/// What VCs allow of a routing's paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Safety {
    /// Some cannot be taken.
    Impossible,
    /// Some hops are taken only with room for the whole packet, which otherwise goes on minimally.
    Opportunistic,
    /// A packet can wait for each of its hops.
    Safe,
}

impl Display for Safety {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// The settings of a kind of VC policy. Counts of VCs are by link kind. Those of replies lie above
/// those of requests, and for any other packet there are none `below`.
pub trait VcPolicyModel: Send + Sync {
    /// The fewest VCs on links of `kind` with which paths are as safe as they can be.
    fn needs(&self, paths: Paths, kind: LinkKind) -> u32;
    /// The policy for links that have `vcs`, with which paths are possible.
    fn build(&self, paths: Paths, vcs: &[u32]) -> Box<dyn VcPolicy>;

    /// What packets can do with VCs of their `own`.
    fn safety(&self, paths: Paths, _below: &[u32], own: &[u32]) -> Safety {
        let suffice = (0..).zip(own).all(|(kind, &vcs)| vcs >= self.needs(paths, LinkKind(kind)));
        if suffice { Safety::Safe } else { Safety::Impossible }
    }

    /// The policy for replies.
    fn build_above(&self, paths: Paths, below: &[u32], own: &[u32]) -> Box<dyn VcPolicy> {
        let steps = paths.reference.iter().map(|step| step.kind);
        let below = [LinkKind::ENDPOINT].into_iter().chain(steps).map(|kind| below[kind.index()]);
        Box::new(Raised { policy: self.build(paths, own), below: below.collect() })
    }

    /// Present if it is flexible: of a hop's VCs only the highest may be waited for, and this
    /// chooses among those that have room.
    fn selection(&self) -> Option<Selection> {
        None
    }
}

impl Family for dyn VcPolicyModel {
    const NAME: &'static str = "vc_policy";
}

/// A VC policy, shared by all switches.
pub trait VcPolicy: Send + Sync {
    /// The VCs for a hop of a packet that came by `last_step`.
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet;

    /// The same for a packet in the VC `input`. Only a flexible policy is asked.
    fn offer(&self, hop: &Candidate, last_step: Option<u8>, _input: Option<Vc>) -> Offer {
        Offer { vcs: self.vcs(hop, last_step), is_safe: true }
    }
}

/// What a flexible policy allows a hop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    /// Its VCs.
    pub vcs: VcSet,
    /// Whether the packet may wait for the highest of them.
    pub is_safe: bool,
}

impl Offer {
    #[inline(always)]
    pub(crate) fn safety(self) -> Safety {
        match self {
            _ if self.vcs.is_empty() => Safety::Impossible,
            Self { is_safe: true, .. } => Safety::Safe,
            _ => Safety::Opportunistic,
        }
    }
}

/// A policy whose VCs lie above others.
struct Raised {
    policy: Box<dyn VcPolicy>,
    /// How many others: for the hop to an endpoint, then for each step.
    below: Vec<u32>,
}

impl VcPolicy for Raised {
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet {
        let below = self.below[hop.step.map_or(0, |step| usize::from(step) + 1)];
        VcSet(self.policy.vcs(hop, last_step).0 << below)
    }
}

/// None for a step that the routing has not declared, which the switch then reports.
#[inline(always)]
fn of_step(sets: &[VcSet], step: u8) -> VcSet {
    sets.get(usize::from(step)).copied().unwrap_or_default()
}

/// The VCs of one of the classes that share `vcs` in order, given which of them are escapes. Those
/// get one each, and the others the rest; earlier ones get the odd ones.
fn class_vcs(class: usize, escapes: &[bool], vcs: u32) -> VcSet {
    let has_others = escapes.contains(&false);
    let counts = |classes: &[bool]| {
        let single = classes.iter().filter(|&&is_escape| is_escape && has_others).count() as u32;
        (single, classes.len() as u32 - single)
    };
    let (all_single, all_sharing) = counts(escapes);
    let first = |class: usize| {
        let (single, sharing) = counts(&escapes[..class]);
        single + (sharing * (vcs - all_single)).div_ceil(all_sharing)
    };
    VcSet::range(first(class), first(class + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_share_all_vcs_and_none_twice() {
        assert_eq!([0, 1].map(|class| class_vcs(class, &[false; 2], 3).0), [0b011, 0b100]);
        assert_eq!(class_vcs(0, &[false], 64).0, u64::MAX);
    }

    #[test]
    fn escapes_leave_spare_vcs_to_the_others() {
        let sets = [0, 1, 2, 3].map(|class| class_vcs(class, &[false, true, false, true], 7).0);
        assert_eq!(sets, [0b111, 0b1000, 0b11_0000, 0b100_0000]);
    }
}
