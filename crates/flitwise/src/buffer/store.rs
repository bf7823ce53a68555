//! All the trains in one switch, in one slab, linked into queues.

use std::ops::{Index, IndexMut};

use flitwise_engine::Ticks;

use crate::packet::Train;

const NONE: u32 = u32::MAX;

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
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == NONE
    }
}

/// The slab. A train that moves between queues is relinked, not copied.
#[derive(Debug)]
pub struct TrainStore {
    trains: Vec<Train>,
    first_free: u32,
}

impl Default for TrainStore {
    fn default() -> Self {
        Self { trains: Vec::new(), first_free: NONE }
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

    #[cold]
    fn grow(&mut self, train: &Train) -> Slot {
        self.trains.push(*train);
        Slot(self.trains.len() as u32 - 1)
    }

    /// Forgets a train that is in no queue.
    #[inline]
    pub fn remove(&mut self, slot: Slot) {
        self[slot].next = std::mem::replace(&mut self.first_free, slot.0);
    }

    /// Appends a train to a queue.
    #[inline]
    pub fn push(&mut self, queue: &mut Queue, slot: Slot) {
        self[slot].next = match self.trains.get_mut(queue.0 as usize) {
            Some(last) => std::mem::replace(&mut last.next, slot.0),
            None => slot.0,
        };
        queue.0 = slot.0;
    }

    /// The first train of a queue that is not empty.
    #[inline]
    pub fn front(&self, queue: Queue) -> Slot {
        Slot(self.trains[queue.0 as usize].next)
    }

    #[inline]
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

    /// The trains of a queue, first to last.
    pub fn iter(&self, queue: Queue) -> impl Iterator<Item = &Train> {
        let first = (!queue.is_empty()).then(|| self.front(queue));
        let behind = move |slot: &Slot| (slot.0 != queue.0).then(|| Slot(self[*slot].next));
        std::iter::successors(first, behind).map(|slot| &self[slot])
    }

    /// Whether it keeps no train.
    pub fn is_empty(&self) -> bool {
        let linked = |slot: u32| Some(slot).filter(|&slot| slot != NONE);
        let free =
            std::iter::successors(linked(self.first_free), |&slot| linked(self[Slot(slot)].next));
        free.count() == self.trains.len()
    }
}

impl Index<Slot> for TrainStore {
    type Output = Train;
    #[inline]
    fn index(&self, slot: Slot) -> &Train {
        &self.trains[slot.0 as usize]
    }
}

impl IndexMut<Slot> for TrainStore {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Train {
        &mut self.trains[slot.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Packet;

    #[test]
    fn trains_split_and_rejoin_but_never_across_packets_or_ahead_of_time() {
        let (mut store, mut queue) = (TrainStore::default(), Queue::EMPTY);
        for start in [0, 100] {
            let mut rest = Train::whole(Packet { flits: 8, ..Packet::default() });
            rest.retime(Ticks(start), Ticks(start + 70));
            for piece in [rest.split_off(3), rest.split_off(3), rest] {
                let slot = store.insert(&piece);
                store.push(&mut queue, slot);
            }
        }
        assert_eq!(store.iter(queue).count(), 6);
        let mut take = |limit, now| {
            let (slot, last) = store.take(&mut queue, limit, Ticks(now));
            let taken = (store[slot].offset, store[slot].flits, last.0);
            store.remove(slot);
            taken
        };
        assert_eq!(take(2, 0), (0, 2, 10));
        assert_eq!(take(99, 30), (2, 4, 50));
        assert_eq!(take(99, 999), (6, 2, 70));
        assert_eq!(take(7, 999), (0, 7, 160));
        assert_eq!(take(1, 999), (7, 1, 170));
        assert!(queue.is_empty() && store.is_empty());
    }
}
