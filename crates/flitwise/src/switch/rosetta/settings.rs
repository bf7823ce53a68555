//! Rosetta's settings, and their checks.

use std::sync::Arc;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::design::{Design, PORTS, PortDesign};
use crate::buffer::BufferShape;
use crate::link::LinkSpec;
use crate::network::Network;
use crate::settings::{ConfigError, PerLink, Size, SizeUnit, Time};
use crate::switch::{Demands, SwitchDesign, SwitchModel, most_vcs, needs_whole_packets};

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
            _ => {
                u64::from(units.at_least("data_path", &self.data_path, 1)?)
                    * u64::from(units.flit_bytes)
            }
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
            buffer: BufferShape::shared(flits, reserved, link, network.least_room())?,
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
