//! What FlexVC must know of a routing's paths, taken from the distances between switches.

use std::sync::Arc;

use super::{Candidate, Detours, Hops, Outline, Query, Routing, Step, Traits};
use crate::ids::{LinkKind, Port};
use crate::network::Network;
use crate::protocol::Protocol;
use crate::settings::ConfigError;
use crate::topology::{Topology, UNREACHED};

/// The table has a byte for each pair of a switch and a switch with endpoints.
const MOST_PAIRS: usize = 1 << 28;
/// The distance of a switch that is cut off.
const FAR: u8 = u8::MAX;

/// Any routing, with the number of hops that are left in each of its candidates. A packet that
/// falls back leaves that routing for good, and takes shortest paths on steps of their own.
///
/// Whether a hop is a detour is measured, so no routing can deadlock by misjudging it.
pub(crate) struct DistanceBased {
    routing: Box<dyn Routing>,
    topology: Arc<dyn Topology>,
    reference: Vec<Step>,
    /// The step of a packet that has fallen back, on the first kind of link.
    first_escape: u8,
    outline: Outline,
    chooses_twice: bool,
    /// By switch and port, the next switch and the kind of the link to it.
    links: Vec<Option<(u32, LinkKind)>>,
    radix: usize,
    /// By switch, where its row of distances begins, if it has endpoints.
    rows: Vec<usize>,
    distances: Vec<u8>,
}

impl DistanceBased {
    pub(crate) fn new(
        routing: Box<dyn Routing>,
        topology: Arc<dyn Topology>,
    ) -> Result<Self, ConfigError> {
        let (edges, switches) = (topology.edge_switches(), topology.switches() as usize);
        let refusal = |problem| ConfigError::new("", problem, "use \"fixed_order\"");
        if edges.len() * switches > MOST_PAIRS {
            return Err(refusal(format!(
                "{switches} switches are too many to keep their distances"
            )));
        }
        let detours = routing.traits().detours;
        let longest_for = |diameter: u32| match detours {
            Detours::None => diameter,
            Detours::FromFirstSwitch => 2 * diameter,
            Detours::FromSecondSwitch => 2 * diameter + 1,
            Detours::Unplanned => diameter + 1,
        };
        let (mut rows, mut distances, mut diameter) = (vec![0; switches], Vec::new(), 1);
        for (edge, _) in edges {
            rows[edge as usize] = distances.len();
            let row = topology.distances([edge]);
            diameter = row.iter().copied().filter(|&it| it != UNREACHED).fold(diameter, u32::max);
            let hops = longest_for(diameter).max(diameter + 1);
            if hops as usize > Hops::MOST {
                return Err(refusal(format!(
                    "it is for low diameters: it follows {} hops, and a detour here can take {hops}",
                    Hops::MOST
                )));
            }
            distances.extend(row.into_iter().map(|it| it.min(FAR.into()) as u8));
        }
        let longest = (detours != Detours::Unplanned).then(|| Hops::any(longest_for(diameter)));

        let own = routing.reference_path();
        let phase = own.last().map_or(0, |step| step.phase.saturating_add(1));
        let escapes =
            (1..topology.link_kinds().len() as u8).map(|it| Step::new(LinkKind(it), phase));
        let reference: Vec<_> = own.iter().copied().chain(escapes).collect();
        if reference.len() >= u8::MAX.into() {
            return Err(refusal("this routing has too many classes of hops".into()));
        }
        Ok(Self {
            first_escape: own.len() as u8,
            outline: Outline { minimal: Hops::any(diameter), longest },
            chooses_twice: detours == Detours::FromSecondSwitch,
            links: topology.next_switches(),
            radix: topology.radix() as usize,
            reference,
            routing,
            topology,
            rows,
            distances,
        })
    }

    /// To a switch that has endpoints.
    #[inline(always)]
    fn distance(&self, from: u32, to: u32) -> u32 {
        self.distances[self.rows[to as usize] + from as usize].into()
    }

    #[inline(always)]
    fn links_of(&self, switch: u32) -> &[Option<(u32, LinkKind)>] {
        &self.links[switch as usize * self.radix..][..self.radix]
    }

    /// A hop that is not wired is left for the switch to report.
    fn measure(&self, hop: &mut Candidate, query: &Query, home: u32) {
        let Some(&Some((next, _))) = self.links_of(query.switch).get(hop.port.index()) else {
            return;
        };
        let onwards = self.distance(next, home);
        hop.is_detour |= onwards >= self.distance(query.switch, home);
        let planned = match self.routing.waypoint(hop) {
            Some(via) => self.distance(next, via) + self.distance(via, home),
            None => onwards,
        };
        let most = Hops::MOST as u32;
        (hop.rest, hop.escape) = (Hops::any(most.min(1 + planned)), Hops::any(most.min(onwards)));
        if self.chooses_twice && query.last_step.is_none() && !hop.is_detour && onwards > 0 {
            hop.rest = self.outline.longest.unwrap_or(hop.rest);
        }
    }
}

impl Routing for DistanceBased {
    fn reference_path(&self) -> &[Step] {
        &self.reference
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        if query.last_step >= Some(self.first_escape) {
            return self.fall_back(query, candidates);
        }
        let (known, (home, _)) = (candidates.len(), self.topology.attachment(query.destination));
        self.routing.route(query, candidates);
        candidates[known..].iter_mut().for_each(|hop| self.measure(hop, query, home));
    }

    fn outline(&self) -> Option<Outline> {
        Some(self.outline)
    }

    fn fall_back(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (home, exit) = self.topology.attachment(query.destination);
        let Some(onwards) = self.distance(query.switch, home).checked_sub(1) else {
            return candidates.push(Candidate::eject(exit));
        };
        let links = (0..).map(Port).zip(self.links_of(query.switch));
        let mut nearer = links.filter_map(|(port, link)| {
            link.filter(|link| self.distance(link.0, home) == onwards).map(|link| (port, link.1))
        });
        let chosen = query.random(nearer.clone().count().max(1) as u32);
        candidates.extend(nearer.nth(chosen as usize).map(|(port, kind)| {
            Candidate::hop(port, self.first_escape + kind.0 - 1, Hops::any(1 + onwards))
        }));
    }

    fn is_adaptive(&self) -> bool {
        self.routing.is_adaptive()
    }

    fn draws_ties(&self) -> bool {
        self.routing.draws_ties()
    }

    fn traits(&self) -> Traits {
        self.routing.traits()
    }

    fn notes(&self) -> usize {
        self.routing.notes()
    }

    fn protocol(&self, network: &Network) -> Option<Box<dyn Protocol>> {
        self.routing.protocol(network)
    }
}
