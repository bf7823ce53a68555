//! What a use of the stash is asked, and told.

use flitwise_engine::Ticks;

use super::{Access, Location};
use crate::ids::Port;
use crate::network::Network;
use crate::packet::Packet;
use crate::settings::{ConfigError, Family};

/// The settings of a use of the stash.
pub trait StashUseModel: Send + Sync {
    /// What it needs of the switch and the network.
    fn needs(&self) -> Needs;
    /// Checks the settings, and builds the use for one switch.
    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError>;
}

impl Family for dyn StashUseModel {
    const NAME: &'static str = "stash_use";
}

/// What a use needs. A question that no use needs is never asked, and costs nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// It holds each packet from the switch's endpoints until that is acknowledged, and sends it
    /// again if need be. Only one use of a stash can.
    pub custody: bool,
    /// Its speculative packets travel on VCs of their own, which links serve last.
    pub speculative_vcs: bool,
    /// [`StashUse::arrival`] for packets from other switches too.
    pub all_arrivals: bool,
    /// [`StashUse::blocked`].
    pub blocked: bool,
    /// [`StashUse::combines`].
    pub collectives: bool,
}

impl Needs {
    pub(super) fn with(self, other: Self) -> Self {
        Self {
            custody: self.custody | other.custody,
            speculative_vcs: self.speculative_vcs | other.speculative_vcs,
            all_arrivals: self.all_arrivals | other.all_arrivals,
            blocked: self.blocked | other.blocked,
            collectives: self.collectives | other.collectives,
        }
    }
}

/// The switch for which a use is built.
pub struct Host<'a> {
    /// Its network.
    pub network: &'a Network,
    /// The usable size of its pool.
    pub pool_flits: u64,
    /// Its ports that lead to endpoints.
    pub end_ports: u32,
}

/// The input at which a packet stands.
#[derive(Clone, Copy, Debug)]
pub struct Inlet {
    /// Its port.
    pub port: Port,
    /// Whether it comes from an endpoint.
    pub is_end_port: bool,
}

/// What is done with a packet that has come to the front of an input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handling {
    /// It goes its way.
    #[default]
    Pass,
    /// It goes its way and leaves a copy, once there is room for both.
    Copy,
    /// It goes into the stash, once there is room, and is routed when it is retrieved.
    Hold,
    /// It is discarded.
    Drop,
}

/// A routed packet that has no room in its row buffer, or would leave none for another.
#[derive(Clone, Copy, Debug)]
pub struct Blocked<'a> {
    /// Its header.
    pub packet: &'a Packet,
    /// Where it stands.
    pub inlet: Inlet,
    /// When it came to the front.
    pub since: Ticks,
    /// Whether it takes the last room, and goes on if no use acts.
    pub has_room: bool,
    /// Whether it is bound for an end port.
    pub is_last_hop: bool,
    /// Whether at least half of what the row buffer holds is for its own output.
    pub is_behind_own_output: bool,
}

/// What is done about a blocked packet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relief {
    /// Nothing, at least until this time.
    NoneUntil(Ticks),
    /// It leaves the last room to others, and is asked about again by this time.
    Wait(Ticks),
    /// It goes into the stash if there is room now, or else waits. It keeps its output and VC for its retrieval.
    Divert,
    /// It is discarded.
    Drop,
}

/// A use of one switch's stash. Of several, the first in the config that wants a packet gets it.
pub trait StashUse: Send {
    /// Whether a data packet at the front of an end port may go on. If not, it waits for
    /// [`Access::readmit`].
    fn admits(&self, _packet: &Packet, _port: Port) -> bool {
        true
    }

    /// A data packet has come to the front of an end port's VC.
    fn arrival(&mut self, _packet: &mut Packet, _inlet: Inlet, _stash: &mut Access) -> Handling {
        Handling::Pass
    }

    /// Whether it [holds](Handling::Hold) a collective's packet that has come to the front of any input.
    fn combines(&self, _packet: &Packet, _stash: &Access) -> bool {
        false
    }

    /// A packet that no use has taken is short of room. This may be asked in any cycle, so it must
    /// change nothing unless it drops the packet.
    fn blocked(&mut self, _blocked: &Blocked, _stash: &mut Access) -> Relief {
        Relief::NoneUntil(Ticks::NEVER)
    }

    /// A packet that this use wanted stored has its place, and sets off.
    fn taken(&mut self, packet: &mut Packet, location: Location, stash: &mut Access);

    /// All of it has reached that place.
    fn stored(&mut self, location: Location, stash: &mut Access) {
        stash.announce(location);
    }

    /// It has been read, and is on its way again.
    fn retrieved(&mut self, _location: Location, _stash: &mut Access) {}

    /// A sound control packet leaves by an end port.
    fn control(&mut self, _packet: &Packet, _port: Port, _stash: &mut Access) {}

    /// When [`timer`](Self::timer) should run next.
    fn next_timer(&self) -> Ticks {
        Ticks::NEVER
    }

    /// The timer is due.
    fn timer(&mut self, _stash: &mut Access) {}
}
