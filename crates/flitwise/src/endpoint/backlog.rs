//! From the jobs' messages to packets.

use flitwise_engine::Ticks;

use super::send_queues::{Pending, SendQueues};
use crate::job::{Extent, Job, Message, Source};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::stats::Tally;
use crate::units::Units;

/// With this many messages waiting, endless sources let their clocks lag instead of adding more.
/// The later messages keep their times, so only the choice among destinations is narrowed.
pub(crate) const MOST_WAITING: usize = 256;

struct Feed {
    next: Message,
    source: Box<dyn Source>,
    job: u8,
    endless: bool,
}

/// An endpoint's messages: those that wait, and those still to come.
pub(crate) struct Backlog {
    endpoint: u32,
    nic: u32,
    messages_made: u32,
    feeds: Vec<Feed>,
    /// The time and the feed of the message that is the next to be queued.
    next: (Ticks, usize),
    queues: SendQueues,
}

impl Backlog {
    pub(super) fn new(endpoint: u32, network: &Network, jobs: &[Box<dyn Job>]) -> Self {
        let (rank, nic) = network.nodes.owner(endpoint);
        let feed = |(job, index): (&dyn Job, u8)| {
            let mut source = (rank < job.ranks()).then(|| job.source(rank, nic))??;
            let endless = matches!(job.extent(), Extent::Endless { .. });
            Some(Feed { next: source.next()?, source, job: index, endless })
        };
        let feeds = jobs.iter().map(Box::as_ref).zip(0..=u8::MAX).filter_map(feed).collect();
        let queues = SendQueues::new(network.queue_order);
        let mut backlog =
            Self { endpoint, nic, messages_made: 0, feeds, next: (Ticks::NEVER, 0), queues };
        backlog.find_next();
        backlog
    }

    #[inline(always)]
    pub(super) fn has_waiting(&self) -> bool {
        self.queues.len() > 0
    }

    #[inline(always)]
    fn find_next(&mut self) {
        self.next = (Ticks::NEVER, 0);
        let (open, full) = (self.queues.looks_further(), self.queues.len() >= MOST_WAITING);
        for (index, feed) in self.feeds.iter().enumerate() {
            if open && !(full && feed.endless) && feed.next.time < self.next.0 {
                self.next = (feed.next.time, index);
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_message(&self) -> Ticks {
        self.next.0
    }

    /// Queues the messages that are due, and cuts the next packet that is admitted.
    #[inline]
    pub(super) fn next_packet(
        &mut self,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
        mut admits: impl FnMut(u32, u16) -> bool,
    ) -> Option<Packet> {
        let units = &network.units;
        while let (created, index) = self.next
            && created <= now
        {
            let feed = &mut self.feeds[index];
            let (Message { destination, bytes, .. }, job) = (feed.next, feed.job);
            match feed.source.next() {
                Some(next) => feed.next = next,
                None => drop(self.feeds.remove(index)),
            }
            tally.jobs[usize::from(job)].count_message(units.flits_of(bytes));
            let destination = network.nodes.endpoint(destination, self.nic);
            self.messages_made = self.messages_made.wrapping_add(1);
            let number = self.messages_made;
            self.queues.push(Pending {
                created,
                bytes_left: bytes,
                destination,
                number,
                packets_sent: 0,
                job,
            });
            self.find_next();
        }

        let next_bytes = |message: &Pending| message.bytes_left.min(units.packet_bytes().into());
        let flits = |message: &Pending| units.flits_of(next_bytes(message)) as u16;
        let mut message =
            self.queues.begin_turn(|message| admits(message.destination, flits(message)))?;
        let mut packet = Packet {
            created: message.created,
            source: self.endpoint,
            destination: message.destination,
            message: message.number,
            index: message.packets_sent,
            bytes: next_bytes(&message) as u32,
            flits: flits(&message),
            job: message.job,
            scratch: units.flits_of(message.bytes_left).min(u32::MAX.into()) as u32,
            ..Packet::default()
        };
        message.bytes_left -= u64::from(packet.bytes);
        message.packets_sent = message.packets_sent.wrapping_add(1);
        if message.bytes_left == 0 {
            packet.flags.insert(Flags::LAST);
        }
        self.queues.end_turn(message);
        self.find_next();
        Some(packet)
    }

    /// Flits of a job's messages that were made before `now` and have not been queued yet.
    pub(crate) fn lagging_flits(&self, job: u8, now: Ticks, units: &Units) -> u64 {
        let feeds = self.feeds.iter().filter(|feed| feed.job == job && feed.next.time < now);
        let messages = feeds.flat_map(|feed| std::iter::once(feed.next).chain(feed.source.fork()));
        let due = messages.take_while(|message| message.time < now);
        due.map(|message| units.flits_of(message.bytes)).sum()
    }

    /// Gives up all messages, so that the network can drain.
    pub(crate) fn abandon(&mut self) {
        self.feeds.clear();
        self.queues.clear();
        self.find_next();
    }
}
