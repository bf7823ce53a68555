//! Each tile's crossbar, with a separable output-first allocator in which all lanes are equal.

use flitwise_engine::Ticks;

use super::Tiled;
use crate::arbiter::{Allocator, Contention, Request, Separable, Verdict, round_robin_rank};
use crate::buffer::Queue;
use crate::link::Passage;
use crate::packet::Train;
use crate::site::{Cycle, Scratch};

/// The start of a column channel, from one tile to one output.
pub(super) struct TileOutput {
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
        Self {
            free_at: Ticks::ZERO,
            owned: 0,
            pointer: 0,
            port: port as u16,
            row: row as u16,
            awaits_room: false,
        }
    }
}

impl Tiled {
    /// Tells a tile's output that an input's lane has a train for it from the next cycle on.
    #[inline(always)]
    pub(super) fn request_tile_output(
        &mut self,
        port: usize,
        lane: usize,
        output: usize,
        cycle: &mut Cycle,
    ) {
        let seat = self.layout.seats[port];
        let index = self.shape.tile_output(output, seat.row.into());
        self.tile_requests.insert(index, self.shape.lane(seat.rank.into(), lane));
        cycle.wake(
            self.stages.tile_outputs,
            index,
            self.tile_outputs[index].free_at.max(cycle.next()),
        );
    }

    /// The trains that an input's lane holds for an output. Copies for the stash have no output
    /// until they come to the front, so they wait in one FIFO.
    #[inline(always)]
    fn row_queue(&mut self, port: usize, lane: usize, output: usize) -> &mut Queue {
        if lane == self.shape.storage_lane() {
            &mut self.row_buffers.buffers
                [self.shape.row_buffer(port, lane, self.layout.column_of(output))]
            .queue
        } else {
            &mut self.virtual_outputs[self.shape.lane(port, lane) * self.shape.radix + output]
        }
    }

    /// The lane of the column buffer that a train in a row buffer's lane goes to, and the
    /// multiplexer that reads it.
    #[inline(always)]
    fn next_lane(&self, lane: usize, train: &Train, output: usize) -> (usize, usize) {
        let multiplexer =
            if lane == self.shape.storage_lane() { self.shape.radix + output } else { output };
        (if lane < self.shape.vcs { train.vc.index() } else { lane }, multiplexer)
    }

    #[inline(always)]
    pub(super) fn run_tiles(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        let mut wanted_inputs = Contention::default();
        let mut due = cycle.wheel().due(self.stages.tile_outputs);
        while let Some(index) = due.next(cycle.wheel()) {
            if let Some(pick) = self.pick_for_output(index, cycle) {
                wanted_inputs.add(pick.ends[0] as usize);
                scratch.crossbar.push(pick);
            }
        }
        if wanted_inputs.any() {
            for pick in &mut scratch.crossbar {
                let [input, output] = pick.ends.map(|end| end as usize);
                let port = self.tile_outputs[output].port.into();
                pick.ranks[0] = round_robin_rank(port, self.row_buffers.readers[input].pointer);
            }
            Separable::OUTPUT_FIRST.allocate(&mut scratch.crossbar, &mut scratch.table);
        }
        for pick in &scratch.crossbar {
            if pick.verdict == Verdict::Denied {
                cycle.wake(self.stages.tile_outputs, pick.ends[1] as usize, cycle.next());
            } else {
                self.cross_tile(pick, cycle);
            }
        }
        scratch.crossbar.clear();
    }

