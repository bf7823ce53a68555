//! Links that have a rate or a latency of their own.

use rustc_hash::FxHashMap;

use crate::ids::{LinkClass, LinkKind, Port};
use crate::network::PortClasses;
use crate::settings::ConfigError;
use crate::topology::{Cable, Peer, Topology};

/// A port's link, in nanoseconds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Times {
    pub(super) kind: LinkKind,
    pub(super) period: f64,
    /// Of what the port sends.
    pub(super) latency: f64,
    /// Of what it receives, and so of the credits that it returns.
    pub(super) latency_back: f64,
}

/// The distinct times of a network's ports.
pub(super) struct Classes {
    /// By class. Each kind's own come first, in the order of the kinds.
    pub(super) times: Vec<Times>,
    pub(super) of_ports: PortClasses,
}

impl Classes {
    /// What a later cable says of a port replaces what an earlier one said. `measure` gives a
    /// cable's period and latency, where it has them.
    pub(super) fn new(
        topology: &dyn Topology,
        usual: Vec<Times>,
        cables: &[((u32, Port), Cable)],
        measure: impl Fn(&Cable) -> Result<[Option<f64>; 2], ConfigError>,
    ) -> Result<Self, ConfigError> {
        let mut ports = std::collections::BTreeMap::new();
        for &(near, ref cable) in cables {
            let peer = topology.peer(near.0, near.1);
            let usual = usual[peer.kind().expect("a cable is plugged in").index()];
            let [period, latency] = measure(cable).map_err(|mut error| {
                let link = topology.link_name(near);
                error.problem = format!("link `{link}`: {}", error.problem);
                error
            })?;
            let times: &mut Times = ports.entry(near).or_insert(usual);
            times.period = period.unwrap_or(times.period);
            times.latency = latency.unwrap_or(times.latency);
            let Times { period, latency, .. } = *times;
            let far = match peer {
                Peer::Switch { switch, port, .. } => (switch, port),
                _ => near,
            };
            let times = ports.entry(far).or_insert(usual);
            (times.period, times.latency_back) = (period, latency);
        }

        let key =
            |it: &Times| (it.kind.0, [it.period, it.latency, it.latency_back].map(f64::to_bits));
        let mut known: FxHashMap<_, _> = usual.iter().map(key).zip(0..).collect();
        let mut classes = Self { times: usual, of_ports: PortClasses::default() };
        for (port, times) in ports {
            let class: usize = *known.entry(key(&times)).or_insert_with(|| {
                classes.times.push(times);
                classes.times.len() - 1
            });
            let class = u16::try_from(class).map_err(|_| {
                let problem = format!("links differ in more than {} ways", u16::MAX);
                ConfigError::new("topology", problem, "round their latencies")
            })?;
            classes.of_ports.0.insert(port, LinkClass(class));
        }
        Ok(classes)
    }
}
