//! Deriving the VCs of each kind of link, or checking those that are given.

use super::arrangement::Judge;
use crate::config::NetworkConfig;
use crate::ids::{LinkKind, MAX_VCS, Port, VcSet};
use crate::link::LinkSpec;
use crate::network::{Arrangement, VcPlan};
use crate::routing::{Candidate, Hops};
use crate::settings::{ConfigError, PerLink, in_range};
use crate::vc::{Paths, Safety, VcPolicy, VcPolicyModel};

impl VcPlan {
    /// Errors are placed within `network`.
    pub(super) fn new(
        config: &NetworkConfig,
        kinds: &[&str],
        paths: Paths,
        traffic_classes: u32,
        has_control: bool,
        has_replies: bool,
    ) -> Result<Self, ConfigError> {
        let has_speculative = config.switch.demands().speculative_vcs;
        let (copies, control) =
            (traffic_classes + u32::from(has_speculative), u32::from(has_control));
        let given = PerLink::resolve(config.vcs.as_ref(), "vcs", kinds, |&vcs| {
            in_range("", vcs, 1, MAX_VCS)
        })?;
        let given_replies = given_replies(config, kinds, has_replies)?;
        let are_apart = has_replies && !given_replies.contains(&Some(0));
        let judge = Judge::new(&*config.vc_policy, paths, kinds.len(), are_apart);
        let [fewest, best] = [judge.fewest(), judge.best()].map(|mut arrangement| {
            arrangement.ordinary[0] = arrangement.ordinary[0].max(1 + control);
            arrangement
        });

        let (mut all, mut needed, mut shares) = (Vec::new(), Vec::new(), fewest.clone());
        for (kind, name) in kinds.iter().enumerate() {
            let least_replies = given_replies[kind].unwrap_or(fewest.replies[kind]);
            let usual = (best.ordinary[kind] + least_replies) * copies;
            if given[kind].is_none() && usual > MAX_VCS {
                let problem =
                    format!("{name} links would need {usual} VCs, and can have {MAX_VCS}");
                let fix = match traffic_classes {
                    1 => "use a routing that needs fewer".into(),
                    _ => {
                        format!("that is {copies} classes × {}: use fewer classes", usual / copies)
                    }
                };
                return Err(ConfigError::new("routing", problem, fix));
            }
            let vcs = given[kind].unwrap_or(usual);
            // Spare VCs serve both classes if they are flexible and given to requests.
            let is_halved = are_apart && (kind == 0 || config.vc_policy.selection().is_none());
            let half = (vcs / copies / 2).min((vcs / copies).saturating_sub(fewest.ordinary[kind]));
            shares.replies[kind] = match given_replies[kind] {
                None if is_halved => half.max(least_replies),
                _ => least_replies,
            };
            shares.ordinary[kind] = (vcs / copies).saturating_sub(shares.replies[kind]);
            needed.push((fewest.ordinary[kind] + least_replies.max(fewest.replies[kind])) * copies);
            all.push(vcs);
        }

        let (requests, replies) = judge.safety(&shares);
        let safety = (requests, has_replies.then_some(replies));
        let is_safe = judge.safety(&best) == (Safety::Safe, Safety::Safe);
        let safe = is_safe.then(|| best.totals(copies));
        let plan = Self { needed, safe, safety, all, shares, copies, has_speculative, control };
        match plan.shortage(&fewest, kinds) {
            Some(refusal) => Err(refusal),
            None => Ok(plan),
        }
    }