    /// The first rank of arbiters: a free output picks a train that could go at once.
    #[inline(always)]
    fn pick_for_output(&mut self, index: usize, cycle: &mut Cycle) -> Option<Request> {
        let TileOutput { free_at, owned, pointer, port: output, row, .. } =
            self.tile_outputs[index];
        if free_at > cycle.now {
            return None;
        }
        let (shape, output) = (self.shape, usize::from(output));
        let column = self.layout.column_of(output);
        let mut retry = Ticks::NEVER;
        let pick = self.tile_requests.find_from(index, pointer.into(), |requester| {
            let (rank, lane) = shape.path_and_lane(requester);
            let port = self.layout.input_at(row.into(), rank);
            let input = shape.tile_input(port, column);
            let mut from = self.row_buffers.readers[input].free_at;
            let queue = if lane == shape.storage_lane() {
                self.row_buffers.buffers[shape.row_buffer(port, lane, column)].queue
            } else {
                self.virtual_outputs[shape.lane(port, lane) * shape.radix + output]
            };
            let train = &self.store[self.store.front(queue)];
            if train.is_head() {
                let (next_lane, multiplexer) = self.next_lane(lane, train, output);
                if owned >> next_lane & 1 != 0 {
                    return None;
                }
                from = from.max(self.column_buffers.room_at(
                    shape.lane(index, next_lane),
                    multiplexer,
                    train.packet.flits,
                ));
            }
            retry = retry.min(from);
            (from <= cycle.now).then(|| Request::new(requester, [input, index], [0; 2]))
        });
        if pick.is_none() {
            self.tile_outputs[index].awaits_room = true;
            cycle.wake(self.stages.tile_outputs, index, retry);
        }
        pick
    }

    #[inline(always)]
    fn cross_tile(&mut self, pick: &Request, cycle: &mut Cycle) {
        let (shape, network, requester) = (self.shape, cycle.network, pick.owner as usize);
        let [input, index] = pick.ends.map(|end| end as usize);
        let (output, row) =
            (usize::from(self.tile_outputs[index].port), usize::from(self.tile_outputs[index].row));
        let (rank, lane) = shape.path_and_lane(requester);
        let (port, column) = (self.layout.input_at(row, rank), self.layout.column_of(output));

        let mut queue = *self.row_queue(port, lane, output);
        let (slot, last) =
            self.store.take(&mut queue, network.switching.longest_train(), cycle.now);
        *self.row_queue(port, lane, output) = queue;
        let train = &mut self.store[slot];
        let crossed = Passage::through_stage(network.core, cycle.now, train.flits, last);
        train.retime(crossed.first, crossed.last);
        let (was_head, was_tail, packet_flits) =
            (train.is_head(), train.is_tail(), train.packet.flits);

        self.row_buffers.read(
            shape.row_buffer(port, lane, column),
            input,
            crossed,
            network.core.period(),
        );
        self.row_buffers.readers[input].pointer =
            network.switching.pointer_after(output, was_tail) as u16;
        if std::mem::take(&mut self.inputs[port].awaits_room) {
            cycle.wake(self.stages.row_buses, port, cycle.now);
        }
        let starts_next_copy = lane == shape.storage_lane() && was_tail;
        if queue.is_empty() || starts_next_copy {
            self.tile_requests.remove(index, requester);
        }

        let (next_lane, multiplexer) = self.next_lane(lane, &self.store[slot], output);
        let buffer = shape.lane(index, next_lane);
        if was_head {
            self.column_buffers.reserve(buffer, packet_flits);
        }
        self.store.push(&mut self.column_buffers.buffers[buffer].queue, slot);
        self.multiplexer_requests.insert(multiplexer, shape.lane(row, next_lane));
        cycle.wake(
            self.stages.multiplexers,
            multiplexer,
            self.column_buffers.readers[multiplexer].free_at.max(cycle.next()),
        );

        let tile_output = &mut self.tile_outputs[index];
        tile_output.free_at = crossed.last;
        tile_output.pointer = network.switching.pointer_after(requester, was_tail) as u16;
        tile_output.owned =
            tile_output.owned & !(1 << next_lane) | u64::from(!was_tail) << next_lane;
        if self.tile_requests.any(index) {
            cycle.wake(self.stages.tile_outputs, index, crossed.last);
        }
        if starts_next_copy && !queue.is_empty() {
            self.steer_copy(port, column, cycle);
        }
    }
}
