//! From the jobs' messages to packets.

use std::sync::Arc;

use flitwise_engine::Ticks;

use super::Receipts;
use super::agent::Agent;
use super::doorbell::{Doorbell, News};
use super::receiver::{Arrival, Whole};
use super::send_queues::{Pending, SendQueues};
use crate::combining::Leg;
use crate::host::{Address, Letter};
use crate::ids::TrafficClass;
use crate::job::{Extent, Job, Message, Source};
use crate::network::{Network, QueueOrder};
use crate::packet::{Flags, Packet};
use crate::protocol::Outgoing;
use crate::stats::Tally;
use crate::units::Units;

/// With this many messages of their class waiting, endless sources let their clocks lag instead of adding more.
/// The later messages keep their times, so only the choice among destinations is narrowed.
pub(crate) const MOST_WAITING: usize = 256;

/// In place of a feed's number, the messages that programs have posted.
const POSTED: usize = usize::MAX;

struct Feed {
    next: Message,
    source: Box<dyn Source>,
    /// How long it has stood still for want of a queue.
    paused: Ticks,
    job: u8,
    class: TrafficClass,
    endless: bool,
}

/// An endpoint's messages: those that wait, and those still to come.
pub(crate) struct Backlog {
    endpoint: u32,
    nic: u32,
    messages_made: u32,
    /// The job that had the last turn, if jobs take turns.
    last_job: u8,
    feeds: Vec<Feed>,
    /// In place of feeds, for the jobs with feedback. They are numbered after the feeds.
    agents: Vec<Agent>,
    /// If its node runs a program.
    doorbell: Option<Box<Doorbell>>,
    /// Whether there is an agent or a doorbell.
    has_listeners: bool,
    has_handshake: bool,
    /// The time and the feed of the message that is the next to be queued.
    next: (Ticks, usize),
    /// When an agent next has something else to do.
    pub(super) next_errand: Ticks,
    queues: SendQueues,
}

impl Backlog {
    pub(super) fn new(endpoint: u32, network: &Network, jobs: &[Box<dyn Job>]) -> Self {
        let mut backlog = Self {
            endpoint,
            nic: network.nodes.owner(endpoint).1,
            messages_made: 0,
            last_job: u8::MAX,
            feeds: Vec::with_capacity(1),
            agents: Vec::new(),
            doorbell: None,
            has_listeners: false,
            has_handshake: false,
            next: (Ticks::NEVER, 0),
            next_errand: Ticks::NEVER,
            queues: SendQueues::new(network.queue_order),
        };
        let jobs = jobs.iter().zip(0..=u8::MAX).filter(|&(_, index)| !network.awaits_job(index));
        jobs.for_each(|(job, index)| backlog.take_on(&**job, index, network));
        backlog
    }

    /// Begins to send a job's messages.
    pub(crate) fn take_on(&mut self, job: &dyn Job, index: u8, network: &Network) {
        let (node, nic) = network.nodes.owner(self.endpoint);
        if node >= job.ranks() {
            return;
        }
        if let Some(agent) = Agent::new(job, index, self.endpoint, (node, nic), network) {
            self.agents.reserve_exact(1);
            self.agents.push(agent);
            self.has_listeners = true;
        } else if let Some(mut source) = job.source(node, nic)
            && let Some(next) = source.next()
        {
            let endless = matches!(job.extent(), Extent::Endless { .. });
            let (paused, class) = (Ticks::ZERO, network.class_of_job(index));
            self.feeds.push(Feed { next, source, paused, job: index, class, endless });
        }
        self.find_next();
    }

    /// Makes it ready for the programs on its node.
    pub(crate) fn fit_doorbell(&mut self) {
        (self.doorbell, self.has_listeners) = (Some(Box::default()), true);
    }

