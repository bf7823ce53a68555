//! Keeping packets whole in a queue that several inputs write to at once.

use std::collections::VecDeque;

use crate::buffer::{Queue, Slot, TrainStore};

/// A packet's place in a [`Line`].
#[derive(Clone, Copy, Default)]
pub(super) struct Ticket(u32);

/// The packets that have a place in one queue, from the first that is not yet all there.
#[derive(Default)]
pub(super) struct Line {
    /// Both count packets, and wrap.
    issued: u32,
    completed: u32,
    /// The trains of those behind the first, and whether they include the tail.
    behind: VecDeque<(Queue, bool)>,
}

impl Line {
    /// Gives a packet the last place.
    #[inline(always)]
    pub(super) fn join(&mut self) -> Ticket {
        if self.issued != self.completed {
            self.behind.push_back((Queue::EMPTY, false));
        }
        let ticket = Ticket(self.issued);
        self.issued = ticket.0.wrapping_add(1);
        ticket
    }

    /// Takes a packet's next train. Returns those that now have no gap before them, if any.
    #[inline(always)]
    pub(super) fn write(&mut self, ticket: Ticket, slot: Slot, store: &mut TrainStore) -> Queue {
        let (mut trains, mut is_complete) = (Queue::EMPTY, store[slot].is_tail());
        if let Some(place) = ticket.0.wrapping_sub(self.completed).checked_sub(1) {
            let (held, has_tail) = &mut self.behind[place as usize];
            store.push(held, slot);
            *has_tail = is_complete;
            return trains;
        }
        store.push(&mut trains, slot);
        while is_complete {
            self.completed = self.completed.wrapping_add(1);
            let (held, has_tail) = self.behind.pop_front().unwrap_or_default();
            store.append(&mut trains, held);
            is_complete = has_tail;
        }
        trains
    }

    /// The trains that are held back.
    pub(super) fn held(&self) -> impl Iterator<Item = Queue> {
        self.behind.iter().map(|&(trains, _)| trains)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packet::Packet;
    use crate::train::Train;

    #[test]
    fn packets_come_out_whole_and_in_the_order_of_their_places() {
        // The third place lies beyond the wrap.
        let mut line = Line { issued: u32::MAX - 1, completed: u32::MAX - 1, ..Line::default() };
        let mut store = TrainStore::default();
        let tickets = [line.join(), line.join(), line.join()];
        let mut write = |packet: u16, offset: u16| {
            let mut flit = Train::whole(&Packet { flits: 2, ..Packet::default() });
            (flit.flits, flit.offset, flit.serial) = (1, offset, packet);
            let slot = store.insert(&flit);
            let released = line.write(tickets[usize::from(packet)], slot, &mut store);
            store.iter(released).map(|train| (train.serial, train.offset)).collect::<Vec<_>>()
        };
        assert_eq!([write(2, 0), write(1, 0), write(1, 1)].concat(), []);
        assert_eq!(write(0, 0), [(0, 0)]);
        assert_eq!(write(0, 1), [(0, 1), (1, 0), (1, 1), (2, 0)]);
        assert_eq!(write(2, 1), [(2, 1)]);
    }
}
