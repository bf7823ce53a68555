//! One collective, as a job of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{JobModel, Machine};
use crate::job::ProgramJob;
use crate::program::{Algorithm, Collective, Group, Operation, Program, ProgramModel};
use crate::settings::{ConfigError, Size, in_range};

/// Every rank calls one collective in each iteration.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// What it does.
    operation: Operation,
    /// Its size, as the operation describes it. Only a barrier has none.
    size: Option<Size>,
    /// How it becomes messages. By default MPICH's choice, which follows from the size.
    algorithm: Option<Algorithm>,
    /// Splits the ranks into groups of so many consecutive ones, each with a collective of its own.
    /// The last may have fewer.
    group_size: Option<u32>,
}

crate::register!(dyn JobModel, "collective", ProgramJob<Settings>);

impl ProgramModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (operation, ranks) = (self.operation, machine.nodes);
        let bytes = match (&self.size, operation) {
            (None, Operation::Barrier) => 0,
            (Some(_), Operation::Barrier) => {
                return Err(ConfigError::new("size", "a barrier has no size", "remove it"));
            }
            (None, _) => {
                let fix = "add it, such as size = \"1 MiB\"";
                return Err(ConfigError::new("size", "this key is missing", fix));
            }
            (Some(size), _) => machine.units.bytes("size", size)?,
        };
        let algorithm = self.algorithm.map(|it| operation.check(it)).transpose();
        let algorithm = algorithm.map_err(|error| error.within("algorithm"))?;
        let size = in_range("group_size", self.group_size.unwrap_or(ranks), 1, ranks)?;
        Ok(Program::scripted(format!("the collective {operation}"), ranks, move |it| {
            let first = it.rank / size * size;
            let group = Group::strided(first, 1, size.min(ranks - first));
            it.collective(Collective { algorithm, ..Collective::new(operation, group, bytes) });
        }))
    }
}
