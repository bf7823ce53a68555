//! The classic input-queued router with virtual channels (Dally and Towles, chapter 16).
//!
//! A packet at the front of an input VC is routed, then competes for an output VC; then each of
//! its trains competes for the crossbar. The crossbar's last cycle drives the link, through a
//! FIFO that only fills if the crossbar is the faster. In the input-output-queued router, the
//! crossbar fills a queue for each output VC instead, and those compete for the link.

mod batches;
mod crossbar;
mod design;
mod extras;
mod output;
mod ownership;
mod racked;
mod settings;
mod survey;
mod vc_allocation;

use std::sync::Arc;

use crossbar::{CrossbarInput, CrossbarOutput};
use design::Design;
use extras::{Extras, Gauged, Stage};
use flitwise_engine::{Outlook, Stages, Ticks, Wheel, prefetch};
use output::{Output, Outputs};

use super::{Survey, Switch, Wait, discard};
use crate::arbiter::{Contention, Request};
use crate::buffer::{Credit, Queue, TrainStore};
use crate::ids::{Port, Vc, VcSet};
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::routing::Route;
use crate::site::{Chassis, Cycle, InputBuffer, Scratch, Site};
use crate::train::Train;

/// How far the packet at the front of an input VC has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    /// The protocols have not seen it, or there is none.
    New,
    /// It must be stored whole, and its tail is not yet announced.
    Arriving,
    /// It has no route that lasts.
    Unrouted,
    WantsVc,
    Active,
    Dropped,
}

struct InputVc {
    /// Nothing happens here before this time.
    ready: Ticks,
    route: Route,
    queue: Queue,
    port: Port,
    /// The output VC, counted over all ports, that it would rather have next.
    vc_pointer: u16,
    crossbar_input: u16,
    vc: Vc,
    output_vc: Vc,
    /// Which of an output's crossbar ports serves this input.
    output_lane: u8,
    progress: Progress,
}

/// Each input VC is a stage of its own. `LOCKSTEP` says that the pace is [`Pace::LOCKSTEP`], and
/// `PLAIN` that it needs no [`Extras`].
struct InputQueued<const LOCKSTEP: bool, const PLAIN: bool> {
    design: Arc<Design>,
    stages: Stages,
    store: TrainStore,
    inputs: Box<[InputVc]>,
    outputs: Box<[Output]>,
    /// For each output VC, the input VC that it would rather serve next.
    vc_pointers: Box<[u16]>,
    crossbar_inputs: Box<[CrossbarInput]>,
    crossbar_outputs: Box<[CrossbarOutput]>,
    extras: Box<Extras>,
}

impl<const LOCKSTEP: bool, const PLAIN: bool> InputQueued<LOCKSTEP, PLAIN> {
    fn site(design: Arc<Design>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let (radix, vcs) = (network.topology.radix() as usize, design.vcs);
        let input = |index: usize| InputVc {
            ready: Ticks::ZERO,
            route: Route::default(),
            queue: Queue::EMPTY,
            port: Port((index / vcs) as u16),
            vc_pointer: 0,
            crossbar_input: (index / vcs * design.input_speedup
                + index % vcs % design.input_speedup) as u16,
            vc: Vc((index % vcs) as u8),
            output_vc: Vc(0),
            output_lane: (index / vcs % design.output_speedup) as u8,
            progress: Progress::New,
        };
        let output = |class: Option<_>| Output::new(&design, network, class.unwrap_or_default());
        let switch = Self {
            stages: chassis.wheel.add(radix * vcs),
            store: TrainStore::default(),
            inputs: (0..radix * vcs).map(input).collect(),
            outputs: chassis.link_classes().map(output).collect(),
            vc_pointers: vec![0; radix * vcs].into(),
            crossbar_inputs: vec![CrossbarInput::default(); radix * design.input_speedup].into(),
            crossbar_outputs: vec![CrossbarOutput::default(); radix * design.output_speedup].into(),
            extras: Box::new(Extras::new(&design, network, &mut chassis)),
            design,
        };
        Site::new(network, chassis, switch)
    }

