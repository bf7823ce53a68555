//! A table's titles, its header and the rows below.

use flitwise::ConfigError;

use super::{Row, Table};

/// A table that is divided at its header.
pub struct Sections<'a> {
    table: &'a Table,
    /// The rows above the header that are no comments.
    titles: Vec<Row<'a>>,
    pub header: Option<Row<'a>>,
    /// The rows down to the header.
    skipped: usize,
}

impl Table {
    /// Divides the table at the first of its leading rows that is a header. Without one, it is all
    /// body.
    pub fn sections(&self, is_header: impl Fn(&Row) -> bool) -> Result<Sections<'_>, ConfigError> {
        let mut titles = Vec::new();
        for (skipped, row) in (1..).zip(self.leading_rows()) {
            let row = row?;
            if is_header(&row) {
                return Ok(Sections { table: self, titles, header: Some(row), skipped });
            }
            titles.extend((!row.is_comment()).then_some(row));
        }
        Ok(Sections { table: self, titles: Vec::new(), header: None, skipped: 0 })
    }
}

impl<'a> Sections<'a> {
    /// The rows below the header, without comments. Tables that were joined repeat their header,
    /// which is left out too.
    pub fn body(&self) -> impl Iterator<Item = Result<Row<'a>, ConfigError>> {
        let is_idle = |row: &Row| {
            row.is_comment() || self.header.as_ref().is_some_and(|it| it.cells().eq(row.cells()))
        };
        self.table.rows().skip(self.skipped).filter(move |row| !row.as_ref().is_ok_and(is_idle))
    }

    /// Refuses data above the header, which would be dropped as a title.
    pub fn check_titles(&self, is_data: impl Fn(&Row) -> bool) -> Result<(), ConfigError> {
        self.titles.iter().find(|row| is_data(row)).map_or(Ok(()), |row| {
            let fix = "move the header to the top, or start a title with #";
            Err(row.refuse("this row looks like data, but stands above the header", fix))
        })
    }
}

/// Refuses a row with more cells than its header has.
pub fn check_width(cells: usize, columns: usize) -> Result<(), ConfigError> {
    if cells <= columns {
        return Ok(());
    }
    let problem = format!("{cells} cells stand under a header of {columns}");
    let fix = "name every column, and put quotes round a name or a number that holds a separator";
    Err(ConfigError::new("", problem, fix))
}

/// What counts of a heading: its letters and digits, in lower case. So `Time (ns)` is `time_ns`.
pub fn letters(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
