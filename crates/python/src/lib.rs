//! The Python binding. It converts and nothing else.
//!
//! Models register at link time, so a crate with models of its own builds its own extension
//! module, and fills it with [`fill_module`].

mod catalogue;
mod convert;
mod monitor;
mod plan;
mod run;

use pyo3::prelude::*;

/// Adds everything that the package `flitwise` expects of its extension module.
pub fn fill_module(module: &Bound<'_, PyModule>) -> PyResult<()> {
    catalogue::bundle_examples(module.py())?;
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<monitor::Monitor>()?;
    module.add_class::<plan::Plan>()?;
    module.add_function(wrap_pyfunction!(plan::parse_override, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::models, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::config_schema, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::suggest, module)?)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    fill_module(module)
}
