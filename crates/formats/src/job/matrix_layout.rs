//! Where in a file its matrix is, among titles, a header and labels.
//!
//! The last rows give the width. Since a matrix is square, the width tells where it begins, and
//! whatever stands above must be plainly something else.

use flitwise::ConfigError;

use crate::table::{LEADING_ROWS, Row, Table, number};
use crate::text::quoted;

const SQUARE_FIX: &str = "give each rank one row and one column, with 0 where it sends nothing and \
    no totals; a column of rank numbers needs a header row whose first cell is not a number";

/// The square of entries.
pub struct Layout {
    pub ranks: usize,
    pub first_column: usize,
    first_row: usize,
}

/// What the layout needs to know of a row.
struct Outline {
    width: usize,
    numbers: usize,
    ends_in_text: bool,
    /// The column of the first number, and that cell as a rank.
    first_number: Option<(usize, Option<usize>)>,
    /// The cell before the first number.
    label: String,
}

impl Outline {
    fn of(row: &Row) -> Self {
        let first = row.cells().position(number::is_meant);
        Self {
            width: row.width(),
            numbers: row.cells().filter(|cell| number::is_meant(cell)).count(),
            ends_in_text: !number::is_meant(row.cell(row.width() - 1)),
            first_number: first.map(|column| (column, row.cell(column).parse().ok())),
            label: first.and_then(|at| at.checked_sub(1)).map_or("", |at| row.cell(at)).into(),
        }
    }
}

impl Layout {
    pub fn of(table: &Table, nodes: u32) -> Result<Self, ConfigError> {
        let outlines = outlines(table, nodes)?;
        let last_rows = &outlines[outlines.len().saturating_sub(2)..];
        let first_numbers = last_rows.iter().filter_map(|row| Some(row.first_number?.0));
        let Some(mut first_column) = first_numbers.min() else {
            return Err(ConfigError::new("", "the file holds no numbers", SQUARE_FIX));
        };
        if last_rows.iter().all(|row| row.ends_in_text) {
            let fix = "put labels before the entries, and remove any notes after them";
            return Err(ConfigError::new("", "the last column holds text", fix));
        }
        let width = last_rows.iter().map(|row| row.width).max().unwrap_or_default();
        first_column += usize::from(has_rank_column(&outlines, width - first_column));
        let ranks = width - first_column;
        if ranks > nodes as usize {
            return Err(too_many_ranks(format!("{ranks} ranks"), nodes));
        }

        let titles = outlines.iter().take_while(|row| row.numbers == 0).count();
        let rows = outlines.len() - titles;
        let not_square = format!("the matrix is not square: it has {rows} rows of {ranks} entries");
        if rows < ranks {
            return Err(ConfigError::new("", not_square, SQUARE_FIX));
        }
        let layout = Self { ranks, first_column, first_row: outlines.len() - ranks };
        for (row, outline) in table.content().zip(&outlines).take(layout.first_row) {
            let row = row?;
            let holds_entries = outline.width >= width && outline.numbers >= ranks;
            let numbers = row.cells().filter(|cell| number::is_meant(cell));
            if holds_entries && !counts_ranks(numbers.map(|cell| cell.parse().ok())) {
                return Err(ConfigError::new("", not_square, SQUARE_FIX));
            }
        }
        layout.check_labels(table, &outlines[layout.first_row..])?;
        Ok(layout)
    }

    /// The row of each rank.
    pub fn rows<'a>(&self, table: &'a Table) -> impl Iterator<Item = Result<Row<'a>, ConfigError>> {
        table.content().skip(self.first_row).take(self.ranks).map(|row| {
            let row = row?;
            let entries = row.width().saturating_sub(self.first_column);
            if entries == self.ranks {
                return Ok(row);
            }
            let problem = format!("this row has {entries} entries, and others {}", self.ranks);
            Err(row.refuse(problem, SQUARE_FIX))
        })
    }

    /// Totals, or rows that were sorted, leave the matrix square and yet change its meaning.
    fn check_labels(&self, table: &Table, rows: &[Outline]) -> Result<(), ConfigError> {
        let mut labels: Vec<&str> = rows.iter().map(|row| row.label.as_str()).collect();
        let is_total = |label: &&&str| {
            let label = label.to_lowercase();
            label.contains("total") || label == "sum" || label == "all"
        };
        if let Some(label) = labels.iter().find(is_total) {
            let problem = format!("the row {} is a total, not a rank", quoted(label));
            return Err(ConfigError::new("", problem, "remove the totals"));
        }
        let header = self.first_row.checked_sub(1).and_then(|above| table.content().nth(above));
        let Some(header) = header.transpose()? else { return Ok(()) };
        let mut columns: Vec<&str> =
            header.cells().skip(header.width().saturating_sub(self.ranks)).collect();
        let in_order = columns == labels;
        columns.sort_unstable();
        labels.sort_unstable();
        if columns == labels && !in_order {
            let problem = "the rows are not in the order of the columns";
            return Err(header.refuse(problem, "sort both in the same way"));
        }
        Ok(())
    }
}

/// Every row down to the last that has a number.
fn outlines(table: &Table, nodes: u32) -> Result<Vec<Outline>, ConfigError> {
    let mut outlines = Vec::new();
    for row in table.content() {
        let outline = Outline::of(&row?);
        if outlines.len() > nodes as usize + LEADING_ROWS {
            let size = format!("over {} rows, with {} entries", outlines.len(), outline.numbers);
            return Err(too_many_ranks(size, nodes));
        }
        outlines.push(outline);
    }
    outlines.truncate(outlines.iter().rposition(|row| row.numbers > 0).map_or(0, |last| last + 1));
    Ok(outlines)
}

/// Whether the first of `columns` columns of numbers only numbers the rows below a header.
fn has_rank_column(outlines: &[Outline], columns: usize) -> bool {
    let Some(header) = outlines.len().checked_sub(columns) else { return false };
    let (header, rows) = (&outlines[header], &outlines[header + 1..]);
    rows.len() > 1
        && header.width >= rows.len()
        && header.numbers < columns
        && counts_ranks(rows.iter().map(|row| row.first_number?.1))
}

/// Whether the numbers count up from 0 or from 1.
fn counts_ranks(mut numbers: impl Iterator<Item = Option<usize>>) -> bool {
    let Some(Some(first @ 0..=1)) = numbers.next() else { return false };
    numbers.zip(first + 1..).all(|(number, rank)| number == Some(rank))
}

fn too_many_ranks(size: String, nodes: u32) -> ConfigError {
    let problem = format!("the matrix has {size}, and the job only {nodes} nodes");
    ConfigError::new("", problem, "enlarge the network or the placement: each rank needs a node")
}
