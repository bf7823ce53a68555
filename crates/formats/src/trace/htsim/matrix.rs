//! A whole file: its header, flows and triggers, which must agree.

use std::collections::BTreeMap;
use std::path::Path;

use flitwise::ConfigError;
use flitwise::program::check_places;

use super::flow::Flow;
use crate::trace::budget::Budget;
use crate::trace::lines::{Words, each_line, keyword, number, unexpected};
use crate::trace::{fault, refusal};

/// About the most steps and dependencies that a line becomes.
const STEPS_OF_A_LINE: usize = 10;

#[derive(Clone, Copy)]
pub enum Trigger {
    /// Releases all its flows after so many firings.
    After(u64),
    /// Releases one for each firing.
    Multishot,
}

const COUNTS: [&str; 4] = ["Nodes", "Connections", "Triggers", "Failures"];

#[derive(Default)]
pub struct Matrix {
    /// Each of the header's counts, with its line.
    header: [Option<(u64, u64)>; 4],
    pub flows: Vec<Flow>,
    pub triggers: BTreeMap<u64, Trigger>,
    pub failures: u64,
}

impl Matrix {
    pub fn read(path: &Path, unit_ns: f64, places: u32) -> Result<Self, ConfigError> {
        let (mut matrix, mut budget) = (Self::default(), Budget::default());
        each_line(path, |line, text| {
            let mut words =
                text.split('#').next().unwrap_or_default().split_whitespace().peekable();
            let Some(first) = words.next() else { return Ok(()) };
            budget.spend(STEPS_OF_A_LINE)?;
            if let Some((source, destination)) = first.split_once("->") {
                let ends = [matrix.node(source)?, matrix.node(destination)?];
                matrix.flows.push(Flow::parse(line, ends, words, unit_ns)?);
                return Ok(());
            }
            let count = COUNTS.iter().position(|it| it.eq_ignore_ascii_case(first));
            match (count, keyword(first, ["trigger", "failure"])) {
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
                // A title, which htsim skips too.
                _ if matrix.header == [None; 4] => Ok(()),
                _ => Err(unexpected(Some(first), "a flow such as `0->1`, `trigger` or `failure`")),
            }
        })?;
        matrix.check(path).map(|()| matrix)
    }

    pub fn nodes(&self) -> u32 {
        self.header[0].map_or(0, |(nodes, _)| nodes as u32)
    }

    fn node(&self, word: &str) -> Result<u32, ConfigError> {
        if self.header[0].is_none() {
            return Err(refusal(
                "no line `Nodes` comes before this flow",
                "begin the file with it",
            ));
        }
        match (number(Some(word), "a node")?, self.nodes()) {
            (node, nodes) if node < nodes => Ok(node),
            (node, nodes) => {
                let problem = format!("there is no node {node}: `Nodes` is {nodes}");
                Err(refusal(problem, "correct one of the two"))
            }
        }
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
            (Some(0), _) => {
                return Err(refusal("the id 0 stands for no trigger", "number them from 1"));
            }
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

    fn check(&self, path: &Path) -> Result<(), ConfigError> {
        let refuse = |line: u64, problem: &str, fix: &str| {
            Err(fault(path, format!("line {line}"), problem, fix))
        };
        if self.header[0].is_none() {
            return refuse(1, "there is no line `Nodes`", "check that this is a connection matrix");
        }
        let found = [self.flows.len() as u64, self.triggers.len() as u64, self.failures];
        for ((name, stated), found) in COUNTS.iter().zip(self.header).skip(1).zip(found) {
            let (stated, line) = stated.unwrap_or((0, 1));
            if stated != found {
                let problem =
                    format!("the header counts {stated} for `{name}`, and the file holds {found}");
                let fix = "correct the header, or restore the file if it was cut short";
                return refuse(line, &problem, fix);
            }
        }
        for flow in &self.flows {
            if let Some(id) = flow.triggers().find(|id| !self.triggers.contains_key(id)) {
                let fix = format!("add a line such as `trigger id {id} oneshot`");
                return refuse(flow.line, &format!("there is no trigger {id}"), &fix);
            }
        }
        Ok(())
    }
}
