//! Each tile's crossbar, with a separable output-first allocator in which all lanes are equal.

use flitwise_engine::{Mask, Ticks};

use super::Tiled;
use crate::arbiter::{
    Allocator, Contention, Matrix, Request, Separable, Verdict, round_robin_rank,
};
use crate::buffer::{Queue, Slot};
use crate::link::Passage;
use crate::site::{Cycle, Scratch};
use crate::train::Train;

/// The start of a column channel, from one tile to one output.
pub(super) struct TileOutput {
    /// The inputs and lanes that hold a train for it.
    requests: Mask,
    free_at: Ticks,
    /// The lanes whose column buffer a packet is entering.
    owned: u64,
    pointer: u16,
    port: u16,
    row: u16,
    /// Whether to wake it when one of its column buffers is read.
    pub(super) awaits_room: bool,
}

impl TileOutput {
    pub(super) fn new(port: usize, row: usize) -> Self {
        let (port, row) = (port as u16, row as u16);
        Self {
            requests: Mask::default(),
            free_at: Ticks::ZERO,
            owned: 0,
            pointer: 0,
            port,
            row,
            awaits_room: false,
        }
    }
}

/// A way through a tile: from a lane of one port's input towards another port.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    port: usize,
    lane: usize,
    output: usize,
    column: usize,
    row: usize,
    tile_input: usize,
    tile_output: usize,
    /// Its bit in the tile output's requests.
    requester: usize,
}

impl Tiled {
    #[inline(always)]
    pub(super) fn crossing(&self, port: usize, lane: usize, output: usize) -> Crossing {
        let (seat, column) = (self.layout.seats[port], self.layout.column_of(output));
        let row = seat.row.into();
        Crossing {
            port,
            lane,
            output,
            column,
            row,
            tile_input: self.shape.tile_input(port, column),
            tile_output: self.shape.tile_output(output, row),
            requester: self.shape.lane(seat.rank.into(), lane),
        }
    }

    #[inline(always)]
    fn requested_crossing(&self, tile_output: usize, requester: usize) -> Crossing {
        let (TileOutput { port: output, row, .. }, (rank, lane)) =
            (&self.tile_outputs[tile_output], self.shape.path_and_lane(requester));
        self.crossing(self.layout.input_at((*row).into(), rank), lane, (*output).into())
    }

    /// The trains that wait for a crossing. Copies for the stash have no output until they come
    /// to the front, so they wait in one FIFO.
    #[inline(always)]
    pub(super) fn row_queue(
        &mut self,
        crossing @ Crossing { port, lane, column, .. }: Crossing,
    ) -> &mut Queue {
        if lane == self.shape.storage_lane() {
            &mut self.row_buffers.buffers[self.shape.row_buffer(port, lane, column)].queue
        } else {
            &mut self.virtual_outputs[self.virtual_output(crossing)]
        }
    }

    /// The queues of packets, not of copies, that wait in the tile of a `row` for an output.
    pub(super) fn queues_in_tile(&self, output: usize, row: usize) -> impl Iterator<Item = Queue> {
        let index = self.shape.tile_output(output, row);
        let requesters = self.tile_outputs[index].requests.iter_from(0);
        requesters
            .map(move |requester| self.requested_crossing(index, requester))
            .filter(|crossing| crossing.lane != self.shape.storage_lane())
            .map(|crossing| self.virtual_outputs[self.virtual_output(crossing)])
    }

    #[inline(always)]
    fn virtual_output(&self, Crossing { port, lane, output, .. }: Crossing) -> usize {
        self.shape.lane(port, lane) * self.shape.radix + output
    }

    /// The lane of the column buffer that a train goes to, and the multiplexer that reads it.
    #[inline(always)]
    fn next_lane(&self, Crossing { lane, output, .. }: Crossing, train: &Train) -> (usize, usize) {
        let multiplexer =
            if lane == self.shape.storage_lane() { self.shape.radix + output } else { output };
        (if lane < self.shape.vcs { train.vc.index() } else { lane }, multiplexer)
    }

