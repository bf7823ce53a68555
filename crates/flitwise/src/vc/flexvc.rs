//! FlexVC (Fuentes, Vallejo, Beivide, Minkenberg and Valero, IPDPS 2017).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ladder::{Ladder, Rung, rung_kinds};
use super::{Offer, Paths, Safety, Selection, VcPolicy, VcPolicyModel};
use crate::ids::{LinkKind, Vc, VcSet};
use crate::routing::{Candidate, Hops, Outline};

/// A hop may use any VC that leaves higher ones for the rest of its path. A detour that has too few
/// is opportunistic: it is taken only with room for the whole packet, which otherwise goes on
/// minimally. Replies may use the VCs of requests as well as their own.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Which of those VCs a packet takes.
    selection: Selection,
}

crate::register!(dyn VcPolicyModel, "flexvc", Settings);

fn outline(paths: Paths) -> Outline {
    paths.outline.expect("a flexible policy is given an outline")
}

/// The path on which the VCs are modelled. Detours without a plan need one hop in front.
fn model_path(Outline { minimal, longest }: Outline) -> Hops {
    longest.unwrap_or_else(|| Hops::any(1).then(minimal))
}

impl VcPolicyModel for Settings {
    fn needs(&self, paths: Paths, kind: LinkKind) -> u32 {
        let serves = |&it: &LinkKind| it == kind || it == Hops::ANY_KIND;
        match kind {
            LinkKind::ENDPOINT => 1,
            _ => model_path(outline(paths)).iter().filter(serves).count().max(1) as u32,
        }
    }

    fn build(&self, paths: Paths, vcs: &[u32]) -> Box<dyn VcPolicy> {
        self.build_above(paths, &vec![0; vcs.len()], vcs)
    }

    fn build_above(&self, paths: Paths, below: &[u32], own: &[u32]) -> Box<dyn VcPolicy> {
        Box::new(FlexVc::new(paths, below, own))
    }

    fn safety(&self, paths: Paths, below: &[u32], own: &[u32]) -> Safety {
        let (Outline { minimal, longest }, FlexVc { ladder, floor, .. }) =
            (outline(paths), FlexVc::new(paths, below, own));
        let fits = |path: Hops| {
            path.iter().next().is_none_or(|kind| ladder.ceiling(kind, path.after_first()) > floor)
        };
        let mut kinds = (1..own.len() as u8).map(LinkKind);
        if own.contains(&0) || !fits(minimal) {
            Safety::Impossible
        } else if longest.is_some_and(fits) {
            Safety::Safe
        } else if kinds.all(|kind| ladder.ceiling(kind, minimal) > 0) {
            Safety::Opportunistic
        } else {
            Safety::Impossible
        }
    }

    fn selection(&self) -> Option<Selection> {
        Some(self.selection)
    }
}

struct FlexVc {
    ladder: Ladder,
    /// A reply must not wait for the VCs up to here: the requests in them may be waiting for it.
    floor: Rung,
    step_kinds: Vec<LinkKind>,
    ejection: VcSet,
}

impl FlexVc {
    fn new(paths: Paths, below: &[u32], own: &[u32]) -> Self {
        let [lower, upper] = [below, own].map(|vcs| rung_kinds(model_path(outline(paths)), vcs));
        Self {
            floor: lower.len() as Rung,
            ladder: Ladder::new(&[lower, upper].concat()),
            step_kinds: paths.reference.iter().map(|step| step.kind).collect(),
            ejection: VcSet::range(below[0], below[0] + own[0]),
        }
    }

    /// A step that the routing has not declared gets no VC, which the switch then reports.
    #[inline(always)]
    fn kind(&self, step: u8) -> LinkKind {
        self.step_kinds.get(usize::from(step)).copied().unwrap_or_default()
    }
}

impl VcPolicy for FlexVc {
    fn vcs(&self, hop: &Candidate, last_step: Option<u8>) -> VcSet {
        self.offer(hop, last_step, None).vcs
    }

    #[inline]
    fn offer(&self, hop: &Candidate, last_step: Option<u8>, input: Option<Vc>) -> Offer {
        let Some(step) = hop.step else { return Offer { vcs: self.ejection, is_safe: true } };
        let (ladder, kind) = (&self.ladder, self.kind(step));
        let held = last_step.zip(input).map_or(0, |(step, vc)| ladder.rung(self.kind(step), vc));
        let (floor, planned) = (held.max(self.floor), ladder.ceiling(kind, hop.rest.after_first()));
        if planned > floor {
            return Offer { vcs: ladder.up_to(planned, kind), is_safe: true };
        }
        let ceiling = ladder.ceiling(kind, hop.escape);
        Offer { vcs: ladder.up_to(ceiling, kind), is_safe: !hop.is_detour && ceiling > floor }
    }
}
