//! The tiled switch's settings, and what follows from them.

use std::sync::Arc;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Tiled;
use super::inner_buffers::{InnerBuffer, Reader};
use super::input::InputLane;
use super::output::Output;
use super::shape::Shape;
use super::stash::{StashDesign, StashSettings};
use super::tile::TileOutput;
use crate::buffer::{BufferShape, Queue};
use crate::ids::{LinkKind, MAX_VCS};
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::settings::{ConfigError, PerLink, Size, in_range};
use crate::site::{Chassis, Site};
use crate::switch::damq::CAN_DEADLOCK;
use crate::switch::{Demands, SwitchDesign, SwitchModel};
use crate::units::Units;

/// The row bus, the tile's crossbar and the multiplexer.
const CORE_STAGES: u64 = 3;

/// A grid of small crossbars, fed by row buses and emptied through column multiplexers, with
/// shared input and output buffers on every port; optionally with a stash.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Rows of tiles, a divisor of the radix. By default the one nearest below its square root.
    rows: Option<u32>,
    /// Columns of tiles, likewise.
    columns: Option<u32>,
    /// How much faster its core's clock is than the fastest link's.
    speedup: f64,
    /// Core cycles from a flit's arrival until it can ask for the row bus.
    routing_cycles: u32,
    /// Each port's input buffer, which its VCs share. By default the longest link's round trip,
    /// and two packets for each VC.
    input_buffer: Option<PerLink<Size>>,
    /// Each port's output buffer, which holds a flit until the link has acknowledged it. The
    /// default is that of the input buffer.
    output_buffer: Option<PerLink<Size>>,
    /// Each VC's buffer at a tile's input.
    row_buffer: Size,
    /// Each VC's buffer at the end of a column channel.
    column_buffer: Size,
    /// The part of a port's buffer that each VC has to itself. By default half a packet, if that
    /// leaves half of the buffer shared. With less than a flit, or a packet under `packet`
    /// switching, the network can deadlock.
    reserved: Option<Size>,
    /// Who may use the rest of a port's buffer.
    sharing: Sharing,
    /// The stash, if there is one.
    stash: Option<StashSettings>,
}

/// Who may use the shared part of a port's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sharing {
    /// The VCs by which traffic enters the network leave one round trip of it to the later ones.
    Headroom,
    /// Any VC may take all of it. Under long overload, throughput can then collapse.
    Plain,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rows: None,
            columns: None,
            speedup: 1.0,
            routing_cycles: 1,
            input_buffer: None,
            output_buffer: None,
            row_buffer: Size::literal("4 packets"),
            column_buffer: Size::literal("4 packets"),
            reserved: None,
            sharing: Sharing::Headroom,
            stash: None,
        }
    }
}

crate::register!(dyn SwitchModel, "tiled", Settings);

/// The normal parts of a port's buffers.
pub(super) struct PortDesign {
    pub(super) input_buffer: BufferShape,
    pub(super) output_buffer: BufferShape,
    whole_flits: u32,
}

pub(super) struct Design {
    pub(super) shape: Shape,
    pub(super) routing: Ticks,
    pub(super) row_buffer: u32,
    pub(super) column_buffer: u32,
    /// By link kind.
    pub(super) ports: Vec<PortDesign>,
    pub(super) stash: Option<StashDesign>,
    turnaround: Ticks,
    warnings: Vec<String>,
}

impl Design {
    pub(super) fn is_banked(&self) -> bool {
        self.stash.as_ref().is_some_and(|stash| stash.is_banked)
    }
}

