//! Chakra execution traces: a graph of computations and communications for each rank. Dependencies
//! may point forward, so the steps are kept.

mod collectives;
mod files;
mod links;
mod schema;
mod steps;
mod wire;

use std::path::Path;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::in_range;
use flitwise::program::{GraphBuilder, Program, check_places};
use links::Links;
use steps::Steps;

use super::budget::{Budget, MAX_STEPS};
use super::refusal;

pub fn read(path: &Path, replicas: Option<u32>, places: u32) -> Result<Program, ConfigError> {
    let files = if replicas.is_some() { vec![path.into()] } else { files::of_all_ranks(path)? };
    let ranks = match replicas {
        Some(replicas) => {
            check_places(in_range("replicate", replicas, 1, u32::MAX)?.into(), places)
                .map_err(|error| error.within("replicate"))?
        }
        None => check_places(files.len() as u64, places)?,
    };
    let (mut steps, mut budget, mut graphs) = (Steps::new(ranks), Budget::default(), Vec::new());
    let (mut nodes, mut broken_rank) = (0, None);
    for (rank, file) in (0..).zip(&files) {
        let (mut graph, mut links) = (GraphBuilder::new("node"), Links::default());
        wire::each_node(file, |node| {
            nodes += 1;
            budget.spend(1 + node.data_deps.len() + node.ctrl_deps.len())?;
            graph.push(steps.of(&node, rank, links.add(&node)?)?, node.id);
            Ok(())
        })?;
        if !links.order(&mut graph, file)? {
            broken_rank.get_or_insert(rank);
        }
        graphs.push(graph);
    }
    if let Some(replicas) = replicas {
        check_replicas(replicas, nodes, steps.has_peers)?;
    }
    steps.collectives.join(&mut graphs, &files, ranks)?;
    let graphs = graphs.into_iter().map(|graph| Arc::new(graph.finish())).collect::<Vec<_>>();
    let graphs = graphs.iter().cycle().take(ranks as usize).cloned().collect();

    let mut program = Program::of_graphs("a Chakra trace", graphs);
    program.eager_limit = u64::MAX;
    let broken = broken_rank.map(|rank| {
        format!(
            "the `ctrl_deps` of rank {rank} name absent nodes or form a cycle, and are left out"
        )
    });
    program.notes = steps.notes().chain(broken).collect();
    if replicas.is_none() && ranks == 1 && !steps.collectives.is_empty() {
        let problem = "the trace has collectives, and only one rank's file";
        let fix =
            "put the files of the others beside it, or set `replicate` to the number of ranks";
        program.refusal = Some(refusal(problem, fix).in_file(path.display()));
    }
    program.further_files = files.into_iter().filter(|file| file != path).collect();
    Ok(program)
}

fn check_replicas(replicas: u32, nodes: u64, has_peers: bool) -> Result<(), ConfigError> {
    if has_peers {
        let problem = "this rank sends to or receives from others by their numbers, \
                       which copies of it cannot";
        return Err(ConfigError::new(
            "replicate",
            problem,
            "remove it, and give each rank its file",
        ));
    }
    if nodes * u64::from(replicas) > MAX_STEPS {
        let problem = format!("{replicas} copies of {nodes} nodes are more than {MAX_STEPS} steps");
        return Err(ConfigError::new("replicate", problem, "lower it"));
    }
    Ok(())
}
