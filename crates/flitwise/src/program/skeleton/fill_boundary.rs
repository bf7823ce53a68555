//! The DesignForward trace FillBoundary.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::{Grid, halo_bytes};
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size};

/// BoxLib's update of a halo, with up to 26 neighbours. In 125 iterations each pair gets the bytes
/// of the DesignForward trace, but for 64 B of reductions. That they fall into so many is a guess,
/// and there is no computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each axis.
    grid: Vec<u32>,
    /// What goes across a face in each iteration. A guess.
    face: Size,
    /// The same across an edge. A guess.
    edge: Size,
    /// The same across a corner. A guess.
    corner: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grid: vec![10, 10, 10],
            face: Size::literal("128 KiB"),
            edge: Size::literal("3 KiB"),
            corner: Size::literal("160 B"),
        }
    }
}

crate::register!(dyn SkeletonModel, "fill_boundary", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(Some(&self.grid), machine)?.in_morton_order();
        let bytes = halo_bytes([&self.face, &self.edge, &self.corner], machine)?;
        let program = Program::scripted("FillBoundary", grid.ranks(), move |it| {
            it.exchange(grid.halo(it.rank, bytes));
        });
        Ok(program.repeated(125))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["face", "edge", "corner"]
    }
}
