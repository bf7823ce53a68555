//! An output buffer's VCs compete for the link, and keep what they sent until it is acknowledged.

use flitwise_engine::Ticks;

use super::Tiled;
use super::design::Design;
use crate::buffer::{Credit, Credits};
use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::link::Passage;
use crate::packet::Flags;
use crate::routing::Sensor;
use crate::site::Cycle;

pub(super) struct Output {
    /// Room in the next switch.
    pub(super) link_credits: Credits,
    /// Room in this port's output buffer.
    pub(super) buffer_credits: Credits,
    /// The VCs of the output buffer that a packet is entering, and those that hold unsent flits.
    pub(super) owned: VcSet,
    pub(super) occupied: VcSet,
    pub(super) link_free_at: Ticks,
    /// Flits in this switch that are routed to this port.
    flits_bound: u32,
    link_pointer: u8,
    next_vc: u8,
    pub(super) kind: LinkKind,
}

impl Output {
    pub(super) fn new(design: &Design, kind: LinkKind) -> Self {
        let port = &design.ports[kind.index()];
        Self {
            link_credits: Credits::new(&port.input_buffer),
            buffer_credits: Credits::new(&port.output_buffer),
            owned: VcSet::default(),
            occupied: VcSet::default(),
            link_free_at: Ticks::ZERO,
            flits_bound: 0,
            link_pointer: 0,
            next_vc: 0,
            kind,
        }
    }

    /// Counts a packet that is routed here, and gives it the next of its `vcs` in turn.
    #[inline]
    pub(super) fn enlist(&mut self, vcs: VcSet, flits: u16) -> Vc {
        self.flits_bound += u32::from(flits);
        let vc = vcs.iter_from(self.next_vc.into()).next().expect("a route has a VC");
        self.next_vc = vc.0 + 1;
        vc
    }

    pub(super) fn is_drained(&self) -> bool {
        self.link_credits.is_balanced()
            && self.buffer_credits.is_balanced()
            && self.flits_bound == 0
    }
}

/// An output's queue is the flits in this switch that are routed to it.
pub(super) struct Outputs<'a> {
    pub(super) outputs: &'a mut [Output],
    pub(super) cycle_end: Ticks,
}

impl Sensor for Outputs<'_> {
    #[inline]
    fn queue(&mut self, port: Port) -> u32 {
        self.outputs[port.index()].flits_bound
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        // The link may have settled its credits up to an edge within this cycle.
        let output = &mut self.outputs[port.index()];
        output.link_credits.settle(self.cycle_end - Ticks(1));
        vcs.filter(|vc| output.link_credits.room(vc) >= output.flits_bound + u32::from(flits))
    }
}

impl Tiled {
    #[inline(always)]
    pub(super) fn run_link(&mut self, port: usize, cycle: &mut Cycle) {
        let (network, output) = (cycle.network, &mut self.outputs[port]);
        let link = network.link(output.kind);
        let edge = link.clock.ceil(cycle.now);
        if output.occupied.is_empty() || output.link_free_at > edge || edge >= cycle.next() {
            return;
        }
        output.link_credits.settle(edge);
        let queues = &mut self.output_queues[self.shape.lane(port, 0)..];
        let winner = output.occupied.iter_from(output.link_pointer.into()).find_map(|vc| {
            let packet_flits = || self.store[self.store.front(queues[vc.index()])].packet.flits;
            let allowance = network.switching.allowance(output.link_credits.room(vc), packet_flits);
            (allowance > 0).then_some((vc, allowance))
        });
        let Some((vc, allowance)) = winner else {
            return cycle.wake(self.stages.links, port, output.link_credits.await_credit());
        };

        let (slot, last) = self.store.take(&mut queues[vc.index()], allowance, edge);
        let train = &mut self.store[slot];
        let (flits, was_tail) = (train.flits, train.is_tail());
        let departure = link.departure(Passage { flits, first: edge, last }, edge);
        output.link_credits.spend(vc, flits);
        output.flits_bound -= u32::from(flits);
        output.link_free_at = departure.last + link.clock.period();
        output.link_pointer = network.switching.pointer_after(vc.index(), was_tail) as u8;
        output.occupied.set(vc, !queues[vc.index()].is_empty());
        if !output.occupied.is_empty() {
            cycle.wake(self.stages.links, port, output.link_free_at);
        }

        let acknowledged = departure.delayed(link.flight() * 2);
        let time =
            network.core.ceil(network.credit_return.time(acknowledged, network.core.period()));
        if output.buffer_credits.expect(Credit { time, flits, port: train.port, vc }) {
            cycle.wake(self.stages.multiplexers, port, time);
        }
        if let Some(credit) = cycle.send(train, departure.delayed(link.flight())) {
            output.link_credits.expect(credit);
            if was_tail && train.packet.flags.has(Flags::ACK) {
                self.note_acknowledgement(slot, cycle);
            }
        }
        self.store.remove(slot);
    }
}
