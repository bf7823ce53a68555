//! The tiled switch's settings, and their checks.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::design::{CORE_STAGES, Design, PortDesign};
use super::shape::Shape;
use super::stash::StashSettings;
use crate::buffer::BufferShape;
use crate::ids::MAX_VCS;
use crate::network::Network;
use crate::settings::{ConfigError, PerLink, Size};
use crate::switch::damq::CAN_DEADLOCK;
use crate::switch::{Demands, SwitchDesign, SwitchModel, core_cycles, most_vcs};
use crate::units::Units;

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
        let vcs = most_vcs(network) as u32;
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
        let routing = core_cycles("routing_cycles", self.routing_cycles, 0, network)?;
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

        let least = network.least_room();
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
            let mut buffer =
                BufferShape::shared(flits, reserved.unwrap_or(brisk), link, network.least_room())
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
            row_buffer: units.at_least("row_buffer", &self.row_buffer, units.packet_flits)?,
            column_buffer: units.at_least(
                "column_buffer",
                &self.column_buffer,
                units.packet_flits,
            )?,
            ports: (0..sizes.len()).map(port).collect::<Result<_, ConfigError>>()?,
            stash,
            turnaround,
            warnings,
        }))
    }
}
