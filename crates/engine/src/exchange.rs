//! What threads tell each other between two windows.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::barrier::Barrier;
use crate::post::Bag;
use crate::{Messages, Post, Ticks};

/// Where one thread stands at the end of a window, or all of them.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    /// The earliest.
    pub(crate) next_event: Ticks,
    /// The most that was done in the window.
    pub(crate) work: u64,
}

#[repr(align(128))]
struct Report<M: Messages> {
    next_event: AtomicU64,
    work: AtomicU64,
    gave_up: AtomicBool,
    bags: Vec<Mutex<Bag<M>>>,
}

/// Two sets of reports used in turn, so that one barrier per window is enough.
pub(crate) struct Exchange<M: Messages> {
    barrier: Barrier,
    reports: [Vec<Report<M>>; 2],
}

impl<M: Messages> Exchange<M> {
    pub(crate) fn new(threads: usize) -> Self {
        let report = |_| Report {
            next_event: AtomicU64::new(0),
            work: AtomicU64::new(0),
            gave_up: AtomicBool::new(false),
            bags: (0..threads).map(|_| Mutex::default()).collect(),
        };
        let reports = [(); 2].map(|()| (0..threads).map(report).collect());
        Self { barrier: Barrier::new(threads), reports }
    }

    /// Swaps mail with the other threads. Returns where all stand, unless one has given up.
    pub(crate) fn meet(
        &self,
        round: u64,
        thread: usize,
        post: &mut Post<M>,
        own: Option<Standing>,
    ) -> Option<Standing> {
        self.report(round, thread, post, own);
        self.barrier.wait();
        self.gather(round, thread, post)
    }

    /// The first half of that.
    pub(crate) fn report(
        &self,
        round: u64,
        thread: usize,
        post: &mut Post<M>,
        own: Option<Standing>,
    ) {
        let mine = &self.reports[(round % 2) as usize][thread];
        let sent = std::mem::replace(&mut post.earliest_outgoing, Ticks::NEVER);
        mine.gave_up.store(own.is_none(), Ordering::Relaxed);
        if let Some(Standing { next_event, work }) = own {
            mine.next_event.store(next_event.min(sent).0, Ordering::Relaxed);
            mine.work.store(work, Ordering::Relaxed);
        }
        for (bag, outgoing) in mine.bags.iter().zip(&mut post.outgoing) {
            std::mem::swap(&mut *open(bag), outgoing);
        }
    }

    /// The second, once all have reported.
    pub(crate) fn gather(&self, round: u64, thread: usize, post: &mut Post<M>) -> Option<Standing> {
        let mut all = Standing { next_event: Ticks::NEVER, work: 0 };
        for report in &self.reports[(round % 2) as usize] {
            if report.gave_up.load(Ordering::Relaxed) {
                return None;
            }
            all.next_event = all.next_event.min(Ticks(report.next_event.load(Ordering::Relaxed)));
            all.work = all.work.max(report.work.load(Ordering::Relaxed));
            post.unpack(&mut open(&report.bags[thread]));
        }
        Some(all)
    }
}

fn open<T>(bag: &Mutex<T>) -> MutexGuard<'_, T> {
    bag.lock().expect("no model code runs while a bag is open")
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::schedule::Place;

    struct Words;

    impl Messages for Words {
        type Forward = u64;
        type Cargo = ();
        type Backward = ();
        type Signal = ();
    }

    #[test]
    fn a_thread_may_report_the_next_round_before_another_has_gathered_this_one() {
        let places: Arc<[_]> = [0, 1].map(|partition| Place { partition, index: 0 }).into();
        let [mut fast, mut slow] = [0, 1].map(|it| Post::<Words>::new(it, 2, 1, places.clone()));
        let exchange = Exchange::new(2);
        let report = |round, fast: &mut Post<Words>| {
            fast.send_forward(1, Ticks(10 + round), round);
            exchange.report(round, 0, fast, Some(Standing { next_event: Ticks(50), work: round }));
        };
        report(0, &mut fast);
        for round in 0..5 {
            exchange.report(round, 1, &mut slow, Some(Standing { next_event: Ticks(12), work: 3 }));
            let seen_first = exchange.gather(round, 0, &mut fast);
            report(round + 1, &mut fast);
            for all in [seen_first, exchange.gather(round, 1, &mut slow)].map(Option::unwrap) {
                assert_eq!((all.next_event.0, all.work), (12.min(10 + round), round.max(3)));
            }
            assert_eq!(std::mem::take(&mut slow.inbox().forward), [round]);
        }
        exchange.report(5, 1, &mut slow, None);
        assert!(exchange.gather(5, 0, &mut fast).is_none());
    }
}
