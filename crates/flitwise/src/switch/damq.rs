//! Input buffers whose VCs share a part: dynamically allocated multi-queues (Tamir and Frazier, 1988).

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::core_cycles;
use crate::buffer::BufferShape;
use crate::link::LinkSpec;
use crate::network::Network;
use crate::settings::{ConfigError, PerLink, Size, in_range};

pub(super) const CAN_DEADLOCK: &str =
    "with so little of a shared buffer reserved for each VC, the network can deadlock";

/// Lets the VCs of an input buffer share a part of it. A VC fills its own room first.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct DamqSettings {
    /// The part of the buffer that is divided between its VCs, or the size that each has to itself.
    /// Kinds of link that are left out share nothing. With less for each than a flit, or a packet
    /// under `packet` switching, the network can deadlock.
    private: PerLink<Private>,
    /// What following the lists' pointers adds to the way through every input.
    #[serde(default)]
    access_cycles: u32,
}

/// A part from 0 to 1, or a size.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
enum Private {
    Part(f64),
    ForEachVc(Size),
}

impl<'de> Deserialize<'de> for Private {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.as_f64() {
            Some(part) => Ok(Self::Part(part)),
            None => Size::deserialize(value).map(Self::ForEachVc).map_err(de::Error::custom),
        }
    }
}

impl DamqSettings {
    /// The time that it adds to an input, if there is a `damq`.
    pub(super) fn access(damq: Option<&Self>, network: &Network) -> Result<Ticks, ConfigError> {
        core_cycles("damq.access_cycles", damq.map_or(0, |it| it.access_cycles), 0, network)
    }

    /// The buffer of a kind of link, unless it shares nothing. Each VC must have the `least`.
    pub(super) fn shape(
        &self,
        flits: u32,
        least: u32,
        link: &LinkSpec,
        network: &Network,
    ) -> Result<Option<BufferShape>, ConfigError> {
        const KEY: &str = "damq.private";
        let (name, vcs) = (link.name, link.vcs);
        let reserved = |private: &Private| match private {
            Private::Part(part) => {
                let part = in_range("", *part, 0.0, 1.0)?;
                // Decimal parts are not exact in binary.
                Ok((part * f64::from(flits) / f64::from(vcs) + 1e-6) as u32)
            }
            Private::ForEachVc(size) => network.units.buffer_flits(size),
        };
        let by_kind =
            PerLink::resolve(Some(&self.private), KEY, network.topology.link_kinds(), reserved)?;
        let Some(reserved) = by_kind[link.kind.index()] else { return Ok(None) };
        if reserved > flits / vcs {
            let problem = format!(
                "{vcs} VCs with {reserved} private flits each exceed the {flits} of the buffer on {name} links"
            );
            let fix = format!("use at most \"{} flits\", or enlarge `input_buffer`", flits / vcs);
            return Err(ConfigError::new(KEY, problem, fix));
        } else if reserved < least {
            let problem = format!(
                "a VC on {name} links has {reserved} private flits, and must store a packet whole"
            );
            return Err(ConfigError::new(
                KEY,
                problem,
                format!("give each at least \"{least} flits\""),
            ));
        }
        let shape = BufferShape::shared(flits, reserved, link, network.least_room());
        shape.map(Some).map_err(|error| error.within("input_buffer"))
    }
}

/// The risks of these input buffers, by link kind.
pub(super) fn warnings(buffers: &[BufferShape], network: &Network) -> Vec<String> {
    let packet = network.units.packet_flits;
    let falls_short = |buffer: &BufferShape, flits| buffer.vcs > 1 && buffer.reserved < flits;
    let can_deadlock =
        buffers.iter().any(|it| falls_short(it, network.pace.switching.least_room(packet)));
    let needs_sure_room = network.router.selection.is_some() && !network.router.picks_vcs_late;
    let is_rigid = needs_sure_room && buffers[1..].iter().any(|it| falls_short(it, packet));
    let rigid = "where a VC has less than a packet to itself, no packet is sure of room: \
        each takes the highest VC that it may, and no opportunistic hop";
    let warnings = [(can_deadlock, CAN_DEADLOCK), (is_rigid, rigid)];
    warnings.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
}
