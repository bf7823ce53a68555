//! A run that its caller advances, and sends messages in.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flitwise::Simulation;
use flitwise::engine::Violation;
use pyo3::prelude::*;

use crate::convert::{abandoned, refused, to_python};
use crate::monitor::Monitor;
use crate::plan::Plan;
use crate::run::{Tables, conclude};

self_cell::self_cell!(
    struct Run {
        owner: (Py<Plan>, Py<Monitor>),
        #[not_covariant]
        dependent: Simulation,
    }
);

/// A delivery's number, source, destination and bytes, and when it was sent and arrived.
type Delivery = (u64, u32, u32, u64, f64, f64);

/// A run of a plan that has an `external` job.
#[pyclass(frozen, module = "flitwise._native")]
pub struct Embedded(Mutex<Run>);

impl Embedded {
    fn lock(&self) -> MutexGuard<'_, Run> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Works without the interpreter lock, which a routing in Python needs.
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Simulation) -> T + Send,
    ) -> PyResult<T> {
        py.detach(|| Violation::catch(|| self.lock().with_dependent_mut(|_, it| work(it))))
            .map_err(abandoned)
    }
}

#[pymethods]
impl Embedded {
    #[new]
    fn new(py: Python, plan: Py<Plan>, monitor: Py<Monitor>) -> PyResult<Self> {
        plan.get().check_runnable()?;
        let build = || {
            Run::try_new((plan, monitor), |it| Simulation::new(&it.0.get().0.plan, &it.1.get().0))
        };
        py.detach(build).map(|run| Self(Mutex::new(run))).map_err(abandoned)
    }

    /// The present time, and that of the next event.
    fn times(&self, py: Python) -> PyResult<(f64, Option<f64>)> {
        self.with(py, |it| (it.now_ns(), it.next_event_ns()))
    }

    /// Returns the message's number.
    fn send(
        &self,
        py: Python,
        source: u32,
        destination: u32,
        bytes: u64,
        time_ns: Option<f64>,
    ) -> PyResult<u64> {
        self.with(py, |it| it.send(source, destination, bytes, time_ns))?.map_err(refused)
    }

    /// Simulates all that comes before a time.
    fn advance(&self, py: Python, until_ns: f64) -> PyResult<()> {
        self.with(py, |it| it.advance(until_ns))?.map(drop).map_err(abandoned)
    }

    /// Advances to just after the next event.
    fn step(&self, py: Python) -> PyResult<()> {
        self.with(py, |it| it.step())?.map(drop).map_err(abandoned)
    }

    /// Those that have not been collected.
    fn deliveries(&self, py: Python) -> PyResult<Vec<Delivery>> {
        let all = self.with(py, |it| it.deliveries())?.into_iter();
        Ok(all
            .map(|it| (it.number, it.source, it.destination, it.bytes, it.sent_ns, it.arrived_ns))
            .collect())
    }

    /// The summary so far, and Parquet by table.
    fn conclude<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, Tables)> {
        let (summary, tables) = self.with(py, |it| conclude(it))?;
        Ok((to_python(py, &summary)?, tables))
    }
}
