//! The switch's settings, and what follows from them.

use std::sync::Arc;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::entrance::{Door, Entrance};
use super::{InputVc, OutputQueued};
use crate::arbiter::ArbiterModel;
use crate::buffer::BufferShape;
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::settings::{Chosen, ConfigError, PerLink, Size, Time};
use crate::site::{Chassis, Site};
use crate::switch::buffers::{Capacity, Sizing, memory, stored_whole};
use crate::switch::damq::{self, DamqSettings};
use crate::switch::gauge::{Gauge, SensorSettings};
use crate::switch::output_queues::QueuesDesign;
use crate::switch::{Demands, SwitchDesign, SwitchModel, core_cycles, most_vcs};

/// An ideal switch: any number of inputs can write to an output's queues at once, so a packet
/// waits at its input only while its queue is full. Settings that end in `_cycles` count cycles
/// of its own clock.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The input buffer of each port, divided evenly between its VCs. By default each VC gets its
    /// link's credit round trip and two packets.
    input_buffer: Option<PerLink<Size>>,
    damq: Option<DamqSettings>,
    /// The queues of each output, divided evenly between its VCs. By default "infinite".
    output_buffer: Option<PerLink<Capacity>>,
    /// How much faster its clock is than the fastest link's.
    speedup: f64,
    /// The time to route a packet, which starts as it arrives. Zero stands for lookahead routing.
    routing_cycles: u32,
    /// The time from an input to an output queue, in which a packet already has its place there.
    crossbar_cycles: u32,
    /// The time to act on a credit that has arrived.
    credit_delay: Time,
    /// Whether a packet is routed only once its tail has arrived.
    store_and_forward: bool,
    /// Decides between the packets that want a place in one queue, and between a link's VCs.
    arbiter: Chosen<dyn ArbiterModel>,
    sensor: SensorSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_buffer: None,
            damq: None,
            output_buffer: None,
            speedup: 1.0,
            routing_cycles: 1,
            crossbar_cycles: 1,
            credit_delay: Time::literal("0 cycles"),
            store_and_forward: false,
            arbiter: Chosen::of_kind("round_robin"),
            sensor: SensorSettings::default(),
        }
    }
}

crate::register!(dyn SwitchModel, "output_queued", Settings);

pub(super) struct Design {
    pub(super) access: Ticks,
    pub(super) routing: Ticks,
    pub(super) crossbar: Ticks,
    pub(super) store_and_forward: bool,
    pub(super) queues: QueuesDesign,
    pub(super) gauge: Gauge,
    turnaround: Ticks,
    radix: usize,
    warnings: Vec<String>,
}

impl SwitchModel for Settings {
    fn speedup(&self) -> f64 {
        self.speedup
    }

    fn demands(&self) -> Demands {
        self.sensor.demands()
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        let routing = core_cycles("routing_cycles", self.routing_cycles, 0, network)?;
        let crossbar = core_cycles("crossbar_cycles", self.crossbar_cycles, 1, network)?;
        let credit_delay = network.units.time("credit_delay", &self.credit_delay)?;
        let access = DamqSettings::access(self.damq.as_ref(), network)?;
        let turnaround = access + routing + network.pace.core.period() + credit_delay;

        let inputs =
            Sizing { network, turnaround, whole_packets: stored_whole(self.store_and_forward) };
        let outputs = Sizing { whole_packets: Some("a packet takes its room at once"), ..inputs };
        let vcs = most_vcs(network);
        let queues = QueuesDesign {
            vcs,
            downstream: inputs.inputs(self.input_buffer.as_ref(), self.damq.as_ref())?,
            buffers: outputs.outputs(self.output_buffer.as_ref(), |_| None)?,
            credit_delay,
            arbiter: self.arbiter.build().map_err(|e| e.within("arbiter"))?.into(),
        };
        Ok(Arc::new(Design {
            warnings: damq::warnings(&queues.downstream, network),
            access,
            routing,
            crossbar,
            store_and_forward: self.store_and_forward,
            queues,
            gauge: self.sensor.gauge(network, vcs)?,
            turnaround,
            radix: network.topology.radix() as usize,
        }))
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let switch = OutputQueued::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.queues.downstream[kind.index()]
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        let input = u64::from(self.input_buffer(kind).capacity());
        (input + memory(&self.queues.buffers[kind.index()]), 0)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;
        trains.iter_mut().for_each(|train| *train = train.delayed(self.access));
        let awaited =
            if self.store_and_forward { trains[trains.len() - 1].last } else { trains[0].first };
        let mut free_at = core.ceil(awaited) + self.routing;
        for train in &mut *trains {
            let start = free_at.max(core.ceil(train.first));
            let left = Passage::through_stage(core, start, train.flits, train.last);
            free_at = left.last;
            *train = left.delayed(self.crossbar - core.period());
        }
        QueuesDesign::cross_idle(trains, output);
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    fn longest_pause(&self) -> Ticks {
        self.turnaround + self.crossbar
    }

    fn state_bytes(&self) -> u64 {
        // Besides its own state, an input VC has a bit in each wheel slot.
        let vc = size_of::<InputVc>() + 8 + size_of::<Door>();
        let port = self.queues.vcs * vc + size_of::<Entrance>() + self.queues.port_bytes();
        (self.radix * port) as u64
    }
}
