//! Slingshot's adaptive routing (De Sensi et al., SC 2020, section II-C), which Aries's resembles.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{G, L, Paths, TRAITS, Trip};
use crate::ids::Port;
use crate::routing::{
    Candidate, Detours, Hops, Query, Routing, RoutingModel, Step, Terrain, Traits,
};
use crate::settings::{Chosen, ConfigError, Size, in_range, parse};
use crate::topology::{Dragonfly, Peer, Place, Topology};

const MOST_CANDIDATES: u32 = 4;
const MOST_CAUTION: u32 = 1000;

/// On a dragonfly: the first switch draws a few minimal paths and a few detours, and takes the one
/// with the shortest queues, its own and those that it has heard of. It finds ways round failures.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The minimal paths that it draws.
    minimal: u32,
    /// The detours that it draws: through a third group, or if there is none or no need to leave the
    /// group, through another switch. With the minimal paths, at most 4.
    detours: u32,
    /// How many times the queues before the detours count, since each stands for others that the
    /// switch cannot see.
    caution: u32,
    /// What is added to the cost of each detour, in favour of minimal paths. A traffic class may have
    /// its own.
    bias: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self { minimal: 2, detours: 2, caution: 8, bias: Size::literal("2 packets") }
    }
}

crate::register!(dyn RoutingModel, "slingshot", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        let topology: &Dragonfly = terrain.expect("dragonfly")?;
        let minimal = in_range("minimal", self.minimal, 1, MOST_CANDIDATES)?;
        let detours = in_range("detours", self.detours, 0, MOST_CANDIDATES)?;
        if minimal + detours > MOST_CANDIDATES {
            let problem =
                format!("{minimal} minimal + {detours} detours > {MOST_CANDIDATES} candidates");
            return Err(ConfigError::new("", problem, "lower `minimal` or `detours`"));
        }
        let bias = terrain.units.at_least("bias", &self.bias, 0)?;
        let across = vec![L; topology.dimensions()];
        let paths = Paths::on(topology, &[&across[..]; 3].join(&G));
        let mut reference = paths.reference.clone();
        let repair = terrain.has_failures().then(|| {
            let model: Chosen<dyn RoutingModel> =
                parse(serde_json::json!({ "kind": "shortest_path", "choice": "spray" }))?;
            model.build(terrain)
        });
        let (repair, phases) = (repair.transpose()?, reference[reference.len() - 1].phase + 1);
        let later = repair.iter().flat_map(|routing| routing.reference_path());
        reference.extend(later.map(|step| Step { phase: step.phase + phases, ..*step }));
        Ok(Box::new(Slingshot {
            paths,
            reference,
            minimal,
            detours,
            caution: in_range("caution", self.caution, 1, MOST_CAUTION)?,
            bias,
            class_biases: terrain.classes.all().iter().map(|it| it.bias.unwrap_or(bias)).collect(),
            link_cost: terrain.units.packet_flits.div_ceil(terrain.units.frame.bundle),
            eras: terrain.eras.into(),
            repair,
        }))
    }
}

/// Where a packet is heading within its group. It is kept in the packet's state.
#[derive(Clone, Copy)]
enum Plan {
    /// The destination's switch.
    Goal,
    /// A global link, by its place in [`Paths::gateways`].
    Exit(u32),
    /// A member, from where it goes on minimally.
    Via(u32),
}

impl Plan {
    fn of(state: u32) -> Self {
        match state & 3 {
            1 => Self::Exit(state >> 2),
            2 => Self::Via(state >> 2),
            _ => Self::Goal,
        }
    }

    fn state(self) -> u32 {
        match self {
            Self::Goal => 0,
            Self::Exit(link) => link << 2 | 1,
            Self::Via(member) => member << 2 | 2,
        }
    }
}

/// The first hop of a plan, weighed by the queues on it.
#[derive(Clone, Copy)]
struct Way {
    hop: Candidate,
    /// What its links add to that.
    length: u32,
}

impl Way {
    fn cost(self) -> u32 {
        self.hop.weight + self.length
    }

    #[inline(always)]
    fn or_lighter(best: Option<Self>, other: Option<Self>) -> Option<Self> {
        best.filter(|best| other.is_none_or(|other| best.cost() <= other.cost())).or(other)
    }
}

