//! The meeting point of threads between windows.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Spins before giving up the core; about the cost of one switch of threads.
const SPINS: u32 = 2_000;

/// A barrier that spins, since a window can be shorter than the time that a parked thread needs
/// to wake.
#[derive(Debug)]
pub(crate) struct Barrier {
    threads: usize,
    arrivals: AtomicUsize,
}

impl Barrier {
    pub(crate) fn new(threads: usize) -> Self {
        Self { threads, arrivals: AtomicUsize::new(0) }
    }

    pub(crate) fn wait(&self) {
        let ticket = self.arrivals.fetch_add(1, Ordering::AcqRel);
        let all_arrived = (ticket / self.threads + 1) * self.threads;
        let mut spins = 0;
        while self.arrivals.load(Ordering::Acquire) < all_arrived {
            if spins < SPINS {
                spins += 1;
                std::hint::spin_loop();
            } else {
                std::thread::yield_now();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parallel::in_parallel;

    #[test]
    fn nobody_leaves_a_round_before_all_have_come() {
        let (barrier, come) = (Barrier::new(3), AtomicUsize::new(0));
        let seen = in_parallel(0..3, |_, _| {
            [1, 2, 3].map(|_| {
                come.fetch_add(1, Ordering::Relaxed);
                barrier.wait();
                come.load(Ordering::Relaxed) / 3
            })
        });
        assert_eq!(seen, [[1, 2, 3]; 3]);
    }
}
