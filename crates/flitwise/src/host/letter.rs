//! What ranks say in a message. A packet has no room for it, so it waits at its destination.

use std::sync::{Mutex, MutexGuard, PoisonError};

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use super::Address;
use crate::ids::TrafficClass;

/// What a message is for. Each key is that of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// Data for a receive, and the send that awaits its acknowledgement.
    Eager {
        acknowledge: Option<u32>,
    },
    /// News for a receive, which is no message.
    Signal,
    /// Asks a receive for leave to send.
    Offer {
        send: u32,
    },
    /// Gives that leave.
    Acceptance {
        send: u32,
        receive: u32,
    },
    /// Data for a receive or a get that is known.
    Data {
        receive: u32,
    },
    Put {
        put: u32,
    },
    Get {
        get: u32,
    },
    Acknowledgement {
        of: u32,
    },
    /// Data of another simulator's. Its tag is its number.
    External,
}

/// What a receive must agree with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Envelope {
    /// Keeps communicators, collectives and iterations apart.
    pub(super) context: u64,
    pub(super) source: u32,
    pub(super) tag: u64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Letter {
    pub(crate) to: Address,
    pub(super) envelope: Envelope,
    pub(super) purpose: Purpose,
    /// Of the data that it carries, offers or asks for.
    pub(super) bytes: u64,
    /// When the step began that it belongs to.
    pub(super) since: Ticks,
    /// Its place among the letters between its two ranks that must match in order.
    pub(super) order: Option<u32>,
    /// Those of the sending and the receiving node.
    pub(super) nics: [u32; 2],
    pub(super) is_collective: bool,
    /// None if it is in its job's.
    pub(crate) class: Option<TrafficClass>,
}

impl Letter {
    /// One that another simulator has a rank send.
    pub(crate) fn external(number: u64, from: u32, to: Address, bytes: u64, since: Ticks) -> Self {
        Self {
            to,
            envelope: Envelope { context: 0, source: from, tag: number },
            purpose: Purpose::External,
            bytes,
            since,
            order: None,
            nics: [0; 2],
            is_collective: false,
            class: None,
        }
    }

    /// The one that goes back the same way.
    pub(super) fn answer(&self, purpose: Purpose) -> Self {
        Self {
            to: Address { rank: self.envelope.source, ..self.to },
            envelope: Envelope { source: self.to.rank, ..self.envelope },
            purpose,
            order: None,
            nics: [self.nics[1], self.nics[0]],
            ..*self
        }
    }

    pub(crate) fn sender(&self) -> Address {
        Address { rank: self.envelope.source, ..self.to }
    }

    /// The bytes that it carries. A handshake carries none, and is not counted as a message.
    pub(crate) fn payload(&self) -> Option<u64> {
        use Purpose::*;
        matches!(self.purpose, Eager { .. } | Data { .. } | Put { .. } | External)
            .then_some(self.bytes)
    }
}

type Mailbox = FxHashMap<(u32, u32), Letter>;

/// Few enough to stay in the cache, and enough that threads seldom meet.
const MAILBOXES: u32 = 64;

/// The letters of a run whose messages are under way, by ranges of the endpoints that will receive them.
/// A letter is left before its message sets off and fetched when that has arrived, so no thread can
/// tell when the other took the lock.
pub(crate) struct Mail {
    boxes: Box<[Mutex<Mailbox>]>,
    endpoints_per_box: u32,
}

impl Mail {
    pub(crate) fn new(endpoints: u32) -> Self {
        let boxes = (0..MAILBOXES).map(|_| Mutex::default()).collect();
        Self { boxes, endpoints_per_box: endpoints.div_ceil(MAILBOXES).max(1) }
    }

    fn open(&self, endpoint: u32) -> MutexGuard<'_, Mailbox> {
        // A panic on another thread ends the run anyway.
        self.boxes[(endpoint / self.endpoints_per_box) as usize]
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn leave(&self, [source, destination]: [u32; 2], number: u32, letter: Letter) {
        self.open(destination).insert((source, number), letter);
    }

    pub(crate) fn fetch(&self, [source, destination]: [u32; 2], number: u32) -> Letter {
        self.open(destination).remove(&(source, number)).expect("a program's message has a letter")
    }
}
