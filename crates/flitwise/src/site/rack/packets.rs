//! The headers of the packets in one rack.

use std::hint::select_unpredictable;
use std::ops::{Index, IndexMut};

use crate::packet::Packet;

/// Where a header is kept. No result may depend on its value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Ticket(u32);

impl Ticket {
    /// No packet. It has a place all the same, for writes that are cheaper to make than to avoid.
    pub(crate) const NONE: Self = Self(0);
}

const NONE: Ticket = Ticket::NONE;

/// A FIFO of packets.
#[derive(Clone, Copy, Default)]
pub(crate) struct Line {
    pub(crate) front: Ticket,
    back: Ticket,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct InOneCacheLine(Packet);

pub(crate) struct Packets {
    headers: Vec<InOneCacheLine>,
    /// The packet behind each in its line.
    behind: Vec<Ticket>,
    free: Vec<Ticket>,
}

impl Packets {
    pub(super) fn new() -> Self {
        Self { headers: vec![InOneCacheLine::default()], behind: vec![NONE], free: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, packet: &Packet) -> Ticket {
        let ticket = self.free.pop().unwrap_or_else(|| self.grow());
        self[ticket] = *packet;
        ticket
    }

    /// By a quarter, as doubling would waste much of a large network's memory.
    #[cold]
    fn grow(&mut self) -> Ticket {
        if self.headers.len() == self.headers.capacity() {
            self.headers.reserve_exact(self.headers.len() / 4 + 16);
        }
        self.headers.push(InOneCacheLine::default());
        self.behind.push(NONE);
        Ticket(self.headers.len() as u32 - 1)
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, ticket: Ticket) {
        self.free.push(ticket);
    }

    /// Puts a packet, if it is one, at the back of a line.
    #[inline(always)]
    pub(crate) fn join(&mut self, line: &mut Line, ticket: Ticket) {
        // An empty line's back is none.
        self.behind[line.back.0 as usize] = ticket;
        line.front = select_unpredictable(line.front == NONE, ticket, line.front);
        line.back = select_unpredictable(ticket == NONE, line.back, ticket);
    }

    /// Takes the first packet out of a line that has one.
    #[inline(always)]
    pub(crate) fn leave(&mut self, line: &mut Line) -> Ticket {
        let Line { front, back } = *line;
        let second = self.behind[front.0 as usize];
        *line = select_unpredictable(front == back, Line::default(), Line { front: second, back });
        front
    }

    pub(super) fn is_empty(&self) -> bool {
        self.free.len() + 1 == self.headers.len()
    }
}

impl Index<Ticket> for Packets {
    type Output = Packet;
    #[inline(always)]
    fn index(&self, ticket: Ticket) -> &Packet {
        &self.headers[ticket.0 as usize].0
    }
}

impl IndexMut<Ticket> for Packets {
    #[inline(always)]
    fn index_mut(&mut self, ticket: Ticket) -> &mut Packet {
        &mut self.headers[ticket.0 as usize].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_the_order_of_those_that_joined() {
        let (mut packets, mut line, mut left) = (Packets::new(), Line::default(), Vec::new());
        for round in 0..4 {
            for index in 0..round + 1 {
                let ticket = packets.insert(&Packet { index, ..Packet::default() });
                packets.join(&mut line, NONE);
                packets.join(&mut line, ticket);
                packets.join(&mut line, NONE);
            }
            while line.front != NONE {
                let ticket = packets.leave(&mut line);
                left.push(packets[ticket].index);
                packets.remove(ticket);
            }
        }
        assert_eq!(left, [0, 0, 1, 0, 1, 2, 0, 1, 2, 3]);
        assert!(packets.is_empty() && packets.headers.len() == 5);
    }
}
