//! What models use to declare and check their settings. [`config`](crate::config) exports it.

mod auto;
mod common;
mod error;
mod one_or_many;
mod overrides;
mod parse;
mod per_link;
mod quantity;
mod registry;

pub use auto::AutoOr;
pub use common::WithCommon;
pub(crate) use common::split_off;
pub(crate) use error::nearest;
pub use error::{ConfigError, distinct_below, in_range, shortened, suggest};
pub use one_or_many::OneOrMany;
pub use overrides::set;
pub(crate) use parse::{parse, pass_up};
pub use per_link::PerLink;
pub use quantity::{Length, Load, Quantity, Rate, Size, SizeUnit, Time, TimeUnit};
pub use registry::{Chosen, Family, ModelInfo, Registration, models};
pub(crate) use registry::{FixedTables, lacks_kind, settings_of};
