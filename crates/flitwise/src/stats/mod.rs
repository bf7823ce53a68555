//! Statistics: integers that each thread keeps, merged into a summary at the end.

mod distribution;
mod summary;
mod tally;

pub use distribution::Latency;
pub use summary::{EngineSummary, JobSummary, NetworkSummary, Status, Summary};
pub(crate) use tally::{JobCounts, JobTally, Tally};
