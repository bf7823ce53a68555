//! From a config to a result: planning, phases and the report.

mod ending;
mod monitor;
mod observer;
mod plan;
mod recorder;
mod report;
mod sampling;
mod saturation;
mod simulation;
mod tables;
mod timetable;
mod trial;
mod warmup;
mod watchdog;
mod window;

pub use monitor::{Monitor, Phase, Progress};
pub use plan::Plan;
pub use simulation::Simulation;
