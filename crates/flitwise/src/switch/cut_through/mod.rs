//! A combined input-output buffered router that moves whole packets, as in the FlexVC paper.
//!
//! ```text
//! input VCs ─ crossbar ─ output FIFO ─ link
//! ```
//!
//! One grant gives a packet the crossbar, its place in the FIFO, its VC and its credits. Nothing can
//! hold it up after that, so its departure is booked at once, and a hop is one event.

mod allocation;
mod design;
mod output;
mod survey;

use std::sync::Arc;

use design::Design;
use flitwise_engine::{Outlook, Stages, Ticks, Wheel, prefetch};
use output::{Output, Outputs};

use super::gauge::Gauge;
use super::{Survey, Switch, Wait, discard};
use crate::buffer::{Credit, Queue, TrainStore};
use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::routing::Route;
use crate::site::{Chassis, Cycle, InputBuffer, Scratch};
use crate::train::Train;

/// An input VC, and the packet at its front.
#[derive(Clone, Copy, Default)]
struct Lane {
    arrival: Ticks,
    route: Route,
    queue: Queue,
    flits: u16,
    is_inspected: bool,
}

#[derive(Clone, Copy, Default)]
struct Input {
    /// When its last packet has crossed.
    free_at: Ticks,
    /// The VCs that hold a packet, arrived or not, and those whose first has no route that lasts.
    occupied: VcSet,
    unrouted: VcSet,
    pointer: u8,
    /// Whether its packets give way to those in transit.
    yields: bool,
    /// Whether those that wait are routed afresh on each edge of [`Design::reviews`].
    is_reviewed: bool,
}

/// Each input is a stage. `PLAIN` says that the pace is [`Pace::LOCKSTEP_PACKETS`].
struct CutThrough<const PLAIN: bool> {
    /// The most VCs on any link.
    vcs: usize,
    stages: Stages,
    store: TrainStore,
    lanes: Box<[Lane]>,
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
    /// Only for an adaptive routing.
    gauge: Option<Box<Gauge>>,
    design: Arc<Design>,
}

impl<const PLAIN: bool> CutThrough<PLAIN> {
    fn new(design: Arc<Design>, network: &Network, chassis: &mut Chassis) -> Self {
        let radix = network.topology.radix() as usize;
        let input = |kind| Input {
            yields: design.yields(kind),
            is_reviewed: network.is_adaptive() && kind == Some(LinkKind::ENDPOINT),
            ..Input::default()
        };
        let output = |class: Option<_>| Output::new(&design, network, class.unwrap_or_default());
        Self {
            vcs: design.vcs,
            stages: chassis.wheel.add(radix),
            store: TrainStore::default(),
            lanes: vec![Lane::default(); radix * design.vcs].into(),
            inputs: chassis.link_kinds().map(input).collect(),
            outputs: chassis.link_classes().map(output).collect(),
            gauge: network.is_adaptive().then(|| Box::new(design.gauge.clone())),
            design,
        }
    }

    #[inline(always)]
    fn lane(&self, port: usize, vc: Vc) -> usize {
        port * self.vcs + vc.index()
    }

    /// Notes the packet that has come to the front of an input VC, if any.
    #[inline(always)]
    fn move_up(&mut self, port: usize, vc: Vc, network: &Network) {
        let (lane, input) = (&mut self.lanes[self.lane(port, vc)], &mut self.inputs[port]);
        input.occupied.set(vc, !lane.queue.is_empty());
        input.unrouted.set(vc, !lane.queue.is_empty());
        if !lane.queue.is_empty() {
            let train = &self.store[self.store.front(lane.queue)];
            lane.arrival = Self::pace(network).core.ceil(train.first);
            (lane.flits, lane.is_inspected) = (train.flits, false);
        }
    }

    /// Routes a packet that has arrived. Returns whether it must be routed again in the next cycle.
    #[inline(always)]
    fn route_front(&mut self, port: usize, vc: Vc, cycle: &mut Cycle) -> bool {
        let index = self.lane(port, vc);
        if self.lanes[index].arrival.max(self.inputs[port].free_at) > cycle.now
            || (cycle.inspects() && !self.admit(port, vc, cycle))
        {
            return false;
        }
        let Self { lanes, store, outputs, gauge, .. } = self;
        let packet = store.packet(store.front(lanes[index].queue));
        let mut sensor = Outputs { outputs, gauge, input_vc: vc, now: cycle.now };
        let routed = cycle.route_with_lots_of(lanes[index].arrival, packet, index, &mut sensor);
        let (route, provisional) = routed.unwrap_or((Route::default(), true));
        // An endpoint has one buffer for each class of packets, however many VCs it injects on.
        let vcs = if route.step().is_none() { route.vcs.lowest() } else { route.vcs };
        lanes[index].route = route;
        lanes[index].route.vcs = vcs;
        self.inputs[port].unrouted.set(vc, provisional);
        provisional
    }

