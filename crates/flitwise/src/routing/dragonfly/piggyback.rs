//! Piggyback routing (Jiang, Kim and Dally, ISCA 2009).

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::news::{Board, News};
use super::{TRAITS, Trip, Ugal};
use crate::network::Network;
use crate::packet::Flags;
use crate::protocol::Protocol;
use crate::routing::{Candidate, Outline, Query, Routing, RoutingModel, Step, Terrain, Traits};
use crate::settings::{ConfigError, Size, Time, in_range};

/// On a dragonfly: as `ugal`, but a packet also detours if its minimal global link is saturated.
/// Each switch tells its group which of its own are. The switch's `sensor` decides what counts.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// A global link is saturated if its queue exceeds the mean of its switch's, times this, by more
    /// than the `threshold`.
    factor: f64,
    /// That margin, and the one by which a detour must win at the first switch. The default depends
    /// on the switch.
    threshold: Option<Size>,
    /// How often a switch looks at its global links. By default once in the time of a packet.
    interval: Option<Time>,
    /// The time that its news takes beyond that of a local link.
    delay: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self { factor: 1.5, threshold: None, interval: None, delay: Time::literal("0 cycles") }
    }
}

crate::register!(dyn RoutingModel, "piggyback", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let (units, threshold) = (terrain.units, terrain.threshold(self.threshold.as_ref())?);
        let ugal = Ugal::new(terrain, threshold)?;
        let interval = self.interval.as_ref().map(|time| units.duration("interval", time));
        Ok(Box::new(Piggyback {
            board: Board::new(&ugal.valiant.paths.topology),
            ugal,
            factor: in_range("factor", self.factor, 0.0, 1000.0)?,
            threshold,
            interval: interval.unwrap_or(Ok(units.cycle * units.packet_flits.into()))?,
            delay: units.time("delay", &self.delay)?,
        }))
    }
}

struct Piggyback {
    ugal: Ugal,
    board: Board,
    factor: f64,
    threshold: u32,
    interval: Ticks,
    delay: Ticks,
}

impl Piggyback {
    /// Whether the switch has heard that every global link is saturated to which a hop may lead.
    #[inline]
    fn is_saturated(&self, query: &Query, Trip { here, goal, .. }: Trip, hop: &Candidate) -> bool {
        let (paths, is_reply) = (&self.ugal.valiant.paths, query.packet.flags.has(Flags::REPLY));
        if paths.topology.is_global(hop.port) {
            return self.board.shows(query.notes, (here.member, hop.port), is_reply);
        }
        let gateway = paths.topology.local_neighbour(here.member, hop.port);
        let mut links = paths.gateways(here, goal).iter().filter(|link| link.0 == gateway);
        links.all(|&link| self.board.shows(query.notes, link, is_reply))
    }
}

impl Routing for Piggyback {
    fn reference_path(&self) -> &[Step] {
        self.ugal.reference_path()
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (valiant, known) = (&self.ugal.valiant, candidates.len());
        self.ugal.route(query, candidates);
        if query.last_step.is_some() {
            return;
        }
        let trip = valiant.paths.trip(query);
        if trip.here.group != trip.goal.group && self.is_saturated(query, trip, &candidates[known])
        {
            candidates[known].weight = u32::MAX;
            if candidates.len() == known + 1 {
                candidates.push(valiant.start(query, trip));
            }
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn outline(&self) -> Option<Outline> {
        self.ugal.outline()
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        self.ugal.fall_back(query, candidates);
    }

    fn traits(&self) -> Traits {
        TRAITS
    }

    fn notes(&self) -> usize {
        self.board.notes()
    }

    fn protocol(&self, network: &Network) -> Option<Box<dyn Protocol>> {
        let &Self { board, factor, threshold, interval, delay, .. } = self;
        let topology = self.ugal.valiant.paths.topology.clone();
        let views = News::views(network);
        Some(Box::new(News { topology, board, views, factor, threshold, interval, delay }))
    }
}
