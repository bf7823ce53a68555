//! Watching and stopping a run.

use pyo3::prelude::*;

use crate::convert::to_python;

/// Shared between a run and the thread that watches it.
#[pyclass(frozen, module = "flitwise._native")]
pub struct Monitor(pub flitwise::Monitor);

#[pymethods]
impl Monitor {
    #[new]
    fn new() -> Self {
        Self(flitwise::Monitor::default())
    }

    /// Asks the run to end at once, with what it has measured.
    fn stop(&self) {
        self.0.stop();
    }

    /// The run's `phase`, `time_ns` and `fraction` done.
    fn progress<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0.progress())
    }
}
