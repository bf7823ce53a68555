//! Choosing a route where a packet may go down to lower VCs (Fuentes et al., IPDPS 2017).
//!
//! A packet waits only for the highest VC of a safe hop, which lies above the one that holds it.
//! Any other VC, and any VC of an opportunistic hop, it takes only with room for all its flits.

use super::{Candidate, Query, Route, Router};
use crate::ids::VcSet;
use crate::vc::{Offer, Safety, Selection, VcPolicy};

impl Router {
    /// Has the hops that are not safe need room, drops those that no VC allows, and adds the way
    /// back to the minimal path if none is left to wait for. Returns the worst that it found.
    pub(crate) fn secure(
        &self,
        query: &mut Query,
        policy: &dyn VcPolicy,
        candidates: &mut Vec<Candidate>,
    ) -> Safety {
        let (input, mut worst) = (query.sensor.input_vc(), Safety::Safe);
        candidates.retain_mut(|hop| {
            let safety = policy.offer(hop, query.last_step, input).safety();
            hop.needs_room |= safety != Safety::Safe;
            worst = worst.min(safety);
            safety != Safety::Impossible
        });
        if candidates.iter().all(|hop| hop.needs_room) {
            let known = candidates.len();
            self.routing.fall_back(query, candidates);
            candidates[known..].iter_mut().for_each(|hop| hop.weight = u32::MAX);
        }
        worst
    }

    #[inline(never)]
    pub(super) fn choose_flexibly(
        &self,
        query: &mut Query,
        (policy, selection): (&dyn VcPolicy, Selection),
        candidates: &mut Vec<Candidate>,
    ) -> Option<(Route, bool)> {
        let (last_step, input, flits) =
            (query.last_step, query.sensor.input_vc(), query.packet.flits);
        if let [only @ Candidate { needs_room: false, .. }] = &candidates[..]
            && let Offer { vcs, is_safe: true } = policy.offer(only, last_step, input)
        {
            return Some(self.narrow(query, (only, vcs), selection, false));
        }
        self.secure(query, policy, candidates);
        let awaited =
            candidates.iter().filter(|hop| !hop.needs_room).map(|hop| hop.weight).min()?;
        candidates.retain(|hop| hop.weight <= awaited);
        let provisional = candidates.iter().any(|hop| hop.needs_room);
        let usable_vcs =
            |hop: &Candidate, query: &mut Query| match policy.offer(hop, last_step, input) {
                Offer { vcs, .. } if hop.needs_room => query.sensor.with_room(hop.port, vcs, flits),
                Offer { vcs, .. } => vcs,
            };
        candidates.retain(|hop| !hop.needs_room || !usable_vcs(hop, query).is_empty());
        let hop = self.lightest(query, candidates)?;
        let vcs = usable_vcs(hop, query);
        Some(self.narrow(query, (hop, vcs), selection, provisional))
    }

    /// Leaves one VC for a switch that commits to it before it has room.
    #[inline(always)]
    fn narrow(
        &self,
        query: &mut Query,
        (hop, vcs): (&Candidate, VcSet),
        selection: Selection,
        provisional: bool,
    ) -> (Route, bool) {
        if self.picks_vcs_late || hop.step.is_none() || vcs == vcs.highest() {
            return (Route::new(hop, vcs, query.packet), provisional);
        }
        let roomy = query.sensor.with_room(hop.port, vcs, query.packet.flits);
        let lot = query.seed.child(!query.draw);
        let chosen = selection.pick(roomy, || lot, |vc| query.sensor.occupancy(hop.port, vc));
        (Route::new(hop, chosen.map_or(vcs.highest(), VcSet::of), query.packet), true)
    }
}
