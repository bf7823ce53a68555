//! Topologies: switches, ports, links and their kinds. A topology knows no buffers or traffic.

mod butterfly;
mod damaged;
mod distances;
mod dragonfly;
mod dragonfly_plus;
mod fat_tree;
mod global_links;
mod grid;
mod group_grid;
mod hyperx;
mod lattice;
mod names;
mod parking_lot;
mod slim_fly;
mod wiring;

use std::any::Any;
use std::sync::Arc;

pub(crate) use butterfly::Butterfly;
pub(crate) use damaged::Damaged;
pub use distances::UNREACHED;
pub use dragonfly::{Dragonfly, Place};
pub use dragonfly_plus::DragonflyPlus;
pub use fat_tree::{Bearing, FatTree};
pub use grid::Grid;
pub use hyperx::HyperX;
pub use lattice::{Gap, Lattice};
pub use names::{Directory, LinkName, Name};
pub(crate) use parking_lot::ParkingLot;
pub use wiring::Wiring;

use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, Family, Rate, Time, in_range};

/// The most endpoints, and the most switches, in a network.
pub const MAX_SIZE: u64 = 1 << 24;

/// The settings of a kind of topology.
pub trait TopologyModel: Send + Sync {
    /// Checks the settings. This must be quick whatever the size: memory is checked afterwards.
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError>;
}

impl Family for dyn TopologyModel {
    const NAME: &'static str = "topology";
}

/// What is at the other end of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    /// Nothing.
    Unwired,
    /// An endpoint.
    Endpoint(u32),
    /// A port of another switch, or another port of this one.
    Switch {
        /// The switch.
        switch: u32,
        /// Its port.
        port: Port,
        /// The kind of the link.
        kind: LinkKind,
    },
}

impl Peer {
    /// The kind of the link, if there is one.
    pub fn kind(self) -> Option<LinkKind> {
        match self {
            Self::Unwired => None,
            Self::Endpoint(_) => Some(LinkKind::ENDPOINT),
            Self::Switch { kind, .. } => Some(kind),
        }
    }
}

/// What sets a link apart from the others of its kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cable {
    /// Its rate, in both directions.
    pub rate: Option<Rate>,
    /// The latency of what one end sends on it. An endpoint's link has it in both directions.
    pub latency: Option<Time>,
}

/// Two endpoints whose minimal route is as long as any.
#[derive(Clone, Copy, Debug)]
pub struct FarthestPair {
    /// The sender.
    pub source: u32,
    /// The receiver.
    pub destination: u32,
    /// Links between switches on that route.
    pub hops: u32,
}

/// A network's wiring. A routing for one family downcasts it to that family's type.
pub trait Topology: Any + Send + Sync {
    /// The number of switches.
    fn switches(&self) -> u32;
    /// The number of endpoints.
    fn endpoints(&self) -> u32;
    /// Ports on each switch, wired or not.
    fn radix(&self) -> u32;
    /// The names of its link kinds, at most 7, starting with `endpoint`.
    fn link_kinds(&self) -> &'static [&'static str];
    /// What a port leads to.
    fn peer(&self, switch: u32, port: Port) -> Peer;
    /// Its diameter, with an example.
    fn farthest_pair(&self) -> FarthestPair;
    /// The switch and port on which an endpoint hangs.
    fn attachment(&self, endpoint: u32) -> (u32, Port);
    /// The kind of the routing to use if the config names none.
    fn default_routing(&self) -> &'static str;
    /// The kinds of the other routings that are made for it.
    fn other_routings(&self) -> &'static [&'static str] {
        &[]
    }
    /// What its size and radix do not tell, such as a taper, as labels and values.
    fn facts(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }
    /// Consecutive endpoints in each group, if it has groups.
    fn group_endpoints(&self) -> Option<u32> {
        None
    }
    /// Whether an endpoint is a further NIC of the host of the one before it.
    fn continues_host(&self, _endpoint: u32) -> bool {
        false
    }
    /// The sides of the grid that its endpoints fill evenly, if they do. The first dimension varies
    /// fastest in their numbers, and those at one point are consecutive.
    fn endpoint_grid(&self) -> Option<Vec<u32>> {
        None
    }
    /// The wired ports whose links have a rate or a latency of their own.
    fn cables(&self) -> Vec<((u32, Port), Cable)> {
        Vec::new()
    }
    /// What configs and messages call a switch. By default, its number.
    fn switch_name(&self, switch: u32) -> String {
        switch.to_string()
    }
    /// What users call a port, such as its number in a real fabric. By default its index.
    fn port_number(&self, _switch: u32, port: Port) -> u32 {
        port.0.into()
    }

    /// What configs and messages call an endpoint. By default, its number.
    fn endpoint_name(&self, endpoint: u32) -> String {
        endpoint.to_string()
    }
    /// Where to draw a switch. By default all lie on a circle.
    fn position(&self, switch: u32) -> [f64; 2] {
        on_circle(switch, self.switches(), 1.0)
    }
}

