//! Why a network is slow: where its latency goes, and what holds it back.
//!
//! A [`Surveyor`] looks at every queue at sampled times. Each queue that waits is followed downstream
//! to the resource that it finally waits for, which takes the blame.

mod blame;
mod census;
mod findings;
mod limit;
mod schedule;
mod split;
mod stash_log;
mod surveyor;

pub(crate) use census::Census;
pub use findings::{CongestionTree, Diagnosis, Limit, Resource, Stalls, Utilisation};
pub(crate) use limit::{Evidence, Symptoms};
pub(crate) use schedule::{Stops, SurveyTimes};
pub(crate) use split::IdleTimes;
pub use split::LatencySplit;
pub(crate) use stash_log::StashLog;
pub(crate) use surveyor::Surveyor;
