//! Links and switches that fail, and what the switches know of it.
//!
//! A failed link still carries flits and credits, so that every counter stays right; a packet whose
//! head reaches its end is thrown away there.

use std::collections::BTreeSet;
use std::sync::Arc;

use flitwise_engine::Ticks;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{ConfigError, Time};
use crate::ids::Port;
use crate::topology::{Directory, FarthestPair, LinkName, Name, Peer, Topology, UNREACHED};
use crate::units::Units;

/// A link or a switch that fails for good.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureConfig {
    /// The link: `"SWITCH:PORT"`, `"endpoint NAME"`, or `[SWITCH, SWITCH]` for all between the two.
    pub link: Option<LinkName>,
    /// The switch, in place of a link.
    pub switch: Option<Name>,
    /// When it fails. By default, before the run.
    pub at: Option<Time>,
    /// How much later all switches take new routes. Until then packets are lost. By default at once.
    pub detect_after: Option<Time>,
}

/// When a port's link fails, and when that is known.
#[derive(Clone, Copy)]
struct Outage {
    from: Ticks,
    known_from: Ticks,
}

#[derive(Default)]
pub(crate) struct Failures {
    outages: FxHashMap<(u32, Port), Outage>,
    /// When each era but the first begins.
    changes: Vec<Ticks>,
}

impl Failures {
    /// Errors are placed within `network`.
    pub(crate) fn new(
        configs: &[FailureConfig],
        topology: &dyn Topology,
        units: &Units,
    ) -> Result<Self, ConfigError> {
        let mut failures = Self::default();
        if configs.is_empty() {
            return Ok(failures);
        }
        let directory = Directory::new(topology);
        for (index, config) in configs.iter().enumerate() {
            let added = failures.add(config, topology, &directory, units);
            added.map_err(|error| error.within(&format!("failures[{index}]")))?;
        }
        let changes: BTreeSet<_> = failures.outages.values().map(|it| it.known_from).collect();
        Ok(Self { changes: changes.into_iter().collect(), ..failures })
    }

    fn add(
        &mut self,
        config: &FailureConfig,
        topology: &dyn Topology,
        directory: &Directory,
        units: &Units,
    ) -> Result<(), ConfigError> {
        let ends = match (&config.link, &config.switch) {
            (Some(link), None) => {
                directory.link_ends(link).map_err(|error| error.within("link"))?
            }
            (None, Some(name)) => {
                let switch = directory.switch(name).map_err(|error| error.within("switch"))?;
                let ports = (0..topology.radix()).map(|port| (switch, Port(port as u16)));
                ports.flat_map(|end| topology.link_ends(end)).collect()
            }
            _ => {
                let problem = "a failure needs either a `link` or a `switch`";
                return Err(ConfigError::new("", problem, "give one, and list others apart"));
            }
        };
        let ticks = |key, time: &Option<Time>| {
            time.as_ref()
                .map_or(Ok(Ticks::ZERO), |time| units.ticks(time).map_err(|e| e.within(key)))
        };
        let from = ticks("at", &config.at)?;
        let known_from = from + ticks("detect_after", &config.detect_after)?;
        for end in ends {
            let outage = self.outages.entry(end).or_insert(Outage { from, known_from });
            *outage = Outage {
                from: outage.from.min(from),
                known_from: outage.known_from.min(known_from),
            };
        }
        Ok(())
    }

    /// How many changes the switches know of at a time.
    #[inline(always)]
    pub(crate) fn era(&self, now: Ticks) -> usize {
        self.changes.partition_point(|&change| change <= now)
    }

    /// Whether packets can meet a failed link.
    pub(crate) fn lose_packets(&self) -> bool {
        self.changes.last().is_some_and(|&change| change > Ticks::ZERO)
    }

    /// Whether some link still works at `time` that is to fail.
    pub(crate) fn outlast(&self, time: Ticks) -> bool {
        self.outages.values().any(|outage| outage.from > time)
    }

    #[inline]
    pub(crate) fn is_down(&self, end: (u32, Port), time: Ticks) -> bool {
        self.outages.get(&end).is_some_and(|outage| outage.from <= time)
    }

    /// The wiring in each era.
    pub(crate) fn eras(&self, whole: &Arc<dyn Topology>) -> Vec<Arc<dyn Topology>> {
        let damaged = self.changes.iter().map(|&time| Arc::new(self.known_at(whole, time)) as _);
        [whole.clone()].into_iter().chain(damaged).collect()
    }

    fn known_at(&self, whole: &Arc<dyn Topology>, time: Ticks) -> Damaged {
        let known = self.outages.iter().filter(|(_, outage)| outage.known_from <= time);
        Damaged { whole: whole.clone(), failed: known.map(|(&end, _)| end).collect() }
    }

    /// By endpoint, the part of the network that it belongs to once the failures known at `time`
    /// have happened; none if its own link has failed. Empty if nothing has failed.
    pub(crate) fn islands(&self, whole: &Arc<dyn Topology>, time: Ticks) -> Vec<Option<u32>> {
        if self.era(time) == 0 {
            return Vec::new();
        }
        let damaged = self.known_at(whole, time);
        let mut islands = vec![None; whole.switches() as usize];
        let island_of = |endpoint| {
            let end @ (switch, _) = whole.attachment(endpoint);
            if !damaged.failed.contains(&end) && islands[switch as usize].is_none() {
                let distances = (&damaged as &dyn Topology).distances([switch]);
                let reached = islands.iter_mut().zip(distances).filter(|it| it.1 != UNREACHED);
                reached.for_each(|(island, _)| *island = Some(switch));
            }
            islands[switch as usize].filter(|_| !damaged.failed.contains(&end))
        };
        (0..whole.endpoints()).map(island_of).collect()
    }
}

/// A topology whose failed links are unwired.
struct Damaged {
    whole: Arc<dyn Topology>,
    failed: FxHashSet<(u32, Port)>,
}

impl Topology for Damaged {
    fn switches(&self) -> u32 {
        self.whole.switches()
    }

    fn endpoints(&self) -> u32 {
        self.whole.endpoints()
    }

    fn radix(&self) -> u32 {
        self.whole.radix()
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        self.whole.link_kinds()
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        if self.failed.contains(&(switch, port)) {
            Peer::Unwired
        } else {
            self.whole.peer(switch, port)
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        self.whole.farthest_pair()
    }

    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        self.whole.attachment(endpoint)
    }

    fn default_routing(&self) -> &'static str {
        "shortest_path"
    }
}
