//! One NIC's part in a job with [`Feedback`]: it holds messages back, and answers requests.

use std::collections::VecDeque;
use std::sync::Arc;

use flitwise_engine::{Seed, Stream, Ticks};
use rustc_hash::FxHashMap;

use super::Receipts;
use super::receiver::{Arrival, Whole};
use super::send_queues::Pending;
use crate::ids::TrafficClass;
use crate::job::{Extent, Feedback, Job, Message, Source};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::stats::{JobTally, Tally};
use crate::units::Units;

/// What it learns in one cycle, it acts on in the next.
pub(super) struct Agent {
    pub(super) job: u8,
    pub(super) class: TrafficClass,
    endpoint: u32,
    feedback: Feedback,
    cycle: Ticks,
    /// Its messages keep their times however long they wait, as those of any source with a load do.
    is_endless: bool,
    next: Option<Message>,
    source: Option<Box<dyn Source>>,
    /// From when the source's times count.
    origin: Ticks,
    /// The next message is issued no earlier.
    earliest: Ticks,
    /// Of the slots for outstanding messages: how many are unused, and since when others are free.
    unused_slots: u32,
    free_slots: VecDeque<Ticks>,
    rounds_begun: u64,
    left_in_round: u64,
    /// When each request that awaits its reply was made, by number.
    requests: FxHashMap<u32, Ticks>,
    pub(super) replies: VecDeque<Pending>,
    random: Stream,
    pub(super) receipts: Option<Arc<Receipts>>,
    looked_at: Ticks,
}

impl Agent {
    /// None unless the job has feedback.
    pub(super) fn new(
        job: &dyn Job,
        index: u8,
        endpoint: u32,
        (node, nic): (u32, u32),
        network: &Network,
    ) -> Option<Self> {
        let feedback = job.feedback()?.clone();
        let mut source = job.source(node, nic);
        let seed = feedback.replies.as_ref().map_or(Seed(0), |replies| replies.seed);
        Some(Self {
            job: index,
            endpoint,
            class: network.class_of_job(index),
            cycle: network.units.cycle,
            is_endless: matches!(job.extent(), Extent::Endless { .. }),
            next: source.as_mut().and_then(Iterator::next),
            source,
            origin: Ticks::ZERO,
            earliest: Ticks::ZERO,
            unused_slots: feedback.outstanding.unwrap_or(1),
            free_slots: VecDeque::new(),
            rounds_begun: 1,
            left_in_round: feedback.rounds.map_or(u64::MAX, |rounds| rounds.messages),
            requests: FxHashMap::default(),
            replies: VecDeque::new(),
            random: seed.child(endpoint.into()).stream(),
            receipts: None,
            looked_at: Ticks::ZERO,
            feedback,
        })
    }

    fn slot(&self) -> Option<Ticks> {
        if self.unused_slots > 0 { Some(Ticks::ZERO) } else { self.free_slots.front().copied() }
    }

    /// When its next message may be issued, as far as it knows.
    pub(super) fn next_message(&self) -> Ticks {
        match (self.next, self.slot()) {
            (Some(next), Some(slot)) if self.left_in_round > 0 => {
                (self.origin + next.time).max(slot).max(self.earliest)
            }
            _ => Ticks::NEVER,
        }
    }

    /// When its first reply may leave.
    pub(super) fn next_reply(&self) -> Ticks {
        self.replies.front().map_or(Ticks::NEVER, |reply| reply.created + Ticks(1))
    }

    /// When it must next look for receipts, which wake nobody.
    pub(super) fn next_look(&self) -> Ticks {
        let awaits_slot = self.slot().is_none() && self.feedback.replies.is_none();
        match self.next.is_some() && (awaits_slot || self.left_in_round == 0) {
            true => self.looked_at + Ticks(1),
            false => Ticks::NEVER,
        }
    }

