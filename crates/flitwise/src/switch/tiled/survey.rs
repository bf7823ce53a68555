//! What waits in the switch, and for what.

use flitwise_engine::{Bits, Ticks};

use super::Tiled;
use crate::buffer::Queue;
use crate::ids::{Port, Vc};
use crate::survey::{Cause, Holdup, Outlet, Survey};

impl Tiled {
    pub(super) fn survey_inputs(&mut self, survey: &mut Survey) {
        for port in 0..self.shape.radix {
            let vcs = self.shape.vcs;
            for vc in Bits(self.buses[port].occupied).filter(|&lane| lane < vcs) {
                let queue = self.input_lanes[self.shape.lane(port, vc)].queue;
                // An input's trains bear the time at which they will have been routed.
                let routed_by = survey.now + self.design.routing;
                survey.occupancy[port] += self.store.flits_arrived(queue, routed_by, Ticks(1));
                if let flits @ 1.. = self.overdue(queue, survey) {
                    let holdup = self.input_holdup(port, vc, flits, survey);
                    survey.at_inputs.push((Port(port as u16), Vc(vc as u8), holdup));
                }
            }
        }
    }

    /// The row, column and output buffers, without the copies on their way to the stash.
    pub(super) fn survey_inside(&mut self, survey: &mut Survey) {
        let (shape, mut queues) = (self.shape, Vec::new());
        for port in 0..shape.radix {
            queues.extend((0..shape.rows).flat_map(|row| self.queues_in_tile(port, row)));
            let first_column = self.column_buffer(port, 0);
            let columns = self.multiplexer_requests[port].iter_from(0);
            queues.extend(columns.map(|at| self.column_buffers.buffers[first_column + at].queue));
            let vcs = self.outputs[port].occupied.iter();
            queues.extend(vcs.map(|vc| self.output_queues[shape.lane(port, vc.index())]));
            for queue in queues.drain(..) {
                if let flits @ 1.. = self.overdue(queue, survey) {
                    let outlet = self.outlet_of(queue, survey);
                    survey.inside.push(Holdup::at(outlet, flits));
                }
            }
        }
    }

    fn overdue(&self, queue: Queue, survey: &Survey) -> u32 {
        self.store.flits_arrived(queue, survey.now, survey.network.pace.core.period())
    }

    /// An input waits for a place in the stash, or else for what its row buffers hold: of that,
    /// for the output with the longest queue.
    fn input_holdup(&mut self, port: usize, vc: usize, flits: u32, survey: &Survey) -> Holdup {
        if self.buses[port].is_end_port
            && survey.network.data_vcs.contains(Vc(vc as u8))
            && self.stash.as_ref().is_some_and(|stash| stash.has_stalled_inputs())
        {
            return Holdup { flits, cause: Cause::Stash, outlet: None };
        }
        let (lane, radix) = (self.shape.lane(port, vc), self.shape.radix);
        let column_of = |output: usize| self.layout.column_of(output);
        let column = self.input_lanes[lane].wanted_output().map(|(to, _)| column_of(to.index()));
        let ahead = &self.virtual_outputs[lane * radix..][..radix];
        let in_the_way = (0..radix).filter(|&output| {
            !ahead[output].is_empty() && column.is_none_or(|column| column == column_of(output))
        });
        match in_the_way.max_by_key(|&output| self.outputs[output].flits_bound) {
            Some(output) => Holdup::at(self.outlet_of(ahead[output], survey), flits),
            None => Holdup::inside(flits),
        }
    }

    /// The outlet for which the first train of a queue beyond the row bus is bound.
    fn outlet_of(&mut self, queue: Queue, survey: &Survey) -> Outlet {
        let train = &self.store[self.store.front(queue)];
        let (port, mut vc) = (train.port, train.vc);
        let output = &mut self.outputs[port.index()];
        let is_shut_out =
            !output.occupied.contains(vc) && survey.is_exhausted(&mut output.buffer_credits, vc);
        if is_shut_out {
            // Other VCs fill the output buffer, or else flits that await their acknowledgement.
            vc = output.occupied.iter().next().unwrap_or(vc);
        }
        let is_busy = output.link_free_at >= survey.now;
        let outlet = survey.outlet(port, vc, &mut output.link_credits, is_busy);
        if is_shut_out && output.occupied.is_empty() { outlet.starved() } else { outlet }
    }
}
