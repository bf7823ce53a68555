//! Hosts: where the ranks of programs run.
//!
//! A rank lives in the site of its node's first NIC, and runs after that site's endpoints in each
//! core cycle. It takes [`Event`]s in the order of their times, and gives its NICs [`Order`]s. What
//! must reach another site travels as a [`Note`], a signal that takes the node's latency.

mod account;
mod collectives;
mod cursor;
mod deployment;
mod letter;
mod matching;
mod processors;
mod rank;
mod transport;
mod waits;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

pub(crate) use account::{Account, Occupation};
pub(crate) use collectives::{CollectiveKind, CollectiveTimes};
pub(crate) use deployment::{Deployment, Deployments};
use flitwise_engine::{Ticks, prefetch};
use letter::Purpose;
pub(crate) use letter::{Letter, Mail};
pub(crate) use rank::Rank;
use slab::Slab;

use crate::network::Network;
use crate::packet::Packet;
use crate::stats::{JobTally, Tally};
use crate::units::Units;

/// A rank of a job.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    pub(crate) job: u8,
    pub(crate) rank: u32,
}

/// What happens to a rank.
#[derive(Debug)]
pub(crate) enum Event {
    /// Its job begins.
    Begin,
    /// One of its processors has ended a task.
    Free(u32),
    /// The step under this key has ended: a pause is over, or a message has left.
    Done(u32),
    Arrival(Letter),
    /// A segment of a collective has come back from the network, on this tree.
    Combined(u32),
    /// It is to send this for another simulator.
    Post(Letter),
}

/// What a rank asks of a NIC.
#[derive(Debug)]
pub(crate) enum Order {
    /// To send a letter between two endpoints, and perhaps to say when it has left.
    Send { way: [u32; 2], letter: Letter, created: Ticks, awaited_by: Option<u32> },
    /// To send a segment of a collective in the network.
    Contribute(Packet),
}

impl Order {
    pub(crate) fn endpoint(&self) -> u32 {
        match self {
            Self::Send { way, .. } => way[0],
            Self::Contribute(packet) => packet.source,
        }
    }
}

/// What passes between the sites of a node's NICs, or of two ranks.
#[derive(Debug)]
pub(crate) enum Note {
    Event(Address, Event),
    Order(Order),
}

/// The events of one site's ranks, by time and then in the order of their making.
#[derive(Default)]
struct Agenda {
    due: BinaryHeap<Reverse<(Ticks, u64, usize)>>,
    events: Slab<(Address, Event)>,
    made: u64,
}

impl Agenda {
    fn push(&mut self, time: Ticks, address: Address, event: Event) {
        self.made += 1;
        self.due.push(Reverse((time, self.made, self.events.insert((address, event)))));
    }

    fn next(&self) -> Ticks {
        self.due.peek().map_or(Ticks::NEVER, |first| first.0.0)
    }

    fn pop_before(&mut self, end: Ticks) -> Option<(Ticks, Address, Event)> {
        let Reverse((time, _, key)) = (self.next() < end).then(|| self.due.pop())??;
        let (address, event) = self.events.remove(key);
        Some((time, address, event))
    }
}

/// What a site's ranks have to say to the world around them.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) orders: Vec<Order>,
    /// Each for a site, at a time.
    pub(crate) notes: Vec<(u32, Ticks, Note)>,
}

/// The ranks of one site.
pub(crate) struct Hosts {
    site: u32,
    deployments: Arc<Deployments>,
    pub(crate) mail: Arc<Mail>,
    /// By job, where its ranks begin.
    firsts: Box<[u32]>,
    pub(crate) ranks: Box<[Rank]>,
    agenda: Agenda,
    pub(crate) outbox: Outbox,
    /// The wake-up that is booked, so that a far one is not booked in every cycle.
    pub(crate) booked: Ticks,
    /// Whether anything has come from outside since they last ran.
    is_stirred: bool,
}

/// What a rank can see and do while it takes an event.
struct Context<'a> {
    now: Ticks,
    site: u32,
    deployment: &'a Deployment,
    network: &'a Network,
    tally: &'a mut JobTally,
    agenda: &'a mut Agenda,
    outbox: &'a mut Outbox,
}

impl Context<'_> {
    /// Has an event happen to a rank of the same job. In another site that must be a signal's
    /// latency away.
    fn schedule(&mut self, time: Ticks, rank: u32, event: Event) {
        self.tally.program.raised += 1;
        let address = Address { job: self.deployment.job, rank };
        match self.deployment.seats[rank as usize].site {
            site if site == self.site => self.agenda.push(time, address, event),
            site => self.outbox.notes.push((site, time, Note::Event(address, event))),
        }
    }

    /// Has a NIC send what will end in an event.
    fn order(&mut self, order: Order) {
        self.tally.program.raised += 1;
        match self.network.topology.attachment(order.endpoint()).0 {
            site if site == self.site => self.outbox.orders.push(order),
            site => {
                let time = self.network.signal_arrival(self.now);
                self.outbox.notes.push((site, time, Note::Order(order)));
            }
        }
    }
}