    /// Catches up with what has happened elsewhere.
    pub(super) fn look(&mut self, now: Ticks, tally: &Tally) {
        self.looked_at = now;
        if self.feedback.awaits_window {
            self.origin = tally.jobs[usize::from(self.job)].window.start;
        }
        let Some(receipts) = self.receipts.as_ref().filter(|_| self.next.is_some()) else { return };
        if self.slot().is_none() {
            self.free_slots.extend(receipts.take_slot(self.endpoint, now));
        }
        if let (0, Some(rounds)) = (self.left_in_round, self.feedback.rounds)
            && let Some(end) = receipts.end_of(self.rounds_begun, now)
        {
            self.rounds_begun += 1;
            (self.left_in_round, self.earliest) = (rounds.messages, self.earliest.max(end));
        }
    }

    /// Hands out the message that is due, which gets that `number`. A source that `pauses` has
    /// stood still since it was due.
    pub(super) fn issue(
        &mut self,
        number: u32,
        now: Ticks,
        pauses: bool,
        tally: &mut Tally,
    ) -> Message {
        let (issued, mut message) = (self.next_message(), self.next.expect("a message is due"));
        if !self.is_endless {
            message.time = issued;
        } else if pauses {
            (self.origin, message.time) = (now - message.time, now);
        }
        self.earliest = message.time + self.cycle;
        match (self.feedback.outstanding, self.unused_slots) {
            (None, _) => {}
            (_, 0) => drop(self.free_slots.pop_front()),
            _ => self.unused_slots -= 1,
        }
        if self.feedback.replies.is_some() {
            self.requests.insert(number, message.time);
        }
        tally.jobs[usize::from(self.job)].counts.issued += 1;
        self.move_on();
        self.look(now, tally);
        message
    }

    fn move_on(&mut self) {
        self.left_in_round -= 1;
        self.next = self.source.as_mut().and_then(Iterator::next);
    }

    /// Takes a whole message of its job, given the packet that completes it.
    pub(super) fn receive(
        &mut self,
        arrival: &Arrival,
        whole: Whole,
        now: Ticks,
        units: &Units,
        tally: &mut Tally,
    ) {
        let (packet, job) = (&arrival.packet, &mut tally.jobs[usize::from(self.job)]);
        let known = now + self.cycle;
        match &self.feedback.replies {
            Some(_) if packet.flags.has(Flags::REPLY) => {
                let made = self.requests.remove(&(packet.message & !Packet::REPLY_NUMBER));
                let made = made.expect("a reply answers a request that awaits it");
                job.count_transaction(arrival.time - made, whole.is_measured);
                self.free_slots.extend(self.feedback.outstanding.map(|_| known));
                self.complete(known);
            }
            Some(replies) => {
                let created = arrival.time + replies.service;
                let bytes = replies.bytes_for(whole.bytes, &mut self.random);
                job.count_message(units.flits_of(bytes));
                tally.expect_activity(created);
                self.replies.push_back(Pending {
                    created,
                    bytes_left: bytes,
                    destination: packet.source,
                    number: packet.message | Packet::REPLY_NUMBER,
                    packets_sent: 0,
                    job: self.job,
                });
            }
            None => {
                job.counts.completed += 1;
                if let (Some(receipts), Some(_)) = (&self.receipts, self.feedback.outstanding) {
                    receipts.free_slot(packet.source, known);
                }
                self.complete(known);
            }
        }
    }

    fn complete(&self, time: Ticks) {
        if let (Some(receipts), Some(rounds)) = (&self.receipts, self.feedback.rounds) {
            receipts.complete(rounds.messages * rounds.senders, time);
        }
    }

    /// Its first reply has been cut into packets.
    pub(super) fn finish_reply(&mut self, now: Ticks, job: &mut JobTally) {
        self.replies.pop_front();
        let counts = self.feedback.rounds.is_some_and(|rounds| rounds.count_replies);
        if counts && self.next.is_some() && self.left_in_round > 0 {
            self.move_on();
            self.complete(now + self.cycle);
            // A request, and its reply.
            job.counts.messages_forgone += 2;
        }
    }

    /// The messages that it has not issued, with the times that their source gave them.
    pub(super) fn unissued(&self) -> impl Iterator<Item = Message> {
        let rest = self.next.and(self.source.as_ref()).into_iter().flat_map(|source| source.fork());
        self.next.into_iter().chain(rest)
    }

    /// Issues no more, but goes on answering.
    pub(super) fn retire(&mut self) {
        self.next = None;
    }
}
