//! The absence of a protocol.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Protocol, ProtocolModel};
use crate::settings::ConfigError;
use crate::topology::Topology;
use crate::units::Units;

/// No protocol: sources send whenever their link has credits.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NoProtocol {}

crate::register!(dyn ProtocolModel, "none", NoProtocol);

impl ProtocolModel for NoProtocol {
    fn build(&self, _: &dyn Topology, _: Units) -> Result<Box<dyn Protocol>, ConfigError> {
        Ok(Box::new(Self {}))
    }
}

impl Protocol for NoProtocol {}
