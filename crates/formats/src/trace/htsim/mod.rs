//! htsim's connection matrices: flows that start at a time, or when others trigger them.

mod lowering;

use std::collections::BTreeMap;
use std::path::Path;

use flitwise::ConfigError;
use flitwise::program::{Program, check_places};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lines::{each_line, keyword, number, refusal, unexpected};
use super::{Budget, fault};

/// The unit of a connection matrix's `start` times.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StartUnit {
    /// Picoseconds.
    #[default]
    Ps,
    /// Nanoseconds.
    Ns,
    /// Microseconds, which some of htsim's programs take.
    Us,
}

#[derive(Clone, Copy)]
enum Start {
    AtNs(f64),
    On(u64),
}

struct Flow {
    line: u64,
    source: u32,
    destination: u32,
    bytes: u64,
    start: Start,
    /// It is one of several messages on a connection.
    is_shared: bool,
    /// The triggers that its sender and its receiver fire.
    fires: [Option<u64>; 2],
}

#[derive(Clone, Copy)]
enum Trigger {
    /// Releases all its flows after so many firings.
    After(u64),
    /// Releases one for each firing.
    Multishot,
}

const COUNTS: [&str; 4] = ["Nodes", "Connections", "Triggers", "Failures"];

#[derive(Default)]
struct Matrix {
    /// Each of the header's counts, with its line.
    header: [Option<(u64, u64)>; 4],
    flows: Vec<Flow>,
    triggers: BTreeMap<u64, Trigger>,
    failures: u64,
    has_priorities: bool,
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

pub fn read(path: &Path, unit: StartUnit, places: u32) -> Result<Program, ConfigError> {
    let (mut matrix, mut budget) = (Matrix::default(), Budget::default());
    let ns = [1e-3, 1.0, 1e3][unit as usize];
    each_line(path, |line, text| {
        let mut words = text.split('#').next().unwrap_or_default().split_whitespace().peekable();
        let Some(first) = words.next() else { return Ok(()) };
        budget.spend()?;
        if let Some(ends) = first.split_once("->") {
            return matrix.flow(line, ends, words, ns);
        }
        match (
            COUNTS.iter().position(|it| it.eq_ignore_ascii_case(first)),
            keyword(first, ["trigger", "failure"]),
        ) {
            (Some(nth), _) if matrix.flows.is_empty() => {
                let count = number(words.next(), "a count")?;
                if let stray @ Some(_) = words.next() {
                    return Err(unexpected(stray, "the end of the line"));
                }
                matrix.header[nth] = Some((count, line));
                if nth == 0 { check_places(count, places).map(drop) } else { Ok(()) }
            }
            (_, Some("trigger")) => matrix.trigger(words),
            (_, Some(_)) => {
                matrix.failures += 1;
                Ok(())
            }
            _ => Err(unexpected(Some(first), "a flow such as `0->1`, `trigger` or `failure`")),
        }
    })?;
    let nodes = matrix.check(path)?;
    let (graphs, note) = lowering::graphs(&matrix, nodes);
    let mut program = Program::of_graphs("an htsim connection matrix", graphs);
    program.notes = matrix.notes(unit).into_iter().chain(note).collect();
    Ok(program)
}

impl Matrix {
    fn flow(
        &mut self,
        line: u64,
        ends: (&str, &str),
        mut words: Words,
        ns: f64,
    ) -> Result<(), ConfigError> {
        let Some((nodes, _)) = self.header[0] else {
            return Err(refusal(
                "no line `Nodes` comes before this flow",
                "begin the file with it",
            ));
        };
        let node = |word| match number::<u32>(Some(word), "a node")? {
            node if u64::from(node) < nodes => Ok(node),
            node => Err(refusal(
                format!("there is no node {node}: `Nodes` is {nodes}"),
                "correct one of the two",
            )),
        };
        let (source, destination) = (node(ends.0)?, node(ends.1)?);
        let (mut starts, mut bytes, mut is_shared, mut fires) =
            (Vec::new(), None, false, [None; 2]);
        let keys = [
            "start",
            "trigger",
            "size",
            "id",
            "msg",
            "prio",
            "send_done_trigger",
            "recv_done_trigger",
        ];
        while let Some(word) = words.next() {
            match keyword(word, keys) {
                Some("start") => {
                    let word = words.next();
                    let time =
                        number::<f64>(word, "a time").ok().filter(|it| (0.0..1e30).contains(it));
                    starts.push(Start::AtNs(ns * time.ok_or_else(|| unexpected(word, "a time"))?));
                }
                Some("trigger") => starts.push(Start::On(number(words.next(), "a trigger's id")?)),
                Some("size") => bytes = Some(number(words.next(), "a size in bytes")?),
                Some("msg") => {
                    is_shared = true;
                    words.next_if(|word| word.parse::<u64>().is_ok());
                }
                Some(key @ ("id" | "prio")) => {
                    number::<i64>(words.next(), "a number")?;
                    self.has_priorities |= key == "prio";
                }
                Some(key) => {
                    let id = number(words.next(), "a trigger's id")?;
                    fires[usize::from(key == "recv_done_trigger")] = Some(id).filter(|&id| id != 0);
                }
                None => return Err(unexpected(Some(word), &format!("one of {}", keys.join(", ")))),
            }
        }
        let ([start], Some(bytes)) = (&starts[..], bytes) else {
            let problem = "a flow needs a `size`, and either a `start` or a `trigger`";
            return Err(refusal(
                problem,
                "correct the line, or restore the file if it was cut short",
            ));
        };
        self.flows.push(Flow { line, source, destination, bytes, start: *start, is_shared, fires });
        Ok(())
    }

