//! Skeletons: programs that imitate the communication of an application or a benchmark.

mod amg;
mod amr;
mod bigfft;
mod bisection;
mod client_server;
mod fft;
mod fill_boundary;
mod gpcnet;
mod grid;
mod halo3d;
mod hpcg;
mod incast;
mod lammps;
mod milc;
mod minife;
mod multigrid;
mod ping_pong;
mod resnet;
mod sweep3d;
mod training;

use super::Program;
use crate::machine::Machine;
use crate::settings::{Chosen, ConfigError, Family};

/// The settings of a skeleton.
pub trait SkeletonModel: Send + Sync {
    /// Checks the settings. The program's origin is the name of what it imitates.
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError>;

    /// The keys whose defaults no source gives. Results state their values.
    fn guessed(&self) -> &'static [&'static str] {
        &[]
    }
}

impl Family for dyn SkeletonModel {
    const NAME: &'static str = "skeleton";
}

/// A skeleton's program, which says what it imitates and what is guessed.
pub(crate) fn skeleton(
    of: &Chosen<dyn SkeletonModel>,
    machine: &Machine,
) -> Result<Program, ConfigError> {
    let (program, values) = (of.build(machine)?, serde_json::json!(of));
    let guesses = of.guessed().iter().map(|&key| format!("{key} = {}", values[key]));
    let origin = format!("a skeleton of {}", program.origin);
    Ok(Program { origin, guesses: Some(guesses.collect()), ..program })
}

/// Refuses a skeleton that needs two ranks where there is a place for one.
fn two_or_more(machine: &Machine) -> Result<u32, ConfigError> {
    if machine.nodes < 2 {
        return Err(ConfigError::new("", "this takes two ranks or more", "enlarge the placement"));
    }
    Ok(machine.nodes)
}

/// The part of a `total` that falls to one of some `weights`. The parts add up to the total.
fn share(total: u64, weights: &[u64], nth: usize) -> u64 {
    let sum = |count: usize| weights[..count].iter().map(|&it| u128::from(it)).sum::<u128>();
    let before = |count| u128::from(total) * sum(count) / sum(weights.len());
    (before(nth + 1) - before(nth)) as u64
}
