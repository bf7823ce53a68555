//! The verdict on whether the network keeps up with an endless job.

use flitwise_engine::Ticks;

use super::Simulation;
use crate::job::Extent;

/// The part of its flits that a job may fall behind by, beyond what chance explains.
const SHORTFALL: f64 = 0.02;
/// Standard deviations of the backlog that chance explains.
const CHANCE: f64 = 4.0;

impl Simulation<'_> {
    /// Compares the flits that a job made in the window with those that left and arrived in it.
    pub(super) fn is_saturated(&self, index: usize) -> bool {
        let (plan, job) = (self.plan, &self.plan.jobs[index]);
        let (Extent::Endless { message_flits, burst, .. }, Some(window)) =
            (job.extent(), &plan.window)
        else {
            return false;
        };
        let (counts, units) = (self.counts(index), &plan.network.units);
        let backlogs = self
            .sites()
            .flat_map(|site| &site.chassis().endpoints)
            .map(|endpoint| &endpoint.backlog);
        let lagging: u64 =
            backlogs.map(|backlog| backlog.lagging_flits(index as u8, window, units)).sum();
        let offered = (counts.offered_flits + lagging) as f64;

        let sources = f64::from(job.ranks() * plan.network.nodes.nics());
        let chance = CHANCE * burst * message_flits as f64 * sources.sqrt();
        // After a short warm-up, the queues are still filling for a part of the window.
        let falls_behind = |flits: u64, delay: Ticks| {
            let filling = (delay * 2).0.saturating_sub(window.start.0) as f64
                / (window.end - window.start).0 as f64;
            offered - flits as f64 > offered * (SHORTFALL + filling) + chance
        };
        let message = units.cycle * message_flits;
        falls_behind(counts.injected_flits, message)
            || falls_behind(counts.accepted_flits, message + plan.zero_load[1].ticks)
    }
}
