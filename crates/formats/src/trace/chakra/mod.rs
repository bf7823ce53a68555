//! Chakra execution traces: a graph of computations and communications for each rank. Dependencies
//! may point forward, so the steps are kept.

mod files;
mod wire;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::in_range;
use flitwise::program::{
    Awaits, Collective, GraphBuilder, Group, Mode, Operation, Program, Step, Transfer, check_places,
};
use rustc_hash::FxHashMap;
use wire::Node;

use super::{Budget, fault};

const SEND_NODE: i32 = 5;
const RECEIVE_NODE: i32 = 6;
const COLLECTIVE_NODE: i32 = 7;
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
/// A rank's CPU and its accelerator each do one computation at a time. Communication waits for neither.
const HOST: u16 = 0;
const ACCELERATOR: u16 = 1;
const COMMUNICATION: u16 = 2;

/// A rank's part in a collective, whose group is known only when all ranks have been read.
#[derive(Clone, Copy)]
struct Part {
    step: u32,
    node: u64,
    operation: Operation,
    bytes: u64,
}

#[derive(Default)]
struct Reader {
    ranks: u32,
    /// By the name of a process group and by rank, in the order of the file.
    parts: BTreeMap<Option<String>, BTreeMap<u32, Vec<Part>>>,
    sizeless: u64,
    /// Whether a send or a receive names a peer.
    has_peers: bool,
    budget: Budget,
}

pub fn read(path: &Path, replicas: Option<u32>, places: u32) -> Result<Program, ConfigError> {
    let files = if replicas.is_some() { vec![path.into()] } else { files::of_all_ranks(path)? };
    let ranks = match replicas {
        Some(replicas) => {
            check_places(in_range("replicate", replicas, 1, u32::MAX)?.into(), places)
                .map_err(|error| error.within("replicate"))?
        }
        None => check_places(files.len() as u64, places)?,
    };
    let mut reader = Reader { ranks, ..Reader::default() };
    let graphs = (0..).zip(&files).map(|(rank, file)| reader.rank(rank, file));
    let mut graphs = graphs.collect::<Result<Vec<_>, _>>()?;
    if replicas.is_some() && reader.has_peers {
        let problem = "this rank sends to or receives from others by their numbers, which copies of it cannot";
        return Err(ConfigError::new(
            "replicate",
            problem,
            "remove it, and give each rank its file",
        ));
    }
    reader.join_collectives(&mut graphs, &files, replicas)?;
    let graphs = graphs.into_iter().map(|graph| Arc::new(graph.finish())).collect::<Vec<_>>();
    let graphs = graphs.iter().cycle().take(ranks as usize).cloned().collect();

    let mut program = Program::of_graphs("a Chakra trace", graphs);
    program.eager_limit = u64::MAX;
    if reader.sizeless > 0 {
        program
            .notes
            .push(format!("{} collectives without a size count as computations", reader.sizeless));
    }
    if replicas.is_none() && ranks == 1 && !reader.parts.is_empty() {
        let problem = "the trace has collectives, and only one rank's file";
        let fix =
            "put the files of the others beside it, or set `replicate` to the number of ranks";
        program.refusal = Some(ConfigError::new("", problem, fix).in_file(path.display()));
    }
    program.further_files = files.into_iter().filter(|file| file != path).collect();
    Ok(program)
}

fn refusal(problem: String) -> ConfigError {
    ConfigError::new("", problem, "write the trace again, or restore the file")
}

/// An attribute, or else its default.
fn attribute<T: TryFrom<i128>>(
    node: &Node,
    name: &str,
    default: Option<T>,
) -> Result<T, ConfigError> {
    match node.integer(name) {
        Some(value) => value
            .try_into()
            .map_err(|_| refusal(format!("its `{name}` of {value} is out of range"))),
        None => default.ok_or_else(|| refusal(format!("it has no `{name}`"))),
    }
}

