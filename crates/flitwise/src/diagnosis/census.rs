//! What the surveys add up to. Sums are weighted by the ticks that each survey stands for.

use std::hash::{Hash, Hasher};

use super::StashLog;
use super::blame::Culprit;
use crate::survey::Cause;

/// A number of flits over time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Level {
    pub(crate) flit_ticks: f64,
    pub(crate) peak: u32,
}

impl Level {
    pub(super) fn add(&mut self, flits: u32, weight: f64) {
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

impl Blame {
    pub(super) fn merge(&mut self, other: &Self) {
        self.queueing += other.queueing;
        self.blocking += other.blocking;
        self.backlog += other.backlog;
        self.tree_links += other.tree_links;
        self.depth = self.depth.max(other.depth);
    }
}

/// Sums over the whole network.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    /// Flit-ticks of waiting in switches, by cause.
    pub(super) waiting: [f64; Cause::COUNT],
    /// Ticks for which sources had something to send.
    pub(super) sources_active: f64,
    /// Ticks for which any source was blocked.
    pub(super) congested: f64,
}

pub(crate) struct Census<'a> {
    pub(crate) links: Vec<LinkCensus>,
    pub(crate) switches: Vec<SwitchCensus>,
    pub(super) stashes: &'a StashLog,
    pub(super) totals: Totals,
    /// In the order of the culprits.
    pub(super) blamed: Vec<(Culprit, Blame)>,
}

impl Census<'_> {
    /// By link, the share of the waiting in switches that has been traced to it or its credits.
    pub(crate) fn shares(&self) -> Vec<f64> {
        let mut queueing = vec![0.0; self.links.len()];
        for (culprit, blame) in &self.blamed {
            if let Culprit::Link(link) | Culprit::Credits(link) = culprit {
                queueing[link.0] += blame.queueing;
            }
        }
        let waiting: f64 = self.totals.waiting.iter().sum();
        queueing.into_iter().map(|part| part / waiting).collect()
    }
}

impl Hash for Census<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let levels = self.switches.iter().flat_map(|switch| [switch.waiting, switch.stashed]);
        for level in levels.chain(self.links.iter().map(|link| link.occupancy)) {
            (level.flit_ticks.to_bits(), level.peak).hash(state);
        }
        self.links.iter().for_each(|link| link.stalls.map(f64::to_bits).hash(state));
        self.stashes.hash(state);
        for (culprit, blame) in &self.blamed {
            let sums = [blame.queueing, blame.blocking, blame.backlog, blame.tree_links];
            (culprit, sums.map(f64::to_bits), blame.depth).hash(state);
        }
    }
}
