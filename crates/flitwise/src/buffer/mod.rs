//! Buffers: queues of trains, and the counters that say whether more will fit.

mod credits;
mod shape;
mod store;

pub use credits::{Credit, Credits};
pub use shape::BufferShape;
pub use store::{Queue, Slot, TrainStore};
