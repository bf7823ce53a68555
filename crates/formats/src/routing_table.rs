//! A user's routing table, from a file or from rows in the config.

use std::path::PathBuf;

use flitwise::ConfigError;
use flitwise::config::suggest;
use flitwise::routing::{Choice, Routing, RoutingModel, RoutingTable, Spread, Terrain};
use flitwise::topology::{Directory, Name, Peer, Topology};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::table::{Row, Table, letters, number};
use crate::text::quoted;

const USUAL_COLUMNS: [&str; 4] = ["switch", "destination", "next", "class"];
const COLUMNS: [&str; 6] = ["switch", "destination", "destination_switch", "next", "port", "class"];
/// What else a header may call them, in [`letters`].
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("switch", &["router"]),
    ("destination", &["dest", "dst"]),
    ("next", &["nexthop", "nextswitch"]),
    ("port", &["outport", "outputport"]),
    ("class", &["vc", "vcclass", "vl", "layer"]),
];

/// On any topology: the routes that a table lists. A row says where a switch sends the packets for
/// a destination, and several rows for them give it a choice.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A file of rows, such as CSV, whose header names the columns.
    path: Option<PathBuf>,
    /// The rows themselves, in place of a file.
    rows: Option<Vec<Vec<Name>>>,
    /// What rows without a header hold: `switch`; `destination` or `destination_switch`; `next`, a
    /// switch, or `port`; and perhaps a `class` of VCs. By default switch, destination, next, class.
    columns: Option<Vec<String>>,
    /// How a packet chooses among the ways that are listed.
    #[serde(default = "default_choice")]
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

fn default_choice() -> Choice {
    Choice::Destination
}

flitwise::register!(dyn RoutingModel, "table", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let spread = Spread::new(self.choice, self.flows)?;
        let columns =
            self.columns.as_deref().map_or(Columns::named(USUAL_COLUMNS), Columns::listed);
        let columns = columns.map_err(|error| error.within("columns"))?;
        let (topology, table) = (terrain.topology, RoutingTable::new(terrain));
        let mut reader = Reader { topology, names: Directory::new(topology), columns, table };
        match (&self.path, &self.rows) {
            (Some(path), None) => Table::read_names(path, |file| {
                reader.add_file(file)?;
                reader.table.finish(spread)
            }),
            (None, Some(rows)) => {
                for (index, row) in rows.iter().enumerate() {
                    let cells: Vec<_> = row.iter().map(Name::to_string).collect();
                    reader.add(&cells).map_err(|error| error.within(&format!("rows[{index}]")))?;
                }
                reader.table.finish(spread).map_err(|error| error.within("rows"))
            }
            _ => Err(ConfigError::new("", "a table has one source", "give `path` or `rows`")),
        }
    }
}

/// The place in a row of each column that there is.
struct Columns {
    places: Vec<(&'static str, usize)>,
    width: usize,
}

impl Columns {
    fn listed(names: &[String]) -> Result<Self, ConfigError> {
        match names.iter().find(|name| column(name).is_none()) {
            Some(name) => {
                let problem = format!("{} is not a column", quoted(name));
                Err(ConfigError::new("", problem, suggest(name, COLUMNS)))
            }
            None => Self::named(names.iter().map(String::as_str)),
        }
    }

    fn named<'a>(headings: impl IntoIterator<Item = &'a str>) -> Result<Self, ConfigError> {
        let all: Vec<_> = headings.into_iter().map(column).collect();
        let places: Vec<_> =
            all.iter().zip(0..).filter_map(|(it, at)| Some(((*it)?, at))).collect();
        let count = |names: &[&str]| places.iter().filter(|it| names.contains(&it.0)).count();
        let needed = [&["switch"][..], &["destination", "destination_switch"], &["next", "port"]];
        if needed.into_iter().all(|names| count(names) == 1) && count(&["class"]) <= 1 {
            return Ok(Self { places, width: all.len() });
        }
        let fix = "name, once each: `switch`; `destination` or `destination_switch`; `next` or \
            `port`; and perhaps `class`";
        Err(ConfigError::new("", "these columns do not make a routing table", fix))
    }

