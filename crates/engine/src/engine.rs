//! Advancing all partitions together.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::exchange::{Exchange, Standing};
use crate::parallel::in_parallel;
use crate::partition::Partition;
use crate::sharing::Stretch;
use crate::{Post, Schedule, Site, Ticks, Violation};

/// How a call to [`Engine::advance`] ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every site has reached the time.
    Reached,
    /// The stop flag was raised. Sites stand at different times, so the engine cannot go on;
    /// [`Engine::now`] is their mean.
    Interrupted,
}

/// How well a run has used its threads.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// The windows, after each of which the threads meet.
    pub barriers: u64,
    /// The sum, over the windows, of the [work](Site::work) of the thread that had most.
    pub critical_work: u64,
    /// The elapsed time for which all threads were in use.
    pub shared_time: Duration,
}

/// Runs sites on threads, in windows between barriers.
pub struct Engine<S: Site> {
    schedule: Schedule,
    partitions: Vec<Partition<S>>,
    exchange: Exchange<S::Messages>,
    now: Ticks,
    abandoned: bool,
    effort: Effort,
    is_thrifty: bool,
    /// The last call that ran anything.
    last: Option<Stretch>,
}

/// How a call ended on one thread, its windows, and their critical work.
type Ending = (Result<Outcome, Violation>, u64, u64);

impl<S: Site> Engine<S> {
    /// Builds each site on the thread that will run it, so that its memory is near.
    /// Gives `None` as soon as `site` does.
    pub fn new(
        schedule: Schedule,
        site: impl Fn(u32) -> Option<S> + Sync,
        local: impl Fn() -> S::Local + Sync,
    ) -> Option<Self> {
        let (threads, start) = (schedule.threads(), Instant::now());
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
            is_thrifty: false,
            last: None,
            effort: Effort { shared_time: start.elapsed(), ..Effort::default() },
        })
    }

    /// Lets one thread do the work of all, for as long as there is too little to share.
    pub fn be_thrifty(&mut self) {
        self.is_thrifty = self.threads() > 1;
    }

    /// Runs every event before `until`, skipping idle time. Where the calls fall changes no result.
    pub fn advance(&mut self, until: Ticks, stop: &AtomicBool) -> Result<Outcome, Violation> {
        if self.abandoned {
            return Ok(Outcome::Interrupted);
        }
        let (first, start, done) = (self.next_event(), Instant::now(), self.work());
        let length = until.saturating_sub(first);
        let pays = |last: Stretch| last.recommends_sharing(length, self.threads());
        let was_shared = length > Ticks::ZERO && (!self.is_thrifty || self.last.is_none_or(pays));
        let (outcome, barriers, critical_work) = match was_shared {
            true => self.run_together(first..until, stop),
            false => self.run_alone(first..until, stop),
        };
        let (elapsed, work) = (start.elapsed(), self.work() - done);
        if barriers > 0 {
            let seconds = elapsed.as_secs_f64();
            self.last =
                Some(Stretch { length, seconds, was_shared, barriers, work, critical_work });
        }
        self.effort.barriers += barriers;
        self.effort.critical_work += critical_work;
        self.effort.shared_time += elapsed * was_shared.into();
        self.abandoned = outcome != Ok(Outcome::Reached);
        self.now = if self.abandoned { self.mean_time() } else { until.max(self.now) };
        outcome
    }

    fn run_together(&mut self, time: Range<Ticks>, stop: &AtomicBool) -> Ending {
        let (schedule, exchange) = (&self.schedule, &self.exchange);
        let endings = in_parallel(&mut self.partitions, |thread, partition| {
            in_windows(time.clone(), schedule, |round, window| {
                let own = partition.run_window(window, schedule.inner_window, stop);
                let all =
                    exchange.meet(round, thread, &mut partition.post, own.clone().ok().flatten());
                own.map(|_| all)
            })
        });
        let failure = endings.iter().position(|(outcome, ..)| outcome.is_err());
        endings[failure.unwrap_or(0)].clone()
    }

    fn run_alone(&mut self, time: Range<Ticks>, stop: &AtomicBool) -> Ending {
        let Self { schedule, exchange, partitions, .. } = self;
        in_windows(time, schedule, |round, window| {
            for (thread, partition) in partitions.iter_mut().enumerate() {
                let own = partition.run_window(window.clone(), schedule.inner_window, stop)?;
                exchange.report(round, thread, &mut partition.post, own);
            }
            let threads = partitions.iter_mut().enumerate();
            Ok(threads.fold(None, |_, (thread, it)| exchange.gather(round, thread, &mut it.post)))
        })
    }

    fn work(&self) -> u64 {
        self.locals().map(S::work).sum()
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

    /// What the run has taken so far.
    pub fn effort(&self) -> Effort {
        self.effort
    }

    /// Has the thread that last ran each site do `work` on it, which must not affect when it runs.
    /// There is one of the `parts`, and one answer, for each site in index order.
    pub fn visit<P: Send, R: Send>(
        &mut self,
        parts: Vec<P>,
        work: impl Fn(&mut S, P) -> R + Sync,
    ) -> Vec<R> {
        let mut shares: Vec<Vec<P>> = self.partitions.iter().map(|_| Vec::new()).collect();
        let places = &self.schedule.places;
        for (place, part) in places.iter().zip(parts) {
            shares[place.partition as usize].push(part);
        }
        let (start, orders) = (Instant::now(), &self.schedule.shares);
        let visit = |thread: usize, (partition, parts): (&mut Partition<S>, Vec<P>)| {
            let mut sites: Vec<_> = orders[thread].sites.iter().zip(&mut partition.sites).collect();
            sites.sort_by_key(|&(&index, _)| index);
            let answers = sites.into_iter().zip(parts).map(|((_, site), part)| work(site, part));
            answers.collect::<Vec<_>>().into_iter()
        };
        let is_shared = self.last.is_none_or(|last| last.was_shared);
        let each = self.partitions.iter_mut().zip(shares);
        let mut answers = match is_shared {
            true => in_parallel(each, visit),
            false => each.enumerate().map(|(thread, it)| visit(thread, it)).collect(),
        };
        self.effort.shared_time += start.elapsed() * is_shared.into();
        places.iter().filter_map(|place| answers[place.partition as usize].next()).collect()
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

/// Freeing a large network takes as long as many windows, so each thread frees its own part.
impl<S: Site> Drop for Engine<S> {
    fn drop(&mut self) {
        in_parallel(self.partitions.drain(..), |_, partition| drop(partition));
    }
}

/// Has one window after the other `run`, which returns where all threads then stand.
fn in_windows(
    Range { start: mut from, end }: Range<Ticks>,
    schedule: &Schedule,
    mut run: impl FnMut(u64, Range<Ticks>) -> Result<Option<Standing>, Violation>,
) -> Ending {
    let (mut round, mut critical_work) = (0, 0);
    while from < end {
        match run(round, from..(from + schedule.outer_window).min(end)) {
            Ok(Some(all)) => (from, critical_work) = (all.next_event, critical_work + all.work),
            cut_short => return (cut_short.map(|_| Outcome::Interrupted), round, critical_work),
        }
        round += 1;
    }
    (Ok(Outcome::Reached), round, critical_work)
}

#[cfg(test)]
mod tests;
