//! How many VCs each kind of link has, and whose they are.
//!
//! From the lowest up: those of ordinary packets, those of replies, and then all of them again for
//! speculative packets. On an endpoint's link, control packets enter by the last ordinary one.

use crate::config::{ConfigError, NetworkConfig, PerLink, in_range};
use crate::ids::{LinkKind, MAX_VCS, Port, VcSet};
use crate::link::LinkSpec;
use crate::routing::{Candidate, Hops, Step};
use crate::vc::{VcPolicy, VcPolicyModel};

pub(super) struct VcPlan {
    /// By kind, the fewest that would do.
    pub(super) needed: Vec<u32>,
    all: Vec<u32>,
    ordinary: Vec<u32>,
    /// All zero if replies have none of their own.
    replies: Vec<u32>,
    /// Two with speculative packets, and otherwise one.
    copies: u32,
    control: u32,
}

impl VcPlan {
    /// Errors are placed within `network`.
    pub(super) fn new(
        config: &NetworkConfig,
        kinds: &[&str],
        path: &[Step],
        has_control: bool,
        has_replies: bool,
    ) -> Result<Self, ConfigError> {
        if config.reply_vcs.is_some() && !has_replies {
            let problem = "no job has replies, so this key would be ignored";
            return Err(ConfigError::new("reply_vcs", problem, "remove it"));
        }
        let given = PerLink::resolve(config.vcs.as_ref(), "vcs", kinds, |&vcs| {
            in_range("", vcs, 1, MAX_VCS)
        })?;
        let copies = 1 + u32::from(config.switch.demands().speculative_vcs);
        let [needed, all, ordinary, replies] = Default::default();
        let mut plan = Self { needed, all, ordinary, replies, copies, control: has_control.into() };
        for (kind, (name, given)) in (0..).map(LinkKind).zip(kinds.iter().zip(given)) {
            let routed = config.vc_policy.needs(path, kind);
            let least =
                if kind == LinkKind::ENDPOINT { routed.max(1 + plan.control) } else { routed };
            let fewest_replies = match config.reply_vcs {
                Some(0) => 0,
                Some(vcs) => in_range("reply_vcs", vcs, routed, MAX_VCS)?,
                None => routed * u32::from(has_replies),
            };
            let needed = (least + fewest_replies) * copies;
            let all = given.unwrap_or(needed);
            if needed > MAX_VCS {
                let problem =
                    format!("{name} links would need {needed} VCs, and can have {MAX_VCS}");
                return Err(ConfigError::new("routing", problem, "use a routing that needs fewer"));
            } else if all < needed {
                return Err(ConfigError::new(
                    "vcs",
                    format!(
                        "too few VCs: {name} links have {all} and need {needed} to be free of deadlock"
                    ),
                    format!("give them at least {needed}, or remove this key to have it derived"),
                ));
            }
            let replies = match config.reply_vcs {
                None if has_replies => (all / copies / 2).min(all / copies - least),
                _ => fewest_replies,
            };
            plan.needed.push(needed);
            plan.all.push(all);
            plan.ordinary.push(all / copies - replies);
            plan.replies.push(replies);
        }
        Ok(plan)
    }

    /// For ordinary packets, and for replies.
    pub(super) fn policies(
        &self,
        model: &dyn VcPolicyModel,
        path: &[Step],
    ) -> [Box<dyn VcPolicy>; 2] {
        let ordinary = || model.build(path, &self.ordinary);
        if self.replies[0] == 0 {
            return [ordinary(), ordinary()];
        }
        let kinds = [LinkKind::ENDPOINT].into_iter().chain(path.iter().map(|step| step.kind));
        let below = kinds.map(|kind| self.ordinary[kind.index()]).collect();
        [ordinary(), Box::new(Raised { policy: model.build(path, &self.replies), below })]
    }

    /// The VCs on which endpoints inject data, replies and control packets.
    pub(super) fn at_endpoints(&self) -> [VcSet; 3] {
        let (ordinary, replies) = (self.ordinary[0], self.replies[0]);
        let data = VcSet::range(0, ordinary - self.control);
        let replies = if replies == 0 { data } else { VcSet::range(ordinary, ordinary + replies) };
        [data, replies, VcSet::range(ordinary - self.control, ordinary)]
    }

    /// By kind, the VCs that serve the reference path's first run of like links, and no step after
    /// it. On an endpoint's link they are the `injected` ones, which would otherwise crowd out
    /// acknowledgements.
    pub(super) fn entry_vcs(
        &self,
        policies: &[Box<dyn VcPolicy>; 2],
        path: &[Step],
        injected: VcSet,
    ) -> Vec<VcSet> {
        let mut entry_vcs = vec![VcSet::default(); self.all.len()];
        if self.control > 0 {
            entry_vcs[LinkKind::ENDPOINT.index()] = injected;
        }
        let Some(&Step { kind, .. }) = path.first() else { return entry_vcs };
        let run = path.iter().take_while(|step| step.kind == kind).count();
        let vcs_of = |steps: std::ops::Range<usize>| {
            let hops = steps.filter(|&step| path[step].kind == kind);
            let hops = hops.map(|step| Candidate::hop(Port(0), step as u8, Hops::of(&[kind])));
            let sets = hops.flat_map(|hop| policies.each_ref().map(|it| it.vcs(&hop, None).0));
            VcSet(sets.fold(0, |all, set| all | set))
        };
        let later = vcs_of(run..path.len());
        if !later.is_empty() {
            entry_vcs[kind.index()] = vcs_of(0..run).without(later);
        }
        entry_vcs
    }

    pub(super) fn equip(&self, link: &mut LinkSpec, entry_vcs: VcSet) {
        link.vcs = self.all[link.kind.index()];
        link.speculative_vcs = VcSet::range(link.vcs / self.copies, link.vcs);
        if !entry_vcs.is_empty() {
            link.entry_vcs = VcSet(entry_vcs.0 | link.speculative_vcs.0);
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
