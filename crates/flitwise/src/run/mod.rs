//! From a config to a result: planning, phases and the report.

mod assembly;
mod check;
mod deployment;
mod embedding;
mod ending;
mod forecast;
mod monitor;
mod observer;
mod plan;
mod programs;
mod recorder;
mod report;
mod sampling;
mod saturation;
mod scheduling;
mod simulation;
mod succession;
mod summary;
mod tables;
mod timetable;
mod trial;
mod warmup;
mod watchdog;
mod window;

pub use check::{Check, Findings, PathFindings};
pub use embedding::Delivery;
pub use monitor::{Monitor, Phase, Progress};
pub use plan::Plan;
pub use simulation::Simulation;
pub use summary::{
    EngineSummary, Fairness, Intervals, JobSummary, NetworkSummary, Spread, Status, Summary, Window,
};
