//! A traffic pattern that a Python function spells out.

use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::Chosen;
use flitwise::job::Machine;
use flitwise::traffic::{Pattern, PatternModel};
use pyo3::Python;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

/// The destinations that a Python function gives. It is called once for each rank, and the
/// resolved config holds its answers as a `list`.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The Python file that defines the function.
    path: Option<PathBuf>,
    /// Its name. It takes a source, and perhaps the number of ranks, and returns a rank, a list of
    /// equally likely ones, or None.
    function: String,
}

flitwise::register!(dyn PatternModel, "python", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError> {
        let arguments = (&self.path, &self.function, machine.nodes);
        let destinations: Vec<Vec<u32>> =
            Python::attach(|py| super::ask(py, "tabulate", arguments))?;
        let list = json!({ "kind": "list", "destinations": destinations });
        let list: Chosen<dyn PatternModel> = serde_json::from_value(list).expect("this is a list");
        list.build(machine).map_err(|error| ConfigError { key: "function".into(), ..error })
    }
}
