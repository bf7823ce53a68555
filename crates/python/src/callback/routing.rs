//! A routing that asks a Python function at every hop.

use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::in_range;
use flitwise::engine::Violation;
use flitwise::ids::Port;
use flitwise::routing::{
    Candidate, Choice, Detours, Nearness, Query, Routing, RoutingModel, Spread, Step, Terrain,
    Traits, VcClasses,
};
use flitwise::topology::{Peer, Topology};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyList, PyTuple};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Begins the message with which a run is abandoned for a fault in the function.
const FAULT: &str = "the routing function `";
/// How the engine's own checks name this model.
const FOUND_BY_ENGINE: &str = "the routing `python`";
const FIX: &str = "\n  fix: ";

/// On any topology: asks a Python function at every hop. It is slow, and meant for trying ideas.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The Python file that defines the function.
    path: Option<PathBuf>,
    /// Its name. It takes any of `switch`, `target`, `neighbours`, `names`, `destination`, `source`,
    /// `vc_class`, `state` and `queues`, and returns a port, `(port, vc_class)` or
    /// `(port, vc_class, state)`, or a list of such hops.
    function: String,
    /// The classes of VCs that its hops use. They are numbered from 0.
    #[serde(default = "default_classes")]
    classes: u8,
    /// How a packet chooses among the hops of a list.
    #[serde(default = "default_choice")]
    choice: Choice,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

fn default_classes() -> u8 {
    1
}

fn default_choice() -> Choice {
    Choice::Destination
}

flitwise::register!(dyn RoutingModel, "python", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let classes = in_range("classes", self.classes, 1, VcClasses::MOST)?;
        let spread = Spread::new(self.choice, self.flows)?;
        let topology = terrain.eras[0].clone();
        let steps = VcClasses::new(&*topology, classes);
        Python::attach(|py| {
            let (function, parameters) =
                super::ask(py, "routing", (&self.path, &self.function, PARAMETERS))?;
            let names = (0..topology.switches()).map(|switch| topology.switch_name(switch));
            Ok(Box::new(Callback {
                name: self.function.clone(),
                function,
                parameters,
                names: PyTuple::new(py, names).expect("names are text").unbind(),
                nearness: Nearness::new(topology.clone()),
                topology,
                steps,
                classes,
                spread,
            }) as _)
        })
    }
}

const PARAMETERS: [&str; 9] = [
    "switch",
    "target",
    "neighbours",
    "names",
    "destination",
    "source",
    "vc_class",
    "state",
    "queues",
];

struct Callback {
    name: String,
    function: Py<PyAny>,
    /// Those of [`PARAMETERS`] that it takes.
    parameters: Vec<String>,
    /// Of the switches.
    names: Py<PyTuple>,
    topology: Arc<dyn Topology>,
    nearness: Nearness,
    steps: VcClasses,
    classes: u8,
    spread: Spread,
}

/// A problem and its fix.
type Fault = (String, String);

impl Routing for Callback {
    fn reference_path(&self) -> &[Step] {
        self.steps.reference_path()
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (target, exit) = self.topology.attachment(query.destination);
        if target == query.switch {
            return candidates.push(Candidate::eject(exit));
        }
        let hops = Python::attach(|py| self.hops(py, query)).unwrap_or_else(|(problem, fix)| {
            let (source, destination, switch) = (query.source(), query.destination, query.switch);
            let packet = format!("the packet from {source} to {destination} at switch {switch}");
            let name = &self.name;
            Violation(format!("{FAULT}{name}` failed for {packet}: {problem}{FIX}{fix}")).raise()
        });
        let share = (hops.len() as u32, query.destination);
        self.spread.offer(query, share, |nth| hops[nth as usize], candidates);
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive() || self.reads_queues()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn traits(&self) -> Traits {
        // No few states of the queues are sure to bring out all that a function may answer.
        let (is_walkable, detours) = (!self.reads_queues(), Detours::Unplanned);
        Traits { is_walkable, is_slow: true, detours, ..Traits::default() }
    }

    fn warning(&self) -> Option<String> {
        self.nearness.warning()
    }
}

impl Callback {
    fn reads_queues(&self) -> bool {
        self.parameters.iter().any(|name| name == "queues")
    }

