//! Message lists: a header, then a row for each message.

use flitwise::ConfigError;
use flitwise::job::{Job, ListedMessage, Machine};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Messages;
use crate::table::{LEADING_ROWS, Row, Table, number};
use crate::text::quoted;

const COLUMNS: [&str; 4] = ["time_ns", "source", "destination", "bytes"];
const HEADER_FIX: &str = "start the list with the header time_ns,source,destination,bytes, in any \
    order, and a row for each message below it";

pub fn read(table: &Table, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
    let mut rows = table.rows();
    let header = header(&mut rows)?;
    let [time, source, destination, bytes] = COLUMNS.map(|name| column(&header, name));
    let (time, source, destination, bytes) = (time?, source?, destination?, bytes?);
    let mut messages = Messages::new(machine);
    for row in rows {
        let row = row?;
        // Lists that were joined repeat their header.
        if row.is_comment() || row.cells().eq(header.cells()) {
            continue;
        }
        if row.width() > header.width() {
            let problem =
                format!("{} cells stand under a header of {}", row.width(), header.width());
            let fix = "name every column, and write numbers without commas or spaces in them";
            return Err(row.refuse(problem, fix));
        }
        let message = ListedMessage {
            time_ns: row.number(time)?.to_f64().unwrap_or(f64::INFINITY),
            source: whole(&row, source, Decimal::to_u32)?,
            destination: whole(&row, destination, Decimal::to_u32)?,
            bytes: whole(&row, bytes, Decimal::to_u64)?,
        };
        messages.push(message).map_err(|error| row.locate(error))?;
    }
    messages.into_job()
}

/// The first row that names two of the columns. Titles may come before it, but no message.
fn header<'a>(
    rows: &mut impl Iterator<Item = Result<Row<'a>, ConfigError>>,
) -> Result<Row<'a>, ConfigError> {
    for row in rows.take(LEADING_ROWS) {
        let row = row?;
        let named = COLUMNS.iter().filter(|name| row.cells().any(|cell| names(cell, name))).count();
        if named == COLUMNS.len() || named >= 2 && !row.is_comment() {
            return Ok(row);
        }
        let numbers = row.cells().filter(|cell| number::is_bare(cell)).count();
        if numbers >= COLUMNS.len() && !row.is_comment() {
            return Err(
                row.refuse("no header that names the columns precedes this row", HEADER_FIX)
            );
        }
    }
    Err(ConfigError::new("", "there is no header with messages below it", HEADER_FIX))
}

/// Only letters and digits count, so `Time (ns)` names `time_ns`.
fn names(cell: &str, column: &str) -> bool {
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(cell) == letters(column)
}

fn column(header: &Row, name: &str) -> Result<usize, ConfigError> {
    let mut found = (0..header.width()).filter(|&column| names(header.cell(column), name));
    match (found.next(), found.next()) {
        (Some(column), None) => Ok(column),
        (None, _) => Err(header.refuse(format!("there is no column `{name}`"), HEADER_FIX)),
        _ => Err(header.refuse(format!("two columns are called `{name}`"), "remove or rename one")),
    }
}

fn whole<T>(
    row: &Row,
    column: usize,
    convert: fn(&Decimal) -> Option<T>,
) -> Result<T, ConfigError> {
    let number = row.number(column)?;
    convert(&number).filter(|_| number.is_integer()).ok_or_else(|| {
        let problem = format!("{} is not a whole number within range", quoted(row.cell(column)));
        let fix = "write ranks and bytes as whole numbers, without thousands separators";
        row.locate(ConfigError::new(format!("column {}", column + 1), problem, fix))
    })
}
