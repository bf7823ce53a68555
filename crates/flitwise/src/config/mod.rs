//! The typed config, and what models use to declare their own settings.

mod network;
mod sampling;
mod tables;

pub use network::{EndpointConfig, LinkOverride, LinksConfig, NetworkConfig};
pub use sampling::{SamplingConfig, Steadiness};
pub use tables::{Config, RunConfig};

pub use crate::errors::ErrorsConfig;
pub use crate::failures::FailureConfig;
pub use crate::job::{JobConfig, JobSettings, Placement, PlacementSettings};
pub use crate::node::NodeConfig;
pub use crate::protocol::RetransmissionConfig;
pub use crate::settings::*;
