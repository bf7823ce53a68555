//! Traffic matrices.

use std::path::PathBuf;

use flitwise::ConfigError;
use flitwise::config::in_range;
use flitwise::job::{Job, JobModel, ListedMessage, Machine};
use flitwise::units::MAX_MESSAGE_BYTES;
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Messages;
use super::matrix_layout::Layout;
use crate::table::{Row, Table};
use crate::text::quoted;

/// Each rank sends one message to each of its peers, all at the start.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A square table of bytes, in which rows send to columns.
    path: PathBuf,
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
        Table::read(&self.path, |table| read(table, scale, machine))
    }
}

fn read(table: &Table, scale: Decimal, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
    let layout = Layout::of(table, machine.nodes)?;
    let ranks = layout.ranks as u32;
    let mut messages = Messages::new(machine);
    for (source, row) in (0..).zip(layout.rows(table)) {
        let row = row?;
        // If all ranks began with rank 0, the order alone would make a hot spot.
        for destination in (source + 1..ranks).chain(0..=source) {
            let bytes = scaled(&row, layout.first_column + destination as usize, scale)?;
            if bytes > 0 {
                let message = ListedMessage { time_ns: 0.0, source, destination, bytes };
                messages.push(message).map_err(|error| row.locate(error))?;
            }
        }
    }
    messages.into_job()
}

fn scaled(row: &Row, column: usize, scale: Decimal) -> Result<u64, ConfigError> {
    let entry = row.number(column)?;
    let bytes = entry.checked_mul(scale).and_then(|bytes| bytes.ceil().to_u64());
    let bytes = bytes.filter(|&bytes| bytes <= MAX_MESSAGE_BYTES).ok_or_else(|| {
        let problem = format!("{} makes a message of over 1024 GiB", quoted(row.cell(column)));
        row.locate(ConfigError::new(format!("column {}", column + 1), problem, "lower the scale"))
    })?;
    // A product can be too small for a decimal, and must still round up.
    Ok(bytes.max((!entry.is_zero()).into()))
}