struct Slingshot {
    paths: Paths,
    /// Its own steps, then those of `repair`.
    reference: Vec<Step>,
    minimal: u32,
    detours: u32,
    caution: u32,
    bias: u32,
    class_biases: Box<[u32]>,
    /// What each link of a path adds to its queues: a frame.
    link_cost: u32,
    eras: Box<[Arc<dyn Topology>]>,
    /// Takes over a packet whose way has failed.
    repair: Option<Box<dyn Routing>>,
}

impl Slingshot {
    #[inline(always)]
    fn works(&self, query: &Query, switch: u32, port: Port) -> bool {
        query.era == 0 || self.eras[query.era].peer(switch, port) != Peer::Unwired
    }

    /// The next hop towards another member, by the emptiest of the parallel links.
    #[inline(always)]
    fn towards(&self, query: &mut Query, from: u32, to: u32) -> Option<Candidate> {
        let links = self.paths.topology.local_ports(from, to);
        let (count, start) = (links.len(), query.random(links.len() as u32) as usize);
        let mut best: Option<Candidate> = None;
        for port in links.cycle().skip(start).take(if query.is_analysed() { 1 } else { count }) {
            if self.works(query, query.switch, port) {
                let hop = self.paths.hop(query, port, Hops::of(&[L])).weighed(query);
                best = best.filter(|best| best.weight <= hop.weight).or(Some(hop));
            }
        }
        best
    }

    #[inline(always)]
    fn follow(&self, query: &mut Query, Trip { here, goal, .. }: Trip, plan: Plan) -> Option<Way> {
        let topology = &self.paths.topology;
        // Where the way on is not known yet, each group counts as crossed whole.
        let across = topology.dimensions() as u32;
        let distance = |from, to| topology.local_distance(from, to);
        let (hop, links) = match plan {
            Plan::Goal => {
                (self.towards(query, here.member, goal.member)?, distance(here.member, goal.member))
            }
            Plan::Via(member) => {
                let hop = self.towards(query, here.member, member)?;
                let (onward, links) =
                    match (here.group == goal.group, distance(here.member, member)) {
                        (true, 1) => (topology.local_ports(member, goal.member).next(), 1 + across),
                        (true, links) => (None, links + across),
                        (false, links) => (None, links + across + 1 + across),
                    };
                let onward = onward.map_or(0, |port| query.queue_beyond(&hop, port));
                (Candidate { weight: hop.weight + onward, state: plan.state(), ..hop }, links)
            }
            Plan::Exit(link) => {
                let (member, port) = self.paths.gateways[link as usize];
                if !self.works(query, here.group * topology.members() + member, port) {
                    return None;
                }
                let hop = if member == here.member {
                    self.paths.hop(query, port, Hops::of(&[G])).weighed(query)
                } else {
                    let hop = self.towards(query, here.member, member)?;
                    let is_neighbour = distance(here.member, member) == 1;
                    let onward = if is_neighbour { query.queue_beyond(&hop, port) } else { 0 };
                    Candidate { weight: hop.weight + onward, state: plan.state(), ..hop }
                };
                (hop, distance(here.member, member) + 1 + across)
            }
        };
        Some(Way { hop, length: links * self.link_cost })
    }

    /// The `nth` minimal plan. The first takes a global link of the switch's own, if it has one.
    #[inline(always)]
    fn draw_minimal(
        &self,
        query: &mut Query,
        Trip { here, goal, .. }: Trip,
        nth: u32,
    ) -> Option<Plan> {
        if here.group == goal.group {
            return (nth == 0).then_some(Plan::Goal);
        }
        let gateways = self.paths.gateways(here, goal);
        let own = gateways.partition_point(|it| it.0 < here.member)
            ..gateways.partition_point(|it| it.0 <= here.member);
        let among = if nth == 0 && !own.is_empty() { own } else { 0..gateways.len() };
        let first = Dragonfly::group_index(here.group, goal.group) as usize * gateways.len();
        (nth < gateways.len() as u32)
            .then(|| Plan::Exit((first + among.start) as u32 + query.random(among.len() as u32)))
    }

