//! A three-dimensional FFT.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Collective, Operation, Program};
use crate::settings::{ConfigError, Time, in_range};

/// An FFT of a complex cube on pencils: rank 0 broadcasts the problem and scatters each rank's
/// share of it, 64 B each; then three computations with a transpose along the rows and one along
/// the columns between them.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 2 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// The points along each of the cube's sides. A guess.
    points: u32,
    /// The computation of a whole transform. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: None, points: 256, compute: Time::literal("300 us") }
    }
}

crate::register!(dyn SkeletonModel, "fft", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<2>::new(self.grid.as_deref(), machine)?;
        let points = u64::from(in_range("points", self.points, 1, 100_000)?);
        let pencil = (16 * points.pow(3)).div_ceil(grid.ranks().into());
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("an FFT", grid.ranks(), move |it| {
            it.with_all(Operation::Broadcast, 64);
            it.with_all(Operation::Scatter, 64);
            for axis in 0..2 {
                it.compute(compute / 3.0);
                let block = pencil.div_ceil(grid.sides[axis].into());
                it.collective(Collective::new(
                    Operation::AllToAll,
                    grid.line(it.rank, axis),
                    block,
                ));
            }
            it.compute(compute / 3.0);
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["points", "compute"]
    }
}
