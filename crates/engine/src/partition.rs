//! The sites of one thread, and how they take turns.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Messages, Post, Ticks};

/// A cluster of up to this many sites stays in cache from one turn to the next.
const SITES_IN_CACHE: usize = 64;

/// A part of the model that affects other parts only through messages.
pub trait Site: Send {
    /// What sites send each other.
    type Messages: Messages;
    /// What the sites of one thread share, such as statistics and scratch space.
    type Local: Send;

    /// Takes in the waiting messages and runs the events in `window`; none lies before it.
    /// Returns the time of the site's next event.
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Self::Messages>,
        local: &mut Self::Local,
    ) -> Ticks;

    /// Hints that the site will run after `turns` others: 2, and then 1. It can first fetch
    /// itself, and then what it points to.
    #[inline(always)]
    fn prefetch(&self, _turns: usize) {}
}

/// Aligned so that no two threads write to one cache line.
#[repr(align(128))]
pub(crate) struct Partition<S: Site> {
    pub(crate) sites: Vec<S>,
    pub(crate) clusters: Vec<Range<usize>>,
    pub(crate) post: Post<S::Messages>,
    pub(crate) local: S::Local,
    /// How far each cluster has come. They differ only after an interruption.
    pub(crate) reached: Vec<Ticks>,
}

impl<S: Site> Partition<S> {
    pub(crate) fn next_event(&self) -> Ticks {
        earliest(&self.post.due)
    }

    /// Runs one cluster after the other through `window`. Returns false if `stop` cut that short.
    pub(crate) fn run(&mut self, window: Range<Ticks>, turn: Ticks, stop: &AtomicBool) -> bool {
        let post = &mut self.post;
        self.reached.fill(window.start);
        for (cluster, reached) in self.clusters.iter().zip(&mut self.reached) {
            while *reached < window.end {
                if stop.load(Ordering::Relaxed) {
                    return false;
                }
                let from = earliest(&post.due[cluster.clone()]).max(*reached);
                let until = (from + turn).min(window.end);
                post.window_end = until;
                for index in cluster.clone() {
                    if post.due[index] < until {
                        if cluster.len() > SITES_IN_CACHE {
                            prefetch_after(&self.sites, index, post);
                        }
                        post.running = index;
                        post.due[index] = Ticks::NEVER;
                        let next = self.sites[index].advance(from..until, post, &mut self.local);
                        post.due[index] = next.min(post.due[index]);
                    }
                }
                *reached = until;
            }
        }
        true
    }
}

#[inline(always)]
fn prefetch_after<S: Site>(sites: &[S], index: usize, post: &Post<S::Messages>) {
    for turns in [2, 1] {
        if post.due.get(index + turns).is_some_and(|&due| due < post.window_end) {
            sites[index + turns].prefetch(turns);
        }
    }
    post.prefetch_inbox(index + 1);
}

fn earliest(times: &[Ticks]) -> Ticks {
    times.iter().copied().min().unwrap_or(Ticks::NEVER)
}
