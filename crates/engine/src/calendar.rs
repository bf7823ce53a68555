//! Lists of what is due in each of the next few cycles.

use std::ops::Range;

use crate::{List, Table, Ticks, Writer};

/// Some of a calendar's lists, one for each tick, and a delay with which items go into them. Times
/// that are further apart than its horizon may share a list.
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
    fn span(self) -> Ticks {
        Ticks(u64::from(self.mask) + 1)
    }

    /// The same lists, so much later.
    pub fn delayed(self, delay: Ticks) -> Self {
        Self { delay: self.delay.wrapping_add(delay.0 as u16), ..self }
    }

    #[inline(always)]
    fn list(self, time: Ticks) -> u16 {
        self.first + ((time.0 as u16).wrapping_add(self.delay) & self.mask)
    }

    /// An item for a [batch](Calendar::batch), which is due at a time after the ring's delay.
    #[inline(always)]
    pub fn book<T>(self, time: Ticks, item: T) -> Booking<T> {
        Booking { item, list: self.list(time) }
    }
}

/// An item, and the list for which it is meant.
#[derive(Clone, Copy, Debug, Default)]
pub struct Booking<T> {
    item: T,
    list: u16,
}

/// The lists of several rings.
#[derive(Debug)]
pub struct Calendar<T> {
    lists: Table<List<T>>,
    batch: List<Booking<T>>,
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
        (
            Self { lists: (0..lists).map(|_| List::default()).collect(), batch: List::default() },
            rings,
        )
    }

    /// What is due at a time, after the ring's delay.
    #[inline(always)]
    pub fn at(&mut self, ring: Ring, time: Ticks) -> &mut List<T> {
        &mut self.lists[ring.list(time)]
    }

    /// The first of some `times` at which anything is due in one of the rings, or else their end.
    pub fn next_due(&self, rings: &[Ring], times: Range<Ticks>) -> Ticks {
        rings.iter().fold(times.end, |end, &ring| {
            let mut distinct = (times.start.0..end.min(times.start + ring.span()).0).map(Ticks);
            distinct.find(|&time| !self.lists[ring.list(time)].is_empty()).unwrap_or(end)
        })
    }

    /// Takes up to so many bookings, which wait until they are [filed](Self::file).
    ///
    /// A long loop that went to the lists itself would run one round at a time: the processor cannot
    /// tell early enough which rounds share a list.
    #[inline(always)]
    pub fn batch(&mut self, most: usize) -> Writer<'_, Booking<T>> {
        self.batch.writer(most)
    }

    /// Moves the bookings to their lists.
    #[inline(always)]
    pub fn file(&mut self) {
        for &mut Booking { item, list } in self.batch.drain() {
            self.lists[list].push(item);
        }
    }

    /// Takes out what is due at a time, if anything, so that more can be booked meanwhile.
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
    fn rings_and_the_times_within_their_horizons_stay_apart() {
        let (mut calendar, [short, long]) = Calendar::new([Ticks(0), Ticks(8)]);
        let start = (1 << 16) - 20;
        for now in start..start + 40 {
            let mut batch = calendar.batch(1);
            batch.push(long.delayed(Ticks(8)).book(Ticks(now), now));
            batch.close();
            calendar.file();
            calendar.at(short, Ticks(now)).push(0);
            let due = calendar.take(long, Ticks(now));
            assert_eq!(due.as_deref(), (now >= start + 8).then_some(&[now - 8][..]));
            calendar.recycle(long, Ticks(now), due.unwrap_or_default());
        }
        assert_eq!(**calendar.at(short, Ticks(0)), [0; 40]);
    }

    #[test]
    fn the_next_item_is_found_in_any_ring() {
        let (mut calendar, rings) = Calendar::new([Ticks(3), Ticks(100)]);
        assert_eq!(calendar.next_due(&rings, Ticks(10)..Ticks::NEVER), Ticks::NEVER);
        calendar.at(rings[1], Ticks(90)).push(());
        assert_eq!(
            [50, 99].map(|end| calendar.next_due(&rings, Ticks(10)..Ticks(end)).0),
            [50, 90]
        );
        calendar.at(rings[0], Ticks(13)).push(());
        assert_eq!(calendar.next_due(&rings, Ticks(10)..Ticks(99)), Ticks(13));
    }

    #[test]
    fn the_largest_calendar_tells_all_its_times_apart() {
        let (mut calendar, rings) = Calendar::new([Ticks((1 << 15) - 1); 2]);
        let now = Ticks((1 << 56) - 1);
        let last = now + Ticks((1 << 15) - 1);
        calendar.at(rings[1].delayed(Ticks(1 << 14)).delayed(Ticks((1 << 14) - 1)), now).push(7);
        assert_eq!(calendar.next_due(&rings[1..], now..Ticks::NEVER), last);
        assert!(calendar.take(rings[0], last).is_none() && calendar.take(rings[1], now).is_none());
        assert_eq!(**calendar.at(rings[1], last), [7]);
    }

    #[test]
    #[should_panic(expected = "too many lists")]
    fn lists_that_a_ring_cannot_number_are_refused() {
        Calendar::<u8>::new([Ticks((1 << 16) - 1), Ticks(0)]);
    }

    #[test]
    fn a_recycled_list_is_empty_and_keeps_its_memory() {
        let (mut calendar, [ring]) = Calendar::new([Ticks(3)]);
        calendar.at(ring, Ticks(2)).push(7);
        let list = calendar.take(ring, Ticks(2)).unwrap();
        let memory = list.as_ptr();
        calendar.recycle(ring, Ticks(2), list);
        let list = calendar.at(ring, Ticks(6));
        assert!(list.is_empty() && list.as_ptr() == memory);
    }
}
