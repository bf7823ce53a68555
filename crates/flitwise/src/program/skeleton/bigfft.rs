//! The DesignForward trace BIGFFT.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Collective, Operation, Program, Sizes};
use crate::settings::{ConfigError, in_range};

/// A real FFT of a cube and its inverse, on pencils: all-to-alls along the rows, the columns twice,
/// and the rows again. Each pair's bytes are those of the DesignForward trace; their order is a
/// guess, and there is no computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks in a row and in a column.
    grid: Vec<u32>,
    /// The points along each of the cube's sides.
    points: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: vec![32, 32], points: 1000 }
    }
}

crate::register!(dyn SkeletonModel, "bigfft", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<2>::new(Some(&self.grid), machine)?;
        let points = u64::from(in_range("points", self.points, 1, 100_000)?);
        let part =
            |of: u64, parts: u32, nth: u32| (of + u64::from(parts - 1 - nth)) / u64::from(parts);
        Ok(Program::scripted("BIGFFT", grid.ranks(), move |it| {
            let ([columns, rows], [column, row]) = (grid.sides, grid.position(it.rank));
            let (of_row, of_column) =
                (|nth| part(points, rows, nth), |nth| part(points, columns, nth));
            // Half of a real signal's spectrum says it all.
            let spectrum = |nth| part(points / 2 + 1, columns, nth);
            let sizes = |count, points: &dyn Fn(u32) -> u64| -> Arc<[u64]> {
                (0..count).map(|peer| COMPLEX_BYTES * points(peer)).collect()
            };
            let forth = sizes(columns, &|peer| of_row(row) * of_column(column) * spectrum(peer));
            let back = sizes(columns, &|peer| of_row(row) * of_column(peer) * spectrum(column));
            let down = sizes(rows, &|peer| of_row(row) * of_row(peer) * spectrum(column));
            for (axis, sent, received) in
                [(0, &forth, &back), (1, &down, &down), (1, &down, &down), (0, &back, &forth)]
            {
                let (line, sizes) =
                    (grid.line(it.rank, axis), Sizes::Exchanged(sent.clone(), received.clone()));
                it.collective(Collective::of_sizes(Operation::AllToAll, line, sizes));
            }
        }))
    }
}

const COMPLEX_BYTES: u64 = 16;
