//! Dimension-order routing.

use std::hint::select_unpredictable;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::coordinates::Coordinates;
use super::{LOCAL, Space, classes, round_ring};
use crate::ids::MAX_VCS;
use crate::routing::{
    Candidate, Choice, Hops, Position, Query, Routing, RoutingModel, Spread, Step, Terrain, Traits,
    by_switch,
};
use crate::settings::ConfigError;
use crate::topology::{Gap, Grid, ParkingLot, Topology};

/// On a mesh, torus, HyperX or parking lot: corrects one coordinate after the other, lowest
/// dimension first. On a torus it takes the shorter way round, and tosses a coin if both are equal.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// On a torus, whether packets that cross a ring's dateline have VCs of their own, as by
    /// default. Without that it can deadlock.
    datelines: Option<bool>,
    /// Another way to divide the VCs between packets.
    classes: Option<Classes>,
    /// How a packet chooses among parallel links. By default `spray`.
    choice: Option<Choice>,
    /// With `flow_hash`, the flows of each pair of endpoints. By default 1.
    flows: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Classes {
    /// A packet takes the second class only from a ring's dateline on, as in SuperSim, and not all
    /// the way round, as in BookSim.
    FromDateline,
    /// A ring has a second dateline, opposite the first. Who crosses neither takes either class.
    Balanced,
    /// One for each coordinate that a packet may be bound for in its present dimension.
    Coordinate,
    /// One for each destination, so that none blocks another.
    Destination,
}

crate::register!(dyn RoutingModel, "dimension_order", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let spread = Spread::new(self.choice.unwrap_or(Choice::Spray), self.flows)?;
        let ignored = |key, why| {
            let problem = format!("{why}, so this key would be ignored");
            Err(ConfigError::new(key, problem, "remove it"))
        };
        let has_rings = terrain.topology_as::<Grid>().is_some_and(Grid::wraps);
        match (self.datelines, self.classes) {
            (Some(_), _) if !has_rings => return ignored("datelines", "only a torus has rings"),
            (Some(_), Some(_)) => return ignored("datelines", "`classes` divides the VCs"),
            (_, Some(Classes::Balanced | Classes::FromDateline)) if !has_rings => {
                return ignored("classes", "only a torus has rings");
            }
            _ => {}
        }
        if let Some(lot) = terrain.topology_as::<ParkingLot>() {
            return match self.classes {
                Some(_) => ignored("classes", "a parking lot has one class of VCs"),
                None => Ok(Box::new(AlongChain(lot.clone()))),
            };
        }
        let space = Space::new(terrain)?;
        let datelines = has_rings && self.datelines != Some(false);
        let longest = space.lattice().sides().iter().map(|side| side.value() as u32).max();
        let count = match self.classes {
            None | Some(Classes::Balanced | Classes::FromDateline) => 1 + u32::from(datelines),
            Some(Classes::Coordinate) => longest.unwrap_or(1),
            Some(Classes::Destination) => terrain.topology.endpoints(),
        };
        if count > MAX_VCS {
            let problem = format!("this takes {count} VCs, and a link has at most {MAX_VCS}");
            return Err(ConfigError::new(
                "classes",
                problem,
                "remove it, or use a smaller network",
            ));
        }
        let path = classes(count);
        let general = DimensionOrder { space, path, datelines, classes: self.classes, spread };
        let is_plain = matches!(&general.space, Space::Grid(grid) if grid.is_plain())
            && self.classes.is_none();
        Ok(match is_plain.then(|| Coordinates::new(general.space.lattice())).flatten() {
            Some(coordinates) => Box::new(OnPlainGrid { coordinates, has_rings, general }),
            None => Box::new(general),
        })
    }
}

/// On a torus the state is one more than the first port of the way that the packet came.
struct DimensionOrder {
    space: Space,
    path: Vec<Step>,
    datelines: bool,
    classes: Option<Classes>,
    spread: Spread,
}

impl DimensionOrder {
    /// Whether a packet goes up a ring, and its class, both of which it keeps throughout. `toss`
    /// decides between equal ways.
    #[inline(always)]
    fn on_ring(
        &self,
        at: &Position,
        gap: Gap,
        toss: impl FnOnce() -> Option<bool>,
    ) -> Option<(bool, u8)> {
        let goes_on = continues(at, gap);
        let upwards = select_unpredictable(goes_on, Some(at.state % 2 == 1), round_ring(gap));
        // In either direction one class never crosses the dateline, and the other always does
        // within half a ring; so neither closes a cycle.
        let class = u8::from(self.datelines & (gap.here > gap.there));
        let class = select_unpredictable(goes_on, at.last_step.unwrap_or(0), class);
        Some((upwards.or_else(toss)?, class))
    }
}

