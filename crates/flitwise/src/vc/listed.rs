//! VCs that a config lists for each phase.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Paths, VcPolicy, VcPolicyModel};
use crate::ids::{LinkKind, MAX_VCS, VcSet};
use crate::routing::Candidate;

/// Each phase of the routing has the VCs that are listed for it, on every kind of link. They may
/// overlap, or leave some unused; `flitwise check` tells whether that can deadlock.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The VCs of each phase, such as `[[0, 1], [1, 2]]`. The last list serves any further phases.
    phases: Phases,
    /// Whether the hop to an endpoint keeps to the VCs of the hop before. By default it may use any.
    #[serde(default)]
    to_endpoint: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Vec<Vec<u32>>")]
struct Phases(Vec<Vec<u32>>);

impl TryFrom<Vec<Vec<u32>>> for Phases {
    type Error = String;

    fn try_from(lists: Vec<Vec<u32>>) -> Result<Self, String> {
        let is_valid = |vcs: &Vec<u32>| !vcs.is_empty() && vcs.iter().all(|&vc| vc < MAX_VCS);
        match !lists.is_empty() && lists.iter().all(is_valid) {
            true => Ok(Self(lists)),
            false => Err(format!("each phase needs a list of VCs, all below {MAX_VCS}")),
        }
    }
}

crate::register!(dyn VcPolicyModel, "listed", Settings);

impl VcPolicyModel for Settings {
    fn needs(&self, _: Paths, _: LinkKind) -> u32 {
        self.phases.0.iter().flatten().max().map_or(1, |highest| highest + 1)
    }

    fn build(&self, Paths { reference: path, .. }: Paths, vcs: &[u32]) -> Box<dyn VcPolicy> {
        let lists = &self.phases.0;
        let of_phase = |phase: u8| {
            let list = &lists[usize::from(phase).min(lists.len() - 1)];
            VcSet(list.iter().fold(0, |set, vc| set | 1 << vc))
        };
        Box::new(Listed {
            steps: path.iter().map(|step| of_phase(step.phase)).collect(),
            first: of_phase(0),
            ejection: (!self.to_endpoint).then(|| VcSet::range(0, vcs[LinkKind::ENDPOINT.index()])),
        })
    }
}

struct Listed {
    steps: Vec<VcSet>,
    first: VcSet,
    ejection: Option<VcSet>,
}

impl VcPolicy for Listed {
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet {
        let of_step = |step: u8| self.steps[usize::from(step)];
        hop.step.map(of_step).or(self.ejection).or(last_step.map(of_step)).unwrap_or(self.first)
    }
}
