use std::sync::atomic::Ordering;
use std::sync::mpsc::{Sender, channel};
use std::thread::{self, ThreadId};

use super::*;
use crate::{Link, Messages};

static GO_ON: AtomicBool = AtomicBool::new(false);

/// A site that does one more unit of work than its number at each of its alarms.
struct Sleeper {
    id: u32,
    alarms: Vec<u64>,
    thread: ThreadId,
    /// Raised at its first alarm.
    stop: Option<&'static AtomicBool>,
    /// Told which thread drops it.
    heir: Option<Sender<ThreadId>>,
}

impl Messages for Sleeper {
    type Forward = ();
    type Cargo = ();
    type Backward = ();
    type Signal = ();
}

impl Site for Sleeper {
    type Messages = Self;
    type Local = u64;

    fn advance(&mut self, window: Range<Ticks>, _: &mut Post<Self>, work: &mut u64) -> Ticks {
        self.thread = thread::current().id();
        for alarm in self.alarms.extract_if(.., |alarm| *alarm < window.end.0) {
            assert!(alarm >= window.start.0, "site {} overslept", self.id);
            *work += u64::from(self.id) + 1;
            self.stop.inspect(|stop| stop.store(true, Ordering::Relaxed));
        }
        self.alarms.first().copied().map_or(Ticks::NEVER, Ticks)
    }

    fn work(work: &u64) -> u64 {
        *work
    }
}

impl Drop for Sleeper {
    fn drop(&mut self) {
        self.heir.iter().for_each(|heir| heir.send(thread::current().id()).unwrap());
    }
}

fn sleeper(id: u32, alarms: &[u64]) -> Sleeper {
    Sleeper { id, alarms: alarms.into(), thread: thread::current().id(), stop: None, heir: None }
}

/// The even sites are one cluster and the odd ones another. Turns take 10 ticks, and windows 100.
fn schedule(threads: usize) -> Schedule {
    let links = [([0, 2], 10), ([2, 4], 10), ([1, 3], 10), ([0, 1], 100)];
    let links = links.map(|(ends, lookahead)| Link { ends, lookahead: Ticks(lookahead) });
    Schedule::new(5, &links, threads, Ticks::NEVER)
}

fn engine(threads: usize, alarms: [&[u64]; 5]) -> Engine<Sleeper> {
    Engine::new(schedule(threads), |id| Some(sleeper(id, alarms[id as usize])), || 0).unwrap()
}

/// Makes a thrifty engine believe that its last stretch, which it ran alone, took so long.
fn recall(engine: &mut Engine<Sleeper>, seconds: f64) {
    let (length, was_shared) = (Ticks(1), false);
    engine.last =
        Some(Stretch { length, seconds, was_shared, barriers: 1, work: 2, critical_work: 1 });
}

/// Whether another thread ran site 1 last.
fn has_shared(engine: &Engine<Sleeper>) -> bool {
    engine.sites().nth(1).unwrap().thread != thread::current().id()
}

#[test]
fn effort_counts_the_windows_and_the_work_of_the_busiest_thread_in_each() {
    for is_alone in [false, true] {
        let mut engine = engine(2, [&[0, 1000], &[50, 150, 1000], &[99, 1150], &[1001], &[]]);
        engine.is_thrifty = is_alone;
        for (until, next_event, work, critical_work, barriers) in
            [(500, 1000, [4, 4], 4 + 2, 2), (1101, 1150, [5, 10], 6 + 6, 3)]
        {
            let (before, start) = (engine.work(), engine.next_event());
            recall(&mut engine, 0.0);
            assert_eq!(engine.advance(Ticks(until), &GO_ON), Ok(Outcome::Reached));
            assert_eq!((engine.now().0, engine.next_event().0), (until, next_event));
            assert!(engine.locals().eq(&work));
            let (effort, last) = (engine.effort(), engine.last.unwrap());
            assert_eq!((effort.critical_work, effort.barriers), (critical_work, barriers));
            assert_eq!(
                (last.length, before + last.work),
                (Ticks(until) - start, work[0] + work[1])
            );
        }
    }
}

