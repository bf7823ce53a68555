//! All the trains in one switch, in one slab, linked into queues.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::ops::{Index, IndexMut};

use flitwise_engine::{Outlook, Ticks, prefetch, stream_in};

use crate::packet::Packet;
use crate::train::Train;

const NONE: u32 = u32::MAX;
/// So many trains stream into the cache in the time that one, passing through, would lose by misses.
const TRAINS_WORTH_A_MISS: u32 = 48;
const BUSY_SLOTS: usize = 32;

/// Where a train is kept. Its value depends on the windows, so no result may depend on it.
#[derive(Clone, Copy, Debug)]
pub struct Slot(u32);

/// A FIFO of trains in four bytes: its last train, which links round to its first.
#[derive(Clone, Copy, Debug)]
pub struct Queue(u32);

impl Default for Queue {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Queue {
    /// A queue without trains.
    pub const EMPTY: Self = Self(NONE);

    /// Whether it has no train.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == NONE
    }
}

/// The slabs of trains and of headers. A train that moves between queues is relinked, not copied.
#[derive(Debug)]
pub struct TrainStore {
    trains: Vec<Train>,
    first_free: u32,
    /// Trains that have left since the last prefetch.
    passed: Cell<u32>,
    headers: Vec<Packet>,
    /// Free headers are linked through their source.
    first_free_header: u32,
}

impl Default for TrainStore {
    fn default() -> Self {
        Self {
            trains: Vec::new(),
            first_free: NONE,
            passed: Cell::new(0),
            headers: Vec::new(),
            first_free_header: NONE,
        }
    }
}

impl TrainStore {
    /// Keeps a copy of a train, in no queue yet.
    #[inline(always)]
    pub fn insert(&mut self, train: &Train) -> Slot {
        let slot = self.first_free;
        match self.trains.get_mut(slot as usize) {
            Some(free) => {
                self.first_free = free.next;
                *free = *train;
                Slot(slot)
            }
            None => self.grow(train),
        }
    }

    /// Keeps the header of the head in `slot`.
    #[inline(always)]
    pub fn attach_header(&mut self, slot: Slot, packet: &Packet) {
        let mut header = self.first_free_header;
        if let Some(free) = self.headers.get_mut(header as usize) {
            self.first_free_header = free.source;
            *free = *packet;
        } else {
            header = self.headers.len() as u32;
            self.headers.push(*packet);
        }
        self[slot].header = header;
    }

    /// The header of the head in `slot`.
    #[inline(always)]
    pub fn header(&mut self, slot: Slot) -> &mut Packet {
        let header = self[slot].header;
        &mut self.headers[header as usize]
    }

    /// The same, to read.
    #[inline(always)]
    pub fn packet(&self, slot: Slot) -> &Packet {
        &self.headers[self[slot].header as usize]
    }

    /// Forgets the header of the head in `slot`.
    #[inline(always)]
    pub fn remove_header(&mut self, slot: Slot) {
        let next_free = self.first_free_header;
        self.first_free_header = self[slot].header;
        self.header(slot).source = next_free;
    }

    #[cold]
    fn grow(&mut self, train: &Train) -> Slot {
        self.trains.push(*train);
        Slot(self.trains.len() as u32 - 1)
    }

    /// Forgets a train that is in no queue.
    #[inline(always)]
    pub fn remove(&mut self, slot: Slot) {
        self.passed.set(self.passed.get().wrapping_add(1));
        self[slot].next = std::mem::replace(&mut self.first_free, slot.0);
    }

    /// Appends a train to a queue.
    #[inline(always)]
    pub fn push(&mut self, queue: &mut Queue, slot: Slot) {
        // Linked to itself first, a train needs no other step if the queue is empty.
        self[slot].next = slot.0;
        let last = Slot(select_unpredictable(queue.is_empty(), slot.0, queue.0));
        self[slot].next = std::mem::replace(&mut self[last].next, slot.0);
        queue.0 = slot.0;
    }

    /// Keeps a train at the back of a queue, a head with its header.
    #[inline(always)]
    pub fn enqueue(&mut self, queue: &mut Queue, train: &Train, header: Option<&Packet>) {
        let slot = self.insert(train);
        self.push(queue, slot);
        if let Some(header) = header {
            self.attach_header(slot, header);
        }
    }

    /// Moves all `trains` of another queue to the back of a queue.
    #[inline(always)]
    pub fn append(&mut self, queue: &mut Queue, trains: Queue) {
        if trains.is_empty() {
            return;
        }
        if !queue.is_empty() {
            let fronts = (self.front(trains).0, self.front(*queue).0);
            (self[Slot(queue.0)].next, self[Slot(trains.0)].next) = fronts;
        }
        *queue = trains;
    }