impl Hosts {
    pub(crate) fn new(site: u32, deployments: &Arc<Deployments>, mail: &Arc<Mail>) -> Self {
        let (mut firsts, mut ranks) = (Vec::new(), Vec::new());
        for deployment in &deployments.by_job {
            firsts.push(ranks.len() as u32);
            if let Some(deployment) = deployment {
                ranks.extend(deployment.ranks_in(site).map(|rank| Rank::new(deployment, rank)));
            }
        }
        Self {
            site,
            deployments: deployments.clone(),
            mail: mail.clone(),
            firsts: firsts.into(),
            ranks: ranks.into(),
            agenda: Agenda::default(),
            outbox: Outbox::default(),
            booked: Ticks::NEVER,
            is_stirred: false,
        }
    }

    /// Whether there is anything to do in a cycle that ends at this time.
    #[inline(always)]
    pub(crate) fn are_due(&self, end: Ticks) -> bool {
        self.is_stirred || self.booked < end
    }

    #[inline]
    pub(crate) fn next_event(&self) -> Ticks {
        self.agenda.next()
    }

    /// Fetches what the next events are likely to touch. Of much state, most would not be.
    pub(crate) fn prefetch(&self) {
        const MOST_RANKS: usize = 32;
        const MOST_STEPS: usize = 128;
        prefetch(self);
        if self.ranks.len() <= MOST_RANKS {
            prefetch(&*self.ranks);
            prefetch(self.agenda.due.as_slice());
            for rank in self.ranks.iter().filter(|rank| rank.steps.capacity() <= MOST_STEPS) {
                rank.processors.prefetch();
                rank.parts.iter().for_each(|(_, part)| prefetch(part));
                rank.steps.iter().for_each(|(_, step)| prefetch(step));
            }
        }
    }

    /// Has a job's ranks begin at a `time`.
    pub(crate) fn begin(&mut self, job: u8, time: Ticks) {
        for rank in self.ranks.iter().filter(|rank| rank.address.job == job) {
            self.agenda.push(time, rank.address, Event::Begin);
        }
    }

    /// Stops the ranks of some jobs where they stand.
    pub(crate) fn halt(&mut self, is_meant: impl Fn(u8) -> bool, now: Ticks) {
        let ranks = self.ranks.iter_mut().filter(|rank| is_meant(rank.address.job));
        ranks.for_each(|rank| rank.halt(now));
    }

    /// Takes an event that has been counted as raised, and passes it on if its rank is elsewhere.
    pub(crate) fn raise(&mut self, time: Ticks, address: Address, event: Event, network: &Network) {
        self.is_stirred = true;
        match self.deployments.of(address.job).seats[address.rank as usize].site {
            site if site == self.site => self.agenda.push(time, address, event),
            site => {
                let note = Note::Event(address, event);
                self.outbox.notes.push((site, network.signal_arrival(time), note));
            }
        }
    }

    /// What the hosts add to the time of a letter that has crossed the network.
    #[inline]
    pub(crate) fn delay_of(&self, letter: &Letter, units: &Units) -> Ticks {
        let rules = &self.deployments.of(letter.to.job).application.rules;
        let copied = if matches!(letter.purpose, Purpose::Eager { .. }) { letter.bytes } else { 0 };
        rules.host_latency + Ticks((rules.costs.copying(copied) * units.ticks_per_ns) as u64)
    }

    pub(crate) fn take_note(&mut self, now: Ticks, note: Note) {
        self.is_stirred = true;
        match note {
            Note::Event(address, event) => self.agenda.push(now, address, event),
            Note::Order(order) => self.outbox.orders.push(order),
        }
    }

    /// Takes all events before `end`.
    pub(crate) fn run(&mut self, end: Ticks, network: &Network, tally: &mut Tally) {
        self.is_stirred = false;
        let Self { site, deployments, firsts, ranks, agenda, outbox, .. } = self;
        while let Some((now, Address { job, rank }, event)) = agenda.pop_before(end) {
            let (deployment, tally) = (deployments.of(job), &mut tally.jobs[usize::from(job)]);
            let index = firsts[usize::from(job)] + deployment.seats[rank as usize].in_site;
            let mut context =
                Context { now, site: *site, deployment, network, tally, agenda, outbox };
            ranks[index as usize].take(event, &mut context);
        }
    }
}