impl Reader {
    fn rank(&mut self, rank: u32, file: &Path) -> Result<GraphBuilder, ConfigError> {
        let (mut graph, mut steps, mut edges) =
            (GraphBuilder::new("node"), FxHashMap::default(), Vec::new());
        wire::each_node(file, |node| {
            (0..=node.data_deps.len()).try_for_each(|_| self.budget.spend())?;
            let number = steps.len() as u32;
            graph.push(self.step(&node, rank, number)?, node.id);
            edges.extend(node.data_deps.iter().map(|&earlier| (number, node.id, earlier)));
            steps
                .insert(node.id, number)
                .map_or(Ok(()), |_| Err(refusal("an earlier node has its id".into())))
        })?;
        for (step, id, earlier) in edges {
            let earlier = steps.get(&earlier).ok_or_else(|| {
                let problem = format!("it depends on node {earlier}, which is not in the file");
                fault(
                    file,
                    format!("node {id}"),
                    problem,
                    "restore the file: it may have been cut short",
                )
            })?;
            graph.require(step, Awaits::End, *earlier);
        }
        Ok(graph)
    }

    fn step(&mut self, node: &Node, rank: u32, number: u32) -> Result<Step, ConfigError> {
        let is_on_host = node.integer("is_cpu_op").is_some_and(|it| it != 0);
        let cpu = if is_on_host { HOST } else { ACCELERATOR };
        let computation = Step::Compute { ns: node.duration_micros as f64 * 1e3, cpu };
        let has = |name| node.integer(name).is_some();
        match node.kind {
            0..SEND_NODE => Ok(computation),
            // The call on the host that launches a communication, which has a node of its own.
            SEND_NODE..=COLLECTIVE_NODE
                if !has("comm_size") && (is_on_host || !has("comm_type")) =>
            {
                self.sizeless += 1;
                Ok(computation)
            }
            SEND_NODE => Ok(Step::Send(self.transfer(node, "comm_dst")?, Mode::Standard)),
            RECEIVE_NODE => Ok(Step::Receive(self.transfer(node, "comm_src")?)),
            COLLECTIVE_NODE => {
                let kind = attribute::<usize>(node, "comm_type", None)?;
                let &operation = OPERATIONS
                    .get(kind)
                    .ok_or_else(|| refusal(format!("there is no collective of type {kind}")))?;
                let bytes =
                    attribute(node, "comm_size", (operation == Operation::Barrier).then_some(0))?;
                let of_group =
                    self.parts.entry(node.text("pg_name").filter(|it| !it.is_empty())).or_default();
                of_group.entry(rank).or_default().push(Part {
                    step: number,
                    node: node.id,
                    operation,
                    bytes,
                });
                Ok(Step::Flush)
            }
            kind => Err(refusal(format!("there is no type of node {kind}"))),
        }
    }

    fn transfer(&mut self, node: &Node, peer: &str) -> Result<Transfer, ConfigError> {
        let peer = attribute(node, peer, None)?;
        if peer >= self.ranks {
            let problem =
                format!("it names rank {peer}, and there are files of {} ranks", self.ranks);
            return Err(ConfigError::new("", problem, "put the file of each rank beside this one"));
        }
        self.has_peers = true;
        let tag = attribute::<i64>(node, "comm_tag", Some(0))?.cast_unsigned() & u64::MAX >> 1;
        Ok(Transfer {
            cpu: COMMUNICATION,
            ..Transfer::new(peer, attribute(node, "comm_size", None)?, tag)
        })
    }

    /// Puts each collective in place of the step that stood in for it. A named group has the ranks
    /// whose files name it, and its largest size counts for each collective.
    fn join_collectives(
        &self,
        graphs: &mut [GraphBuilder],
        files: &[PathBuf],
        replicas: Option<u32>,
    ) -> Result<(), ConfigError> {
        for (number, (name, by_rank)) in (0..).zip(&self.parts) {
            let listed = name
                .as_ref()
                .filter(|_| replicas.is_none())
                .and_then(|_| Group::listed(by_rank.keys().copied().collect()));
            let group = listed.unwrap_or(Group::all(self.ranks)).distinct(number);
            let (&fullest, model) = by_rank
                .iter()
                .rev()
                .max_by_key(|(_, parts)| parts.len())
                .expect("a group has a part");
            for rank in group.ranks().take(files.len()) {
                let parts = by_rank.get(&rank).map_or(&[][..], Vec::as_slice);
                let differs = |&nth: &usize| {
                    parts.get(nth).is_none_or(|it| it.operation != model[nth].operation)
                };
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
                    return Err(fault(
                        &files[rank as usize],
                        place,
                        problem,
                        "use whole files of one run",
                    ));
                }
            }
            for (nth, &Part { operation, .. }) in model.iter().enumerate() {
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