    /// From when a train could cross, as far as the tile's input and the column buffer go.
    #[inline(always)]
    fn tile_clear_at(&self, crossing: Crossing, train: &Train) -> Ticks {
        let input_free_at = self.row_buffers.readers[crossing.tile_input].free_at;
        let (lane, multiplexer) = self.next_lane(crossing, train);
        if !train.is_head() {
            input_free_at
        } else if self.tile_outputs[crossing.tile_output].owned >> lane & 1 != 0 {
            Ticks::NEVER
        } else if train.is_promised {
            input_free_at
        } else {
            let buffer = self.shape.lane(crossing.tile_output, lane);
            let is_empty = self.multiplexer_requests[multiplexer].is_empty() & !self.makes_promises;
            input_free_at.max(self.column_buffers.room_at(
                buffer,
                is_empty,
                multiplexer,
                train.packet_flits,
            ))
        }
    }

    /// Takes a train that has crossed the row bus.
    #[inline(never)]
    pub(super) fn enter_tile(
        &mut self,
        port: usize,
        lane: usize,
        output: usize,
        slot: Slot,
        cycle: &mut Cycle,
    ) {
        let (crossing, train) = (self.crossing(port, lane, output), &self.store[slot]);
        let tile_output = &self.tile_outputs[crossing.tile_output];
        let unopposed = self.row_buffers.readers[crossing.tile_input].backlog == 0
            && tile_output.requests.is_empty();
        let passes = unopposed
            && tile_output.free_at.max(self.tile_clear_at(crossing, train)) <= train.first;
        self.row_buffers.enter(self.shape.row_buffer(port, lane, crossing.column), train, passes);
        if passes {
            let crossed = train.passage().delayed(cycle.network.pace.core.period());
            return self.cross_tile(crossing, slot, crossed, cycle);
        }
        let mut queue = *self.row_queue(crossing);
        if queue.is_empty() {
            self.row_buffers.readers[crossing.tile_input].backlog += 1;
            self.request_tile_output(crossing, cycle);
        }
        self.store.push(&mut queue, slot);
        *self.row_queue(crossing) = queue;
    }

    /// Tells a tile's output that a train waits for it from the next cycle on.
    #[inline(always)]
    pub(super) fn request_tile_output(&mut self, crossing: Crossing, cycle: &mut Cycle) {
        let tile_output = &mut self.tile_outputs[crossing.tile_output];
        tile_output.requests.insert(crossing.requester);
        cycle.wake(
            self.stages.tile_outputs,
            crossing.tile_output,
            tile_output.free_at.max(cycle.next()),
        );
    }

    #[inline(never)]
    pub(super) fn run_tiles(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        let mut wanted_inputs = Contention::default();
        let mut due = cycle.wheel().due(self.stages.tile_outputs);
        while let Some(tile_output) = due.next(cycle.wheel()) {
            if let Some(pick) = self.pick_for_output(tile_output, cycle) {
                wanted_inputs.add(pick.ends[0] as usize);
                scratch.crossbar.push(pick);
            }
        }
        if !scratch.crossbar.is_empty() {
            self.accept_picks(wanted_inputs, cycle, scratch);
        }
    }

    /// The first rank of arbiters: a free output picks a train that could go at once.
    #[inline(never)]
    fn pick_for_output(&mut self, index: usize, cycle: &mut Cycle) -> Option<Request> {
        let tile_output = &self.tile_outputs[index];
        if tile_output.free_at > cycle.now {
            return None;
        }
        let mut retry = Ticks::NEVER;
        for requester in tile_output.requests.iter_from(tile_output.pointer.into()) {
            let crossing @ Crossing { port, lane, output, column, .. } =
                self.requested_crossing(index, requester);
            let queue = if lane == self.shape.storage_lane() {
                self.row_buffers.buffers[self.shape.row_buffer(port, lane, column)].queue
            } else {
                self.virtual_outputs[self.virtual_output(crossing)]
            };
            retry = retry.min(self.tile_clear_at(crossing, &self.store[self.store.front(queue)]));
            if retry <= cycle.now {
                let rank =
                    round_robin_rank(output, self.row_buffers.readers[crossing.tile_input].pointer);
                return Some(Request::new(requester, [crossing.tile_input, index], [rank, 0]));
            }
        }
        self.tile_outputs[index].awaits_room = true;
        cycle.wake(self.stages.tile_outputs, index, retry);
        None
    }

