//! Framing: what a packet takes on the wire beyond its payload.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{ConfigError, Family, Size, SizeUnit, in_range};

const MOST_BYTES: u32 = 1 << 20;
const MOST_FRAMES: u32 = 1024;
/// Ethernet's header and checksum.
const HEADER: u32 = 14;
const CHECKSUM: u32 = 4;
/// Its preamble, and the gap between two frames.
const SPACING: u32 = 8 + 12;
const SHORTEST_ETHERNET: u32 = 64 + SPACING;

/// The settings of a kind of framing.
pub trait FramingModel: Send + Sync {
    /// Checks the settings.
    fn frame(&self) -> Result<Frame, ConfigError>;
}

impl Family for dyn FramingModel {
    const NAME: &'static str = "framing";
}

/// How payload becomes bytes on the wire.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The most bytes that a frame carries.
    pub payload: u32,
    /// What each adds to them.
    pub overhead: u32,
    /// The least that one takes.
    pub minimum: u32,
    /// How many travel as one packet.
    pub bundle: u32,
}

impl Frame {
    /// Packets of so many bytes, all of them payload.
    pub const fn bare(payload: u32) -> Self {
        Self { payload, overhead: 0, minimum: 0, bundle: 1 }
    }

    /// The payload of a full packet.
    #[inline(always)]
    pub fn packet_payload(self) -> u32 {
        self.payload * self.bundle
    }

    pub(crate) fn is_bare(self) -> bool {
        self == Self::bare(self.payload)
    }

    /// What a packet with so many `bytes` of payload takes on the wire.
    #[inline(always)]
    pub fn wire_bytes(self, bytes: u32) -> u32 {
        let one = |payload: u32| (payload + self.overhead).max(self.minimum);
        if self.bundle == 1 {
            return one(bytes);
        }
        let full = bytes.saturating_sub(1) / self.payload;
        full * one(self.payload) + one(bytes - full * self.payload)
    }
}

fn bytes(key: &str, size: &Size, least: u32) -> Result<u32, ConfigError> {
    let is_whole = size.unit == SizeUnit::Bytes && size.amount.fract() == 0.0;
    if is_whole && (f64::from(least)..=MOST_BYTES.into()).contains(&size.amount) {
        return Ok(size.amount as u32);
    }
    let fix = format!("use a whole number of bytes from \"{least} B\" to \"1 MiB\"");
    Err(ConfigError::new(key, format!("{size} is out of range"), fix))
}

/// RDMA over Converged Ethernet, version 2: 62 bytes for each frame, and no frame under Ethernet's
/// shortest.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Roce {
    /// The most that a frame carries.
    payload: Size,
}

impl Default for Roce {
    fn default() -> Self {
        Self { payload: Size::literal("4 KiB") }
    }
}

crate::register!(dyn FramingModel, "roce", Roce);

impl FramingModel for Roce {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let payload = bytes("payload", &self.payload, 1)?;
        Ok(Frame { payload, overhead: 62, minimum: SHORTEST_ETHERNET, bundle: 1 })
    }
}

/// Standard Ethernet: 38 bytes for each frame, with its preamble and gap, and at least 84 in all.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Ethernet {
    /// The most that a frame carries.
    payload: Size,
}

impl Default for Ethernet {
    fn default() -> Self {
        Self { payload: Size::literal("1500 B") }
    }
}

crate::register!(dyn FramingModel, "ethernet", Ethernet);

impl FramingModel for Ethernet {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let (payload, overhead) =
            (bytes("payload", &self.payload, 1)?, HEADER + CHECKSUM + SPACING);
        Ok(Frame { payload, overhead, minimum: SHORTEST_ETHERNET, bundle: 1 })
    }
}

/// Slingshot's enhanced Ethernet: frames from 32 bytes, with neither preamble nor gap.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Enhanced {
    /// The most that a frame carries.
    payload: Size,
    /// Whether frames have Ethernet's header of 14 bytes, besides its checksum of 4.
    header: bool,
}

impl Default for Enhanced {
    fn default() -> Self {
        Self { payload: Size::literal("4 KiB"), header: true }
    }
}

crate::register!(dyn FramingModel, "enhanced", Enhanced);

impl FramingModel for Enhanced {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let overhead = CHECKSUM + if self.header { HEADER } else { 0 };
        Ok(Frame { payload: bytes("payload", &self.payload, 1)?, overhead, minimum: 32, bundle: 1 })
    }
}

/// Frames of any sizes.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Custom {
    /// The most that a frame carries.
    payload: Size,
    /// What each frame adds to that on the wire.
    overhead: Size,
    /// The least that a frame takes on the wire. By default its overhead.
    minimum: Option<Size>,
    /// So many frames of a message travel as one packet, which takes the same time on the wire and
    /// less to simulate. By default 1.
    bundle: Option<u32>,
}

crate::register!(dyn FramingModel, "custom", Custom);

impl FramingModel for Custom {
    fn frame(&self) -> Result<Frame, ConfigError> {
        Ok(Frame {
            payload: bytes("payload", &self.payload, 1)?,
            overhead: bytes("overhead", &self.overhead, 0)?,
            minimum: self.minimum.as_ref().map_or(Ok(0), |size| bytes("minimum", size, 0))?,
            bundle: in_range("bundle", self.bundle.unwrap_or(1), 1, MOST_FRAMES)?,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_takes_what_its_frames_would() {
        let frame = Frame { payload: 64, overhead: 20, minimum: 30, bundle: 4 };
        assert_eq!([0, 64, 65, 256].map(|bytes| frame.wire_bytes(bytes)), [30, 84, 114, 336]);
    }
}
