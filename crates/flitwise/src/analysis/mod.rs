//! What can be said of a network without running it, or once it has stopped.

mod channel_loads;
mod deadlock;
mod dependencies;
mod idle_buffer;
pub(crate) mod memory;
mod reach;
mod routes;
mod stash_limit;
mod walk;
mod zero_load;

pub use channel_loads::ThroughputBound;
pub use deadlock::Deadlock;
pub use idle_buffer::{IdleBuffer, IdlePorts};
pub(crate) use reach::Reach;
pub(crate) use routes::Routes;
pub use routes::{DeadlockAnalysis, RouteAnalysis, Verdict};
pub use stash_limit::StashLimit;
pub use zero_load::ZeroLoad;
pub(crate) use zero_load::route as idle_path;

use crate::network::Network;
use crate::topology::Peer;

/// The wired ports of all switches, by link kind.
fn ports_by_kind(network: &Network) -> Vec<f64> {
    let (topology, mut ports) = (&network.topology, vec![0.0; network.links.len()]);
    let peers = (0..topology.switches()).flat_map(|switch| topology.peers(switch));
    peers.filter_map(Peer::kind).for_each(|kind| ports[kind.index()] += 1.0);
    ports
}
