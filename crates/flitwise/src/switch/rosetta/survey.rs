//! What waits in the switch, and for what.

use std::collections::BTreeMap;

use flitwise_engine::Ticks;

use super::{Path, Rosetta};
use crate::survey::{Holdup, Survey};
use crate::train::Train;

impl Rosetta {
    /// The packets that have asked for an output, in a fixed order.
    pub(super) fn requesting(&self) -> impl Iterator<Item = (Path, &Train)> {
        let mut queues: Vec<_> =
            self.virtual_outputs.iter().map(|(&path, &it)| (path, it)).collect();
        queues.sort_unstable_by_key(|&(path, _)| path);
        queues
            .into_iter()
            .flat_map(|(path, queue)| self.store.iter(queue).map(move |it| (path, it)))
    }

    /// An input VC may wait for many outputs, and is put down to the one that most of it waits for.
    pub(super) fn survey_inputs(&mut self, survey: &mut Survey) {
        for (port, input) in self.inputs.iter().enumerate() {
            let now = survey.now + self.design.pipeline;
            survey.occupancy[port] += self.store.flits_arrived(input.arriving, now, Ticks(1));
        }
        let mut waiting = BTreeMap::<_, BTreeMap<_, u32>>::new();
        for (path, train) in self.requesting() {
            let flits = train.flits_by(survey.now + self.design.pipeline);
            survey.occupancy[path.input.index()] += flits;
            let by_outlet = waiting.entry((train.port, train.vc)).or_default();
            *by_outlet.entry((path.output, path.vc)).or_default() += flits;
        }
        for ((port, vc), by_outlet) in waiting {
            let most = by_outlet.iter().max_by_key(|&(_, &flits)| flits);
            let &(output_port, output_vc) = most.expect("a packet waits for an output").0;
            let output = &mut self.outputs[output_port.index()];
            let is_busy = output.link_free_at >= survey.now;
            let outlet = survey.outlet(output_port, output_vc, &mut output.credits, is_busy);
            survey.at_inputs.push((port, vc, Holdup::at(outlet, by_outlet.values().sum())));
        }
    }
}
