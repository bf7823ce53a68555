//! From the census to the resource that limits a network, in figures and in words.

use std::collections::BTreeMap;

use super::blame::Culprit;
use super::census::Blame;
use super::{Census, CongestionTree, Diagnosis, Limit, Resource, Stalls, Utilisation};
use crate::ids::LinkKind;
use crate::network::{LinkId, Links};
use crate::stats::finite;

/// While packets wait for less than this part of their latency, nothing is said to limit.
const NOTABLE_WAITING: f64 = 0.25;
/// Sources are held back if they are blocked for this part of the time in which they could send.
const HELD_BACK: f64 = 0.02;
/// Links that are never busier than this do not themselves hold sources back.
const BUSY_LINK: f64 = 0.7;
/// Short of this, the switches leave gaps on a link that is in demand.
const FULL_LINK: f64 = 0.92;
/// One resource stands for its kind if it has this part of the kind's blame.
const SINGLE: f64 = 0.6;
/// Short of that, those with this part are named.
const CHIEF: f64 = 0.3;
/// A congestion tree is this many links deep at times, and has this many on average.
const SMALLEST_TREE: u32 = 2;
const MOST_TREES: usize = 5;

/// How the jobs fared. Times are summed over all measured packets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Symptoms {
    /// Whether a job sends as fast as it can, because it is saturated or finite.
    pub(crate) is_pressing: bool,
    pub(crate) is_saturated: bool,
    pub(crate) is_deadlocked: bool,
    pub(crate) latency: f64,
    pub(crate) source_wait: f64,
    pub(crate) queueing: f64,
}

/// What a diagnosis is drawn from.
pub(crate) struct Evidence<'a> {
    pub(crate) links: Links<'a>,
    pub(crate) census: Census<'a>,
    /// The ticks that the census stands for.
    pub(crate) surveyed: f64,
    /// By link.
    pub(crate) utilisation: Vec<f64>,
}

/// Culprits that have the same cure, with the blame of each.
type Suspects = ((Resource, Option<u8>), Vec<(Culprit, f64)>);

