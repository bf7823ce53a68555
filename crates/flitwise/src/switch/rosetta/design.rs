//! Rosetta's settings, and what follows from them.

use std::sync::Arc;

use flitwise_engine::{Clock, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Input, Output, Requests, Rosetta};
use crate::buffer::BufferShape;
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::packet::Packet;
use crate::settings::{ConfigError, PerLink, Size, SizeUnit, Time};
use crate::site::{Chassis, Site};
use crate::switch::{Demands, SwitchDesign, SwitchModel, most_vcs, needs_whole_packets};

pub(super) const PORTS: usize = 64;
pub(super) const ROWS: usize = 4;
pub(super) const COLUMNS: usize = 8;
const USUAL_BUFFER_BYTES: u32 = 256 << 10;
const LONGEST_LATENCY_NS: f64 = 1e6;
/// The most cycles of the fastest link that a packet may take to cross, so that its times fit a train.
const LONGEST_CROSSING: u64 = 1 << 22;

/// Slingshot's switch: 64 ports on 4 × 8 tiles, with virtual output queues in its input buffers, a
/// request and a grant before each packet, and traffic classes. It needs `packet` switching.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// From a head's arrival until it leaves an idle switch, its request and grant included. An
    /// acknowledgement takes as long.
    latency: Time,
    /// What an input's row bus carries in each `data_cycle`.
    data_path: Size,
    /// The period of that bus.
    data_cycle: Time,
    /// Each port's input buffer. By default 256 KiB, or more if its VCs and classes need it.
    input_buffer: Option<PerLink<Size>>,
    /// The part of it that each VC has to itself; the rest is shared. By default the VCs divide half
    /// of it, and each has at least a packet.
    reserved: Option<Size>,
    /// How much an output may have granted and not yet sent, when it grants the next packet. More
    /// hides busy row buses, and delays urgent classes.
    output_buffer: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            latency: Time::literal("350 ns"),
            data_path: Size::literal("48 B"),
            data_cycle: Time::literal("1.2 ns"),
            input_buffer: None,
            reserved: None,
            output_buffer: Size::literal("1 packet"),
        }
    }
}

crate::register!(dyn SwitchModel, "rosetta", Settings);

/// What the ports of one kind of link have.
pub(super) struct PortDesign {
    pub(super) buffer: BufferShape,
    /// By class: its part of the shared room, and the backlog above which a lossy one drops.
    pub(super) reserves: Box<[u32]>,
    pub(super) drops_above: Box<[u32]>,
    /// The VCs of each class.
    pub(super) vcs_each: u32,
    /// What an acknowledgement takes for such a link and the switch beyond it.
    ack_delay: Ticks,
}

pub(super) struct Design {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    /// From a head's arrival until its output may grant it.
    pub(super) pipeline: Ticks,
    /// From a grant until the head has crossed the row bus.
    pub(super) first_word: Ticks,
    pub(super) output_buffer: u32,
    /// By link kind.
    pub(super) ports: Vec<PortDesign>,
    /// By a packet's flits, the core cycles for which it holds its row bus.
    crossing_cycles: Vec<u32>,
    longest_pause: Ticks,
    radix: usize,
    warnings: Vec<String>,
}

impl Settings {
    fn fit(network: &Network) -> Result<(), ConfigError> {
        let topology = &network.topology;
        if topology.radix() as usize > PORTS {
            let facts = topology.facts();
            let ports = facts.iter().find(|fact| fact.0 == "ports");
            let sum = ports.map_or(topology.radix().to_string(), |fact| fact.1.clone());
            let problem =
                format!("this shape needs {sum} ports on a switch, and `rosetta` has {PORTS}");
            let fix = "give each switch fewer endpoints or links";
            return Err(ConfigError::new(".network.topology", problem, fix));
        }
        needs_whole_packets("rosetta", network)?;
        if network.router.selection.is_some() {
            let problem =
                "the switch `rosetta` gives a packet its VC on arrival, before room is sure";
            return Err(ConfigError::new(".network.vc_policy", problem, "use \"fixed_order\""));
        }
        Ok(())
    }

    fn crossing_cycles(&self, network: &Network) -> Result<Vec<u32>, ConfigError> {
        let (units, core) = (&network.units, network.pace.core.period());
        let width = match self.data_path.unit {
            SizeUnit::Bytes => {
                units.message_bytes(&self.data_path).map_err(|e| e.within("data_path"))?
            }
            _ => u64::from(units.at_least("data_path", &self.data_path, 1)? * units.flit_bytes),
        };
        let period = units.exact_ticks(&self.data_cycle) / core.0 as f64;
        let cycles = |flits: u32| {
            let words = u64::from(flits * units.flit_bytes).div_ceil(width);
            (words as f64 * period - 1e-9).ceil().max(1.0)
        };
        if cycles(units.packet_flits) > LONGEST_CROSSING as f64 {
            let problem =
                format!("{} is too long for a data path of {}", self.data_cycle, self.data_path);
            return Err(ConfigError::new("data_cycle", problem, "shorten it, or widen data_path"));
        }
        Ok((0..=units.packet_flits).map(|flits| cycles(flits) as u32).collect())
    }

