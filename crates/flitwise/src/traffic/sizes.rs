//! The sizes of messages.

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::Weights;
use crate::settings::{ConfigError, Size, SizeUnit, parse, pass_up};
use crate::units::Units;

/// One size, a list of equally likely ones, or a distribution.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum MessageSize {
    One(Size),
    List(Vec<Size>),
    Drawn(Distribution),
}

/// Sizes that are drawn: from `min` to `max`, or among `sizes`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Distribution {
    /// The least of a range, whose sizes are equally likely. They step by the smaller unit of the
    /// two ends: bytes, flits or packets.
    min: Option<Size>,
    /// The greatest of that range.
    max: Option<Size>,
    /// The sizes to choose from.
    sizes: Option<Vec<Size>>,
    /// How likely each of those is. By default all equally.
    weights: Option<Vec<f64>>,
}

impl Default for MessageSize {
    fn default() -> Self {
        Self::One(Size::literal("1 packet"))
    }
}

impl MessageSize {
    pub(crate) fn build(&self, units: &Units) -> Result<Sizes, ConfigError> {
        match self {
            Self::One(size) => Ok(Sizes::One(units.message_bytes(size)?)),
            Self::List(sizes) => Sizes::among(sizes, None, units),
            Self::Drawn(Distribution { min: None, max: None, sizes: Some(sizes), weights }) => {
                Sizes::among(sizes, weights.as_deref(), units)
            }
            Self::Drawn(Distribution {
                min: Some(min),
                max: Some(max),
                sizes: None,
                weights: None,
            }) => Sizes::between(min, max, units),
            Self::Drawn(_) => {
                let fix = "give either `min` and `max`, or `sizes` and perhaps `weights`";
                Err(ConfigError::new("", "this is neither a range nor a list", fix))
            }
        }
    }
}

/// Sizes in bytes.
#[derive(Clone, Debug)]
pub(crate) enum Sizes {
    One(u64),
    Range { first: u64, step: u64, count: u64 },
    Among(Vec<u64>, Weights),
}

impl Sizes {
    fn among(sizes: &[Size], weights: Option<&[f64]>, units: &Units) -> Result<Self, ConfigError> {
        if sizes.is_empty() {
            return Err(ConfigError::new("", "this names no size", "list one or more"));
        }
        let bytes = sizes.iter().map(|size| units.message_bytes(size)).collect::<Result<_, _>>()?;
        Ok(Self::Among(bytes, Weights::of(weights, sizes.len())?))
    }

    fn between(min: &Size, max: &Size, units: &Units) -> Result<Self, ConfigError> {
        let first = units.message_bytes(min).map_err(|error| error.within("min"))?;
        let last = units.message_bytes(max).map_err(|error| error.within("max"))?;
        let span = last.checked_sub(first).ok_or_else(|| {
            ConfigError::new("max", format!("{max} is less than {min}"), "swap `min` and `max`")
        })?;
        let unit = |size: &Size| match size.unit {
            SizeUnit::Bytes => 1,
            SizeUnit::Flits => units.flit_bytes,
            SizeUnit::Packets => units.packet_bytes(),
        };
        let step = unit(min).min(unit(max)).into();
        Ok(Self::Range { first, step, count: span / step + 1 })
    }

    #[inline]
    pub(crate) fn draw(&self, random: &mut Stream) -> u64 {
        match self {
            Self::One(bytes) => *bytes,
            Self::Range { first, step, count } => first + step * random.random_range(0..*count),
            Self::Among(bytes, weights) => bytes[weights.draw(random)],
        }
    }

    /// Flits in the message to which a typical flit belongs, or at least as many.
    pub(crate) fn typical_flits(&self, units: &Units) -> u64 {
        match self {
            Self::One(bytes) => units.flits_of(*bytes),
            Self::Range { first, step, count } => units.flits_of(first + step * (count - 1)),
            Self::Among(bytes, weights) => {
                let square =
                    |(&bytes, share): (&u64, f64)| (units.flits_of(bytes) as f64).powi(2) * share;
                let mean_square: f64 = bytes.iter().zip(weights.shares()).map(square).sum();
                (mean_square / self.mean_flits(units)).round() as u64
            }
        }
    }

    pub(crate) fn mean_flits(&self, units: &Units) -> f64 {
        let flits = |bytes| units.flits_of(bytes) as f64;
        match *self {
            Self::One(bytes) => flits(bytes),
            Self::Range { first, step, count } if !units.frame.is_bare() => {
                // An odd stride falls evenly on the bytes of a flit and of a packet.
                let sizes = (0..count).step_by((count >> 16) as usize | 1);
                let (sum, samples) = sizes.fold((0.0, 0.0), |(sum, samples), nth| {
                    (sum + flits(first + step * nth), samples + 1.0)
                });
                sum / samples
            }
            Self::Range { first, step: 1, count } => {
                // The flits of all sizes up to a number of bytes.
                let sum = |bytes: u64| {
                    let (size, bytes) = (u128::from(units.flit_bytes), u128::from(bytes));
                    let (whole, rest) = (bytes / size, bytes % size);
                    (whole + 1) * (whole * size + 2 * rest) / 2
                };
                (sum(first + count - 1) - sum(first - 1)) as f64 / count as f64
            }
            Self::Range { first, step, count } => {
                f64::midpoint(flits(first), flits(first + step * (count - 1)))
            }
            Self::Among(ref bytes, ref weights) => {
                bytes.iter().zip(weights.shares()).map(|(&bytes, share)| flits(bytes) * share).sum()
            }
        }
    }
}

impl<'de> Deserialize<'de> for MessageSize {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            table @ Value::Object(_) => parse(table).map(Self::Drawn),
            list @ Value::Array(_) => parse(list).map(Self::List),
            one => parse(one).map(Self::One),
        }
        .map_err(pass_up)
    }
}
