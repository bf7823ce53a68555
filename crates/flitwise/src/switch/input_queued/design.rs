//! The router's settings, and what follows from them.

use std::sync::Arc;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::output::Output;
use super::{InputQueued, InputVc};
use crate::arbiter::{Allocator, AllocatorModel};
use crate::buffer::BufferShape;
use crate::config::{Chosen, ConfigError, PerLink, Size, Time, in_range};
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::{Network, Pace};
use crate::site::{Chassis, Site};
use crate::switch::{SwitchDesign, SwitchModel};
use crate::units::Units;

const MAX_STAGE_CYCLES: u32 = 100_000;

/// A router with a FIFO for each input VC, a VC allocator and a crossbar, as in BookSim.
/// Settings that end in `_cycles` count cycles of its own clock.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The buffer of each port, divided evenly between its VCs. By default each VC gets its
    /// link's credit round trip and two packets.
    input_buffer: Option<PerLink<Size>>,
    /// How much faster its clock is than the fastest link's.
    speedup: f64,
    /// Crossbar inputs for each port; VCs are dealt out to them.
    input_speedup: u32,
    /// Crossbar outputs for each port; input ports are dealt out to them.
    output_speedup: u32,
    /// The time to route a packet. Zero stands for lookahead routing.
    routing_cycles: u32,
    /// The time to allocate an output VC.
    vc_allocation_cycles: u32,
    /// The time to allocate the crossbar.
    switch_allocation_cycles: u32,
    /// The time to cross the crossbar.
    crossbar_cycles: u32,
    /// The time to act on a credit that has arrived.
    credit_delay: Time,
    /// Whether an output VC is reused only once the next buffer has emptied.
    wait_for_tail_credit: bool,
    /// Whether a head asks for the crossbar while it asks for a VC.
    speculative: bool,
    /// Matches input VCs to output VCs.
    vc_allocator: Chosen<dyn AllocatorModel>,
    /// Matches crossbar inputs to crossbar outputs.
    switch_allocator: Chosen<dyn AllocatorModel>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_buffer: None,
            speedup: 1.0,
            input_speedup: 1,
            output_speedup: 1,
            routing_cycles: 1,
            vc_allocation_cycles: 1,
            switch_allocation_cycles: 1,
            crossbar_cycles: 1,
            credit_delay: Time::literal("0 cycles"),
            wait_for_tail_credit: false,
            speculative: false,
            vc_allocator: Chosen::of_kind("islip"),
            switch_allocator: Chosen::of_kind("islip"),
        }
    }
}

crate::register!(dyn SwitchModel, "input_queued", Settings);

pub(super) struct Design {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    pub(super) input_speedup: usize,
    pub(super) output_speedup: usize,
    pub(super) routing: Ticks,
    pub(super) vc_allocation: Ticks,
    pub(super) switch_allocation: Ticks,
    pub(super) crossbar: Ticks,
    pub(super) credit_delay: Ticks,
    /// What a credit's round trip takes beyond its link, for a head.
    pub(super) turnaround: Ticks,
    pub(super) wait_for_tail_credit: bool,
    pub(super) speculative: bool,
    pub(super) vc_allocator: Box<dyn Allocator>,
    pub(super) switch_allocator: Box<dyn Allocator>,
    pub(super) buffers: Vec<BufferShape>,
    radix: usize,
}

impl SwitchModel for Settings {
    fn speedup(&self) -> f64 {
        self.speedup
    }

