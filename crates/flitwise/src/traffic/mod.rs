//! Synthetic traffic: where messages go, when, and how long they are.

mod arrivals;
mod pattern;
mod sizes;
mod weights;

pub use arrivals::{Arrivals, ArrivalsModel};
pub(crate) use pattern::{Listed, Scan};
pub use pattern::{Pattern, PatternModel};
pub(crate) use sizes::{MessageSize, Sizes};
pub(crate) use weights::Weights;
