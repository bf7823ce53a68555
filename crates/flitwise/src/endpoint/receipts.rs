//! News of deliveries, for sources that wait for them and get no reply.
//!
//! A receipt crosses sites without a link. It counts from a later core cycle than that in which it
//! is posted, and a run with receipts has windows of one core cycle. So whatever thread posts it,
//! it is there by then, and nobody acts on it before.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flitwise_engine::Ticks;

use crate::job::Job;

/// Those of one job in one run.
pub(crate) struct Receipts {
    /// By source, when each of its slots is free again.
    slots: Box<[Mutex<BinaryHeap<Reverse<Ticks>>>]>,
    barrier: Mutex<Barrier>,
}

#[derive(Default)]
struct Barrier {
    /// Of the current round: the messages that are complete, and the latest time among them.
    complete: u64,
    latest: Ticks,
    /// The rounds that are over, and since when.
    passed: (u64, Ticks),
}

impl Receipts {
    /// None if the job needs none.
    pub(crate) fn new(job: &dyn Job, endpoints: u32) -> Option<Arc<Self>> {
        job.feedback().filter(|feedback| feedback.needs_receipts())?;
        let slots = (0..endpoints).map(|_| Mutex::default()).collect();
        Some(Arc::new(Self { slots, barrier: Mutex::default() }))
    }

    pub(super) fn free_slot(&self, source: u32, time: Ticks) {
        lock(&self.slots[source as usize]).push(Reverse(time));
    }

    /// Takes the slot that has been free for longest, and says since when.
    pub(super) fn take_slot(&self, source: u32, now: Ticks) -> Option<Ticks> {
        let mut slots = lock(&self.slots[source as usize]);
        slots.peek().filter(|slot| slot.0 <= now)?;
        slots.pop().map(|slot| slot.0)
    }

    /// Counts one of a round's `messages` as complete.
    pub(super) fn complete(&self, messages: u64, time: Ticks) {
        let mut barrier = lock(&self.barrier);
        barrier.complete += 1;
        barrier.latest = barrier.latest.max(time);
        if barrier.complete == messages {
            barrier.complete = 0;
            barrier.passed = (barrier.passed.0 + 1, barrier.latest);
        }
    }

    /// Since when so many `rounds` have been over.
    pub(super) fn end_of(&self, rounds: u64, now: Ticks) -> Option<Ticks> {
        let (passed, time) = lock(&self.barrier).passed;
        (passed == rounds && time <= now).then_some(time)
    }
}

/// A panic on another thread ends the run anyway.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
