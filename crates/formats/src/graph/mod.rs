//! Any graph as a topology. Each reader fills a [`Graph`], whose vertices then get their roles.

mod anynet;
mod edge_list;
mod file;
mod graphml;
mod ibnetdiscover;
mod inline;
mod property;
mod roles;
mod wire;

use std::collections::{HashMap, VecDeque};

use flitwise::ConfigError;
use flitwise::topology::Cable;

pub(crate) use self::ibnetdiscover::is_typical as is_from_ibnetdiscover;
use self::property::Property;
use crate::text::quoted;

/// The most links in a graph, and the most vertices.
const MAX_ITEMS: usize = 2_000_000;
/// The longest name or value, of which each endpoint or link may get a copy.
const MAX_TEXT_BYTES: usize = 500;

/// Vertices and links, as a file gives them.
#[derive(Default)]
struct Graph {
    vertices: Vec<Vertex>,
    by_name: HashMap<String, usize>,
    links: Vec<Link>,
    /// The links whose way back has not been given, by their ends.
    one_way: HashMap<[usize; 2], VecDeque<usize>>,
    /// What the reader is to leave out.
    ignored: Vec<Property>,
}

struct Vertex {
    name: String,
    /// None unless the file says.
    role: Option<Role>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Each of its links ends in an endpoint.
    Host,
    /// It forwards, and has so many endpoints that the graph does not show.
    Switch { endpoints: u32 },
}

impl Role {
    const SWITCH: Self = Self::Switch { endpoints: 0 };
}

struct Link {
    ends: [usize; 2],
    /// As each end sends on it.
    cables: [Cable; 2],
    /// What the file calls the port at each end, if anything.
    ports: [Option<u32>; 2],
}

impl Graph {
    fn heeds(&self, property: Property) -> bool {
        !self.ignored.contains(&property)
    }

    /// The vertex of this name, which is added if it is new.
    fn vertex(&mut self, name: &str) -> Result<usize, ConfigError> {
        if let Some(&index) = self.by_name.get(name) {
            return Ok(index);
        }
        if name.is_empty() {
            return Err(ConfigError::new("", "a vertex has no name", "give it one"));
        }
        // Names that differ only in such letters would become one.
        if name.contains(char::REPLACEMENT_CHARACTER) {
            let problem = format!("the name {} is not in UTF-8", quoted(name));
            return Err(ConfigError::new("", problem, "save the file as UTF-8"));
        }
        check_length(name)?;
        check_room(self.vertices.len(), "vertices")?;
        self.by_name.insert(name.into(), self.vertices.len());
        self.vertices.push(Vertex { name: name.into(), role: None });
        Ok(self.vertices.len() - 1)
    }

    /// The vertex of this name, with the role that the file gives it.
    fn declare(&mut self, name: &str, role: Role) -> Result<usize, ConfigError> {
        let index = self.vertex(name)?;
        self.vertices[index].role = Some(role);
        Ok(index)
    }

    /// Adds a link that is the same in both directions, and returns its index.
    fn link(&mut self, ends: [usize; 2], cable: Cable) -> Result<usize, ConfigError> {
        if ends[0] == ends[1] {
            let problem = format!("{} is linked to itself", self.quoted(ends[0]));
            return Err(ConfigError::new("", problem, "remove that link"));
        }
        check_room(self.links.len(), "links")?;
        self.links.push(Link { ends, cables: [cable.clone(), cable], ports: [None; 2] });
        Ok(self.links.len() - 1)
    }

    /// Adds one direction: the way back of an earlier link that lacks one, or else a new link.
    /// What only one direction states holds for both.
    fn direction(&mut self, [from, to]: [usize; 2], cable: Cable) -> Result<(), ConfigError> {
        let Some(index) = self.one_way.get_mut(&[to, from]).and_then(VecDeque::pop_front) else {
            let index = self.link([from, to], cable)?;
            self.one_way.entry([from, to]).or_default().push_back(index);
            return Ok(());
        };
        let there = self.links[index].cables[0].clone();
        if let (Some(one), Some(other)) = (&there.rate, &cable.rate)
            && one.amount != other.amount
        {
            let (from, to) = (self.quoted(from), self.quoted(to));
            let problem = format!("the link from {from} to {to} has {other}, and back {one}");
            let fix = "give both directions one rate; or for parallel links, name their ends in \
                the same order";
            return Err(ConfigError::new("", problem, fix));
        }
        let rate = there.rate.or(cable.rate);
        self.links[index].cables = [
            Cable { rate: rate.clone(), latency: there.latency.clone().or(cable.latency.clone()) },
            Cable { rate, latency: cable.latency.or(there.latency) },
        ];
        Ok(())
    }

    /// Calls vertices by their labels. Where labels repeat, the old names follow them.
    fn relabel(&mut self, labels: &HashMap<usize, String>) {
        let mut uses = HashMap::<String, usize>::new();
        for (index, vertex) in self.vertices.iter().enumerate() {
            *uses.entry(labels.get(&index).unwrap_or(&vertex.name).clone()).or_default() += 1;
        }
        for (index, Vertex { name, .. }) in self.vertices.iter_mut().enumerate() {
            match labels.get(&index).filter(|label| !label.is_empty()) {
                Some(label) if uses[label] == 1 => name.clone_from(label),
                Some(label) => *name = format!("{label} {name}"),
                None => {}
            }
        }
        self.by_name = self.vertices.iter().map(|vertex| vertex.name.clone()).zip(0..).collect();
    }

    fn quoted(&self, vertex: usize) -> String {
        quoted(&self.vertices[vertex].name)
    }
}

fn check_room(count: usize, items: &str) -> Result<(), ConfigError> {
    if count < MAX_ITEMS {
        return Ok(());
    }
    let problem = format!("the graph has more than {MAX_ITEMS} {items}");
    Err(ConfigError::new("", problem, "use a part of it, or a built-in topology"))
}

fn check_length(text: &str) -> Result<&str, ConfigError> {
    if text.len() <= MAX_TEXT_BYTES {
        return Ok(text);
    }
    let problem = format!("{} is longer than {MAX_TEXT_BYTES} bytes", quoted(text));
    Err(ConfigError::new("", problem, "shorten it"))
}

/// Places an error on the line with this index.
fn on_line(index: usize) -> impl Fn(ConfigError) -> ConfigError {
    move |error| ConfigError { key: format!("line {}", index + 1), ..error }
}
