//! BookSim's anynet files, whose lines read `router 0 node 0 node 1 router 1 15`.

use std::collections::BTreeMap;

use flitwise::ConfigError;
use flitwise::topology::Cable;

use super::property::Property;
use super::{Graph, Role, on_line};
use crate::text::quoted;

const FORM: &str = "write lines such as `router 0 node 0 router 1 15`, in which the latency in \
    cycles is optional";

/// The latency of each direction that a line names, by its ends.
type Latencies = BTreeMap<[usize; 2], u32>;

/// Whether a file that starts with this line is one.
pub fn starts(line: &str) -> bool {
    let words: Vec<_> = words(line).take(3).collect();
    let is_kind = |word| role(word).is_some();
    matches!(words[..], [kind, id, ..] if is_kind(kind) && id.parse::<u32>().is_ok())
        && words.get(2).is_none_or(|word| is_kind(word))
}

pub fn read(text: &str, graph: &mut Graph) -> Result<(), ConfigError> {
    let mut latencies = Latencies::new();
    for (index, line) in text.lines().enumerate() {
        add_line(line, &mut latencies, graph).map_err(on_line(index))?;
    }
    check_numbering(graph)?;
    let heeds = graph.heeds(Property::Latency);
    let cable = |cycles: u32| Cable {
        rate: None,
        latency: heeds.then(|| format!("{cycles} cycles").parse().expect("this is a time")),
    };
    let mut has_link = vec![false; graph.vertices.len()];
    for (&[near, far], &cycles) in &latencies {
        let back = latencies.get(&[far, near]).copied();
        let is_node = graph.vertices[near].role == Some(Role::Host);
        if is_node && std::mem::replace(&mut has_link[near], true) {
            let problem = format!("{} hangs on two routers", graph.quoted(near));
            return Err(ConfigError::new("", problem, "give each of its links a node of its own"));
        }
        if back.is_none() || near < far {
            let link = graph.link([near, far], cable(cycles))?;
            if !is_node {
                graph.links[link].cables[1] = cable(back.unwrap_or(1));
            }
        }
    }
    Ok(())
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_whitespace().take_while(|word| !word.starts_with('#') && !word.starts_with("//"))
}

fn role(word: &str) -> Option<Role> {
    match word.to_lowercase().as_str() {
        "router" => Some(Role::SWITCH),
        "node" => Some(Role::Host),
        _ => None,
    }
}

fn add_line(line: &str, latencies: &mut Latencies, graph: &mut Graph) -> Result<(), ConfigError> {
    let (mut words, mut head) = (words(line).peekable(), None);
    while let Some(kind) = words.next() {
        let role = role(kind).ok_or_else(|| unexpected(kind, "`router` or `node`"))?;
        let id = whole(words.next().unwrap_or_default())?;
        let vertex = graph.declare(&format!("{}{id}", kind.to_lowercase()), role)?;
        let Some(head) = head else {
            head = Some(vertex);
            continue;
        };
        let cycles = words.next_if(|word| self::role(word).is_none()).map_or(Ok(1), whole)?;
        // A node's link is the same both ways, and is kept as the way from the node.
        let ends = if role == Role::Host { [vertex, head] } else { [head, vertex] };
        latencies.insert(ends, cycles);
    }
    Ok(())
}

fn whole(word: &str) -> Result<u32, ConfigError> {
    word.parse().map_err(|_| unexpected(word, "a whole number"))
}

fn unexpected(word: &str, wanted: &str) -> ConfigError {
    let found = if word.is_empty() { "the line's end".into() } else { quoted(word) };
    ConfigError::new("", format!("{found} stands in place of {wanted}"), FORM)
}

/// With a gap, a node's number would not be its endpoint's.
fn check_numbering(graph: &Graph) -> Result<(), ConfigError> {
    for kind in ["node", "router"] {
        let count = graph.vertices.iter().filter(|vertex| vertex.name.starts_with(kind)).count();
        if let Some(id) = (0..count).find(|id| !graph.by_name.contains_key(&format!("{kind}{id}")))
        {
            let fix = format!("number the {kind}s from 0, without gaps");
            return Err(ConfigError::new("", format!("there is no {kind} {id}"), fix));
        }
    }
    Ok(())
}
