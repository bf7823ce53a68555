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
mod survey;
mod tiled;

use std::sync::Arc;

use flitwise_engine::{Outlook, Ticks, Wheel};
pub use survey::{Cause, Holdup, Outlet, Survey};
pub use tiled::stash;

use crate::buffer::{BufferShape, Credit, Queue, TrainStore};
use crate::config::{ConfigError, Family, in_range};
use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::link::{LinkSpec, Passage, Switching};
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::protocol::FabricAck;
use crate::site::rack::Racked;
use crate::site::{Chassis, Cycle, Scratch, Site};
use crate::train::Train;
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

/// What all switches of a network have in common.
pub trait SwitchDesign: Send + Sync {
    /// Builds one switch in its chassis.
    fn build(self: Arc<Self>, network: &Arc<Network>, chassis: Chassis) -> Site;
    /// The same switch as it runs in racks, if it has such a form for this network.
    #[doc(hidden)]
    fn racks(self: Arc<Self>, _network: &Network) -> Option<Racked> {
        None
    }
    /// The buffer at the receiving end of a link, in a switch or an endpoint.
    fn input_buffer(&self, kind: LinkKind) -> BufferShape;
    /// By traffic class, the flits of that buffer's shared part that are reserved for it.
    fn class_reserves(&self, _kind: LinkKind) -> &[u32] {
        &[]
    }
    /// The flits that a VC can have under way on a link before it must wait for the far end.
    fn depth(&self, kind: LinkKind) -> u32 {
        self.input_buffer(kind).depth()
    }
    /// Flits of buffer on a port: all of them, and those lent to a pool of the whole switch.
    fn port_memory(&self, kind: LinkKind) -> (u64, u64);
    /// The flits of a page of that pool. A packet takes whole pages.
    fn page_flits(&self) -> u32 {
        1
    }
    /// The closed form of an idle switch: turns the times at which a packet's trains arrive into
    /// those at which they reach the far end of the `output` link.
    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec);
    /// What the switches at a link's two ends add to the round trip of its credits.
    fn credit_turnaround(&self) -> Ticks;
    /// The longest that its delays can keep everything in it from moving.
    fn longest_pause(&self) -> Ticks;
    /// About how many bytes it takes to simulate one empty switch.
    fn state_bytes(&self) -> u64;
    /// About how long it takes to simulate a train's way through one, on the machine of the
    /// benchmarks.
    fn hop_nanoseconds(&self, _network: &Network) -> f64 {
        280.0
    }
    /// The risks of these settings that users should know.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

/// One switch.
///
/// Trains and credits are handed over early, by an amount that depends on the windows; nothing
/// may act on them before their time. Any stage may be run at any time, and must then change
/// nothing unless it was due; a stage that could change something must have been woken.
pub trait Switch: Send {
    /// The network's pace, or a constant equal to it.
    #[inline(always)]
    fn pace(network: &Network) -> Pace
    where
        Self: Sized,
    {
        network.pace
    }
    /// Takes a train that is on its way to the input `train.port`, a head with its header.
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    );
    /// Takes a credit that is on its way to the output `credit.port`.
    fn credit(&mut self, credit: Credit, now: Ticks, network: &Network, wheel: &mut Wheel);
    /// Takes the acknowledgement of a packet that entered the network here.
    fn fabric_ack(&mut self, _ack: &FabricAck) {}
    /// Runs the stages that are due.
    fn run(&mut self, cycle: &mut Cycle, scratch: &mut Scratch);
    /// What its sensor shows a routing of some VCs of a port, before its stages run at `now`.
    fn queue(&mut self, port: Port, vcs: VcSet, now: Ticks, network: &Network) -> u32;
    /// Fetches the state that it is likely to need.
    fn prefetch(&self, _outlook: Outlook) {}
    /// Reports what waits in it. This may settle credits, and must change nothing else.
    fn survey(&mut self, survey: &mut Survey);
    /// What each occupied input VC is waiting for.
    fn waits(&self) -> Vec<Wait>;
    /// Whether it is empty, with every counter back where it began.
    fn is_drained(&self) -> bool;
}

/// An input VC that holds flits, and an output VC that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// Where the flits are.
    pub input: (Port, Vc),
    /// Where they must go.
    pub output: (Port, Vc),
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