impl Settings {
    fn shape(&self, network: &Network) -> Result<Shape, ConfigError> {
        let radix = network.topology.radix();
        let divisors = || (1..=radix).filter(|&divisor| radix.is_multiple_of(divisor));
        let side = |key: &str, given: Option<u32>| match given {
            None => {
                Ok(divisors().take_while(|divisor| divisor * divisor <= radix).last().unwrap_or(1)
                    as usize)
            }
            Some(count) if divisors().any(|divisor| divisor == count) => Ok(count as usize),
            Some(count) => {
                let choices: Vec<_> = divisors().map(|divisor| divisor.to_string()).collect();
                let problem = format!(
                    "{count} {key} of tiles do not fit the radix: they cannot share {radix} ports evenly"
                );
                Err(ConfigError::new(key, problem, format!("use one of {}", choices.join(", "))))
            }
        };
        let vcs = network.links.iter().map(|link| link.vcs).max().unwrap_or(1);
        if vcs > MAX_VCS - 2 {
            let problem =
                format!("{vcs} VCs leave the tiled switch no room for its two internal ones");
            return Err(ConfigError::new(
                ".network.vcs",
                problem,
                format!("use at most {}", MAX_VCS - 2),
            ));
        }
        Ok(Shape::new(
            radix as usize,
            side("rows", self.rows)?,
            side("columns", self.columns)?,
            vcs as usize,
        ))
    }

    /// The whole input and output buffer of each kind of port.
    fn buffer_sizes(&self, network: &Network, default: u32) -> Result<Vec<[u32; 2]>, ConfigError> {
        let kinds = network.topology.link_kinds();
        let sizes = |setting: &Option<_>, key| {
            PerLink::resolve(setting.as_ref(), key, kinds, |size| network.units.buffer_flits(size))
        };
        let sizes = sizes(&self.input_buffer, "input_buffer")?
            .into_iter()
            .zip(sizes(&self.output_buffer, "output_buffer")?);
        Ok(sizes
            .map(|(input, output)| [input, output].map(|flits| flits.unwrap_or(default)))
            .collect())
    }
}

fn inner_buffer(key: &str, size: &Size, units: &Units) -> Result<u32, ConfigError> {
    match units.buffer_flits(size).map_err(|error| error.within(key))? {
        flits if flits >= units.packet_flits => Ok(flits),
        _ => Err(ConfigError::new(
            key,
            format!("{size} is smaller than a packet, which must fit whole"),
            "use at least \"1 packet\"",
        )),
    }
}

impl SwitchModel for Settings {
    fn speedup(&self) -> f64 {
        self.speedup
    }

    /// A port's queue passes this only when the column buffers of a VC in four rows are full.
    fn ordinary_queue(&self, units: Units) -> u32 {
        4 * units.buffer_flits(&self.column_buffer).unwrap_or(0)
    }

