//! The router's settings, and what follows from them.

use std::sync::Arc;

use flitwise_engine::{Clock, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::output::Output;
use super::{CutThrough, Input, Lane};
use crate::buffer::BufferShape;
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::{Network, Pace};
use crate::settings::{ConfigError, PerLink, Size, in_range};
use crate::site::{Chassis, Site};
use crate::switch::buffers::Sizing;
use crate::switch::damq::{self, DamqSettings};
use crate::switch::gauge::{Gauge, SensorSettings};
use crate::switch::{
    Demands, SwitchDesign, SwitchModel, core_cycles, most_vcs, needs_whole_packets,
};
use crate::vc::Selection;

const USUAL_OUTPUT_PACKETS: u32 = 4;

/// A combined input-output buffered router for `packet` switching, as in FOGSim. A packet crosses
/// only with room in its output's FIFO and in the next switch, and takes its VC as it does.
/// Settings that end in `_cycles` count cycles of the fastest link.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The input buffer of each port, divided evenly between its VCs. By default each VC gets its
    /// link's credit round trip and two packets.
    input_buffer: Option<PerLink<Size>>,
    damq: Option<DamqSettings>,
    /// The FIFO before each link, which its VCs share. Before an endpoint, requests and replies
    /// have one each. By default four packets.
    output_buffer: Option<PerLink<Size>>,
    /// How much faster the crossbar is than the fastest link. It is allocated once in each cycle.
    speedup: f64,
    /// The time from a grant until the packet can leave.
    pipeline_cycles: u32,
    /// Rounds of the input-first separable allocator.
    iterations: u32,
    /// Whether packets in transit win an output over those from endpoints.
    transit_first: bool,
    sensor: SensorSettings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            input_buffer: None,
            damq: None,
            output_buffer: None,
            speedup: 1.0,
            pipeline_cycles: 5,
            iterations: 2,
            transit_first: false,
            sensor: SensorSettings::default(),
        }
    }
}

crate::register!(dyn SwitchModel, "cut_through", Settings);

pub(super) struct Design {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    pub(super) access: Ticks,
    pub(super) pipeline: Ticks,
    pub(super) iterations: u32,
    /// An adaptive routing looks at a packet that waits to be injected once in a packet's time.
    pub(super) reviews: Clock,
    pub(super) selection: Selection,
    pub(super) gauge: Gauge,
    transit_first: bool,
    /// By a packet's flits, the cycles for which it holds the crossbar.
    crossing_cycles: Vec<u16>,
    /// Both by link kind.
    buffers: Vec<BufferShape>,
    fifos: Vec<u32>,
    /// One for each class of packets.
    consumption_buffers: u32,
    turnaround: Ticks,
    /// The longest that an output's buffers take to empty.
    drain: Ticks,
    radix: usize,
    warnings: Vec<String>,
}

impl SwitchModel for Settings {
    /// Only the crossbar is faster.
    fn speedup(&self) -> f64 {
        1.0
    }

    fn demands(&self) -> Demands {
        Demands { picks_vcs_late: true, ..self.sensor.demands() }
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        needs_whole_packets("cut_through", network)?;
        let (units, speedup) = (network.units, in_range("speedup", self.speedup, 1.0, 16.0)?);
        let pipeline = core_cycles("pipeline_cycles", self.pipeline_cycles, 1, network)?;
        let access = DamqSettings::access(self.damq.as_ref(), network)?;
        let (vcs, turnaround) = (most_vcs(network), access + pipeline);
        let sizing = Sizing { network, turnaround, whole_packets: None };
        let buffers = sizing.inputs(self.input_buffer.as_ref(), self.damq.as_ref())?;
        let (setting, kinds) = (self.output_buffer.as_ref(), network.topology.link_kinds());
        let fifos = PerLink::resolve(setting, "output_buffer", kinds, |size| {
            units.at_least("", size, units.packet_flits)
        })?;
        let usual = USUAL_OUTPUT_PACKETS * units.packet_flits;
        let fifos: Vec<_> = fifos.into_iter().map(|flits| flits.unwrap_or(usual)).collect();
        let drain = |link: &LinkSpec| link.clock.period() * (2 * fifos[link.kind.index()]).into();
        let cycles = |flits| (f64::from(flits) / speedup).ceil() as u16;
        Ok(Arc::new(Design {
            vcs,
            access,
            pipeline,
            iterations: in_range("iterations", self.iterations, 1, 64)?,
            reviews: Clock::new(network.pace.core.period() * units.packet_flits.into()),
            selection: network.router.selection.unwrap_or_default(),
            gauge: self.sensor.of_credits()?.gauge(network, vcs)?,
            transit_first: self.transit_first,
            crossing_cycles: (0..=units.packet_flits).map(cycles).collect(),
            warnings: damq::warnings(&buffers, network),
            buffers,
            drain: network.classes.iter().map(drain).max().unwrap_or_default(),
            fifos,
            consumption_buffers: 1 + u32::from(network.vcs.keeps_replies_apart()),
            turnaround,
            radix: network.topology.radix() as usize,
        }))
    }
}

impl Design {
    /// Whether the packets from a kind of link give way to others.
    pub(super) fn yields(&self, kind: Option<LinkKind>) -> bool {
        self.transit_first && kind == Some(LinkKind::ENDPOINT)
    }

    /// The buffer in which an output's grants take room, and its FIFO if that is another.
    pub(super) fn output(&self, kind: LinkKind) -> (BufferShape, Option<u32>) {
        let (buffer, fifo) = (self.buffers[kind.index()], self.fifos[kind.index()]);
        match kind {
            LinkKind::ENDPOINT => {
                (BufferShape { vcs: buffer.vcs, reserved: fifo, ..BufferShape::default() }, None)
            }
            _ => (buffer, Some(fifo)),
        }
    }

    /// When a packet that is granted the crossbar at `start` has crossed it.
    #[inline(always)]
    pub(super) fn crossing(
        &self,
        core: Clock,
        start: Ticks,
        flits: u16,
        last_arrival: Ticks,
    ) -> Passage {
        let cycles = self.crossing_cycles[usize::from(flits)];
        Passage { flits, ..Passage::through_stage(core, start, cycles, last_arrival) }
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        if network.pace == Pace::LOCKSTEP_PACKETS && !chassis.wheel.is_sleepless() {
            let switch = CutThrough::<true>::new(self, network, &mut chassis);
            return Site::new(network, chassis, switch);
        }
        let switch = CutThrough::<false>::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.buffers[kind.index()]
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        let fifos = if kind == LinkKind::ENDPOINT { self.consumption_buffers } else { 1 };
        (
            u64::from(self.input_buffer(kind).capacity())
                + u64::from(fifos * self.fifos[kind.index()]),
            0,
        )
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;
        for train in trains {
            let Passage { flits, first, last } = train.delayed(self.access);
            let crossed = self
                .crossing(core, core.ceil(first), flits, last)
                .delayed(self.pipeline - core.period());
            *train = output.departure(crossed, Ticks::ZERO).delayed(output.latency);
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    /// A full FIFO drains without a further event.
    fn longest_pause(&self) -> Ticks {
        self.turnaround + self.drain
    }

    fn hop_nanoseconds(&self, _: &Network) -> f64 {
        170.0
    }

    fn state_bytes(&self) -> u64 {
        (self.radix * (self.vcs * size_of::<Lane>() + size_of::<Input>() + size_of::<Output>()))
            as u64
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
