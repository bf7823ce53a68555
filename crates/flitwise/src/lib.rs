//! Flit-accurate models of interconnection networks.
//!
//! A [`Config`] becomes a [`Plan`], which is checked and ready to run. Its [`Findings`] are known
//! without simulating; a [`Simulation`] of it ends in a [`Summary`].
//!
//! ```
//! use flitwise::{Config, Monitor, Plan, Status};
//!
//! let config = Config::from_value(serde_json::json!({
//!     "network": { "topology": { "kind": "mesh", "shape": [4, 4] } },
//!     "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
//! }))?;
//! let summary = Plan::new(config)?.run(&Monitor::default())?;
//! assert_eq!(summary.status, Status::Completed);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each kind of model has a module with its trait, and each model a file in it that ends up in the
//! registry through [`register!`]. Models in other crates are added in the same way.

mod analysis;
pub mod arbiter;
pub mod buffer;
mod combining;
pub mod config;
mod diagnosis;
mod endpoint;
mod errors;
mod failures;
pub mod framing;
mod host;
pub mod ids;
pub mod job;
pub mod link;
mod machine;
pub mod network;
pub mod node;
pub mod packet;
pub mod program;
pub mod protocol;
pub mod qos;
pub mod routing;
mod run;
mod settings;
mod setup;
pub mod site;
mod stats;
mod survey;
pub mod switch;
pub mod topology;
pub mod traffic;
mod trail;
pub mod train;
pub mod units;
pub mod vc;

pub use analysis::{
    Deadlock, DeadlockAnalysis, IdleBuffer, IdlePorts, RouteAnalysis, StashLimit, ThroughputBound,
    Verdict, ZeroLoad,
};
pub use config::{Config, ConfigError};
pub use diagnosis::{
    CongestionTree, Diagnosis, LatencySplit, Limit, Resource, Stalls, Utilisation,
};
pub use flitwise_engine as engine;
#[doc(hidden)]
pub use inventory;
pub use network::{Injection, QueueOrder};
pub use run::{
    Check, Delivery, EngineSummary, Fairness, Findings, Intervals, JobSummary, Monitor,
    NetworkSummary, PathFindings, Phase, Plan, Progress, Simulation, Spread, Status, Summary,
    Window,
};
pub use stats::{BlockedRank, CollectiveSummary, Column, Latency, ProgramSummary, Stuck, Table};
