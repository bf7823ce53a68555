//! Standard Ethernet's frames.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CHECKSUM, Frame, FramingModel, HEADER, SHORTEST_ETHERNET, SPACING, bytes};
use crate::settings::{ConfigError, Size};

/// Standard Ethernet: 38 bytes for each frame, with its preamble and gap, and at least 84 in all.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The most that a frame carries.
    payload: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self { payload: Size::literal("1500 B") }
    }
}

crate::register!(dyn FramingModel, "ethernet", Settings);

impl FramingModel for Settings {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let (payload, overhead) =
            (bytes("payload", &self.payload, 1)?, HEADER + CHECKSUM + SPACING);
        Ok(Frame { payload, overhead, minimum: SHORTEST_ETHERNET, bundle: 1 })
    }
}
