//! What a config may say.

use std::path::PathBuf;

use flitwise::config::{self, Config, Length, Rate, Registration, Size, SizeUnit, Time, TimeUnit};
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

/// The base unit that a config takes a symbol for a multiple of, and that multiple.
#[pyfunction]
pub fn unit(symbol: &str) -> Option<(&'static str, f64)> {
    let one = format!("1 {symbol}");
    let time = one.parse::<Time>().map(|it| match it.unit {
        TimeUnit::Nanoseconds => ("ns", it.amount),
        TimeUnit::Cycles => ("cycles", it.amount),
    });
    let size = |it: Size| match it.unit {
        SizeUnit::Bytes => ("B", it.amount),
        SizeUnit::Flits => ("flits", it.amount),
        SizeUnit::Packets => ("packets", it.amount),
    };
    time.or_else(|_| one.parse().map(size))
        .or_else(|_| one.parse().map(|it: Rate| ("GB/s", it.amount)))
        .or_else(|_| one.parse().map(|it: Length| ("m", it.amount)))
        .ok()
}
