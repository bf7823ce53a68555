//! VC policies: which VCs a hop may use. A policy does not know why the route was chosen.

mod by_phase;
mod fixed_order;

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

/// The VCs of one of `classes` classes that share `vcs` in order. Earlier classes get the odd ones.
fn class_vcs(class: u32, classes: u32, vcs: u32) -> VcSet {
    VcSet::range((class * vcs).div_ceil(classes), ((class + 1) * vcs).div_ceil(classes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn classes_share_all_vcs_and_none_twice() {
        assert_eq!([0, 1].map(|class| class_vcs(class, 2, 3).0), [0b011, 0b100]);
        assert_eq!(class_vcs(0, 1, 64).0, u64::MAX);
    }
}