    /// One packet crossing, and another waiting for it.
    fn ordinary_queue(&self, units: Units) -> u32 {
        (2 * units.packet_flits).max(16)
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        let cycles = |key, cycles, least| {
            Ok(network.pace.core.period() * in_range(key, cycles, least, MAX_STAGE_CYCLES)?.into())
        };
        let routing = cycles("routing_cycles", self.routing_cycles, 0)?;
        let vc_allocation = cycles("vc_allocation_cycles", self.vc_allocation_cycles, 1)?;
        let mut switch_allocation =
            cycles("switch_allocation_cycles", self.switch_allocation_cycles, 1)?;
        if self.speculative {
            switch_allocation = switch_allocation.max(vc_allocation);
        }
        let crossbar = cycles("crossbar_cycles", self.crossbar_cycles, 1)?;
        let credit_delay =
            network.units.ticks(&self.credit_delay).map_err(|e| e.within("credit_delay"))?;
        let turnaround = routing + vc_allocation + switch_allocation + crossbar + credit_delay;

        let kinds = network.topology.link_kinds();
        let sizes = PerLink::resolve(self.input_buffer.as_ref(), "input_buffer", kinds, |size| {
            network.units.buffer_flits(size)
        })?;
        let buffer = |(link, flits): (&LinkSpec, Option<u32>)| {
            let enough =
                link.vcs * (link.round_trip_flits(turnaround) + 2 * network.units.packet_flits);
            let shape = BufferShape::partitioned(flits.unwrap_or(enough), link, network)
                .map_err(|e| e.within("input_buffer"))?;
            Ok(BufferShape { one_packet_per_vc: self.wait_for_tail_credit, ..shape })
        };
        Ok(Arc::new(Design {
            vcs: network.links.iter().map(|link| link.vcs as usize).max().unwrap_or(1),
            input_speedup: in_range("input_speedup", self.input_speedup, 1, 64)? as usize,
            output_speedup: in_range("output_speedup", self.output_speedup, 1, 64)? as usize,
            routing,
            vc_allocation,
            switch_allocation,
            crossbar,
            credit_delay,
            turnaround,
            wait_for_tail_credit: self.wait_for_tail_credit,
            speculative: self.speculative,
            vc_allocator: self.vc_allocator.build().map_err(|e| e.within("vc_allocator"))?,
            switch_allocator: self
                .switch_allocator
                .build()
                .map_err(|e| e.within("switch_allocator"))?,
            buffers: network
                .links
                .iter()
                .zip(sizes)
                .map(buffer)
                .collect::<Result<_, ConfigError>>()?,
            radix: network.topology.radix() as usize,
        }))
    }
}

impl Design {
    /// From a head's arrival until it can ask for the crossbar.
    pub(super) fn before_crossbar(&self) -> Ticks {
        self.routing + if self.speculative { Ticks::ZERO } else { self.vc_allocation }
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        // Reference mode takes the general form, and so checks the special one.
        if network.pace == Pace::LOCKSTEP && !chassis.wheel.is_sleepless() {
            let switch = InputQueued::<true>::new(self, network, &mut chassis);
            Site::new(network, chassis, switch)
        } else {
            let switch = InputQueued::<false>::new(self, network, &mut chassis);
            Site::new(network, chassis, switch)
        }
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.buffers[kind.index()]
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        (self.input_buffer(kind).capacity().into(), 0)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;

        let (mut vc_free_at, mut link_free_at) =
            (core.ceil(trains[0].first) + self.before_crossbar(), Ticks::ZERO);
        for train in trains {
            let granted = Passage::through_stage(
                core,
                vc_free_at.max(core.ceil(train.first)),
                train.flits,
                train.last,
            );
            let left = granted.delayed(self.switch_allocation - core.period());
            let departure = output.departure(left.delayed(self.crossbar), link_free_at);
            (vc_free_at, link_free_at) =
                (granted.last.max(left.first), departure.last + output.clock.period());
            *train = departure.delayed(output.latency);
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    fn longest_pause(&self) -> Ticks {
        self.turnaround
    }

    fn state_bytes(&self) -> u64 {
        // Besides its own state, an input VC has a bit in each wheel slot and for each output.
        let input_vc = size_of::<InputVc>() + 6 + (64 + self.radix).div_ceil(8);
        let port = self.vcs * input_vc
            + size_of::<Output>()
            + 16 * (self.input_speedup + self.output_speedup);
        (self.radix * port) as u64
    }
}
