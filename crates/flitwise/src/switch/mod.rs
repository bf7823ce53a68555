//! Switches. A switch knows its ports, buffers and arbiters, and neither topology nor jobs.

mod buffers;
mod cut_through;
mod damq;
mod gauge;
mod input_queued;
mod layout;
mod minimal_flits;
mod output_queued;
mod output_queues;
mod rosetta;
mod tiled;

use std::sync::Arc;

use flitwise_engine::Ticks;
pub use tiled::stash;

use crate::buffer::{Queue, TrainStore};
use crate::link::{Passage, Switching};
use crate::network::Network;
use crate::settings::{ConfigError, Family, in_range};
use crate::site::Cycle;
pub use crate::site::switch::{Switch, SwitchDesign};
pub use crate::survey::{Cause, Holdup, Outlet, Survey, Wait};
use crate::units::Units;

const MAX_STAGE_CYCLES: u32 = 100_000;

/// The settings of a kind of switch.
pub trait SwitchModel: Send + Sync {
    /// How much faster its core's clock is than the fastest link's.
    fn speedup(&self) -> f64;
    /// The queue, in flits, that its sensor shows under a heavy but even load. By default one
    /// packet crossing, and another waiting for it.
    fn ordinary_queue(&self, units: Units) -> u32 {
        (2 * units.packet_flits).max(16)
    }
    /// What the rest of the network must know of it.
    fn demands(&self) -> Demands {
        Demands::default()
    }
    /// Checks the settings against the network.
    fn design(&self, network: &Network) -> Result<Arc<dyn SwitchDesign>, ConfigError>;
}

/// What a switch asks of the network around it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Demands {
    /// It keeps a copy of each packet from its endpoints, and sends it again if need be.
    pub retransmits: bool,
    /// Links need a second set of VCs, for speculative packets.
    pub speculative_vcs: bool,
    /// It combines the contributions to collectives, which enter the network as control packets.
    pub combines: bool,
    /// Its sensor tells VCs apart, and so must be told those of a hop.
    pub senses_vcs: bool,
    /// It gives a packet one of its route's VCs only together with room for all its flits.
    pub picks_vcs_late: bool,
    /// It gives each traffic class its VCs and its share of a link.
    pub serves_classes: bool,
    /// It [acknowledges](Cycle::acknowledge) packets to their first switch and their source.
    pub acknowledges: bool,
}

impl Family for dyn SwitchModel {
    const NAME: &'static str = "switch";
}

/// The setting `key`, which counts at least the `least` cycles of a switch's clock.
fn core_cycles(key: &str, count: u32, least: u32, network: &Network) -> Result<Ticks, ConfigError> {
    Ok(network.pace.core.period() * in_range(key, count, least, MAX_STAGE_CYCLES)?.into())
}

/// The most VCs on any link.
fn most_vcs(network: &Network) -> usize {
    network.links.iter().map(|link| link.vcs as usize).max().unwrap_or(1)
}

/// Refuses any switching but `packet` for the switch of this `kind`.
fn needs_whole_packets(kind: &str, network: &Network) -> Result<(), ConfigError> {
    if network.pace.switching == Switching::Packet {
        return Ok(());
    }
    let problem = format!("the switch `{kind}` moves whole packets");
    Err(ConfigError::new(".network.switching", problem, "set it to \"packet\""))
}

/// Throws away the next train of a dropped packet. Returns when its flits are gone, and whether
/// they were the packet's last.
fn discard(store: &mut TrainStore, queue: &mut Queue, cycle: &mut Cycle) -> (Passage, bool) {
    let (slot, last) = store.take(queue, u32::MAX, cycle.now);
    let (flits, was_tail) = (store[slot].flits, store[slot].is_tail());
    if store[slot].is_head() {
        store.remove_header(slot);
    }
    store.remove(slot);
    if was_tail {
        cycle.count_discarded();
    }
    (Passage::through_stage(cycle.network.pace.core, cycle.now, flits, last), was_tail)
}