    fn port(
        &self,
        link: &LinkSpec,
        given: Option<u32>,
        pipeline: Ticks,
        network: &Network,
    ) -> Result<PortDesign, ConfigError> {
        let (units, classes) = (&network.units, network.traffic.all());
        let (packet, round_trip) = (units.packet_flits, link.round_trip_flits(pipeline));
        let usual = |minimum: f64| (f64::from(round_trip + packet) * minimum).ceil() as u32;
        let reserves: Box<[u32]> =
            classes.iter().map(|class| class.buffer.unwrap_or(usual(class.minimum))).collect();
        let of_classes: u32 = reserves.iter().sum();
        let reserved = self.reserved.as_ref().map(|size| units.at_least("reserved", size, packet));
        let reserved = reserved.transpose()?;
        let needed =
            u64::from(link.vcs) * u64::from(reserved.unwrap_or(packet)) + u64::from(of_classes);
        let ample = (needed + u64::from(round_trip + packet)).min(1 << 30) as u32;
        let flits = given.unwrap_or(ample.max(USUAL_BUFFER_BYTES / units.flit_bytes));
        if u64::from(flits) < needed {
            let problem = format!(
                "the buffer on {} links is too small: it holds {flits} flits, and needs {} × {} for \
                 its VCs + {of_classes} for its classes = {needed}",
                link.name,
                link.vcs,
                reserved.unwrap_or(packet)
            );
            let fix = format!("give it at least {needed} flits");
            return Err(ConfigError::new("input_buffer", problem, fix));
        }
        let reserved = reserved.unwrap_or(((flits - of_classes) / 2 / link.vcs).max(packet));
        let of_kind = network.classes.iter().filter(|class| class.kind == link.kind);
        let longest = of_kind.map(|class| network.lookahead(class)).fold(Ticks::ZERO, Ticks::max);
        Ok(PortDesign {
            buffer: BufferShape::shared(flits, reserved, link, network)?,
            drops_above: reserves.iter().map(|own| own + reserved - packet).collect(),
            reserves,
            vcs_each: link.vcs / network.traffic.count(),
            ack_delay: longest + pipeline,
        })
    }
}

impl SwitchModel for Settings {
    /// Only the row buses are faster.
    fn speedup(&self) -> f64 {
        1.0
    }

    fn demands(&self) -> Demands {
        Demands { serves_classes: true, acknowledges: true, ..Demands::default() }
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        Self::fit(network)?;
        let (units, core, kinds) =
            (&network.units, network.pace.core, network.topology.link_kinds());
        let latency = units.duration("latency", &self.latency)?;
        if units.ns(latency) > LONGEST_LATENCY_NS {
            return Err(ConfigError::new("latency", "this is over a millisecond", "lower it"));
        }
        let (crossing_cycles, packet) = (self.crossing_cycles(network)?, units.packet_flits);
        let first_word = core.period() * crossing_cycles[1].into();
        let pipeline = latency.saturating_sub(first_word);
        let sizes = PerLink::resolve(self.input_buffer.as_ref(), "input_buffer", kinds, |size| {
            units.buffer_flits(size)
        })?;
        let port = |(link, given)| self.port(link, given, pipeline, network);
        let output_buffer = units.at_least("output_buffer", &self.output_buffer, 0)?;
        let crossing = core.period() * crossing_cycles[packet as usize].into();
        let slowest =
            network.classes.iter().map(|it| it.clock.period()).fold(Ticks::ZERO, Ticks::max);
        let is_narrow = crossing_cycles[packet as usize] > packet;
        let narrow = "a row bus of `rosetta` is slower than the fastest link: widen data_path";
        Ok(Arc::new(Design {
            vcs: most_vcs(network),
            pipeline,
            first_word,
            output_buffer,
            ports: network.links.iter().zip(sizes).map(port).collect::<Result<_, _>>()?,
            crossing_cycles,
            longest_pause: pipeline + crossing + slowest * (output_buffer + packet).into(),
            radix: network.topology.radix() as usize,
            warnings: is_narrow.then(|| narrow.into()).into_iter().collect(),
        }))
    }
}

impl Design {
    /// When a packet that gets its row bus at `start` has left its input's buffer.
    #[inline(always)]
    pub(super) fn crossing(
        &self,
        core: Clock,
        start: Ticks,
        flits: u16,
        last_arrival: Ticks,
    ) -> Passage {
        let unhindered = start + core.period() * self.crossing_cycles[usize::from(flits)].into();
        let last = unhindered.max(core.ceil(last_arrival) + self.first_word);
        Passage { flits, first: start + self.first_word, last }
    }

    /// What an acknowledgement takes along a packet's way so far, back to its source.
    #[inline]
    pub(super) fn way_back(&self, packet: &Packet, network: &Network) -> Ticks {
        let links = |kind| packet.trail.links(LinkKind(kind), network.trail_layout);
        let ports = (0..).zip(&self.ports).skip(1);
        ports.fold(self.ports[0].ack_delay, |sum, (kind, port)| sum + port.ack_delay * links(kind))
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let switch = Rosetta::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.ports[kind.index()].buffer
    }

    fn class_reserves(&self, kind: LinkKind) -> &[u32] {
        &self.ports[kind.index()].reserves
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        (u64::from(self.input_buffer(kind).capacity()) + u64::from(self.output_buffer), 0)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;
        for train in trains {
            let Passage { flits, first, last } = train.delayed(self.pipeline);
            let crossed = self.crossing(core, core.ceil(first), flits, last);
            *train = output.departure(crossed, Ticks::ZERO).delayed(output.latency);
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.pipeline
    }

    fn longest_pause(&self) -> Ticks {
        self.longest_pause
    }

    fn state_bytes(&self) -> u64 {
        let news = self.radix * size_of::<Ticks>();
        let port =
            size_of::<Input>() + size_of::<Output>() + self.vcs * size_of::<Requests>() + news;
        (self.radix * port) as u64
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
