//! What waits in the routers, and for what.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::state::OUTPUT;
use super::{InputVc, Progress, Routers};
use crate::arbiter::Merit;
use crate::ids::{Port, Vc, VcSet};
use crate::site::rack::{Backplane, Lane};
use crate::survey::{Holdup, Survey, Wait};
use crate::switch::input_queued::survey::wanting_vc;

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    pub(super) fn survey_each(
        &self,
        backplane: &mut Backplane,
        survey: &mut Survey,
        mut report: impl FnMut(Range<usize>, &mut Survey),
    ) {
        let times = [Ticks(1), self.form.design.overdue_after(survey.network)];
        let [on_their_way, in_time] = times.map(|ago| backplane.recent_flits(survey.now, ago));
        for nth in 0..backplane.switches.len() {
            let ports = backplane.ports_of(nth);
            for (lane, (port, vc), input) in self.occupied(ports.clone()) {
                survey.occupancy[port.index()] +=
                    u32::from(input.flits.saturating_sub(on_their_way[lane]));
                if let flits @ 1.. = input.flits.saturating_sub(in_time[lane]) {
                    let holdup = self.holdup(input, flits.into(), ports.start, survey);
                    survey.at_inputs.push((port, vc, holdup));
                }
            }
            report(ports, survey);
        }
    }

    /// The input VCs of one router that hold flits.
    fn occupied(&self, ports: Range<usize>) -> impl Iterator<Item = (usize, (Port, Vc), &InputVc)> {
        let lanes = self.shape.vc_bits.lanes_of(ports.clone());
        let inputs = lanes.clone().zip(&self.inputs[lanes]).filter(|(_, input)| input.flits > 0);
        inputs.map(move |(lane, input)| (lane, self.within(ports.start, lane), input))
    }

    /// A lane, as the router that begins with `first_port` knows it.
    fn within(&self, first_port: usize, lane: usize) -> (Port, Vc) {
        let (port, vc) = self.shape.vc_bits.split(lane as Lane);
        (Port((port - first_port) as u16), vc)
    }

    /// A packet that has no route yet is still behind the one before it, and shares its fate.
    fn holdup(&self, input: &InputVc, flits: u32, first_port: usize, survey: &Survey) -> Holdup {
        if input.vcs == 0 {
            return Holdup::inside(flits);
        }
        let (own_port, output_vc) = self.within(first_port, input.output.into());
        let port = first_port + own_port.index();
        let crossed = self.gates[self.shape.exit_of(input.output)].free_at[OUTPUT];
        let outlet = |vc| {
            let (beyond, is_busy) = (self.output_vc(port, vc), crossed >= survey.now);
            let owed = [(beyond.capacity - beyond.room).into(), self.owed(port)];
            survey.outlet_with((own_port, vc), beyond.room.into(), owed, is_busy)
        };
        if !matches!(input.progress, Progress::WantsVc | Progress::Unrouted) {
            return Holdup::at(outlet(output_vc), flits);
        }
        let [unowned, free] =
            self.free_vcs(self.shape.vc_bits.lanes(port) as Lane, input.vcs, survey.now);
        let vcs = [input.vcs, unowned, free];
        wanting_vc(flits, vcs.map(|vcs| VcSet(vcs.into())), outlet)
    }

    pub(super) fn waits_at(&self, ports: Range<usize>) -> Vec<Wait> {
        let routed = self.occupied(ports.clone()).filter(|(.., input)| input.vcs != 0);
        let waits = routed.flat_map(|(_, lane, input)| {
            let (port, own) = self.within(ports.start, input.output.into());
            let vcs = if input.progress >= Progress::Granted {
                VcSet::of(own)
            } else {
                VcSet(input.vcs.into())
            };
            vcs.iter().map(move |vc| Wait { input: lane, output: (port, vc) })
        });
        waits.collect()
    }
}
