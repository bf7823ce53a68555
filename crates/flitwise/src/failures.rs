//! Links and switches that fail, and what the switches know of it.
//!
//! A failed link still carries flits and credits, so that every counter stays right; a packet whose
//! head reaches its end is thrown away there.

use std::collections::BTreeSet;
use std::sync::Arc;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ids::Port;
use crate::link::LinkSpec;
use crate::settings::{ConfigError, PerLink, Time, in_range};
use crate::topology::{Damaged, Directory, LinkName, Name, Topology, UNREACHED};
use crate::units::Units;

const USUAL_LANES: u32 = 4;
const MOST_LANES: u32 = 64;

/// A link or a switch that fails for good, or some lanes of a link.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FailureConfig {
    /// The link: `"SWITCH:PORT"`, `"endpoint NAME"`, or `[SWITCH, SWITCH]` for all between the two.
    pub link: Option<LinkName>,
    /// The switch, in place of a link.
    pub switch: Option<Name>,
    /// The lanes that go on working. The link is then slower, and loses nothing. By default none.
    pub lanes_left: Option<u32>,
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

/// From when a port's link has only so many lanes left, and how many it had.
#[derive(Clone, Copy)]
struct Narrowing {
    from: Ticks,
    left: u32,
    lanes: u32,
}

#[derive(Default)]
pub(crate) struct Failures {
    narrowings: FxHashMap<(u32, Port), Vec<Narrowing>>,
    outages: FxHashMap<(u32, Port), Outage>,
    /// When each era but the first begins.
    changes: Vec<Ticks>,
}

impl Failures {
    /// Errors are placed within `network`.
    pub(crate) fn new(
        configs: &[FailureConfig],
        lanes: Option<&PerLink<u32>>,
        topology: &dyn Topology,
        units: &Units,
    ) -> Result<Self, ConfigError> {
        let (mut failures, kinds) = (Self::default(), topology.link_kinds());
        let lanes = PerLink::resolve(lanes, "links.lanes", kinds, |&lanes| {
            in_range("", lanes, 1, MOST_LANES)
        })?;
        if configs.is_empty() {
            return Ok(failures);
        }
        let directory = Directory::new(topology);
        for (index, config) in configs.iter().enumerate() {
            let added = failures.add(config, (topology, &directory), &lanes, units);
            added.map_err(|error| error.within(&format!("failures[{index}]")))?;
        }
        let changes: BTreeSet<_> = failures.outages.values().map(|it| it.known_from).collect();
        Ok(Self { changes: changes.into_iter().collect(), ..failures })
    }

    fn add(
        &mut self,
        config: &FailureConfig,
        (topology, directory): (&dyn Topology, &Directory),
        lanes: &[Option<u32>],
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
            time.as_ref().map_or(Ok(Ticks::ZERO), |time| units.time(key, time))
        };
        let from = ticks("at", &config.at)?;
        if let Some(left) = config.lanes_left {
            if config.detect_after.is_some() {
                let problem =
                    "a link with lanes left changes no route, so this key would be ignored";
                return Err(ConfigError::new("detect_after", problem, "remove it"));
            }
            for end @ (switch, port) in ends {
                let kind = topology.peer(switch, port).kind().unwrap_or_default();
                let lanes = lanes[kind.index()].unwrap_or(USUAL_LANES);
                if !(1..lanes).contains(&left) {
                    let problem = format!("{left} is out of range for a link of {lanes} lane(s)");
                    let fix =
                        "leave it at least one lane and not all, or remove this key to fail it";
                    return Err(ConfigError::new("lanes_left", problem, fix));
                }
                self.narrowings.entry(end).or_default().push(Narrowing { from, left, lanes });
            }
            return Ok(());
        }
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
            || self.narrowings.values().flatten().any(|narrowing| narrowing.from > time)
    }

    /// When all that has failed by a `time` is known.
    pub(crate) fn all_known(&self, time: Ticks) -> Ticks {
        let begun = self.outages.values().filter(|outage| outage.from <= time);
        begun.map(|outage| outage.known_from).fold(time, Ticks::max)
    }

    /// Whether any link fails altogether.
    pub(crate) fn cut_links(&self) -> bool {
        !self.outages.is_empty()
    }

    /// Whether any link loses lanes.
    pub(crate) fn narrow_links(&self) -> bool {
        !self.narrowings.is_empty()
    }

    /// How much longer than with all its lanes a port's `link` takes for `flits` at a `time`.
    #[inline]
    pub(crate) fn slowdown(
        &self,
        end: (u32, Port),
        time: Ticks,
        flits: u16,
        link: &LinkSpec,
    ) -> Ticks {
        let begun = self.narrowings.get(&end).into_iter().flatten().filter(|it| it.from <= time);
        begun.min_by_key(|it| it.left).map_or(Ticks::ZERO, |Narrowing { left, lanes, .. }| {
            link.clock.period() * (u32::from(flits) * (lanes - left)).div_ceil(*left).into()
        })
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
