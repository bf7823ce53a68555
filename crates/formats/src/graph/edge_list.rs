//! Edge lists: a row for each link, with or without a header.

use flitwise::ConfigError;
use flitwise::topology::Cable;

use super::Graph;
use super::property::{Field, Property};
use crate::table::{Row, Table, check_width, letters, number};
use crate::text::quoted;

const SOURCES: [&str; 3] = ["source", "src", "from"];
const TARGETS: [&str; 6] = ["target", "destination", "dest", "dst", "tgt", "to"];

pub fn read(text: String, graph: &mut Graph) -> Result<(), ConfigError> {
    let table = Table::of_names(text)?;
    let sections = table.sections(|row| Header::of(row).is_some())?;
    let header = sections.header.as_ref().and_then(Header::of);
    for row in sections.body() {
        let row = row?;
        let added = match &header {
            Some(header) => header.add(&row, graph),
            None => add_plain(&row, graph),
        };
        added.map_err(|error| row.locate(error))?;
    }
    sections.check_titles(|row| {
        row.width() > 1 && row.cells().take(2).any(|it| graph.by_name.contains_key(it))
    })?;
    check_strays(graph)
}

/// Two words that are no link, such as a title or an unknown header, make a pair on its own.
fn check_strays(graph: &Graph) -> Result<(), ConfigError> {
    let mut degrees = vec![0; graph.vertices.len()];
    graph.links.iter().flat_map(|link| link.ends).for_each(|end| degrees[end] += 1);
    let stray = graph.links.iter().find(|link| link.ends.iter().all(|&end| degrees[end] == 1));
    let Some(link) = stray.filter(|_| graph.links.len() > 1) else { return Ok(()) };
    let [one, other] = link.ends.map(|end| graph.quoted(end));
    let problem = format!("{one} and {other} are linked to nothing but each other");
    let fix = "if that row is a title, start it with #; if a header, call the ends source and \
        target; otherwise add the missing links";
    Err(ConfigError::new("", problem, fix))
}

/// A row up to its comment, with each unit back at its number where spaces separate cells.
fn cells(row: &Row) -> Vec<String> {
    let mut cells: Vec<String> = Vec::new();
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
    width: usize,
    ends: [usize; 2],
    fields: Vec<(usize, Field)>,
}

impl Header {
    /// A row is a header if it names both ends, or a property after two other columns.
    fn of(row: &Row) -> Option<Self> {
        let cells = cells(row);
        let column = |names: &[&str]| cells.iter().position(|it| names.contains(&&*letters(it)));
        let field = |(column, cell): (usize, &String)| Some((column, Field::named(cell)?));
        let fields: Vec<_> = cells.iter().enumerate().filter_map(field).collect();
        let ends = match (column(&SOURCES), column(&TARGETS), fields.first()) {
            _ if row.is_comment() || cells.iter().any(|cell| cell.starts_with('{')) => return None,
            (Some(source), Some(target), _) => [source, target],
            (_, _, Some((2, _))) => [0, 1],
            _ => return None,
        };
        Some(Self { width: cells.len(), ends, fields })
    }

    fn add(&self, row: &Row, graph: &mut Graph) -> Result<(), ConfigError> {
        let cells = cells(row);
        check_width(cells.len(), self.width)?;
        let cell = |column: usize| cells.get(column).map_or("", String::as_str);
        let mut cable = Cable::default();
        for (column, field) in self.fields.iter().take_while(|(column, _)| *column < cells.len()) {
            field.fill(&mut cable, &row.with_point(cell(*column))?, graph)?;
        }
        join(self.ends.map(cell), cable, graph)
    }
}

/// Two names, and then quantities or the dictionary that NetworkX writes.
fn add_plain(row: &Row, graph: &mut Graph) -> Result<(), ConfigError> {
    let cells = cells(row);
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
            let value = row.with_point(value)?;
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
