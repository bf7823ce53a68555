//! LAMMPS.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Operation, Program, Script};
use crate::settings::{ConfigError, Size, Time};

/// A time step of LAMMPS in a periodic box: positions go to six neighbours one after the other,
/// forces are computed and come back the same way, and 8 B are all-reduced.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 3 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// What goes to a neighbour in each direction. A guess.
    face: Size,
    /// The computation of a time step. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: None, face: Size::literal("48 KB"), compute: Time::literal("500 us") }
    }
}

crate::register!(dyn SkeletonModel, "lammps", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(self.grid.as_deref(), machine)?;
        let face = machine.units.bytes("face", &self.face)?;
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("LAMMPS", grid.ranks(), move |it| {
            let shift = |it: &mut Script, axis, by: i64| {
                let ends = [-by, by].map(|by| grid.step(it.rank, axis, by, true));
                if let [Some(from), Some(to)] = ends {
                    let request = it.start_receive(from, 0);
                    it.send(to, face, 0);
                    it.wait(request);
                }
            };
            let shifts = (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]);
            shifts.clone().for_each(|(axis, by)| shift(it, axis, by));
            it.compute(compute);
            shifts.rev().for_each(|(axis, by)| shift(it, axis, -by));
            it.with_all(Operation::AllReduce, 8);
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["face", "compute"]
    }
}