    fn demands(&self) -> Demands {
        let needs = self.stash.as_ref().map(StashSettings::needs).unwrap_or_default();
        Demands {
            retransmits: needs.custody,
            speculative_vcs: needs.speculative_vcs,
            combines: needs.collectives,
            ..Demands::default()
        }
    }

    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError> {
        let (shape, units) = (self.shape(network)?, &network.units);
        let routing = network.pace.core.period()
            * in_range("routing_cycles", self.routing_cycles, 0, 100_000)?.into();
        let turnaround = routing + network.pace.core.period() * (CORE_STAGES + 1);
        let longest =
            network.links.iter().map(|link| link.round_trip_flits(turnaround)).max().unwrap_or(0);
        let sizes =
            self.buffer_sizes(network, longest + 2 * shape.vcs as u32 * units.packet_flits)?;
        let stash =
            self.stash.as_ref().map(|stash| stash.design(&sizes, turnaround, network)).transpose();
        let stash = stash.map_err(|error| error.within("stash"))?.flatten();
        let reserved = self.reserved.as_ref().map(|size| units.buffer_flits(size)).transpose();
        let reserved = reserved.map_err(|error| error.within("reserved"))?;

        let least = network.pace.switching.least_room(units.packet_flits);
        let normal_part = |kind: usize, side: usize| {
            let (link, key) = (&network.links[kind], ["input_buffer", "output_buffer"][side]);
            let lent = stash.as_ref().map_or(0, |stash| stash.lent_flits[kind][side]);
            let flits = sizes[kind][side] - lent;
            if lent > 0 && flits < units.packet_flits {
                let (name, packet) = (link.name, units.packet_flits);
                let problem = format!(
                    "this leaves {name} ports {flits} flits of their {key}, too few for a packet of {packet}"
                );
                return Err(ConfigError::new(
                    "stash.share",
                    problem,
                    "lower it, set it to \"auto\", or enlarge the buffers",
                ));
            }
            // A packet that must creep through its VC's own room blocks the next switch meanwhile.
            let brisk = (units.packet_flits / 2).min(flits / (2 * link.vcs)).max(least);
            let mut buffer = BufferShape::shared(flits, reserved.unwrap_or(brisk), link, network)
                .map_err(|mut error| {
                if lent > 0 {
                    error.fix += " beside the stash's part, or lower the stash's share";
                }
                error.within(key)
            })?;
            if self.sharing == Sharing::Headroom
                && !link.entry_vcs.is_empty()
                && buffer.reserved >= least
            {
                buffer.headroom = link.round_trip_flits(turnaround).min(buffer.shared / 2);
            }
            Ok::<_, ConfigError>(buffer)
        };
        let port = |kind: usize| {
            let whole_flits = sizes[kind][0] + sizes[kind][1];
            Ok(PortDesign {
                input_buffer: normal_part(kind, 0)?,
                output_buffer: normal_part(kind, 1)?,
                whole_flits,
            })
        };
        let mut warnings =
            stash.as_ref().map_or(Vec::new(), |stash| stash.warnings(&sizes, turnaround, network));
        if reserved.is_some_and(|flits| flits < least) {
            warnings.push(CAN_DEADLOCK.into());
        }
        Ok(Arc::new(Design {
            shape,
            routing,
            row_buffer: inner_buffer("row_buffer", &self.row_buffer, units)?,
            column_buffer: inner_buffer("column_buffer", &self.column_buffer, units)?,
            ports: (0..sizes.len()).map(port).collect::<Result<_, ConfigError>>()?,
            stash,
            turnaround,
            warnings,
        }))
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let switch = Tiled::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.ports[kind.index()].input_buffer
    }

    fn depth(&self, kind: LinkKind) -> u32 {
        let port = &self.ports[kind.index()];
        port.input_buffer.depth().min(port.output_buffer.depth())
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        let usable = self.stash.as_ref().map_or(0, |stash| stash.usable_flits[kind.index()]);
        (self.ports[kind.index()].whole_flits.into(), usable.into())
    }

    fn page_flits(&self) -> u32 {
        self.stash.as_ref().map_or(1, |stash| stash.page)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let (core, mut free_at) = (network.pace.core, [Ticks::ZERO; CORE_STAGES as usize]);
        let mut link_free_at = Ticks::ZERO;
        for train in trains {
            let mut passage = train.delayed(self.routing);
            for stage_free_at in &mut free_at {
                let start = core.ceil(passage.first).max(*stage_free_at);
                passage = Passage::through_stage(core, start, passage.flits, passage.last);
                *stage_free_at = passage.last;
            }
            let departure = output.departure(passage, link_free_at);
            link_free_at = departure.last + output.clock.period();
            *train = departure.delayed(output.flight());
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    fn longest_pause(&self) -> Ticks {
        self.turnaround
            + self.stash.as_ref().map_or(Ticks::ZERO, |stash| {
                (stash.side_band_latency + stash.side_band_interval) * 2
            })
    }

    fn state_bytes(&self) -> u64 {
        let Shape { radix, rows, columns, .. } = self.shape;
        let lane = size_of::<InputLane>()
            + (radix + 1) * size_of::<Queue>()
            + (rows + columns) * size_of::<InnerBuffer>();
        let wheel = rows * 8;
        let paths = rows * size_of::<TileOutput>() + (columns + 2) * size_of::<Reader>();
        (radix * (self.shape.lanes() * lane + paths + wheel + size_of::<Output>() + 100)) as u64
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
