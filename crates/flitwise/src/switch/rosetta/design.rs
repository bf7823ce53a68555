//! What follows from Rosetta's settings.

use std::sync::Arc;

use flitwise_engine::{Clock, Ticks};

use super::{Input, Output, Requests, Rosetta};
use crate::buffer::BufferShape;
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::packet::Packet;
use crate::site::{Chassis, Site};
use crate::switch::SwitchDesign;

pub(super) const PORTS: usize = 64;
pub(super) const ROWS: usize = 4;
pub(super) const COLUMNS: usize = 8;

/// What the ports of one kind of link have.
pub(super) struct PortDesign {
    pub(super) buffer: BufferShape,
    /// By class: its part of the shared room, and the backlog above which a lossy one drops.
    pub(super) reserves: Box<[u32]>,
    pub(super) drops_above: Box<[u32]>,
    /// The VCs of each class.
    pub(super) vcs_each: u32,
    /// What an acknowledgement takes for such a link and the switch beyond it.
    pub(super) ack_delay: Ticks,
}

pub(super) struct Design {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    /// From a head's arrival until its output may grant it.
    pub(super) pipeline: Ticks,
    /// From a grant until the head has crossed the row bus.
    pub(super) first_word: Ticks,
    pub(super) output_buffer: u32,
    /// By link kind.
    pub(super) ports: Vec<PortDesign>,
    /// By a packet's flits, the core cycles for which it holds its row bus.
    pub(super) crossing_cycles: Vec<u32>,
    pub(super) longest_pause: Ticks,
    pub(super) radix: usize,
    pub(super) warnings: Vec<String>,
}

impl Design {
    /// When a packet that gets its row bus at `start` has left its input's buffer.
    #[inline(always)]
    pub(super) fn crossing(
        &self,
        core: Clock,
        start: Ticks,
        flits: u16,
        last_arrival: Ticks,
    ) -> Passage {
        let unhindered = start + core.period() * self.crossing_cycles[usize::from(flits)].into();
        let last = unhindered.max(core.ceil(last_arrival) + self.first_word);
        Passage { flits, first: start + self.first_word, last }
    }

    /// What an acknowledgement takes along a packet's way so far, back to its source.
    #[inline]
    pub(super) fn way_back(&self, packet: &Packet, network: &Network) -> Ticks {
        let links = |kind| packet.trail.links(LinkKind(kind), network.trail_layout);
        let ports = (0..).zip(&self.ports).skip(1);
        ports.fold(self.ports[0].ack_delay, |sum, (kind, port)| sum + port.ack_delay * links(kind))
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let switch = Rosetta::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.ports[kind.index()].buffer
    }

    fn class_reserves(&self, kind: LinkKind) -> &[u32] {
        &self.ports[kind.index()].reserves
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        (u64::from(self.input_buffer(kind).capacity()) + u64::from(self.output_buffer), 0)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;
        for train in trains {
            let Passage { flits, first, last } = train.delayed(self.pipeline);
            let crossed = self.crossing(core, core.ceil(first), flits, last);
            *train = output.departure(crossed, Ticks::ZERO).delayed(output.latency);
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.pipeline
    }

    fn longest_pause(&self) -> Ticks {
        self.longest_pause
    }

    fn state_bytes(&self) -> u64 {
        let news = self.radix * size_of::<Ticks>();
        let port =
            size_of::<Input>() + size_of::<Output>() + self.vcs * size_of::<Requests>() + news;
        (self.radix * port) as u64
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