/// Whether a packet came along the ring on which its `gap` lies.
#[inline(always)]
fn continues(at: &Position, gap: Gap) -> bool {
    at.last_step.is_some() & (at.state.wrapping_sub(1) as usize / 2 == gap.dimension)
}

/// The class in which a packet enters a ring that has two datelines.
fn balanced_class(query: &mut Query, gap: Gap, upwards: bool) -> u8 {
    let is_low = |coordinate| 2 * coordinate < gap.side;
    if upwards != (gap.there > gap.here) {
        1
    } else if is_low(gap.here) != is_low(gap.there) {
        0
    } else {
        query.random(2) as u8
    }
}

impl Routing for DimensionOrder {
    fn reference_path(&self) -> &[Step] {
        &self.path
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (mut gaps, exit) = self.space.trip(query);
        let Some(gap) = gaps.next() else { return candidates.push(exit) };
        let (upwards, class, state) = if self.space.has_rings() {
            let way = self.on_ring(&query.position(), gap, || Some(query.random(2) == 0));
            let (upwards, class) = way.expect("a coin has been tossed");
            (upwards, class, u32::from(Grid::port(gap.dimension, upwards).0) + 1)
        } else {
            (gap.there > gap.here, 0, 0)
        };
        let class = match self.classes {
            Some(Classes::Balanced) if !continues(&query.position(), gap) => {
                balanced_class(query, gap, upwards)
            }
            None | Some(Classes::Balanced) => class,
            Some(Classes::FromDateline) => {
                let is_past = class == 1 && query.state == state;
                u8::from(is_past || gap.here == if upwards { gap.side - 1 } else { 0 })
            }
            Some(Classes::Coordinate) => gap.there as u8,
            Some(Classes::Destination) => query.destination as u8,
        };
        let bundle = self.space.bundle(query.switch, gap, upwards);
        let share = match bundle.count() {
            1 => 0,
            _ => self.space.lattice().digit_sum(query.destination),
        };
        let hop = |nth| Candidate { state, ..bundle.hop(nth, class) };
        self.spread.offer(query, (bundle.count(), share), hop, candidates);
    }

    fn is_adaptive(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.spread.is_adaptive()
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        Some(self.space.hops(switch, destination))
    }

    fn warning(&self) -> Option<String> {
        let unsafe_rings = self.space.has_rings() && !self.datelines;
        unsafe_rings.then(|| "a torus without datelines can deadlock".to_owned())
    }

    fn traits(&self) -> Traits {
        match self.classes {
            Some(Classes::Destination) => Traits::default(),
            _ => by_switch(Some(self.spread)),
        }
    }
}

/// The common case, without the cost of the others: endpoints are numbered as their switches are,
/// and each way has one port.
struct OnPlainGrid {
    coordinates: Coordinates,
    has_rings: bool,
    general: DimensionOrder,
}

impl OnPlainGrid {
    /// `toss` says whether to go up a ring on which both ways are equal.
    #[inline(always)]
    fn hop(&self, at: &Position, toss: impl FnOnce() -> Option<bool>) -> Option<Candidate> {
        let (gap, has_arrived) = self.coordinates.first_gap(at.switch, at.destination);
        // Without a gap, any ring will do on which the way is up.
        let gap = Gap {
            side: gap.side | (3 * u32::from(has_arrived)),
            there: gap.there | u32::from(has_arrived),
            ..gap
        };
        let (upwards, class) = match self.has_rings {
            true => self.general.on_ring(at, gap, toss)?,
            false => (gap.there > gap.here, 0),
        };
        let port = Grid::port(gap.dimension, upwards);
        let hop = Candidate::hop(port, class, const { Hops::of(&[LOCAL]) });
        Some(Candidate { state: u32::from(port.0) + 1, ..hop }.unless_arrived(has_arrived, port))
    }
}

impl Routing for OnPlainGrid {
    fn reference_path(&self) -> &[Step] {
        self.general.reference_path()
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        candidates.extend(self.hop(&query.position(), || Some(query.random(2) == 0)));
    }

    fn sure_hop(&self, position: &Position) -> Option<Candidate> {
        self.hop(position, || None)
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        self.general.hops(switch, destination)
    }

    fn warning(&self) -> Option<String> {
        self.general.warning()
    }
}

struct AlongChain(ParkingLot);

impl Routing for AlongChain {
    fn reference_path(&self) -> &[Step] {
        &[const { Step::new(ParkingLot::LOCAL, 0) }]
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        candidates.push(match self.0.attachment(query.destination) {
            (goal, exit) if goal == query.switch => Candidate::eject(exit),
            (goal, _) => Candidate::along(self.0.port(goal > query.switch), 0, ParkingLot::LOCAL),
        });
    }

    fn hops(&self, switch: u32, destination: u32) -> Option<u32> {
        Some(self.0.attachment(destination).0.abs_diff(switch))
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
