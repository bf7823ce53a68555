//! A job whose messages are all known beforehand. Readers of lists and matrices lower to it.

use std::sync::Arc;

use super::{Extent, Job, Machine, Message, Source};
use crate::settings::{ConfigError, in_range};

/// One row of a message list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ListedMessage {
    /// When it is ready to be sent.
    pub time_ns: f64,
    /// The sending rank.
    pub source: u32,
    /// The receiving rank.
    pub destination: u32,
    /// Its size.
    pub bytes: u64,
}

/// Collects listed messages, in any order of time, into a job.
#[derive(Debug)]
pub struct MessageList {
    machine: Machine,
    by_rank: Vec<Vec<Message>>,
}

impl MessageList {
    /// A list without messages.
    pub fn new(machine: &Machine) -> Self {
        Self { machine: machine.clone(), by_rank: Vec::new() }
    }

    /// Adds a message. An error's key is the column at fault; the caller knows the row.
    pub fn push(&mut self, row: ListedMessage) -> Result<(), ConfigError> {
        let nodes = self.machine.nodes;
        for (column, rank) in [("source", row.source), ("destination", row.destination)] {
            if rank >= nodes {
                let problem = format!("there is no rank {rank}: the job has {nodes} nodes");
                let fix = format!(
                    "number ranks from 0 to {}, or enlarge the network or the placement",
                    nodes - 1
                );
                return Err(ConfigError::new(column, problem, fix));
            }
        }
        let bytes = in_range("bytes", row.bytes, 0, self.machine.units.largest_message())?;
        let time = self.machine.units.ticks_of_ns(row.time_ns).map_err(|e| e.within("time_ns"))?;
        let ranks = row.source.max(row.destination) as usize + 1;
        if self.by_rank.len() < ranks {
            self.by_rank.resize(ranks, Vec::new());
        }
        self.by_rank[row.source as usize].push(Message {
            time,
            destination: row.destination,
            bytes,
        });
        Ok(())
    }

    /// The job. A rank sends messages of equal time in the order listed, and uses its NICs in turn.
    pub fn into_job(self) -> Box<dyn Job> {
        let by_time = |mut messages: Vec<Message>| {
            messages.sort_by_key(|message| message.time);
            messages.into()
        };
        let by_rank = self.by_rank.into_iter().map(by_time).collect();
        Box::new(Listed { by_rank, nics: self.machine.nics as usize })
    }
}

struct Listed {
    by_rank: Vec<Arc<[Message]>>,
    nics: usize,
}

impl Job for Listed {
    fn ranks(&self) -> u32 {
        self.by_rank.len() as u32
    }

    fn extent(&self) -> Extent {
        Extent::Finite { messages: self.by_rank.iter().map(|list| list.len() as u64).sum() }
    }

    fn source(&self, rank: u32, nic: u32) -> Option<Box<dyn Source>> {
        let list = self.by_rank[rank as usize].clone();
        let indices = (nic as usize..list.len()).step_by(self.nics);
        Some(Box::new(indices.map(move |index| list[index])))
    }
}
