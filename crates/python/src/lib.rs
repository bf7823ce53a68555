//! The Python binding. It converts, and lets three models call back into Python.
//!
//! Models register at link time, so a crate with models of its own builds its own extension
//! module, with [`plugin!`].

mod callback;
mod catalogue;
mod convert;
mod embedded;
mod monitor;
mod plan;
mod run;
mod source;

#[doc(hidden)]
pub use pyo3;
use pyo3::prelude::*;

/// Makes a crate's library, which has this name, an engine with the crate's models in it. The
/// package `flitwise` uses it in place of its own if an entry point in the group
/// `flitwise.plugins` names it.
#[macro_export]
macro_rules! plugin {
    ($name:ident) => {
        #[$crate::pyo3::pymodule(crate = "flitwise_python::pyo3")]
        fn $name(
            module: &$crate::pyo3::Bound<'_, $crate::pyo3::types::PyModule>,
        ) -> $crate::pyo3::PyResult<()> {
            $crate::fill_module(module)
        }
    };
}

/// Adds everything that the package `flitwise` expects of its extension module.
pub fn fill_module(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<embedded::Embedded>()?;
    module.add_class::<monitor::Monitor>()?;
    module.add_class::<plan::Plan>()?;
    module.add_function(wrap_pyfunction!(plan::parse_override, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::bundle_examples, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::models, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::config_schema, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::suggest, module)?)?;
    module.add_function(wrap_pyfunction!(catalogue::unit, module)?)?;
    module.add_function(wrap_pyfunction!(source::source, module)?)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    fill_module(module)
}
