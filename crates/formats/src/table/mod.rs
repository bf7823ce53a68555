//! Delimited text, as programs and spreadsheets save it.

pub mod number;
mod row;
mod sections;
mod separator;

use std::cell::OnceCell;
use std::path::Path;

use csv::ReaderBuilder;
use flitwise::ConfigError;

pub use self::row::Row;
pub use self::sections::{check_width, letters};
use self::separator::{Content, SEPARATORS};
use crate::text::{self, NO_BREAK_SPACES};

const FILE_LIMIT_MIB: u64 = 512;
/// Splitting a line takes several times its size in memory.
const LINE_LIMIT_MIB: usize = 16;
/// The rows from which the separator is told, and among which a table must begin.
pub const LEADING_ROWS: usize = 100;
/// A space without width, and the byte-order mark of a file that was joined to another.
const INVISIBLE: [char; 2] = ['\u{200b}', '\u{feff}'];

/// A file of rows and cells.
pub struct Table {
    text: String,
    separator: u8,
    /// That of the first number that leaves no doubt, if there is one.
    decimal_mark: OnceCell<Option<char>>,
}

impl Table {
    /// Reads the file that a model's `path` names and hands it to `interpret`, whose errors are then
    /// placed in that file.
    pub fn read<T>(
        path: &Path,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        Self::read_as(path, Content::Numbers, interpret)
    }

    /// The same for a table whose rows begin with two names.
    pub fn read_names<T>(
        path: &Path,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        Self::read_as(path, Content::Names, interpret)
    }

    fn read_as<T>(
        path: &Path,
        content: Content,
        interpret: impl FnOnce(&Self) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        let text = text::read(path, FILE_LIMIT_MIB).map_err(|error| error.within("path"))?;
        let table = Self::new(text, content);
        table.and_then(|table| interpret(&table)).map_err(|error| error.in_file(path.display()))
    }

    /// A table whose rows begin with two names.
    pub fn of_names(text: String) -> Result<Self, ConfigError> {
        Self::new(text, Content::Names)
    }

    fn new(mut text: String, content: Content) -> Result<Self, ConfigError> {
        if text.lines().any(|line| line.len() > LINE_LIMIT_MIB << 20) {
            let problem = format!("a line is longer than {LINE_LIMIT_MIB} MiB");
            return Err(ConfigError::new("", problem, "put each row on a line of its own"));
        }
        if !text.is_ascii() {
            text = text.replace(NO_BREAK_SPACES, " ").replace(INVISIBLE, "");
        }
        let mut table = Self { text, separator: SEPARATORS[0], decimal_mark: OnceCell::new() };
        table.choose_separator(content);
        Ok(table)
    }

    /// The first rows, with any number of comments among them.
    fn leading_rows(&self) -> impl Iterator<Item = Result<Row<'_>, ConfigError>> {
        let mut count = 0;
        self.rows().take_while(move |row| {
            count += usize::from(!row.as_ref().is_ok_and(Row::is_comment));
            count <= LEADING_ROWS
        })
    }

    /// The rows that are not blank.
    fn rows(&self) -> impl Iterator<Item = Result<Row<'_>, ConfigError>> {
        let mut reader = ReaderBuilder::new();
        reader.has_headers(false).flexible(true).delimiter(self.separator);
        let records = reader.from_reader(self.text.as_bytes()).into_records();
        let rows = records.map(|record| Row::new(self, record.expect("text splits into text")));
        rows.filter(|row| row.as_ref().map_or(true, |row| row.width() > 0))
    }

    /// The rows that are neither blank nor comments.
    pub fn content(&self) -> impl Iterator<Item = Result<Row<'_>, ConfigError>> {
        self.rows().filter(|row| !row.as_ref().is_ok_and(Row::is_comment))
    }
}
