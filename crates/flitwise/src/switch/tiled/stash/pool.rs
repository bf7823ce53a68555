//! The stashing partitions of all ports, and what is known of each packet in them.

use std::ops::{Index, IndexMut};

use slab::Slab;

use crate::ids::{Port, Vc};
use crate::packet::Packet;
use crate::routing::Route;

/// Where a packet is stored. It may name another once that one has been deleted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location(pub(super) u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Deletion {
    NotOrdered,
    /// The command has not reached the stash.
    Ordered,
    Due,
}

pub(super) struct Entry {
    pub(super) packet: Packet,
    pub(super) route: Option<(Route, Vc)>,
    /// The flits of its pages.
    footprint: u32,
    /// The port that holds it, and the one that it came by.
    pub(super) port: u16,
    pub(super) origin: Port,
    /// The use that has stored it.
    pub(super) user: u8,
    pub(super) is_copy: bool,
    /// Whether its origin knows the location.
    pub(super) is_announced: bool,
    /// From the order to retrieve it until it has been read.
    pub(super) is_wanted: bool,
    pub(super) deletion: Deletion,
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(
        packet: Packet,
        origin: Port,
        user: u8,
        is_copy: bool,
        route: Option<(Route, Vc)>,
    ) -> Self {
        let deletion = Deletion::NotOrdered;
        Self {
            packet,
            route,
            footprint: 0,
            port: 0,
            origin,
            user,
            is_copy,
            is_announced: false,
            is_wanted: false,
            deletion,
        }
    }
}

/// A packet lies wholly in one port's partition. Its place is reserved before it sets off.
pub(super) struct Pool {
    sizes: Box<[u32]>,
    /// Whole pages, so a packet fits if its flits do.
    free: Box<[u32]>,
    page: u32,
    /// The ports of each column that have a partition; the others are never considered.
    columns: Box<[Box<[u16]>]>,
    entries: Slab<Entry>,
}

impl Pool {
    pub(super) fn new<'a>(
        sizes: Box<[u32]>,
        page: u32,
        columns: impl Iterator<Item = &'a [u16]>,
    ) -> Self {
        let lenders = |ports: &[u16]| {
            ports.iter().copied().filter(|&port| sizes[usize::from(port)] > 0).collect()
        };
        Self {
            columns: columns.map(lenders).collect(),
            free: sizes.clone(),
            sizes,
            page,
            entries: Slab::new(),
        }
    }

    /// The most free flits at any port of a column.
    #[inline(always)]
    pub(super) fn most_room_in(&self, column: usize) -> u32 {
        self.columns[column].iter().fold(0, |most, &port| most.max(self.free[usize::from(port)]))
    }

    /// Reserves a place for a packet in a column that has room for it.
    #[inline(always)]
    pub(super) fn reserve(&mut self, column: usize, mut entry: Entry) -> Location {
        entry.footprint = u32::from(entry.packet.flits).next_multiple_of(self.page);
        entry.port = self.take_room(column, entry.footprint, |_| 0);
        Location(self.entries.insert(entry) as u32)
    }

    /// Moves a reserved place to the best port of its column, and returns that port.
    #[inline(always)]
    pub(super) fn move_within(
        &mut self,
        column: usize,
        location: Location,
        merit: impl Fn(usize) -> u32,
    ) -> usize {
        let Entry { port: from, footprint, .. } = self[location];
        self.free[usize::from(from)] += footprint;
        let to = self.take_room(column, footprint, merit);
        self[location].port = to;
        to.into()
    }

    /// Takes room at the port of a column that has it and the highest `merit`; of equals, at the
    /// emptiest.
    #[inline(always)]
    fn take_room(&mut self, column: usize, flits: u32, merit: impl Fn(usize) -> u32) -> u16 {
        let mut best = (0, 0);
        for &port in &self.columns[column] {
            let free = self.free[usize::from(port)];
            let score = u64::from(merit(port.into())) << 32 | u64::from(free);
            best = if (free >= flits) & (score > best.0) { (score, port) } else { best };
        }
        assert!(best.0 > 0, "a stash overran");
        self.free[usize::from(best.1)] -= flits;
        best.1
    }

    #[inline(always)]
    pub(super) fn delete(&mut self, location: Location) {
        let Entry { port, footprint, .. } = self.entries.remove(location.0 as usize);
        self.free[usize::from(port)] += footprint;
    }

    /// Flits that are stored or reserved.
    pub(super) fn used(&self) -> u32 {
        self.sizes.iter().zip(&self.free).map(|(size, free)| size - free).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.free == self.sizes && self.entries.is_empty()
    }
}

impl Index<Location> for Pool {
    type Output = Entry;
    #[inline(always)]
    fn index(&self, location: Location) -> &Entry {
        &self.entries[location.0 as usize]
    }
}

impl IndexMut<Location> for Pool {
    #[inline(always)]
    fn index_mut(&mut self, location: Location) -> &mut Entry {
        &mut self.entries[location.0 as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_of_whole_pages_moves_only_to_a_port_with_room() {
        let mut pool = Pool::new([30, 0, 20, 15].into(), 5, [&[0, 1, 2, 3][..]].into_iter());
        let packet = Packet { flits: 16, ..Packet::default() };
        let location = pool.reserve(0, Entry::new(packet, Port(0), 0, true, None));
        assert_eq!((pool[location].port, pool.most_room_in(0), pool.used()), (0, 20, 20));
        assert_eq!(pool.move_within(0, location, |port| port as u32), 2);
        assert_eq!((pool[location].port, pool.most_room_in(0), pool.is_empty()), (2, 30, false));
        pool.delete(location);
        assert!(pool.is_empty());
    }
}
