//! Statistics: integers that each thread keeps, merged into a summary and tables at the end.

mod batches;
mod distribution;
mod program;
mod records;
mod series;
mod stuck;
mod table;
mod tally;

pub(crate) use batches::{Batches, Estimate};
pub use distribution::Latency;
pub use program::{CollectiveSummary, ProgramSummary};
pub(crate) use program::{Handover, ProgramTally};
pub(crate) use records::{Hop, Records};
pub(crate) use series::{Bin, Series};
pub use stuck::{BlockedRank, Stuck};
pub(crate) use stuck::{Casualty, Setback};
pub use table::{Column, Table};
pub(crate) use table::{Rows, finite};
pub(crate) use tally::{EndpointCounts, Event, JobCounts, JobTally, PathCounts, Tally};