    /// The second rank: an input that several outputs have picked accepts one.
    #[inline(never)]
    fn accept_picks(
        &mut self,
        wanted_inputs: Contention,
        cycle: &mut Cycle,
        scratch: &mut Scratch,
    ) {
        if wanted_inputs.any() {
            Separable::OUTPUT_FIRST.allocate(
                &mut scratch.crossbar,
                &mut scratch.table,
                &mut Matrix::default(),
            );
        }
        for pick in &scratch.crossbar {
            let index = pick.ends[1] as usize;
            if pick.verdict == Verdict::Denied {
                cycle.wake(self.stages.tile_outputs, index, cycle.next());
                continue;
            }
            let crossing = self.requested_crossing(index, pick.owner as usize);
            let mut queue = *self.row_queue(crossing);
            let (buffer, limit) = (
                self.shape.row_buffer(crossing.port, crossing.lane, crossing.column),
                cycle.network.pace.switching.longest_train(),
            );
            let (slot, last) =
                self.row_buffers.take(buffer, &mut queue, &mut self.store, limit, cycle.now);
            *self.row_queue(crossing) = queue;
            let ends_copy =
                crossing.lane == self.shape.storage_lane() && self.store[slot].is_tail();
            let crossed = cycle.network.pace.through_stage(cycle.now, self.store[slot].flits, last);
            self.cross_tile(crossing, slot, crossed, cycle);

            self.row_buffers.readers[crossing.tile_input].backlog -= u16::from(queue.is_empty());
            let tile_output = &mut self.tile_outputs[index];
            if queue.is_empty() || ends_copy {
                tile_output.requests.remove(crossing.requester);
            }
            if !tile_output.requests.is_empty() {
                cycle.wake(self.stages.tile_outputs, index, tile_output.free_at);
            }
            if ends_copy && !queue.is_empty() {
                let output = self.steer_copy(crossing.port, self.store.front(queue), cycle);
                self.request_tile_output(
                    self.crossing(crossing.port, crossing.lane, output),
                    cycle,
                );
            }
            let bus = self.bus_of(crossing.port, crossing.lane);
            if std::mem::take(&mut self.buses[bus].awaits_room) {
                cycle.wake(self.stages.row_buses, bus, cycle.now);
            }
        }
        scratch.crossbar.clear();
    }

    /// Grants a crossing to a train, which will have `crossed` at the given times.
    #[inline(always)]
    fn cross_tile(&mut self, crossing: Crossing, slot: Slot, crossed: Passage, cycle: &mut Cycle) {
        let pace = cycle.network.pace;
        let (lane, multiplexer) = self.next_lane(crossing, &self.store[slot]);
        let train = &mut self.store[slot];
        let was_tail = train.is_tail();
        train.retime(crossed);

        let row_buffer = self.shape.row_buffer(crossing.port, crossing.lane, crossing.column);
        let pointer = pace.switching.pointer_after(crossing.output, was_tail);
        self.row_buffers.read(row_buffer, crossing.tile_input, crossed, pointer);
        let tile_output = &mut self.tile_outputs[crossing.tile_output];
        tile_output.free_at = crossed.last;
        tile_output.pointer = pace.switching.pointer_after(crossing.requester, was_tail) as u16;
        tile_output.owned = tile_output.owned & !(1 << lane) | u64::from(!was_tail) << lane;
        self.enter_column(
            multiplexer,
            crossing.output,
            self.shape.lane(crossing.row, lane),
            slot,
            cycle,
        );
    }
}
