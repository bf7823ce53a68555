//! What waits in the router, and for what.

use flitwise_engine::Ticks;

use super::{CutThrough, Lane};
use crate::ids::{Port, Vc};
use crate::survey::{Holdup, Outlet, Survey};

impl<const PLAIN: bool> CutThrough<PLAIN> {
    /// A packet that has no route yet is still behind the one before it, and shares its fate.
    pub(super) fn survey_inputs(&mut self, survey: &mut Survey) {
        for index in 0..self.lanes.len() {
            let Lane { queue, route, flits: packet, .. } = self.lanes[index];
            let (port, vc) = (Port((index / self.vcs) as u16), Vc((index % self.vcs) as u8));
            let flits = self.store.flits_arrived(queue, survey.now, Ticks(1));
            if flits == 0 {
                continue;
            }
            survey.occupancy[port.index()] += flits;
            let credits = &mut self.outputs[route.port.index()].credits;
            credits.settle(survey.now - Ticks(1));
            let holdup =
                match route.vcs.iter().max_by_key(|&vc| credits.room(vc).min(packet.into())) {
                    Some(best) => Holdup::at(self.outlet(route.port, best, survey), flits),
                    None => Holdup::inside(flits),
                };
            survey.at_inputs.push((port, vc, holdup));
        }
    }

    /// The flits in the FIFOs, beyond the packet that is leaving.
    pub(super) fn survey_outputs(&mut self, survey: &mut Survey) {
        let network = survey.network;
        for port in 0..self.outputs.len() {
            let output = &self.outputs[port];
            let booked = output.link_free_at.saturating_sub(survey.now + self.design.pipeline);
            let flits = network.class(output.class).clock.cycle_of(booked) as u32;
            if let flits @ 1.. = flits.saturating_sub(network.units.packet_flits) {
                let outlet = self.outlet(Port(port as u16), Vc(0), survey);
                survey.inside.push(Holdup::at(outlet.with_credits(), flits));
            }
        }
    }

    fn outlet(&mut self, port: Port, vc: Vc, survey: &Survey) -> Outlet {
        let output = &mut self.outputs[port.index()];
        let is_busy = output.link_free_at >= survey.now + self.design.pipeline;
        survey.outlet(port, vc, &mut output.credits, is_busy)
    }
}
