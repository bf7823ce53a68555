//! What the switches of a rack can do in a cycle.

use flitwise_engine::Ticks;

use super::{Backplane, Ticket};
use crate::ids::VcSet;
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::{Candidate, Query, Route, Sensor};
use crate::site::vetting::vet;

/// One cycle of a rack, as its switches see it.
pub(crate) struct Turn<'a> {
    pub(crate) now: Ticks,
    pub(crate) network: &'a Network,
    pub(crate) backplane: &'a mut Backplane,
    pub(crate) flit_hops: u64,
    pub(super) candidates: &'a mut Vec<Candidate>,
    /// The switch whose routing is being asked, and is to blame if a self-check fails.
    pub(super) routing: u32,
}

pub(super) const NO_SWITCH: u32 = u32::MAX;

impl Turn<'_> {
    /// Routes and [stamps](Self::stamp) a packet at a `port`, if the routing is sure of its hop.
    /// Returns the output, its VCs and the packet.
    #[inline(always)]
    pub(crate) fn take_sure_route(
        &mut self,
        ticket: Ticket,
        port: usize,
    ) -> Option<(usize, VcSet, &Packet)> {
        let (network, (nth, own_port)) = (self.network, self.backplane.radix.split(port as u32));
        let Backplane { switches, radix, kinds, packets, .. } = &mut *self.backplane;
        let packet = &mut packets[ticket];
        self.routing = switches.start + nth;
        let route = network.router.sure_route(self.routing, packet)?;
        let output = port - own_port as usize + route.port.index();
        let wired = if u64::from(route.port.0) < radix.value() { kinds[output] } else { None };
        let kind = vet(route, wired, packet, network);
        self.routing = NO_SWITCH;
        route.stamp(packet);
        packet.trail.add_link(kind, network.trail_layout);
        Some((output, route.vcs, packet))
    }

    /// Routes any packet at a `port`, like [`Cycle::route`](crate::site::Cycle::route). `lane` is
    /// the number that its switch gives its input VC.
    #[inline(always)]
    pub(crate) fn route(
        &mut self,
        ticket: Ticket,
        (port, lane): (usize, usize),
        sensor: &mut dyn Sensor,
    ) -> Option<(Route, bool)> {
        let Backplane { switches, radix, kinds, seeds, packets, .. } = &*self.backplane;
        let (nth, packet) = (radix.split(port as u32).0 as usize, &packets[ticket]);
        self.routing = switches.start + nth as u32;
        let mut query = Query {
            draw: Query::first_draw(self.now, lane),
            era: self.network.failures.era(self.now),
            ..Query::new((self.routing, seeds[nth]), packet, &[], sensor)
        };
        let chosen = self.network.router.choose(&mut query, self.candidates);
        if let Some((route, _)) = chosen {
            let wired = kinds[self.backplane.ports_of(nth)].get(route.port.index());
            vet(route, wired.copied().flatten(), packet, self.network);
        }
        self.routing = NO_SWITCH;
        chosen
    }

    /// Records in a header the hop that it will take.
    #[inline(always)]
    pub(crate) fn stamp(&mut self, ticket: Ticket, route: Route) {
        let (packet, network) = (&mut self.backplane.packets[ticket], self.network);
        route.stamp(packet);
        packet.trail.add_link(network.declared_hops[route.steps()].0, network.trail_layout);
    }
}
