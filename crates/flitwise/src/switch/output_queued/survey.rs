//! What waits in the switch, and for what.

use flitwise_engine::Ticks;

use super::{InputVc, OutputQueued};
use crate::ids::{Port, Vc};
use crate::survey::{Holdup, Survey};

impl OutputQueued {
    /// A packet that has no route yet is still behind the one before it, and shares its fate.
    pub(super) fn survey_inputs(&mut self, survey: &mut Survey) {
        let overdue = self.design.routing + survey.network.pace.core.period();
        for &InputVc { queue, route, port, vc, output_vc, .. } in &self.inputs {
            survey.occupancy[port.index()] += self.store.flits_arrived(queue, survey.now, Ticks(1));
            let flits = survey.overdue(&self.store, queue, overdue, self.design.store_and_forward);
            if flits == 0 {
                continue;
            }
            let holdup = match route.vcs.is_empty() {
                true => Holdup::inside(flits),
                false => Holdup::at(self.queues.outlet(route.port, output_vc, survey), flits),
            };
            survey.at_inputs.push((port, vc, holdup));
        }
    }

    /// The queues, and the packets in them that are held back for an earlier one's tail.
    pub(super) fn survey_outputs(&mut self, survey: &mut Survey) {
        self.queues.survey(&self.store, survey);
        let (now, overdue) = (survey.now, survey.network.pace.core.period());
        for (index, door) in self.doors.iter().enumerate() {
            let held =
                door.line.held().map(|trains| self.store.flits_arrived(trains, now, overdue));
            if let flits @ 1.. = held.sum() {
                let (port, vc) = (Port((index / self.vcs) as u16), Vc((index % self.vcs) as u8));
                let outlet = self.queues.outlet(port, vc, survey);
                survey.inside.push(Holdup::at(outlet, flits));
            }
        }
    }
}
