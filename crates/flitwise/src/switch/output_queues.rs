//! A FIFO for each VC of each output, and the arbiters that give them their links.

use std::sync::Arc;

use flitwise_engine::{Stages, Ticks, Wheel};

use super::gauge::Gauge;
use super::{Holdup, Outlet, Survey};
use crate::arbiter::{Arbiter, Arbiters, Bid};
use crate::buffer::{BufferShape, Credit, Credits, Queue, Slot, TrainStore};
use crate::ids::{LinkClass, Port, Vc, VcSet};
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::Route;
use crate::site::{Chassis, Cycle};

/// What the output queues of all switches have in common.
pub(super) struct QueuesDesign {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    /// The queues of a port, and the buffer at the far end of its link; both by link kind.
    pub(super) buffers: Vec<BufferShape>,
    pub(super) downstream: Vec<BufferShape>,
    pub(super) credit_delay: Ticks,
    pub(super) arbiter: Arc<dyn Arbiter>,
}

impl QueuesDesign {
    /// Turns the times at which a lone packet's trains enter their queue into those at which they
    /// reach the far end of its link.
    pub(super) fn cross_idle(trains: &mut [Passage], link: &LinkSpec) {
        let mut free_at = Ticks::ZERO;
        for train in trains {
            let departure = link.book(*train, &mut free_at);
            *train = departure.delayed(link.flight());
        }
    }

    /// About how many bytes it takes to simulate those of one port.
    pub(super) fn port_bytes(&self) -> usize {
        size_of::<Link>() + self.vcs * size_of::<Lane>()
    }
}

struct Link {
    /// The VCs whose queues hold trains.
    occupied: VcSet,
    free_at: Ticks,
    class: LinkClass,
    pointer: u8,
    /// Room in the next switch.
    credits: Credits,
}

#[derive(Clone, Copy, Default)]
struct Lane {
    queue: Queue,
    /// Flits that have a place in the queue, and have not been granted the link.
    unsent: u32,
}

/// Each link is a stage. Whoever fills the queues keeps the account of their room.
pub(super) struct OutputQueues {
    stages: Stages,
    vcs: usize,
    credit_delay: Ticks,
    links: Box<[Link]>,
    lanes: Box<[Lane]>,
    arbiters: Option<Arbiters>,
    /// For the arbiters, the packet whose head each lane has sent last.
    packets: Box<[Packet]>,
}

impl OutputQueues {
    pub(super) fn new(design: &QueuesDesign, network: &Network, chassis: &mut Chassis) -> Self {
        let radix = network.topology.radix() as usize;
        let link = |class: Option<LinkClass>| {
            let class = class.unwrap_or_default();
            let credits = Credits::new(&design.downstream[network.class(class).kind.index()]);
            Link { occupied: VcSet::default(), free_at: Ticks::ZERO, class, pointer: 0, credits }
        };
        let seed = chassis.seed.named("links");
        let arbiters = Arbiters::unless_round_robin(&design.arbiter, radix, seed);
        let lanes = radix * design.vcs;
        Self {
            stages: chassis.wheel.add(radix),
            vcs: design.vcs,
            credit_delay: design.credit_delay,
            links: chassis.link_classes().map(link).collect(),
            lanes: vec![Lane::default(); lanes].into(),
            packets: vec![Packet::default(); if arbiters.is_some() { lanes } else { 0 }].into(),
            arbiters,
        }
    }

    #[inline(always)]
    fn lane(&self, port: Port, vc: Vc) -> usize {
        port.index() * self.vcs + vc.index()
    }

    /// Flits that have a place in a queue, and have not been granted the link.
    #[inline(always)]
    pub(super) fn unsent(&self, port: Port, vc: Vc) -> u32 {
        self.lanes[self.lane(port, vc)].unsent
    }

    /// Counts flits that get a place in a queue.
    #[inline(always)]
    pub(super) fn book(&mut self, route: Route, vc: Vc, flits: u16, gauge: &mut Gauge, now: Ticks) {
        self.lanes[self.lane(route.port, vc)].unsent += u32::from(flits);
        gauge.enqueue(route, vc, flits, now);
    }