    #[inline(always)]
    fn draw_detour(&self, query: &mut Query, Trip { here, goal, .. }: Trip) -> Option<Plan> {
        let (topology, parallel) = (&self.paths.topology, self.paths.parallel as u32);
        if here.group != goal.group && topology.groups() > 2 {
            let direct = Dragonfly::group_index(here.group, goal.group) * parallel;
            let link = query.random((topology.groups() - 2) * parallel);
            return Some(Plan::Exit(if link < direct { link } else { link + parallel }));
        }
        let via = Place { member: query.random(topology.members()), ..here };
        (via != here && via != goal).then_some(Plan::Via(via.member))
    }

    /// The lightest of the minimal paths, or else of so many `detours`.
    #[inline(always)]
    fn choose(&self, query: &mut Query, trip: Trip, detours: u32) -> Option<Way> {
        let (mut minimal, mut detours) = (0..self.minimal, detours);
        if query.is_analysed() {
            // Any of them may win, and one at a time is far less to walk.
            (minimal, detours) = match query.random(2 + detours.min(1)) {
                0 => (0..1, 0),
                1 => (self.minimal - 1..self.minimal, 0),
                _ => (0..0, 1),
            };
        }
        let mut direct = None;
        for nth in minimal {
            let plan = self.draw_minimal(query, trip, nth);
            direct = Way::or_lighter(direct, plan.and_then(|it| self.follow(query, trip, it)));
        }
        let bias = self.class_biases.get(query.class().index()).copied().unwrap_or(self.bias);
        if direct.is_some_and(|direct| direct.hop.weight <= bias) {
            return direct;
        }
        let (mut round, mut queues, mut drawn) = (None, 0, 0);
        for _ in 0..detours {
            let way = self.draw_detour(query, trip).and_then(|it| self.follow(query, trip, it));
            queues += way.map_or(0, |way| u64::from(way.hop.weight));
            drawn += u64::from(way.is_some());
            round = Way::or_lighter(round, way);
        }
        // Their mean tells whether the network has room to spare; the lightest may be mere luck.
        let penalty = u64::from(self.caution) * queues / drawn.max(1) + u64::from(bias);
        let wins = |way: &Way| {
            direct.is_none_or(|direct| penalty + 2 * u64::from(way.length) < direct.cost().into())
        };
        round.filter(wins).map(|way| Way { hop: way.hop.detour(), ..way }).or(direct)
    }

    #[inline(always)]
    fn next_hop(&self, query: &mut Query, trip: Trip) -> Option<Candidate> {
        let detours = if query.last_step.is_none() { self.detours } else { 0 };
        let way = match Plan::of(query.state) {
            Plan::Via(member) if member == trip.here.member => self.choose(query, trip, 0),
            Plan::Goal => self.choose(query, trip, detours),
            plan => return self.follow(query, trip, plan).map(|way| way.hop),
        };
        let any = || self.draw_minimal(query, trip, 0).and_then(|it| self.follow(query, trip, it));
        way.or_else(any).map(|way| way.hop)
    }
}

impl Routing for Slingshot {
    fn reference_path(&self) -> &[Step] {
        &self.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (trip, own_steps) = (self.paths.trip(query), self.paths.reference.len() as u8);
        if trip.here == trip.goal {
            return candidates.push(Candidate::eject(trip.exit));
        }
        let repair_step = query.last_step.and_then(|step| step.checked_sub(own_steps));
        if repair_step.is_none()
            && let Some(hop) = self.next_hop(query, trip)
        {
            return candidates.push(hop);
        }
        let (known, state) = (candidates.len(), repair_step.map_or(0, |_| query.state));
        if let Some(repair) = &self.repair {
            query.delegate(
                &**repair,
                (query.destination, state, repair_step, own_steps),
                candidates,
            );
        }
        if candidates.len() == known && repair_step.is_none() {
            // From a switch without endpoints the repair may know no way, so the packet is lost.
            let era = std::mem::take(&mut query.era);
            candidates.extend(self.next_hop(query, trip));
            query.era = era;
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }

    fn traits(&self) -> Traits {
        Traits {
            avoids_failures: true,
            hears_neighbours: true,
            reads_bias: true,
            detours: Detours::Unplanned,
            ..TRAITS
        }
    }
}
