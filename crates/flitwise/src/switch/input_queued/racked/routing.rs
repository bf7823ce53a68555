//! Routing the packets at the fronts of input VCs, and what a routing may sense.

use flitwise_engine::Ticks;

use super::{Progress, Routers};
use crate::arbiter::Merit;
use crate::ids::{Port, Vc, VcSet};
use crate::link::LinkSpec;
use crate::routing::{Route, Sensor};
use crate::site::rack::{Lane, Ticket, Turn};
use crate::switch::input_queued::design::Design;
use crate::switch::input_queued::output::InFlight;

/// What makes up [an output's queue](crate::switch::input_queued::output::Output::queue).
pub(super) struct Load {
    flits_routed: u32,
    link_free_at: Ticks,
    /// From a flit's departure until an idle switch has returned its credit.
    round_trip: Ticks,
    in_flight: InFlight,
}

impl Load {
    pub(super) fn new(link: &LinkSpec, design: &Design) -> Self {
        let (round_trip, in_flight) = (link.latency * 2 + design.turnaround, InFlight::default());
        Self { flits_routed: 0, link_free_at: Ticks::ZERO, round_trip, in_flight }
    }

    #[inline(never)]
    pub(super) fn send(&mut self, flits: u16, now: Ticks, departure: Ticks) {
        self.flits_routed -= u32::from(flits);
        self.link_free_at = departure + Ticks(flits.into());
        self.in_flight.add(flits, now, departure + self.round_trip);
    }

    pub(super) fn is_drained(&self) -> bool {
        self.flits_routed == 0
    }
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Returns whether the packet then wants an output VC.
    #[inline(always)]
    pub(super) fn route_front(&mut self, lane: Lane, turn: &mut Turn) -> bool {
        let (port, input_vc) = turn.backplane.split(lane);
        let (nth, own_port) = turn.backplane.radix.split(port as u32);
        let (first_port, now) = (port - own_port as usize, turn.now);
        let ticket = self.inputs[usize::from(lane)].packets.front;
        let place = (nth as usize, own_port as usize * self.form.design.vcs + input_vc.index());
        let routed = turn.route(
            (ticket, now),
            place,
            &mut View { routers: self, first_port, input_vc, now },
        );
        let input = &mut self.inputs[usize::from(lane)];
        let Some((route, provisional)) = routed else {
            input.progress = Progress::Unrouted;
            self.agenda.of(Progress::Unrouted).at(now + Ticks(1)).push(lane);
            return false;
        };
        let output = first_port + route.port.index();
        (input.output, input.vcs) = ((output << self.vc_bits) as Lane, route.vcs.0 as u16);
        if provisional {
            input.progress = Progress::Unrouted;
            self.provisional.push((lane, route));
        } else {
            input.progress = Progress::WantsVc;
            self.commit(ticket, route, output, turn);
        }
        if M::HAS_KEY {
            let Design { vc_matching, switch_matching, .. } = &*self.form.design;
            let packet = &turn.backplane.packets[ticket];
            self.keys[usize::from(lane)] = [vc_matching, switch_matching]
                .map(|it| it.arbiter.key_of(packet, now, turn.network));
        }
        true
    }

    #[inline(always)]
    fn commit(&mut self, ticket: Ticket, route: Route, output: usize, turn: &mut Turn) {
        turn.backplane.stamp(ticket, route, output, turn.network);
        if let Some(load) = self.loads.get_mut(output) {
            load.flits_routed += u32::from(turn.backplane.packets[ticket].flits);
        }
    }

    /// The routes that hold for this cycle only last, if their packets have got a VC.
    #[inline(never)]
    pub(super) fn confirm_routes(&mut self, turn: &mut Turn) {
        while let Some((lane, route)) = self.provisional.pop() {
            let input = &self.inputs[usize::from(lane)];
            if input.progress == Progress::Active {
                let vc = usize::from(input.output);
                self.commit(self.vcs[vc].packet, route, vc >> self.vc_bits, turn);
            }
        }
    }

    /// Flits of an output whose credits are not back.
    pub(super) fn owed(&self, port: usize) -> u32 {
        let vcs = &self.vcs[port << self.vc_bits..(port + 1) << self.vc_bits];
        vcs.iter().map(|vc| u32::from(vc.capacity - vc.room)).sum()
    }
}

/// One router of the rack.
struct View<'a, const FLITS: bool, M> {
    routers: &'a mut Routers<FLITS, M>,
    first_port: usize,
    input_vc: Vc,
    now: Ticks,
}

impl<const FLITS: bool, M: Merit> Sensor for View<'_, FLITS, M> {
    fn queue(&mut self, port: Port, _: VcSet) -> u32 {
        let port = self.first_port + port.index();
        let owed = self.routers.owed(port);
        let Some(load) = self.routers.loads.get_mut(port) else { return owed };
        let at_link = load.link_free_at.saturating_sub(self.now).0 as u32;
        load.flits_routed + at_link + owed.saturating_sub(load.in_flight.flits_at(self.now))
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        let (routers, port) = (&*self.routers, self.first_port + port.index());
        let free = routers.open_vcs(port, vcs.0 as u16 & !routers.taken_vcs(port, self.now));
        VcSet(free.into()).filter(|vc| routers.output_vc(port, vc).room >= flits)
    }

    fn occupancy(&mut self, port: Port, vc: Vc) -> u32 {
        let vc = self.routers.output_vc(self.first_port + port.index(), vc);
        (vc.capacity - vc.room).into()
    }

    fn input_vc(&self) -> Option<Vc> {
        Some(self.input_vc)
    }
}
