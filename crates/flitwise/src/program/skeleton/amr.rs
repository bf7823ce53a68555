//! The DesignForward trace AMR.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Size, in_range};

/// A time step of miniAMR, which the DesignForward trace is taken to be. In each stage faces are
/// exchanged axis by axis, and a checksum is all-reduced. Refining then takes an all-to-all of 4 B
/// and two all-reduces. There is no computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each axis.
    grid: Vec<u32>,
    /// What goes across a face in each stage: 10 by 10 cells of 40 doubles. A guess.
    face: Size,
    /// The stages of a time step. A guess.
    stages: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: vec![12, 12, 12], face: Size::literal("32 KB"), stages: 5 }
    }
}

crate::register!(dyn SkeletonModel, "amr", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(Some(&self.grid), machine)?;
        let face = machine.units.bytes("face", &self.face)?;
        let stages = in_range("stages", self.stages, 1, 10_000)?;
        Ok(Program::scripted("AMR", grid.ranks(), move |it| {
            for _ in 0..stages {
                (0..3).for_each(|axis| it.exchange(grid.along(it.rank, axis, false, face)));
                it.with_all(Operation::AllReduce, 8);
            }
            it.with_all(Operation::AllToAll, 4);
            (0..2).for_each(|_| it.with_all(Operation::AllReduce, 8));
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["face", "stages"]
    }
}
