//! Models that call a user's Python function. `flitwise._config.functions` finds it.

mod pattern;
mod program;
mod routing;

use flitwise::ConfigError;
pub use pattern::load_listed;
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
pub use routing::fault_in;

const FUNCTIONS: &str = "flitwise._config.functions";

/// Calls one of the package's helpers. Whatever goes wrong is the fault of the key `function`.
fn ask<'py, T>(
    py: Python<'py>,
    helper: &str,
    arguments: impl PyCallArgs<'py>,
) -> Result<T, ConfigError>
where
    T: for<'a> FromPyObject<'a, 'py, Error = PyErr>,
{
    let answer = py.import(FUNCTIONS).and_then(|it| it.call_method1(helper, arguments)?.extract());
    answer.map_err(|error| {
        let (problem, fix) = explain(py, error);
        ConfigError::new("function", problem, fix)
    })
}

/// An exception as a problem, with its traceback, and a fix.
fn explain(py: Python<'_>, error: PyErr) -> (String, String) {
    let brief = error.to_string();
    let explain = |functions: Bound<PyModule>| {
        functions.call_method1("explain", (error.into_value(py),))?.extract()
    };
    py.import(FUNCTIONS).and_then(explain).unwrap_or((brief, "correct the function".into()))
}
