//! Endpoints: NICs that cut messages into packets, and put them together again.

mod agent;
mod backlog;
mod classes;
mod doorbell;
mod injector;
mod intake;
mod receipts;
mod receiver;
mod send_queues;

use backlog::Backlog;
pub(crate) use backlog::MOST_WAITING;
use classes::Classes;
pub(crate) use doorbell::News;
use flitwise_engine::{Seed, Stream, Ticks, prefetch};
use injector::Injector;
use intake::Intake;
pub(crate) use receipts::Receipts;
use receiver::{Arrival, Receiver};

use crate::buffer::{BufferShape, Credit};
use crate::ids::{LinkClass, Port, Vc};
use crate::job::Job;
use crate::link::Passage;
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::protocol::{EndpointContext, EndpointHooks, FabricAck, Fate, Outgoing};
use crate::stats::{EndpointCounts, Tally};
use crate::survey::{Activity, Survey};
use crate::train::Train;

/// One NIC. It acts on the edges of its link's clock, and stalls only requests, if its
/// queue of replies is full.
#[repr(C)]
pub(crate) struct Endpoint {
    pub(crate) port: Port,
    pub(crate) class: LinkClass,
    next_timer: Ticks,
    hooks: Box<[Box<dyn EndpointHooks>]>,
    intake: Option<Box<Intake>>,
    classes: Option<Box<Classes>>,
    /// By job.
    pub(crate) counts: Box<[EndpointCounts]>,
    receiver: Receiver,
    pub(crate) backlog: Backlog,
    injector: Injector,
    /// When the protocols will let a waiting message go on, if they let none at the last try.
    admitted_from: Ticks,
    /// For the errors of its link.
    random: Option<Box<Stream>>,
}

impl Endpoint {
    /// It feeds a `buffer` of its switch, in which each traffic class has one of the `reserves`.
    pub(crate) fn new(
        id: u32,
        (port, class): (Port, LinkClass),
        error_seed: Option<Seed>,
        network: &Network,
        (buffer, reserves): (BufferShape, &[u32]),
        jobs: &[Box<dyn Job>],
    ) -> Self {
        let hooks: Box<[_]> = network
            .protocols
            .iter()
            .filter_map(|protocol| protocol.in_endpoint(id, network))
            .collect();
        Self {
            port,
            class,
            next_timer: earliest_timer(&hooks),
            intake: network.reply_queue.map(|capacity| Box::new(Intake::new(capacity))),
            classes: Classes::new(network, class, reserves),
            injector: Injector::new(&buffer),
            backlog: Backlog::new(id, network, jobs),
            receiver: Receiver::new(id),
            counts: vec![EndpointCounts::default(); jobs.len()].into(),
            hooks,
            admitted_from: Ticks::NEVER,
            random: error_seed.map(|seed| Box::new(seed.child(id.into()).stream())),
        }
    }

