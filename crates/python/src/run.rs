//! Running a plan to its summary and tables.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use flitwise::engine::Violation;
use flitwise::{Monitor, Plan, Simulation, Summary};
use flitwise_formats::{ParquetFiles, to_parquet};

/// Parquet, by the table's name.
pub type Tables = BTreeMap<&'static str, Vec<u8>>;

/// Records go to files in `folder`. The run stops as soon as they cannot be written.
pub fn run(
    plan: &Plan,
    monitor: &Monitor,
    folder: Option<PathBuf>,
) -> Result<io::Result<(Summary, Tables)>, Violation> {
    let (mut files, mut written) = (folder.map(ParquetFiles::new), Ok(()));
    let mut simulation = Simulation::new(plan, monitor)?;
    if let Some(files) = &mut files {
        simulation.record_to(|piece| {
            if written.is_ok() {
                written = files.append(piece).inspect_err(|_| monitor.stop());
            }
        });
    }
    simulation.advance(f64::INFINITY)?;
    let outcome = conclude(&simulation);
    drop(simulation);
    let closed = written.and_then(|()| files.map_or(Ok(()), ParquetFiles::close));
    Ok(closed.map(|()| outcome))
}

/// What has been measured so far.
pub fn conclude(simulation: &Simulation) -> (Summary, Tables) {
    let mut tables = Tables::new();
    let summary = simulation.tables(|table| drop(tables.insert(table.name, to_parquet(table))));
    (summary, tables)
}
