//! The sizes of a port's buffers, and their division between its VCs.

use std::borrow::Cow;

use flitwise_engine::Ticks;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use super::damq::DamqSettings;
use crate::buffer::BufferShape;
use crate::link::LinkSpec;
use crate::network::Network;
use crate::settings::{ConfigError, PerLink, Size};
use crate::units::Units;

/// What each VC of an infinite buffer holds: more than fits in memory on all but a few ports.
const INFINITE: u32 = 1 << 24;

/// A size, or `"infinite"`, which is 16,777,216 flits for each VC.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Capacity {
    Infinite,
    #[serde(untagged)]
    Finite(Size),
}

impl Capacity {
    /// Its flits, unless it is infinite.
    pub(super) fn flits(&self, units: Units) -> Result<Option<u32>, ConfigError> {
        match self {
            Self::Infinite => Ok(None),
            Self::Finite(size) => units.at_least("", size, 1).map(Some),
        }
    }
}

impl<'de> Deserialize<'de> for Capacity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            infinite if infinite == "infinite" => Ok(Self::Infinite),
            size => Size::deserialize(size).map(Self::Finite).map_err(de::Error::custom),
        }
    }
}

impl JsonSchema for Capacity {
    fn schema_name() -> Cow<'static, str> {
        "infinite or a size".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Size>(), { "const": "infinite" }] })
    }
}

/// What a switch needs of its buffers.
#[derive(Clone, Copy)]
pub(super) struct Sizing<'a> {
    pub(super) network: &'a Network,
    /// What a credit's round trip takes beyond its link.
    pub(super) turnaround: Ticks,
    /// Why each VC must hold a whole packet, if it must.
    pub(super) whole_packets: Option<&'static str>,
}

impl Sizing<'_> {
    /// The input buffers, by link kind.
    pub(super) fn inputs(
        self,
        setting: Option<&PerLink<Size>>,
        damq: Option<&DamqSettings>,
    ) -> Result<Vec<BufferShape>, ConfigError> {
        const KEY: &str = "input_buffer";
        let Network { units, topology, links, .. } = self.network;
        let given =
            PerLink::resolve(setting, KEY, topology.link_kinds(), |it| units.buffer_flits(it))?;
        let least = if self.whole_packets.is_some() { units.packet_flits } else { 0 };
        let shape = |(link, given): (&LinkSpec, Option<u32>)| {
            let flits = given.unwrap_or_else(|| self.ample(link));
            match damq.map_or(Ok(None), |damq| damq.shape(flits, least, link, self.network))? {
                Some(shared) => Ok(shared),
                None => self.partition(flits, link).map_err(|error| error.within(KEY)),
            }
        };
        links.iter().zip(given).map(shape).collect()
    }

    /// The output buffers, by link kind. Those that the setting leaves open get the `default`.
    pub(super) fn outputs(
        self,
        setting: Option<&PerLink<Capacity>>,
        default: impl Fn(&LinkSpec) -> Option<u32>,
    ) -> Result<Vec<BufferShape>, ConfigError> {
        const KEY: &str = "output_buffer";
        let Network { units, topology, links, .. } = self.network;
        let given = PerLink::resolve(setting, KEY, topology.link_kinds(), |it| it.flits(*units))?;
        let shape = |(link, given): (&LinkSpec, Option<_>)| {
            let flits = given.unwrap_or_else(|| default(link)).unwrap_or(link.vcs * INFINITE);
            self.partition(flits, link).map_err(|error| error.within(KEY))
        };
        links.iter().zip(given).map(shape).collect()
    }

    /// Flits that give each VC its link's credit round trip and two packets.
    pub(super) fn ample(self, link: &LinkSpec) -> u32 {
        link.vcs * (link.round_trip_flits(self.turnaround) + 2 * self.network.units.packet_flits)
    }

    fn partition(self, flits: u32, link: &LinkSpec) -> Result<BufferShape, ConfigError> {
        let (name, vcs, packet) = (link.name, link.vcs, self.network.units.packet_flits);
        match self.whole_packets {
            Some(why) if flits < vcs * packet => Err(ConfigError::new(
                "",
                format!(
                    "the buffer on {name} links is too small: it holds {flits} flits, and needs \
                     {vcs} × {packet} for its VCs, as {why}"
                ),
                format!("give it at least {} flits", vcs * packet),
            )),
            _ => BufferShape::partitioned(flits, link, self.network.least_room()),
        }
    }
}

/// Why an input VC must hold a whole packet, if it must.
pub(super) fn stored_whole(store_and_forward: bool) -> Option<&'static str> {
    store_and_forward.then_some("`store_and_forward` waits for a whole packet")
}

/// The flits of an output buffer that count as memory, which an infinite one's do not.
pub(super) fn memory(buffer: &BufferShape) -> u64 {
    if buffer.reserved == INFINITE { 0 } else { buffer.capacity().into() }
}
