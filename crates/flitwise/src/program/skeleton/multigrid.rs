//! The DesignForward trace MultiGrid.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::{Grid, halo_bytes, v_cycle};
use super::{SkeletonModel, share};
use crate::machine::Machine;
use crate::program::{Algorithm, Collective, Group, Operation, Program};
use crate::settings::{ConfigError, Size, in_range};

/// A V-cycle of BoxLib's solver on a periodic grid. Each pair's bytes are those of the
/// DesignForward trace, in which edges and corners cross only the boundary. There is no
/// computation.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The ranks along each axis.
    grid: Vec<u32>,
    /// What goes across a face in the whole cycle.
    face: Size,
    /// The same across an edge.
    edge: Size,
    /// The same across a corner.
    corner: Size,
    /// The levels that share those bytes, each with an exchange on the way down and one on the way
    /// up. A guess.
    levels: u32,
    /// Whether the cycle's 27 all-reduces of 8 B are sent as the trace's matrix shows them: as 216
    /// B from each rank to each other.
    flattened: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            grid: vec![10, 10, 10],
            face: Size::literal("491264 B"),
            edge: Size::literal("10528 B"),
            corner: Size::literal("416 B"),
            levels: 5,
            flattened: true,
        }
    }
}

crate::register!(dyn SkeletonModel, "multigrid", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let grid = Grid::<3>::new(Some(&self.grid), machine)?.in_morton_order();
        let totals = halo_bytes([&self.face, &self.edge, &self.corner], machine)?;
        let (weights, flattened) =
            (v_cycle(in_range("levels", self.levels, 1, 20)?), self.flattened);
        Ok(Program::scripted("MultiGrid", grid.ranks(), move |it| {
            let mut peers = grid.around(it.rank);
            peers.retain(|peer| peer.across == 0 || peer.wraps);
            for nth in 0..weights[0].len() {
                let bytes = |across: usize| share(totals[across], &weights[across], nth);
                it.exchange(peers.iter().map(|peer| (peer.rank, bytes(peer.across))));
            }
            if flattened {
                let all =
                    Collective::new(Operation::AllToAll, Group::all(it.ranks), 8 * REDUCTIONS);
                it.collective(Collective { algorithm: Some(Algorithm::Linear), ..all });
            } else {
                (0..REDUCTIONS).for_each(|_| it.with_all(Operation::AllReduce, 8));
            }
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["levels"]
    }
}

const REDUCTIONS: u64 = 27;
