//! The stashing partitions of all ports: store, retrieve and delete.

use slab::Slab;

use crate::packet::Packet;

/// Where a copy is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location(pub(super) u32);

/// A packet lies wholly in one port's partition. Its place is reserved before it sets off.
pub(super) struct Pool {
    sizes: Box<[u32]>,
    free: Box<[u32]>,
    /// The ports of each column that have a partition; the others are never considered.
    columns: Box<[Box<[u16]>]>,
    copies: Slab<(u16, Packet)>,
}

impl Pool {
    pub(super) fn new<'a>(sizes: Box<[u32]>, columns: impl Iterator<Item = &'a [u16]>) -> Self {
        let lenders = |ports: &[u16]| {
            ports.iter().copied().filter(|&port| sizes[usize::from(port)] > 0).collect()
        };
        Self {
            columns: columns.map(lenders).collect(),
            free: sizes.clone(),
            sizes,
            copies: Slab::new(),
        }
    }

    /// The most free flits at any port of a column.
    #[inline(always)]
    pub(super) fn most_room_in(&self, column: usize) -> u32 {
        self.columns[column].iter().fold(0, |most, &port| most.max(self.free[usize::from(port)]))
    }

    /// Reserves a place for a packet in a column that has room for it.
    #[inline(always)]
    pub(super) fn reserve(&mut self, column: usize, packet: &Packet) -> Location {
        let port = self.take_room(column, packet.flits, |_| 0);
        Location(self.copies.insert((port, *packet)) as u32)
    }

    /// Moves a reserved place to the best port of its column, and returns that port.
    #[inline(always)]
    pub(super) fn move_within(
        &mut self,
        column: usize,
        location: Location,
        merit: impl Fn(usize) -> u32,
    ) -> usize {
        let (from, Packet { flits, .. }) = self.copies[location.0 as usize];
        self.free[usize::from(from)] += u32::from(flits);
        let to = self.take_room(column, flits, merit);
        self.copies[location.0 as usize].0 = to;
        to.into()
    }

    /// Takes room at the port of a column that has it and the highest `merit`; of equals, at the
    /// emptiest.
    #[inline(always)]
    fn take_room(&mut self, column: usize, flits: u16, merit: impl Fn(usize) -> u32) -> u16 {
        let mut best = (0, 0);
        for &port in &self.columns[column] {
            let free = self.free[usize::from(port)];
            let score = u64::from(merit(port.into())) << 32 | u64::from(free);
            best = if (free >= flits.into()) & (score > best.0) { (score, port) } else { best };
        }
        assert!(best.0 > 0, "a stash overran");
        self.free[usize::from(best.1)] -= u32::from(flits);
        best.1
    }

    /// The port that holds a copy.
    #[inline(always)]
    pub(super) fn port_of(&self, location: Location) -> usize {
        self.copies[location.0 as usize].0.into()
    }

    /// A copy's packet. The copy stays.
    #[inline(always)]
    pub(super) fn retrieve(&self, location: Location) -> &Packet {
        &self.copies[location.0 as usize].1
    }

    #[inline(always)]
    pub(super) fn delete(&mut self, location: Location) {
        let (port, packet) = self.copies.remove(location.0 as usize);
        self.free[usize::from(port)] += u32::from(packet.flits);
    }

    /// Flits that are stored or reserved.
    pub(super) fn used(&self) -> u32 {
        self.sizes.iter().zip(&self.free).map(|(size, free)| size - free).sum()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.free == self.sizes && self.copies.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_moves_only_to_a_port_with_room() {
        let mut pool = Pool::new([30, 0, 20, 10].into(), [&[0, 1, 2, 3][..]].into_iter());
        let location = pool.reserve(0, &Packet { flits: 16, ..Packet::default() });
        assert_eq!((pool.port_of(location), pool.most_room_in(0)), (0, 20));
        assert_eq!(pool.move_within(0, location, |port| port as u32), 2);
        assert_eq!((pool.port_of(location), pool.most_room_in(0), pool.is_empty()), (2, 30, false));
        pool.delete(location);
        assert!(pool.is_empty());
    }
}
