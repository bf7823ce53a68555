//! The column buffers of all rows compete, round-robin, for a port's output buffer or its stash.

use flitwise_engine::Ticks;

use super::Tiled;
use crate::buffer::Slot;
use crate::link::Passage;
use crate::site::Cycle;
use crate::train::Train;

impl Tiled {
    /// The column buffer of a multiplexer's `requester`, which stands for a row and a lane.
    #[inline(always)]
    pub(super) fn column_buffer(&self, port: usize, requester: usize) -> usize {
        self.shape.lane(self.shape.tile_output(port, 0), 0) + requester
    }

    /// The flits of a train's packet that a multiplexer may pass now. A copy's place was reserved
    /// at its input, so the stash never refuses it.
    #[inline(always)]
    fn multiplexer_allowance(
        outputs: &mut [super::Output],
        multiplexer: usize,
        train: &Train,
        cycle: &Cycle,
    ) -> u32 {
        let switching = cycle.network.pace.switching;
        let Some(output) = outputs.get_mut(multiplexer) else { return switching.longest_train() };
        if train.is_head() && output.owned.contains(train.vc) {
            return 0;
        }
        let wanted = switching.longest_train().min(train.packet_flits.into());
        switching.allowance(output.buffer_credits.room_for(train.vc, wanted, cycle.now), || {
            train.packet_flits
        })
    }

    /// Takes a train that has crossed a tile.
    #[inline(always)]
    pub(super) fn enter_column(
        &mut self,
        multiplexer: usize,
        port: usize,
        requester: usize,
        slot: Slot,
        cycle: &mut Cycle,
    ) {
        let (train, free_at) =
            (&self.store[slot], self.column_buffers.readers[multiplexer].free_at);
        let buffer = self.column_buffer(port, requester);
        let requests = &mut self.multiplexer_requests[multiplexer];
        let passes = requests.is_empty()
            && free_at <= train.first
            && Self::multiplexer_allowance(&mut self.outputs, multiplexer, train, cycle)
                >= train.flits.into();
        if train.is_promised && train.is_head() {
            self.column_buffers.redeem(buffer, train.packet_flits);
        }
        self.column_buffers.enter(buffer, train, passes);
        if passes {
            let crossed = train.passage().delayed(cycle.network.pace.core.period());
            return self.cross_multiplexer(multiplexer, port, requester, slot, crossed, cycle);
        }
        requests.insert(requester);
        cycle.wake(self.stages.multiplexers, multiplexer, free_at.max(train.first));
        self.store.push(&mut self.column_buffers.buffers[buffer].queue, slot);
    }

    #[inline(never)]
    pub(super) fn run_multiplexer(&mut self, multiplexer: usize, cycle: &mut Cycle) {
        let (reader, requests) =
            (&self.column_buffers.readers[multiplexer], &self.multiplexer_requests[multiplexer]);
        if reader.free_at > cycle.now {
            return;
        }
        let port = multiplexer.checked_sub(self.shape.radix).unwrap_or(multiplexer);
        let first_buffer = self.column_buffer(port, 0);
        let (mut winner, mut retry) = (None, Ticks::NEVER);
        for requester in requests.iter_from(reader.pointer.into()) {
            let train = &self.store
                [self.store.front(self.column_buffers.buffers[first_buffer + requester].queue)];
            if train.first > cycle.now {
                retry = retry.min(cycle.network.pace.core.ceil(train.first));
            } else if let allowance @ 1.. =
                Self::multiplexer_allowance(&mut self.outputs, multiplexer, train, cycle)
            {
                winner = Some((requester, allowance));
                break;
            }
        }
        let Some((requester, allowance)) = winner else {
            if let Some(output) = self.outputs.get_mut(multiplexer).filter(|_| !requests.is_empty())
            {
                output.buffer_credits.settle(cycle.now);
                retry = retry.min(output.buffer_credits.await_credit());
            }
            return cycle.wake(self.stages.multiplexers, multiplexer, retry);
        };

        let buffer = first_buffer + requester;
        let mut queue = self.column_buffers.buffers[buffer].queue;
        let (slot, last) =
            self.column_buffers.take(buffer, &mut queue, &mut self.store, allowance, cycle.now);
        self.column_buffers.buffers[buffer].queue = queue;
        if queue.is_empty() {
            self.multiplexer_requests[multiplexer].remove(requester);
        }
        let crossed = cycle.network.pace.through_stage(cycle.now, self.store[slot].flits, last);
        self.cross_multiplexer(multiplexer, port, requester, slot, crossed, cycle);
        if !self.multiplexer_requests[multiplexer].is_empty() {
            cycle.wake(
                self.stages.multiplexers,
                multiplexer,
                self.column_buffers.readers[multiplexer].free_at,
            );
        }
        let (tile_output, _) = self.shape.path_and_lane(buffer);
        if std::mem::take(&mut self.tile_outputs[tile_output].awaits_room) {
            cycle.wake(self.stages.tile_outputs, tile_output, cycle.now);
        }
    }

    /// Grants a multiplexer to a train, which will have `crossed` at the given times.
    #[inline(always)]
    fn cross_multiplexer(
        &mut self,
        multiplexer: usize,
        port: usize,
        requester: usize,
        slot: Slot,
        crossed: Passage,
        cycle: &mut Cycle,
    ) {
        let (pace, buffer) = (cycle.network.pace, self.column_buffer(port, requester));
        let train = &mut self.store[slot];

        train.retime(crossed);
        let pointer = pace.switching.pointer_after(requester, train.is_tail());
        self.column_buffers.read(buffer, multiplexer, crossed, pointer);
        if multiplexer == port {
            self.enter_output_buffer(port, slot, cycle);
        } else {
            self.enter_stash(slot, cycle);
        }
    }
}
