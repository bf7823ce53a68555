//! VC policies: which VCs a hop may use. A policy does not know why the route was chosen.

mod by_phase;
mod fixed_order;
mod listed;

use crate::config::Family;
use crate::ids::{LinkKind, VcSet};
use crate::routing::{Candidate, Step};

/// The settings of a kind of VC policy.
pub trait VcPolicyModel: Send + Sync {
    /// The fewest VCs that links of `kind` need for a routing with this reference path.
    fn needs(&self, path: &[Step], kind: LinkKind) -> u32;
    /// The policy for links that have `vcs` VCs, by kind, none fewer than it needs.
    fn build(&self, path: &[Step], vcs: &[u32]) -> Box<dyn VcPolicy>;
}

impl Family for dyn VcPolicyModel {
    const NAME: &'static str = "vc_policy";
}

/// A VC policy, shared by all switches.
pub trait VcPolicy: Send + Sync {
    /// The VCs for a hop of a packet that came by `last_step`.
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet;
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
