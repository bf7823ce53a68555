//! Stashing: the idle parts of all port buffers, pooled and reached over the S and R VCs.
//!
//! This file joins the stash to the datapath. [`pool`] is the store, retrieve and delete
//! mechanism, [`side_band`] carries the bookkeeping, and each use is a policy beside them.

mod pool;
mod retransmission;
mod settings;
mod side_band;

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use pool::Pool;
use retransmission::Retransmission;
pub(super) use settings::{StashDesign, StashSettings};
use side_band::{Message, SideBand};

use super::Tiled;
use super::layout::Layout;
use crate::buffer::Slot;
use crate::ids::{LinkKind, Port};
use crate::packet::{Packet, Train};
use crate::site::Cycle;

pub(super) struct Stash {
    pool: Pool,
    side_band: SideBand,
    retransmission: Retransmission,
    /// For each input that is in the middle of a copy, the port that holds its place, and the
    /// header, which each of its trains takes so that the last can be stored.
    copying: Box<[Option<(u16, Packet)>]>,
    /// For each tile input, the output that its current copy takes.
    steered_to: Box<[u16]>,
    /// Inputs that found the pool full. They get its places in this order, one in each cycle.
    stalled: VecDeque<usize>,
    next_turn: Ticks,
}

impl Stash {
    pub(super) fn new(design: &StashDesign, layout: &Layout, kinds: &[Option<LinkKind>]) -> Self {
        let sizes =
            kinds.iter().map(|kind| kind.map_or(0, |kind| design.usable_flits[kind.index()]));
        Self {
            pool: Pool::new(sizes.collect(), layout.columns()),
            side_band: SideBand::new(design.side_band_latency),
            retransmission: Retransmission::default(),
            copying: vec![None; kinds.len()].into(),
            steered_to: vec![0; kinds.len() * layout.columns().count()].into(),
            stalled: VecDeque::new(),
            next_turn: Ticks::ZERO,
        }
    }

    /// Whether a packet that enters by an end port must leave a copy.
    #[inline]
    pub(super) fn wants_copy_of(&self, packet: &Packet) -> bool {
        self.retransmission.covers(packet)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pool.is_empty() && self.retransmission.is_empty() && self.stalled.is_empty()
    }
}

const NO_STASH: &str = "only a switch with a stash has copies";

impl Tiled {
    #[inline]
    pub(super) fn side_band_stage(&self) -> usize {
        2 * self.shape.radix
    }

    /// The first step of join-shortest-queue: finds the copy of the packet at `head` a column and
    /// a place. Returns when to try again, or now if it has both.
    ///
    /// Of columns with equal credits, one that the original does not take is better, as the two
    /// would share the tile's input; then the one with the emptiest stash.
    #[inline(never)]
    pub(super) fn begin_copy(
        &mut self,
        port: usize,
        taken_column: usize,
        head: Slot,
        cycle: &mut Cycle,
    ) -> Ticks {
        let (shape, stash) = (self.shape, self.stash.as_mut().expect(NO_STASH));
        if stash.copying[port].is_some() {
            return Ticks::NEVER;
        }
        let flits = self.store[head].packet.flits;
        let is_next = stash.stalled.front().is_none_or(|&first| first == port);
        if is_next && !stash.stalled.is_empty() && cycle.now < stash.next_turn {
            return stash.next_turn;
        }

        let (mut best, mut pool_has_room) = (None, false);
        for column in (0..shape.columns).filter(|_| is_next) {
            let Some((free, place)) =
                stash.pool.emptiest_in(column).filter(|&(free, _)| free >= flits.into())
            else {
                continue;
            };
            let buffer = shape.row_buffer(port, shape.storage_lane(), column);
            let from = self.row_buffers.room_at(buffer, shape.tile_input(port, column), flits);
            pool_has_room = true;
            if from <= cycle.now {
                best = best.max(Some((
                    self.row_buffers.credits(buffer),
                    column != taken_column,
                    free,
                    place,
                    buffer,
                )));
            }
        }
        let Some((.., place, buffer)) = best else {
            if !pool_has_room && !stash.stalled.contains(&port) {
                stash.stalled.push_back(port);
            }
            // Another input's copy may take the last place meanwhile, which only looking can tell.
            return if pool_has_room { cycle.next() } else { Ticks::NEVER };
        };

        if stash.stalled.pop_front().is_some() {
            stash.next_turn = cycle.next();
            if let Some(&next) = stash.stalled.front() {
                cycle.wake(self.stages.row_buses, next, stash.next_turn);
            }
        }
        stash.pool.reserve(place, flits);
        stash.retransmission.track(&mut self.store[head].packet);
        stash.copying[port] = Some((place, self.store[head].packet));
        self.row_buffers.reserve(buffer, flits);
        cycle.now
    }