/// The `nth` of `count` evenly spaced points, clockwise from the top.
fn on_circle(nth: u32, count: u32, radius: f64) -> [f64; 2] {
    let (sine, cosine) = (std::f64::consts::TAU * f64::from(nth) / f64::from(count)).sin_cos();
    [radius * sine, radius * cosine]
}

/// The number of `other` among all but `own`.
#[inline(always)]
fn skipping(own: u32, other: u32) -> u32 {
    other - u32::from(other > own)
}

/// The inverse of [`skipping`].
fn unskipped(own: u32, index: u32) -> u32 {
    index + u32::from(index >= own)
}

/// The product of some counts, or the largest number if it is beyond that.
fn product(counts: &[u32]) -> u64 {
    counts.iter().fold(1, |product, &count| product.saturating_mul(count.into()))
}

/// A setting's values for `count` things that users call `each`, if it has one for all or for each.
fn broadcast<T: Clone>(
    key: &str,
    values: &[T],
    count: usize,
    each: &str,
) -> Result<Vec<T>, ConfigError> {
    match values {
        [value] if count > 0 => Ok(vec![value.clone(); count]),
        _ if values.len() == count => Ok(values.to_vec()),
        _ => Err(ConfigError::new(
            key,
            format!("this needs a value for each {each}: {count}, not {}", values.len()),
            if count == 0 { "remove it" } else { "give one value for all, or list one for each" },
        )),
    }
}

/// As [`broadcast`], for numbers of ports.
fn one_for_each(
    key: &str,
    ports: &[u32],
    count: usize,
    each: &str,
) -> Result<Vec<u32>, ConfigError> {
    let ports = broadcast(key, ports, count, each)?;
    ports.into_iter().map(|ports| in_range(key, ports, 1, MAX_RADIX)).collect()
}

impl dyn Topology {
    /// The peers of a switch, by port.
    pub fn peers(&self, switch: u32) -> impl Iterator<Item = Peer> {
        (0..self.radix()).map(move |port| self.peer(switch, Port(port as u16)))
    }

    /// What configs and messages call the link on a switch's port.
    pub fn link_name(&self, (switch, port): (u32, Port)) -> String {
        format!("{}:{}", self.switch_name(switch), self.port_number(switch, port))
    }

    /// The ports at the ends of a port's link: none, the port alone, or it and another.
    pub(crate) fn link_ends(&self, near: (u32, Port)) -> Vec<(u32, Port)> {
        match self.peer(near.0, near.1) {
            Peer::Unwired => Vec::new(),
            Peer::Endpoint(_) => vec![near],
            Peer::Switch { switch, port, .. } => vec![near, (switch, port)],
        }
    }

    /// Whether the far end of a port names that port in return.
    pub(crate) fn is_mutual(&self, switch: u32, port: Port) -> bool {
        match self.peer(switch, port) {
            Peer::Unwired => true,
            Peer::Endpoint(endpoint) => self.attachment(endpoint) == (switch, port),
            Peer::Switch { switch: far, port: far_port, kind } => {
                (far, far_port) != (switch, port)
                    && self.peer(far, far_port) == Peer::Switch { switch, port, kind }
            }
        }
    }
}

/// Refuses a shape that has too many ports, switches or endpoints.
pub fn check_size(radix: u64, switches: u64, endpoints: u64) -> Result<(), ConfigError> {
    let counts = [
        ("ports on a switch", radix, MAX_RADIX.into()),
        ("switches", switches, MAX_SIZE),
        ("endpoints", endpoints, MAX_SIZE),
    ];
    match counts.into_iter().find(|&(_, count, limit)| count > limit) {
        Some((what, count, limit)) => Err(ConfigError::new(
            "",
            format!("this shape has {count} {what}, which is beyond the limit and any memory"),
            format!("choose a shape with at most {limit}"),
        )),
        None => Ok(()),
    }
}
