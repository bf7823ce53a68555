//! The coordinates of every switch in one word each.

use flitwise_engine::Table;

use crate::topology::{Gap, Lattice};

/// Finds the first dimension in which two switches differ with neither a division nor a branch.
pub(super) struct Coordinates {
    /// By switch, a field for each dimension.
    words: Table<u64>,
    /// The sides, packed alike, and a bit above them.
    sides: u64,
    end: u64,
    /// The logarithm of a field's bits.
    width: u32,
}

impl Coordinates {
    /// None if they do not fit in a word.
    pub(super) fn new(lattice: &Lattice) -> Option<Self> {
        let sides = lattice.sides();
        let longest = sides.iter().map(|side| side.value()).max()?;
        let width = (longest.ilog2() + 1).next_power_of_two().ilog2();
        let end = 1u64.checked_shl((sides.len() as u32) << width)?;
        let pack = |fields: &mut dyn Iterator<Item = u64>| {
            fields.enumerate().fold(0, |word, (nth, field)| word | field << (nth << width))
        };
        let word = |switch| {
            pack(
                &mut (0..sides.len()).map(|dimension| lattice.coordinate(switch, dimension).into()),
            )
        };
        let words = (0..lattice.switches()).map(word).collect();
        Some(Self { words, sides: pack(&mut sides.iter().map(|side| side.value())), end, width })
    }

    /// The first of their [gaps](Lattice::gaps), and whether there is none. Its dimension is then
    /// one more than the last, and all else zero.
    #[inline(always)]
    pub(super) fn first_gap(&self, from: u32, to: u32) -> (Gap, bool) {
        let (from, to) = (self.words[from as usize], self.words[to as usize]);
        let dimension = ((from ^ to) | self.end).trailing_zeros() >> self.width;
        let field =
            |word: u64| (word >> (dimension << self.width)) as u32 & ((1 << (1 << self.width)) - 1);
        let (side, here, there) = (field(self.sides), field(from), field(to));
        (Gap { dimension: dimension as usize, side, here, there }, from == to)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_gap_is_the_lattices() {
        let fields = |gap: Gap| (gap.dimension, gap.side, gap.here, gap.there);
        for shape in [&[1][..], &[3, 1, 4], &[16, 2], &[2; 6], &[256]] {
            let lattice = Lattice::new(shape, &[1]).unwrap();
            let coordinates = Coordinates::new(&lattice).unwrap();
            for (from, to) in (0..lattice.switches())
                .flat_map(|from| (0..lattice.switches()).map(move |to| (from, to)))
            {
                let (gap, is_none) = coordinates.first_gap(from, to);
                let expected = lattice.gaps(from, to).next().map(fields);
                assert_eq!(
                    (fields(gap), is_none),
                    (expected.unwrap_or((shape.len(), 0, 0, 0)), expected.is_none())
                );
            }
        }
        assert!(Coordinates::new(&Lattice::new(&[256, 2, 2, 2], &[1]).unwrap()).is_none());
    }
}