#[test]
fn a_thrifty_engine_shares_at_first_and_then_only_what_pays() {
    let mut engine = engine(2, [&[], &[0, 1, 2, 3], &[], &[], &[]]);
    engine.be_thrifty();
    for (until, seconds, is_shared) in
        [(1, None, true), (2, Some(0.0), false), (3, Some(1.0), true)]
    {
        seconds.inspect(|&seconds| recall(&mut engine, seconds));
        let before = engine.effort().shared_time;
        engine.advance(Ticks(until), &GO_ON).unwrap();
        let after = engine.effort().shared_time;
        assert_eq!((has_shared(&engine), after.cmp(&before)), (is_shared, is_shared.cmp(&false)));

        engine.visit(vec![(); 5], |site, ()| site.thread = thread::current().id());
        let visited = engine.effort().shared_time;
        assert_eq!((has_shared(&engine), visited.cmp(&after)), (is_shared, is_shared.cmp(&false)));
    }
}

#[test]
fn all_time_counts_as_shared_where_there_is_one_thread() {
    let mut engine = engine(1, [&[0]; 5]);
    engine.be_thrifty();
    recall(&mut engine, 0.0);
    engine.advance(Ticks(1), &GO_ON).unwrap();
    assert!(engine.last.unwrap().was_shared);
}

#[test]
fn a_call_with_nothing_to_run_starts_no_thread_and_never_turns_time_back() {
    let mut engine = engine(2, [&[70]; 5]);
    engine.advance(Ticks(20), &GO_ON).unwrap();
    let shared_time = engine.effort().shared_time;
    for until in [70, 30] {
        assert_eq!(engine.advance(Ticks(until), &GO_ON), Ok(Outcome::Reached));
        assert_eq!((engine.now(), engine.effort().shared_time), (Ticks(70), shared_time));
        assert_eq!(engine.last.unwrap().length, Ticks(20));
    }
}

#[test]
fn sites_are_seen_in_index_order_whichever_thread_has_them() {
    let mut engine = engine(2, [&[]; 5]);
    assert!(engine.threads() == 2 && engine.sites().map(|site| site.id).eq(0..5));
    let answers = engine.visit(vec![0, 10, 20, 30, 40], |site, part| site.id + part);
    assert_eq!(answers, [0, 11, 22, 33, 44]);
}

#[test]
fn a_changed_site_is_asked_for_its_next_event_again() {
    let mut engine = engine(2, [&[]; 5]);
    engine.advance(Ticks(100), &GO_ON).unwrap();
    engine.update_site(3, |site, work| (site.alarms, *work) = (vec![100], 1000));
    engine.advance(Ticks(200), &GO_ON).unwrap();
    assert!(engine.locals().eq(&[0, 1004]));

    engine.locals_mut().for_each(|work| *work = 0);
    engine.update_sites(|site| site.alarms.push(200));
    engine.advance(Ticks(300), &GO_ON).unwrap();
    assert!(engine.locals().eq(&[1 + 3 + 5, 2 + 4]));
}

#[test]
fn an_interrupted_engine_stays_at_the_mean_time_of_its_sites() {
    static STOP: AtomicBool = AtomicBool::new(false);
    // The sum of the sites' times does not fit in 64 bits.
    let late = Ticks::NEVER.0 - 1000;
    let mut engine = engine(1, [&[late], &[late + 40], &[], &[], &[]]);
    engine.update_site(1, |site, _| site.stop = Some(&STOP));
    for stop in [&STOP, &GO_ON] {
        assert_eq!(engine.advance(Ticks::NEVER, stop), Ok(Outcome::Interrupted));
        assert_eq!(engine.now(), Ticks(late + (3 * 100 + 2 * 50) / 5));
    }
}

#[test]
fn a_violation_is_reported_whichever_thread_meets_it() {
    for (site, is_alone) in [(0, false), (1, false), (1, true)] {
        let mut engine = engine(2, [&[]; 5]);
        engine.advance(Ticks(100), &GO_ON).unwrap();
        engine.update_site(site, |site, _| site.alarms.push(99));
        engine.is_thrifty = is_alone;
        recall(&mut engine, 0.0);
        let violation = Violation(format!("site {site} overslept"));
        assert_eq!(engine.advance(Ticks(200), &GO_ON), Err(violation));
        assert_eq!(engine.advance(Ticks(200), &GO_ON), Ok(Outcome::Interrupted));
    }
}

#[test]
fn each_thread_builds_and_frees_its_own_sites() {
    let (mut engine, (heir, threads)) = (engine(2, [&[]; 5]), channel());
    assert!(has_shared(&engine) && engine.effort().shared_time > Duration::ZERO);
    engine.update_site(1, |site, _| site.heir = Some(heir));
    drop(engine);
    assert_ne!(threads.recv().unwrap(), thread::current().id());
}

#[test]
fn one_site_that_is_not_built_leaves_no_engine() {
    assert!(Engine::new(schedule(2), |id| (id != 3).then(|| sleeper(id, &[])), || 0).is_none());
}
