//! GraphML, as NetworkX, igraph, Gephi and yEd write it.

use std::collections::HashMap;

use flitwise::ConfigError;
use flitwise::topology::Cable;
use roxmltree::{Document, Node, ParsingOptions};

use super::property::Field;
use super::{Graph, Role, check_length, roles};
use crate::text::{place, quoted};

/// Elements and runs of text, each of which takes far more memory than its share of the file.
const MAX_XML_NODES: u32 = 20_000_000;
/// The parser compares each attribute of an element with all before it.
const MAX_XML_ATTRIBUTES: usize = 100;
/// The most keys that mean something here. Each is sought in every node or edge.
const MAX_KEYS: usize = 64;
const NODE_ATTRIBUTES: [&str; 6] = ["name", "label", "type", "kind", "role", "endpoints"];

/// The declaration of an attribute.
struct Key<'a> {
    id: &'a str,
    name: &'a str,
    default: Option<&'a str>,
}

pub fn read(text: &str, graph: &mut Graph) -> Result<(), ConfigError> {
    let xml = text.trim_start();
    if xml.split('<').any(|tag| attribute_count(tag) > MAX_XML_ATTRIBUTES) {
        let problem = format!("an element has more than {MAX_XML_ATTRIBUTES} XML attributes");
        return Err(ConfigError::new("", problem, "check that this is GraphML"));
    }
    let options = ParsingOptions { nodes_limit: MAX_XML_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(xml, options).map_err(|error| {
        let problem = format!("this is not valid XML: {error}");
        ConfigError::new("", problem, "check that the file is whole, or export it again")
    })?;
    let at = |element: Node| {
        let offset = text.len() - xml.len() + element.range().start;
        move |error| ConfigError { key: place(text, offset), ..error }
    };
    let all = |tag: &'static str| document.descendants().filter(move |it| it.has_tag_name(tag));
    if let Some(element) = all("graph").nth(1).or(all("hyperedge").next()) {
        let problem = "a second graph, a nested one or a hyperedge has no meaning as a network";
        return Err(at(element)(ConfigError::new("", problem, "export one flat graph")));
    }
    let Some(root) = all("graph").next() else {
        return Err(ConfigError::new("", "this XML holds no <graph>", "export it as GraphML"));
    };

    let is_of_nodes = |name: &str| NODE_ATTRIBUTES.iter().any(|it| it.eq_ignore_ascii_case(name));
    let node_keys = keys(all("key"), "node", is_of_nodes)?;
    let edge_keys = keys(all("key"), "edge", |name| Field::named(name).is_some())?;
    let mut labels = HashMap::new();
    for node in all("node") {
        add_node(node, &node_keys, &mut labels, graph).map_err(at(node))?;
    }
    let are_directed = root.attribute("edgedefault") == Some("directed");
    for edge in all("edge") {
        add_edge(edge, &edge_keys, are_directed, graph).map_err(at(edge))?;
    }
    graph.relabel(&labels);
    Ok(())
}

/// The values in quotes of the tag that starts here, after its `<`.
fn attribute_count(tag: &str) -> usize {
    let (mut count, mut rest) = (0, if tag.starts_with(['!', '?']) { "" } else { tag });
    while let Some((at, quote @ ("\"" | "'"))) = rest.match_indices(['"', '\'', '>']).next() {
        rest = rest[at + 1..].split_once(quote).unwrap_or_default().1;
        count += 1;
    }
    count
}

fn add_node(
    node: Node,
    keys: &[Key],
    labels: &mut HashMap<usize, String>,
    graph: &mut Graph,
) -> Result<(), ConfigError> {
    let (id, known) = (node.attribute("id").unwrap_or_default(), graph.vertices.len());
    let vertex = graph.vertex(id)?;
    if vertex < known {
        let problem = format!("two nodes have the id {}", quoted(id));
        return Err(ConfigError::new("", problem, "give each its own"));
    }
    let (mut is_host, mut endpoints) = (false, None);
    for (name, value) in attributes(node, keys) {
        let value = check_length(value)?;
        match name.to_lowercase().as_str() {
            "name" | "label" => drop(labels.entry(vertex).or_insert_with(|| value.into())),
            "type" | "kind" | "role" if roles::means_host(value) => is_host = true,
            "type" | "kind" | "role" if roles::means_switch(value) => {
                _ = endpoints.get_or_insert(0)
            }
            "endpoints" => endpoints = Some(count(value)?),
            _ => {}
        }
    }
    let switch = endpoints.map(|endpoints| Role::Switch { endpoints });
    graph.vertices[vertex].role = if is_host { Some(Role::Host) } else { switch };
    Ok(())
}

fn count(value: &str) -> Result<u32, ConfigError> {
    // igraph has no integers.
    value.strip_suffix(".0").unwrap_or(value).parse().map_err(|_| {
        let problem = format!("{} is not a number of endpoints", quoted(value));
        ConfigError::new("", problem, "write a whole number")
    })
}

fn add_edge(
    edge: Node,
    keys: &[Key],
    are_directed: bool,
    graph: &mut Graph,
) -> Result<(), ConfigError> {
    let end = |side: &str| {
        let id = edge.attribute(side).unwrap_or_default();
        graph.by_name.get(id).copied().ok_or_else(|| {
            let problem = format!("the edge's {side}, {}, is no node's id", quoted(id));
            ConfigError::new("", problem, "add that node, or correct the edge")
        })
    };
    let (ends, mut cable) = ([end("source")?, end("target")?], Cable::default());
    for (name, value) in attributes(edge, keys) {
        if let Some(field) = Field::named(name) {
            field.fill(&mut cable, value, graph)?;
        }
    }
    if edge.attribute("directed").map_or(are_directed, |directed| directed == "true") {
        graph.direction(ends, cable)
    } else {
        graph.link(ends, cable).map(drop)
    }
}

/// The keys whose names are read, with their defaults for elements called `scope`.
fn keys<'a, 'input: 'a>(
    elements: impl Iterator<Item = Node<'a, 'input>>,
    scope: &str,
    is_read: impl Fn(&str) -> bool,
) -> Result<Vec<Key<'a>>, ConfigError> {
    let mut keys = Vec::new();
    for element in elements {
        let Some(id) = element.attribute("id") else { continue };
        let name = element.attribute("attr.name").unwrap_or(id);
        let applies = element.attribute("for").is_none_or(|it| it == "all" || it == scope);
        let default = element.children().find(|child| applies && child.has_tag_name("default"));
        if is_read(name) {
            let default = default.and_then(|it| it.text()).map(str::trim);
            keys.push(Key { id, name: check_length(name)?, default });
        }
    }
    if keys.len() > MAX_KEYS {
        let problem = format!("more than {MAX_KEYS} keys give a name, role, rate or latency");
        return Err(ConfigError::new("", problem, "export the graph with fewer attributes"));
    }
    Ok(keys)
}

/// The names and values of an element's data, with the defaults of the keys that it lacks.
fn attributes<'a>(
    element: Node<'a, '_>,
    keys: &[Key<'a>],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    keys.iter().filter_map(move |key| {
        let data = element.children().find(|child| child.attribute("key") == Some(key.id));
        Some((key.name, data.map_or(key.default, |data| data.text().map(str::trim))?))
    })
}