    /// Takes a program's message for an endpoint, and returns its number.
    pub(crate) fn post(
        &mut self,
        (letter, destination): (&Letter, u32),
        (created, awaited_by): (Ticks, Option<u32>),
        network: &Network,
        tally: &mut Tally,
    ) -> u32 {
        let (job, payload) = (letter.to.job, letter.payload());
        let number = self.next_number(letter.class.unwrap_or(network.class_of_job(job)));
        let bytes_left = payload.unwrap_or(0);
        let message = Pending { created, bytes_left, destination, number, packets_sent: 0, job };
        let doorbell = self.doorbell.as_mut().expect("a host's NIC has a doorbell");
        if payload.is_some() {
            tally.jobs[usize::from(job)].count_message(network.units_of(job).flits_of(bytes_left));
            doorbell.awaited.extend(awaited_by.map(|step| (number, (letter.sender(), step))));
            doorbell.posted.push_back(message);
        } else {
            doorbell.handshakes.push_back(message);
        }
        self.find_next();
        number
    }

    /// What has happened that concerns the programs on its node.
    #[inline]
    pub(crate) fn take_news(&mut self) -> impl Iterator<Item = News> {
        self.doorbell.iter_mut().flat_map(|doorbell| doorbell.news.drain(..))
    }

    #[inline(always)]
    fn next_number(&mut self, class: TrafficClass) -> u32 {
        self.messages_made = self.messages_made.wrapping_add(1);
        Packet::message_number(self.messages_made, class)
    }

    fn first_posted(&self) -> Option<&Pending> {
        self.doorbell.as_ref()?.posted.front()
    }

    /// Gives its agents the `receipts` of this run, which are by job.
    pub(crate) fn connect(&mut self, receipts: &[Option<Arc<Receipts>>]) {
        for agent in &mut self.agents {
            agent.receipts.clone_from(&receipts[usize::from(agent.job)]);
        }
    }

    #[inline(always)]
    pub(super) fn has_waiting(&self) -> bool {
        self.queues.len() > 0 || self.has_handshake
    }

    #[inline(always)]
    pub(super) fn has_listeners(&self) -> bool {
        self.has_listeners
    }

    #[inline(always)]
    fn find_next(&mut self) {
        self.next = (Ticks::NEVER, 0);
        let open = self.queues.looks_further();
        for (index, feed) in self.feeds.iter().enumerate() {
            let due = feed.next.time + feed.paused;
            if open && !(feed.endless && self.is_full(feed.class)) && due < self.next.0 {
                self.next = (due, index);
            }
        }
        if self.has_listeners {
            self.ask_listeners(open);
        }
    }

    #[inline(always)]
    fn is_full(&self, class: TrafficClass) -> bool {
        self.queues.len_of(class) >= MOST_WAITING
    }

    #[inline(never)]
    fn ask_listeners(&mut self, open: bool) {
        self.has_handshake = self.doorbell.as_ref().is_some_and(|it| !it.handshakes.is_empty());
        self.next_errand = Ticks::NEVER;
        if let Some(posted) = self.first_posted().filter(|it| open && it.created < self.next.0) {
            self.next = (posted.created, POSTED);
        }
        for (index, agent) in (self.feeds.len()..).zip(&self.agents) {
            self.next_errand = self.next_errand.min(agent.next_reply()).min(agent.next_look());
            if open && !self.is_full(agent.class) && agent.next_message() < self.next.0 {
                self.next = (agent.next_message(), index);
            }
        }
    }

    #[inline(always)]
    pub(super) fn next_message(&self) -> Ticks {
        self.next.0
    }

    /// When to ask for a packet again, if no message waits.
    #[inline(always)]
    pub(super) fn next_turn(&self) -> Ticks {
        self.next.0.min(self.next_errand)
    }