    /// Wakes an input VC for the train that has come to its front.
    #[inline(always)]
    fn await_front(
        &mut self,
        index: usize,
        mut arrival: Ticks,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let input = &mut self.inputs[index];
        if !PLAIN
            && self.design.store_and_forward
            && matches!(input.progress, Progress::New | Progress::Arriving)
        {
            let Some(tail) = self.store.tail_arrival(input.queue) else {
                return input.progress = Progress::Arriving;
            };
            (arrival, input.progress) = (tail, Progress::New);
        }
        let routing =
            if input.progress == Progress::New { self.design.routing } else { Ticks::ZERO };
        input.ready = input.ready.max(Self::pace(network).core.ceil(arrival)) + routing;
        wheel.wake(self.stages, index, input.ready);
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
            let arrival = self.store[self.store.front(input.queue)].first;
            self.await_front(index, arrival, cycle.network, cycle.wheel());
        }
    }

    /// Puts an input VC to sleep until its output's next credit, or until that frees a VC.
    #[inline]
    fn sleep_on_output(&mut self, index: usize, cycle: &mut Cycle) {
        let port = self.inputs[index].route.port.index();
        self.outputs[port].sleepers.insert(index);
        let credit = self.outputs[port].credits.await_credit();
        cycle.wake(self.stages, index, credit.max(cycle.next()));
    }

    /// Takes the packet at the front of an input VC as far as it gets without an allocator.
    /// Returns whether it then wants an output VC.
    #[inline(never)]
    fn route_front(&mut self, index: usize, cycle: &mut Cycle) -> bool {
        let progress = self.inputs[index].progress;
        if (!PLAIN && progress == Progress::Arriving)
            || (progress == Progress::New && !self.enters(Stage::Routing, index, cycle))
        {
            return false;
        }
        if progress == Progress::Dropped
            || (progress == Progress::New && cycle.inspects() && !self.admit(index, cycle))
        {
            self.discard_front(index, cycle);
            return false;
        }
        let input = &mut self.inputs[index];
        let front = self.store.front(input.queue);
        input.progress = Progress::Unrouted;
        let packet = self.store.header(front);
        if !PLAIN {
            let Extras { vc_matcher, switch_matcher, .. } = &mut *self.extras;
            for matcher in [vc_matcher, switch_matcher].into_iter().flatten() {
                matcher.meet(index, packet, cycle.moment());
            }
        }
        let mut outputs = Outputs {
            outputs: &mut self.outputs,
            now: cycle.now,
            network: cycle.network,
            input_vc: input.vc,
        };
        let routed = match !PLAIN && self.design.gauge.is_some() {
            true => cycle.route(packet, index, &mut Gauged { outputs, extras: &mut self.extras }),
            false => cycle.route(packet, index, &mut outputs),
        };
        let Some((route, provisional)) = routed else {
            cycle.wake(self.stages, index, cycle.next());
            return false;
        };
        input.route = route;
        if provisional {
            cycle.wake(self.stages, index, cycle.next());
        } else {
            input.progress = Progress::WantsVc;
            self.outputs[route.port.index()].flits_routed += u32::from(packet.flits);
        }
        true
    }

    #[inline(never)]
    fn admit(&mut self, index: usize, cycle: &mut Cycle) -> bool {
        let (InputVc { port, queue, .. }, vcs) = (&self.inputs[index], self.design.vcs);
        let queues = self.inputs[port.index() * vcs..][..vcs].iter().map(|input| input.queue);
        let buffer = InputBuffer { port: *port, queues, lag: self.design.access };
        let head = self.store.front(*queue);
        cycle.admit(&mut self.store, head, buffer)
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

impl<const LOCKSTEP: bool, const PLAIN: bool> Switch for InputQueued<LOCKSTEP, PLAIN> {
    #[inline(always)]
    fn pace(network: &Network) -> Pace {
        if LOCKSTEP { Pace::LOCKSTEP } else { network.pace }
    }

    #[inline(always)]
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let train = if PLAIN { train } else { &train.delayed(self.design.access) };
        let index = train.port.index() * self.design.vcs + train.vc.index();
        let input = &mut self.inputs[index];
        let is_awaited = input.queue.is_empty()
            || (!PLAIN && input.progress == Progress::Arriving && train.is_tail());
        self.store.enqueue(&mut input.queue, train, header);
        if is_awaited {
            self.await_front(index, train.first, network, wheel);
        }
    }

    #[inline(always)]
    fn credit(&mut self, mut credit: Credit, now: Ticks, network: &Network, wheel: &mut Wheel) {
        if !PLAIN
            && self.design.queues.is_some()
            && let Extras { queues: Some(queues), gauge, .. } = &mut *self.extras
        {
            return queues.credit(credit, now, gauge, network, wheel);
        }
        credit.time = Self::pace(network).core.ceil(credit.time + self.design.credit_delay);
        if !PLAIN && self.design.gauge.is_some() {
            self.extras.gauge.credit(credit, now);
        }
        let output = &mut self.outputs[credit.port.index()];
        if output.credits.expect(credit, now) {
            output.wake_sleepers(self.stages, credit.time, wheel);
        }
    }

    /// Both allocators see the state that the cycle began with.
    #[inline(always)]
    fn run(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        let mut wanted_outputs = Contention::default();
        let mut wanted_crossbar_ports = [Contention::default(); 2];
        let mut due = cycle.wheel().due(self.stages);
        while let Some(index) = due.next(cycle.wheel()) {
            let input = &self.inputs[index];
            if input.ready > cycle.now || input.queue.is_empty() {
                continue;
            }
            let speculative = input.progress != Progress::Active;
            let wants_crossbar = if speculative {
                (input.progress == Progress::WantsVc || self.route_front(index, cycle))
                    && self.enters(Stage::VcAllocation, index, cycle)
                    && self.request_vc(index, cycle, &mut scratch.vcs, &mut wanted_outputs)
            } else {
                self.enters(Stage::SwitchAllocation, index, cycle)
                    && self.is_clear_to_send(index, cycle)
            };
            if wants_crossbar {
                let [from, to] = self.crossbar_path(index);
                wanted_crossbar_ports[0].add(from);
                wanted_crossbar_ports[1].add(to);
                scratch
                    .crossbar
                    .push(Request { speculative, ..Request::new(index, [from, to], [0; 2]) });
            }
        }
        if !scratch.vcs.is_empty() {
            self.allocate_vcs(wanted_outputs.any(), cycle, scratch);
        }
        if !scratch.crossbar.is_empty() {
            self.allocate_crossbar(wanted_crossbar_ports, cycle, scratch);
        }
        if !PLAIN && self.design.queues.is_some() {
            self.run_links(cycle);
        }
    }

    fn queue(&mut self, port: Port, vcs: VcSet, now: Ticks, network: &Network) -> u32 {
        match self.design.gauge {
            Some(_) => self.extras.gauge.read(port, vcs, now),
            None => self.outputs[port.index()].queue(now, network),
        }
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        // A large router would fetch much that it does not touch.
        if self.inputs.len() <= 64 {
            prefetch(&*self.inputs);
        }
        if self.store.prefetch(outlook) {
            prefetch(&*self.crossbar_inputs);
            prefetch(&*self.crossbar_outputs);
            self.outputs.iter().for_each(|output| output.credits.prefetch());
        }
    }

    fn survey(&mut self, survey: &mut Survey) {
        self.survey_inputs(survey);
        self.survey_outputs(survey);
    }

    fn waits(&self) -> Vec<Wait> {
        let blocked = self
            .inputs
            .iter()
            .filter(|input| !input.queue.is_empty() && input.progress != Progress::Arriving);
        let waits = blocked.flat_map(|input| {
            let vcs = input
                .route
                .vcs
                .filter(|vc| input.progress != Progress::Active || vc == input.output_vc);
            vcs.iter()
                .map(|vc| Wait { input: (input.port, input.vc), output: (input.route.port, vc) })
        });
        waits.collect()
    }

    fn is_drained(&self) -> bool {
        self.store.is_empty()
            && self.outputs.iter().all(Output::is_drained)
            && self.extras.is_drained()
    }
}
