//! GraphML, as NetworkX, igraph, Gephi and yEd write it.

use std::collections::HashMap;

use flitwise::ConfigError;
use flitwise::topology::Cable;
use roxmltree::{Document, Node};

use super::property::Field;
use super::{Graph, Role, roles};
use crate::text::{place, quoted};

pub fn read(text: &str, graph: &mut Graph) -> Result<(), ConfigError> {
    let document = Document::parse(text.trim_start()).map_err(|error| {
        let problem = format!("this is not valid XML: {error}");
        ConfigError::new("", problem, "check that the file is whole, or export it again")
    })?;
    let at = |element: Node| {
        let offset = text.len() - text.trim_start().len() + element.range().start;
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

    let keys: Vec<_> = all("key").collect();
    let mut labels = HashMap::new();
    for node in all("node") {
        add_node(node, &keys, &mut labels, graph).map_err(at(node))?;
    }
    let are_directed = root.attribute("edgedefault") == Some("directed");
    for edge in all("edge") {
        add_edge(edge, &keys, are_directed, graph).map_err(at(edge))?;
    }
    graph.relabel(&labels);
    Ok(())
}

fn add_node(
    node: Node,
    keys: &[Node],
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
    keys: &[Node],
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

/// The names and values of an element's data, with the defaults of the keys that it lacks.
fn attributes<'a>(
    element: Node<'a, '_>,
    keys: &[Node<'a, '_>],
) -> impl Iterator<Item = (&'a str, &'a str)> {
    keys.iter().filter_map(move |key| {
        let id = key.attribute("id")?;
        let scope = key.attribute("for").unwrap_or("all");
        let default = key.children().find(|child| child.has_tag_name("default"));
        let default = default.filter(|_| scope == "all" || element.has_tag_name(scope));
        let data = element.children().find(|child| child.attribute("key") == Some(id));
        Some((key.attribute("attr.name").unwrap_or(id), data.or(default)?.text()?.trim()))
    })
}
