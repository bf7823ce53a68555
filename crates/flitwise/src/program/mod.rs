//! Programs: what each rank of an application sends, receives and computes, and in which order.
//!
//! Trace readers, skeletons and collectives all lower to a [`Program`]. A kind of job that runs one
//! implements [`ProgramModel`], and is registered as a [`ProgramJob`](crate::job::ProgramJob):
//!
//! ```
//! use flitwise::job::{JobModel, Machine, ProgramJob};
//! use flitwise::program::{Program, ProgramModel};
//! use flitwise::{Config, ConfigError, Monitor, Plan};
//!
//! #[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
//! struct Shift {}
//!
//! impl ProgramModel for Shift {
//!     fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
//!         Ok(Program::scripted("a shift", machine.nodes, |it| {
//!             it.start_send((it.rank + 1) % it.ranks, 4096, 0);
//!             it.receive((it.rank + it.ranks - 1) % it.ranks, 0);
//!         }))
//!     }
//! }
//!
//! flitwise::register!(dyn JobModel, "shift", ProgramJob<Shift>);
//!
//! let config = Config::from_value(serde_json::json!({
//!     "network": { "topology": { "kind": "mesh", "shape": [4, 4] } },
//!     "jobs": { "app": { "kind": "shift", "iterations": 3 } },
//! }))?;
//! assert_eq!(Plan::new(config)?.run(&Monitor::default())?.jobs["app"].messages, 48);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod application;
mod collective;
mod graph;
mod group;
mod outline;
mod sample;
mod script;
mod settings;
mod skeleton;
mod step;

use std::path::PathBuf;
use std::sync::Arc;

pub use application::{Application, ProgramModel};
pub use collective::{Algorithm, Collective, Operation, Sizes};
pub(crate) use collective::{Exchange, Schedule};
pub use graph::{Awaits, Graph, GraphBuilder};
pub use group::Group;
pub use outline::{CollectiveOutline, Outline, Volume};
pub use script::{Call, Request, Script};
pub(crate) use settings::{ProgramSettings, Rules};
pub use skeleton::SkeletonModel;
pub(crate) use skeleton::skeleton;
pub use step::{ANY_SOURCE, ANY_TAG, Mode, Step, Transfer};

use crate::settings::ConfigError;

/// A rank's calls, which are made or read only when they are asked for.
pub type Calls = Box<dyn Iterator<Item = Result<Call, ConfigError>> + Send>;

/// What one rank does in one iteration.
pub enum Code {
    /// Calls in sequence, as under MPI.
    Calls(Calls),
    /// Steps that only their dependencies order.
    Graph(Arc<Graph>),
}

/// The code of all ranks, and what is known of it.
pub struct Program {
    /// Where it comes from, such as `a GOAL trace`.
    pub origin: String,
    /// The iterations that it runs, unless the config says otherwise.
    pub iterations: u64,
    /// The largest message that it sends eagerly, unless the config says otherwise.
    pub eager_limit: u64,
    /// What a reader of its results should know.
    pub notes: Vec<String>,
    /// The files that it is read from, besides the one that the config names.
    pub further_files: Vec<PathBuf>,
    /// Why it can be checked but not run, if so.
    pub refusal: Option<ConfigError>,
    ranks: u32,
    code: Box<dyn Fn(u32, u64) -> Code + Send + Sync>,
    /// Of a skeleton, the guessed settings as `key = value`.
    guesses: Option<Vec<String>>,
    is_external: bool,
}

impl Program {
    /// `code` is given a rank and an iteration. All iterations must use the same groups, and the
    /// same arguments must give the same code.
    pub fn new(
        origin: impl Into<String>,
        ranks: u32,
        code: impl Fn(u32, u64) -> Code + Send + Sync + 'static,
    ) -> Self {
        Self {
            origin: origin.into(),
            iterations: 1,
            eager_limit: u16::MAX.into(),
            notes: Vec::new(),
            further_files: Vec::new(),
            refusal: None,
            ranks,
            code: Box::new(code),
            guesses: None,
            is_external: false,
        }
    }

    /// A program that `write` spells out for each rank, as that begins each iteration.
    pub fn scripted(
        origin: impl Into<String>,
        ranks: u32,
        write: impl Fn(&mut Script) + Send + Sync + 'static,
    ) -> Self {
        Self::new(origin, ranks, move |rank, iteration| {
            let mut script = Script::new(rank, ranks, iteration);
            write(&mut script);
            Code::Calls(Box::new(script.into_calls().into_iter().map(Ok)))
        })
    }

    /// A program of one graph for each rank.
    pub fn of_graphs(origin: impl Into<String>, graphs: Vec<Arc<Graph>>) -> Self {
        Self::new(origin, graphs.len() as u32, move |rank, _| {
            Code::Graph(graphs[rank as usize].clone())
        })
    }

    /// The same with another default for its iterations.
    #[must_use]
    pub fn repeated(self, iterations: u64) -> Self {
        Self { iterations, ..self }
    }

    /// The number of ranks.
    pub fn ranks(&self) -> u32 {
        self.ranks
    }

    /// What a rank does in an iteration.
    pub fn code(&self, rank: u32, iteration: u64) -> Code {
        (self.code)(rank, iteration)
    }

    /// Ranks without code, whose messages come from outside the run.
    pub(crate) fn external(ranks: u32) -> Self {
        Self { is_external: true, ..Self::scripted("another simulator", ranks, |_| {}) }
    }

    pub(crate) fn is_external(&self) -> bool {
        self.is_external
    }
}

/// Refuses a program that has more `ranks` than its job has `places`.
pub fn check_places(ranks: u64, places: u32) -> Result<u32, ConfigError> {
    if ranks > places.into() {
        let problem = format!("{ranks} ranks do not fit: the job has places for {places}");
        let fix = "enlarge the network or the placement, or set placement.per_node";
        return Err(ConfigError::new("", problem, fix));
    }
    Ok(ranks as u32)
}
