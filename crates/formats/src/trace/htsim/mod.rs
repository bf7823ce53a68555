//! htsim's connection matrices: flows that start at a time, or when others trigger them.

mod flow;
mod lowering;
mod matrix;

use std::path::Path;

use flitwise::ConfigError;
use flitwise::program::Program;
use flow::Start;
use matrix::Matrix;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The unit of a connection matrix's `start` times.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StartUnit {
    /// Picoseconds.
    #[default]
    Ps,
    /// Nanoseconds.
    Ns,
    /// Microseconds, which some of htsim's programs take.
    Us,
}

pub fn read(path: &Path, unit: Option<StartUnit>, places: u32) -> Result<Program, ConfigError> {
    let unit_ns = match unit.unwrap_or_default() {
        StartUnit::Ps => 1e-3,
        StartUnit::Ns => 1.0,
        StartUnit::Us => 1e3,
    };
    let matrix = Matrix::read(path, unit_ns, places)?;
    let (graphs, never_starts) = lowering::graphs(&matrix);
    let mut program = Program::of_graphs("an htsim connection matrix", graphs);
    let doubt = unit.is_none().then(|| doubt_of_unit(&matrix)).flatten();
    program.notes = left_out(&matrix).chain(doubt).chain(never_starts).collect();
    Ok(program)
}

fn left_out(matrix: &Matrix) -> impl Iterator<Item = String> {
    let failures = "its `failure` lines name links of htsim's fat tree, and are left out: \
                    use network.failures";
    let has_priorities = matrix.flows.iter().any(|it| it.has_priority);
    [(matrix.failures > 0, failures), (has_priorities, "the `prio` of its flows is left out")]
        .into_iter()
        .filter(|it| it.0)
        .map(|it| it.1.into())
}

/// Why times that were taken as picoseconds may be microseconds.
fn doubt_of_unit(matrix: &Matrix) -> Option<String> {
    let starts = matrix.flows.iter().filter_map(|it| match it.start {
        Start::AtNs(ns) if ns > 0.0 => Some(ns),
        _ => None,
    });
    let reason = match starts.reduce(f64::max)? {
        ..1.0 => "all its flows start within a nanosecond",
        _ if matrix.flows.iter().any(|it| it.is_shared) => "htsim starts a `msg` by microseconds",
        _ => return None,
    };
    Some(format!("{reason}: if its times are microseconds, set start_unit = \"us\""))
}
