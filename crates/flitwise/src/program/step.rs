//! The things that a rank does.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::Collective;
use crate::ids::TrafficClass;

/// In a receive, stands for every rank.
pub const ANY_SOURCE: u32 = u32::MAX;
/// In a receive, stands for every tag.
pub const ANY_TAG: u64 = u64::MAX;

/// One thing that a rank does.
#[derive(Clone, Debug)]
pub enum Step {
    /// Occupies one of the rank's processors.
    Compute {
        /// For how long.
        ns: f64,
        /// Which one.
        cpu: u16,
    },
    /// Lets so many nanoseconds pass. It is no computation, and is not scaled as that is.
    Pause(f64),
    /// Sends a message that a receive must match.
    Send(Transfer, Mode),
    /// Ends when the first message that it matches has arrived. Its size is the sender's to say.
    Receive(Transfer),
    /// Writes to another rank's memory, and ends when that is acknowledged.
    Put(Transfer),
    /// Reads another rank's memory, and ends when the data is here.
    Get(Transfer),
    /// Ends when none of the rank's puts and gets is under way.
    Flush,
    /// The rank's part in a collective.
    Collective(Arc<Collective>),
}

/// A message, as one of its two ranks sees it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transfer {
    /// The other rank, by its number in the whole job.
    pub peer: u32,
    /// Its size.
    pub bytes: u64,
    /// Its tag.
    pub tag: u64,
    /// Its communicator. Messages match only within one.
    pub context: u32,
    /// The processor that pays its overhead.
    pub cpu: u16,
    /// The NIC that it takes at both ends, modulo their number. By default the job chooses.
    pub nic: Option<u8>,
    /// Its class, and that of its handshakes. By default its job's.
    pub class: Option<TrafficClass>,
}

impl Transfer {
    /// One in communicator 0 and on processor 0.
    pub fn new(peer: u32, bytes: u64, tag: u64) -> Self {
        Self { peer, bytes, tag, ..Self::default() }
    }
}

/// When a send's data leaves, and when the send ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Eager up to the job's limit, and by rendezvous above.
    Standard,
    /// It leaves at once, and ends as its last packet does.
    Eager,
    /// It leaves once its receive has answered an offer, and ends as its last packet does.
    Rendezvous,
    /// It leaves at once, and ends when it is acknowledged.
    Acknowledged,
    /// No message, but news that bypasses the network. It ends at once.
    Signal,
}

impl Step {
    /// Whether it is a send by rendezvous.
    pub(crate) fn awaits_receive(&self, eager_limit: u64) -> bool {
        match *self {
            Self::Send(it, Mode::Standard) => it.bytes > eager_limit,
            Self::Send(_, mode) => mode == Mode::Rendezvous,
            _ => false,
        }
    }

    pub(crate) fn transfer(&self) -> Option<&Transfer> {
        match self {
            Self::Send(it, _) | Self::Receive(it) | Self::Put(it) | Self::Get(it) => Some(it),
            _ => None,
        }
    }
}

impl Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Compute { ns, .. } => write!(out, "a computation of {ns} ns"),
            Self::Pause(ns) => write!(out, "a pause of {ns} ns"),
            Self::Send(Transfer { peer, bytes, tag, .. }, _) => {
                write!(out, "a send of {bytes} B to rank {peer} with tag {tag}")
            }
            Self::Receive(Transfer { peer, tag, .. }) => {
                match peer {
                    ANY_SOURCE => write!(out, "a receive from any rank")?,
                    _ => write!(out, "a receive from rank {peer}")?,
                }
                match tag {
                    ANY_TAG => write!(out, " with any tag"),
                    _ => write!(out, " with tag {tag}"),
                }
            }
            Self::Put(Transfer { peer, bytes, .. }) => {
                write!(out, "a put of {bytes} B to rank {peer}")
            }
            Self::Get(Transfer { peer, bytes, .. }) => {
                write!(out, "a get of {bytes} B from rank {peer}")
            }
            Self::Flush => write!(out, "a flush"),
            Self::Collective(ref it) => {
                write!(out, "{} among {} ranks", it.operation, it.group.size())
            }
        }
    }
}
