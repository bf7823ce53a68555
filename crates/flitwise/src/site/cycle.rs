//! What a switch can do to the world around it.

use flitwise_engine::{Post, Seed, Stages, Ticks, Wheel};

use super::vetting::vet;
use super::{Chassis, Traffic};
use crate::arbiter::Moment;
use crate::buffer::{Credit, Slot, TrainStore};
use crate::ids::{LinkKind, Port, Vc};
use crate::link::{LinkSpec, Passage};
use crate::network::{Network, Pace};
use crate::packet::{Flags, Packet};
use crate::routing::{Candidate, Query, Route, Sensor};
use crate::stats::{Hop, Tally};
use crate::train::Train;

/// One core cycle of one site, as its switch sees it.
pub struct Cycle<'a> {
    /// The start of the cycle.
    pub now: Ticks,
    /// The network.
    pub network: &'a Network,
    pub(super) chassis: &'a mut Chassis,
    pub(super) post: &'a mut Post<Traffic>,
    pub(crate) tally: &'a mut Tally,
    pub(super) candidates: &'a mut Vec<Candidate>,
}

impl<'a> Cycle<'a> {
    #[inline(always)]
    pub(crate) fn moment(&self) -> Moment<'a> {
        Moment { now: self.now, network: self.network }
    }

    /// The start of the next cycle.
    #[inline(always)]
    pub fn next(&self) -> Ticks {
        self.now + self.network.pace.core.period()
    }

    /// The switch's number.
    pub fn switch(&self) -> u32 {
        self.chassis.id
    }

    /// A random number for a port in this cycle.
    pub fn lot(&self, port: Port) -> Seed {
        self.chassis.seed.child(!self.now.0).child(port.0.into())
    }

    /// The site's wheel.
    #[inline(always)]
    pub fn wheel(&mut self) -> &mut Wheel {
        &mut self.chassis.wheel
    }

    /// Runs a stage in the core cycle that contains `time`.
    #[inline(always)]
    pub fn wake(&mut self, stages: Stages, index: usize, time: Ticks) {
        self.chassis.wheel.wake(stages, index, time);
    }

    /// Runs those of a row's stages that are due.
    #[inline(always)]
    pub fn run_due(&mut self, stages: Stages, mut run: impl FnMut(usize, &mut Self)) {
        if self.chassis.wheel.has_due(stages) {
            let mut due = self.chassis.wheel.due(stages);
            while let Some(index) = due.next(&mut self.chassis.wheel) {
                run(index, self);
            }
        }
    }

    /// Routes the packet at the front of a `lane`, a number that the switch gives each input VC.
    /// Returns the route and whether it holds for this cycle only; or none if the packet must be
    /// routed again in the next.
    #[inline(always)]
    pub fn route(
        &mut self,
        packet: &Packet,
        lane: usize,
        sensor: &mut dyn Sensor,
    ) -> Option<(Route, bool)> {
        self.route_with_lots_of(self.now, packet, lane, sensor)
    }

    /// The same with the random draws of another `time`, so that a second try can keep them.
    #[inline(always)]
    pub(crate) fn route_with_lots_of(
        &mut self,
        time: Ticks,
        packet: &Packet,
        lane: usize,
        sensor: &mut dyn Sensor,
    ) -> Option<(Route, bool)> {
        let (Chassis { id, seed, notes, .. }, router) = (&*self.chassis, &self.network.router);
        let chosen = match router.sure_route(*id, packet) {
            Some(route) => (route, false),
            None => {
                let mut query = Query {
                    draw: Query::first_draw(time, lane),
                    era: self.network.failures.era(self.now),
                    ..Query::new((*id, *seed), packet, notes, sensor)
                };
                router.choose(&mut query, self.candidates)?
            }
        };
        let wire = self.chassis.wires.get(chosen.0.port.index()).filter(|wire| wire.wired);
        vet(chosen.0, wire.map(|wire| wire.kind), packet, self.network);
        Some(chosen)
    }

    /// Moves a train from the store to a VC of a link, to arrive at the given times. An
    /// endpoint mostly takes it at once; its credit is then known at once too, and returned.
    #[inline(always)]
    pub fn send(
        &mut self,
        store: &mut TrainStore,
        slot: Slot,
        (port, vc): (Port, Vc),
        arrival: Passage,
        pace: Pace,
    ) -> Option<Credit> {
        let is_head = store[slot].is_head();
        if is_head && self.chassis.has_hooks() {
            self.departure_hooks(store.header(slot), port);
        }
        if is_head && self.tally.records.hops.is_some() {
            self.record_hop(store.header(slot), (port, vc), arrival.first);
        }
        let wire = &mut self.chassis.wires[port.index()];
        if is_head {
            store.header(slot).trail.add_link(wire.kind, self.network.trail_layout);
        }
        wire.flits_sent += u64::from(arrival.flits);
        self.tally.flit_hops += u64::from(arrival.flits);
        let train = store[slot].bound_for(wire.peer_port, vc, arrival);
        let peer = wire.peer;
        let credit = if wire.kind == LinkKind::ENDPOINT {
            let (class, header) = (wire.class, is_head.then(|| &*store.header(slot)));
            let Chassis { endpoints, wheel, endpoint_stages, .. } = &mut *self.chassis;
            endpoints[peer as usize].accept(&train, header, self.network).then(|| {
                let link = pace.link(self.network, class);
                consume(&train, (port, &link), pace, |time| {
                    wheel.wake(*endpoint_stages, peer as usize, time)
                })
            })
        } else {
            self.post.send_forward(peer, arrival.first, train);
            if is_head {
                self.post.send_cargo(peer, *store.header(slot));
            }
            None
        };
        if is_head {
            store.remove_header(slot);
        }
        store.remove(slot);
        credit
    }

    #[cold]
    fn record_hop(&mut self, packet: &Packet, output: (Port, Vc), reached: Ticks) {
        let link = self.network.class(self.chassis.wires[output.0.index()].class);
        let (switch, left) = (self.chassis.id, reached - link.latency);
        if let (Some(hops), true) =
            (&mut self.tally.records.hops, packet.flags.has(Flags::MEASURED))
        {
            hops.push(Hop { packet: *packet, switch, output, left, reached });
        }
    }

    /// Tells the sender on `port` that flits will have `left` the input buffer at the given times.
    #[inline(always)]
    pub fn return_credit(&mut self, port: Port, vc: Vc, left: Passage, pace: Pace) {
        self.return_credit_with_news((port, vc), left, (0, 0), pace);
    }

    /// The same, with the output that they took and a measure of its queue.
    #[inline(always)]
    pub(crate) fn return_credit_with_news(
        &mut self,
        (port, vc): (Port, Vc),
        left: Passage,
        (onward, backlog): (u8, u16),
        pace: Pace,
    ) {
        let wire = &mut self.chassis.wires[port.index()];
        wire.input_room += u32::from(left.flits);
        let link = pace.link(self.network, wire.class);
        let time = link.credit_arrival(pace.credit_return.time(left, link.clock.period()));
        let credit = Credit { time, flits: left.flits, port: wire.peer_port, vc, onward, backlog };
        let peer = wire.peer;
        if wire.kind != LinkKind::ENDPOINT {
            self.post.send_backward(peer, time, credit);
        } else if self.chassis.endpoints[peer as usize].credit(credit, self.now) {
            self.wake(self.chassis.endpoint_stages, peer as usize, time);
        }
    }

    /// Counts a packet whose last flit the switch has discarded.
    pub fn count_discarded(&mut self) {
        self.tally.packets_ended += 1;
    }

    /// Counts a packet that the switch has brought into being, such as a copy that it sends again.
    pub fn count_created(&mut self) {
        self.tally.packets_made += 1;
    }
}

/// Has an endpoint woken for a packet that a train completes, and returns the train's credit.
#[inline(always)]
pub(super) fn consume(
    train: &Train,
    (port, link): (Port, &LinkSpec),
    pace: Pace,
    wake: impl FnOnce(Ticks),
) -> Credit {
    if train.is_tail() {
        wake(link.clock.ceil(train.last()));
    }
    let period = link.clock.period();
    let time = link.credit_arrival(pace.credit_return.time(train.passage(), period) + period);
    Credit { time, flits: train.flits, port, vc: train.vc, ..Credit::default() }
}
