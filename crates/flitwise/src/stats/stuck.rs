//! Naming the flow or the ranks that keep a run from finishing.

use flitwise_engine::Ticks;
use serde::Serialize;

use crate::packet::Packet;

/// Why a packet will never arrive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Setback {
    Drop,
    Retries,
    LinkRetries,
}

/// A packet that will never arrive. The earliest is the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Casualty {
    pub(crate) time: Ticks,
    pub(crate) flow: (u32, u32),
    pub(crate) job: u8,
    pub(crate) setback: Setback,
}

impl Casualty {
    pub(super) fn new(packet: &Packet, time: Ticks, setback: Setback) -> Self {
        Self { time, flow: packet.flow(), job: packet.job, setback }
    }
}

/// The first flow that has lost a packet for good, or a program whose ranks wait for ever.
#[derive(Clone, Debug, Serialize)]
pub struct Stuck {
    /// When that was clear. A link draws all its retries when the packet first sets off.
    pub time_ns: f64,
    /// The job.
    pub job: String,
    /// The flow's sending endpoint.
    pub source: Option<u32>,
    /// Its receiving endpoint.
    pub destination: Option<u32>,
    /// The first of a program's ranks that have not finished.
    pub ranks: Vec<BlockedRank>,
    /// The same for people, with the cause.
    pub explanation: String,
}

/// A rank that cannot go on.
#[derive(Clone, Debug, Serialize)]
pub struct BlockedRank {
    /// Its number.
    pub rank: u32,
    /// The steps that it awaits.
    pub waits_for: String,
}
