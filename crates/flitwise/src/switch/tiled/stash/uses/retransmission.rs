//! End-to-end retransmission (section IV-A of the stashing paper).

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::custody::Custody;
use crate::ids::Port;
use crate::packet::Packet;
use crate::protocol::Outcome;
use crate::settings::ConfigError;
use crate::switch::stash::{
    Access, Handling, Host, Inlet, Location, Needs, StashUse, StashUseModel,
};

/// The first switch keeps a copy of each packet until it is acknowledged, and sends it again on a
/// negative acknowledgement or a time-out.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn StashUseModel, "retransmission", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs { custody: true, ..Needs::default() }
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        Ok(Box::new(Retransmission(Custody::new(host))))
    }
}

struct Retransmission(Custody);

impl StashUse for Retransmission {
    fn arrival(&mut self, _: &mut Packet, inlet: Inlet, _: &mut Access) -> Handling {
        if inlet.is_end_port { Handling::Copy } else { Handling::Pass }
    }

    fn taken(&mut self, _: &mut Packet, location: Location, stash: &mut Access) {
        self.0.take(location, true, stash);
    }

    fn control(&mut self, packet: &Packet, _: Port, stash: &mut Access) {
        if let Some(Outcome::Resend(id)) = self.0.answer(packet, stash) {
            self.0.send_at(id, stash.now, stash);
        }
    }

    fn retrieved(&mut self, location: Location, stash: &mut Access) {
        self.0.retrieved(location, stash);
    }

    fn next_timer(&self) -> Ticks {
        self.0.next_timer()
    }

    fn timer(&mut self, stash: &mut Access) {
        self.0.timer(stash);
    }
}
