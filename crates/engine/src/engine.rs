//! Advancing all partitions together.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

use crate::barrier::Barrier;
use crate::partition::Partition;
use crate::post::Bag;
use crate::{Messages, Post, Schedule, Site, Ticks, Violation};

/// How a call to [`Engine::advance`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every site has reached the time.
    Reached,
    /// The stop flag was raised. Sites stand at different times, so the engine cannot go on;
    /// [`Engine::now`] is their mean.
    Interrupted,
}

/// Runs sites on threads, in windows between barriers.
pub struct Engine<S: Site> {
    schedule: Schedule,
    partitions: Vec<Partition<S>>,
    exchange: Exchange<S::Messages>,
    now: Ticks,
    abandoned: bool,
}

/// What one thread tells the others at the end of a window.
#[repr(align(128))]
struct Report<M: Messages> {
    next_event: AtomicU64,
    gave_up: AtomicBool,
    bags: Vec<Mutex<Bag<M>>>,
}

/// Two sets of reports used in turn, so that one barrier per window is enough.
struct Exchange<M: Messages> {
    barrier: Barrier,
    reports: [Vec<Report<M>>; 2],
}

impl<M: Messages> Exchange<M> {
    fn new(threads: usize) -> Self {
        let report = |_| Report {
            next_event: AtomicU64::new(0),
            gave_up: AtomicBool::new(false),
            bags: (0..threads).map(|_| Mutex::default()).collect(),
        };
        let reports = [(); 2].map(|()| (0..threads).map(report).collect());
        Self { barrier: Barrier::new(threads), reports }
    }

    /// Swaps mail with the other threads. Returns the next event anywhere, unless one gave up.
    fn meet(
        &self,
        round: usize,
        thread: usize,
        post: &mut Post<M>,
        next: Option<Ticks>,
    ) -> Option<Ticks> {
        fn open<T>(bag: &Mutex<T>) -> MutexGuard<'_, T> {
            bag.lock().expect("no model code runs while a bag is open")
        }
        let reports = &self.reports[round % 2];
        let mine = &reports[thread];
        let sent = std::mem::replace(&mut post.earliest_outgoing, Ticks::NEVER);
        mine.next_event.store(next.map_or(0, |next| next.min(sent).0), Ordering::Relaxed);
        mine.gave_up.store(next.is_none(), Ordering::Relaxed);
        for (bag, outgoing) in mine.bags.iter().zip(&mut post.outgoing) {
            std::mem::swap(&mut *open(bag), outgoing);
        }
        self.barrier.wait();
        let mut next = Ticks::NEVER;
        for report in reports {
            if report.gave_up.load(Ordering::Relaxed) {
                return None;
            }
            next = next.min(Ticks(report.next_event.load(Ordering::Relaxed)));
            post.unpack(&mut open(&report.bags[thread]));
        }
        Some(next)
    }
}

impl<S: Site> Engine<S> {
    /// Builds each site on the thread that will run it, so that its memory is near.
    /// Gives `None` as soon as `site` does.
    pub fn new(
        schedule: Schedule,
        site: impl Fn(u32) -> Option<S> + Sync,
        local: impl Fn() -> S::Local + Sync,
    ) -> Option<Self> {
        let threads = schedule.threads();
        let partitions = in_parallel(schedule.shares.iter(), |thread, share| {
            Some(Partition {
                sites: share.sites.iter().map(|&index| site(index)).collect::<Option<_>>()?,
                clusters: share.clusters.clone(),
                post: Post::new(thread, threads, share.sites.len(), schedule.places.clone()),
                local: local(),
                backwards: false,
                reached: vec![Ticks::ZERO; share.clusters.len()],
            })
        });
        Some(Self {
            partitions: partitions.into_iter().collect::<Option<_>>()?,
            exchange: Exchange::new(threads),
            schedule,
            now: Ticks::ZERO,
            abandoned: false,
        })
    }