    /// Takes a train that is on its way here, a head with its header. Returns whether it is let in.
    /// If not, it keeps its credits until it is [released](Self::release).
    #[inline]
    pub(crate) fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
    ) -> bool {
        if let Some(intake) = &mut self.intake
            && !intake.admits(train, header, self.backlog.waiting_replies(), network)
        {
            return false;
        }
        self.receiver.accept(train, header);
        true
    }

    #[inline(always)]
    pub(crate) fn can_block(&self) -> bool {
        self.intake.is_some()
    }

    /// Lets in the trains that have room by now, and shows each to `entered`, not `before` a time.
    #[inline(never)]
    pub(crate) fn release(
        &mut self,
        before: Ticks,
        network: &Network,
        mut entered: impl FnMut(&Train),
    ) {
        let Self { intake: Some(intake), receiver, backlog, .. } = self else { return };
        intake.release(backlog.waiting_replies(), network, |mut train, header| {
            let Passage { flits, first, last } = train.passage();
            train.retime(Passage { flits, first: first.max(before), last: last.max(before) });
            receiver.accept(&train, header.as_ref());
            receiver.sort_arrivals();
            entered(&train);
        });
    }

    /// Takes a credit that is on its way here. Returns whether to wake the endpoint for it.
    #[inline]
    pub(crate) fn credit(&mut self, credit: Credit, now: Ticks) -> bool {
        self.injector.credits.expect(credit, now)
    }

    /// The same for a credit that is due.
    #[inline(always)]
    pub(crate) fn refund(&mut self, vc: Vc, flits: u16) -> bool {
        self.injector.credits.refund(vc, flits)
    }

    /// Fetches what receiving touches.
    #[inline(always)]
    pub(crate) fn prefetch_receiver(&self) {
        prefetch(&self.hooks);
        prefetch(&self.receiver.endpoint);
        prefetch(&self.counts);
    }

    /// Takes a packet whose tail arrives `now`. Returns whether to run the endpoint for it.
    #[inline(always)]
    pub(crate) fn take_whole(&mut self, packet: &Packet, now: Ticks, tally: &mut Tally) -> bool {
        self.receiver.check_address(packet);
        let reacts = !self.hooks.is_empty() || self.backlog.has_listeners();
        if reacts {
            self.receiver.expect(Arrival { time: now, packet: *packet });
        } else {
            self.receiver.deliver(packet, now, tally, &mut self.counts);
            tally.packets_ended += 1;
        }
        reacts
    }

    /// Runs one link cycle, and hands any train that sets off to the `switch`, a head with its
    /// header. Returns when to run next.
    #[inline(always)]
    pub(crate) fn run(
        &mut self,
        now: Ticks,
        network: &Network,
        pace: Pace,
        tally: &mut Tally,
        switch: impl FnOnce(&Train, Option<&Packet>),
    ) -> Ticks {
        if self.receiver.next_arrival() <= now {
            self.receive(now, network, tally);
        }
        if self.next_timer <= now {
            self.run_timers(now, tally);
        }
        if self.injector.free_at <= now {
            if self.next_urgent_reply() <= now {
                self.load_reply(now, network, tally);
            }
            if self.injector.wants_packet()
                && (self.backlog.has_waiting()
                    || self.backlog.next_turn() <= now
                    || !self.injector.trays.resent.is_empty())
            {
                self.load_packet(now, network, tally);
            }
            let link = (self.port, self.class);
            if let Some((mut train, lane)) = self.injector.send(now, link, network, pace) {
                if train.is_head() {
                    tally.count_injection(&mut self.injector.headers[lane], now, &mut self.counts);
                    if !self.hooks.is_empty() {
                        train.first += self.depart(lane, now, network, tally);
                    }
                }
                switch(&train, train.is_head().then_some(&self.injector.headers[lane]));
            }
        }

        let next_send = if self.injector.free_at <= now {
            self.after_idle_cycle()
        } else if self.injector.is_sending() || self.backlog.has_waiting() {
            self.injector.free_at
        } else {
            self.backlog.next_turn().max(self.injector.free_at)
        };
        let next = next_send.min(self.receiver.next_arrival()).min(self.next_timer);
        next.max(now + pace.link(network, self.class).clock.period())
    }

    /// When something may change for an endpoint whose link was free and yet sent nothing.
    #[inline(always)]
    fn after_idle_cycle(&mut self) -> Ticks {
        let lacks_credits = self.backlog.has_waiting()
            && self.classes.as_ref().is_some_and(|classes| classes.lacks_credits);
        let credit = if self.injector.is_sending() || lacks_credits {
            self.injector.credits.await_credit()
        } else {
            Ticks::NEVER
        };
        match (self.injector.wants_packet(), self.backlog.has_waiting()) {
            (true, true) => credit.min(self.backlog.next_turn()).min(self.admitted_from),
            (true, false) => credit.min(self.backlog.next_turn()),
            (false, _) => credit.min(self.next_urgent_reply()),
        }
    }

    /// When there may be a reply that can pass a blocked request.
    #[inline(always)]
    fn next_urgent_reply(&self) -> Ticks {
        let can_pass = self.can_block() && self.injector.wants_urgent();
        if can_pass { self.backlog.next_errand } else { Ticks::NEVER }
    }

    #[inline(never)]
    fn load_reply(&mut self, now: Ticks, network: &Network, tally: &mut Tally) {
        let mut admits = |next| self.hooks.iter().all(|hook| hook.admits_from(next) <= now);
        if let Some(reply) = self.backlog.next_reply(now, network, tally, &mut admits) {
            self.injector.load_urgent(reply, network);
            tally.packets_made += 1;
        }
    }

    #[inline(never)]
    fn receive(&mut self, now: Ticks, network: &Network, tally: &mut Tally) {
        while let Some(arrival) = self.receiver.take_due(now) {
            if let Some(intake) = &mut self.intake {
                intake.count_arrival(&arrival.packet, network);
            }
            let mut context = context(&mut self.injector, now, tally);
            let mut fates =
                self.hooks.iter_mut().map(|hook| hook.arrival(&arrival.packet, &mut context));
            match fates.find(|&fate| fate != Fate::Pass) {
                None => self.deliver(&arrival, now, network, tally),
                Some(Fate::Drop) => tally.count_drop(&arrival.packet, now),
                Some(_) => {}
            }
            tally.packets_ended += 1;
            if !self.injector.trays.released.is_empty() {
                self.deliver_released(arrival.time, now, network, tally);
            }
        }
        self.next_timer = earliest_timer(&self.hooks);
    }

    #[inline(always)]
    fn deliver(&mut self, arrival: &Arrival, now: Ticks, network: &Network, tally: &mut Tally) {
        let whole = self.receiver.deliver(&arrival.packet, arrival.time, tally, &mut self.counts);
        if self.backlog.has_listeners() {
            self.backlog.receive(arrival, whole, now, network, tally);
        }
    }

    #[cold]
    fn deliver_released(&mut self, time: Ticks, now: Ticks, network: &Network, tally: &mut Tally) {
        let mut released = std::mem::take(&mut self.injector.trays.released);
        for packet in released.drain(..) {
            self.deliver(&Arrival { time, packet }, now, network, tally);
        }
        self.injector.trays.released = released;
    }

    #[inline(never)]
    fn run_timers(&mut self, now: Ticks, tally: &mut Tally) {
        for hook in self.hooks.iter_mut().filter(|hook| hook.next_timer() <= now) {
            hook.timer(&mut context(&mut self.injector, now, tally));
        }
        self.next_timer = earliest_timer(&self.hooks);
    }

    #[inline(never)]
    fn load_packet(&mut self, now: Ticks, network: &Network, tally: &mut Tally) {
        if let Some(packet) = self.injector.trays.resent.pop_front() {
            return self.injector.load(packet, network);
        }
        if self.hooks.is_empty() && self.classes.is_none() {
            if let Some(packet) = self.backlog.next_packet(now, network, tally, |_| true) {
                self.injector.load(packet, network);
                tally.packets_made += 1;
            }
        } else {
            self.load_admitted_packet(now, network, tally);
        }
    }

    #[inline(never)]
    fn load_admitted_packet(&mut self, now: Ticks, network: &Network, tally: &mut Tally) {
        self.admitted_from = Ticks::NEVER;
        let mut admits = |next| {
            let times = self.hooks.iter().map(|hook| hook.admits_from(next));
            let from = times.fold(Ticks::ZERO, Ticks::max);
            self.admitted_from = self.admitted_from.min(from);
            from <= now
        };
        let packet = match &mut self.classes {
            None => self.backlog.next_packet(now, network, tally, admits),
            Some(classes) => {
                let cut = |class| {
                    let admits = |next: Outgoing| Some(next.class) == class && admits(next);
                    self.backlog.next_packet(now, network, tally, admits)
                };
                let packet = classes.next_packet(&mut self.injector.credits, now, network, cut);
                packet.inspect_err(|&later| self.admitted_from = self.admitted_from.min(later)).ok()
            }
        };
        if let Some(packet) = packet {
            self.injector.load(packet, network);
            tally.packets_made += 1;
        }
    }

    /// Shows the head of a lane's packet to the protocols and to its link's errors. Returns how long
    /// retries delay it.
    #[inline(never)]
    fn depart(&mut self, lane: usize, now: Ticks, network: &Network, tally: &mut Tally) -> Ticks {
        let Injector { headers, trays, .. } = &mut self.injector;
        let (packet, mut context) = (&mut headers[lane], EndpointContext { now, trays, tally });
        self.hooks.iter_mut().for_each(|hook| hook.departure(packet, &mut context));
        self.next_timer = earliest_timer(&self.hooks);
        let (Some(random), Some(errors)) = (&mut self.random, &network.errors) else {
            return Ticks::ZERO;
        };
        let end = network.topology.attachment(self.receiver.endpoint);
        let crossing = (end, network.class(self.class), now);
        let delay = errors.cross_link(packet, crossing, network.hazards(), random, tally);
        self.injector.free_at += delay;
        delay
    }

    /// Shows the protocols what the fabric says of a packet. Returns whether anything may wait for that.
    pub(crate) fn acknowledge(&mut self, ack: &FabricAck, now: Ticks, tally: &mut Tally) -> bool {
        let mut context = context(&mut self.injector, now, tally);
        self.hooks.iter_mut().for_each(|hook| hook.fabric_ack(ack, &mut context));
        self.backlog.has_waiting()
    }

    /// Queues a control packet that the switch has made.
    pub(crate) fn send_control(&mut self, packet: Packet, now: Ticks, tally: &mut Tally) {
        context(&mut self.injector, now, tally).send(packet);
    }

    pub(crate) fn id(&self) -> u32 {
        self.receiver.endpoint
    }

    /// When the oldest message was made whose next packet has not set off.
    pub(crate) fn oldest_unsent(&self) -> Ticks {
        self.backlog.oldest().min(self.injector.waiting_since())
    }

    pub(crate) fn flits_sent(&self) -> u64 {
        self.injector.flits_sent
    }

    fn survey(&mut self, survey: &Survey) -> Option<(Port, Activity)> {
        let is_busy = self.injector.free_at >= survey.now;
        let activity = match self.injector.data_vc() {
            Some(vc) if !is_busy => {
                Activity::Blocked(survey.outlet(self.port, vc, &mut self.injector.credits, false))
            }
            _ if self.backlog.has_waiting()
                || self.backlog.next_message() < self.injector.free_at.min(survey.now) =>
            {
                Activity::Backlogged
            }
            _ if is_busy => Activity::Sending,
            _ => return None,
        };
        Some((self.port, activity))
    }

    /// Whether nothing is half sent or half received, and all credits are accounted for.
    pub(crate) fn is_drained(&self) -> bool {
        !self.injector.is_sending()
            && self.injector.credits.is_balanced()
            && self.receiver.is_empty()
            && self.intake.as_deref().is_none_or(Intake::is_empty)
    }
}

#[inline(always)]
fn earliest_timer(hooks: &[Box<dyn EndpointHooks>]) -> Ticks {
    hooks.iter().map(|hook| hook.next_timer()).fold(Ticks::NEVER, Ticks::min)
}

fn context<'a>(
    injector: &'a mut Injector,
    now: Ticks,
    tally: &'a mut Tally,
) -> EndpointContext<'a> {
    EndpointContext { now, trays: &mut injector.trays, tally }
}

/// Adds a switch's endpoints to its survey.
pub(crate) fn survey_sources(endpoints: &mut [Endpoint], survey: &mut Survey) {
    for endpoint in endpoints {
        let source = endpoint.survey(survey);
        survey.sources.extend(source);
    }
}
