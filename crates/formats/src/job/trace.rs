//! Recorded traffic, in a format that its extension names.

use std::path::PathBuf;

use flitwise::ConfigError;
use flitwise::job::{Job, JobModel, Machine};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::message_csv;
use crate::table::Table;
use crate::text;

/// Replays the messages of a file, and ends when all have arrived.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A message list: a `.csv` or `.tsv` with the columns `time_ns, source, destination, bytes`.
    path: PathBuf,
}

flitwise::register!(dyn JobModel, "trace", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        match text::extension(&self.path).as_str() {
            "csv" | "tsv" => Table::read(&self.path, |table| message_csv::read(table, machine)),
            _ => Err(ConfigError::new(
                "path",
                format!("{} is not in a trace format that is read yet", self.path.display()),
                "use a message list that ends in .csv or .tsv, with the columns time_ns, source, \
                 destination and bytes",
            )),
        }
    }
}
