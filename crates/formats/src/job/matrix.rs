//! Traffic matrices.

use std::path::PathBuf;

use flitwise::ConfigError;
use flitwise::config::in_range;
use flitwise::job::{Job, JobModel, ListedMessage, Machine};
use flitwise::units::MAX_MESSAGE_BYTES;
use rust_decimal::Decimal;
use rust_decimal::prelude::{FromPrimitive, ToPrimitive};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Messages;
use super::matrix_layout::Layout;
use crate::table::Table;

/// Each rank sends one message to each of its peers, all at the start.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A file with a square table of bytes, in which rows send to columns.
    path: Option<PathBuf>,
    /// The table itself, in place of a file.
    bytes: Option<Vec<Vec<f64>>>,
    /// What each entry is multiplied by before it is rounded up.
    #[serde(default = "default_scale")]
    scale: f64,
}

fn default_scale() -> f64 {
    1.0
}

flitwise::register!(dyn JobModel, "matrix", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        // The shortest digits that give this binary number are the ones that the user wrote.
        let scale = in_range("scale", self.scale, 1e-12, 1e12)?.to_string();
        let scale = scale.parse().expect("a scale within range is a decimal");
        match (&self.path, &self.bytes) {
            (Some(path), None) => Table::read(path, |table| read(table, scale, machine)),
            (None, Some(rows)) => take(rows, scale, machine).map_err(|error| error.within("bytes")),
            _ => Err(ConfigError::new("", "a matrix has one source", "give `path` or `bytes`")),
        }
    }
}

fn read(table: &Table, scale: Decimal, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
    let layout = Layout::of(table, machine.nodes)?;
    let mut messages = Messages::new(machine);
    for (source, row) in (0..).zip(layout.rows(table)) {
        let row = row?;
        for destination in destinations(source, layout.ranks) {
            let column = layout.first_column + destination as usize;
            let bytes = scaled(row.number(column)?, scale)
                .map_err(|error| row.locate(error.within(&format!("column {}", column + 1))))?;
            send(&mut messages, source, destination, bytes).map_err(|error| row.locate(error))?;
        }
    }
    messages.into_job()
}

fn take(rows: &[Vec<f64>], scale: Decimal, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
    if rows.len() > machine.nodes as usize {
        let problem = format!("{} ranks do not fit on {} nodes", rows.len(), machine.nodes);
        return Err(ConfigError::new("", problem, "enlarge the network or the placement"));
    }
    if rows.iter().flatten().all(|&entry| entry == 0.0) {
        return Err(ConfigError::new("", "there is nothing to send", "fill in some bytes"));
    }
    let mut messages = Messages::new(machine);
    for (source, row) in (0..).zip(rows) {
        if row.len() != rows.len() {
            let problem = format!("row {source} has {} entries, not {}", row.len(), rows.len());
            return Err(ConfigError::new("", problem, "make the matrix square"));
        }
        for destination in destinations(source, rows.len()) {
            let bytes = in_range("", row[destination as usize], 0.0, 1e24)
                .and_then(|entry| scaled(Decimal::from_f64(entry).unwrap_or_default(), scale))
                .map_err(|error| ConfigError {
                    problem: format!("in row {source}, column {destination}, {}", error.problem),
                    ..error
                })?;
            send(&mut messages, source, destination, bytes)?;
        }
    }
    messages.into_job()
}

/// If all ranks began with rank 0, the order alone would make a hot spot.
fn destinations(source: u32, ranks: usize) -> impl Iterator<Item = u32> {
    (source + 1..ranks as u32).chain(0..=source)
}

fn send(to: &mut Messages, source: u32, destination: u32, bytes: u64) -> Result<(), ConfigError> {
    let message = ListedMessage { time_ns: 0.0, source, destination, bytes };
    if bytes > 0 { to.push(message) } else { Ok(()) }
}

fn scaled(entry: Decimal, scale: Decimal) -> Result<u64, ConfigError> {
    let bytes = entry.checked_mul(scale).and_then(|bytes| bytes.ceil().to_u64());
    let bytes = bytes.filter(|&bytes| bytes <= MAX_MESSAGE_BYTES).ok_or_else(|| {
        let problem = format!("`{entry}` makes a message of over 1024 GiB");
        ConfigError::new("", problem, "lower the scale")
    })?;
    // A product can be too small for a decimal, and must still round up.
    Ok(bytes.max((!entry.is_zero()).into()))
}
