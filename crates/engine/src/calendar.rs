//! Lists of what is due in each of the next few cycles.

use std::ops::{Deref, DerefMut};

use crate::Ticks;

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

impl<T: Copy> List<T> {
    /// Appends an item.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_if(true, item);
    }

    /// Appends an item if it is `wanted`.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, item: T) {
        let len = self.len;
        if len >= self.items.len() {
            self.grow(item);
        }
        if let Some(place) = self.items.get_mut(len) {
            *place = item;
        }
        self.len = len + usize::from(wanted);
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, filler: T) {
        let mut items = std::mem::take(&mut self.items).into_vec();
        items.resize(items.len() + items.len() / 2 + 4, filler);
        self.items = items.into();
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

/// A ring of lists, one for each tick. Times that are its [span](Self::span) apart share a list.
#[derive(Debug)]
pub struct Calendar<T> {
    lists: Box<[List<T>]>,
}

impl<T: Copy> Calendar<T> {
    /// A calendar that tells a time from those up to `horizon` after it.
    pub fn new(horizon: Ticks) -> Self {
        Self { lists: vec![List::default(); (horizon.0 as usize + 1).next_power_of_two()].into() }
    }

    /// The number of times that it tells apart.
    pub fn span(&self) -> Ticks {
        Ticks(self.lists.len() as u64)
    }

    /// What is due at a time.
    #[inline(always)]
    pub fn at(&mut self, time: Ticks) -> &mut List<T> {
        &mut self.lists[time.0 as usize & self.lists.len().wrapping_sub(1)]
    }

    /// Takes out what is due at a time, if anything, so that more can be booked meanwhile.
    #[inline(always)]
    pub fn take(&mut self, time: Ticks) -> Option<List<T>> {
        let list = self.at(time);
        (!list.is_empty()).then(|| std::mem::take(list))
    }

    /// Keeps the memory of the list that was [taken](Self::take) at a time.
    #[inline(always)]
    pub fn recycle(&mut self, time: Ticks, mut list: List<T>) {
        list.clear();
        let stand_in = std::mem::replace(self.at(time), list);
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
    fn times_within_the_horizon_stay_apart() {
        let mut calendar = Calendar::new(Ticks(8));
        for now in 0..40 {
            calendar.at(Ticks(now + 8)).push(now);
            let due = calendar.take(Ticks(now));
            assert_eq!(due.as_ref().map(|due| due.to_vec()), now.checked_sub(8).map(|it| vec![it]));
            calendar.recycle(Ticks(now), due.unwrap_or_default());
        }
    }
}
