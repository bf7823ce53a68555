//! What can be said of a network without running it, or once it has stopped.

mod deadlock;
mod findings;
pub(crate) mod memory;
mod zero_load;

pub use deadlock::Deadlock;
pub use findings::Findings;
pub use zero_load::ZeroLoad;
