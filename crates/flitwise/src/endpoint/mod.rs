//! Endpoints: NICs that cut messages into packets, and put them together again.

mod backlog;
mod injector;
mod receiver;
mod send_queues;

use backlog::Backlog;
use flitwise_engine::Ticks;
use injector::Injector;
use receiver::Receiver;
pub use send_queues::QueueOrder;

use crate::buffer::{BufferShape, Credit};
use crate::ids::{LinkKind, Port};
use crate::job::Job;
use crate::network::Network;
use crate::packet::{Flags, Packet, Train};
use crate::protocol::{EndpointContext, EndpointHooks, Fate};
use crate::stats::Tally;

/// One NIC. It acts on the edges of its link's clock, and never stalls what it receives.
pub(crate) struct Endpoint {
    pub(crate) port: Port,
    injector: Injector,
    pub(crate) backlog: Backlog,
    receiver: Receiver,
    hooks: Vec<Box<dyn EndpointHooks>>,
}

impl Endpoint {
    /// `buffer` is the switch's, at the other end of its link.
    pub(crate) fn new(
        id: u32,
        port: Port,
        network: &Network,
        buffer: &BufferShape,
        jobs: &[Box<dyn Job>],
    ) -> Self {
        Self {
            port,
            injector: Injector::new(buffer),
            backlog: Backlog::new(id, network, jobs),
            receiver: Receiver::new(id),
            hooks: network
                .protocols
                .iter()
                .filter_map(|protocol| protocol.in_endpoint(id))
                .collect(),
        }
    }

    /// Takes a train that is on its way here. Returns whether it completes a packet.
    #[inline]
    pub(crate) fn accept(&mut self, train: &Train) -> bool {
        self.receiver.accept(train)
    }

    /// Takes a credit that is on its way here. Returns whether to wake the endpoint for it.
    #[inline]
    pub(crate) fn credit(&mut self, credit: Credit) -> bool {
        self.injector.credits.expect(credit)
    }

    /// Runs one link cycle. Returns when to run next, and any train that sets off for the switch.
    #[inline]
    pub(crate) fn run(
        &mut self,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
    ) -> (Ticks, Option<Train>) {
        while let Some(arrival) = self.receiver.take_due(now) {
            let mut context = context(&mut self.injector, now, tally);
            let dropped = self
                .hooks
                .iter_mut()
                .any(|hook| hook.arrival(&arrival.packet, &mut context) == Fate::Drop);
            tally.packets_ended += 1;
            if dropped {
                tally.count_drop(&arrival.packet);
            } else if !arrival.packet.flags.has(Flags::CONTROL) {
                self.receiver.deliver(&arrival, tally);
            }
        }
        for hook in self.hooks.iter_mut().filter(|hook| hook.next_timer() <= now) {
            hook.timer(&mut context(&mut self.injector, now, tally));
        }

        let train =
            if self.injector.free_at <= now { self.send(now, network, tally) } else { None };
        let has_more = self.injector.is_sending() || self.backlog.has_waiting();
        let next_send = match (self.injector.free_at > now, has_more) {
            (true, true) => self.injector.free_at,
            (true, false) => self.backlog.next_message().max(self.injector.free_at),
            (false, _) => self.after_idle_cycle(),
        };
        let timers = self.hooks.iter().map(|hook| hook.next_timer());
        let next = timers.fold(next_send.min(self.receiver.next_arrival()), Ticks::min);
        (next.max(now + network.link(LinkKind::ENDPOINT).clock.period()), train)
    }

    /// When something may change for an endpoint whose link was free and yet sent nothing.
    fn after_idle_cycle(&mut self) -> Ticks {
        let credit = if self.injector.is_sending() {
            self.injector.credits.await_credit()
        } else {
            Ticks::NEVER
        };
        credit.min(if self.injector.wants_packet() {
            self.backlog.next_message()
        } else {
            Ticks::NEVER
        })
    }

    #[inline]
    fn send(&mut self, now: Ticks, network: &Network, tally: &mut Tally) -> Option<Train> {
        if self.injector.wants_packet() {
            let admits =
                |destination, flits| self.hooks.iter().all(|hook| hook.admits(destination, flits));
            if let Some(packet) = self.backlog.next_packet(now, network, tally, admits) {
                self.injector.load(packet);
                tally.packets_made += 1;
            }
        }
        let mut train = self.injector.send(now, network)?;
        train.port = self.port;
        if train.is_head() {
            tally.count_injection(&mut train.packet, now);
            let mut context = context(&mut self.injector, now, tally);
            self.hooks.iter_mut().for_each(|hook| hook.departure(&mut train.packet, &mut context));
        }
        Some(train)
    }

    /// Queues a control packet that the switch has made.
    pub(crate) fn send_control(&mut self, packet: Packet, now: Ticks, tally: &mut Tally) {
        context(&mut self.injector, now, tally).send(packet);
    }

    /// Whether nothing is half sent or half received, and all credits are accounted for.
    pub(crate) fn is_drained(&self) -> bool {
        !self.injector.is_sending()
            && self.injector.credits.is_balanced()
            && self.receiver.is_empty()
    }
}

fn context<'a>(
    injector: &'a mut Injector,
    now: Ticks,
    tally: &'a mut Tally,
) -> EndpointContext<'a> {
    EndpointContext {
        now,
        control_queue: &mut injector.control_queue,
        packets_made: &mut tally.packets_made,
    }
}
