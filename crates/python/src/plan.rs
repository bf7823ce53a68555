//! Loading, checking and running a config.

use std::path::PathBuf;

use flitwise::engine::Violation;
use flitwise_formats::{Loaded, Source};
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::Value;

use crate::callback::load_listed;
use crate::convert::{abandoned, from_python, refused, to_python};
use crate::monitor::Monitor;
use crate::run::{Tables, run};

/// A config that has passed every check. Overrides are pairs of a dotted key and a value.
#[pyclass(frozen, module = "flitwise._native")]
pub struct Plan(pub Loaded);

impl Plan {
    fn load(source: Source, overrides: &Bound<'_, PyAny>) -> PyResult<Self> {
        let pairs: Vec<(String, Value)> = from_python(overrides)?;
        let load = || Violation::catch(|| load_listed(source, &pairs));
        overrides.py().detach(load).map_err(abandoned)?.map(Self).map_err(refused)
    }
}

#[pymethods]
impl Plan {
    /// Reads a TOML, JSON or BookSim file.
    #[staticmethod]
    fn from_file(path: PathBuf, overrides: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::load(Source::File(path), overrides)
    }

    /// Reads TOML, which errors call `label`.
    #[staticmethod]
    fn from_toml(label: String, toml: String, overrides: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::load(Source::Text { label, toml }, overrides)
    }

    /// Reads plain data.
    #[staticmethod]
    fn from_data(data: &Bound<'_, PyAny>, overrides: &Bound<'_, PyAny>) -> PyResult<Self> {
        Self::load(Source::Data(from_python(data)?), overrides)
    }

    /// The config, with its defaults filled in.
    fn to_toml(&self) -> String {
        flitwise_formats::to_toml(self.0.plan.config())
    }

    /// What is known of the run before it starts.
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let analyse = || Violation::catch(|| self.0.plan.findings());
        let mut findings = py.detach(analyse).map_err(abandoned)?;
        findings.warnings.splice(..0, self.0.warnings.clone());
        to_python(py, &findings)
    }

    /// The findings, with the deadlock analysis and the throughput bound.
    fn check<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut check =
            py.detach(|| Violation::catch(|| self.0.plan.check())).map_err(abandoned)?;
        check.findings.warnings.splice(..0, self.0.warnings.clone());
        to_python(py, &check)
    }

    /// What the reader changed or left out, which the config no longer shows.
    fn reader_warnings(&self) -> Vec<String> {
        self.0.warnings.clone()
    }

    /// The files of traces that the config does not name itself, each after its job's name.
    fn further_files(&self) -> Vec<(&str, PathBuf)> {
        self.0.plan.further_files().map(|(job, path)| (job, path.into())).collect()
    }

    /// Refuses a config that can only be checked.
    pub fn check_runnable(&self) -> PyResult<()> {
        self.0.plan.refusal().map_or(Ok(()), |error| Err(refused(error)))
    }

    /// Whether a run needs a folder for records.
    fn keeps_records(&self) -> bool {
        self.0.plan.config().run.keeps_records()
    }

    /// Simulates without the interpreter lock. Returns the summary, and Parquet by table.
    fn run<'py>(
        &self,
        py: Python<'py>,
        monitor: &Monitor,
        records: Option<PathBuf>,
    ) -> PyResult<(Bound<'py, PyAny>, Tables)> {
        self.check_runnable()?;
        let work = || Violation::catch(|| run(&self.0.plan, &monitor.0, records))?;
        let (mut summary, tables) = py.detach(work).map_err(abandoned)??;
        summary.warnings.splice(..0, self.0.warnings.clone());
        Ok((to_python(py, &summary)?, tables))
    }
}

/// Splits `KEY=VALUE` into the key and the value as plain data.
#[pyfunction]
pub fn parse_override<'py>(text: &Bound<'py, PyString>) -> PyResult<(String, Bound<'py, PyAny>)> {
    let (key, value) =
        flitwise_formats::parse_override(&text.to_string_lossy()).map_err(refused)?;
    Ok((key, to_python(text.py(), &value)?))
}
