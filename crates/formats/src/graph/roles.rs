//! Which vertices are hosts, and how many endpoints the switches have besides.

use std::collections::BTreeMap;

use flitwise::ConfigError;
use flitwise::config::OneOrMany;
use flitwise::topology::Name;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::{Graph, Role, check_length};
use crate::text::quoted;

const HOST_WORDS: [&str; 9] =
    ["h", "host", "endpoint", "node", "server", "terminal", "nic", "hca", "gpu"];
const SWITCH_WORDS: [&str; 2] = ["switch", "router"];
const NAMES_SHOWN: usize = 3;
/// The most times that a name with wildcards is held against a vertex.
const MAX_MATCHES: usize = 100_000_000;

/// One number for all switches, or a table by their names.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "this is neither a whole number nor a table of them by name")]
pub enum PerSwitch {
    All(u32),
    ByName(BTreeMap<String, u32>),
}

pub fn means_host(word: &str) -> bool {
    HOST_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn means_switch(word: &str) -> bool {
    SWITCH_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

impl Graph {
    /// The role of each vertex: by the settings, or else by the file, or else by its name. A graph
    /// that is then without endpoints gets one on each switch.
    pub(super) fn roles(
        &self,
        hosts: Option<&OneOrMany<Name>>,
        per_switch: Option<&PerSwitch>,
    ) -> Result<Vec<Role>, ConfigError> {
        let mut roles: Vec<_> =
            self.vertices.iter().map(|vertex| vertex.role.unwrap_or(Role::SWITCH)).collect();
        if let Some(OneOrMany(patterns)) = hosts {
            roles.iter_mut().filter(|it| **it == Role::Host).for_each(|it| *it = Role::SWITCH);
            let patterns: Vec<_> = patterns.iter().map(|it| (it.to_string(), ())).collect();
            self.each_match(&patterns, |vertex, ()| roles[vertex] = Role::Host)
                .map_err(|error| error.within("hosts"))?;
        } else if per_switch.is_none() && roles.iter().all(|&role| role == Role::SWITCH) {
            self.hosts_by_name().into_iter().for_each(|vertex| roles[vertex] = Role::Host);
        }

        let is_bare = roles.iter().all(|&role| role == Role::SWITCH);
        let every = 0..roles.len();
        let mut give = |vertex: usize, endpoints| {
            if roles[vertex] != Role::Host {
                roles[vertex] = Role::Switch { endpoints };
            }
        };
        match per_switch {
            None if is_bare => every.for_each(|vertex| give(vertex, 1)),
            None => {}
            Some(&PerSwitch::All(count)) => every.for_each(|vertex| give(vertex, count)),
            Some(PerSwitch::ByName(table)) => {
                // The more that a pattern spells out, the later it is applied.
                let mut table: Vec<_> =
                    table.iter().map(|(name, &n)| (wildcard(name), n)).collect();
                table.sort_by_key(|(name, _)| (!name.contains(['*', '?']), name.len()));
                self.each_match(&table, give).map_err(|e| e.within("endpoints_per_switch"))?;
            }
        }
        Ok(roles)
    }

    /// Those called like `h3` or `node-12`, unless that would link one host to another.
    fn hosts_by_name(&self) -> Vec<usize> {
        let is_host = |&index: &usize| {
            let vertex = &self.vertices[index];
            let word = vertex.name.split_once(|c: char| c.is_ascii_digit()).unwrap_or_default().0;
            vertex.role.is_none() && means_host(word.trim_end_matches(['-', '_', ' ', '.']))
        };
        let are_apart = !self.links.iter().any(|link| link.ends.iter().all(is_host));
        (0..self.vertices.len()).filter(|index| are_apart && is_host(index)).collect()
    }

    /// Shows `visit` each vertex that a pattern matches, with that pattern's value.
    fn each_match<T: Copy>(
        &self,
        patterns: &[(impl AsRef<str>, T)],
        mut visit: impl FnMut(usize, T),
    ) -> Result<(), ConfigError> {
        let wild = patterns.iter().filter(|it| it.0.as_ref().contains(['*', '?'])).count();
        if wild * self.vertices.len() > MAX_MATCHES {
            let problem = format!("{wild} names with wildcards are too many for so large a graph");
            return Err(ConfigError::new("", problem, "use fewer, or give the names in full"));
        }
        for (pattern, value) in patterns {
            let named = self.matching(check_length(pattern.as_ref())?)?;
            named.into_iter().for_each(|vertex| visit(vertex, *value));
        }
        Ok(())
    }

    /// The vertex of this name, or those that match it with `*` and `?` as wildcards.
    fn matching(&self, pattern: &str) -> Result<Vec<usize>, ConfigError> {
        if let Some(&vertex) = self.by_name.get(pattern) {
            return Ok(vec![vertex]);
        }
        let (matcher, all) = (WildMatch::new(pattern), 0..self.vertices.len());
        let found: Vec<_> =
            all.clone().filter(|&vertex| matcher.matches(&self.vertices[vertex].name)).collect();
        if found.is_empty() {
            let names: Vec<_> = all.take(NAMES_SHOWN).map(|vertex| self.quoted(vertex)).collect();
            let fix = format!("use names such as {}, with * for any text", names.join(", "));
            return Err(ConfigError::new(
                "",
                format!("no vertex is called {}", quoted(pattern)),
                fix,
            ));
        }
        Ok(found)
    }
}

/// A single value that a table refines becomes that table's `default`.
fn wildcard(key: &str) -> &str {
    if key == "default" { "*" } else { key }
}
