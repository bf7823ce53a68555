//! From a rank's statements to its graph.

use flitwise::ConfigError;
use flitwise::program::{Awaits, Graph, GraphBuilder, Step};
use rustc_hash::FxHashMap;

use super::statement::Statement;
use crate::text::quoted;
use crate::trace::dependencies::{Dependency, step_in_cycle};
use crate::trace::refusal;

#[derive(Default)]
pub struct Block {
    pub rank: u32,
    /// Each with its line.
    steps: Vec<(Step, u64)>,
    dependencies: Vec<Dependency>,
    labels: FxHashMap<Box<str>, u32>,
    /// Dependencies that name a label before it is defined, each with its line.
    forward: Vec<([Box<str>; 2], Awaits, u64)>,
}

/// Of steps that become ready together, LogGOPSim begins the sends first and the computations last.
fn turn(step: &Step) -> u8 {
    match step {
        Step::Send(..) => 0,
        Step::Receive(_) => 1,
        _ => 2,
    }
}

impl Block {
    pub fn new(rank: u32) -> Self {
        Self { rank, ..Self::default() }
    }

    pub fn add(&mut self, statement: Statement, line: u64) -> Result<(), ConfigError> {
        match statement {
            Statement::Step(label, step) => {
                if let Some(label) = label
                    && self.labels.insert(label.into(), self.steps.len() as u32).is_some()
                {
                    let problem = format!("the label {} is taken", quoted(label));
                    return Err(refusal(problem, "rename one"));
                }
                self.steps.push((step, line));
            }
            Statement::Dependency(labels, awaits) => match labels.map(|it| self.labels.get(it)) {
                [Some(&step), Some(&earlier)] => {
                    self.dependencies.push(Dependency { step, awaits, earlier });
                }
                _ => self.forward.push((labels.map(Box::from), awaits, line)),
            },
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Graph, ConfigError> {
        let Self { rank, steps, mut dependencies, labels, forward } = self;
        for ([step, earlier], awaits, line) in forward {
            let find = |label: &str| {
                labels.get(label).copied().ok_or_else(|| {
                    let problem = format!("rank {rank} has no label {}", quoted(label));
                    ConfigError::new(format!("line {line}"), problem, "correct the label")
                })
            };
            dependencies.push(Dependency { step: find(&step)?, awaits, earlier: find(&earlier)? });
        }
        drop(labels);
        if let Some(step) = step_in_cycle(steps.len(), &mut dependencies) {
            let place = format!("line {}", steps[step as usize].1);
            let problem = "this step is in a cycle of dependencies";
            return Err(ConfigError::new(place, problem, "remove one of them"));
        }
        let (mut graph, mut numbers) = (GraphBuilder::new("line"), vec![0; steps.len()]);
        for now in 0..3 {
            for (number, (step, line)) in numbers.iter_mut().zip(&steps) {
                if turn(step) == now {
                    *number = graph.push(step.clone(), *line);
                }
            }
        }
        drop(steps);
        for Dependency { step, awaits, earlier } in dependencies {
            graph.require(numbers[step as usize], awaits, numbers[earlier as usize]);
        }
        Ok(graph.finish())
    }
}
