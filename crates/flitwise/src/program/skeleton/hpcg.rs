//! HPCG.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Time, in_range};

/// An iteration of HPCG: a V-cycle of four levels with three halos on each but the coarsest, which
/// has one; a halo for the product; and three all-reduces of 8 B. A halo has up to 26 neighbours.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 3 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// The points along each side of a rank's cube. A guess.
    points: u32,
    /// The computation of an iteration, which the halos share by their volume. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: None, points: 32, compute: Time::literal("2 ms") }
    }
}

crate::register!(dyn SkeletonModel, "hpcg", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(self.grid.as_deref(), machine)?;
        let points = u64::from(in_range("points", self.points, 8, 10_000)?);
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        let volume = |level: u32| 0.125f64.powi(level.cast_signed());
        let whole: f64 = LEVELS.map(volume).iter().sum();
        Ok(Program::scripted("HPCG", grid.ranks(), move |it| {
            for level in LEVELS {
                let side = points >> level;
                it.exchange(grid.halo(it.rank, [8 * side * side, 8 * side, 8]));
                it.compute(compute * volume(level) / whole);
            }
            (0..3).for_each(|_| it.with_all(Operation::AllReduce, 8));
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["points", "compute"]
    }
}

/// The level of each halo.
const LEVELS: [u32; 11] = [0, 0, 1, 1, 2, 2, 3, 2, 1, 0, 0];
