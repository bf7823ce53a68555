//! The ideal output-queued switch.
//!
//! A packet at the front of an input VC is routed, and takes a place for all its flits in an
//! output queue. Its trains then cross as they come, whatever else crosses with them.

mod design;
mod entrance;
mod line;
mod survey;

use std::sync::Arc;

use design::Design;
use entrance::{Door, Entrance};
use flitwise_engine::{Outlook, Stages, Ticks, Wheel, prefetch};
use line::Ticket;

use super::gauge::Gauge;
use super::output_queues::OutputQueues;
use super::{Survey, Switch, Wait, discard};
use crate::arbiter::Arbiters;
use crate::buffer::{Credit, Queue, TrainStore};
use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::{Route, Sensor};
use crate::site::{Chassis, Cycle, InputBuffer, Scratch};
use crate::train::Train;

/// How far the packet at the front of an input VC has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Progress {
    /// The protocols have not seen it, or there is none.
    #[default]
    New,
    /// It must be stored whole, and its tail is not yet announced.
    Arriving,
    /// It has no route that lasts.
    Unrouted,
    WantsPlace,
    Placed,
    Dropped,
}

#[derive(Default)]
struct InputVc {
    /// Nothing happens here before this time.
    ready: Ticks,
    route: Route,
    queue: Queue,
    ticket: Ticket,
    port: Port,
    vc: Vc,
    output_vc: Vc,
    progress: Progress,
    /// Whether its route was chosen for room in the next switch, which others may take first.
    counts_on_room: bool,
}

/// Within a cycle run the input VCs, then the links, then the entrances of the outputs.
struct OutputQueued {
    design: Arc<Design>,
    /// The most VCs on any link.
    vcs: usize,
    input_stages: Stages,
    entrance_stages: Stages,
    store: TrainStore,
    inputs: Box<[InputVc]>,
    entrances: Box<[Entrance]>,
    doors: Box<[Door]>,
    /// One for each door.
    arbiters: Option<Arbiters>,
    queues: OutputQueues,
    gauge: Gauge,
}

impl OutputQueued {
    fn new(design: Arc<Design>, network: &Network, chassis: &mut Chassis) -> Self {
        let (radix, vcs) = (network.topology.radix() as usize, design.queues.vcs);
        let input = |index: usize| InputVc {
            port: Port((index / vcs) as u16),
            vc: Vc((index % vcs) as u8),
            ..InputVc::default()
        };
        let entrance = |kind: Option<LinkKind>| {
            Entrance::new(&design.queues.buffers[kind.unwrap_or_default().index()])
        };
        let seed = chassis.seed.named("doors");
        Self {
            vcs,
            input_stages: chassis.wheel.add(radix * vcs),
            entrance_stages: chassis.wheel.add(radix),
            store: TrainStore::default(),
            inputs: (0..radix * vcs).map(input).collect(),
            entrances: chassis.link_kinds().map(entrance).collect(),
            doors: (0..radix * vcs).map(|_| Door::default()).collect(),
            arbiters: Arbiters::unless_round_robin(&design.queues.arbiter, radix * vcs, seed),
            queues: OutputQueues::new(&design.queues, network, chassis),
            gauge: design.gauge.clone(),
            design,
        }
    }

    /// Wakes an input VC for the train that has come to its front.
    #[inline(always)]
    fn await_front(&mut self, index: usize, network: &Network, wheel: &mut Wheel) {
        let input = &mut self.inputs[index];
        let mut arrival = self.store[self.store.front(input.queue)].first;
        if matches!(input.progress, Progress::New | Progress::Arriving) {
            if self.design.store_and_forward {
                let Some(tail) = self.store.tail_arrival(input.queue) else {
                    return input.progress = Progress::Arriving;
                };
                (arrival, input.progress) = (tail, Progress::New);
            }
            // Unlike the input-queued router, it routes a packet while the one before leaves.
            arrival += self.design.routing;
        }
        input.ready = input.ready.max(network.pace.core.ceil(arrival));
        wheel.wake(self.input_stages, index, input.ready);
    }

    /// Moves on from a train that has left an input VC, which is busy until `free_at`.
    #[inline(always)]
    fn finish_train(&mut self, index: usize, was_tail: bool, free_at: Ticks, cycle: &mut Cycle) {
        let input = &mut self.inputs[index];
        input.ready = free_at;
        if was_tail {
            input.progress = Progress::New;
        }
        if !input.queue.is_empty() {
            self.await_front(index, cycle.network, cycle.wheel());
        }
    }

    #[inline(never)]
    fn run_input(&mut self, index: usize, cycle: &mut Cycle) {
        let InputVc { ready, queue, progress, route, .. } = self.inputs[index];
        if ready > cycle.now || queue.is_empty() {
            return;
        }
        match progress {
            Progress::Arriving | Progress::WantsPlace => {}
            Progress::New if !cycle.inspects() || self.admit(index, cycle) => {
                self.route_front(index, cycle);
            }
            Progress::New | Progress::Dropped => self.discard_front(index, cycle),
            Progress::Unrouted => {
                // It may have stood in the way of others.
                self.delist(index);
                cycle.wake(self.entrance_stages, route.port.index(), cycle.now);
                self.route_front(index, cycle);
            }
            Progress::Placed => self.move_train(index, cycle),
        }
    }

