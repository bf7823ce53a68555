//! Routing: which ports a packet may take. It knows neither VC numbers nor a switch's inside.

mod booksim;
mod classes;
mod common_ancestor;
mod destination_tag;
mod distance_based;
mod dragonfly;
mod dragonfly_plus;
mod flexible;
mod graph;
mod hops;
mod hyperx;
mod lattice;
mod minimal;
mod nearness;
mod progressive;
mod query;
mod router;
mod script;
mod spread;
mod terrain;
mod traits;
mod ugal;
mod valiant;

use std::hint::select_unpredictable;

pub use classes::VcClasses;
pub(crate) use distance_based::DistanceBased;
pub use graph::RoutingTable;
pub use hops::Hops;
pub use nearness::Nearness;
pub use query::{Position, Query};
pub use router::{Route, Router, Sensor};
pub(crate) use script::Script;
pub use spread::{Choice, Spread};
pub use terrain::Terrain;
pub use traits::{Detours, Outline, Traits};

use crate::ids::{LinkKind, Port};
use crate::network::Network;
use crate::protocol::Protocol;
use crate::settings::{ConfigError, Family};

/// The settings of a kind of routing.
pub trait RoutingModel: Send + Sync {
    /// Checks the settings against the network.
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError>;
}

impl Family for dyn RoutingModel {
    const NAME: &'static str = "routing";
}

/// One hop of a reference path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The kind of its link.
    pub kind: LinkKind,
    /// Steps of one phase can share VCs without a cycle.
    pub phase: u8,
    /// Whether it is only a way out of deadlock, for which one VC is enough.
    pub is_escape: bool,
}

impl Step {
    /// A step that gets its share of spare VCs.
    pub const fn new(kind: LinkKind, phase: u8) -> Self {
        Self { kind, phase, is_escape: false }
    }
}

/// A routing algorithm, shared by all switches.
pub trait Routing: Send + Sync {
    /// The classes of hops, to which VC policies give VCs. A packet goes back to an earlier one only
    /// where that closes no cycle, or has an escape.
    fn reference_path(&self) -> &[Step];

    /// Adds the ways in which a packet may leave its switch.
    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>);

    /// The only candidate that [`route`](Self::route) would add, where that takes neither a draw
    /// nor a queue. A short cut, which a routing need not offer.
    fn sure_hop(&self, _position: &Position) -> Option<Candidate> {
        None
    }

    /// Whether it reads queues, which some switches must do extra work to know.
    fn is_adaptive(&self) -> bool {
        false
    }

    /// Whether lots are drawn among the lightest candidates. Otherwise the first of them wins.
    fn draws_ties(&self) -> bool {
        false
    }

    /// The flits that must fit downstream for a candidate that [needs room](Candidate::needs_room).
    /// With none, a free VC is enough.
    fn room_needed(&self, packet_flits: u16) -> u16 {
        packet_flits
    }

    /// The links between switches that it takes from a switch to an endpoint, if it knows.
    fn hops(&self, _switch: u32, _destination: u32) -> Option<u32> {
        None
    }

    /// Whether it has a way from the query's switch to an endpoint, in the query's era.
    fn reaches(&self, _query: &Query, _destination: u32) -> bool {
        true
    }

    /// The switch by way of which one of its hops leads to the destination, if there is one.
    fn waypoint(&self, _hop: &Candidate) -> Option<u32> {
        None
    }

    /// Its paths, if they take link kinds in an order. It must then tell the `rest` and `escape` of
    /// each candidate, and [fall back](Self::fall_back). Otherwise FlexVC goes by distance.
    fn outline(&self) -> Option<Outline> {
        None
    }

    /// Adds the minimal hops of a packet that gives up its detour.
    fn fall_back(&self, _query: &mut Query, _candidates: &mut Vec<Candidate>) {}

    /// What others may rely on.
    fn traits(&self) -> Traits {
        Traits::default()
    }

    /// How many numbers it keeps in each switch, for protocols to write and it to read.
    fn notes(&self) -> usize {
        0
    }

    /// The protocol that writes those notes, if it has its own.
    fn protocol(&self, _network: &Network) -> Option<Box<dyn Protocol>> {
        None
    }

    /// A risk of these settings that users should know.
    fn warning(&self) -> Option<String> {
        None
    }
}

/// The traits of a routing that tells a switch's endpoints apart only as its `spread` does.
fn by_switch(spread: Option<Spread>) -> Traits {
    Traits { goes_by_switch: !spread.is_some_and(Spread::is_by_destination), ..Traits::default() }
}

/// The traits of a routing that goes by switch, and takes detours hop by hop.
fn wandering() -> Traits {
    Traits { detours: Detours::Unplanned, ..by_switch(None) }
}

/// One way to leave a switch.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The output.
    pub port: Port,
    /// The step of the reference path that this hop is; none if it leads to the destination.
    pub step: Option<u8>,
    /// What to leave in the packet. Few values should be possible, so that analysis can walk them.
    pub state: u32,
    /// The link kinds that the path may still take, starting with this hop's.
    pub rest: Hops,
    /// If `rest` is longer than need be, the link kinds of the shortest way on from where this hop
    /// ends.
    pub escape: Hops,
    /// Whether the packet leaves its minimal path by it, or has a waypoint ahead.
    pub is_detour: bool,
    /// The lowest usable weight wins.
    pub weight: u32,
    /// Usable only while the next switch has room for the whole packet. The packet is routed
    /// again until a candidate is usable and its hop is sure.
    pub needs_room: bool,
}

impl Candidate {
    /// The hop to the destination endpoint.
    #[inline(always)]
    pub fn eject(port: Port) -> Self {
        let (rest, escape, is_detour) = (Hops::NONE, Hops::NONE, false);
        Self { port, step: None, state: 0, rest, escape, is_detour, weight: 0, needs_room: false }
    }

    /// A hop to another switch.
    #[inline(always)]
    pub fn hop(port: Port, step: u8, rest: Hops) -> Self {
        Self { step: Some(step), rest, ..Self::eject(port) }
    }

    /// A hop over a link of `kind`, which says nothing of the links after it.
    #[inline(always)]
    pub fn along(port: Port, step: u8, kind: LinkKind) -> Self {
        Self::hop(port, step, Hops::of(&[kind]))
    }

    /// This hop, or else that through the `exit`, without a branch.
    #[inline(always)]
    fn unless_arrived(self, has_arrived: bool, exit: Port) -> Self {
        Self {
            port: select_unpredictable(has_arrived, exit, self.port),
            step: select_unpredictable(has_arrived, None, self.step),
            state: select_unpredictable(has_arrived, 0, self.state),
            rest: select_unpredictable(has_arrived, Hops::NONE, self.rest),
            ..self
        }
    }

    /// This hop, as a detour.
    #[inline(always)]
    pub fn detour(self) -> Self {
        Self { is_detour: true, ..self }
    }

    /// This hop, with its queue as its weight.
    #[inline(always)]
    pub fn weighed(self, query: &mut Query) -> Self {
        Self { weight: query.queue(&self), ..self }
    }
}
