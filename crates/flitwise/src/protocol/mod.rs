//! Protocols: hooks on packets that pass a switch or an endpoint. They do not know how packets
//! are queued. A site without hooks pays one test of an empty list for them.

mod acks;
mod none;

use std::collections::VecDeque;

pub(crate) use acks::Acks;
use flitwise_engine::Ticks;

use crate::config::{ConfigError, Family};
use crate::ids::Port;
use crate::packet::{Flags, Packet};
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
    fn in_endpoint(&self, _endpoint: u32) -> Option<Box<dyn EndpointHooks>> {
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
}

/// A protocol's half in one endpoint.
pub trait EndpointHooks: Send {
    /// Whether the next packet for `destination` may leave. The endpoint asks again after each
    /// arrival, departure and timer, so the answer must change only in those hooks.
    fn admits(&self, _destination: u32, _flits: u16) -> bool {
        true
    }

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
    pub(crate) control_queue: &'a mut VecDeque<Packet>,
    pub(crate) packets_made: &'a mut u64,
}

impl EndpointContext<'_> {
    /// Sends a control packet, ahead of any data.
    pub fn send(&mut self, mut packet: Packet) {
        packet.flags.insert(Flags::CONTROL);
        self.control_queue.push_back(packet);
        *self.packets_made += 1;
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

    /// The timer is due.
    fn timer(&mut self, _switch: &mut SwitchContext) {}
}

pub(crate) enum Deed {
    Send { port: Port, packet: Packet },
    Signal { protocol: usize, switch: u32, payload: u64 },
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
}