    #[inline(never)]
    fn route_front(&mut self, index: usize, cycle: &mut Cycle) {
        let packet = self.store.packet(self.store.front(self.inputs[index].queue));
        let (queues, gauge) = (&mut self.queues, &mut self.gauge);
        let input_vc = self.inputs[index].vc;
        let mut sensor = Outputs { queues, gauge, input_vc, now: cycle.now, next: cycle.next() };
        let routed = cycle.route(packet, index, &mut sensor);
        if let Some((route, provisional)) = routed {
            self.enlist(index, route, cycle);
            self.inputs[index].counts_on_room = provisional && self.has_room_beyond(index, cycle);
        }
        self.inputs[index].progress = Progress::WantsPlace;
        if routed.is_none_or(|(_, provisional)| provisional) {
            self.inputs[index].progress = Progress::Unrouted;
            cycle.wake(self.input_stages, index, cycle.next());
        }
    }

    /// Moves a train of a packet that has its place to the output queue.
    #[inline(never)]
    fn move_train(&mut self, index: usize, cycle: &mut Cycle) {
        let (input, pace) = (&mut self.inputs[index], cycle.network.pace);
        let (slot, last_arrival) =
            self.store.take(&mut input.queue, pace.switching.longest_train(), cycle.now);
        let train = &mut self.store[slot];
        let was_tail = train.is_tail();
        let left = pace.through_stage(cycle.now, train.flits, last_arrival);
        train.retime(left.delayed(self.design.crossbar - pace.core.period()));
        cycle.return_credit(input.port, input.vc, left, pace);

        let (ticket, port, vc) = (input.ticket, input.route.port, input.output_vc);
        let trains = self.doors[self.door(port, vc)].line.write(ticket, slot, &mut self.store);
        if !trains.is_empty() {
            self.queues.enter((port, vc), trains, &mut self.store, cycle);
        }
        self.finish_train(index, was_tail, left.last, cycle);
    }

    #[inline(never)]
    fn admit(&mut self, index: usize, cycle: &mut Cycle) -> bool {
        let InputVc { port, queue, .. } = self.inputs[index];
        let queues = self.inputs[port.index() * self.vcs..][..self.vcs].iter().map(|it| it.queue);
        let head = self.store.front(queue);
        cycle.admit(&mut self.store, head, InputBuffer { port, queues, lag: self.design.access })
    }

    #[cold]
    fn discard_front(&mut self, index: usize, cycle: &mut Cycle) {
        let input = &mut self.inputs[index];
        input.progress = Progress::Dropped;
        let (gone, was_tail) = discard(&mut self.store, &mut input.queue, cycle);
        cycle.return_credit(input.port, input.vc, gone, cycle.network.pace);
        self.finish_train(index, was_tail, gone.last, cycle);
    }
}

/// What a routing may sense.
struct Outputs<'a> {
    queues: &'a mut OutputQueues,
    gauge: &'a mut Gauge,
    input_vc: Vc,
    now: Ticks,
    next: Ticks,
}

impl Sensor for Outputs<'_> {
    fn queue(&mut self, port: Port, vcs: VcSet) -> u32 {
        self.gauge.read(port, vcs, self.now)
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        self.queues.with_room(port, vcs, flits, self.next)
    }

    fn occupancy(&mut self, port: Port, vc: Vc) -> u32 {
        self.queues.occupancy(port, vc)
    }

    fn input_vc(&self) -> Option<Vc> {
        Some(self.input_vc)
    }
}

impl Switch for OutputQueued {
    #[inline(always)]
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let index = train.port.index() * self.vcs + train.vc.index();
        let input = &mut self.inputs[index];
        let is_awaited =
            input.queue.is_empty() || (input.progress == Progress::Arriving && train.is_tail());
        self.store.enqueue(&mut input.queue, &train.delayed(self.design.access), header);
        if is_awaited {
            self.await_front(index, network, wheel);
        }
    }

    #[inline(always)]
    fn credit(&mut self, credit: Credit, now: Ticks, network: &Network, wheel: &mut Wheel) {
        self.queues.credit(credit, now, &mut self.gauge, network, wheel);
    }

    #[inline(always)]
    fn run(&mut self, cycle: &mut Cycle, _: &mut Scratch) {
        cycle.run_due(self.input_stages, |index, cycle| self.run_input(index, cycle));
        self.queues.run(&mut self.store, &mut self.gauge, cycle, |freed, cycle| {
            if self.entrances[freed.port.index()].room.expect(freed, cycle.now) {
                cycle.wake(self.entrance_stages, freed.port.index(), freed.time);
            }
        });
        cycle.run_due(self.entrance_stages, |port, cycle| {
            self.run_entrance(Port(port as u16), cycle);
        });
    }

    fn queue(&mut self, port: Port, vcs: VcSet, now: Ticks, _: &Network) -> u32 {
        self.gauge.read(port, vcs, now)
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        if self.inputs.len() <= 64 {
            prefetch(&*self.inputs);
        }
        if self.store.prefetch(outlook) {
            self.queues.prefetch();
        }
    }

    fn survey(&mut self, survey: &mut Survey) {
        self.survey_inputs(survey);
        self.survey_outputs(survey);
    }

    fn waits(&self) -> Vec<Wait> {
        let is_blocked =
            |it: &&InputVc| matches!(it.progress, Progress::Unrouted | Progress::WantsPlace);
        let wait =
            |it: &InputVc| Wait { input: (it.port, it.vc), output: (it.route.port, it.output_vc) };
        self.inputs.iter().filter(is_blocked).map(wait).collect()
    }

    fn is_drained(&self) -> bool {
        self.store.is_empty()
            && self.entrances.iter().all(|entrance| entrance.room.is_balanced())
            && self.queues.is_drained()
            && self.gauge.is_drained()
    }
}
