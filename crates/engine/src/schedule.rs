//! Which thread runs which site, and how far each may run ahead.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use petgraph::unionfind::UnionFind;

use crate::Ticks;

/// A two-way connection between two sites.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The sites that it joins.
    pub ends: [u32; 2],
    /// The least time, above zero, from an action at one end to its effect at the other.
    pub lookahead: Ticks,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub(crate) partition: u32,
    pub(crate) index: u32,
}

/// The sites of one thread, and the runs of them that advance together.
#[derive(Clone, Debug, Default)]
pub(crate) struct Share {
    pub(crate) sites: Vec<u32>,
    pub(crate) clusters: Vec<Range<usize>>,
}

/// Sites cut into clusters along the longest links, and clusters dealt out to threads.
///
/// A cluster runs a whole outer window, the lookahead of the cut links, while it sits in cache.
/// Inside it, sites take turns in inner windows, the lookahead of the shortest link.
#[derive(Clone, Debug)]
pub struct Schedule {
    pub(crate) shares: Vec<Share>,
    pub(crate) places: Arc<[Place]>,
    pub(crate) outer_window: Ticks,
    pub(crate) inner_window: Ticks,
}

impl Schedule {
    /// Plans for at most `threads` threads. No window exceeds `longest_window`, which must be at
    /// most the latency of any signal.
    pub fn new(sites: usize, links: &[Link], threads: usize, longest_window: Ticks) -> Self {
        let threads = threads.clamp(1, sites.max(1));
        let lookaheads: BTreeSet<Ticks> =
            links.iter().map(|link| link.lookahead.min(longest_window)).collect();
        let inner_window = lookaheads.first().copied().unwrap_or(longest_window);
        assert!(inner_window > Ticks::ZERO, "a link needs a positive lookahead");

        let nested = lookaheads.iter().skip(1).rev().find_map(|&cut| {
            let shares = deal(clusters(sites, links, cut), sites, threads);
            let largest = shares.iter().map(|share| share.sites.len()).max()?;
            is_fair(largest, sites, threads).then_some((cut, shares))
        });
        let (outer_window, shares) = nested.unwrap_or_else(|| {
            let run = |thread| (thread * sites / threads) as u32;
            let runs = (0..threads).map(|thread| (run(thread)..run(thread + 1)).collect());
            (inner_window, deal(runs.collect(), sites, threads))
        });

        let mut places = vec![Place::default(); sites];
        for (partition, share) in shares.iter().enumerate() {
            for (index, &site) in share.sites.iter().enumerate() {
                places[site as usize] = Place { partition: partition as u32, index: index as u32 };
            }
        }
        Self { shares, places: places.into(), outer_window, inner_window }
    }

    /// The number of threads that have work.
    pub fn threads(&self) -> usize {
        self.shares.len()
    }

    /// The simulated time between two meetings of the threads.
    pub fn window(&self) -> Ticks {
        self.outer_window
    }
}

/// Cuts the parts of a model into runs that can each be one site: along the longest links that leave
/// every thread its share. A run has about the `usual` number of parts, and never more than the `most`.
pub fn runs(
    parts: usize,
    links: &[Link],
    threads: usize,
    [usual, most]: [usize; 2],
) -> Vec<Range<u32>> {
    let count = parts.div_ceil(usual.min(most)).next_multiple_of(threads).min(parts);
    let lookaheads: BTreeSet<Ticks> = links.iter().map(|link| link.lookahead).collect();
    let is_sound = |shares: &Vec<Share>| {
        let largest = shares.iter().map(|share| share.sites.len()).max().unwrap_or(0);
        (largest <= most && is_fair(largest, parts, threads))
            && shares.iter().flat_map(|share| &share.sites).copied().eq(0..parts as u32)
    };
    let along = |cut| deal(clusters(parts, links, cut), parts, count);
    let shares = lookaheads.into_iter().skip(1).rev().map(along).find(is_sound);
    let run = |share: Share| share.sites[0]..share.sites[0] + share.sites.len() as u32;
    shares.unwrap_or_else(|| along(Ticks::ZERO)).into_iter().map(run).collect()
}

/// A longer window does not make up for a thread with half as much again to do.
fn is_fair(largest_share: usize, sites: usize, threads: usize) -> bool {
    2 * largest_share <= 3 * sites.div_ceil(threads)
}

/// The sets of sites that links shorter than `cut` hold together, by their lowest site.
fn clusters(sites: usize, links: &[Link], cut: Ticks) -> Vec<Vec<u32>> {
    let mut sets = UnionFind::new(sites);
    for link in links.iter().filter(|link| link.lookahead < cut) {
        sets.union(link.ends[0], link.ends[1]);
    }
    let mut clusters = vec![Vec::new(); sites];
    for (site, root) in sets.into_labeling().into_iter().enumerate() {
        clusters[root as usize].push(site as u32);
    }
    clusters.retain(|cluster| !cluster.is_empty());
    clusters.sort_by_key(|cluster| cluster[0]);
    clusters
}

/// Gives each thread consecutive clusters, with about the same number of sites.
fn deal(clusters: Vec<Vec<u32>>, sites: usize, threads: usize) -> Vec<Share> {
    let mut shares = vec![Share::default(); threads];
    let mut dealt = 0;
    for cluster in clusters {
        let share = &mut shares[(2 * dealt + cluster.len()) * threads / (2 * sites)];
        dealt += cluster.len();
        share.clusters.push(share.sites.len()..share.sites.len() + cluster.len());
        share.sites.extend(cluster);
    }
    shares.retain(|share| !share.sites.is_empty());
    shares
}

#[cfg(test)]
mod tests;
