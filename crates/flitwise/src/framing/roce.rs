//! RoCE's frames.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Frame, FramingModel, SHORTEST_ETHERNET, bytes};
use crate::settings::{ConfigError, Size};

/// RDMA over Converged Ethernet, version 2: 62 bytes for each frame, and no frame under Ethernet's
/// shortest.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The most that a frame carries.
    payload: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self { payload: Size::literal("4 KiB") }
    }
}

crate::register!(dyn FramingModel, "roce", Settings);

impl FramingModel for Settings {
    fn frame(&self) -> Result<Frame, ConfigError> {
        let payload = bytes("payload", &self.payload, 1)?;
        Ok(Frame { payload, overhead: 62, minimum: SHORTEST_ETHERNET, bundle: 1 })
    }
}
