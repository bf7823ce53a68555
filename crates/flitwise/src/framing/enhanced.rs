//! Slingshot's frames.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CHECKSUM, Frame, FramingModel, HEADER, bytes};
use crate::settings::{ConfigError, Size};

/// Slingshot's enhanced Ethernet: frames from 32 bytes, with neither preamble nor gap.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The most that a frame carries.
    payload: Size,
    /// Whether frames have Ethernet's header of 14 bytes, besides its checksum of 4.
    header: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { payload: Size::literal("4 KiB"), header: true }
    }
}

crate::register!(dyn FramingModel, "enhanced", Settings);

impl FramingModel for Settings {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let overhead = CHECKSUM + if self.header { HEADER } else { 0 };
        Ok(Frame { payload: bytes("payload", &self.payload, 1)?, overhead, minimum: 32, bundle: 1 })
    }
}
