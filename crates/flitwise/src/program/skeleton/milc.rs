//! MILC's su3_rmd.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::Grid;
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Size, Time};

/// An iteration of MILC's conjugate gradients on a periodic lattice of four dimensions: for the
/// even and the odd sites, an exchange with eight neighbours that overlaps the computation, then an
/// all-reduce of 8 B.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each of 4 axes. By default the squarest grid of all places.
    grid: Option<Vec<u32>>,
    /// What goes to each neighbour in one exchange. A guess.
    face: Size,
    /// The computation of an iteration. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { grid: None, face: Size::literal("24 KiB"), compute: Time::literal("200 us") }
    }
}

crate::register!(dyn SkeletonModel, "milc", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<4>::new(self.grid.as_deref(), machine)?;
        let face = machine.units.bytes("face", &self.face)?;
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("MILC", grid.ranks(), move |it| {
            let rank = it.rank;
            for _ in ["even", "odd"] {
                for (peer, bytes) in (0..4).flat_map(|axis| grid.along(rank, axis, true, face)) {
                    it.start_receive(peer, 0);
                    it.start_send(peer, bytes, 0);
                }
                it.compute(compute / 2.0);
                it.wait_all();
                it.with_all(Operation::AllReduce, 8);
            }
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["face", "compute"]
    }
}
