//! What waits in the router, and for what.

use flitwise_engine::Ticks;

use super::{InputQueued, Progress};
use crate::ids::{Port, Vc, VcSet};
use crate::survey::{Cause, Holdup, Outlet, Survey};

impl<const LOCKSTEP: bool, const PLAIN: bool> InputQueued<LOCKSTEP, PLAIN> {
    pub(super) fn survey_inputs(&mut self, survey: &mut Survey) {
        let overdue = self.design.overdue_after(survey.network);
        for index in 0..self.inputs.len() {
            let input = &self.inputs[index];
            if input.queue.is_empty() {
                continue;
            }
            survey.occupancy[input.port.index()] +=
                self.store.flits_arrived(input.queue, survey.now, Ticks(1));
            let whole = self.design.store_and_forward;
            if let flits @ 1.. = survey.overdue(&self.store, input.queue, overdue, whole) {
                let (port, vc) = (input.port, input.vc);
                let holdup = self.holdup(index, flits, survey);
                survey.at_inputs.push((port, vc, holdup));
            }
        }
    }

    /// The output queues, or else the flits that a fast crossbar has put before a link, beyond the
    /// packet that is leaving.
    pub(super) fn survey_outputs(&mut self, survey: &mut Survey) {
        if let Some(queues) = &mut self.extras.queues {
            return queues.survey(&self.store, survey);
        }
        let (network, now_at_link) = (survey.network, self.now_at_link(survey));
        for port in 0..self.outputs.len() {
            let output = &self.outputs[port];
            let booked = output.link_free_at.saturating_sub(now_at_link);
            let flits = network.class(output.class).clock.cycle_of(booked) as u32;
            if let flits @ 1.. = flits.saturating_sub(network.units.packet_flits) {
                let outlet = self.outlet(Port(port as u16), Vc(0), survey);
                survey.inside.push(Holdup::at(outlet.with_credits(), flits));
            }
        }
    }

    /// When a flit that is granted now would reach its link.
    fn now_at_link(&self, survey: &Survey) -> Ticks {
        survey.now + self.design.switch_allocation + self.design.crossbar
    }

    fn outlet(&mut self, port: Port, vc: Vc, survey: &Survey) -> Outlet {
        if let Some(queues) = &mut self.extras.queues {
            return queues.outlet(port, vc, survey);
        }
        let now_at_link = self.now_at_link(survey);
        let output = &mut self.outputs[port.index()];
        survey.outlet(port, vc, &mut output.credits, output.link_free_at >= now_at_link)
    }

    /// A packet that has no route yet is still behind the one before it, and shares its fate.
    fn holdup(&mut self, index: usize, flits: u32, survey: &Survey) -> Holdup {
        let input = &self.inputs[index];
        let (route, progress, output_vc) = (input.route, input.progress, input.output_vc);
        if route.vcs.is_empty() {
            return Holdup::inside(flits);
        }
        if !matches!(progress, Progress::WantsVc | Progress::Unrouted) {
            return Holdup::at(self.outlet(route.port, output_vc, survey), flits);
        }
        let output = &mut self.outputs[route.port.index()];
        let unowned = route.vcs.without(output.vcs.taken(survey.now));
        let free = output.credits.open_vcs(unowned, survey.now - Ticks(1));
        wanting_vc(flits, [route.vcs, unowned, free], |vc| self.outlet(route.port, vc, survey))
    }
}

/// The holdup of a packet that has no output VC yet. Of those that it may use, some are `unowned`,
/// and of those some are `free`.
pub(super) fn wanting_vc(
    flits: u32,
    [vcs, unowned, free]: [VcSet; 3],
    outlet: impl FnOnce(Vc) -> Outlet,
) -> Holdup {
    let vc = free.iter().chain(unowned.iter()).chain(vcs.iter()).next();
    let mut outlet = outlet(vc.expect("a route has a VC"));
    if free.is_empty() && !unowned.is_empty() {
        // The VC is reused only once its last credit is back.
        outlet = Outlet { is_tight: true, ..outlet.starved() };
    }
    let lacks_vc = unowned.is_empty() && !outlet.is_busy;
    let cause = if lacks_vc { Cause::Vc } else { outlet.cause() };
    Holdup { flits, cause, outlet: Some(outlet) }
}
