//! The sites of one thread, and how they take turns.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::exchange::Standing;
use crate::{Messages, Post, Ticks, Violation};

/// In a cluster of up to this many sites, fetching the next one early costs more than it saves.
const SITES_IN_CACHE: usize = 64;

/// The fewest turns in a window that repay fetching a whole site.
const TURNS_TO_SETTLE: u64 = 4;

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

    /// A count of what a thread's sites have done, which never falls.
    fn work(_local: &Self::Local) -> u64 {
        0
    }

    /// Hints that the site will run soon.
    #[inline(always)]
    fn prefetch(&self, _outlook: Outlook) {}
}

/// When a site will run, and so what is worth fetching for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// After two others: the site itself, so that its pointers can be followed next.
    AfterNext,
    /// After one other, and briefly: the state that it uses most.
    Next,
    /// At once and for long, after a long rest: all its state, which streams in much faster than it would be missed.
    Settling,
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

    /// Returns where it then stands, unless `stop` has cut the window short.
    pub(crate) fn run_window(
        &mut self,
        window: Range<Ticks>,
        turn: Ticks,
        stop: &AtomicBool,
    ) -> Result<Option<Standing>, Violation> {
        let done = S::work(&self.local);
        let is_whole = Violation::catch(|| self.run(window, turn, stop))?;
        Ok(is_whole
            .then(|| Standing { next_event: self.next_event(), work: S::work(&self.local) - done }))
    }

    /// Runs one cluster after the other through `window`. Returns false if `stop` cut that short.
    fn run(&mut self, window: Range<Ticks>, turn: Ticks, stop: &AtomicBool) -> bool {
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
                let settling = *reached == window.start
                    && (window.end - window.start).0 / TURNS_TO_SETTLE >= turn.0
                    && self.clusters.len() > 1;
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
                        if settling {
                            self.sites[index].prefetch(Outlook::Settling);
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
    for (turns, outlook) in [(2, Outlook::AfterNext), (1, Outlook::Next)] {
        let later = index.wrapping_add_signed(step * turns);
        if post.due.get(later).is_some_and(|&due| due < post.window_end) {
            sites[later].prefetch(outlook);
        }
    }
    post.prefetch_inbox(index.wrapping_add_signed(step));
}

fn earliest(times: &[Ticks]) -> Ticks {
    times.iter().copied().min().unwrap_or(Ticks::NEVER)
}

#[cfg(test)]
mod tests;
