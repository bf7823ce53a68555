//! What the surveys add up to. Sums are weighted by the ticks that each survey stands for.

use std::hash::{Hash, Hasher};

use flitwise_engine::Ticks;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::{Culprit, WaitGraph, Waiting};
use super::{LinkId, Links, StashLog};
use crate::endpoint::Activity;
use crate::ids::Port;
use crate::site::Site;
use crate::switch::{Cause, Holdup, Survey};

/// A number of flits over time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    pub(crate) flit_ticks: f64,
    pub(crate) peak: u32,
}

impl Level {
    fn add(&mut self, flits: u32, weight: f64) {
        self.flit_ticks += f64::from(flits) * weight;
        self.peak = self.peak.max(flits);
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LinkCensus {
    /// Of the input buffer that it feeds.
    pub(crate) occupancy: Level,
    /// Ticks for which queues stood still, by cause.
    pub(crate) stalls: [f64; Cause::COUNT],
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SwitchCensus {
    pub(crate) waiting: Level,
    pub(crate) stashed: Level,
}

/// What has been traced to one resource.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blame {
    /// Flit-ticks of waiting in switches.
    pub(super) queueing: f64,
    /// Ticks for which sources were blocked, and for which they had a backlog on a busy link.
    pub(super) blocking: f64,
    pub(super) backlog: f64,
    /// Ticks for which links were backed up behind it, and the longest chain of them.
    pub(super) tree_links: f64,
    pub(super) depth: u32,
}

pub(crate) struct Census {
    pub(crate) links: Vec<LinkCensus>,
    pub(crate) switches: Vec<SwitchCensus>,
    pub(crate) stashes: StashLog,
    /// Flit-ticks of waiting in switches, by cause.
    pub(super) waiting: [f64; Cause::COUNT],
    /// Ticks for which sources had something to send.
    pub(super) sources_active: f64,
    /// Ticks for which any source was blocked.
    pub(super) congested: f64,
    blame: FxHashMap<Culprit, Blame>,
}

impl Census {
    pub(crate) fn new(links: Links, stashes: StashLog) -> Self {
        Self {
            stashes,
            links: vec![LinkCensus::default(); links.slots()],
            switches: vec![SwitchCensus::default(); links.network.topology.switches() as usize],
            waiting: [0.0; Cause::COUNT],
            sources_active: 0.0,
            congested: 0.0,
            blame: FxHashMap::default(),
        }
    }

    /// Surveys the sites, which come in the order of their numbers.
    pub(crate) fn take<'s>(
        &mut self,
        sites: impl Iterator<Item = &'s mut Site>,
        links: Links,
        now: Ticks,
        weight: Ticks,
    ) {
        let (mut survey, weight) = (Survey::new(now, links.network), weight.0 as f64);
        let (mut graph, mut inside, mut blocked) = (WaitGraph::default(), Vec::new(), Vec::new());
        let mut stashed = Vec::with_capacity(self.switches.len());
        let mut count = |switch: u32, survey: &Survey| {
            stashed.push(survey.stashed);
            self.count_levels(switch, survey, links, weight);
            let locate = |holdup: Holdup| {
                let link = holdup.outlet.map(|outlet| links.out_of(switch, outlet.port));
                Waiting { switch, link, holdup }
            };
            for &(port, vc, holdup) in &survey.at_inputs {
                let waiting = locate(holdup);
                let link = waiting.link.unwrap_or_else(|| links.feeding(switch, port));
                self.count_stall(link, holdup, weight);
                graph.add(port, vc, waiting);
            }
            for waiting in survey.inside.iter().copied().map(locate) {
                waiting.link.inspect(|&link| self.count_stall(link, waiting.holdup, weight));
                inside.push(waiting);
            }
            for &(port, activity) in &survey.sources {
                let link = links.feeding(switch, port);
                self.sources_active += weight;
                match activity {
                    Activity::Sending => {}
                    Activity::Backlogged => self.blame(Culprit::Link(link)).backlog += weight,
                    Activity::Blocked(outlet) => {
                        self.links[link.0].stalls[Cause::Credits as usize] += weight;
                        let holdup = Holdup::at(outlet, 0);
                        blocked.push(Waiting { switch, link: Some(link), holdup });
                    }
                }
            }
        };
        sites.for_each(|site| site.survey(&mut survey, &mut count));

        self.stashes.add(now, &stashed);
        self.congested += if blocked.is_empty() { 0.0 } else { weight };
        let mut backed_up = FxHashSet::default();
        for waiting in graph.inputs().iter().chain(&inside).chain(&blocked) {
            let root = graph.root(waiting, links);
            let blame = self.blame(root.culprit);
            match waiting.holdup.flits {
                0 => blame.blocking += weight,
                flits => blame.queueing += f64::from(flits) * weight,
            }
            if root.depth > 0 && backed_up.insert((root.culprit, waiting.link)) {
                blame.tree_links += weight;
            }
            blame.depth = blame.depth.max(root.depth);
        }
    }

    /// Surveys only the stashes, and only for their log.
    pub(crate) fn log_stashes<'s>(
        &mut self,
        sites: impl Iterator<Item = &'s mut Site>,
        mut survey: Survey,
    ) {
        let mut stashed = Vec::new();
        sites.for_each(|site| site.survey(&mut survey, &mut |_, it| stashed.push(it.stashed)));
        self.stashes.add(survey.now, &stashed);
    }

