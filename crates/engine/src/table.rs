//! Arrays with a cheaper check of their bounds.

use std::ops::{Deref, DerefMut, Index, IndexMut};

/// An array whose panic names neither index nor length. Neither must then be in a register, which
/// makes the check one instruction where it was three.
#[derive(Clone, Debug)]
pub struct Table<T>(Box<[T]>);

#[cold]
#[inline(never)]
pub(crate) fn out_of_bounds() -> ! {
    panic!("an index lies outside its table")
}

impl<T, I: Into<usize>> Index<I> for Table<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: I) -> &T {
        self.0.get(index.into()).unwrap_or_else(|| out_of_bounds())
    }
}

impl<T, I: Into<usize>> IndexMut<I> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: I) -> &mut T {
        self.0.get_mut(index.into()).unwrap_or_else(|| out_of_bounds())
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];
    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Table<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T> FromIterator<T> for Table<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "outside its table")]
    fn the_last_item_is_the_last() {
        let mut table: Table<_> = (0..3).collect();
        table[2u16] += 1;
        table[usize::try_from(table[2u16]).unwrap()] = 0;
    }
}
