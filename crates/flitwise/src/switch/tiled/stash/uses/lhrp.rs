//! The Last-Hop Reservation Protocol (Jiang, Dennison and Dally, SC 2015), run from the stash.

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::custody::Custody;
use super::schedule::{OVERHEAD, Schedule};
use crate::ids::Port;
use crate::packet::{Flags, Packet};
use crate::protocol::Outcome;
use crate::settings::{ConfigError, Size};
use crate::switch::stash::{
    Access, Handling, Host, Inlet, Location, Needs, StashUse, StashUseModel,
};

/// Last-hop reservation: the last switch drops what its endpoint cannot take, and names a time at
/// which the first switch sends it again from its stash. It includes `retransmission`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// A packet is dropped on its first try if more than this waits for its endpoint.
    threshold: Size,
    /// The time that is reserved for a packet, as a multiple of what it needs.
    overhead: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { threshold: Size::literal("8 packets"), overhead: OVERHEAD }
    }
}

crate::register!(dyn StashUseModel, "lhrp", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs { custody: true, all_arrivals: true, ..Needs::default() }
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        Ok(Box::new(Lhrp {
            threshold: host.network.units.at_least("threshold", &self.threshold, 0)?,
            schedule: Schedule::new(host, self.overhead)?,
            custody: Custody::new(host),
        }))
    }
}

struct Lhrp {
    threshold: u32,
    schedule: Schedule,
    custody: Custody,
}

impl StashUse for Lhrp {
    /// A source whose packets wait for a hotspot must not fill its neighbours' part of the pool.
    fn admits(&self, _: &Packet, port: Port) -> bool {
        self.custody.is_within_share(port)
    }

    fn arrival(&mut self, packet: &mut Packet, inlet: Inlet, stash: &mut Access) -> Handling {
        if inlet.is_end_port {
            packet.flags.insert(Flags::SPECULATIVE);
            return Handling::Copy;
        }
        if packet.flags.has(Flags::SPECULATIVE)
            && packet.is_intact()
            && let Some(output) = stash.port_of(packet.destination)
            && stash.backlog(output) > self.threshold
        {
            let answer =
                self.schedule.grant(output, packet.flits.into(), packet.refusal(), stash.now);
            stash.send(inlet.port, answer);
            return Handling::Drop;
        }
        Handling::Pass
    }

    fn taken(&mut self, _: &mut Packet, location: Location, stash: &mut Access) {
        self.custody.take(location, true, stash);
    }

    fn control(&mut self, packet: &Packet, _: Port, stash: &mut Access) {
        if let Some(Outcome::Resend(id)) = self.custody.answer(packet, stash) {
            self.custody.send_at(id, self.schedule.start(packet), stash);
        }
    }

    fn retrieved(&mut self, location: Location, stash: &mut Access) {
        self.custody.retrieved(location, stash);
    }

    fn next_timer(&self) -> Ticks {
        self.custody.next_timer()
    }

    fn timer(&mut self, stash: &mut Access) {
        self.custody.timer(stash);
    }
}
