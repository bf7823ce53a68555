//! End-to-end retransmission by the source, which has room for any number of copies.

use flitwise_engine::Ticks;

use super::{EndpointContext, EndpointHooks, Fate, Ledger, Outcome, Protocol};
use crate::network::Network;
use crate::packet::{Flags, Packet};

pub(crate) struct Resend;

impl Protocol for Resend {
    fn in_endpoint(&self, _: u32, network: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(Copies(Ledger::new(network))))
    }
}

struct Copies(Ledger<Packet>);

impl Copies {
    fn act_on(&self, outcome: Option<Outcome<Packet>>, endpoint: &mut EndpointContext) {
        match outcome {
            Some(Outcome::Resend(packet)) => endpoint.resend(packet),
            Some(Outcome::Abandoned(packet)) => endpoint.give_up(&packet),
            _ => endpoint.expect_activity(self.0.last_deadline()),
        }
    }
}

impl EndpointHooks for Copies {
    fn departure(&mut self, packet: &mut Packet, endpoint: &mut EndpointContext) {
        match packet.is_data() {
            true if packet.flags.has(Flags::RESENT) => self.0.start(packet.id(), endpoint.now),
            true => self.0.open(packet.id(), *packet, endpoint.now),
            false => return,
        }
        endpoint.expect_activity(self.0.last_deadline());
    }

    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if packet.flags.has(Flags::ACK) {
            let outcome = self.0.answer(packet, endpoint.now);
            self.act_on(outcome, endpoint);
        }
        Fate::Pass
    }

    fn next_timer(&self) -> Ticks {
        self.0.next_deadline()
    }

    fn timer(&mut self, endpoint: &mut EndpointContext) {
        while let outcome @ Some(_) = self.0.expire(endpoint.now) {
            self.act_on(outcome, endpoint);
        }
        endpoint.expect_activity(self.0.last_deadline());
    }
}