    fn trigger(&mut self, mut words: Words) -> Result<(), ConfigError> {
        let (mut id, mut count, mut kind) = (None, 0, None);
        while let Some(word) = words.next() {
            match keyword(word, ["id", "count", "oneshot", "multishot", "barrier"]) {
                Some("id") => id = Some(number(words.next(), "a trigger's id")?),
                Some("count") => count = number(words.next(), "a count")?,
                name @ Some(_) if kind.is_none() => kind = name,
                _ => return Err(unexpected(Some(word), "`id`, `count` or the trigger's one type")),
            }
        }
        let (id, trigger) = match (id, kind) {
            (Some(id), Some("oneshot")) => (id, Trigger::After(1)),
            (Some(id), Some("multishot")) => (id, Trigger::Multishot),
            (Some(id), Some("barrier")) if count > 0 => (id, Trigger::After(count)),
            _ => {
                let problem = "a trigger needs an `id`, and `oneshot`, `multishot` or `barrier` with a `count`";
                return Err(refusal(problem, "correct the line"));
            }
        };
        match self.triggers.insert(id, trigger) {
            Some(_) => Err(refusal(format!("trigger {id} is defined twice"), "remove one")),
            None => Ok(()),
        }
    }

    /// Returns the number of nodes.
    fn check(&self, path: &Path) -> Result<u32, ConfigError> {
        let Some((nodes, _)) = self.header[0] else {
            return Err(fault(
                path,
                "line 1",
                "there is no line `Nodes`",
                "check that this is a connection matrix",
            ));
        };
        let found = [self.flows.len() as u64, self.triggers.len() as u64, self.failures];
        for ((name, stated), found) in COUNTS.iter().zip(self.header).skip(1).zip(found) {
            let (stated, line) = stated.unwrap_or((0, 1));
            if stated != found {
                let problem =
                    format!("the header counts {stated} for `{name}`, and the file holds {found}");
                let fix = "correct the header, or restore the file if it was cut short";
                return Err(fault(path, format!("line {line}"), problem, fix));
            }
        }
        for flow in &self.flows {
            let awaited = if let Start::On(id) = flow.start { Some(id) } else { None };
            if let Some(id) = flow
                .fires
                .into_iter()
                .flatten()
                .chain(awaited)
                .find(|id| !self.triggers.contains_key(id))
            {
                let fix = format!("add a line such as `trigger id {id} oneshot`");
                return Err(fault(
                    path,
                    format!("line {}", flow.line),
                    format!("there is no trigger {id}"),
                    fix,
                ));
            }
        }
        Ok(nodes as u32)
    }

    fn notes(&self, unit: StartUnit) -> Vec<String> {
        let starts = self
            .flows
            .iter()
            .filter_map(|it| if let Start::AtNs(ns) = it.start { Some(ns) } else { None });
        let latest = starts.fold(0.0, f64::max);
        let notes = [
            (
                self.failures > 0,
                "its `failure` lines name links of htsim's fat tree, and are left out: use network.failures",
            ),
            (self.has_priorities, "the `prio` of its flows is left out"),
            (
                matches!(unit, StartUnit::Ps) && latest > 0.0 && latest < 1.0,
                "all its flows start within a nanosecond: if its times are microseconds, set start_unit = \"us\"",
            ),
        ];
        notes.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
    }
}
