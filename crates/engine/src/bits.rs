//! Request masks, searched by counting zeros.

use std::ops::Range;

/// The set bits of a word, lowest first.
#[derive(Clone, Copy, Debug)]
pub struct Bits(pub u64);

impl Bits {
    /// The set bits of `word` from bit `start` upwards, then the ones below it.
    #[inline]
    pub fn rotated(word: u64, start: usize) -> impl Iterator<Item = usize> {
        Self(word.rotate_right(start as u32)).map(move |bit| (bit + start) % 64)
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        (word != 0).then(|| {
            self.0 &= word - 1;
            word.trailing_zeros() as usize
        })
    }
}

/// A set of requesters. The first 64 lie in the mask itself, so a narrow one costs a single word.
#[derive(Clone, Debug, Default)]
pub struct Mask {
    low: u64,
    /// Made when the first of them is inserted.
    high: Option<Box<WideWords>>,
}

#[derive(Clone, Debug, Default)]
struct WideWords(Vec<u64>);

impl Mask {
    /// Adds a requester.
    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        *self.word_mut(bit) |= 1 << (bit % 64);
    }

    /// Removes a requester.
    #[inline(always)]
    pub fn remove(&mut self, bit: usize) {
        *self.word_mut(bit) &= !(1 << (bit % 64));
    }

    #[inline(always)]
    fn word_mut(&mut self, bit: usize) -> &mut u64 {
        if bit < 64 { &mut self.low } else { self.high_word_mut(bit / 64 - 1) }
    }

    #[inline(never)]
    fn high_word_mut(&mut self, index: usize) -> &mut u64 {
        let words = &mut self.high.get_or_insert_default().0;
        words.resize(words.len().max(index + 1), 0);
        &mut words[index]
    }

    /// Whether there is no requester.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.low == 0 && (self.high.is_none() || self.next_wide(64, usize::MAX).is_none())
    }

    /// The requesters in round-robin order from `start`, which may be one past the last.
    #[inline(always)]
    pub fn iter_from(&self, start: usize) -> RoundRobin<'_> {
        let narrow = self.high.is_none();
        let bits = Bits(if narrow { self.low.rotate_right(start as u32) } else { 0 });
        RoundRobin { bits, start, wide: (!narrow).then_some((self, start..usize::MAX)) }
    }

    /// Removes all requesters.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.low = 0;
        self.high.iter_mut().for_each(|words| words.0.fill(0));
    }

    #[inline(never)]
    fn next_wide(&self, from: usize, end: usize) -> Option<usize> {
        let high = self.high.iter().flat_map(|words| &words.0);
        let words = std::iter::once(&self.low).chain(high).enumerate().skip(from / 64);
        let mut bits = words.filter_map(|(index, &word)| {
            let unseen = if index == from / 64 { u64::MAX << (from % 64) } else { u64::MAX };
            Some(index * 64 + Bits(word & unseen).next()?)
        });
        bits.next().filter(|&bit| bit < end)
    }
}

/// The requesters of a [`Mask`] in the order of a round-robin arbiter.
#[derive(Debug)]
pub struct RoundRobin<'a> {
    bits: Bits,
    start: usize,
    /// A mask of several words, and the part of it that is being searched.
    wide: Option<(&'a Mask, Range<usize>)>,
}

impl Iterator for RoundRobin<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if let Some(bit) = self.bits.next() {
            return Some((bit + self.start) % 64);
        }
        let (mask, range) = self.wide.as_mut()?;
        let mut found = mask.next_wide(range.start, range.end);
        if found.is_none() && range.end == usize::MAX {
            range.end = self.start;
            found = mask.next_wide(0, range.end);
        }
        range.start = found? + 1;
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_wrap_once_at_every_width() {
        for width in [5, 64, 65, 128, 512] {
            let mut mask = Mask::default();
            (0..width).for_each(|bit| mask.insert(bit));
            (1..width).step_by(3).for_each(|bit| mask.remove(bit));
            let members: Vec<usize> = (0..width).filter(|bit| bit % 3 != 1).collect();
            for start in (0..=width).filter(|start| *start < 8 || (start + 1) % 64 < 4) {
                let mut expected = members.clone();
                expected.sort_by_key(|&bit| (bit + width - start) % width);
                assert_eq!(mask.iter_from(start).collect::<Vec<_>>(), expected, "{width}, {start}");
            }
            mask.clear();
            assert!(mask.is_empty());
            mask.insert(width - 1);
            assert!(!mask.is_empty());
        }
    }

    #[test]
    fn rotation_starts_at_the_given_bit() {
        assert_eq!(Bits::rotated(0b10110, 2).collect::<Vec<_>>(), [2, 4, 1]);
        assert_eq!(Bits::rotated(0b10110, 64).collect::<Vec<_>>(), [1, 2, 4]);
    }

    #[test]
    fn each_bit_comes_and_goes_alone() {
        for bit in [0, 1, 63, 64, 127, 128, 511] {
            let mut mask = Mask::default();
            for _ in 0..2 {
                mask.insert(bit);
                assert!(!mask.is_empty());
                assert!([0, bit, bit + 1].iter().all(|&start| mask.iter_from(start).eq([bit])));
            }
            for _ in 0..2 {
                mask.remove(bit);
                assert!(mask.is_empty() && mask.iter_from(bit).next().is_none());
            }
            let words = mask.high.map_or(0, |words| words.0.len());
            assert_eq!(words, bit / 64, "it has only the words that it needs");
        }
    }
}
