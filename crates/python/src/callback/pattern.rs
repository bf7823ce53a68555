//! A traffic pattern that a Python function spells out.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use flitwise::ConfigError;
use flitwise::config::Chosen;
use flitwise::job::Machine;
use flitwise::traffic::{Pattern, PatternModel};
use flitwise_formats::{Loaded, Source, load};
use pyo3::Python;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
    /// Tells this use of the function from the others in a config.
    #[serde(skip_deserializing, default = "next_use")]
    #[schemars(skip)]
    python_use: u64,
}

fn next_use() -> u64 {
    static USES: AtomicU64 = AtomicU64::new(0);
    USES.fetch_add(1, Ordering::Relaxed)
}

thread_local! {
    /// The `list` that each use has come to, in the load on this thread.
    static LISTS: RefCell<BTreeMap<u64, Value>> = RefCell::default();
}

flitwise::register!(dyn PatternModel, "python", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError> {
        let arguments = (&self.path, &self.function, machine.nodes);
        let destinations: Vec<Vec<u32>> =
            Python::attach(|py| super::ask(py, "tabulate", arguments))?;
        let list = json!({ "kind": "list", "destinations": destinations });
        LISTS.with_borrow_mut(|lists| lists.insert(self.python_use, list.clone()));
        let list: Chosen<dyn PatternModel> = serde_json::from_value(list).expect("this is a list");
        list.build(machine).map_err(|error| ConfigError { key: "function".into(), ..error })
    }
}

/// Loads a config, and puts each function's answers in its place. Only a checked config knows a
/// job's ranks, so that takes a second load.
pub fn load_listed(source: Source, overrides: &[(String, Value)]) -> Result<Loaded, ConfigError> {
    let (loaded, lists) = (load(source, overrides), LISTS.take());
    if lists.is_empty() {
        return loaded;
    }
    let Loaded { plan, warnings } = loaded?;
    let mut config = serde_json::to_value(plan.config()).expect("a config is plain data");
    put_lists(&mut config, &lists);
    Ok(Loaded { warnings, ..load(Source::Data(config), &[])? })
}

fn put_lists(value: &mut Value, lists: &BTreeMap<u64, Value>) {
    if let Some(list) = value["python_use"].as_u64().and_then(|it| lists.get(&it)) {
        *value = list.clone();
    } else if let Value::Object(table) = value {
        table.values_mut().for_each(|inner| put_lists(inner, lists));
    } else if let Value::Array(items) = value {
        items.iter_mut().for_each(|inner| put_lists(inner, lists));
    }
}
