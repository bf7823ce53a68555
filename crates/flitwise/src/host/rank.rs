//! One rank: its iterations, and the steps that it has begun.

use std::collections::BTreeMap;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use slab::Slab;

use super::collectives::{CollectiveKind, CollectiveTimes, Part};
use super::cursor::{Cursor, Next};
use super::matching::Matcher;
use super::processors::{Processors, Work};
use super::{Account, Address, Context, Deployment, Event, Occupation};
use crate::program::{Awaits, Step};
use crate::settings::ConfigError;

/// After so many iterations in a row in which nothing happens, a rank has finished. One that
/// repeats them without end would never let time pass.
const MOST_EMPTY_ITERATIONS: u32 = 1000;

/// Who waits for a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    /// The rank's code in an iteration, which knows it by a token.
    Code { token: u32, iteration: u64 },
    /// The rank's part in a collective, under this key.
    Part(u32),
}

/// A step that has not ended.
pub(super) struct Open {
    pub(super) step: Step,
    pub(super) owner: Owner,
    pub(super) since: Ticks,
    /// Of a message's envelope.
    pub(super) context: u64,
}

pub(crate) struct Rank {
    pub(crate) address: Address,
    /// None unless it is in an iteration.
    pub(super) cursor: Option<Cursor>,
    /// Those that it has completed.
    pub(crate) iterations: u64,
    iteration_start: Ticks,
    empty_iterations: u32,
    /// Whether it has received in this iteration.
    pub(super) has_received: bool,
    is_halted: bool,
    pub(super) steps: Slab<Open>,
    /// Those of its code that an iteration must see end: all but receives.
    unfinished: u32,
    pub(super) processors: Processors,
    /// What rounding to ticks has taken from its computations so far.
    owed_ns: f64,
    pub(super) matcher: Matcher,
    /// By destination, the place of the next letter in order.
    pub(super) orders: FxHashMap<u32, u32>,
    pub(super) next_nic: u32,
    /// Until when it copies a message within its node.
    pub(super) copies_until: Ticks,
    /// Its puts and gets that are under way, and the flushes that wait for them.
    pub(super) one_sided: u32,
    pub(super) flushes: Vec<u32>,
    pub(super) parts: Slab<Part>,
    /// The parts whose round has ended.
    pub(super) due_parts: Vec<u32>,
    pub(crate) collective_times: BTreeMap<CollectiveKind, CollectiveTimes>,
    pub(crate) account: Account,
    /// Why its code cannot be read any further.
    pub(super) fault: Option<Box<ConfigError>>,
}

impl Rank {
    pub(super) fn new(deployment: &Deployment, rank: u32) -> Self {
        Self {
            address: Address { job: deployment.job, rank },
            cursor: None,
            iterations: 0,
            iteration_start: Ticks::ZERO,
            empty_iterations: 0,
            has_received: false,
            is_halted: false,
            steps: Slab::new(),
            unfinished: 0,
            processors: Processors::default(),
            owed_ns: 0.0,
            matcher: Matcher::default(),
            orders: FxHashMap::default(),
            next_nic: deployment.seats[rank as usize].in_node,
            copies_until: Ticks::ZERO,
            one_sided: 0,
            flushes: Vec::new(),
            parts: Slab::new(),
            due_parts: Vec::new(),
            collective_times: BTreeMap::new(),
            account: Account::new(rank, deployment.seats.len() as u32),
            fault: None,
        }
    }

    pub(super) fn take(&mut self, event: Event, cx: &mut Context) {
        let program = &mut cx.tally.program;
        match event {
            Event::Begin => program.ranks_begun += 1,
            _ => program.taken += 1,
        }
        if let Event::Arrival(letter) = &event {
            Self::count_arrival(letter, cx);
        }
        if self.is_halted {
            return;
        }
        cx.tally.program.last_event = cx.tally.program.last_event.max(cx.now);
        match event {
            Event::Begin => self.begin_iteration(cx),
            Event::Free(processor) => self.end_task(processor, cx),
            Event::Done(key) => self.end(key),
            Event::Arrival(letter) => self.read(letter, cx),
            Event::Combined(tree) => self.take_segment(tree, cx),
            Event::Post(letter) => self.send_for_outsider(letter, cx),
        }
        self.advance(cx);
        self.account.turn_to(self.occupation(), cx.now);
    }

    pub(super) fn halt(&mut self, now: Ticks) {
        self.is_halted = true;
        self.account.turn_to(None, now);
    }

    fn occupation(&self) -> Option<Occupation> {
        let waiting =
            if self.parts.is_empty() { Occupation::Waiting } else { Occupation::Collective };
        self.cursor.as_ref().map(|_| self.processors.occupation().unwrap_or(waiting))
    }

    /// Whether it has stopped early, for want of anything to do.
    pub(crate) fn rests(&self) -> bool {
        self.empty_iterations >= MOST_EMPTY_ITERATIONS
    }

