//! One switch, which is a fat tree of one level.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FatTree, Tier};
use crate::ids::MAX_RADIX;
use crate::settings::{ConfigError, in_range};
use crate::topology::{Topology, TopologyModel};

/// One switch, with an endpoint on each port.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Its endpoints.
    endpoints: u32,
}

crate::register!(dyn TopologyModel, "single_switch", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let ports = in_range("endpoints", self.endpoints, 1, MAX_RADIX)?;
        let tier = Tier { down: ports, up: 0, parallel: 1 };
        Ok(Arc::new(FatTree::new(&[tier], ports.into(), 1, ports)?))
    }
}
