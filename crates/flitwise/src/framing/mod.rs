//! Framing: what a packet takes on the wire beyond its payload.

mod custom;
mod enhanced;
mod ethernet;
mod roce;

use crate::settings::{ConfigError, Family, Size, SizeUnit};

const MOST_BYTES: u32 = 1 << 20;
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bundle_takes_what_its_frames_would() {
        let frame = Frame { payload: 64, overhead: 20, minimum: 30, bundle: 4 };
        assert_eq!([0, 64, 65, 256].map(|bytes| frame.wire_bytes(bytes)), [30, 84, 114, 336]);
    }
}
