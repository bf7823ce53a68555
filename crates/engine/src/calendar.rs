//! Lists of what is due in each of the next few cycles.

use std::ops::{Deref, DerefMut};

use crate::{Table, Ticks};

/// A list that can take an item or leave it without a branch. What happens to a flit is too random
/// to predict, and a wrong guess costs as much as fifty instructions.
#[derive(Clone, Debug)]
pub struct List<T> {
    items: Box<[T]>,
    len: usize,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Box::default(), len: 0 }
    }
}

impl<T: Copy + Default> List<T> {
    /// Appends an item.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_if(true, item);
    }

    /// Appends an item if it is `wanted`.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, item: T) {
        let len = self.len;
        let place = match self.items.get_mut(len) {
            Some(place) => place,
            None => self.grow(),
        };
        *place = item;
        self.len = len + usize::from(wanted);
    }

    /// Returns the first new place.
    #[cold]
    #[inline(never)]
    fn grow(&mut self) -> &mut T {
        let mut items = std::mem::take(&mut self.items).into_vec();
        items.resize(self.len + self.len / 2 + 4, T::default());
        self.items = items.into();
        &mut self.items[self.len]
    }

    /// Whether it has no item.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets all items.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }
}

impl<T> Deref for List<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.items[..self.len]
    }
}

impl<T> DerefMut for List<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items[..self.len]
    }
}

/// Some of a calendar's lists, one for each tick, and a delay with which items go into them. Times
/// that are its [span](Self::span) apart share a list.
///
/// Being plain data, a ring can be chosen by a look-up where a branch would be mispredicted.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ring {
    first: u16,
    mask: u16,
    delay: u16,
}

impl Ring {
    /// The number of times that it tells apart.
    pub fn span(self) -> Ticks {
        Ticks(u64::from(self.mask) + 1)
    }

    /// The same lists, so much later.
    pub fn delayed(self, delay: Ticks) -> Self {
        Self { delay: self.delay.wrapping_add(delay.0 as u16), ..self }
    }
}

/// The lists of several rings.
#[derive(Debug)]
pub struct Calendar<T> {
    lists: Table<List<T>>,
}

impl<T: Copy + Default> Calendar<T> {
    /// With a ring for each horizon, which tells a time from those up to that much later.
    pub fn new<const N: usize>(horizons: [Ticks; N]) -> (Self, [Ring; N]) {
        let mut lists = 0;
        let rings = horizons.map(|horizon| {
            let (first, span) = (lists, (horizon.0 + 1).next_power_of_two());
            lists += span;
            assert!(lists <= 1 << u16::BITS, "a calendar has too many lists");
            Ring { first: first as u16, mask: (span - 1) as u16, delay: 0 }
        });
        (Self { lists: (0..lists).map(|_| List::default()).collect() }, rings)
    }

    /// What is due at a time, after the ring's delay.
    #[inline(always)]
    pub fn at(&mut self, ring: Ring, time: Ticks) -> &mut List<T> {
        &mut self.lists[ring.first + ((time.0 as u16).wrapping_add(ring.delay) & ring.mask)]
    }

    /// Takes that out, if it is anything, so that more can be booked meanwhile.
    #[inline(always)]
    pub fn take(&mut self, ring: Ring, time: Ticks) -> Option<List<T>> {
        let list = self.at(ring, time);
        (!list.is_empty()).then(|| std::mem::take(list))
    }

    /// Keeps the memory of the list that was [taken](Self::take) at a time.
    #[inline(always)]
    pub fn recycle(&mut self, ring: Ring, time: Ticks, mut list: List<T>) {
        list.clear();
        let stand_in = std::mem::replace(self.at(ring, time), list);
        debug_assert!(stand_in.is_empty(), "something was booked for a time that is past");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_only_what_is_wanted() {
        let mut list = List::default();
        (0..100).for_each(|item| list.push_if(item % 3 == 1, item));
        assert!(list.iter().copied().eq((1..100).step_by(3)));
    }

    #[test]
    fn rings_and_the_times_within_their_horizons_stay_apart() {
        let (mut calendar, [short, long]) = Calendar::new([Ticks(0), Ticks(8)]);
        let start = (1 << 16) - 20;
        for now in start..start + 40 {
            calendar.at(long.delayed(Ticks(8)), Ticks(now)).push(now);
            calendar.at(short, Ticks(now)).push(0);
            let due = calendar.take(long, Ticks(now));
            assert_eq!(due.as_deref(), (now >= start + 8).then_some(&[now - 8][..]));
            calendar.recycle(long, Ticks(now), due.unwrap_or_default());
        }
        assert_eq!(**calendar.at(short, Ticks(0)), [0; 40]);
    }
}