impl Evidence<'_> {
    pub(crate) fn diagnose(&self, symptoms: Symptoms) -> Diagnosis {
        let (blamed, waiting) =
            (&self.census.blamed, self.census.totals.waiting.iter().sum::<f64>());
        let [link, credits, vc, switch, stash] =
            self.census.totals.waiting.map(|part| part / waiting);
        let mut trees: Vec<_> = blamed.iter().filter(|(_, blame)| self.is_tree(blame)).collect();
        trees.sort_by(|(_, a), (_, b)| b.tree_links.total_cmp(&a.tree_links));
        let tree = |&&(culprit, blame): &&(Culprit, Blame)| CongestionTree {
            root: self.name(culprit),
            link: link_of(culprit).map(|link| self.links.row(link)),
            links: blame.tree_links / self.surveyed,
            depth: blame.depth,
            share: finite(blame.queueing / waiting),
        };
        let kinds = (0..).zip(&self.links.network.links);
        Diagnosis {
            limit: self.limit(blamed, symptoms),
            stalls: (waiting > 0.0).then_some(Stalls { link, credits, vc, switch, stash }),
            congestion_trees: trees.iter().take(MOST_TREES).map(tree).collect(),
            utilisation: kinds
                .filter_map(|(kind, link)| Some((link.name, self.utilisation_of(LinkKind(kind))?)))
                .collect(),
        }
    }

    fn is_tree(&self, blame: &Blame) -> bool {
        blame.depth >= SMALLEST_TREE && blame.tree_links >= f64::from(SMALLEST_TREE) * self.surveyed
    }

    fn utilisation_of(&self, kind: LinkKind) -> Option<Utilisation> {
        let links = self.links.wired().filter(|(_, ends)| ends.kind == kind);
        let (count, sum, max) = links
            .map(|(link, _)| self.utilisation[link.0])
            .fold((0.0, 0.0, 0.0f64), |(count, sum, max), one| {
                (count + 1.0, sum + one, max.max(one))
            });
        Some(Utilisation { mean: finite(sum / count)?, max })
    }

    /// Throughput is limited by what blocks the sources, and latency by where flits wait.
    fn limit(&self, blamed: &[(Culprit, Blame)], symptoms: Symptoms) -> Limit {
        if symptoms.is_deadlocked {
            let explanation = "Packets wait for each other: see the cycle of blocked buffers.";
            return Limit::general(Resource::Deadlock, explanation.into());
        }
        let Symptoms { is_saturated, latency, source_wait, queueing, .. } = symptoms;
        let blocked: f64 = blamed.iter().map(|(_, blame)| blame.blocking).sum();
        let held_back = blocked > HELD_BACK * self.census.totals.sources_active;
        let (measure, of): (fn(&Blame) -> f64, _) = match source_wait > queueing {
            at_source if held_back && (at_source || is_saturated) => {
                (|blame| blame.blocking, "the time for which sources are blocked")
            }
            true => (|blame| blame.backlog, "the backlog at sources"),
            false => (|blame| blame.queueing, "the waiting in switches"),
        };
        let total: f64 = blamed.iter().map(|(_, blame)| measure(blame)).sum();
        let shares = blamed.iter().map(|(culprit, blame)| (*culprit, measure(blame) / total));
        let waits = is_saturated || source_wait + queueing > NOTABLE_WAITING * latency;
        match self.prime_suspects(shares) {
            _ if !waits => self.acquit(symptoms),
            Some(suspects) => self.accuse(suspects, of, held_back && symptoms.is_pressing),
            None => Limit::general(
                Resource::None,
                "No survey saw a packet wait: measure for longer.".into(),
            ),
        }
    }

    fn prime_suspects(&self, shares: impl Iterator<Item = (Culprit, f64)>) -> Option<Suspects> {
        let mut by_cure = BTreeMap::<_, Vec<_>>::new();
        for (culprit, share) in shares.filter(|&(_, share)| share > 0.0) {
            let kind = link_of(culprit).and_then(|link| self.links.ends(link)).map(|to| to.kind);
            let resource = match culprit {
                Culprit::Link(_) if kind == Some(LinkKind::ENDPOINT) => Resource::Endpoint,
                Culprit::Link(_) => Resource::LinkKind,
                Culprit::Credits(_) => Resource::Credits,
                Culprit::Switch(_) => Resource::Switch,
                Culprit::Stash(_) => Resource::Stash,
            };
            by_cure.entry((resource, kind.map(|kind| kind.0))).or_default().push((culprit, share));
        }
        by_cure.into_iter().max_by(|(_, a), (_, b)| sum(a).total_cmp(&sum(b)))
    }

    fn accuse(&self, suspects: Suspects, of: &str, is_throttled: bool) -> Limit {
        let ((mut resource, kind), mut culprits) = suspects;
        culprits.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        let (worst, its_share) = culprits[0];
        let single = (its_share >= SINGLE * sum(&culprits)).then_some(worst);
        let share = if single.is_some() { its_share } else { sum(&culprits) };
        let links = culprits.iter().filter_map(|&(culprit, _)| link_of(culprit));
        let busiest = links.map(|link| self.utilisation[link.0]).fold(0.0, f64::max);
        let spec = kind.map(|kind| self.links.network.link(LinkKind(kind)));
        let link_kind = spec.map(|spec| spec.name);

        let subject = single.map(|culprit| self.name(culprit)).unwrap_or_else(|| match resource {
            Resource::Credits => format!("the credits of {} links", link_kind.unwrap_or_default()),
            Resource::Stash => "the stashes".into(),
            Resource::Switch => "the switches".into(),
            _ => format!("the {} links", link_kind.unwrap_or_default()),
        });
        // A link may be idle for most of a trace, and yet full whenever it matters.
        let congested =
            if is_throttled { self.census.totals.congested / self.surveyed } else { 1.0 };
        let busy = match single.and_then(link_of) {
            _ if congested < 0.5 => "in bursts".into(),
            Some(link) => format!("{} utilised", percent(self.utilisation[link.0])),
            None => format!("at most {} utilised", percent(busiest)),
        };
        let traced = format!("{} of {of} is traced to", percent(share));
        let mut explanation = match resource {
            Resource::Credits => format!(
                "{traced} {subject} ({busy}): the buffers are too small for a round trip of over {} ns.",
                self.links.network.units.ns(spec.map(|spec| spec.latency * 2).unwrap_or_default())
            ),
            Resource::Stash => {
                format!("{traced} {subject}: packets wait for room for their copies.")
            }
            Resource::Switch => format!(
                "{traced} {subject}: packets wait for a VC or a way through while their link is idle."
            ),
            _ if is_throttled && busiest < BUSY_LINK * congested => {
                resource = Resource::Switch;
                format!(
                    "{traced} {subject} ({busy}), so the switches limit: packets that wait block those behind them."
                )
            }
            _ if is_throttled && busiest < FULL_LINK * congested => format!(
                "{traced} {subject} ({busy}). More VCs or a speedup may close the gaps between packets."
            ),
            _ => format!("{traced} {subject} ({busy})."),
        };
        let chief = culprits.iter().take_while(|it| single.is_none() && it.1 >= CHIEF * share);
        let chief: Vec<_> =
            chief.map(|&(it, share)| format!("{} ({})", self.name(it), percent(share))).collect();
        if !chief.is_empty() {
            explanation += &format!(" The largest part falls on {}.", chief.join(" and on "));
        }
        let link = single.and_then(link_of);
        let ends = link.and_then(|link| self.links.ends(link));
        Limit {
            resource: match resource {
                Resource::LinkKind if single.is_some() => Resource::Link,
                other => other,
            },
            link_kind,
            link: link.map(|link| self.links.row(link)),
            switch: match single {
                Some(Culprit::Switch(switch) | Culprit::Stash(switch)) => Some(switch),
                _ => ends.and_then(|ends| Some(ends.from?.0)),
            },
            endpoint: ends.and_then(|ends| ends.endpoint),
            share: Some(share),
            explanation,
        }
    }

    fn acquit(&self, Symptoms { latency, source_wait, queueing, .. }: Symptoms) -> Limit {
        let busy = |&(link, _): &(LinkId, _)| self.utilisation[link.0];
        let busiest = self.links.wired().max_by(|a, b| busy(a).total_cmp(&busy(b)));
        let explanation = match finite((source_wait + queueing) / latency).zip(busiest) {
            Some((waiting, link)) => format!(
                "Packets wait for {} of their latency. The busiest link, {} utilised, is {}.",
                percent(waiting),
                percent(busy(&link)),
                self.links.name(link.1)
            ),
            None => "No packet was measured.".into(),
        };
        Limit::general(Resource::None, explanation)
    }

    fn name(&self, culprit: Culprit) -> String {
        let name = |link| self.links.name(self.links.ends(link).expect("a culprit is wired"));
        let topology = &self.links.network.topology;
        match culprit {
            Culprit::Link(link) => name(link),
            Culprit::Credits(link) => format!("the credits of {}", name(link)),
            Culprit::Switch(switch) => format!("switch {}", topology.switch_name(switch)),
            Culprit::Stash(switch) => {
                format!("the stash of switch {}", topology.switch_name(switch))
            }
        }
    }
}

fn link_of(culprit: Culprit) -> Option<LinkId> {
    match culprit {
        Culprit::Link(link) | Culprit::Credits(link) => Some(link),
        Culprit::Switch(_) | Culprit::Stash(_) => None,
    }
}

fn sum(culprits: &[(Culprit, f64)]) -> f64 {
    culprits.iter().map(|&(_, share)| share).sum()
}

fn percent(part: f64) -> String {
    format!("{:.*}%", usize::from(part < 0.095), part * 100.0)
}
