//! Lists that are filled without branches.

use std::ops::{Deref, DerefMut};

use crate::table::out_of_bounds;

/// A list that keeps its memory, and can be filled through a [`Writer`].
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
        let len = self.len;
        let place = match self.items.get_mut(len) {
            Some(place) => place,
            None => self.grow(1),
        };
        *place = item;
        self.len = len + 1;
    }

    /// Makes room for so many more items to be offered.
    #[inline(always)]
    pub fn writer(&mut self, most: usize) -> Writer<'_, T> {
        if self.len + most > self.items.len() {
            self.grow(most);
        }
        Writer { items: &mut self.items, len: self.len, home: &mut self.len }
    }

    /// Returns the first free place.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, more: usize) -> &mut T {
        let mut items = std::mem::take(&mut self.items).into_vec();
        items.resize((self.len + more) * 3 / 2 + 3, T::default());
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

    /// The same, and returns them.
    #[inline(always)]
    pub fn drain(&mut self) -> &mut [T] {
        &mut self.items[..std::mem::take(&mut self.len)]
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

/// Takes an item or leaves it without a branch. What happens to a flit is too random to predict, and
/// a wrong guess costs as much as fifty instructions.
#[must_use = "the items count only once it is closed"]
pub struct Writer<'a, T> {
    items: &'a mut [T],
    len: usize,
    home: &'a mut usize,
}

impl<T> Writer<'_, T> {
    /// Appends an item.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_if(true, item);
    }

    /// Appends an item if it is `wanted`.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, item: T) {
        *self.items.get_mut(self.len).unwrap_or_else(|| out_of_bounds()) = item;
        self.len += usize::from(wanted);
    }

    /// Hands the items to the list.
    #[inline(always)]
    pub fn close(self) {
        *self.home = self.len;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_only_what_is_wanted() {
        let mut list = List::default();
        (0..5).for_each(|item| list.push(3 * item));
        let mut writer = list.writer(85);
        (15..100).for_each(|item| writer.push_if(item % 3 == 0, item));
        writer.close();
        assert!(list.drain().iter().copied().eq((0..100).step_by(3)));
        assert!(list.is_empty());
    }

    #[test]
    fn a_list_grows_by_about_half_and_only_when_it_must() {
        for (len, more) in (0..30).flat_map(|len| (0..30).map(move |more| (len, more))) {
            let mut list = List::default();
            (0..len).for_each(|item| list.push(item));
            let (room, needed) = (list.items.len(), len + more);
            let mut writer = list.writer(more);
            (len..needed).for_each(|item| writer.push(item));
            writer.close();
            let ample = needed + needed / 2;
            let expected = if needed <= room { room..=room } else { ample..=ample + 3 };
            assert!(expected.contains(&list.items.len()), "{len} and {more} more");
            list.reverse();
            assert!(list.iter().copied().eq((0..needed).rev()));
            assert_eq!(list.is_empty(), needed == 0);
        }
    }

    #[test]
    #[should_panic(expected = "outside its table")]
    fn offering_more_than_announced_is_caught() {
        List::default().writer(0).push_if(false, 0);
    }
}
