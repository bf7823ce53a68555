//! Recorded traffic, in a format that its extension names.

mod budget;
mod chakra;
mod dependencies;
mod dumpi;
mod goal;
mod htsim;
mod lines;

use std::fmt::Display;
use std::path::{Path, PathBuf};

use flitwise::ConfigError;
use flitwise::job::{Job, JobModel, Machine, ProgramJob};
use flitwise::program::{Program, ProgramModel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::job::message_csv;
use crate::table::Table;
use crate::text;

/// Replays a trace, or the messages of a list, to its end.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A GOAL schedule (`.goal`), the `.meta` of a DUMPI trace, any one rank of a Chakra trace (`.et`,
    /// `.et.gz`), an htsim connection matrix (`.cm`, `.tm`), or a message list (`.csv`, `.tsv`).
    path: PathBuf,
    /// Of a Chakra trace: so many ranks each run the one file's steps.
    replicate: Option<u32>,
    /// Of a connection matrix: the unit of its `start` times. By default `ps`, as htsim's loader has it.
    start_unit: Option<htsim::StartUnit>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    MessageList,
    Goal,
    Dumpi,
    Chakra,
    Htsim,
}

impl Settings {
    fn format(&self) -> Result<Format, ConfigError> {
        let unzipped = self.path.with_extension("");
        let format = match text::extension(&self.path).as_str() {
            "csv" | "tsv" => Format::MessageList,
            "goal" => Format::Goal,
            "meta" => Format::Dumpi,
            "et" => Format::Chakra,
            "gz" if text::extension(&unzipped) == "et" => Format::Chakra,
            "cm" | "tm" => Format::Htsim,
            _ => {
                let problem = format!("{} is not in a trace format", self.path.display());
                let fix = "name a file that ends in .goal, .meta (DUMPI), .et or .et.gz (Chakra), \
                           .cm or .tm (htsim), or .csv or .tsv (a message list)";
                return Err(ConfigError::new("path", problem, fix));
            }
        };
        let stray = [
            (self.replicate.is_some() && format != Format::Chakra).then_some("replicate"),
            (self.start_unit.is_some() && format != Format::Htsim).then_some("start_unit"),
        ];
        stray.into_iter().flatten().next().map_or(Ok(format), |key| Err(ignored(key)))
    }
}

fn ignored(key: &str) -> ConfigError {
    ConfigError::new(key, "this key would be ignored with a file of this format", "remove it")
}

impl ProgramModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (path, places) = (&*self.path, machine.nodes);
        match self.format()? {
            Format::Goal => goal::read(path, places),
            Format::Dumpi => dumpi::read(path, places),
            Format::Chakra => chakra::read(path, self.replicate, places),
            Format::Htsim => htsim::read(path, self.start_unit, places),
            Format::MessageList => unreachable!("a list is no program"),
        }
        .map_err(|error| if error.key.is_empty() { error.within("path") } else { error })
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(transparent)]
struct Trace(ProgramJob<Settings>);

flitwise::register!(dyn JobModel, "trace", Trace);

impl JobModel for Trace {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        match (self.0.model.format()?, self.0.changed_setting()) {
            (Format::MessageList, None) => {
                Table::read(&self.0.model.path, |table| message_csv::read(table, machine))
            }
            (Format::MessageList, Some(key)) => Err(ignored(&key)),
            _ => self.0.build(machine),
        }
    }
}

/// A fault at a place in a file.
fn fault(
    file: &Path,
    place: impl Display,
    problem: impl Display,
    fix: impl Display,
) -> ConfigError {
    ConfigError::new(place, problem, fix).in_file(file.display())
}

/// A fault of the line or node that is being read. Whatever reads it adds the place.
fn refusal(problem: impl Display, fix: impl Display) -> ConfigError {
    ConfigError::new("", problem, fix)
}
