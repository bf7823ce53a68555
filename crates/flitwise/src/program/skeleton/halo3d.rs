//! Ember's halo3d.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size, Time};

/// Ember's halo3d: in each of 100 iterations a computation, then an exchange of faces along each
/// axis in turn.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 3 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// What goes across a face.
    face: Size,
    /// The computation of an iteration.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: None, face: Size::literal("800 B"), compute: Time::literal("1 us") }
    }
}

crate::register!(dyn SkeletonModel, "halo3d", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(self.grid.as_deref(), machine)?;
        let face = machine.units.bytes("face", &self.face)?;
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        let program = Program::scripted("halo3d", grid.ranks(), move |it| {
            it.compute(compute);
            (0..3).for_each(|axis| it.exchange(grid.along(it.rank, axis, false, face)));
        });
        Ok(program.repeated(100))
    }
}
