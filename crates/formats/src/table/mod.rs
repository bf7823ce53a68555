//! Delimited text, as programs and spreadsheets save it.

pub mod number;

use std::fmt::Display;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};
use flitwise::ConfigError;
use rust_decimal::Decimal;

use crate::text;

const FILE_LIMIT_MIB: u64 = 512;
/// Splitting a line takes several times its size in memory.
const LINE_LIMIT_MIB: usize = 16;
/// In order of preference: commas and spaces also occur inside cells.
const SEPARATORS: [u8; 4] = *b"\t;, ";
/// The rows from which the separator is told, and among which a table must begin.
pub const LEADING_ROWS: usize = 100;

/// How well a table's separator suits it. The greater, the better.
type Fit = fn(&Table) -> (usize, usize);

/// A file of rows and cells.
pub struct Table {
    text: String,
    separator: u8,
}

impl Table {
    /// Reads the file that a model's `path` names and hands it to `interpret`, whose errors are then
    /// placed in that file.
    pub fn read<T>(
        path: &Path,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        Self::read_as(path, Self::fit_for_numbers, interpret)
    }

    /// The same for a table whose rows begin with two names.
    pub fn read_names<T>(
        path: &Path,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        Self::read_as(path, Self::fit_for_names, interpret)
    }

    fn read_as<T>(
        path: &Path,
        fit: Fit,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        let text = text::read(path, FILE_LIMIT_MIB).map_err(|error| error.within("path"))?;
        let table = Self::new(text, fit);
        table.and_then(|table| interpret(&table)).map_err(|error| error.in_file(path.display()))
    }

    /// A table whose rows begin with two names.
    pub fn of_names(text: String) -> Result<Self, ConfigError> {
        Self::new(text, Self::fit_for_names)
    }

    fn new(text: String, fit: Fit) -> Result<Self, ConfigError> {
        if text.contains('\0') {
            let fix = "save it as CSV or tab-separated text in UTF-8, uncompressed";
            return Err(ConfigError::new("", "this is not a text file", fix));
        }
        if text.split(['\n', '\r']).any(|line| line.len() > LINE_LIMIT_MIB << 20) {
            let problem = format!("a line is longer than {LINE_LIMIT_MIB} MiB");
            return Err(ConfigError::new("", problem, "put each row on a line of its own"));
        }
        let mut table = Self { text, separator: SEPARATORS[0] };
        // Of equals, the last is taken.
        let best = SEPARATORS.into_iter().rev().max_by_key(|&separator| {
            table.separator = separator;
            fit(&table)
        });
        table.separator = best.expect("there are separators");
        Ok(table)
    }

    /// How well the separator suits: the rows that it splits into numbers, and failing any,
    /// whether it splits a row at all.
    fn fit_for_numbers(&self) -> (usize, usize) {
        let rows = || self.leading_rows();
        let has_numbers = |row: &Row| row.cells().filter(|cell| number::is_bare(cell)).count() > 1;
        (rows().filter(has_numbers).count(), rows().any(|row| row.width() > 1).into())
    }

    /// How well the separator suits: the rows that it splits into plain names, and failing any,
    /// those that it splits at all.
    fn fit_for_names(&self) -> (usize, usize) {
        let rows = || self.leading_rows().filter(|row| row.width() > 1 && !row.is_comment());
        let is_plain = |cell: &str| !cell.contains(['\t', ';', ',', '{']);
        (rows().filter(|row| row.cells().take(2).all(is_plain)).count(), rows().count())
    }

    /// The first rows, as far as they are sound.
    pub fn leading_rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.rows().take(LEADING_ROWS).map_while(Result::ok)
    }

    /// The rows that are not blank.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, ConfigError>> {
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(self.separator);
        let records = reader.from_reader(self.text.as_bytes()).into_records();
        let rows = records.map(|record| Row::new(self, record.expect("text splits into text")));
        rows.filter(|row| row.as_ref().map_or(true, |row| row.width() > 0))
    }
}

/// What counts of a heading: its letters and digits, in lower case. So `Time (ns)` is `time_ns`.
pub fn letters(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// One row, without the empty cells at its end.
pub struct Row<'a> {
    table: &'a Table,
    offset: usize,
    cells: StringRecord,
}

impl<'a> Row<'a> {
    fn new(table: &'a Table, record: StringRecord) -> Result<Self, ConfigError> {
        // The reader takes a quote after a space for part of the cell.
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        let mut cells: StringRecord =
            cells.filter(|cell| table.separator != b' ' || !cell.is_empty()).collect();
        cells.truncate(cells.len() - cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        let row = Self { table, offset, cells };
        if record.as_slice().contains(['\n', '\r']) {
            let problem = "a quote is not closed on this line, and would swallow the next";
            return Err(row.refuse(problem, "close or remove the quote"));
        }
        Ok(row)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }

    /// A cell, which is empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn is_comment(&self) -> bool {
        // A spreadsheet's error values, such as #REF!, are faults and not comments.
        let first = self.cell(0);
        first.starts_with('#')
            && !(first == "#N/A" || first.ends_with(['!', '?']) && self.width() > 1)
    }

    /// The number in a cell, which is not negative.
    pub fn number(&self, column: usize) -> Result<Decimal, ConfigError> {
        number::parse(self.cell(column), self.table.separator)
            .map_err(|error| self.locate(error.within(&format!("column {}", column + 1))))
    }

    pub fn refuse(&self, problem: impl Display, fix: impl Display) -> ConfigError {
        self.locate(ConfigError::new("", problem, fix))
    }

    /// Puts the line before an error's key.
    pub fn locate(&self, error: ConfigError) -> ConfigError {
        let comma = if error.key.is_empty() { "" } else { ", " };
        ConfigError { key: format!("line {}{comma}{}", self.line(), error.key), ..error }
    }

    /// The reader's own count stops short of blank lines and of the second half of a CRLF.
    fn line(&self) -> usize {
        let text = &self.table.text;
        let rest = text[self.offset..].trim_start_matches(['\n', '\r']);
        let before = &text[..text.len() - rest.len()];
        1 + before.matches('\n').count().max(before.matches('\r').count())
    }
}
