//! Recovery from deadlock, which the slides of the stashing paper propose.

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::Port;
use crate::packet::Packet;
use crate::settings::{ConfigError, Time};
use crate::switch::stash::{
    Access, Blocked, Host, Location, Needs, Relief, StashUse, StashUseModel,
};

/// A packet that has been blocked for long is moved into the stash, which makes room in its cycle
/// of buffers. The switch takes no new data until that packet has gone on. A full pool defeats it.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How long a packet from another switch must be blocked. By default the idle round trip to
    /// the farthest endpoint.
    after: Option<Time>,
}

crate::register!(dyn StashUseModel, "deadlock_recovery", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs { blocked: true, ..Needs::default() }
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        let after = self.after.as_ref().map(|time| host.network.units.duration("after", time));
        Ok(Box::new(Recovery {
            after: after.transpose()?.unwrap_or(host.network.round_trip),
            rescued: 0,
        }))
    }
}

struct Recovery {
    after: Ticks,
    /// The packets that it has in the stash.
    rescued: u32,
}

impl StashUse for Recovery {
    /// New packets would take the room that has been made, until the pool too is full.
    fn admits(&self, _: &Packet, _: Port) -> bool {
        self.rescued == 0
    }

    fn blocked(&mut self, blocked: &Blocked, stash: &mut Access) -> Relief {
        if blocked.has_room || blocked.inlet.is_end_port {
            return Relief::NoneUntil(Ticks::NEVER);
        }
        let due = blocked.since + self.after;
        stash.expect_activity(due);
        if due <= stash.now { Relief::Divert } else { Relief::NoneUntil(due) }
    }

    fn taken(&mut self, _: &mut Packet, _: Location, _: &mut Access) {
        self.rescued += 1;
    }

    fn stored(&mut self, location: Location, stash: &mut Access) {
        stash.release(location);
    }

    fn retrieved(&mut self, _: Location, stash: &mut Access) {
        self.rescued -= 1;
        stash.readmit();
    }
}
