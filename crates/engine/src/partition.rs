//! The sites of one thread, and how they take turns.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Messages, Post, Ticks};

/// In a cluster of up to this many sites, fetching the next one early costs more than it saves.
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
    pub(crate) backwards: bool,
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
                // The sites that ran last are still in cache, so the next turn starts with them.
                self.backwards = !self.backwards;
                let step = if self.backwards { -1 } else { 1 };
                let first = if self.backwards { cluster.end - 1 } else { cluster.start };
                for index in
                    (0..cluster.len() as isize).map(|nth| first.wrapping_add_signed(nth * step))
                {
                    if post.due[index] < until {
                        if cluster.len() > SITES_IN_CACHE {
                            prefetch_after(&self.sites, index, step, post);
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
fn prefetch_after<S: Site>(sites: &[S], index: usize, step: isize, post: &Post<S::Messages>) {
    for turns in [2, 1] {
        let later = index.wrapping_add_signed(step * turns);
        if post.due.get(later).is_some_and(|&due| due < post.window_end) {
            sites[later].prefetch(turns as usize);
        }
    }
    post.prefetch_inbox(index.wrapping_add_signed(step));
}

fn earliest(times: &[Ticks]) -> Ticks {
    times.iter().copied().min().unwrap_or(Ticks::NEVER)
}
