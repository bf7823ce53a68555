//! From a config to a result: planning, phases and the report.

mod assembly;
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
mod simulation;
mod succession;
mod tables;
mod timetable;
mod trial;
mod warmup;
mod watchdog;
mod window;

pub use embedding::Delivery;
pub use monitor::{Monitor, Phase, Progress};
pub use plan::Plan;
pub use simulation::Simulation;
