//! Discarding packets that have come to harm.

use super::{EndpointContext, EndpointHooks, Fate, Protocol};
use crate::network::Network;
use crate::packet::{Flags, Packet};

/// It runs first, so that no other protocol sees a damaged packet.
#[derive(Clone, Copy)]
pub(crate) struct Checksum {
    /// Whether anybody would act on a negative acknowledgement.
    pub(crate) complains: bool,
}

impl Protocol for Checksum {
    fn in_endpoint(&self, _: u32, _: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(*self))
    }
}

impl EndpointHooks for Checksum {
    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if packet.is_intact() {
            return Fate::Pass;
        }
        if self.complains && packet.is_data() && !packet.flags.has(Flags::LOST) {
            endpoint.send(packet.answer(Flags::ACK | Flags::NEGATIVE));
        }
        Fate::Drop
    }
}
