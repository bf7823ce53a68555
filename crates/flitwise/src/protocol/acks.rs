//! End-to-end acknowledgements.

use super::{EndpointContext, EndpointHooks, Fate, Protocol};
use crate::network::Network;
use crate::packet::{Flags, Packet};

/// Answers each data packet with one flit. It runs last, so a dropped packet gets no answer.
pub(crate) struct Acks;

impl Protocol for Acks {
    fn in_endpoint(&self, _: u32, _: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(Self))
    }

    fn sends_packets(&self) -> bool {
        true
    }
}

impl EndpointHooks for Acks {
    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if packet.is_data() {
            endpoint.send(packet.answer(Flags::ACK));
        }
        Fate::Pass
    }
}
