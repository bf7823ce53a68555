//! Which messages a wildcard may take.

use flitwise::program::{ANY_SOURCE, ANY_TAG, Graph, Step, Transfer};
use rustc_hash::FxHashMap;

/// Gives a communicator of their own to messages that all have a receive with their source and tag.
/// A wildcard that took one would leave that receive waiting for ever. Schedgen's collectives are
/// such messages, which MPI too keeps from wildcards.
pub fn hide_named_messages(graphs: &mut [Graph]) {
    let is_wild = |it: &Transfer| it.peer == ANY_SOURCE || it.tag == ANY_TAG;
    let is_wildcard = |step: &Step| matches!(step, Step::Receive(it) if is_wild(it));
    let has_wildcard: Vec<_> =
        graphs.iter_mut().map(|graph| graph.steps_mut().iter().any(is_wildcard)).collect();
    let mut surplus = FxHashMap::<_, i64>::default();
    for is_counted in [false, true] {
        for (rank, graph) in (0..).zip(&mut *graphs) {
            for step in graph.steps_mut() {
                let (source, destination, count, it) = match step {
                    Step::Send(it, _) => (rank, it.peer, 1, it),
                    Step::Receive(it) if !is_wild(it) => (it.peer, rank, -1, it),
                    _ => continue,
                };
                if has_wildcard[destination as usize] {
                    match surplus.entry((source, destination, it.tag)).or_default() {
                        surplus if is_counted => it.context = u32::from(*surplus <= 0),
                        surplus => *surplus += count,
                    }
                }
            }
        }
    }
}

/// LogGOPSim lets a send's tag be a wildcard too, and MPI does not.
pub fn note(graphs: &mut [Graph]) -> Option<String> {
    let is_wild = |step: &Step| matches!(step, Step::Send(it, _) if it.tag == ANY_TAG);
    let rank = graphs.iter_mut().position(|graph| graph.steps_mut().iter().any(is_wild))?;
    Some(format!("rank {rank} sends with the tag -1, which only a receive with that tag takes"))
}
