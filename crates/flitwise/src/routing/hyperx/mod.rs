//! Routing that only a HyperX allows, and the hops that its algorithms share.

mod any_order;
mod dal;
mod least_congested;
mod skipping_dimensions;

use super::{Candidate, Query, Step, Terrain, lattice};
use crate::ids::Port;
use crate::settings::ConfigError;
use crate::topology::{Gap, HyperX, Topology};

/// A HyperX and its classes of VCs.
struct Rows {
    hyperx: HyperX,
    path: Vec<Step>,
}

impl Rows {
    /// With as many classes as `count` makes of the network's diameter.
    fn new(terrain: &Terrain, count: impl FnOnce(u32) -> u32) -> Result<Self, ConfigError> {
        let hyperx: &HyperX = terrain.expect("hyperx")?;
        let path = lattice::classes(count(hyperx.farthest_pair().hops.max(1)));
        Ok(Self { hyperx: hyperx.clone(), path })
    }

    /// What parts a packet from its destination's switch. If nothing does, adds its last hop.
    #[inline]
    fn gaps(
        &self,
        query: &Query,
        candidates: &mut Vec<Candidate>,
    ) -> impl Iterator<Item = Gap> + Clone + use<'_> {
        let (goal, exit) = self.hyperx.attachment(query.destination);
        if goal == query.switch {
            candidates.push(Candidate::eject(exit));
        }
        self.hyperx.lattice().gaps(query.switch, goal)
    }

    /// The hops that close a gap.
    #[inline]
    fn across(&self, gap: Gap, step: u8) -> impl Iterator<Item = Candidate> + Clone + use<> {
        self.hyperx.ports_across(gap).map(move |port| hop(port, step))
    }

    /// The detours to the other switches of a gap's row.
    #[inline]
    fn aside(&self, gap: Gap, step: u8) -> impl Iterator<Item = Candidate> + use<> {
        let direct = self.hyperx.ports_across(gap);
        let ports =
            self.hyperx.ports_along(gap.dimension).filter(move |port| !direct.contains(port));
        ports.map(move |port| hop(port, step).detour())
    }
}

#[inline]
fn hop(port: u32, step: u8) -> Candidate {
    Candidate::along(Port(port as u16), step, HyperX::LOCAL)
}

/// The step of a routing that has a class for each hop.
#[inline]
fn next_step(query: &Query) -> u8 {
    query.last_step.map_or(0, |step| step + 1)
}

/// Adds hops, each weighed as its queue times the `links` of its path, and a `handicap`. They are
/// not looked at unless one could win.
#[inline]
fn weigh(
    query: &mut Query,
    hops: impl Iterator<Item = Candidate>,
    (links, handicap): (u32, u32),
    candidates: &mut Vec<Candidate>,
) {
    if handicap > 0 && candidates.iter().any(|hop| hop.weight < handicap) {
        return;
    }
    candidates.extend(hops.map(|hop| {
        let weight = query.queue(&hop).saturating_mul(links).saturating_add(handicap);
        Candidate { weight, ..hop }
    }));
}
