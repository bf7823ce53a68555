//! The typed config, and what models use to declare their own settings.

mod auto;
mod common;
mod error;
mod job;
mod network;
mod one_or_many;
mod overrides;
mod parse;
mod per_link;
mod quantity;
mod registry;
mod sampling;
mod tables;

pub use crate::errors::ErrorsConfig;
pub use crate::failures::FailureConfig;
pub use crate::protocol::RetransmissionConfig;
pub use auto::AutoOr;
pub use common::WithCommon;
pub(crate) use common::split_off;
pub use error::{ConfigError, distinct_below, in_range, suggest};
pub use job::{JobConfig, JobSettings, Placement, PlacementSettings};
pub use network::{EndpointConfig, LinkOverride, LinksConfig, NetworkConfig, NodeConfig};
pub use one_or_many::OneOrMany;
pub use overrides::set;
pub(crate) use parse::{parse, pass_up};
pub use per_link::PerLink;
pub use quantity::{Length, Load, Quantity, Rate, Size, SizeUnit, Time, TimeUnit};
pub(crate) use registry::settings_of;
pub use registry::{Chosen, Family, ModelInfo, Registration, models};
pub use sampling::{SamplingConfig, Steadiness};
pub use tables::{Config, RunConfig};
