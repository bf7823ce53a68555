//! Jobs: ranks and the messages that they send. A job knows nothing of the network.

mod all_to_all;
mod batch;
mod collective;
mod external;
mod feedback;
mod generated;
mod message_list;
mod placed;
mod placement;
mod program;
mod pulse;
mod request_reply;
mod settings;
mod skeleton;
mod stream;
mod synthetic;

use std::sync::Arc;

pub use feedback::Feedback;
use flitwise_engine::Ticks;
pub use message_list::{ListedMessage, MessageList};
pub(crate) use placed::{Delayed, Placed, Scope};
pub use placement::PlacementModel;
pub use program::ProgramJob;
use serde_json::{Map, Value};
pub use settings::{JobConfig, JobSettings, Placement, PlacementSettings};

pub use crate::machine::{Machine, Role};
use crate::program::Application;
use crate::settings::{ConfigError, Family, settings_of};

/// The settings of a kind of job.
pub trait JobModel: Send + Sync {
    /// Checks the settings and reads any files.
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError>;

    /// Whether some of its messages are replies, which have VCs of their own.
    fn has_replies(&self) -> bool {
        false
    }
}

impl Family for dyn JobModel {
    const NAME: &'static str = "job";

    fn common_settings() -> Map<String, Value> {
        settings_of::<JobSettings>()
    }

    fn fix_for_foreign(kind: &str) -> Option<&'static str> {
        (kind == "blast").then_some("use `synthetic`, which is what SuperSim calls a blast")
    }
}

/// A job that is ready to run.
pub trait Job: Send + Sync {
    /// The number of ranks.
    fn ranks(&self) -> u32;
    /// Whether and where the job ends.
    fn extent(&self) -> Extent;
    /// The messages that a rank sends through one of its node's NICs, if any.
    fn source(&self, rank: u32, nic: u32) -> Option<Box<dyn Source>>;

    /// The part of a sending rank's traffic that goes to another, if a formula gives it.
    fn share(&self, _source: u32, _destination: u32) -> Option<f64> {
        None
    }

    /// What a rank takes part in.
    fn role(&self, _rank: u32) -> Role {
        Role::BOTH
    }

    /// The time of the run from which an endless job's messages are left out.
    fn stop(&self) -> Ticks {
        Ticks::NEVER
    }

    /// What holds back the messages of its sources and what they cause, if anything does.
    fn feedback(&self) -> Option<&Feedback> {
        None
    }

    /// The program that its ranks run, in place of sources.
    fn application(&self) -> Option<&Arc<Application>> {
        None
    }
}

/// Whether and where a job ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// It sends until its stop or the run's end, and is measured in the run's window.
    Endless {
        /// The offered fraction of each NIC's link rate.
        load: f64,
        /// Flits in a typical message.
        message_flits: u64,
        /// Messages in a typical burst; at least one.
        burst: f64,
    },
    /// It ends with the delivery of its last message, and is measured whole.
    Finite {
        /// How many messages it sends.
        messages: u64,
    },
    /// It ends with its ranks' code, and is measured whole.
    Program,
}

impl Extent {
    /// The load of an endless job.
    pub(crate) fn load(self) -> Option<f64> {
        match self {
            Self::Endless { load, .. } => Some(load),
            Self::Finite { .. } | Self::Program => None,
        }
    }

    /// The messages of a finite job.
    pub(crate) fn messages(self) -> Option<u64> {
        match self {
            Self::Endless { .. } | Self::Program => None,
            Self::Finite { messages } => Some(messages),
        }
    }
}

/// A message as its sender sees it. It arrives at the NIC with the same index as the one it left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Message {
    /// When it is ready to be sent, from the job's start.
    pub time: Ticks,
    /// The receiving rank.
    pub destination: u32,
    /// Its size.
    pub bytes: u64,
}

/// The messages of one NIC, in order of time, made only when they are asked for.
pub trait Source: Iterator<Item = Message> + Send {
    /// A copy that yields the same messages from here on.
    fn fork(&self) -> Box<dyn Source>;
}

impl<T: Iterator<Item = Message> + Clone + Send + 'static> Source for T {
    fn fork(&self) -> Box<dyn Source> {
        Box::new(self.clone())
    }
}