    /// Queues the messages that are due, and cuts the next packet that is admitted.
    #[inline(always)]
    pub(super) fn next_packet(
        &mut self,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
        mut admits: impl FnMut(Outgoing) -> bool,
    ) -> Option<Packet> {
        if self.has_listeners
            && let reply @ Some(_) = self.run_errands(now, network, tally, &mut admits)
        {
            return reply;
        }
        while self.next.0 <= now {
            let index = match network.queue_order {
                QueueOrder::PerJob => self.whose_turn(now, network),
                _ => self.next.1,
            };
            let mut message = self.draw(index, now, network, tally);
            // Mostly a message is one packet and meets no other, and the queues can be spared.
            if self.queues.len() == 0 && !self.has_listeners && message.is_one_packet(network) {
                self.find_next();
                let is_alone =
                    self.next.0 > now || network.queue_order != QueueOrder::PerDestination;
                if is_alone && admits(message.next(network)) {
                    return Some(message.cut(self.endpoint, network));
                }
            }
            self.queues.push(message);
            self.find_next();
        }
        let mut message = self.queues.begin_turn(|message| admits(message.next(network)))?;
        let packet = message.cut(self.endpoint, network);
        if self.has_listeners
            && let (0, Some(doorbell)) = (message.bytes_left, &mut self.doorbell)
        {
            doorbell.count_departure(message.number);
        }
        self.queues.end_turn(message);
        self.find_next();
        Some(packet)
    }

    /// Takes the next message of a feed or an agent.
    #[inline(always)]
    fn draw(&mut self, index: usize, now: Ticks, network: &Network, tally: &mut Tally) -> Pending {
        if index == POSTED {
            let posted = self.doorbell.as_mut().and_then(|doorbell| doorbell.posted.pop_front());
            return posted.expect("a message is due");
        }
        let of_agent = || self.agents[index - self.feeds.len()].class;
        let number = self.next_number(self.feeds.get(index).map_or_else(of_agent, |it| it.class));
        let pauses = network.queue_order == QueueOrder::None;
        let (Message { time, destination, bytes }, job) = match self.feeds.get_mut(index) {
            Some(feed) => {
                let mut due = (feed.next, feed.job);
                if pauses && feed.endless {
                    (feed.paused, due.0.time) = (now - feed.next.time, now);
                }
                match feed.source.next() {
                    Some(next) => feed.next = next,
                    None => drop(self.feeds.remove(index)),
                }
                due
            }
            None => {
                let agent = &mut self.agents[index - self.feeds.len()];
                (agent.issue(number, now, pauses, tally), agent.job)
            }
        };
        tally.jobs[usize::from(job)].count_message(network.units_of(job).flits_of(bytes));
        Pending {
            created: time,
            bytes_left: bytes,
            destination: network.nodes.endpoint(destination, self.nic),
            number,
            packets_sent: 0,
            job,
        }
    }

    /// Among the feeds and agents with a message that is due.
    #[inline(never)]
    fn whose_turn(&mut self, now: Ticks, network: &Network) -> usize {
        let feeds = self.feeds.iter().map(|feed| (feed.next.time, feed.job));
        let all = feeds.chain(self.agents.iter().map(|agent| (agent.next_message(), agent.job)));
        let claim = |job: u8| {
            (
                network.priority_of(&Packet { job, ..Packet::default() }),
                self.last_job.wrapping_sub(job),
            )
        };
        let posted = self.first_posted().map(|it| (POSTED, (it.created, it.job)));
        let due = all.enumerate().chain(posted).filter(|(_, (time, _))| *time <= now);
        let (index, (_, job)) =
            due.max_by_key(|(_, (_, job))| claim(*job)).expect("a message is due");
        self.last_job = job;
        index
    }

    /// Lets the agents catch up, and sends handshakes and replies. Replies that can block requests have a lane of their own.
    #[inline(never)]
    fn run_errands(
        &mut self,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
        admits: &mut dyn FnMut(Outgoing) -> bool,
    ) -> Option<Packet> {
        self.agents.iter_mut().for_each(|agent| agent.look(now, tally));
        let doorbell = self.doorbell.as_mut();
        let handshake = doorbell.and_then(|it| it.next_handshake(self.endpoint, network, admits));
        if handshake.is_some() || network.reply_queue.is_some() {
            self.find_next();
            return handshake;
        }
        self.next_reply(now, network, tally, admits)
    }

