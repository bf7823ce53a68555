//! From a rank's records to its calls, as they are needed.

use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::program::{Call, Step};

use super::Trace;
use super::clock::Clock;
use super::rank::Rank;
use super::records::Records;

pub struct Replay {
    records: Records,
    rank: Rank,
    clock: Clock,
    has_ended: bool,
}

impl Replay {
    pub fn new(trace: &Arc<Trace>, number: u32) -> Self {
        let (records, rank) =
            (Records::new(&trace.files[number as usize]), Rank::new(trace, number));
        Self { records, rank, clock: Clock::default(), has_ended: false }
    }

    fn read_on(&mut self) -> Result<(), ConfigError> {
        self.has_ended = self.records.record.name == "Finalize" || !self.records.advance()?;
        if !self.has_ended {
            self.clock.follow(&self.records.record);
            self.rank.interpret(&self.records.record).map_err(|it| self.records.refuse(it))?;
        }
        if (self.has_ended || !self.rank.calls.is_empty())
            && let Some(ns) = self.clock.take_ns()
        {
            self.rank.calls.push_front(Call::Block(Step::Compute { ns, cpu: 0 }));
        }
        Ok(())
    }
}

impl Iterator for Replay {
    type Item = Result<Call, ConfigError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.rank.calls.is_empty() && !self.has_ended {
            if let Err(error) = self.read_on() {
                self.has_ended = true;
                return Some(Err(error));
            }
        }
        self.rank.calls.pop_front().map(Ok)
    }
}
