//! iSLIP (McKeown, 1999).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::separable::Settings;
use super::{Allocator, AllocatorModel, Side};
use crate::settings::ConfigError;

/// Outputs grant and inputs accept. Only the first round moves the
/// arbiters, and speculative requests count as much as others.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Islip(Settings);

crate::register!(dyn AllocatorModel, "islip", Islip);

impl AllocatorModel for Islip {
    fn build(&self) -> Result<Box<dyn Allocator>, ConfigError> {
        self.0.build(Side::Output, true)
    }
}
