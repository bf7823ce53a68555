//! Routing: which ports a packet may take. It knows neither VC numbers nor a switch's inside.

mod dimension_order;
mod dragonfly;
mod hops;
mod query;
mod router;
mod script;
mod spread;

use std::any::Any;

pub use hops::Hops;
pub use query::Query;
pub use router::{Route, Router, Sensor};
pub use spread::{Choice, Spread};

use crate::config::{ConfigError, Family};
use crate::ids::{LinkKind, Port};
use crate::topology::Topology;
use crate::units::Units;

/// The settings of a kind of routing.
pub trait RoutingModel: Send + Sync {
    /// Checks the settings against the network.
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError>;
}

impl Family for dyn RoutingModel {
    const NAME: &'static str = "routing";
}

/// What a routing is built for.
pub struct Terrain<'a> {
    /// The wiring.
    pub topology: &'a dyn Topology,
    /// Sizes and times.
    pub units: Units,
    /// The queue, in flits, that this kind of switch shows under a heavy but even load.
    pub ordinary_queue: u32,
}

impl Terrain<'_> {
    /// The topology as the type that a routing is made for, which users know as `family`.
    pub fn expect<T: Topology>(&self, family: &str) -> Result<&T, ConfigError> {
        (self.topology as &dyn Any).downcast_ref().ok_or_else(|| {
            let fix = format!("use \"{}\" on this topology", self.topology.default_routing());
            ConfigError::new("", format!("this routing works only on a {family}"), fix)
        })
    }
}

/// One hop of a reference path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// The kind of its link.
    pub kind: LinkKind,
    /// Steps of one phase can share VCs without a cycle.
    pub phase: u8,
}

/// A routing algorithm, shared by all switches.
pub trait Routing: Send + Sync {
    /// The classes of hops, in an order that no packet goes back in. VC policies give them VCs.
    fn reference_path(&self) -> &[Step];

    /// Adds the ways in which a packet may leave its switch.
    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>);

    /// Whether it reads queues, which some switches must do extra work to know.
    fn is_adaptive(&self) -> bool {
        false
    }

    /// Whether lots are drawn among the lightest candidates. Otherwise the first of them wins.
    fn draws_ties(&self) -> bool {
        false
    }

    /// The links between switches that it takes from a switch to an endpoint, if it knows.
    fn hops(&self, _switch: u32, _destination: u32) -> Option<u32> {
        None
    }

    /// Whether its answers follow from the [`Query`] alone, and every hop that it may ever offer
    /// is offered when no queue, all queues, or all but one are long. Only then is it analysed.
    fn is_walkable(&self) -> bool {
        true
    }

    /// How many numbers it keeps in each switch, for protocols to write and it to read.
    fn notes(&self) -> usize {
        0
    }

    /// A risk of these settings that users should know.
    fn warning(&self) -> Option<String> {
        None
    }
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
    /// For a detour, the link kinds of the shortest way on from where this hop ends.
    pub escape: Hops,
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
        let none = Hops::NONE;
        Self { port, step: None, state: 0, rest: none, escape: none, weight: 0, needs_room: false }
    }

    /// A hop to another switch.
    #[inline(always)]
    pub fn hop(port: Port, step: u8, rest: Hops) -> Self {
        Self { step: Some(step), rest, ..Self::eject(port) }
    }
}
