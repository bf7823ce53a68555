//! The settings of the router, with and without output queues.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::design::{Design, Matching};
use crate::arbiter::{AllocatorModel, Arbiter, ArbiterModel};
use crate::link::Switching;
use crate::network::Network;
use crate::settings::{Chosen, ConfigError, PerLink, Size, Time, in_range};
use crate::switch::buffers::{Capacity, Sizing, stored_whole};
use crate::switch::damq::{self, DamqSettings};
use crate::switch::gauge::SensorSettings;
use crate::switch::output_queues::QueuesDesign;
use crate::switch::{Demands, SwitchDesign, SwitchModel, core_cycles, most_vcs};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The input buffer of each port, divided evenly between its VCs. By default each VC gets its
    /// link's credit round trip and two packets.
    input_buffer: Option<PerLink<Size>>,
    damq: Option<DamqSettings>,
    /// In `input_output_queued`, the queues of each output, divided and by default sized like the
    /// input buffer. In `input_queued`, the FIFO before each link, which only a speedup fills; by
    /// default "infinite".
    output_buffer: Option<PerLink<Capacity>>,
    /// How much faster its clock is than the fastest link's.
    speedup: f64,
    /// Crossbar inputs for each port; VCs are dealt out to them.
    input_speedup: u32,
    /// Crossbar outputs for each port. Input ports are dealt out to them, or in
    /// `input_output_queued` the output's VCs.
    output_speedup: u32,
    /// The time to route a packet. Zero stands for lookahead routing.
    routing_cycles: u32,
    /// The time to allocate an output VC.
    vc_allocation_cycles: u32,
    /// The time to allocate the crossbar.
    switch_allocation_cycles: u32,
    /// The time to cross the crossbar.
    crossbar_cycles: u32,
    /// Whether a stage of several cycles takes new work in each. If not, newcomers wait for it to
    /// empty, as in BookSim.
    pipelined: bool,
    /// The time to act on a credit that has arrived.
    credit_delay: Time,
    /// Whether an output VC is reused only once the next buffer has emptied.
    wait_for_tail_credit: bool,
    /// Whether an output VC is given only while it has a credit.
    vc_busy_when_full: bool,
    /// Whether a head asks for the crossbar while it asks for a VC.
    speculative: bool,
    /// Whether a packet is routed only once its tail has arrived.
    store_and_forward: bool,
    /// Matches input VCs to output VCs.
    vc_allocator: Chosen<dyn AllocatorModel>,
    /// Matches crossbar inputs to crossbar outputs.
    switch_allocator: Chosen<dyn AllocatorModel>,
    /// Decides within the allocators, and between the queues of a link.
    arbiter: Chosen<dyn ArbiterModel>,
    /// Decides within the VC allocator, if that is to differ.
    vc_arbiter: Option<Chosen<dyn ArbiterModel>>,
    sensor: Option<SensorSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_buffer: None,
            damq: None,
            output_buffer: None,
            speedup: 1.0,
            input_speedup: 1,
            output_speedup: 1,
            routing_cycles: 1,
            vc_allocation_cycles: 1,
            switch_allocation_cycles: 1,
            crossbar_cycles: 1,
            pipelined: true,
            credit_delay: Time::literal("0 cycles"),
            wait_for_tail_credit: false,
            vc_busy_when_full: false,
            speculative: false,
            store_and_forward: false,
            vc_allocator: Chosen::of_kind("islip"),
            switch_allocator: Chosen::of_kind("islip"),
            arbiter: Chosen::of_kind("round_robin"),
            vc_arbiter: None,
            sensor: None,
        }
    }
}

/// A router with a FIFO for each input VC, a VC allocator and a crossbar, as in BookSim.
/// Settings that end in `_cycles` count cycles of its own clock.
#[derive(Deserialize, Serialize, JsonSchema)]
struct InputQueued(Settings);

/// The input-queued router with a queue for each output VC as well. Its crossbar waits for room
/// in those, and they wait for credits. Settings that end in `_cycles` count cycles of its own clock.
#[derive(Deserialize, Serialize, JsonSchema)]
struct InputOutputQueued(Settings);

crate::register!(dyn SwitchModel, "input_queued", InputQueued);
crate::register!(dyn SwitchModel, "input_output_queued", InputOutputQueued);

/// The settings of either router.
trait Router: Send + Sync {
    const HAS_QUEUES: bool;
    fn settings(&self) -> &Settings;
}

impl Router for InputQueued {
    const HAS_QUEUES: bool = false;
    fn settings(&self) -> &Settings {
        &self.0
    }
}

impl Router for InputOutputQueued {
    const HAS_QUEUES: bool = true;
    fn settings(&self) -> &Settings {
        &self.0
    }
}

impl<R: Router> SwitchModel for R {
    fn speedup(&self) -> f64 {
        self.settings().speedup
    }