    /// Shows a packet to the protocols once, and if they drop it, the input spends its time on that.
    #[inline(never)]
    fn admit(&mut self, port: usize, vc: Vc, cycle: &mut Cycle) -> bool {
        let index = self.lane(port, vc);
        if std::mem::replace(&mut self.lanes[index].is_inspected, true) {
            return true;
        }
        let queues = self.lanes[port * self.vcs..][..self.vcs].iter().map(|lane| lane.queue);
        let buffer = InputBuffer { port: Port(port as u16), queues, lag: self.design.access };
        let head = self.store.front(self.lanes[index].queue);
        let is_admitted = cycle.admit(&mut self.store, head, buffer);
        if !is_admitted {
            let (gone, _) = discard(&mut self.store, &mut self.lanes[index].queue, cycle);
            cycle.return_credit(Port(port as u16), vc, gone, cycle.network.pace);
            self.move_up(port, vc, cycle.network);
            self.inputs[port].free_at = gone.last;
            cycle.wake(self.stages, port, gone.last);
        }
        is_admitted
    }
}

impl<const PLAIN: bool> Switch for CutThrough<PLAIN> {
    #[inline(always)]
    fn pace(network: &Network) -> Pace {
        if PLAIN { Pace::LOCKSTEP_PACKETS } else { network.pace }
    }

    #[inline(always)]
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let (port, index) = (train.port.index(), self.lane(train.port.index(), train.vc));
        let (queue, train) = (&mut self.lanes[index].queue, &train.delayed(self.design.access));
        let was_empty = queue.is_empty();
        self.store.enqueue(queue, train, header);
        if was_empty {
            self.move_up(port, train.vc, network);
            wheel.wake(self.stages, port, self.lanes[index].arrival.max(self.inputs[port].free_at));
        }
    }

    #[inline(always)]
    fn credit(&mut self, mut credit: Credit, now: Ticks, network: &Network, wheel: &mut Wheel) {
        credit.time = Self::pace(network).core.ceil(credit.time);
        if let Some(gauge) = &mut self.gauge {
            gauge.credit(credit, now);
        }
        let output = &mut self.outputs[credit.port.index()];
        if output.credits.expect(credit, now) {
            output.wake_sleepers(self.stages, credit.time, wheel);
        }
    }

    #[inline(always)]
    fn run(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        cycle.run_due(self.stages, |port, cycle| {
            let Input { free_at, occupied, mut unrouted, is_reviewed, .. } = self.inputs[port];
            if free_at <= cycle.now {
                if is_reviewed && self.design.reviews.floor(cycle.now) == cycle.now {
                    unrouted = occupied;
                }
                let again = unrouted
                    .iter()
                    .fold(false, |again, vc| self.route_front(port, vc, cycle) | again);
                if again {
                    cycle.wake(self.stages, port, cycle.next());
                }
                if self.inputs[port].free_at <= cycle.now {
                    scratch.crossbar.extend(self.nominate(port, cycle));
                }
            }
        });
        if !scratch.crossbar.is_empty() {
            self.allocate(&mut scratch.crossbar, cycle);
        }
    }

    fn queue(&mut self, port: Port, vcs: VcSet, now: Ticks, _: &Network) -> u32 {
        self.gauge.as_mut().map_or(0, |gauge| gauge.read(port, vcs, now))
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        if outlook == Outlook::Settling {
            prefetch(&*self.lanes);
            prefetch(&*self.inputs);
            prefetch(&*self.outputs);
            self.outputs.iter().for_each(|output| output.credits.prefetch());
            self.store.prefetch(outlook);
        }
    }

    fn survey(&mut self, survey: &mut Survey) {
        self.survey_inputs(survey);
        self.survey_outputs(survey);
    }

    fn waits(&self) -> Vec<Wait> {
        let lanes = self.lanes.iter().enumerate().filter(|(_, lane)| !lane.queue.is_empty());
        let waits = lanes.flat_map(|(index, Lane { route, .. })| {
            let input = (Port((index / self.vcs) as u16), Vc((index % self.vcs) as u8));
            route.vcs.iter().map(move |vc| Wait { input, output: (route.port, vc) })
        });
        waits.collect()
    }

    fn is_drained(&self) -> bool {
        self.store.is_empty()
            && self.outputs.iter().all(|output| output.credits.is_balanced())
            && self.gauge.as_deref().is_none_or(Gauge::is_drained)
    }
}
