//! VCs in a fixed order, by distance along the reference path.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Paths, VcPolicy, VcPolicyModel, class_vcs, of_step};
use crate::ids::{LinkKind, VcSet};
use crate::routing::{Candidate, Step};

/// Each step of the routing's longest path has VCs of its own on its kind of link. Spare VCs are
/// divided between the steps that are no escapes, and the hop to an endpoint may use any.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn VcPolicyModel, "fixed_order", Settings);

fn steps_of(path: &[Step], kind: LinkKind) -> u32 {
    path.iter().filter(|step| step.kind == kind).count() as u32
}

impl VcPolicyModel for Settings {
    fn needs(&self, paths: Paths, kind: LinkKind) -> u32 {
        steps_of(paths.reference, kind).max(1)
    }

    fn build(&self, Paths { reference: path, .. }: Paths, vcs: &[u32]) -> Box<dyn VcPolicy> {
        let divide = |(index, &Step { kind, .. })| {
            let classes = path.iter().filter(|step| step.kind == kind);
            let escapes: Vec<_> = classes.map(|step| step.is_escape).collect();
            class_vcs(steps_of(&path[..index], kind) as usize, &escapes, vcs[kind.index()])
        };
        let ejection = VcSet::range(0, vcs[LinkKind::ENDPOINT.index()]);
        let hops = [ejection].into_iter().chain(path.iter().enumerate().map(divide)).collect();
        Box::new(FixedOrder { hops })
    }
}

struct FixedOrder {
    /// For the hop to the destination, then for each step.
    hops: Vec<VcSet>,
}

impl VcPolicy for FixedOrder {
    fn vcs(&self, hop: &Candidate, _: Option<u8>) -> VcSet {
        of_step(&self.hops, hop.step.map_or(0, |step| step.saturating_add(1)))
    }
}
