//! A topology from a file.

use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::OneOrMany;
use flitwise::topology::{Name, Topology, TopologyModel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::property::Property;
use super::roles::PerSwitch;
use super::{Graph, anynet, edge_list, graphml, ibnetdiscover};
use crate::table::LEADING_ROWS;
use crate::text;

const FILE_LIMIT_MIB: u64 = 128;
/// How GML, DOT and JSON begin.
const FOREIGN_STARTS: [&str; 6] = ["graph [", "graph {", "digraph ", "strict ", "{", "["];

/// Any graph, from an edge list, GraphML, BookSim's anynet or the output of `ibnetdiscover`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The file.
    path: PathBuf,
    /// Its format. By default its content tells.
    format: Option<Format>,
    /// The vertices that are hosts, by name, with `*` for any text. Each link of a host ends in an
    /// endpoint. By default those that the file marks, or else those called like `h3` or `node12`.
    hosts: Option<OneOrMany<Name>>,
    /// Endpoints that the file does not show: a number, or a table such as `{ "leaf*" = 16 }`. By
    /// default none, or 1 if the graph has no other.
    endpoints_per_switch: Option<PerSwitch>,
    /// Ports on each switch, of which the spare ones are unwired. By default the most that one uses.
    radix: Option<u32>,
    /// What to take from `network.links` even where the file gives it.
    ignore: Option<OneOrMany<Property>>,
}

#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Format {
    /// A row for each link.
    EdgeList,
    /// GraphML.
    Graphml,
    /// BookSim's `network_file`.
    Anynet,
    /// The output of `ibnetdiscover`, with or without `--ports`.
    Ibnetdiscover,
}

flitwise::register!(dyn TopologyModel, "file", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let text = text::read(&self.path, FILE_LIMIT_MIB).map_err(|error| error.within("path"))?;
        let in_file = |error: ConfigError| error.in_file(self.path.display());
        let graph = self.read(text).map_err(in_file)?;
        let roles = graph.roles(self.hosts.as_ref(), self.endpoints_per_switch.as_ref())?;
        // A fault without a key is the graph's, and not a setting's.
        let blame = |error: ConfigError| if error.key.is_empty() { in_file(error) } else { error };
        graph.wire(&roles, self.radix).map_err(blame)
    }
}

impl Settings {
    fn read(&self, text: String) -> Result<Graph, ConfigError> {
        let ignored = self.ignore.clone().map_or_else(Vec::new, |OneOrMany(list)| list);
        let mut graph = Graph { ignored, ..Graph::default() };
        match self.format.map_or_else(|| Format::of(&text), Ok)? {
            Format::EdgeList => edge_list::read(text, &mut graph),
            Format::Graphml => graphml::read(&text, &mut graph),
            Format::Anynet => anynet::read(&text, &mut graph),
            Format::Ibnetdiscover => ibnetdiscover::read(&text, &mut graph),
        }?;
        if graph.vertices.is_empty() {
            let fix = "check that this is the right file, and in the right format";
            return Err(ConfigError::new("", "the file holds no graph", fix));
        }
        Ok(graph)
    }
}

impl Format {
    fn of(text: &str) -> Result<Self, ConfigError> {
        let is_blank =
            |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("//");
        let lines = || text.lines().map(str::trim).filter(|line| !is_blank(line));
        let first = lines().next().unwrap_or_default();
        if lines().take(LEADING_ROWS).any(ibnetdiscover::is_typical) {
            Ok(Self::Ibnetdiscover)
        } else if first.starts_with('<') {
            Ok(Self::Graphml)
        } else if anynet::starts(first) {
            Ok(Self::Anynet)
        } else if first.ends_with('{') || FOREIGN_STARTS.iter().any(|it| first.starts_with(it)) {
            let fix = "save it as GraphML or as an edge list, or load it with NetworkX and pass \
                that graph; if it is an edge list, set format = \"edge_list\"";
            Err(ConfigError::new("", "this looks like GML, DOT or JSON, which are not read", fix))
        } else {
            Ok(Self::EdgeList)
        }
    }
}
