//! What the software between a program and its NIC costs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The software between a program and its NIC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SoftwareStack {
    /// None: messages cost only the network's time.
    None,
    /// The NIC's own interface, without copies.
    Verbs,
    /// libfabric over verbs, which copies eager messages in segments.
    Libfabric,
    /// MPI over libfabric.
    Mpi,
    /// Datagram sockets, through the kernel.
    Udp,
    /// Stream sockets, through the kernel.
    Tcp,
}

/// Times in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Costs {
    /// The processor's, at each end of a message.
    pub(crate) overhead: f64,
    /// In the two hosts' buses and NICs, for a message or a handshake.
    pub(crate) latency: f64,
    /// For the copies of a byte at both ends. Beyond a `segment`, they overlap the transfer.
    per_byte: f64,
    segment: u64,
    pub(crate) eager_limit: Option<u64>,
}

impl SoftwareStack {
    pub(crate) fn costs(self) -> Costs {
        let (overhead, latency, per_byte, segment, eager_limit) = match self {
            Self::None => (0.0, 0.0, 0.0, 0, None),
            Self::Verbs => (50.0, 1050.0, 0.0, 0, Some(u64::MAX)),
            Self::Libfabric => (130.0, 1100.0, 0.4, 16 << 10, Some(128 << 10)),
            Self::Mpi => (160.0, 1100.0, 0.4, 16 << 10, Some(128 << 10)),
            Self::Udp => (1500.0, 3000.0, 0.4, u64::MAX, Some(u64::MAX)),
            Self::Tcp => (2500.0, 4000.0, 0.5, u64::MAX, Some(u64::MAX)),
        };
        Costs { overhead, latency, per_byte, segment, eager_limit }
    }
}

impl Costs {
    /// What the copies of an eager message add to its latency.
    #[inline]
    pub(crate) fn copying(&self, bytes: u64) -> f64 {
        bytes.min(self.segment) as f64 * self.per_byte
    }
}