    /// Appends booked `trains`, the first of which enters its queue after this cycle.
    #[inline(always)]
    pub(super) fn enter(
        &mut self,
        (port, vc): (Port, Vc),
        trains: Queue,
        store: &mut TrainStore,
        cycle: &mut Cycle,
    ) {
        let queue = &mut self.lanes[port.index() * self.vcs + vc.index()].queue;
        if queue.is_empty() {
            let link = &mut self.links[port.index()];
            link.occupied.set(vc, true);
            let edge = cycle.network.class(link.class).clock.ceil(store[store.front(trains)].first);
            cycle.wake(self.stages, port.index(), edge.max(link.free_at));
        }
        store.append(queue, trains);
    }

    /// Takes a credit from the far end of a link.
    #[inline]
    pub(super) fn credit(
        &mut self,
        mut credit: Credit,
        now: Ticks,
        gauge: &mut Gauge,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let link = &mut self.links[credit.port.index()];
        credit.time = network.class(link.class).clock.ceil(credit.time + self.credit_delay);
        gauge.credit(credit, now);
        if link.credits.expect(credit, now) {
            wheel.wake(self.stages, credit.port.index(), credit.time);
        }
    }

    /// Those of `vcs` on which the next switch has room for the queue and for `flits` more.
    pub(super) fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16, next: Ticks) -> VcSet {
        // The link may have settled its credits up to an edge within this cycle.
        self.links[port.index()].credits.settle(next - Ticks(1));
        let credits = &self.links[port.index()].credits;
        vcs.filter(|vc| credits.is_sure_to_take(vc, self.unsent(port, vc), flits))
    }

    /// The flits in a queue and beyond it, once [`with_room`](Self::with_room) has been asked.
    pub(super) fn occupancy(&self, port: Port, vc: Vc) -> u32 {
        self.unsent(port, vc) + self.links[port.index()].credits.outstanding_on(vc)
    }

    /// Runs the links that are due, and tells of the room that is `freed` from this cycle on.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        store: &mut TrainStore,
        gauge: &mut Gauge,
        cycle: &mut Cycle,
        mut freed: impl FnMut(Credit, &mut Cycle),
    ) {
        cycle.run_due(self.stages, |port, cycle| {
            let (port, link) = (Port(port as u16), &self.links[port]);
            let edge = cycle.network.class(link.class).clock.ceil(cycle.now);
            if link.occupied.is_empty() || link.free_at > edge || edge >= cycle.next() {
                return;
            }
            if let Some((vc, allowance)) = self.pick(port, edge, store, cycle) {
                let room = self.transmit((port, vc), allowance, edge, store, gauge, cycle);
                freed(room, cycle);
            }
        });
    }

    /// The VC that gets a free link, and how many flits it may send. Without one the link sleeps.
    #[inline(always)]
    fn pick(
        &mut self,
        port: Port,
        edge: Ticks,
        store: &TrainStore,
        cycle: &mut Cycle,
    ) -> Option<(Vc, u32)> {
        let (switching, link) = (cycle.network.pace.switching, &mut self.links[port.index()]);
        let (mut winner, mut best_key) = (None, 0);
        let (mut next_arrival, mut lacks_credits) = (Ticks::NEVER, false);
        for vc in link.occupied.iter_from(link.pointer.into()) {
            let lane = port.index() * self.vcs + vc.index();
            let front = store.front(self.lanes[lane].queue);
            let train = &store[front];
            if train.first > edge {
                next_arrival = next_arrival.min(train.first);
                continue;
            }
            let wanted = switching.longest_train().min(train.packet_flits.into());
            let room = link.credits.room_for(vc, wanted, edge);
            let allowance = switching.allowance(room, || train.packet_flits);
            if allowance == 0
                || (train.is_head() && link.credits.open_vcs(VcSet::of(vc), edge).is_empty())
            {
                lacks_credits = true;
                continue;
            }
            let Some(arbiters) = &self.arbiters else { return Some((vc, allowance)) };
            let packet = if train.is_head() { store.packet(front) } else { &self.packets[lane] };
            let bid = Bid { arbiter: port.index(), requester: vc.index(), lane, packet };
            let key = arbiters.key(bid, cycle.moment());
            if winner.is_none() || key < best_key {
                (winner, best_key) = (Some((vc, allowance)), key);
            }
        }
        if winner.is_none() {
            let credit = if lacks_credits { link.credits.await_credit() } else { Ticks::NEVER };
            let arrival = cycle.network.class(link.class).clock.ceil(next_arrival);
            cycle.wake(self.stages, port.index(), credit.min(arrival));
        }
        winner
    }

    /// Grants the link from `edge` to the front of a queue. Returns the room that it leaves.
    #[inline(always)]
    fn transmit(
        &mut self,
        (port, vc): (Port, Vc),
        allowance: u32,
        mut edge: Ticks,
        store: &mut TrainStore,
        gauge: &mut Gauge,
        cycle: &mut Cycle,
    ) -> Credit {
        let (network, pace, index) = (cycle.network, cycle.network.pace, self.lane(port, vc));
        let (slot, last) = store.take(&mut self.lanes[index].queue, allowance, edge);
        self.record((port, vc), slot, store, cycle);
        let (flits, was_tail) = (store[slot].flits, store[slot].is_tail());
        if cycle.has_errors() && store[slot].is_head() {
            edge += cycle.expose(store.header(slot), port, edge);
        }

        let (link, lane) = (&mut self.links[port.index()], &mut self.lanes[index]);
        let wire = network.class(link.class);
        let departure = wire.book(Passage { flits, first: edge, last }, &mut link.free_at);
        lane.unsent -= u32::from(flits);
        gauge.send(port, vc, flits, cycle.now);
        link.credits.spend(vc, flits);
        link.pointer = pace.switching.pointer_after(vc.index(), was_tail) as u8;
        link.occupied.set(vc, !lane.queue.is_empty());
        cycle.wheel().wake_if(!link.occupied.is_empty(), self.stages, port.index(), link.free_at);

        let arrival = departure.delayed(wire.flight());
        if let Some(credit) = cycle.send(store, slot, (port, vc), arrival, pace) {
            self.credit(credit, cycle.now, gauge, network, cycle.wheel());
        }
        let time = pace.core.ceil(pace.credit_return.time(departure, pace.core.period()));
        Credit { time, flits, port, vc, ..Credit::default() }
    }

    #[inline(always)]
    fn record(&mut self, (port, vc): (Port, Vc), slot: Slot, store: &TrainStore, cycle: &Cycle) {
        let lane = self.lane(port, vc);
        let Some(arbiters) = &mut self.arbiters else { return };
        if store[slot].is_head() {
            self.packets[lane] = *store.packet(slot);
        }
        let packet = &self.packets[lane];
        let winner = Bid { arbiter: port.index(), requester: vc.index(), lane, packet };
        arbiters.hold(winner.arbiter, lane, !store[slot].is_tail(), cycle.moment());
        arbiters.move_on(winner, cycle.moment());
    }

    /// Hints that all links will be busy soon.
    #[inline(always)]
    pub(super) fn prefetch(&self) {
        self.links.iter().for_each(|link| link.credits.prefetch());
    }

    /// The state of a VC of a link.
    pub(super) fn outlet(&mut self, port: Port, vc: Vc, survey: &Survey) -> Outlet {
        let link = &mut self.links[port.index()];
        survey.outlet(port, vc, &mut link.credits, link.free_at >= survey.now)
    }

    /// Reports the flits that have waited for longer than a cycle of their link.
    pub(super) fn survey(&mut self, store: &TrainStore, survey: &mut Survey) {
        for port in (0..self.links.len() as u16).map(Port) {
            let Link { occupied, class, .. } = self.links[port.index()];
            let overdue = survey.network.class(class).clock.period();
            for vc in occupied.iter() {
                let queue = self.lanes[self.lane(port, vc)].queue;
                if let flits @ 1.. = store.flits_arrived(queue, survey.now, overdue) {
                    let outlet = self.outlet(port, vc, survey);
                    survey.inside.push(Holdup::at(outlet, flits));
                }
            }
        }
    }

    pub(super) fn is_drained(&self) -> bool {
        self.links.iter().all(|link| link.credits.is_balanced())
            && self.lanes.iter().all(|lane| lane.unsent == 0)
    }
}