    fn count_levels(&mut self, switch: u32, survey: &Survey, links: Links, weight: f64) {
        for (port, &flits) in (0..).zip(&survey.occupancy).filter(|&(_, &flits)| flits > 0) {
            self.links[links.feeding(switch, Port(port)).0].occupancy.add(flits, weight);
        }
        let holdups = survey.at_inputs.iter().map(|(.., holdup)| holdup).chain(&survey.inside);
        let census = &mut self.switches[switch as usize];
        census.waiting.add(holdups.map(|holdup| holdup.flits).sum(), weight);
        census.stashed.add(survey.stashed, weight);
    }

    fn count_stall(&mut self, link: LinkId, holdup: Holdup, weight: f64) {
        self.links[link.0].stalls[holdup.cause as usize] += weight;
        self.waiting[holdup.cause as usize] += f64::from(holdup.flits) * weight;
    }

    fn blame(&mut self, culprit: Culprit) -> &mut Blame {
        self.blame.entry(culprit).or_default()
    }

    /// In a fixed order.
    pub(super) fn blamed(&self) -> Vec<(Culprit, Blame)> {
        let mut all: Vec<_> =
            self.blame.iter().map(|(&culprit, &blame)| (culprit, blame)).collect();
        all.sort_unstable_by_key(|&(culprit, _)| culprit);
        all
    }

    /// The share of the waiting in switches that has been traced to a link or its credits.
    pub(crate) fn share_of(&self, link: LinkId) -> f64 {
        let blamed = [Culprit::Link(link), Culprit::Credits(link)].into_iter();
        let blames = blamed.filter_map(|culprit| self.blame.get(&culprit));
        blames.fold(0.0, |sum, blame| sum + blame.queueing) / self.waiting.iter().sum::<f64>()
    }
}

impl Hash for Census {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let levels = self.switches.iter().flat_map(|switch| [switch.waiting, switch.stashed]);
        for level in levels.chain(self.links.iter().map(|link| link.occupancy)) {
            (level.flit_ticks.to_bits(), level.peak).hash(state);
        }
        self.links.iter().for_each(|link| link.stalls.map(f64::to_bits).hash(state));
        self.stashes.hash(state);
        for (culprit, blame) in self.blamed() {
            let sums = [blame.queueing, blame.blocking, blame.backlog, blame.tree_links];
            (culprit, sums.map(f64::to_bits), blame.depth).hash(state);
        }
    }
}
