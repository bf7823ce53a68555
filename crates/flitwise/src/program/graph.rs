//! A rank's steps, where only dependencies order them.

use rustc_hash::FxHashMap;

use super::Step;

/// What a step awaits of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Awaits {
    /// That it has begun.
    Start,
    /// That it has ended.
    End,
}

/// Steps and their dependencies. Steps that become ready together begin in the order of their
/// numbers, and collectives on one group match in that order.
#[derive(Debug, Default)]
pub struct Graph {
    pub(crate) steps: Vec<Step>,
    /// By step, how many it depends on.
    pub(crate) needs: Vec<u32>,
    /// By step, where its dependents begin.
    offsets: Vec<u32>,
    dependents: Vec<(u32, Awaits)>,
    /// For each collective's step, how many on its group come before.
    instances: FxHashMap<u32, u32>,
    places: Vec<u64>,
    noun: &'static str,
}

/// Collects a graph's steps and dependencies, in any order.
#[derive(Debug)]
pub struct GraphBuilder {
    graph: Graph,
    /// Each with the step that is awaited first.
    edges: Vec<(u32, u32, Awaits)>,
}

impl GraphBuilder {
    /// `noun` is what a step's place is called in its file, such as `line`.
    pub fn new(noun: &'static str) -> Self {
        Self { graph: Graph { noun, ..Graph::default() }, edges: Vec::new() }
    }

    /// Adds a step, and returns its number.
    pub fn push(&mut self, step: Step, place: u64) -> u32 {
        self.graph.steps.push(step);
        self.graph.places.push(place);
        self.graph.steps.len() as u32 - 1
    }

    /// Puts another step in place of one that was added.
    pub fn replace(&mut self, number: u32, step: Step) {
        self.graph.steps[number as usize] = step;
    }

    /// Has a step wait for an `earlier` one.
    pub fn require(&mut self, step: u32, awaits: Awaits, earlier: u32) {
        self.edges.push((earlier, step, awaits));
    }

    /// The graph. Steps in a cycle of dependencies never begin.
    pub fn finish(self) -> Graph {
        let Self { mut graph, mut edges } = self;
        edges.sort_unstable();
        graph.steps.shrink_to_fit();
        graph.places.shrink_to_fit();
        let count = graph.steps.len();
        (graph.needs, graph.offsets) = (vec![0; count], vec![0; count + 1]);
        for &(earlier, step, _) in &edges {
            graph.needs[step as usize] += 1;
            graph.offsets[earlier as usize + 1] += 1;
        }
        (0..count).for_each(|step| graph.offsets[step + 1] += graph.offsets[step]);
        graph.dependents = edges.iter().map(|&(_, step, awaits)| (step, awaits)).collect();
        let mut calls = FxHashMap::<u64, u32>::default();
        for (number, step) in (0..).zip(&graph.steps) {
            if let Step::Collective(collective) = step {
                let earlier = calls.entry(collective.group.id()).or_default();
                graph.instances.insert(number, std::mem::replace(earlier, *earlier + 1));
            }
        }
        graph
    }
}

impl Graph {
    /// Its steps. A collective among them must stay one, on the same group.
    pub fn steps_mut(&mut self) -> &mut [Step] {
        &mut self.steps
    }

    /// The steps that await this of one.
    pub(crate) fn awaiting(&self, step: u32, what: Awaits) -> impl Iterator<Item = u32> {
        let [first, end] = [step, step + 1].map(|at| self.offsets[at as usize] as usize);
        self.dependents[first..end].iter().filter(move |it| it.1 == what).map(|it| it.0)
    }

    pub(crate) fn instance(&self, step: u32) -> u32 {
        self.instances.get(&step).copied().unwrap_or_default()
    }

    /// Where a step stands in its file.
    pub(crate) fn place(&self, step: u32) -> String {
        format!("{} {}", self.noun, self.places[step as usize])
    }
}
