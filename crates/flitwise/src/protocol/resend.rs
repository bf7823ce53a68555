//! End-to-end retransmission by the source, which has room for any number of copies.

use flitwise_engine::Ticks;

use super::{EndpointContext, EndpointHooks, Fate, Ledger, Outcome, Protocol};
use crate::network::Network;
use crate::packet::{Flags, Packet};

pub(super) struct Resend;

impl Protocol for Resend {
    fn in_endpoint(&self, _: u32, network: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(Copies(Ledger::new(network))))
    }
}

struct Copies(Ledger<Packet>);

fn act_on(outcome: Outcome<Packet>, endpoint: &mut EndpointContext) {
    match outcome {
        Outcome::Arrived(_) => {}
        Outcome::Resend(packet) => endpoint.resend(packet),
        Outcome::Abandoned(packet) => endpoint.give_up(&packet),
    }
}

impl EndpointHooks for Copies {
    fn departure(&mut self, packet: &mut Packet, endpoint: &mut EndpointContext) {
        let deadline = match packet.is_data() {
            true if packet.flags.has(Flags::RESENT) => self.0.start(packet.id(), endpoint.now),
            true => self.0.open(packet.id(), *packet, endpoint.now),
            false => None,
        };
        endpoint.expect_activity(deadline.unwrap_or_default());
    }

    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if packet.flags.has(Flags::ACK)
            && let Some(outcome) = self.0.answer(packet, endpoint.now)
        {
            act_on(outcome, endpoint);
        }
        Fate::Pass
    }

    fn next_timer(&self) -> Ticks {
        self.0.next_deadline()
    }

    fn timer(&mut self, endpoint: &mut EndpointContext) {
        while let Some(outcome) = self.0.expire(endpoint.now) {
            act_on(outcome, endpoint);
        }
    }
}
