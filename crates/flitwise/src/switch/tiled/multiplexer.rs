//! The column buffers of all rows compete, round-robin, for a port's output buffer or its stash.

use flitwise_engine::Ticks;

use super::Tiled;
use crate::buffer::Slot;
use crate::link::Passage;
use crate::site::Cycle;

impl Tiled {
    #[inline(always)]
    pub(super) fn run_multiplexer(&mut self, port: usize, cycle: &mut Cycle) {
        let reader = &self.column_buffers.readers[port];
        if reader.free_at > cycle.now || !self.multiplexer_requests.any(port) {
            return;
        }
        let (network, output) = (cycle.network, &mut self.outputs[port]);
        output.buffer_credits.settle(cycle.now);
        let first_buffer = self.shape.lane(self.shape.tile_output(port, 0), 0);
        let winner =
            self.multiplexer_requests.find_from(port, reader.pointer.into(), |requester| {
                let train = &self.store
                    [self.store.front(self.column_buffers.buffers[first_buffer + requester].queue)];
                if train.is_head() && output.owned.contains(train.vc) {
                    return None;
                }
                let allowance = network
                    .switching
                    .allowance(output.buffer_credits.room(train.vc), || train.packet.flits);
                (allowance > 0).then_some((requester, allowance))
            });
        let Some((requester, allowance)) = winner else {
            return cycle.wake(
                self.stages.multiplexers,
                port,
                output.buffer_credits.await_credit(),
            );
        };

        let slot = self.read_column_buffer(port, port, requester, allowance, cycle);
        let (train, output) = (&self.store[slot], &mut self.outputs[port]);
        let vc = train.vc;
        output.buffer_credits.spend(vc, train.flits);
        output.owned.set(vc, !train.is_tail());
        output.occupied.set(vc, true);
        self.store.push(&mut self.output_queues[self.shape.lane(port, vc.index())], slot);
        let edge = network.link(output.kind).clock.ceil(cycle.next());
        cycle.wake(self.stages.links, port, edge.max(output.link_free_at));
    }

    /// A copy's place was reserved at its input, so the stash never refuses it.
    #[inline(always)]
    pub(super) fn run_stash_multiplexer(&mut self, multiplexer: usize, cycle: &mut Cycle) {
        let reader = &self.column_buffers.readers[multiplexer];
        if reader.free_at > cycle.now {
            return;
        }
        let Some(requester) =
            self.multiplexer_requests.find_from(multiplexer, reader.pointer.into(), Some)
        else {
            return;
        };
        let (port, allowance) =
            (multiplexer - self.shape.radix, cycle.network.switching.longest_train());
        let slot = self.read_column_buffer(multiplexer, port, requester, allowance, cycle);
        if self.store[slot].is_tail() {
            self.finish_copy(port, slot, cycle);
        }
        self.store.remove(slot);
    }

    /// Passes the winner's train through a multiplexer of `port`.
    #[inline(always)]
    fn read_column_buffer(
        &mut self,
        multiplexer: usize,
        port: usize,
        requester: usize,
        allowance: u32,
        cycle: &mut Cycle,
    ) -> Slot {
        let network = cycle.network;
        let buffer = self.shape.lane(self.shape.tile_output(port, 0), 0) + requester;
        let queue = &mut self.column_buffers.buffers[buffer].queue;
        let (slot, last) = self.store.take(queue, allowance, cycle.now);
        if queue.is_empty() {
            self.multiplexer_requests.remove(multiplexer, requester);
        }
        let train = &mut self.store[slot];
        let crossed = Passage::through_stage(network.core, cycle.now, train.flits, last);
        train.retime(crossed.first, crossed.last);

        self.column_buffers.read(buffer, multiplexer, crossed, network.core.period());
        self.column_buffers.readers[multiplexer].pointer =
            network.switching.pointer_after(requester, train.is_tail()) as u16;
        let (tile_output, _) = self.shape.path_and_lane(buffer);
        if std::mem::take(&mut self.tile_outputs[tile_output].awaits_room) {
            cycle.wake(self.stages.tile_outputs, tile_output, cycle.now);
        }
        let again =
            if self.multiplexer_requests.any(multiplexer) { crossed.last } else { Ticks::NEVER };
        cycle.wake(self.stages.multiplexers, multiplexer, again);
        slot
    }
}
