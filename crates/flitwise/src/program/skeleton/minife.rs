//! The DesignForward trace MiniFE.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use super::grid::{Grid, halo_bytes};
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Size};

/// Conjugate gradients: in each of 200 iterations a halo with up to 26 neighbours, sent by blocking
/// calls, and two all-reduces of 8 B. The largest pair's 42 MB are read off a heat map of the
/// DesignForward trace. There is no computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each axis. A guess.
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
            grid: vec![12, 12, 8],
            face: Size::literal("210 KB"),
            edge: Size::literal("1296 B"),
            corner: Size::literal("8 B"),
        }
    }
}

crate::register!(dyn SkeletonModel, "minife", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(Some(&self.grid), machine)?;
        let bytes = halo_bytes([&self.face, &self.edge, &self.corner], machine)?;
        let program = Program::scripted("MiniFE", grid.ranks(), move |it| {
            let peers = grid.halo(it.rank, bytes);
            for &(peer, _) in &peers {
                it.start_receive(peer, 0);
            }
            peers.iter().for_each(|&(peer, bytes)| it.send(peer, bytes, 0));
            it.wait_all();
            (0..2).for_each(|_| it.with_all(Operation::AllReduce, 8));
        });
        Ok(program.repeated(200))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["grid", "face", "edge", "corner"]
    }
}