    /// Runs every event before `until`, skipping idle time. Where the calls fall changes no result.
    pub fn advance(&mut self, until: Ticks, stop: &AtomicBool) -> Result<Outcome, Violation> {
        if self.abandoned {
            return Ok(Outcome::Interrupted);
        }
        let first = self.next_event();
        let (schedule, exchange) = (&self.schedule, &self.exchange);
        let outcomes = in_parallel(self.partitions.iter_mut(), |thread, partition| {
            let (mut from, mut round) = (first, 0);
            while from < until {
                let window = from..(from + schedule.outer_window).min(until);
                let ran = Violation::catch(|| partition.run(window, schedule.inner_window, stop));
                let next = (ran == Ok(true)).then(|| partition.next_event());
                match exchange.meet(round, thread, &mut partition.post, next) {
                    Some(next) => from = next,
                    None => return ran.map(|_| Outcome::Interrupted),
                }
                round += 1;
            }
            Ok(Outcome::Reached)
        });
        let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>();
        let outcome = outcomes.map(|outcomes| outcomes[0]);
        self.abandoned = outcome != Ok(Outcome::Reached);
        self.now = if self.abandoned { self.mean_time() } else { until.max(self.now) };
        outcome
    }

    fn mean_time(&self) -> Ticks {
        let clusters = self.partitions.iter().flat_map(|p| p.clusters.iter().zip(&p.reached));
        let sum: u128 =
            clusters.map(|(sites, time)| sites.len() as u128 * u128::from(time.0)).sum();
        Ticks((sum / self.schedule.places.len() as u128) as u64)
    }

    /// The time before which every event has run.
    pub fn now(&self) -> Ticks {
        self.now
    }

    /// A time before which nothing will happen.
    pub fn next_event(&self) -> Ticks {
        self.partitions.iter().map(Partition::next_event).min().unwrap_or(Ticks::NEVER)
    }

    /// The number of threads in use.
    pub fn threads(&self) -> usize {
        self.partitions.len()
    }

    /// The sites, in index order.
    pub fn sites(&self) -> impl Iterator<Item = &S> {
        let places = self.schedule.places.iter();
        places.map(|place| &self.partitions[place.partition as usize].sites[place.index as usize])
    }

    /// The sites, in index order, for changes that do not affect when they must run.
    pub fn sites_mut(&mut self) -> impl Iterator<Item = &mut S> {
        let mut shares: Vec<Vec<_>> =
            self.partitions.iter_mut().map(|it| it.sites.iter_mut().map(Some).collect()).collect();
        let places = self.schedule.places.iter();
        places
            .filter_map(move |place| shares[place.partition as usize][place.index as usize].take())
    }

    /// Changes every site between two advances; each is then asked for its next event again.
    pub fn update_sites(&mut self, mut update: impl FnMut(&mut S)) {
        for partition in &mut self.partitions {
            partition.sites.iter_mut().for_each(&mut update);
            partition.post.due.fill(self.now);
        }
    }

    /// The same for one site, with its thread's shared state.
    pub fn update_site(&mut self, site: u32, update: impl FnOnce(&mut S, &mut S::Local)) {
        let place = self.schedule.places[site as usize];
        let (partition, index) =
            (&mut self.partitions[place.partition as usize], place.index as usize);
        update(&mut partition.sites[index], &mut partition.local);
        partition.post.due[index] = self.now;
    }

    /// Each thread's shared state.
    pub fn locals(&self) -> impl Iterator<Item = &S::Local> {
        self.partitions.iter().map(|partition| &partition.local)
    }

    /// Each thread's shared state, to be changed between two advances.
    pub fn locals_mut(&mut self) -> impl Iterator<Item = &mut S::Local> {
        self.partitions.iter_mut().map(|partition| &mut partition.local)
    }
}

/// Does `work` on each item at once, the first on the calling thread.
fn in_parallel<T: Send, R: Send>(
    items: impl Iterator<Item = T>,
    work: impl Fn(usize, T) -> R + Sync,
) -> Vec<R> {
    let work = &work;
    std::thread::scope(|scope| {
        let mut items = items.enumerate();
        let first = items.next();
        let others: Vec<_> =
            items.map(|(index, item)| scope.spawn(move || work(index, item))).collect();
        let first = first.map(|(index, item)| work(index, item));
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.into_iter().chain(others).collect()
    })
}