    fn demands(&self) -> Demands {
        self.settings().sensor.as_ref().map(SensorSettings::demands).unwrap_or_default()
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        Ok(Arc::new(self.settings().design(network, R::HAS_QUEUES)?))
    }
}

impl Settings {
    fn design(&self, network: &Network, has_queues: bool) -> Result<Design, ConfigError> {
        let cycles = |key, cycles, least| core_cycles(key, cycles, least, network);
        let routing = cycles("routing_cycles", self.routing_cycles, 0)?;
        let vc_allocation = cycles("vc_allocation_cycles", self.vc_allocation_cycles, 1)?;
        let mut switch_allocation =
            cycles("switch_allocation_cycles", self.switch_allocation_cycles, 1)?;
        if self.speculative {
            switch_allocation = switch_allocation.max(vc_allocation);
        }
        let crossbar = cycles("crossbar_cycles", self.crossbar_cycles, 1)?;
        let credit_delay = network.units.time("credit_delay", &self.credit_delay)?;
        let access = DamqSettings::access(self.damq.as_ref(), network)?;
        if self.damq.is_some() && self.output_speedup > 1 && !has_queues {
            let problem = "two VCs could then take the same shared room in one cycle";
            let fix = "remove it or `damq`, or use `input_output_queued`";
            return Err(ConfigError::new("output_speedup", problem, fix));
        }
        let turnaround =
            access + routing + vc_allocation + switch_allocation + crossbar + credit_delay;

        let whole_packets = stored_whole(self.store_and_forward);
        let sizing = Sizing { network, turnaround, whole_packets };
        let mut buffers = sizing.inputs(self.input_buffer.as_ref(), self.damq.as_ref())?;
        buffers.iter_mut().for_each(|it| it.one_packet_per_vc = self.wait_for_tail_credit);
        let (vcs, [vc_matching, switch_matching]) = (most_vcs(network), self.matchings()?);
        let (mut queues, mut link_fifos) = (None, Vec::new());
        if has_queues {
            let sizing = Sizing { whole_packets: None, ..sizing };
            queues = Some(QueuesDesign {
                vcs,
                buffers: sizing
                    .outputs(self.output_buffer.as_ref(), |it| Some(sizing.ample(it)))?,
                downstream: buffers.clone(),
                credit_delay,
                arbiter: switch_matching.arbiter.clone(),
            });
        } else if let setting @ Some(_) = self.output_buffer.as_ref() {
            let (kinds, units) = (network.topology.link_kinds(), network.units);
            let flits = PerLink::resolve(setting, "output_buffer", kinds, |it| it.flits(units))?;
            link_fifos = flits.into_iter().map(Option::flatten).collect();
        }
        let sensor = self.sensor.clone().or_else(|| has_queues.then(SensorSettings::default));
        let lanes = |key, count| in_range(key, count, 1, 64).map(|count| count as usize);
        Ok(Design {
            vcs,
            input_speedup: lanes("input_speedup", self.input_speedup)?.min(vcs),
            output_speedup: lanes("output_speedup", self.output_speedup)?,
            access,
            routing,
            vc_allocation,
            switch_allocation,
            crossbar,
            pipelined: self.pipelined,
            credit_delay,
            turnaround,
            wait_for_tail_credit: self.wait_for_tail_credit,
            vc_busy_when_full: self.vc_busy_when_full,
            speculative: self.speculative,
            store_and_forward: self.store_and_forward,
            records_winners: switch_matching.arbiter.may_take_notes()
                || network.pace.switching == Switching::WinnerTakeAll,
            vc_matching,
            switch_matching,
            warnings: damq::warnings(&buffers, network),
            buffers,
            link_fifos,
            queues,
            gauge: sensor.map(|sensor| sensor.gauge(network, vcs)).transpose()?,
            radix: network.topology.radix() as usize,
        })
    }

    /// For the VCs and for the crossbar.
    fn matchings(&self) -> Result<[Matching; 2], ConfigError> {
        let arbiter: Arc<dyn Arbiter> =
            self.arbiter.build().map_err(|e| e.within("arbiter"))?.into();
        let vc_arbiter = match &self.vc_arbiter {
            Some(own) => own.build().map_err(|e| e.within("vc_arbiter"))?.into(),
            None => arbiter.clone(),
        };
        let matching = |key, allocator: &Chosen<dyn AllocatorModel>, arbiter| {
            let allocator = allocator.build().map_err(|e| e.within(key));
            allocator.map(|allocator| Matching {
                sees_all: allocator.has_state(),
                allocator,
                arbiter,
            })
        };
        Ok([
            matching("vc_allocator", &self.vc_allocator, vc_arbiter)?,
            matching("switch_allocator", &self.switch_allocator, arbiter)?,
        ])
    }
}
