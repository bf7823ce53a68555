//! A topology that is written out in the config.

use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::OneOrMany;
use flitwise::topology::{Cable, Name, Topology, TopologyModel};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Graph;
use super::property::Field;
use super::roles::PerSwitch;

/// Any graph, link by link. In Python, a NetworkX graph or a list of edges stands for one.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Two names for each link, and then its rate and latency if it has its own, such as
    /// `["a", "b", "20 ns"]`. A name alone is a vertex that may have no link.
    links: Vec<Vec<Name>>,
    /// The vertices that are hosts, by name, with `*` for any text. Each link of a host ends in an
    /// endpoint. By default those called like `h3` or `node12`.
    hosts: Option<OneOrMany<Name>>,
    /// Endpoints that the links do not show: a number, or a table such as `{ "leaf*" = 16 }`. By
    /// default none, or 1 if the graph has no other.
    endpoints_per_switch: Option<PerSwitch>,
    /// Ports on each switch, of which the spare ones are unwired. By default the most that one uses.
    radix: Option<u32>,
}

flitwise::register!(dyn TopologyModel, "graph", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let mut graph = Graph::default();
        for (index, row) in self.links.iter().enumerate() {
            add(row, &mut graph).map_err(|error| error.within(&format!("links[{index}]")))?;
        }
        let roles = graph.roles(self.hosts.as_ref(), self.endpoints_per_switch.as_ref())?;
        graph.wire(&roles, self.radix)
    }
}

fn add(row: &[Name], graph: &mut Graph) -> Result<(), ConfigError> {
    let from = graph.vertex(&row.first().map(Name::to_string).unwrap_or_default())?;
    let [_, to, values @ ..] = row else { return Ok(()) };
    let (to, mut cable) = (graph.vertex(&to.to_string())?, Cable::default());
    for value in values.iter().map(Name::to_string) {
        Field::of(&value)?.fill(&mut cable, &value, graph)?;
    }
    graph.direction([from, to], cable)
}
