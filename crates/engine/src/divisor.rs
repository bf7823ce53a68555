//! Division by a number that is fixed at set-up.

/// A divisor with its reciprocal, so that a multiplication stands in for a division that costs
/// ten times as much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divisor {
    value: u64,
    /// 2^63 / value, rounded up.
    reciprocal: u64,
}

impl Divisor {
    /// Prepares to divide by a positive `value`.
    pub const fn new(value: u64) -> Self {
        Self { value, reciprocal: (1u64 << 63).div_ceil(value) }
    }

    /// The number divided by.
    #[inline(always)]
    pub fn value(self) -> u64 {
        self.value
    }

    /// The largest dividend whose quotient is sure to be exact.
    pub fn exact_up_to(self) -> u64 {
        (u64::MAX >> 1) / self.value
    }

    /// The quotient, rounded down, of a dividend below 2^63. Beyond
    /// [`exact_up_to`](Self::exact_up_to) it may be one too high.
    #[inline(always)]
    pub fn divide(self, dividend: u64) -> u64 {
        ((u128::from(dividend << 1) * u128::from(self.reciprocal)) >> 64) as u64
    }

    /// The quotient and remainder of an index.
    #[inline(always)]
    pub fn split(self, index: u32) -> (u32, u32) {
        let quotient = self.divide(u64::from(index)) as u32;
        (quotient, index - quotient * self.value as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_division() {
        for value in [1, 2, 3, 10, 13, 1000, 999_983, (1 << 31) - 1] {
            let divisor = Divisor::new(value);
            let limit = divisor.exact_up_to();
            // The error grows with the dividend, and shows first just below a multiple.
            let multiples = (0..2).map(|back| (limit / value - back) * value);
            let edges = multiples.flat_map(|multiple| [multiple - 1, multiple]);
            for dividend in (0..2000).chain(edges).chain([u32::MAX.into(), limit]) {
                assert_eq!(divisor.divide(dividend), dividend / value);
                let (index, value) = (dividend as u32, value as u32);
                assert_eq!(divisor.split(index), (index / value, index % value));
            }
        }
    }

    #[test]
    fn beyond_its_range_it_is_at_most_one_too_high() {
        for value in [3, 13, 999_983] {
            for dividend in (1 << 63) - 30..1 << 63 {
                assert!(Divisor::new(value).divide(dividend) - dividend / value <= 1);
            }
        }
    }
}
