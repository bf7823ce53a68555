//! From flows and triggers to each node's steps.
//!
//! A trigger's firings are signals to the source of its first flow, which counts them, and signals
//! the sources of the others.

use std::collections::BTreeMap;
use std::sync::Arc;

use flitwise::program::{ANY_SOURCE, Awaits, Graph, GraphBuilder, Mode, Step, Transfer};

use super::flow::{Flow, Start};
use super::matrix::{Matrix, Trigger};

/// The communicators that keep data, firings and releases apart.
const DATA: u32 = 0;
const FIRING: u32 = 1;
const RELEASE: u32 = 2;

struct Nodes(Vec<GraphBuilder>);

impl Nodes {
    /// Adds a step for a flow to a node, after another if one is given.
    fn add(&mut self, node: u32, step: Step, flow: &Flow, after: Option<u32>) -> u32 {
        let graph = &mut self.0[node as usize];
        let added = graph.push(step, flow.line);
        after.into_iter().for_each(|earlier| graph.require(added, Awaits::End, earlier));
        added
    }
}

fn transfer(peer: u32, tag: u64, context: u32) -> Transfer {
    Transfer { context, ..Transfer::new(peer, 0, tag) }
}

/// A trigger that flows wait for.
struct Counter {
    node: u32,
    /// The firings that the flows so far await, and the step that receives the last of them.
    awaited: u64,
    last: Option<u32>,
}

/// With a note on the first flow that can never start.
pub fn graphs(matrix: &Matrix) -> (Vec<Arc<Graph>>, Option<String>) {
    let mut note = None;
    let mut nodes = Nodes((0..matrix.nodes()).map(|_| GraphBuilder::new("line")).collect());
    let (mut counters, mut firings) = (BTreeMap::new(), BTreeMap::<u64, u64>::new());
    for flow in &matrix.flows {
        if let Start::On(id) = flow.start {
            counters.entry(id).or_insert(Counter { node: flow.source, awaited: 0, last: None });
        }
        flow.fires.into_iter().flatten().for_each(|id| *firings.entry(id).or_default() += 1);
    }
    for (number, flow) in (1..).zip(&matrix.flows) {
        let Flow { source, destination, bytes, .. } = *flow;
        let release = match flow.start {
            Start::AtNs(ns) => (ns > 0.0).then(|| nodes.add(source, Step::Pause(ns), flow, None)),
            Start::On(id) => {
                let counter = counters.get_mut(&id).expect("each was entered");
                let possible = firings.get(&id).copied().unwrap_or_default();
                let needed = match matrix.triggers[&id] {
                    // One more than can come is as good as any number of them.
                    Trigger::After(count) => count.min(possible + 1),
                    Trigger::Multishot => counter.awaited + 1,
                };
                if needed > possible {
                    note.get_or_insert_with(|| {
                        let line = flow.line;
                        format!(
                            "the flow of line {line} can never start: too few fire its trigger {id}"
                        )
                    });
                }
                for _ in std::mem::replace(&mut counter.awaited, needed)..needed {
                    let firing = Step::Receive(transfer(ANY_SOURCE, id, FIRING));
                    counter.last = Some(nodes.add(counter.node, firing, flow, counter.last));
                }
                if counter.node == source {
                    counter.last
                } else {
                    let signal = Step::Send(transfer(source, number, RELEASE), Mode::Signal);
                    nodes.add(counter.node, signal, flow, counter.last);
                    Some(nodes.add(
                        source,
                        Step::Receive(transfer(counter.node, number, RELEASE)),
                        flow,
                        None,
                    ))
                }
            }
        };
        let mode = if flow.is_shared { Mode::Eager } else { Mode::Acknowledged };
        let send = Step::Send(Transfer { bytes, ..transfer(destination, number, DATA) }, mode);
        let sent = nodes.add(source, send, flow, release);
        let received =
            nodes.add(destination, Step::Receive(transfer(source, number, DATA)), flow, None);
        for (id, (node, step)) in
            flow.fires.into_iter().zip([(source, sent), (destination, received)])
        {
            if let Some((&id, counter)) = id.and_then(|id| counters.get_key_value(&id)) {
                nodes.add(
                    node,
                    Step::Send(transfer(counter.node, id, FIRING), Mode::Signal),
                    flow,
                    Some(step),
                );
            }
        }
    }
    (nodes.0.into_iter().map(|graph| Arc::new(graph.finish())).collect(), note)
}
