//! Arrays with a cheaper check of their bounds.

use std::ops::{Deref, DerefMut, Index, IndexMut, Range};

/// An array whose panic names neither index nor length. Neither must then be in a register, which
/// makes the check one instruction where it was three.
#[derive(Clone, Debug)]
pub struct Table<T>(Box<[T]>);

#[cold]
#[inline(never)]
pub(crate) fn out_of_bounds() -> ! {
    panic!("an index lies outside its table")
}

macro_rules! index_by {
    ($($index:ty => $position:ty, $output:ty;)*) => {$(
        impl<T> Index<$index> for Table<T> {
            type Output = $output;
            #[inline(always)]
            fn index(&self, index: $index) -> &$output {
                self.0.get(<$position>::from(index)).unwrap_or_else(|| out_of_bounds())
            }
        }

        impl<T> IndexMut<$index> for Table<T> {
            #[inline(always)]
            fn index_mut(&mut self, index: $index) -> &mut $output {
                self.0.get_mut(<$position>::from(index)).unwrap_or_else(|| out_of_bounds())
            }
        }
    )*};
}

index_by! {
    u16 => usize, T;
    usize => usize, T;
    Range<usize> => Range<usize>, [T];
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

impl<T> From<Vec<T>> for Table<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items.into())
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
        let mut table: Table<usize> = (0..3).collect();
        table[2u16] += 1;
        let beyond: usize = table[2u16];
        table[beyond] = 0;
    }

    #[test]
    fn a_table_is_also_a_slice() {
        let mut table = Table::from(vec![1, 2, 3]);
        table.reverse();
        table[1..3].fill(7);
        assert_eq!((&*table, &table[0..2]), (&[3, 7, 7][..], &[3, 7][..]));
    }
}