    /// Lets a train that crosses the row bus drop into the S row buffer too.
    #[inline(always)]
    pub(super) fn multicast_copy(&mut self, port: usize, original: Slot, cycle: &mut Cycle) {
        let (shape, stash) = (self.shape, self.stash.as_mut().expect(NO_STASH));
        let mut copy = self.store[original];
        let (place, packet) = stash.copying[port].expect("a copy has a place");
        (copy.port, copy.packet) = (Port(place), packet);
        if copy.is_tail() {
            stash.copying[port] = None;
        }
        let column = self.layout.column_of(copy.port.index());
        let queue = &mut self.row_buffers.buffers
            [shape.row_buffer(port, shape.storage_lane(), column)]
        .queue;
        let (was_empty, slot) = (queue.is_empty(), self.store.insert(&copy));
        self.store.push(queue, slot);
        if was_empty {
            self.steer_copy(port, column, cycle);
        }
    }

    /// The second step: a copy that has come to the front of a tile's input asks for the column
    /// channel with the most credits, among those whose stash has room, and moves its place there.
    #[inline(never)]
    pub(super) fn steer_copy(&mut self, port: usize, column: usize, cycle: &mut Cycle) {
        let (shape, stash) = (self.shape, self.stash.as_mut().expect(NO_STASH));
        let lane = shape.storage_lane();
        let copy = &self.store[self
            .store
            .front(self.row_buffers.buffers[shape.row_buffer(port, lane, column)].queue)];
        let output = &mut stash.steered_to[shape.tile_input(port, column)];
        if copy.is_head() {
            let row = self.layout.seats[port].row.into();
            let credits = |port: u16| {
                self.column_buffers.credits(shape.lane(shape.tile_output(port.into(), row), lane))
            };
            *output = stash.pool.move_reservation(copy.port.0, column, copy.packet.flits, credits);
        }
        let output = usize::from(*output);
        // The place that the copy gave up may be what a stalled input needs.
        if let Some(&first) = stash.stalled.front() {
            stash.next_turn = cycle.next();
            cycle.wake(self.stages.row_buses, first, stash.next_turn);
        }
        self.request_tile_output(port, lane, output, cycle);
    }

    /// Stores a copy whose tail has reached the stash of `port`, and tells its end port where.
    #[inline(never)]
    pub(super) fn finish_copy(&mut self, port: usize, tail: Slot, cycle: &mut Cycle) {
        let (stash, tail) = (self.stash.as_mut().expect(NO_STASH), &self.store[tail]);
        let location = stash.pool.store(port as u16, tail.packet);
        self.send_on_side_band(
            Message::Located { tag: tail.packet.stash_tag, location },
            tail.last(),
            cycle,
        );
    }

    /// Acts on an acknowledgement that leaves by an end port.
    #[inline(never)]
    pub(super) fn note_acknowledgement(&mut self, ack: Slot, cycle: &mut Cycle) {
        let Some(stash) = &mut self.stash else { return };
        if let Some(command) = stash.retransmission.acknowledge(&self.store[ack].packet) {
            self.send_on_side_band(command, cycle.now, cycle);
        }
    }

    fn send_on_side_band(&mut self, message: Message, time: Ticks, cycle: &mut Cycle) {
        let arrival = self.stash.as_mut().expect(NO_STASH).side_band.send(message, time);
        cycle.wake(self.stages.multiplexers, self.side_band_stage(), arrival);
    }

    #[inline(never)]
    pub(super) fn run_side_band(&mut self, cycle: &mut Cycle) {
        while let Some(stash) = &mut self.stash
            && let Some(message) = stash.side_band.receive(cycle.now)
        {
            match message {
                Message::Located { tag, location } => {
                    if let Some(command) = stash.retransmission.locate(tag, location) {
                        self.send_on_side_band(command, cycle.now, cycle);
                    }
                }
                Message::Delete(location) => {
                    stash.pool.delete(location);
                    if let Some(&first) = stash.stalled.front() {
                        cycle.wake(self.stages.row_buses, first, cycle.now);
                    }
                }
                Message::Retrieve(location) => {
                    let (port, packet) = stash.pool.retrieve(location);
                    let mut train = Train::whole(packet);
                    train.retime(cycle.next(), cycle.next());
                    let (slot, lane) = (self.store.insert(&train), self.shape.retrieval_lane());
                    self.enqueue_at_input(port.into(), lane, slot, cycle.network, cycle.wheel());
                    cycle.count_created();
                }
            }
        }
    }
}
