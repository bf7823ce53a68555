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
use pool::{Location, Pool};
use retransmission::Retransmission;
pub(super) use settings::{StashDesign, StashSettings};
use side_band::{Message, SideBand};

use super::Tiled;
use super::layout::Layout;
use crate::buffer::Slot;
use crate::ids::LinkKind;
use crate::link::Passage;
use crate::packet::Packet;
use crate::site::Cycle;
use crate::train::Train;

pub(super) struct Stash {
    pool: Pool,
    side_band: SideBand,
    retransmission: Retransmission,
    /// For each input that is in the middle of a copy, that copy.
    copying: Box<[Option<Location>]>,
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

            stalled: VecDeque::new(),
            next_turn: Ticks::ZERO,
        }
    }

    /// Whether a packet that enters by an end port must leave a copy.
    #[inline]
    pub(super) fn wants_copy_of(&self, packet: &Packet) -> bool {
        self.retransmission.covers(packet)
    }

    pub(super) fn has_stalled_inputs(&self) -> bool {
        !self.stalled.is_empty()
    }

    pub(super) fn flits(&self) -> u32 {
        self.pool.used()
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
        let (shape, stash) = (&self.shape, self.stash.as_mut().expect(NO_STASH));
        if stash.copying[port].is_some() {
            return Ticks::NEVER;
        }
        let flits = self.store[head].packet_flits;
        let is_next = stash.stalled.front().is_none_or(|&first| first == port);
        if is_next && !stash.stalled.is_empty() && cycle.now < stash.next_turn {
            return stash.next_turn;
        }

        let (mut best, mut pool_has_room) = ((0, 0), false);
        for column in (0..shape.columns).filter(|_| is_next) {
            let free = stash.pool.most_room_in(column);
            let buffer = shape.row_buffer(port, shape.storage_lane(), column);
            let fits = free >= flits.into();
            let usable = fits
                & (self.row_buffers.row_room_at(shape, port, shape.storage_lane(), column, flits)
                    <= cycle.now);
            let merit = u64::from(self.row_buffers.credits(buffer)) << 33
                | u64::from(column != taken_column) << 32
                | u64::from(free);
            pool_has_room |= fits;
            best = if usable & (merit > best.0) { (merit, column) } else { best };
        }
        let (1.., column) = best else {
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
        let packet = self.store.header(head);
        stash.retransmission.track(packet);
        stash.copying[port] = Some(stash.pool.reserve(column, packet));

        cycle.now
    }

    /// Lets a train that crosses the row bus drop into the S row buffer too. In place of a header,
    /// the copy carries its entry in the pool.
    #[inline(always)]
    pub(super) fn multicast_copy(&mut self, port: usize, mut copy: Train, cycle: &mut Cycle) {
        let stash = self.stash.as_mut().expect(NO_STASH);
        let location = stash.copying[port].expect("a copy has a place");
        if copy.is_tail() {
            stash.copying[port] = None;
        }
        copy.header = location.0;
        let (slot, lane) = (self.store.insert(&copy), self.shape.storage_lane());
        let mut output = stash.pool.port_of(location);
        if copy.is_head() && self.row_queue(self.crossing(port, lane, output)).is_empty() {
            output = self.steer_copy(port, slot, cycle);
        }
        self.enter_tile(port, lane, output, slot, cycle);
    }

    /// The second step: a copy that has come to the front of a tile's input takes the column
    /// channel with the most credits, among those whose stash has room, and its place moves there.
    /// Returns that channel's port.
    #[inline(always)]
    pub(super) fn steer_copy(&mut self, port: usize, head: Slot, cycle: &mut Cycle) -> usize {
        let (shape, stash) = (&self.shape, self.stash.as_mut().expect(NO_STASH));
        let (location, row) =
            (Location(self.store[head].header), self.layout.seats[port].row.into());
        let credits = |port| {
            self.column_buffers
                .credits(shape.lane(shape.tile_output(port, row), shape.storage_lane()))
        };
        let column = self.layout.column_of(stash.pool.port_of(location));
        // The place that the copy gives up may be what a stalled input needs.
        if let Some(&first) = stash.stalled.front() {
            stash.next_turn = cycle.next();
            cycle.wake(self.stages.row_buses, first, stash.next_turn);
        }
        stash.pool.move_within(column, location, credits)
    }

    /// Takes a train that has crossed a stash's multiplexer. After the last, the copy is stored,
    /// and its end port is told where.
    #[inline(never)]
    pub(super) fn enter_stash(&mut self, slot: Slot, cycle: &mut Cycle) {
        let (stash, train) = (self.stash.as_mut().expect(NO_STASH), &self.store[slot]);
        if train.is_tail() {
            let location = Location(train.header);
            let tag = stash.pool.retrieve(location).stash_tag;
            self.send_on_side_band(Message::Located { tag, location }, train.last(), cycle);
        }
        self.store.remove(slot);
    }

    /// Acts on an acknowledgement that leaves by an end port at `time`.
    #[inline(never)]
    pub(super) fn note_acknowledgement(&mut self, ack: Slot, time: Ticks, cycle: &mut Cycle) {
        let Some(stash) = &mut self.stash else { return };
        if let Some(command) = stash.retransmission.acknowledge(self.store.header(ack)) {
            self.send_on_side_band(command, cycle.network.pace.core.ceil(time), cycle);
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
                    let (port, packet) =
                        (stash.pool.port_of(location), stash.pool.retrieve(location));
                    let mut train = Train::whole(packet);
                    train.retime(Passage::paced(
                        train.flits,
                        cycle.next(),
                        cycle.network.pace.core.period(),
                    ));
                    let (slot, lane) = (self.store.insert(&train), self.shape.retrieval_lane());
                    self.store.attach_header(slot, packet);
                    self.enqueue_at_input(port, lane, slot, cycle.network, cycle.wheel());
                    cycle.count_created();
                }
            }
        }
    }
}
