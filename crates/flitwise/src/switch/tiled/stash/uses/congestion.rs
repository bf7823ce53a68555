//! Absorbing congestion while ECN takes effect (section IV-B of the stashing paper).

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::packet::Packet;
use crate::settings::{ConfigError, in_range};
use crate::switch::stash::{
    Access, Blocked, Host, Location, Needs, Relief, StashUse, StashUseModel,
};

/// A congested input diverts blocked packets for the switch's endpoints into the stash, from which
/// they go on in order, so that the packets behind them need not wait.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// An input is congested while it holds more than this part of the buffer that it has not
    /// lent. By default the threshold of ECN, or without that 0.5.
    threshold: Option<f64>,
    /// Whether any packet that finds its row buffer full is diverted, to wait in the stash behind
    /// those that cause the congestion. By default only those are, and they leave the buffer's last
    /// place to packets for other outputs.
    bystanders: bool,
}

crate::register!(dyn StashUseModel, "congestion", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs { blocked: true, ..Needs::default() }
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        let threshold = self.threshold.or(host.network.marks_above).unwrap_or(0.5);
        let threshold = in_range("threshold", threshold, 0.0, 1.0)?;
        Ok(Box::new(Absorption { threshold, bystanders: self.bystanders }))
    }
}

struct Absorption {
    threshold: f64,
    bystanders: bool,
}

impl StashUse for Absorption {
    /// Of the paper's four conditions, the switch has checked that the packet is at the front, and will
    /// check that the S VC can take it.
    fn blocked(&mut self, blocked: &Blocked, stash: &mut Access) -> Relief {
        let lacks_credits =
            if self.bystanders { !blocked.has_room } else { blocked.is_behind_own_output };
        if !(blocked.is_last_hop && lacks_credits) {
            return Relief::NoneUntil(Ticks::NEVER);
        }
        match stash.fuller_than(blocked.inlet.port, self.threshold) {
            time if time > stash.now => Relief::Wait(time),
            _ => Relief::Divert,
        }
    }

    fn taken(&mut self, _: &mut Packet, _: Location, _: &mut Access) {}

    fn stored(&mut self, location: Location, stash: &mut Access) {
        stash.release(location);
    }
}