    pub(super) fn waiting_replies(&self) -> u32 {
        self.agents.iter().map(|agent| agent.replies.len() as u32).sum()
    }

    /// Cuts a packet from the oldest reply that may leave.
    pub(super) fn next_reply(
        &mut self,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
        admits: &mut dyn FnMut(Outgoing) -> bool,
    ) -> Option<Packet> {
        let due = self.agents.iter_mut().filter(|agent| agent.next_reply() <= now);
        let admitted = due.filter(|agent| admits(agent.replies[0].next(network)));
        let packet = admitted.min_by_key(|agent| agent.next_reply()).and_then(|agent| {
            let reply = agent.replies.front_mut()?;
            let mut packet = reply.cut(self.endpoint, network);
            packet.flags.insert(Flags::REPLY);
            if reply.bytes_left == 0 {
                agent.finish_reply(now, &mut tally.jobs[usize::from(packet.job)]);
            }
            Some(packet)
        });
        self.find_next();
        packet
    }

    /// Shows a packet, and any message that it completes, to its program or its job's agent.
    #[inline(never)]
    pub(super) fn receive(
        &mut self,
        arrival: &Arrival,
        whole: Option<Whole>,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
    ) {
        let packet @ &Packet { job, .. } = &arrival.packet;
        if let Some(doorbell) = self.doorbell.as_mut().filter(|_| network.is_program(job)) {
            doorbell.news.extend(whole.map(|_| News::Arrived(packet.source, packet.message)));
            if packet.flags.has(Flags::COLLECTIVE)
                && let Leg::Home(rank) = Leg::of(packet)
            {
                doorbell.news.push(News::Combined(Address { job, rank }, packet.scratch));
            }
        } else if let Some(whole) = whole
            && let Some(agent) = self.agents.iter_mut().find(|agent| agent.job == job)
        {
            agent.receive(arrival, whole, now, network.units_of(job), tally);
            self.find_next();
        }
    }

    /// Flits of a job's messages that were made before `now` and have not been queued yet.
    /// Those that a pause has put off count, so that it shows as saturation.
    pub(crate) fn lagging_flits(&self, job: u8, now: Ticks, units: &Units) -> u64 {
        let feeds = self.feeds.iter().filter(|feed| feed.job == job && feed.next.time < now);
        let messages = feeds.flat_map(|feed| std::iter::once(feed.next).chain(feed.source.fork()));
        let held = self.agents.iter().filter(|agent| agent.job == job).flat_map(Agent::unissued);
        let due = messages.chain(held).take_while(|message| message.time < now);
        due.map(|message| units.flits_of(message.bytes)).sum()
    }

    /// When the oldest message is made that is queued or still to come.
    pub(super) fn oldest(&self) -> Ticks {
        let coming = self.feeds.iter().map(|feed| feed.next.time);
        let unissued = self.agents.iter().filter_map(|agent| Some(agent.unissued().next()?.time));
        coming.chain(unissued).fold(self.queues.oldest(), Ticks::min)
    }

    /// Gives up all messages, so that the network can drain. What agents have issued is completed.
    pub(crate) fn abandon(&mut self) {
        self.feeds.clear();
        self.agents.iter_mut().for_each(Agent::retire);
        let answered: Vec<u8> = self.agents.iter().map(|agent| agent.job).collect();
        self.retain(|job| answered.contains(&job));
    }

    /// Gives up the waiting messages of all jobs but those to `keep`.
    pub(crate) fn retain(&mut self, keep: impl Fn(u8) -> bool) {
        self.queues.retain(|message| keep(message.job));
        if let Some(doorbell) = &mut self.doorbell {
            doorbell.posted.retain(|message| keep(message.job));
            doorbell.handshakes.retain(|message| keep(message.job));
        }
        self.find_next();
    }
}
