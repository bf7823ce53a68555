//! Request masks, searched by counting zeros.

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

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let word = self.0;
        (word != 0).then(|| {
            self.0 &= word - 1;
            word.trailing_zeros() as usize
        })
    }
}

/// Equally wide bit masks, one for each resource, of as many words as its requesters need.
#[derive(Clone, Debug)]
pub struct Masks {
    words_per_mask: usize,
    words: Box<[u64]>,
}

impl Masks {
    /// `count` empty masks of `width` bits.
    pub fn new(count: usize, width: usize) -> Self {
        let words_per_mask = width.div_ceil(64).max(1);
        Self { words_per_mask, words: vec![0; count * words_per_mask].into() }
    }

    /// Sets one bit of one mask.
    #[inline]
    pub fn insert(&mut self, mask: usize, bit: usize) {
        self.words[mask * self.words_per_mask + bit / 64] |= 1 << (bit % 64);
    }

    /// Clears one bit of one mask.
    #[inline]
    pub fn remove(&mut self, mask: usize, bit: usize) {
        self.words[mask * self.words_per_mask + bit / 64] &= !(1 << (bit % 64));
    }

    /// Whether a mask has any bit set.
    #[inline]
    pub fn any(&self, mask: usize) -> bool {
        if self.words_per_mask == 1 {
            return self.words[mask] != 0;
        }
        self.words[mask * self.words_per_mask..][..self.words_per_mask].iter().any(|&w| w != 0)
    }

    /// Clears a mask, visiting each bit that was set.
    #[inline]
    pub fn drain(&mut self, mask: usize, mut visit: impl FnMut(usize)) {
        let words = &mut self.words[mask * self.words_per_mask..][..self.words_per_mask];
        for (index, word) in words.iter_mut().enumerate() {
            Bits(std::mem::take(word)).for_each(|bit| visit(index * 64 + bit));
        }
    }

    /// The first answer that `accept` gives for a set bit, in round-robin order from `start`,
    /// which may be one past the last bit.
    #[inline]
    pub fn find_from<T>(
        &self,
        mask: usize,
        start: usize,
        mut accept: impl FnMut(usize) -> Option<T>,
    ) -> Option<T> {
        let count = self.words_per_mask;
        // One loop serves both widths, so that `accept` is inlined once.
        let (mut index, mut word, mut rotation, mut words_left) = if count == 1 {
            (0, self.words[mask].rotate_right(start as u32), start, 0)
        } else {
            let index = start / 64 % count;
            (index, self.words[mask * count + index] & (u64::MAX << (start % 64)), 0, count)
        };
        loop {
            for bit in Bits(word) {
                if let Some(found) = accept(index * 64 + (bit + rotation) % 64) {
                    return Some(found);
                }
            }
            if words_left == 0 {
                return None;
            }
            words_left -= 1;
            rotation = 0;
            index = (index + 1) % count;
            word = self.words[mask * count + index];
            if words_left == 0 {
                word &= !(u64::MAX << (start % 64));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_wrap_once_at_every_width() {
        for width in [5, 64, 65, 128, 512] {
            let mut masks = Masks::new(2, width);
            let members: Vec<usize> = (0..width).filter(|bit| bit % 3 != 1).collect();
            members.iter().for_each(|&bit| masks.insert(1, bit));
            assert!(masks.any(1) && !masks.any(0));
            for start in 0..=width {
                let mut visited = Vec::new();
                masks.find_from(1, start, |bit| {
                    visited.push(bit);
                    None::<()>
                });
                let mut expected = members.clone();
                expected.sort_by_key(|&bit| (bit + width - start) % width);
                assert_eq!(visited, expected, "width {width}, start {start}");
            }
            let mut drained = Vec::new();
            masks.drain(1, |bit| drained.push(bit));
            assert_eq!(drained, members);
            assert!(!masks.any(1));
        }
    }

    #[test]
    fn rotation_starts_at_the_given_bit() {
        assert_eq!(Bits::rotated(0b10110, 2).collect::<Vec<_>>(), [2, 4, 1]);
        assert_eq!(Bits::rotated(0b10110, 64).collect::<Vec<_>>(), [1, 2, 4]);
    }
}
