//! Buffers: queues of trains, and the counters that say whether more will fit.

mod credits;
mod per_vc;
mod returning;
mod shape;
mod store;

pub use credits::Credits;
pub use returning::Credit;
pub use shape::BufferShape;
pub use store::{Queue, Slot, TrainStore};
