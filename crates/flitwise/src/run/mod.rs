//! From a config to a result: planning, phases and the report.

mod monitor;
mod plan;
mod report;
mod saturation;
mod simulation;
mod watchdog;

pub use monitor::{Monitor, Phase, Progress};
pub use plan::Plan;
pub use simulation::Simulation;