    fn shortage(&self, fewest: &Arrangement, kinds: &[&str]) -> Option<ConfigError> {
        let lacking = |have: &[u32], need: &[u32]| (0..kinds.len()).find(|&it| have[it] < need[it]);
        let (key, whose, have, need, kind) = match lacking(&self.shares.replies, &fewest.replies) {
            Some(kind) => {
                ("reply_vcs", " for replies", &self.shares.replies, &fewest.replies, kind)
            }
            None => ("vcs", "", &self.all, &self.needed, lacking(&self.all, &self.needed)?),
        };
        let verdict = match self.safety {
            (Safety::Impossible, None) => ", so paths are impossible".into(),
            (requests, Some(replies)) if requests.min(replies) == Safety::Impossible => {
                format!(", so paths are {requests} for requests and {replies} for replies")
            }
            _ => String::new(),
        };
        let whose = match self.shares.replies[kind] {
            replies if key == "vcs" && replies > fewest.replies[kind] => {
                format!(", of which `reply_vcs` takes {replies},")
            }
            _ => whose.into(),
        };
        let problem = format!(
            "too few VCs: {} links have {}{whose} and need {} to be free of deadlock{verdict}",
            kinds[kind], have[kind], need[kind]
        );
        let smallest: Vec<_> =
            kinds.iter().zip(need).map(|it| format!("{} = {}", it.0, it.1)).collect();
        let fix = format!(
            "the smallest arrangement is {key} = {{ {} }}; or remove this key to have it derived",
            smallest.join(", ")
        );
        Some(ConfigError::new(key, problem, fix))
    }

    /// For ordinary packets, and for replies.
    pub(super) fn policies(
        &self,
        model: &dyn VcPolicyModel,
        paths: Paths,
    ) -> [Box<dyn VcPolicy>; 2] {
        let Arrangement { ordinary, replies } = &self.shares;
        let for_replies = match self.keeps_replies_apart() {
            true => model.build_above(paths, ordinary, replies),
            false => model.build(paths, ordinary),
        };
        [model.build(paths, ordinary), for_replies]
    }

    /// The VCs on which endpoints inject data, replies and control packets.
    pub(super) fn at_endpoints(&self) -> [VcSet; 3] {
        let (ordinary, replies) = (self.shares.ordinary[0], self.shares.replies[0]);
        let data = VcSet::range(0, ordinary - self.control);
        let replies = if replies == 0 { data } else { VcSet::range(ordinary, ordinary + replies) };
        [data, replies, VcSet::range(ordinary - self.control, ordinary)]
    }

    /// By kind, the VCs that serve the reference path's first run of like links, and no step after
    /// it. On an endpoint's link they are the `injected` ones, which would otherwise crowd out
    /// acknowledgements. Flexible ones are those that a minimal path may start on.
    pub(super) fn entry_vcs(
        &self,
        policies: &[Box<dyn VcPolicy>; 2],
        Paths { reference: path, outline }: Paths,
        injected: VcSet,
    ) -> Vec<VcSet> {
        let mut entry_vcs = vec![VcSet::default(); self.all.len()];
        if self.control > 0 {
            entry_vcs[LinkKind::ENDPOINT.index()] = injected;
        }
        let Some(kind) = path.first().map(|step| step.kind) else { return entry_vcs };
        if let Some(outline) = outline {
            let first = policies[0].vcs(&Candidate::hop(Port(0), 0, outline.minimal), None);
            if first.count() < self.all[kind.index()] {
                entry_vcs[kind.index()] = first;
            }
            return entry_vcs;
        }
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
        if self.has_speculative {
            link.speculative_vcs = VcSet::range(link.vcs / self.copies, link.vcs);
        }
        if !entry_vcs.is_empty() {
            link.entry_vcs = VcSet(entry_vcs.0 | link.speculative_vcs.0);
        }
    }
}

/// By kind, the setting `reply_vcs`.
fn given_replies(
    config: &NetworkConfig,
    kinds: &[&str],
    has_replies: bool,
) -> Result<Vec<Option<u32>>, ConfigError> {
    if config.reply_vcs.is_some() && !has_replies {
        let problem = "no job has replies, so this key would be ignored";
        return Err(ConfigError::new("reply_vcs", problem, "remove it"));
    }
    let given = PerLink::resolve(config.reply_vcs.as_ref(), "reply_vcs", kinds, |&vcs| {
        in_range("", vcs, 0, MAX_VCS)
    })?;
    if given.contains(&Some(0)) && given.iter().any(|&vcs| vcs != Some(0)) {
        let problem = "replies have VCs of their own on all links or on none";
        return Err(ConfigError::new(
            "reply_vcs",
            problem,
            "set it to 0, or to 1 or more for each kind",
        ));
    }
    Ok(given)
}
