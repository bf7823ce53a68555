//! The router's outputs, and what a routing may sense of them.

use std::collections::VecDeque;

use flitwise_engine::{Mask, Stages, Ticks, Wheel};

use super::design::Design;
use super::ownership::Ownership;
use crate::buffer::Credits;
use crate::ids::{LinkClass, Port, Vc, VcSet};
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::Sensor;
use crate::site::Cycle;

pub(super) struct Output {
    /// The input VCs that sleep until it frees a VC or gets a credit.
    pub(super) sleepers: Mask,
    pub(super) vcs: Ownership,
    pub(super) link_free_at: Ticks,
    /// Flits of routed packets that have not crossed yet.
    pub(super) flits_routed: u32,
    pub(super) class: LinkClass,
    /// Kept only for an adaptive routing that has no gauge.
    in_flight: Option<Box<InFlight>>,
    pub(super) credits: Credits,
}

/// Flits whose credits cannot be back yet, even from an idle switch.
#[derive(Default)]
pub(super) struct InFlight {
    flits: u32,
    trains: VecDeque<(Ticks, u16)>,
}

impl InFlight {
    #[inline(never)]
    pub(super) fn add(&mut self, flits: u16, now: Ticks, due: Ticks) {
        self.flits = self.flits_at(now) + u32::from(flits);
        self.trains.push_back((due, flits));
    }

    pub(super) fn flits_at(&mut self, now: Ticks) -> u32 {
        while let Some(&(due, flits)) = self.trains.front()
            && due <= now
        {
            self.flits -= u32::from(flits);
            self.trains.pop_front();
        }
        self.flits
    }
}

impl Output {
    pub(super) fn new(design: &Design, network: &Network, class: LinkClass) -> Self {
        Self {
            credits: Credits::new(&design.beyond_crossbar()[network.class(class).kind.index()]),
            vcs: Ownership::default(),
            sleepers: Mask::default(),
            link_free_at: Ticks::ZERO,
            flits_routed: 0,
            class,
            in_flight: (network.is_adaptive() && design.gauge.is_none()).then(Box::default),
        }
    }

    #[inline(never)]
    pub(super) fn wake_sleepers(&self, stages: Stages, time: Ticks, wheel: &mut Wheel) {
        self.sleepers.iter_from(0).for_each(|index| wheel.wake(stages, index, time));
    }

    /// Lets errors befall a packet whose head is `ready` for the link, which its retries occupy.
    #[cold]
    pub(super) fn expose(
        &mut self,
        packet: &mut Packet,
        port: Port,
        ready: Ticks,
        cycle: &mut Cycle,
    ) {
        cycle.expose_on_link(packet, port, ready, &mut self.link_free_at);
    }

    /// Books the link for a train that has `crossed`, and returns when it reaches the far end.
    #[inline(always)]
    pub(super) fn transmit(
        &mut self,
        crossed: Passage,
        link: LinkSpec,
        now: Ticks,
        design: &Design,
    ) -> Passage {
        let departure = link.book(crossed, &mut self.link_free_at);
        if let Some(in_flight) = &mut self.in_flight {
            in_flight.add(
                crossed.flits,
                now,
                departure.first + link.latency * 2 + design.turnaround,
            );
        }
        departure.delayed(link.latency)
    }

    /// Queues form at the inputs, so an output's queue is what is routed to it, what waits for its
    /// link, and what the next switch has held for longer than it must.
    #[inline]
    pub(super) fn queue(&mut self, now: Ticks, network: &Network) -> u32 {
        self.credits.settle(now);
        let in_flight = self.in_flight.as_mut().map_or(0, |log| log.flits_at(now));
        let at_link =
            network.class(self.class).clock.cycle_of(self.link_free_at.saturating_sub(now));
        self.flits_routed + at_link as u32 + self.credits.outstanding().saturating_sub(in_flight)
    }

    pub(super) fn is_drained(&self) -> bool {
        self.credits.is_balanced() && self.vcs.held.is_empty() && self.flits_routed == 0
    }
}

/// What a routing may sense of a router without a gauge.
pub(super) struct Outputs<'a> {
    pub(super) outputs: &'a mut [Output],
    pub(super) now: Ticks,
    pub(super) network: &'a Network,
    pub(super) input_vc: Vc,
}

impl Sensor for Outputs<'_> {
    fn queue(&mut self, port: Port, _: VcSet) -> u32 {
        self.outputs[port.index()].queue(self.now, self.network)
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        let output = &mut self.outputs[port.index()];
        output.credits.settle(self.now);
        vcs.without(output.vcs.taken(self.now))
            .filter(|vc| output.credits.is_sure_to_take(vc, 0, flits))
    }

    fn occupancy(&mut self, port: Port, vc: Vc) -> u32 {
        self.outputs[port.index()].credits.outstanding_on(vc)
    }

    fn input_vc(&self) -> Option<Vc> {
        Some(self.input_vc)
    }
}
