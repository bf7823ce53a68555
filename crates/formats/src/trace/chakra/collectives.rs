//! Joining the ranks' parts in each collective.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::program::{Collective, GraphBuilder, Group, Operation, Step};

use super::schema::{Node, malformed};
use crate::trace::fault;

/// By `comm_type`.
const OPERATIONS: [Operation; 10] = {
    use Operation::*;
    [
        AllReduce,
        Reduce,
        AllGather,
        Gather,
        Scatter,
        Broadcast,
        AllToAll,
        ReduceScatter,
        ReduceScatter,
        Barrier,
    ]
};

/// A rank's part in a collective, whose group is known only when all ranks have been read.
#[derive(Clone, Copy)]
struct Part {
    step: u32,
    node: u64,
    operation: Operation,
    bytes: u64,
}

/// Those of a group, by rank, in the order of its file.
type Parts = BTreeMap<u32, Vec<Part>>;

/// By the name of their process group.
#[derive(Default)]
pub struct Collectives(BTreeMap<Option<String>, Parts>);

impl Collectives {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Takes note of a node that is a rank's `step`.
    pub fn add(&mut self, node: &Node, rank: u32, step: u32) -> Result<(), ConfigError> {
        let kind: usize = node.required("comm_type")?;
        let unknown = || malformed(format!("there is no collective of type {kind}"));
        let &operation = OPERATIONS.get(kind).ok_or_else(unknown)?;
        let bytes = match operation {
            Operation::Barrier => node.optional("comm_size")?.unwrap_or(0),
            _ => node.required("comm_size")?,
        };
        let parts = self.0.entry(node.text("pg_name").filter(|it| !it.is_empty())).or_default();
        parts.entry(rank).or_default().push(Part { step, node: node.id, operation, bytes });
        Ok(())
    }

    /// Puts each collective in place of the steps that stood in for it. A named group has the ranks
    /// whose files name it, unless one file serves as all ranks.
    pub fn join(
        &self,
        graphs: &mut [GraphBuilder],
        files: &[PathBuf],
        ranks: u32,
    ) -> Result<(), ConfigError> {
        for (number, (name, by_rank)) in (0..).zip(&self.0) {
            let is_listed = name.is_some() && files.len() == ranks as usize;
            let listed = is_listed.then(|| Group::listed(by_rank.keys().copied().collect()));
            let group = listed.flatten().unwrap_or(Group::all(ranks)).distinct(number);
            for (nth, &Part { operation, .. }) in agreed(by_rank, &group, files)?.iter().enumerate()
            {
                let bytes =
                    by_rank.values().map(|parts| parts[nth].bytes).max().unwrap_or_default();
                let is_split = matches!(operation, Operation::AllToAll | Operation::Scatter);
                let bytes = if is_split { bytes.div_ceil(group.size().into()) } else { bytes };
                let collective = Arc::new(Collective::new(operation, group.clone(), bytes));
                for (&rank, parts) in by_rank {
                    graphs[rank as usize]
                        .replace(parts[nth].step, Step::Collective(collective.clone()));
                }
            }
        }
        Ok(())
    }
}

/// One rank's parts, if all in the group have the same operations.
fn agreed<'a>(
    by_rank: &'a Parts,
    group: &Group,
    files: &[PathBuf],
) -> Result<&'a [Part], ConfigError> {
    let fullest = by_rank.iter().rev().max_by_key(|(_, parts)| parts.len());
    let (fullest, model) = fullest.expect("a group has a part");
    for rank in group.ranks().take(files.len()) {
        let parts = by_rank.get(&rank).map_or(&[][..], Vec::as_slice);
        let differs =
            |&nth: &usize| parts.get(nth).is_none_or(|it| it.operation != model[nth].operation);
        if let Some(nth) = (0..model.len()).find(differs) {
            let (place, found) = match parts.get(nth) {
                Some(it) => (format!("node {}", it.node), it.operation.to_string()),
                None => ("its end".into(), "none".into()),
            };
            let problem = format!(
                "collective {} of its group is {} on rank {fullest}, and here {found}",
                nth + 1,
                model[nth].operation
            );
            return Err(fault(&files[rank as usize], place, problem, "use whole files of one run"));
        }
    }
    Ok(model)
}
