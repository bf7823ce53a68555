//! Edge lists: a row for each link, with or without a header.

use flitwise::ConfigError;
use flitwise::topology::Cable;

use super::Graph;
use super::property::{Field, Property};
use crate::table::{Row, Table, letters, number};
use crate::text::quoted;

const SOURCES: [&str; 3] = ["source", "src", "from"];
const TARGETS: [&str; 6] = ["target", "destination", "dest", "dst", "tgt", "to"];

pub fn read(text: String, graph: &mut Graph) -> Result<(), ConfigError> {
    let table = Table::of_names(text)?;
    let header = table.leading_rows().enumerate().find_map(|(at, row)| Header::of(at, &row));
    for row in table.rows().skip(header.as_ref().map_or(0, |header| header.index)) {
        let row = row?;
        let cells = cells(&row);
        let added = match &header {
            _ if cells.is_empty() => Ok(()),
            // Lists that were joined repeat their header.
            Some(header) if cells == header.cells => Ok(()),
            Some(header) => header.add(&cells, graph),
            None => add_plain(&cells, graph),
        };
        added.map_err(|error| row.locate(error))?;
    }
    Ok(())
}

/// A row up to its comment, with each unit back at its number where spaces separate cells.
fn cells(row: &Row) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
    if row.is_comment() || row.cell(0).starts_with('%') || row.cell(0).starts_with("//") {
        return cells;
    }
    for cell in row.cells().take_while(|cell| !cell.starts_with("# ") && *cell != "#") {
        let (cell, comment) = cell.split_once(" # ").unwrap_or((cell, ""));
        match cells.get_mut(2..).and_then(<[_]>::last_mut) {
            Some(last) if !cell.is_empty() && is_quantity(last, cell) => {
                *last += &format!(" {cell}")
            }
            _ => cells.push(cell.trim_end().into()),
        }
        if !comment.is_empty() {
            break;
        }
    }
    cells
}

fn is_quantity(number: &str, unit: &str) -> bool {
    number::is_bare(number) && Property::of(&format!("{number} {unit}")).is_some()
}

struct Header {
    /// Among the rows. Titles may come before it.
    index: usize,
    cells: Vec<String>,
    ends: [usize; 2],
    fields: Vec<(usize, Field)>,
}

impl Header {
    /// A row is a header if it names both ends, or a property after two other columns.
    fn of(index: usize, row: &Row) -> Option<Self> {
        let cells = cells(row);
        let column = |names: &[&str]| cells.iter().position(|it| names.contains(&&*letters(it)));
        let field = |(column, cell): (usize, &String)| Some((column, Field::named(cell)?));
        let fields: Vec<_> = cells.iter().enumerate().filter_map(field).collect();
        let ends = match (column(&SOURCES), column(&TARGETS), fields.first()) {
            _ if cells.iter().any(|cell| cell.starts_with('{')) => return None,
            (Some(source), Some(target), _) => [source, target],
            (_, _, Some((2, _))) => [0, 1],
            _ => return None,
        };
        Some(Self { index, cells, ends, fields })
    }

    fn add(&self, cells: &[String], graph: &mut Graph) -> Result<(), ConfigError> {
        if cells.len() > self.cells.len() {
            let problem =
                format!("{} cells stand under a header of {}", cells.len(), self.cells.len());
            let fix = "name every column, and put quotes round a name that holds a separator";
            return Err(ConfigError::new("", problem, fix));
        }
        let cell = |column: usize| cells.get(column).map_or("", String::as_str);
        let mut cable = Cable::default();
        for (column, field) in &self.fields {
            field.fill(&mut cable, &with_point(cell(*column))?, graph)?;
        }
        join(self.ends.map(cell), cable, graph)
    }
}

/// A cell with a decimal point for its decimal comma, if it has one.
fn with_point(cell: &str) -> Result<String, ConfigError> {
    let (number, unit) = cell.split_once(' ').unwrap_or((cell, ""));
    if !(number.contains(',') && number::is_bare(number)) {
        return Ok(cell.into());
    }
    Ok(format!("{} {unit}", number::parse(number, b'\t')?).trim_end().into())
}

/// Two names, and then quantities or the dictionary that NetworkX writes.
fn add_plain(cells: &[String], graph: &mut Graph) -> Result<(), ConfigError> {
    let cell = |column: usize| cells.get(column).map_or("", String::as_str);
    let (rest, mut cable) = (cells.get(2..).unwrap_or_default(), Cable::default());
    if cell(2).starts_with('{') {
        let unquoted = |text: &str| text.trim_matches([' ', '{', '}', '\'', '"']).to_owned();
        for (name, value) in rest.join(" ").split(',').filter_map(|item| item.split_once(':')) {
            if let Some(field) = Field::named(&unquoted(name)) {
                field.fill(&mut cable, &unquoted(value), graph)?;
            }
        }
    } else {
        for value in rest.iter().filter(|value| !value.is_empty()) {
            let value = with_point(value)?;
            let field = Field::of(&value).map_err(|error| {
                let header = "start the list with a header such as source,target,latency_ns, \
                    in which other columns are ignored";
                ConfigError { fix: format!("{}; or {header}", error.fix), ..error }
            })?;
            field.fill(&mut cable, &value, graph)?;
        }
    }
    join([cell(0), cell(1)], cable, graph)
}

fn join(names: [&str; 2], cable: Cable, graph: &mut Graph) -> Result<(), ConfigError> {
    let is_no_name = |name: &&str| name.is_empty() || Property::of(name) == Some(Property::Rate);
    if names.iter().any(is_no_name) {
        let problem =
            format!("{} does not name both ends of a link", quoted(names.join(" ").trim()));
        let fix = "write two names in each row, with one kind of separator throughout the file";
        return Err(ConfigError::new("", problem, fix));
    }
    let ends = [graph.vertex(names[0])?, graph.vertex(names[1])?];
    graph.direction(ends, cable)
}
