//! What a config may say.

use std::path::PathBuf;

use flitwise::config::{self, Config, Registration};
use flitwise_formats::Source;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::convert::to_python;

/// Lets configs include the package's examples by name.
#[pyfunction]
pub fn bundle_examples(folder: PathBuf) {
    Source::bundle_examples(folder);
}

/// Every registered model: its family, its kind and the JSON Schema of its settings.
#[pyfunction]
pub fn models(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    to_python(py, &config::models())
}

/// The JSON Schema of the tables that every config has.
#[pyfunction]
pub fn config_schema(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    to_python(py, &Registration::schema_of::<Config>())
}

/// The fix for an unknown name.
#[pyfunction]
pub fn suggest(unknown: &Bound<'_, PyString>, known: Vec<String>) -> String {
    config::suggest(&unknown.to_string_lossy(), known)
}
