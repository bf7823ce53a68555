//! Frames of any sizes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, FramingModel, bytes};
use crate::settings::{ConfigError, Size, in_range};

const MOST_FRAMES: u32 = 1024;

/// Frames of any sizes.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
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

crate::register!(dyn FramingModel, "custom", Settings);

impl FramingModel for Settings {
    fn frame(&self) -> Result<Frame, ConfigError> {
        Ok(Frame {
            payload: bytes("payload", &self.payload, 1)?,
            overhead: bytes("overhead", &self.overhead, 0)?,
            minimum: self.minimum.as_ref().map_or(Ok(0), |size| bytes("minimum", size, 0))?,
            bundle: in_range("bundle", self.bundle.unwrap_or(1), 1, MOST_FRAMES)?,
        })
    }
}
