//! Choosing among the VCs that a hop may use.

use std::cmp::Reverse;

use flitwise_engine::Seed;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::{Vc, VcSet};

/// Which of the VCs that have room a packet takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// The one with the fewest flits ahead, and the highest of equal ones.
    #[default]
    ShortestQueue,
    /// The highest.
    Highest,
    /// The lowest.
    Lowest,
    /// Any, with equal chance.
    Random,
}

impl Selection {
    #[inline(always)]
    pub(crate) fn pick(
        self,
        vcs: VcSet,
        lot: impl FnOnce() -> Seed,
        mut occupancy: impl FnMut(Vc) -> u32,
    ) -> Option<Vc> {
        match self {
            _ if vcs == vcs.lowest() => vcs.iter().next(),
            Self::ShortestQueue => vcs.iter().min_by_key(|&vc| (occupancy(vc), Reverse(vc))),
            Self::Highest => vcs.highest().iter().next(),
            Self::Lowest => vcs.iter().next(),
            Self::Random => vcs.iter().nth(lot().below(vcs.count()) as usize),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_picks_its_vc() {
        let pick = |rule: Selection, lot| {
            rule.pick(VcSet(0b11_0110), || Seed(0).child(lot), |vc| [0, 5, 2, 0, 2, 9][vc.index()])
        };
        let rules = [Selection::ShortestQueue, Selection::Highest, Selection::Lowest];
        assert_eq!(rules.map(|rule| pick(rule, 0)), [4, 5, 1].map(|vc| Some(Vc(vc))));
        let drawn = (0..50).fold(0, |set, lot| set | 1 << pick(Selection::Random, lot).unwrap().0);
        assert_eq!(drawn, 0b11_0110);
    }
}
