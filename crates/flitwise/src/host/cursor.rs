//! How far a rank has come in its code, and which step may begin next.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::program::{Awaits, Call, Calls, Code, Graph, Request, Step};
use crate::settings::ConfigError;

/// A step's *token* is its request in a sequence, and its number in a graph.
pub(super) enum Cursor {
    Sequence(Sequence),
    Graph(Frontier),
}

pub(super) enum Next {
    /// A step, its token, and for a collective how many on its group come before it.
    Begin(Step, u32, u32),
    Cancel(u32),
    Blocked,
    End,
    Fault(ConfigError),
}

pub(super) struct Sequence {
    calls: std::iter::Fuse<Calls>,
    hold: Hold,
    /// By request, its steps that have not ended.
    open: FxHashMap<u32, u32>,
    /// By group.
    collectives: FxHashMap<u64, u32>,
}

/// What keeps a call from returning.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Hold {
    None,
    Start,
    End(Request),
    All,
}

pub(super) struct Frontier {
    graph: Arc<Graph>,
    /// By step, the dependencies that are not met.
    needs: Vec<u32>,
    ready: VecDeque<u32>,
    unfinished: usize,
}

impl Cursor {
    pub(super) fn new(code: Code) -> Self {
        match code {
            Code::Calls(calls) => Self::Sequence(Sequence {
                calls: calls.fuse(),
                hold: Hold::None,
                open: FxHashMap::default(),
                collectives: FxHashMap::default(),
            }),
            Code::Graph(graph) => Self::Graph(Frontier {
                ready: (0..).zip(&graph.needs).filter(|it| *it.1 == 0).map(|it| it.0).collect(),
                needs: graph.needs.clone(),
                unfinished: graph.steps.len(),
                graph,
            }),
        }
    }

    pub(super) fn next(&mut self) -> Next {
        match self {
            Self::Sequence(sequence) => sequence.next(),
            Self::Graph(Frontier { graph, ready, unfinished, .. }) => match ready.pop_front() {
                Some(it) => Next::Begin(graph.steps[it as usize].clone(), it, graph.instance(it)),
                None if *unfinished == 0 => Next::End,
                None => Next::Blocked,
            },
        }
    }

    /// The step with this token has begun, or has ended.
    pub(super) fn note(&mut self, token: u32, what: Awaits) {
        match (self, what) {
            (Self::Graph(Frontier { graph, needs, ready, unfinished }), _) => {
                *unfinished -= usize::from(what == Awaits::End);
                for step in graph.awaiting(token, what) {
                    needs[step as usize] -= 1;
                    ready.extend((needs[step as usize] == 0).then_some(step));
                }
            }
            (Self::Sequence(Sequence { hold: hold @ Hold::Start, .. }), Awaits::Start) => {
                *hold = Hold::None;
            }
            (Self::Sequence(_), Awaits::Start) => {}
            (Self::Sequence(Sequence { open, .. }), Awaits::End) => {
                if let Some(others @ 1..) = open.remove(&token).map(|count| count - 1) {
                    open.insert(token, others);
                }
            }
        }
    }

    /// Whether it waits for the step with this token, which has not ended.
    pub(super) fn awaits(&self, token: u32) -> bool {
        !matches!(self, Self::Sequence(Sequence { hold: Hold::End(it), .. }) if it.0 != token)
    }

    /// Where a step stands in its file, if that is known.
    pub(super) fn place(&self, token: u32) -> Option<String> {
        let Self::Graph(frontier) = self else { return None };
        Some(frontier.graph.place(token))
    }

    /// The token of the first step whose dependencies are not met.
    pub(super) fn first_unready(&self) -> Option<u32> {
        let Self::Graph(frontier) = self else { return None };
        frontier.needs.iter().position(|&needs| needs > 0).map(|step| step as u32)
    }
}

impl Sequence {
    fn next(&mut self) -> Next {
        loop {
            match self.hold {
                Hold::Start => return Next::Blocked,
                Hold::End(request) if self.open.contains_key(&request.0) => return Next::Blocked,
                Hold::All if !self.open.is_empty() => return Next::Blocked,
                _ => self.hold = Hold::None,
            }
            match self.calls.next() {
                None => return Next::End,
                Some(Err(error)) => return Next::Fault(error),
                Some(Ok(Call::Block(step))) => {
                    return self.begin(step, Request::BLOCKING, Hold::End(Request::BLOCKING));
                }
                Some(Ok(Call::Start(step, request))) => {
                    return self.begin(step, request, Hold::Start);
                }
                Some(Ok(Call::Wait(request))) => self.hold = Hold::End(request),
                Some(Ok(Call::WaitAll)) => self.hold = Hold::All,
                Some(Ok(Call::Cancel(request))) => return Next::Cancel(request.0),
            }
        }
    }

    fn begin(&mut self, step: Step, Request(token): Request, hold: Hold) -> Next {
        self.hold = hold;
        *self.open.entry(token).or_default() += 1;
        let Step::Collective(collective) = &step else { return Next::Begin(step, token, 0) };
        let earlier = self.collectives.entry(collective.group.id()).or_default();
        let instance = std::mem::replace(earlier, earlier.wrapping_add(1));
        Next::Begin(step, token, instance)
    }
}
