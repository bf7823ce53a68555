//! The stashing partitions of all ports: store, retrieve and delete.

use slab::Slab;

use crate::packet::Packet;

/// Where a copy is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location(u32);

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

    /// The most free flits at any port of a column, and that port.
    #[inline]
    pub(super) fn emptiest_in(&self, column: usize) -> Option<(u32, u16)> {
        self.columns[column].iter().map(|&port| (self.free[usize::from(port)], port)).max()
    }

    #[inline]
    pub(super) fn reserve(&mut self, port: u16, flits: u16) {
        let free = &mut self.free[usize::from(port)];
        *free = free.checked_sub(flits.into()).expect("a stash overran");
    }

    /// Moves a reserved place to the port of its column that has room and the highest `merit`,
    /// and of those the emptiest. Returns that port.
    #[inline]
    pub(super) fn move_reservation(
        &mut self,
        from: u16,
        column: usize,
        flits: u16,
        merit: impl Fn(u16) -> u32,
    ) -> u16 {
        self.free[usize::from(from)] += u32::from(flits);
        let ports = self.columns[column].iter().map(|&port| (self.free[usize::from(port)], port));
        let roomy = ports.filter(|&(free, _)| free >= flits.into());
        let (.., to) = roomy
            .map(|(free, port)| (merit(port), free, port))
            .max()
            .expect("its own place has room");
        self.reserve(to, flits);
        to
    }

    /// Keeps a packet in the place that is reserved for it.
    #[inline]
    pub(super) fn store(&mut self, port: u16, packet: Packet) -> Location {
        Location(self.copies.insert((port, packet)) as u32)
    }

    /// A copy's port and packet. The copy stays.
    pub(super) fn retrieve(&self, location: Location) -> (u16, Packet) {
        self.copies[location.0 as usize]
    }

    #[inline]
    pub(super) fn delete(&mut self, location: Location) {
        let (port, packet) = self.copies.remove(location.0 as usize);
        self.free[usize::from(port)] += u32::from(packet.flits);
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
        assert_eq!(pool.emptiest_in(0), Some((30, 0)));
        pool.reserve(0, 16);
        assert_eq!(pool.move_reservation(0, 0, 16, u32::from), 2);
        let location = pool.store(2, Packet { flits: 16, ..Packet::default() });
        assert_eq!((pool.retrieve(location).0, pool.is_empty()), (2, false));
        pool.delete(location);
        assert!(pool.is_empty());
    }
}
