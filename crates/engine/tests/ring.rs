//! The engine's guarantees, on a ring of sites that pass tokens and signal site 0.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use flitwise_engine::{Engine, Link, Messages, Outcome, Post, Schedule, Site, Ticks, Violation};

const SITES: u32 = 12;
const SIGNAL_LATENCY: Ticks = Ticks(30);
const FAULTY_TOKEN: u32 = 99;

struct Tokens;

impl Messages for Tokens {
    type Forward = Ticks;
    type Cargo = u32;
    type Backward = ();
    type Signal = u32;
}

struct Relay {
    id: u32,
    waiting: BTreeSet<(Ticks, u32)>,
    heard: Vec<(Ticks, u32, u32)>,
}

fn latency(from: u32) -> Ticks {
    Ticks(if from % 3 == 2 { 40 } else { 3 })
}

impl Site for Relay {
    type Messages = Tokens;
    type Local = ();

    fn advance(&mut self, window: Range<Ticks>, post: &mut Post<Tokens>, (): &mut ()) -> Ticks {
        let inbox = post.inbox();
        self.waiting.extend(inbox.forward.drain(..).zip(inbox.cargo.drain(..)));
        while let Some(&(now, token)) = self.waiting.first().filter(|next| next.0 < window.end) {
            assert!(now >= window.start, "a token came late");
            if token == FAULTY_TOKEN {
                Violation(format!("site {} at {}", self.id, now.0)).raise();
            }
            self.waiting.pop_first();
            let arrival = now + latency(self.id);
            post.send_forward((self.id + 1) % SITES, arrival, arrival);
            post.send_cargo((self.id + 1) % SITES, token);
            post.send_signal(self.id, 0, now + SIGNAL_LATENCY, token);
        }
        while post.next_signal_time() < window.end {
            let now = post.next_signal_time();
            let (sender, token) = post.take_signal(now).unwrap();
            self.heard.push((now, sender, token));
        }
        self.waiting.first().map_or(Ticks::NEVER, |next| next.0).min(post.next_signal_time())
    }
}

fn ring(
    threads: usize,
    window: Ticks,
    token: impl Fn(u32) -> (Ticks, u32) + Sync,
) -> Engine<Relay> {
    let link = |id| Link { ends: [id, (id + 1) % SITES], lookahead: latency(id) };
    let links: Vec<_> = (0..SITES).map(link).collect();
    let relay = |id| Some(Relay { id, waiting: [token(id)].into(), heard: Vec::new() });
    Engine::new(Schedule::new(SITES as usize, &links, threads, window), relay, || ()).unwrap()
}

fn heard(threads: usize, window: Ticks, step: usize) -> Vec<(Ticks, u32, u32)> {
    let mut engine = ring(threads, window, |id| (Ticks::ZERO, id));
    for until in (0..=1400).step_by(step) {
        assert_eq!(engine.advance(Ticks(until), &AtomicBool::new(false)), Ok(Outcome::Reached));
    }
    engine.sites().next().unwrap().heard.clone()
}

#[test]
fn threads_windows_and_pauses_change_nothing() {
    let expected = heard(1, Ticks(1), 1400);
    assert!(expected.len() > 1000 && expected.is_sorted());
    for threads in [1, 2, 3, 5, 16] {
        for step in [7, 1400] {
            assert_eq!(heard(threads, SIGNAL_LATENCY, step), expected);
        }
    }
}

#[test]
fn one_thread_that_does_the_work_of_all_changes_nothing() {
    let mut engine = ring(3, SIGNAL_LATENCY, |id| (Ticks::ZERO, id));
    engine.be_thrifty();
    engine.advance(Ticks(7), &AtomicBool::new(false)).unwrap();
    let shared = engine.effort().shared_time;
    engine.advance(Ticks(1400), &AtomicBool::new(false)).unwrap();
    assert_eq!(engine.effort().shared_time, shared);
    assert_eq!(engine.sites().next().unwrap().heard, heard(1, Ticks(1), 1400));
}

#[test]
fn each_site_is_visited_with_its_own_part() {
    let mut engine = ring(5, SIGNAL_LATENCY, |id| (Ticks::ZERO, id));
    let answers = engine.visit((0..SITES).collect(), |site, part| (site.id, part));
    assert!(answers.into_iter().eq((0..SITES).map(|id| (id, id))));
}

#[test]
fn idle_time_is_skipped() {
    let late = Ticks(1 << 50);
    let mut engine = ring(2, SIGNAL_LATENCY, |id| (late, id));
    engine.advance(late + Ticks(31), &AtomicBool::new(false)).unwrap();
    assert_eq!(engine.sites().next().unwrap().heard.len(), SITES as usize);
}

#[test]
fn a_violation_on_one_thread_ends_all() {
    let mut engine =
        ring(3, SIGNAL_LATENCY, |id| (Ticks(5), if id == 9 { FAULTY_TOKEN } else { id }));
    let outcome = engine.advance(Ticks::NEVER, &AtomicBool::new(false));
    assert_eq!(outcome, Err(Violation("site 9 at 5".into())));
}

#[test]
fn the_stop_flag_interrupts() {
    let mut engine = ring(2, SIGNAL_LATENCY, |id| (Ticks::ZERO, id));
    assert_eq!(engine.advance(Ticks::NEVER, &AtomicBool::new(true)), Ok(Outcome::Interrupted));
}
