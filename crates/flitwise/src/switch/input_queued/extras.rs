//! What only some routers have. The plain form is compiled without any of it.

use flitwise_engine::Ticks;

use super::InputQueued;
use super::batches::Batches;
use super::design::{Design, Matching};
use super::output::Outputs;
use crate::arbiter::Matcher;
use crate::buffer::Credit;
use crate::ids::{Port, Vc, VcSet};
use crate::network::Network;
use crate::routing::Sensor;
use crate::site::{Chassis, Cycle};
use crate::switch::gauge::Gauge;
use crate::switch::output_queues::OutputQueues;

/// The stages of the pipeline.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Routing,
    VcAllocation,
    SwitchAllocation,
    Crossbar,
}

pub(super) struct Extras {
    pub(super) vc_matcher: Option<Matcher>,
    pub(super) switch_matcher: Option<Matcher>,
    pub(super) gauge: Gauge,
    pub(super) queues: Option<OutputQueues>,
    /// By [`Stage`].
    pub(super) batches: [Batches; 4],
}

impl Extras {
    pub(super) fn new(design: &Design, network: &Network, chassis: &mut Chassis) -> Self {
        let radix = network.topology.radix() as usize;
        let matcher = |it: &Matching, per_port: [usize; 2], name| {
            let (ends, seed) = (per_port.map(|count| count * radix), chassis.seed.named(name));
            (!it.is_plain()).then(|| Matcher::new(&it.arbiter, ends, radix * design.vcs, seed))
        };
        let vc_matcher = matcher(&design.vc_matching, [design.vcs; 2], "vcs");
        let speedups = [design.input_speedup, design.output_speedup];
        let switch_matcher = matcher(&design.switch_matching, speedups, "crossbar");
        Self {
            vc_matcher,
            switch_matcher,
            gauge: design.gauge.clone().unwrap_or_default(),
            queues: design.queues.as_ref().map(|it| OutputQueues::new(it, network, chassis)),
            batches: design.stages().map(Batches::new),
        }
    }

    pub(super) fn is_drained(&self) -> bool {
        self.gauge.is_drained() && self.queues.as_ref().is_none_or(OutputQueues::is_drained)
    }
}

impl<const LOCKSTEP: bool, const PLAIN: bool> InputQueued<LOCKSTEP, PLAIN> {
    /// Whether an input VC enters a stage now. If the stage is not pipelined it may have to wait,
    /// and one that an allocator cannot serve takes part in every batch until it can.
    ///
    /// A packet asks to be routed only when that would be done. All ask equally late, so they
    /// form the same batches.
    #[inline(always)]
    pub(super) fn enters(&mut self, stage: Stage, index: usize, cycle: &mut Cycle) -> bool {
        if PLAIN || self.design.pipelined {
            return true;
        }
        let batches = &mut self.extras.batches[stage as usize];
        if batches.duration <= cycle.network.pace.core.period() {
            return true;
        }
        let start = batches.join(cycle.now);
        if start > cycle.now || stage != Stage::Routing {
            self.inputs[index].ready =
                if start > cycle.now { start } else { start + batches.duration };
            cycle.wake(self.stages, index, self.inputs[index].ready);
        }
        start == cycle.now
    }

    /// How long something that comes to a stage at `time` must wait for it.
    #[inline(always)]
    pub(super) fn wait_for(&mut self, stage: Stage, time: Ticks) -> Ticks {
        if PLAIN || self.design.pipelined {
            return Ticks::ZERO;
        }
        self.extras.batches[stage as usize].join(time) - time
    }

    /// The allocators have run, so the room that the links free counts from the next cycle on.
    #[inline(never)]
    pub(super) fn run_links(&mut self, cycle: &mut Cycle) {
        let Extras { queues: Some(queues), gauge, .. } = &mut *self.extras else { return };
        queues.run(&mut self.store, gauge, cycle, |freed, cycle| {
            let freed = Credit { time: freed.time.max(cycle.next()), ..freed };
            let output = &mut self.outputs[freed.port.index()];
            if output.credits.expect(freed, cycle.now) {
                output.wake_sleepers(self.stages, freed.time, cycle.wheel());
            }
        });
    }
}

/// What a routing may sense of a router with a gauge.
pub(super) struct Gauged<'a> {
    pub(super) outputs: Outputs<'a>,
    pub(super) extras: &'a mut Extras,
}

impl Sensor for Gauged<'_> {
    fn queue(&mut self, port: Port, vcs: VcSet) -> u32 {
        self.extras.gauge.read(port, vcs, self.outputs.now)
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        let Some(queues) = &mut self.extras.queues else {
            return self.outputs.with_room(port, vcs, flits);
        };
        let Outputs { outputs, now, network, .. } = &self.outputs;
        let next = *now + network.pace.core.period();
        queues.with_room(port, vcs.without(outputs[port.index()].vcs.taken(*now)), flits, next)
    }

    fn occupancy(&mut self, port: Port, vc: Vc) -> u32 {
        match &self.extras.queues {
            Some(queues) => queues.occupancy(port, vc),
            None => self.outputs.occupancy(port, vc),
        }
    }

    fn input_vc(&self) -> Option<Vc> {
        self.outputs.input_vc()
    }
}
