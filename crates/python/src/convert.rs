//! Plain data crosses as JSON, and errors as the package's exceptions.

use flitwise::engine::Violation;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::callback;

pyo3::import_exception!(flitwise._errors, ConfigError);

pub fn to_python<'py>(py: Python<'py>, data: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    let text = serde_json::to_string(data).map_err(not_plain)?;
    py.import("json")?.call_method1("loads", (text,))
}

pub fn from_python<T: DeserializeOwned>(data: &Bound<'_, PyAny>) -> PyResult<T> {
    let text: String = data.py().import("json")?.call_method1("dumps", (data,))?.extract()?;
    serde_json::from_str(&text).map_err(not_plain)
}

fn not_plain(error: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("this is not plain data: {error}"))
}

pub fn refused(error: flitwise::ConfigError) -> PyErr {
    ConfigError::new_err((error.file, error.key, error.problem, error.fix))
}

/// An internal error, unless the fault lies in a function of the user's.
pub fn abandoned(violation: Violation) -> PyErr {
    callback::fault_in(&violation)
        .map_or_else(|| PyRuntimeError::new_err(violation.to_string()), refused)
}