    fn hops(&self, py: Python<'_>, query: &mut Query) -> Result<Vec<Candidate>, Fault> {
        let answer = self.call(py, query).map_err(|error| super::explain(py, error))?;
        let hops = match answer.cast::<PyList>() {
            Ok(list) if !list.is_empty() => list.iter().collect(),
            _ => vec![answer],
        };
        hops.iter().map(|hop| self.read(hop, query)).collect()
    }

    fn call<'py>(&self, py: Python<'py>, query: &mut Query) -> PyResult<Bound<'py, PyAny>> {
        let (arguments, switch, class) = (PyDict::new(py), query.switch, self.class(query));
        for name in &self.parameters {
            match name.as_str() {
                "switch" => arguments.set_item(name, switch),
                "target" => arguments.set_item(name, self.topology.attachment(query.destination).0),
                "destination" => arguments.set_item(name, query.destination),
                "source" => arguments.set_item(name, query.source()),
                "names" => arguments.set_item(name, &self.names),
                "vc_class" => arguments.set_item(name, class),
                "state" => arguments.set_item(name, query.state),
                by_port => {
                    let table = PyDict::new(py);
                    for (number, hop, far) in self.hops_from(switch, class) {
                        let value = if by_port == "queues" { query.queue(&hop) } else { far };
                        table.set_item(number, value)?;
                    }
                    arguments.set_item(name, table)
                }
            }?;
        }
        self.function.bind(py).call((), Some(&arguments))
    }

    /// A hop keeps the packet's class and state unless it gives new ones.
    fn read(&self, hop: &Bound<'_, PyAny>, query: &Query) -> Result<Candidate, Fault> {
        let (class, state) = (self.class(query).into(), query.state as u8);
        let parts = match hop.cast::<PyTuple>().map(|tuple| tuple.len()) {
            Ok(3) => hop.extract::<(u32, u32, u8)>().ok(),
            Ok(_) => hop.extract().ok().map(|(port, class)| (port, class, state)),
            Err(_) if hop.is_instance_of::<PyBool>() => None,
            Err(_) => hop.extract().ok().map(|port| (port, class, state)),
        };
        let Some((port, class, state)) = parts else {
            let fix = "return a port, (port, vc_class) or (port, vc_class, state), with a state \
                below 256; or a list of one or more of those";
            return Err((format!("it returned {hop:?}, which is not a hop"), fix.into()));
        };
        if class >= self.classes.into() {
            let problem = format!("it chose the VCs of class {class}, which it has not declared");
            let fix = format!("use a class below {}, or raise `classes`", self.classes);
            return Err((problem, fix));
        }
        let Some((_, hop, far)) = self.hops_from(query.switch, class as u8).find(|it| it.0 == port)
        else {
            let problem = format!("it chose port {port}, which is not wired to a switch");
            return Err((problem, "return one of the keys of `neighbours`".into()));
        };
        let (target, _) = self.topology.attachment(query.destination);
        let is_detour = self.nearness.is_detour(query.switch, far, target);
        Ok(Candidate { state: state.into(), is_detour, ..hop })
    }

    /// Each port that leads to a switch, as its number for users, its hop, and that switch.
    fn hops_from(&self, switch: u32, class: u8) -> impl Iterator<Item = (u32, Candidate, u32)> {
        (0..).map(Port).zip(self.topology.peers(switch)).filter_map(move |(port, peer)| {
            let Peer::Switch { switch: far, kind, .. } = peer else { return None };
            Some((self.topology.port_number(switch, port), self.steps.hop(port, kind, class), far))
        })
    }

    fn class(&self, query: &Query) -> u8 {
        query.last_step.map_or(0, |step| self.steps.of_step(step))
    }
}

/// The refusal that a violation stands for, if a routing function caused it.
pub fn fault_in(Violation(message): &Violation) -> Option<ConfigError> {
    if message.contains(FOUND_BY_ENGINE) {
        return Some(ConfigError::new("network.routing", message, "correct the function"));
    }
    let (problem, fix) = message.rsplit_once(FIX).filter(|_| message.contains(FAULT))?;
    // In a run, the switch has put its time first.
    let when = if message.starts_with(FAULT) { "before the run: " } else { "" };
    Some(ConfigError::new("network.routing", format!("{when}{problem}"), fix))
}
