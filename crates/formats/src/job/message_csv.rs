//! Message lists: a header, then a row for each message.

use flitwise::ConfigError;
use flitwise::job::{Job, ListedMessage, Machine};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use super::Messages;
use crate::table::{Row, Table, check_width, letters, number};
use crate::text::quoted;

const COLUMNS: [&str; 4] = ["time_ns", "source", "destination", "bytes"];
const HEADER_FIX: &str = "start the list with the header time_ns,source,destination,bytes, in any \
    order, and a row for each message below it";

pub fn read(table: &Table, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
    let sections = table.sections(is_header)?;
    let Some(header) = &sections.header else {
        return Err(ConfigError::new("", "no header names the columns", HEADER_FIX));
    };
    let numbers = |row: &Row| row.cells().filter(|cell| number::is_bare(cell)).count();
    sections.check_titles(|row| numbers(row) >= COLUMNS.len())?;
    let [time, source, destination, bytes] = COLUMNS.map(|name| column(header, name));
    let (time, source, destination, bytes) = (time?, source?, destination?, bytes?);
    let mut messages = Messages::new(machine);
    for row in sections.body() {
        let row = row?;
        check_width(row.width(), header.width()).map_err(|error| row.locate(error))?;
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

/// A row that names two of the columns, or a comment that names them all.
fn is_header(row: &Row) -> bool {
    let named = COLUMNS.iter().filter(|name| columns(row, name).next().is_some()).count();
    named == COLUMNS.len() || named >= 2 && !row.is_comment()
}

fn columns(header: &Row, name: &str) -> impl Iterator<Item = usize> {
    let name = letters(name);
    (0..header.width()).filter(move |&column| letters(header.cell(column)) == name)
}

fn column(header: &Row, name: &str) -> Result<usize, ConfigError> {
    let mut found = columns(header, name);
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
