//! Routing the packets at the fronts of input VCs, and what a routing may sense.

use flitwise_engine::{Ticks, prefetch};

use super::{InputVc, Progress, Routers};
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
    /// From a grant until its flits are on the link, and from then until an idle switch has
    /// returned their credit.
    pipeline: Ticks,
    round_trip: Ticks,
    in_flight: InFlight,
}

impl Load {
    pub(super) fn new(link: &LinkSpec, design: &Design) -> Self {
        Self {
            flits_routed: 0,
            link_free_at: Ticks::ZERO,
            pipeline: design.switch_allocation + design.crossbar,
            round_trip: link.latency * 2 + design.turnaround,
            in_flight: InFlight::default(),
        }
    }

    #[inline(never)]
    pub(super) fn send(&mut self, flits: u16, now: Ticks) {
        self.flits_routed -= u32::from(flits);
        self.link_free_at = now + self.pipeline + Ticks(flits.into());
        self.in_flight.add(flits, now, now + self.pipeline + self.round_trip);
    }

    pub(super) fn is_drained(&self) -> bool {
        self.flits_routed == 0
    }
}

#[inline(always)]
fn keys(design: &Design, ticket: Ticket, turn: &Turn) -> [u64; 2] {
    let (matchings, packet) =
        ([&design.vc_matching, &design.switch_matching], &turn.backplane.packets[ticket]);
    matchings.map(|it| it.arbiter.key_of(packet, turn.now, turn.network))
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Puts those that get a route on the agenda of this cycle's allocator of VCs.
    #[inline(never)]
    pub(super) fn route_fronts(&mut self, due: &mut [Lane], turn: &mut Turn) {
        due.iter()
            .for_each(|&lane| prefetch(&turn.backplane.packets[self.inputs[lane].packets.front]));
        if !self.loads.is_empty() {
            // A routing senses the packets that were routed before its own.
            due.sort_unstable();
            return due.iter().for_each(|&lane| self.ask_routing(lane, turn));
        }
        let mut routed = self.agenda.at(Progress::WantsVc, turn.now).writer(due.len());
        let mut unsure = self.refused.writer(due.len());
        for &mut lane in due {
            let (input, port) = (&mut self.inputs[lane], self.shape.vc_bits.port(lane));
            let Some((output, vcs, packet)) = turn.take_sure_route(input.packets.front, port)
            else {
                unsure.push(lane);
                continue;
            };
            input.aim(self.shape.vc_bits.lanes(output), vcs, packet.flits, Progress::WantsVc);
            if M::HAS_KEY {
                self.keys.0[lane] = keys(&self.form.design, input.packets.front, turn);
            }
            prefetch(&self.gates[output * self.shape.speedup]);
            prefetch(&self.outputs[input.output]);
            routed.push(lane);
        }
        routed.close();
        unsure.close();
        let mut unsure = std::mem::take(&mut self.refused);
        unsure.drain().iter().for_each(|&lane| self.ask_routing(lane, turn));
        self.refused = unsure;
    }

    #[inline(never)]
    fn ask_routing(&mut self, lane: Lane, turn: &mut Turn) {
        let ((port, input_vc), now) = (turn.backplane.split(lane), turn.now);
        let (first_port, ticket) =
            (turn.backplane.first_beside(port), self.inputs[lane].packets.front);
        let own_lane = (port - first_port) * self.form.design.vcs + input_vc.index();
        let routed = turn.route(
            ticket,
            (port, own_lane),
            &mut View { routers: self, first_port, input_vc, now },
        );
        let Some((route, provisional)) = routed else {
            self.inputs[lane].progress = Progress::Unrouted;
            return self.agenda.at(Progress::Unrouted, now + Ticks(1)).push(lane);
        };
        let (output, flits) =
            (first_port + route.port.index(), turn.backplane.packets[ticket].flits);
        let progress = if provisional { Progress::Unrouted } else { Progress::WantsVc };
        self.inputs[lane].aim(self.shape.vc_bits.lanes(output), route.vcs, flits, progress);
        match provisional {
            true => self.provisional.push((lane, route)),
            false => self.commit(ticket, route, output, turn),
        }
        if M::HAS_KEY {
            self.keys.0[lane] = keys(&self.form.design, ticket, turn);
        }
        self.agenda.at(Progress::WantsVc, now).push(lane);
    }

    #[inline(always)]
    fn commit(&mut self, ticket: Ticket, route: Route, port: usize, turn: &mut Turn) {
        turn.stamp(ticket, route);
        if let Some(load) = self.loads.get_mut(port) {
            load.flits_routed += u32::from(turn.backplane.packets[ticket].flits);
        }
    }

    /// The routes that hold for this cycle only last, if their packets have got a VC.
    #[inline(never)]
    pub(super) fn confirm_routes(&mut self, turn: &mut Turn) {
        while let Some((lane, route)) = self.provisional.pop() {
            let InputVc { progress, output, .. } = self.inputs[lane];
            if progress == Progress::Granted {
                self.commit(
                    self.outputs[output].packet,
                    route,
                    turn.backplane.split(output).0,
                    turn,
                );
            }
        }
    }

    /// Flits of an output whose credits are not back.
    pub(super) fn owed(&self, port: usize) -> u32 {
        let vcs = &self.outputs[self.shape.vc_bits.lanes_of(port..port + 1)];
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
        let first = routers.shape.vc_bits.lanes(port) as Lane;
        let [_, free] = routers.free_vcs(first, vcs.0 as u16, self.now);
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
