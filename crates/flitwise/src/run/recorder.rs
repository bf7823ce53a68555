//! Handing records of packets on while the run goes, so that memory does not grow with it.

use super::Simulation;
use crate::stats::{Records, Table};

/// Records are handed on in pieces of at least this many.
const PIECE_ROWS: usize = 1 << 17;

pub(super) struct Recorder<'a> {
    records: Records,
    sink: Box<dyn FnMut(&Table) + Send + 'a>,
}

impl<'a> Simulation<'a> {
    /// Keeps the records that the config asks for, and gives them to `sink` as pieces of the tables
    /// `packets` and `paths`. Each table has at least one piece. Call this before advancing.
    pub fn record_to(&mut self, sink: impl FnMut(&Table) + Send + 'a) {
        let run = &self.plan.config().run;
        let records = Records::new(run.keeps_records(), run.paths);
        for local in self.engine.iter_mut().flat_map(|engine| engine.locals_mut()) {
            local.tally.records = records.clone();
        }
        self.recorder = Some(Recorder { records, sink: Box::new(sink) });
    }

    /// Collects the threads' records. Once the run has ended, all that is left is handed on.
    pub(super) fn hand_on_records(&mut self) {
        let Some(Recorder { records, sink }) = &mut self.recorder else { return };
        let locals = self.engine.iter_mut().flat_map(|engine| engine.locals_mut());
        records.gather(locals.map(|local| &mut local.tally.records));
        let rows = if self.ending.is_some() { 0 } else { PIECE_ROWS };
        let jobs: Vec<_> = self.plan.job_names().collect();
        let network = &self.plan.network;
        records.flush(
            rows,
            [&jobs, &network.traffic.names()],
            (&*network.topology, &network.units),
            sink,
        );
        if self.ending.is_some() {
            self.recorder = None;
        }
    }
}
