//! The absence of a stash.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::settings::ConfigError;
use crate::switch::stash::{Host, Needs, StashUse, StashUseModel};

/// There is no stash, and ports keep their whole buffers.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn StashUseModel, "none", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    /// Alone it has no stash to be built for.
    fn build(&self, _: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        Err(ConfigError::new("", "\"none\" contradicts the other uses", "remove one or the other"))
    }
}