    /// Nothing if there is no such column, and an empty cell if the row ends before it.
    fn cell<'a>(&self, cells: &'a [String], name: &str) -> Option<&'a str> {
        let &(_, place) = self.places.iter().find(|it| it.0 == name)?;
        Some(cells.get(place).map_or("", String::as_str))
    }
}

/// The one of [`COLUMNS`] that a heading stands for.
fn column(heading: &str) -> Option<&'static str> {
    let heading = letters(heading);
    let synonym = SYNONYMS.into_iter().find(|(_, others)| others.contains(&heading.as_str()));
    synonym.map(|it| it.0).or_else(|| COLUMNS.into_iter().find(|name| letters(name) == heading))
}

struct Reader<'a> {
    topology: &'a dyn Topology,
    names: Directory<'a>,
    columns: Columns,
    table: RoutingTable,
}

impl Reader<'_> {
    fn add_file(&mut self, file: &Table) -> Result<(), ConfigError> {
        let is_header = |row: &Row| !row.is_comment() && row.cells().filter_map(column).count() > 1;
        let sections = file.sections(is_header)?;
        let is_name = |it: &&str| self.names.switch(it).is_ok() || self.names.endpoint(it).is_ok();
        sections.check_titles(|row| {
            row.width() > 2 && row.cells().take(3).filter(is_name).count() > 1
        })?;
        if let Some(header) = &sections.header {
            self.columns = Columns::named(header.cells()).map_err(|error| header.locate(error))?;
        }
        for row in sections.body() {
            let row = row?;
            let cells: Vec<_> = row.cells().map(String::from).collect();
            self.add(&cells).map_err(|error| row.locate(error))?;
        }
        Ok(())
    }

    fn add(&mut self, cells: &[String]) -> Result<(), ConfigError> {
        if cells.len() > self.columns.width {
            let problem = format!("{} cells fill {} columns", cells.len(), self.columns.width);
            return Err(ConfigError::new("", problem, "give each way a row of its own"));
        }
        let cell = |name| self.columns.cell(cells, name);
        let switch = self.names.switch(cell("switch").unwrap_or_default())?;
        let destinations = match cell("destination") {
            Some(name) => {
                self.names.endpoint(name).map(|endpoint| vec![endpoint]).or_else(|error| {
                    // Where endpoints are named after their switch, its name stands for them all.
                    self.endpoints_on(name).map_err(|_| error)
                })?
            }
            None => self.endpoints_on(cell("destination_switch").unwrap_or_default())?,
        };
        if self.topology.attachment(destinations[0]).0 == switch {
            return Ok(());
        }
        let ports = match cell("next") {
            Some(next) => {
                let ports = self.names.ports_between(switch, self.names.switch(next)?)?;
                ports.into_iter().map(|port| port.0.into()).collect()
            }
            None => {
                vec![self.names.port(switch, whole(cell("port").unwrap_or_default())?)?.0.into()]
            }
        };
        let class = cell("class").filter(|it| !it.is_empty()).map_or(Ok(0), whole)?;
        for destination in destinations {
            ports.iter().try_for_each(|&port| self.table.add(switch, destination, port, class))?;
        }
        Ok(())
    }

    fn endpoints_on(&self, switch: &str) -> Result<Vec<u32>, ConfigError> {
        let endpoint = |peer| if let Peer::Endpoint(it) = peer { Some(it) } else { None };
        let all: Vec<_> =
            self.topology.peers(self.names.switch(switch)?).filter_map(endpoint).collect();
        if all.is_empty() {
            let problem = format!("switch {} has no endpoint", quoted(switch));
            return Err(ConfigError::new("", problem, "remove the rows that lead to it"));
        }
        Ok(all)
    }
}

/// pandas writes `1.0` in a column that has an empty cell.
fn whole(cell: &str) -> Result<u32, ConfigError> {
    let number = number::parse(cell, || false).ok().filter(|number| number.is_integer());
    number.and_then(|number| number.try_into().ok()).ok_or_else(|| {
        let problem = format!("{} is not a whole number", quoted(cell));
        ConfigError::new("", problem, "number ports and classes from 0")
    })
}
