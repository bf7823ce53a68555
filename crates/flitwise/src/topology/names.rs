//! Switches and links as a config names them.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Peer, Topology};
use crate::ids::Port;
use crate::settings::{ConfigError, nearest};

/// The name of a switch or an endpoint: that in a graph's file, or else its number.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "a name or a number")]
pub enum Name {
    /// A number.
    Number(u32),
    /// Any other name.
    Text(String),
}

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.trim().fmt(out),
        }
    }
}

/// Some links.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(untagged, expecting = "\"SWITCH:PORT\", \"endpoint NAME\" or [SWITCH, SWITCH]")]
pub enum LinkName {
    /// `"SWITCH:PORT"` for the link on that port, or `"endpoint NAME"` for that endpoint's.
    One(String),
    /// Every link between two switches.
    Between([Name; 2]),
}

/// Finds what names stand for.
pub struct Directory<'a> {
    topology: &'a dyn Topology,
    switches: FxHashMap<String, u32>,
    endpoints: FxHashMap<String, u32>,
}

impl<'a> Directory<'a> {
    /// Lists a topology's names.
    pub fn new(topology: &'a dyn Topology) -> Self {
        Self {
            switches: (0..topology.switches()).map(|it| (topology.switch_name(it), it)).collect(),
            endpoints: (0..topology.endpoints())
                .map(|it| (topology.endpoint_name(it), it))
                .collect(),
            topology,
        }
    }

    /// A switch's number.
    pub fn switch(&self, name: impl Display) -> Result<u32, ConfigError> {
        find("switch", &self.switches, name.to_string())
    }

    /// An endpoint's number.
    pub fn endpoint(&self, name: impl Display) -> Result<u32, ConfigError> {
        find("endpoint", &self.endpoints, name.to_string())
    }

    /// The ports of a switch that lead to another. There is at least one.
    pub fn ports_between(&self, near: u32, far: u32) -> Result<Vec<Port>, ConfigError> {
        let neighbour = |peer| match peer {
            Peer::Switch { switch, .. } => Some(switch),
            _ => None,
        };
        let peers = (0..).map(Port).zip(self.topology.peers(near));
        let ports: Vec<_> =
            peers.filter(|it| neighbour(it.1) == Some(far)).map(|it| it.0).collect();
        if ports.is_empty() {
            let name = |switch| self.topology.switch_name(switch);
            let mut neighbours: Vec<_> =
                self.topology.peers(near).filter_map(neighbour).map(name).collect();
            neighbours.dedup();
            let problem =
                format!("no link joins the switches `{}` and `{}`", name(near), name(far));
            let fix = format!("name one of the first's neighbours: {}", neighbours.join(", "));
            return Err(ConfigError::new("", problem, fix));
        }
        Ok(ports)
    }

    /// The switch ports at the ends of the named links.
    pub(crate) fn link_ends(&self, name: &LinkName) -> Result<Vec<(u32, Port)>, ConfigError> {
        let near_ends = match name {
            LinkName::Between([near, far]) => {
                let near = self.switch(near)?;
                let ports = self.ports_between(near, self.switch(far)?)?;
                ports.into_iter().map(|port| (near, port)).collect()
            }
            LinkName::One(text) => vec![self.one_end(text.trim())?],
        };
        Ok(near_ends.into_iter().flat_map(|end| self.topology.link_ends(end)).collect())
    }

    fn one_end(&self, text: &str) -> Result<(u32, Port), ConfigError> {
        if let Some(endpoint) = text.strip_prefix("endpoint ") {
            return Ok(self.topology.attachment(self.endpoint(endpoint.trim())?));
        }
        let parts = text.rsplit_once(':');
        let parts = parts.and_then(|(switch, port)| Some((switch, port.trim().parse().ok()?)));
        let Some((switch, port)) = parts else {
            let fix = "write \"SWITCH:PORT\", \"endpoint NAME\" or [SWITCH, SWITCH]";
            return Err(ConfigError::new("", format!("`{text}` does not name a link"), fix));
        };
        let switch = self.switch(switch.trim())?;
        Ok((switch, self.port(switch, port)?))
    }

    /// The wired port of a switch that users call by a `number`.
    pub fn port(&self, switch: u32, number: u32) -> Result<Port, ConfigError> {
        let peers = (0..).map(Port).zip(self.topology.peers(switch));
        let wired = peers.filter(|it| it.1 != Peer::Unwired).map(|it| it.0);
        let wired: BTreeMap<_, _> =
            wired.map(|port| (self.topology.port_number(switch, port), port)).collect();
        wired.get(&number).copied().ok_or_else(|| {
            let (name, numbers) = (self.topology.switch_name(switch), Vec::from_iter(wired.keys()));
            let problem = format!("there is no link `{name}:{number}`: that port is not wired");
            ConfigError::new(
                "",
                problem,
                format!("use one of that switch's wired ports: {numbers:?}"),
            )
        })
    }
}

fn find(noun: &str, names: &FxHashMap<String, u32>, name: String) -> Result<u32, ConfigError> {
    names.get(&name).copied().ok_or_else(|| {
        let mut all: Vec<_> = names.iter().map(|(name, number)| (number, name)).collect();
        all.sort_unstable();
        let (first, last) = (all[0].1, all[all.len() - 1].1);
        let mut fix = format!("name one of the {}, from `{first}` to `{last}`", all.len());
        // A number that is too high is no slip of the pen.
        if name.parse::<u64>().is_err()
            && let Some(near) = nearest(&name, all.iter().map(|it| it.1))
        {
            fix = format!("did you mean `{near}`? Or {fix}");
        }
        ConfigError::new("", format!("there is no {noun} `{name}`"), fix)
    })
}
