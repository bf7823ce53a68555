//! One numbering of VCs for all links.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Paths, VcPolicy, VcPolicyModel, class_vcs, of_step};
use crate::ids::{LinkKind, VcSet};
use crate::routing::Candidate;

/// A packet keeps its class of VCs on every link, the last included, until its path enters a new
/// phase: on a dragonfly, with a global hop. BookSim's dragonfly does this.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn VcPolicyModel, "by_phase", Settings);

impl VcPolicyModel for Settings {
    fn needs(&self, paths: Paths, _: LinkKind) -> u32 {
        paths.reference.last().map_or(1, |step| u32::from(step.phase) + 1)
    }

    fn build(&self, paths: Paths, vcs: &[u32]) -> Box<dyn VcPolicy> {
        let path = paths.reference;
        let is_escape = |phase| path.iter().all(|it| u32::from(it.phase) != phase || it.is_escape);
        let escapes: Vec<_> = (0..self.needs(paths, LinkKind::ENDPOINT)).map(is_escape).collect();
        let on = |kind: LinkKind, phase: u8| class_vcs(phase.into(), &escapes, vcs[kind.index()]);
        let phases_before_ejection = [0].into_iter().chain(path.iter().map(|step| step.phase));
        Box::new(ByPhase {
            steps: path.iter().map(|step| on(step.kind, step.phase)).collect(),
            ejection: phases_before_ejection.map(|phase| on(LinkKind::ENDPOINT, phase)).collect(),
        })
    }
}

struct ByPhase {
    steps: Vec<VcSet>,
    /// For a packet that took no step, then for one that came by each.
    ejection: Vec<VcSet>,
}

impl VcPolicy for ByPhase {
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet {
        let after_last = last_step.map_or(0, |step| step.wrapping_add(1));
        let [onward, ejection] =
            [of_step(&self.steps, hop.step.unwrap_or(0)), of_step(&self.ejection, after_last)];
        std::hint::select_unpredictable(hop.step.is_some(), onward, ejection)
    }
}