    /// The first train of a queue that is not empty.
    #[inline(always)]
    pub fn front(&self, queue: Queue) -> Slot {
        Slot(self.trains[queue.0 as usize].next)
    }

    /// The last train of a queue.
    #[inline(always)]
    pub fn back(&self, queue: Queue) -> Option<&Train> {
        self.trains.get(queue.0 as usize)
    }

    #[inline(always)]
    fn pop(&mut self, queue: &mut Queue, front: Slot) {
        let second = self[front].next;
        self.trains[queue.0 as usize].next = second;
        queue.0 = if front.0 == queue.0 { NONE } else { queue.0 };
    }

    /// Takes up to `limit` flits of a queue's first packet as one train: the first train, and the
    /// pieces behind it that have begun to arrive by `now`. Returns it with its last flit's arrival.
    #[inline(always)]
    pub fn take(&mut self, queue: &mut Queue, limit: u32, now: Ticks) -> (Slot, Ticks) {
        let front = self.front(*queue);
        let train = &self[front];
        let flits = u32::from(train.flits);
        if flits == limit || (flits < limit && train.is_tail()) {
            let last = train.last();
            self.pop(queue, front);
            return (front, last);
        }
        self.split_or_join(queue, limit, now)
    }

    #[inline(never)]
    fn split_or_join(&mut self, queue: &mut Queue, limit: u32, now: Ticks) -> (Slot, Ticks) {
        let taken = self.take_piece(queue, limit);
        let mut last = self[taken].last();
        while !queue.is_empty() && !self[taken].is_tail() {
            let room = limit - u32::from(self[taken].flits);
            if room == 0 || self[self.front(*queue)].first > now {
                break;
            }
            let piece = self.take_piece(queue, room);
            last = self[piece].last();
            self[taken].flits += self[piece].flits;
            self.remove(piece);
        }
        (taken, last)
    }

    fn take_piece(&mut self, queue: &mut Queue, limit: u32) -> Slot {
        let front = self.front(*queue);
        if u32::from(self[front].flits) > limit {
            let piece = self[front].split_off(limit as u16);
            return self.insert(&piece);
        }
        self.pop(queue, front);
        front
    }

    /// Fetches all if the turn is likely to repay that, and returns whether it is. Otherwise it
    /// fetches the first few trains: freed slots are reused at once, so those are the busy ones.
    #[inline(always)]
    pub fn prefetch(&self, outlook: Outlook) -> bool {
        let worth = self.passed.take().saturating_mul(TRAINS_WORTH_A_MISS) as usize;
        let is_busy = (BUSY_SLOTS..=worth).contains(&self.trains.len());
        if is_busy || outlook == Outlook::Settling {
            stream_in(&self.trains, |train| train.next);
            stream_in(&self.headers, |header| header.source);
        } else {
            prefetch(&self.trains[..self.trains.len().min(BUSY_SLOTS)]);
        }
        is_busy
    }

    /// The trains of a queue, first to last.
    pub fn iter(&self, queue: Queue) -> impl Iterator<Item = &Train> {
        let first = (!queue.is_empty()).then(|| self.front(queue));
        let behind = move |slot: &Slot| (slot.0 != queue.0).then(|| Slot(self[*slot].next));
        std::iter::successors(first, behind).map(|slot| &self[slot])
    }

    /// When the last flit of a queue's first packet arrives, if that is announced.
    pub fn tail_arrival(&self, queue: Queue) -> Option<Ticks> {
        self.iter(queue).find(|train| train.is_tail()).map(Train::last)
    }

    /// The flits of a queue that had arrived at least `ago` before `now`.
    pub fn flits_arrived(&self, queue: Queue, now: Ticks, ago: Ticks) -> u32 {
        let begun = self.iter(queue).take_while(|train| train.first + ago <= now);
        begun.map(|train| train.flits_by(now - ago)).sum()
    }

    /// Whether it keeps no train and no header.
    pub fn is_empty(&self) -> bool {
        fn length(first: u32, next: impl Fn(usize) -> u32) -> usize {
            let linked = |slot: u32| (slot != NONE).then_some(slot as usize);
            std::iter::successors(linked(first), |&slot| linked(next(slot))).count()
        }
        length(self.first_free, |slot| self.trains[slot].next) == self.trains.len()
            && length(self.first_free_header, |slot| self.headers[slot].source)
                == self.headers.len()
    }
}

impl Index<Slot> for TrainStore {
    type Output = Train;
    #[inline(always)]
    fn index(&self, slot: Slot) -> &Train {
        &self.trains[slot.0 as usize]
    }
}

impl IndexMut<Slot> for TrainStore {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut Train {
        &mut self.trains[slot.0 as usize]
    }
}

#[cfg(test)]
mod tests;
