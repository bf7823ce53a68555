//! What sites share: their messages, and each thread's state.

use flitwise_engine::Messages;

use crate::arbiter::Request;
use crate::buffer::Credit;
use crate::host::Note;
use crate::packet::Packet;
use crate::protocol::FabricAck;
use crate::routing::Candidate;
use crate::stats::Tally;
use crate::train::Train;

/// What sites send each other.
pub struct Traffic;

impl Messages for Traffic {
    type Forward = Train;
    type Cargo = Packet;
    type Backward = Credit;
    type Signal = Signal;
}

/// What crosses sites without a link.
pub struct Signal(pub(super) Content);

pub(super) enum Content {
    /// The index of a protocol, and what it says.
    Protocol(usize, u64),
    Host(Box<Note>),
    Ack(FabricAck),
}

/// Lists that a switch fills and empties within one cycle. A thread's sites share them, so that
/// they stay in cache.
#[derive(Debug, Default)]
pub struct Scratch {
    /// Requests to the allocator of a crossbar.
    pub crossbar: Vec<Request>,
    /// Requests to the allocator of VCs.
    pub vcs: Vec<Request>,
    /// For an allocator's own use.
    pub table: Vec<[u64; 2]>,
    pub(crate) keys: Vec<u64>,
}

/// What the sites of one thread share.
pub struct Local {
    pub(crate) tally: Tally,
    pub(super) scratch: Scratch,
    pub(super) candidates: Vec<Candidate>,
}

impl Local {
    pub(crate) fn new(tally: Tally) -> Self {
        Self { tally, scratch: Scratch::default(), candidates: Vec::new() }
    }
}
