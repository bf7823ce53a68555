//! Protocols: hooks on packets that pass a switch or an endpoint. They do not know how packets
//! are queued. A site without hooks pays one test of an empty list for them.

mod acks;
mod checksum;
mod ecn;
mod ledger;
mod none;
mod parking;
mod resend;
mod retransmission;
mod sequence;
mod slingshot;

use std::collections::VecDeque;

pub(crate) use acks::Acks;
pub(crate) use checksum::Checksum;
use flitwise_engine::Ticks;
pub(crate) use ledger::Timeout;
pub use ledger::{Ledger, Outcome};
pub(crate) use resend::Resend;
pub(crate) use retransmission::Retransmission;
pub use retransmission::RetransmissionConfig;
pub(crate) use sequence::Sequence;

use crate::ids::{Port, TrafficClass, VcSet};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::settings::{ConfigError, Family};
use crate::stats::{Event, Setback, Tally};
use crate::topology::Topology;
use crate::units::Units;

/// The settings of a kind of protocol.
pub trait ProtocolModel: Send + Sync {
    /// Checks the settings against the network.
    fn build(
        &self,
        topology: &dyn Topology,
        units: Units,
    ) -> Result<Box<dyn Protocol>, ConfigError>;
}

impl Family for dyn ProtocolModel {
    const NAME: &'static str = "protocol";
}

/// A protocol, with a half in each endpoint, in each switch, or in both.
pub trait Protocol: Send + Sync {
    /// Its half in an endpoint.
    fn in_endpoint(&self, _endpoint: u32, _network: &Network) -> Option<Box<dyn EndpointHooks>> {
        None
    }

    /// Its half in a switch.
    fn in_switch(&self, _switch: u32) -> Option<Box<dyn SwitchHooks>> {
        None
    }

    /// Whether it creates packets, which enter the network on a VC of their own.
    fn sends_packets(&self) -> bool {
        false
    }

    /// Whether it relies on acknowledgements. It then sees each packet's once.
    fn needs_acks(&self) -> bool {
        false
    }

    /// Has switches mark the data that passes an input whose buffer is fuller than this part.
    fn marks_above(&self) -> Option<f64> {
        None
    }

    /// Has switches [acknowledge](EndpointHooks::fabric_ack) all data, and call a port to an
    /// endpoint congested while more than so many flits of a class wait for it.
    fn detects_above(&self) -> Option<u32> {
        None
    }

    /// The positive latency of its signals, if it sends any. No window is longer.
    fn signal_latency(&self) -> Option<Ticks> {
        None
    }

    /// The longest that it may hold up all traffic, which must not be taken for a deadlock.
    fn longest_pause(&self) -> Ticks {
        Ticks::ZERO
    }
}

/// What happens to a packet that has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It goes on, first to the next protocol's hook.
    Pass,
    /// It is discarded.
    Drop,
    /// An endpoint's hook has taken it, to [release](EndpointContext::release) it later or as a
    /// duplicate. In a switch this is a drop that is not counted.
    Keep,
}

/// A data packet that is yet to be cut from its message.
#[derive(Clone, Copy, Debug)]
pub struct Outgoing {
    /// The receiving endpoint.
    pub destination: u32,
    /// Its class.
    pub class: TrafficClass,
    /// Its length.
    pub flits: u16,
}

/// What the last switch of a data packet tells its source, on a path that data does not share.
#[derive(Clone, Copy, Debug)]
pub struct FabricAck {
    /// The sending endpoint.
    pub source: u32,
    /// The packet.
    pub packet: Outgoing,
    /// The flows that share its destination's port if that is congested, and otherwise zero. A light
    /// one counts as a fraction.
    pub contributors: f32,
    /// The time that the port needs for its backlog beyond the threshold.
    pub excess: Ticks,
    /// The time that it needs for a flit.
    pub period: Ticks,
    /// Whether the first switch holds the packet's flow to its path.
    pub(crate) is_pinned: bool,
}

/// A protocol's half in one endpoint.
pub trait EndpointHooks: Send {
    /// From when a packet may leave. The endpoint asks again after each of the other hooks, so the
    /// answer must change only in those.
    fn admits_from(&self, _next: Outgoing) -> Ticks {
        Ticks::ZERO
    }

    /// A packet of this endpoint's has left the fabric, or has been dropped in it.
    fn fabric_ack(&mut self, _ack: &FabricAck, _endpoint: &mut EndpointContext) {}

    /// A packet's head leaves.
    fn departure(&mut self, _packet: &mut Packet, _endpoint: &mut EndpointContext) {}

