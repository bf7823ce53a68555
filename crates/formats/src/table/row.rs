//! A row of cells, and its place in the file.

use std::fmt::Display;

use csv::StringRecord;
use flitwise::ConfigError;
use rust_decimal::Decimal;

use super::{Table, number};

/// One row, without the empty cells at its end.
pub struct Row<'a> {
    table: &'a Table,
    offset: usize,
    cells: StringRecord,
}

impl<'a> Row<'a> {
    pub(super) fn new(table: &'a Table, record: StringRecord) -> Result<Self, ConfigError> {
        // The reader takes a quote after a space for part of the cell.
        let cells = record.iter().map(|cell| cell.trim().trim_matches('"'));
        let mut cells: StringRecord =
            cells.filter(|cell| table.separator != b' ' || !cell.is_empty()).collect();
        cells.truncate(cells.len() - cells.iter().rev().take_while(|cell| cell.is_empty()).count());
        let offset = record.position().map_or(0, |position| position.byte() as usize);
        let row = Self { table, offset, cells };
        if record.as_slice().contains('\n') {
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
        let is_code =
            first.starts_with('#') && !first.contains(|c: char| c.is_lowercase() || c == ' ');
        let is_fault =
            first == "#N/A" || is_code && first.ends_with(['!', '?']) && self.width() > 1;
        // Excel takes a first line of `sep=;` for its separator.
        let is_hint = self.offset == 0 && first.starts_with("sep=");
        is_hint || !is_fault && ["#", "%", "//"].iter().any(|mark| first.starts_with(mark))
    }

    /// The number in a cell, which is not negative.
    pub fn number(&self, column: usize) -> Result<Decimal, ConfigError> {
        number::parse(self.cell(column), || self.table.points_may_group())
            .map_err(|error| self.locate(error.within(&format!("column {}", column + 1))))
    }

    /// Some of the row's text that may be a quantity, with a point for its decimal comma.
    pub fn with_point(&self, text: &str) -> Result<String, ConfigError> {
        number::with_point(text, || self.table.points_may_group())
    }

    pub fn refuse(&self, problem: impl Display, fix: impl Display) -> ConfigError {
        self.locate(ConfigError::new("", problem, fix))
    }

    /// Puts the line before an error's key.
    pub fn locate(&self, error: ConfigError) -> ConfigError {
        let comma = if error.key.is_empty() { "" } else { ", " };
        ConfigError { key: format!("line {}{comma}{}", self.line(), error.key), ..error }
    }

    /// The reader's own count stops short of blank lines.
    fn line(&self) -> usize {
        let text = &self.table.text;
        let rest = text[self.offset..].trim_start_matches('\n');
        1 + text[..text.len() - rest.len()].matches('\n').count()
    }
}
