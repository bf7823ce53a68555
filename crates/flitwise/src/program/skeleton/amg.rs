//! The DesignForward trace AMG.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::{Grid, halo_bytes, v_cycle};
use super::{SkeletonModel, share};
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Size, in_range};

/// A V-cycle of an algebraic multigrid solver: halos with six heavy peers that shrink from level to
/// level, then an all-reduce of 8 B. The largest pair's bytes are read off a heat map of the
/// DesignForward trace. There is no computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each axis.
    grid: Vec<u32>,
    /// What goes across a face in the whole cycle.
    face: Size,
    /// The same across an edge. A guess.
    edge: Size,
    /// The same across a corner. A guess.
    corner: Size,
    /// The levels that share those bytes, each with an exchange on the way down and one on the way
    /// up. A guess.
    levels: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grid: vec![12, 12, 12],
            face: Size::literal("124 KB"),
            edge: Size::literal("4 KB"),
            corner: Size::literal("400 B"),
            levels: 6,
        }
    }
}

crate::register!(dyn SkeletonModel, "amg", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(Some(&self.grid), machine)?;
        let totals = halo_bytes([&self.face, &self.edge, &self.corner], machine)?;
        let weights = v_cycle(in_range("levels", self.levels, 1, 20)?);
        Ok(Program::scripted("AMG", grid.ranks(), move |it| {
            for nth in 0..weights[0].len() {
                let bytes = [0, 1, 2].map(|across| share(totals[across], &weights[across], nth));
                it.exchange(grid.halo(it.rank, bytes));
            }
            it.with_all(Operation::AllReduce, 8);
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["edge", "corner", "levels"]
    }
}