    /// A packet's tail has arrived.
    fn arrival(&mut self, _packet: &Packet, _endpoint: &mut EndpointContext) -> Fate {
        Fate::Pass
    }

    /// When [`timer`](Self::timer) should run next.
    fn next_timer(&self) -> Ticks {
        Ticks::NEVER
    }

    /// The timer is due.
    fn timer(&mut self, _endpoint: &mut EndpointContext) {}
}

/// What a hook in an endpoint can see and do.
pub struct EndpointContext<'a> {
    /// The time.
    pub now: Ticks,
    pub(crate) trays: &'a mut Trays,
    pub(crate) tally: &'a mut Tally,
}

/// The packets that hooks have handed to their endpoint.
#[derive(Default)]
pub(crate) struct Trays {
    pub(crate) control: VecDeque<Packet>,
    pub(crate) resent: VecDeque<Packet>,
    pub(crate) released: Vec<Packet>,
}

impl EndpointContext<'_> {
    /// Sends a control packet, ahead of any data.
    pub fn send(&mut self, mut packet: Packet) {
        packet.flags.insert(Flags::CONTROL);
        self.trays.control.push_back(packet);
        self.tally.packets_made += 1;
    }

    /// Sends a data packet once more, ahead of any new data.
    pub fn resend(&mut self, mut packet: Packet) {
        packet.flags.insert(Flags::RESENT);
        self.count(Event::Retransmission, &packet);
        self.trays.resent.push_back(packet);
        self.tally.packets_made += 1;
    }

    /// From an arrival hook: delivers a packet that is or was kept.
    pub fn release(&mut self, packet: Packet) {
        self.trays.released.push(packet);
    }

    /// Says that a timer may act at `time`, so that silence until then is no deadlock.
    pub fn expect_activity(&mut self, time: Ticks) {
        self.tally.expect_activity(time);
    }

    /// Ends the run as stuck, because a packet has passed the retry limit.
    pub fn give_up(&mut self, packet: &Packet) {
        self.tally.give_up(packet, self.now, Setback::Retries);
    }

    pub(crate) fn count(&mut self, event: Event, packet: &Packet) {
        self.tally.count(event, packet);
    }
}

/// A protocol's half in one switch.
pub trait SwitchHooks: Send {
    /// A packet's head has come to the front of its input's VC, and is about to be routed.
    fn arrival(&mut self, _packet: &mut Packet, _input: Port, _switch: &mut SwitchContext) -> Fate {
        Fate::Pass
    }

    /// A packet's head leaves.
    fn departure(&mut self, _packet: &mut Packet, _output: Port, _switch: &mut SwitchContext) {}

    /// The protocol's half in the switch `sender` has sent a signal.
    fn signal(&mut self, _sender: u32, _payload: u64, _switch: &mut SwitchContext) {}

    /// When [`timer`](Self::timer) should run next.
    fn next_timer(&self) -> Ticks {
        Ticks::NEVER
    }

    /// The timer is due. Before it runs, this may read the switch's sensor as a routing does.
    fn sense(&mut self, _queue: &mut dyn FnMut(Port, VcSet) -> u32) {}

    /// The timer is due.
    fn timer(&mut self, _switch: &mut SwitchContext) {}
}

pub(crate) enum Deed {
    Send { port: Port, packet: Packet },
    Signal { protocol: usize, switch: u32, payload: u64 },
    Tell { protocol: usize, port: Port, delay: Ticks, payload: u64 },
}

/// What a hook in a switch can see and do.
pub struct SwitchContext<'a> {
    /// The time.
    pub now: Ticks,
    /// The routing's notes in this switch.
    pub notes: &'a mut [u32],
    pub(crate) protocol: usize,
    pub(crate) deeds: &'a mut Vec<Deed>,
}

impl SwitchContext<'_> {
    /// Creates a control packet. It enters the switch as if from the endpoint on `port`.
    pub fn send(&mut self, port: Port, packet: Packet) {
        self.deeds.push(Deed::Send { port, packet });
    }

    /// Tells this protocol's half in another switch something, after its signal latency.
    pub fn signal(&mut self, switch: u32, payload: u64) {
        self.deeds.push(Deed::Signal { protocol: self.protocol, switch, payload });
    }

    /// Signals the switch at the far end of a port, `delay` later than a flit would get there. This
    /// needs no signal latency, and takes none of the link's time.
    pub fn tell(&mut self, port: Port, delay: Ticks, payload: u64) {
        self.deeds.push(Deed::Tell { protocol: self.protocol, port, delay, payload });
    }
}