    /// The messages that no receive has taken.
    pub(crate) fn unreceived(&self) -> usize {
        self.matcher.unreceived()
    }

    /// Begins all that may.
    fn advance(&mut self, cx: &mut Context) {
        loop {
            if let Some(part) = self.due_parts.pop() {
                self.continue_part(part, cx);
                continue;
            }
            let Some(cursor) = &mut self.cursor else { return };
            match cursor.next() {
                Next::Begin(step, token, instance) => {
                    cx.tally.program.steps += 1;
                    self.unfinished += u32::from(!matches!(step, Step::Receive(_)));
                    let communicator = step.transfer().map_or(0, |it| it.context);
                    let owner = Owner::Code { token, iteration: self.iterations };
                    let context = self.iterations << 32 | u64::from(communicator);
                    self.begin(Open { step, owner, since: cx.now, context }, instance, cx);
                }
                Next::Cancel(token) => self.cancel(token),
                Next::End if self.unfinished == 0 => self.end_iteration(cx),
                Next::End | Next::Blocked => return,
                Next::Fault(error) => (self.fault, self.cursor) = (Some(error.into()), None),
            }
        }
    }

    fn begin_iteration(&mut self, cx: &mut Context) {
        let code = cx.deployment.application.program.code(self.address.rank, self.iterations);
        (self.cursor, self.iteration_start) = (Some(Cursor::new(code)), cx.now);
    }

    fn end_iteration(&mut self, cx: &mut Context) {
        if std::mem::take(&mut self.has_received) || cx.now > self.iteration_start {
            self.empty_iterations = 0;
            cx.tally.program.count_iteration(self.iterations, self.iteration_start..cx.now);
        } else {
            self.empty_iterations += 1;
        }
        self.iterations += 1;
        let rules = &cx.deployment.application.rules;
        if self.iterations < rules.iterations && !self.rests() {
            return self.begin_iteration(cx);
        }
        if rules.until.is_none() {
            self.iterations = rules.iterations;
        }
        (self.cursor, self.account.finish) = (None, Some(cx.now));
        cx.tally.program.ranks_finished += 1;
    }

    pub(super) fn begin(&mut self, open: Open, instance: u32, cx: &mut Context) {
        let (rules, units) = (&cx.deployment.application.rules, &cx.network.units);
        let ticks = |ns| units.ticks_of_ns(ns).unwrap_or(units.latest);
        let key = self.steps.insert(open) as u32;
        match self.steps[key as usize].step {
            Step::Compute { ns, cpu } => {
                self.owed_ns += rules.compute_ns(ns);
                let time = ticks(self.owed_ns.max(0.0));
                self.owed_ns -= units.unrounded_ns(time);
                self.occupy(cpu, Work::Compute, key, time, cx);
            }
            Step::Send(it, _) | Step::Put(it) | Step::Get(it) => {
                self.occupy(it.cpu, Work::Send, key, rules.overhead, cx);
            }
            Step::Pause(ns) => {
                self.note(key, Awaits::Start);
                cx.schedule(cx.now + ticks(ns), self.address.rank, Event::Done(key));
            }
            Step::Receive(transfer) => {
                self.note(key, Awaits::Start);
                self.post(key, transfer, cx);
            }
            Step::Flush => {
                self.note(key, Awaits::Start);
                if self.one_sided == 0 { self.end(key) } else { self.flushes.push(key) }
            }
            Step::Collective(ref collective) => {
                let collective = collective.clone();
                self.note(key, Awaits::Start);
                self.join(key, collective, instance, cx);
            }
        }
    }

    /// Tells the code of a step, unless that is left over from an earlier iteration.
    pub(super) fn note(&mut self, key: u32, what: Awaits) {
        if let (Owner::Code { token, iteration }, Some(cursor)) =
            (self.steps[key as usize].owner, &mut self.cursor)
            && iteration == self.iterations
        {
            cursor.note(token, what);
        }
    }

    pub(super) fn end(&mut self, key: u32) {
        self.note(key, Awaits::End);
        let Open { step, owner, .. } = self.steps.remove(key as usize);
        match (owner, step) {
            (Owner::Part(part), _) => self.end_exchange(part),
            (_, Step::Receive(_)) => {}
            (_, Step::Put(_) | Step::Get(_)) => {
                (self.unfinished, self.one_sided) = (self.unfinished - 1, self.one_sided - 1);
                while let Some(flush) = self.flushes.pop_if(|_| self.one_sided == 0) {
                    self.end(flush);
                }
            }
            _ => self.unfinished -= 1,
        }
    }

    fn cancel(&mut self, token: u32) {
        let owner = Owner::Code { token, iteration: self.iterations };
        while let Some(key) = self.matcher.cancel(|key| self.steps[key as usize].owner == owner) {
            self.end(key);
        }
    }
}
