//! What a site asks of the switch in it. [`switch`](crate::switch) exports it.

use std::sync::Arc;

use flitwise_engine::{Outlook, Ticks, Wheel};

use super::rack::Racked;
use super::{Chassis, Cycle, Scratch, Site};
use crate::buffer::{BufferShape, Credit};
use crate::ids::{LinkKind, Port, VcSet};
use crate::link::{LinkSpec, Passage};
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::protocol::FabricAck;
use crate::survey::{Survey, Wait};
use crate::topology::{Peer, Topology};
use crate::train::Train;
use crate::units::Units;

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

impl dyn SwitchDesign + '_ {
    /// The full packets that fit in a switch's stash. Each lies wholly in one port's part.
    pub(crate) fn stash_places(&self, topology: &dyn Topology, switch: u32, units: &Units) -> u64 {
        let footprint = u64::from(units.packet_flits.next_multiple_of(self.page_flits()));
        let kinds = topology.peers(switch).filter_map(Peer::kind);
        kinds.map(|kind| self.port_memory(kind).1 / footprint).sum()
    }

    /// The buffer that an endpoint feeds, and each traffic class's reserve in it.
    pub(super) fn entrance(&self) -> (BufferShape, &[u32]) {
        (self.input_buffer(LinkKind::ENDPOINT), self.class_reserves(LinkKind::ENDPOINT))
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
