//! Ember's sweep3d.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size, Time, in_range};

/// Ember's sweep3d: wavefronts from each of the four corners, twice. For each block a rank receives
/// from two neighbours, computes, and sends to the other two.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 2 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// The blocks of a wavefront.
    blocks: u32,
    /// What a block sends to each neighbour.
    message: Size,
    /// The computation of a block.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grid: None,
            blocks: 10,
            message: Size::literal("4000 B"),
            compute: Time::literal("1 us"),
        }
    }
}

crate::register!(dyn SkeletonModel, "sweep3d", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<2>::new(self.grid.as_deref(), machine)?;
        let blocks = in_range("blocks", self.blocks, 1, 10_000)?;
        let bytes = machine.units.bytes("message", &self.message)?;
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("sweep3d", grid.ranks(), move |it| {
            for way in [[1, 1], [-1, 1], [-1, -1], [1, -1]].repeat(2) {
                let [upstream, downstream] = [-1, 1].map(|side| {
                    [0, 1].map(|axis| grid.step(it.rank, axis, side * way[axis], false))
                });
                for _ in 0..blocks {
                    upstream.into_iter().flatten().for_each(|peer| it.receive(peer, 0));
                    it.compute(compute);
                    downstream.into_iter().flatten().for_each(|peer| it.send(peer, bytes, 0));
                }
            }
        }))
    }
}
