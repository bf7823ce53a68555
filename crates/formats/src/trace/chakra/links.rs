//! The dependencies among a rank's nodes, which name each other by id.

use std::path::Path;

use flitwise::ConfigError;
use flitwise::program::{Awaits, GraphBuilder};
use rustc_hash::FxHashMap;

use super::schema::{Node, malformed};
use crate::trace::dependencies::{Dependency, step_in_cycle};
use crate::trace::fault;

/// A step, and the id of the node that it waits for.
type Link = (u32, u64);

#[derive(Default)]
pub struct Links {
    /// By step.
    ids: Vec<u64>,
    steps: FxHashMap<u64, u32>,
    data: Vec<Link>,
    control: Vec<Link>,
}

impl Links {
    /// Takes the next node, and returns the number of its step.
    pub fn add(&mut self, node: &Node) -> Result<u32, ConfigError> {
        let step = self.ids.len() as u32;
        if self.steps.insert(node.id, step).is_some() {
            return Err(malformed("an earlier node has its id"));
        }
        self.ids.push(node.id);
        self.data.extend(node.data_deps.iter().map(|&id| (step, id)));
        self.control.extend(node.ctrl_deps.iter().map(|&id| (step, id)));
        Ok(step)
    }

    /// Returns whether the `ctrl_deps` could be followed. Some converters leave them broken.
    pub fn order(&self, graph: &mut GraphBuilder, file: &Path) -> Result<bool, ConfigError> {
        let all = self.resolve(self.data.iter().chain(&self.control), file);
        let is_whole = all.is_ok();
        for it in all.or_else(|_| self.resolve(self.data.iter(), file))? {
            graph.require(it.step, it.awaits, it.earlier);
        }
        Ok(is_whole)
    }

    fn resolve<'a>(
        &self,
        links: impl Iterator<Item = &'a Link>,
        file: &Path,
    ) -> Result<Vec<Dependency>, ConfigError> {
        let refuse = |step: u32, problem: &str, fix| {
            fault(file, format!("node {}", self.ids[step as usize]), problem, fix)
        };
        let resolve = |&(step, id): &Link| match self.steps.get(&id) {
            Some(&earlier) => Ok(Dependency { step, awaits: Awaits::End, earlier }),
            None => {
                let problem = format!("it depends on node {id}, which is not in the file");
                Err(refuse(step, &problem, "restore the file: it may have been cut short"))
            }
        };
        let mut dependencies = links.map(resolve).collect::<Result<Vec<_>, _>>()?;
        match step_in_cycle(self.ids.len(), &mut dependencies) {
            Some(step) => {
                Err(refuse(step, "it is in a cycle of dependencies", "remove one of them"))
            }
            None => Ok(dependencies),
        }
    }
}
