//! Division by a number that is fixed at set-up.

/// A divisor with its reciprocal, so that a multiplication stands in for a division that costs
/// ten times as much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Divisor {
    value: u64,
    reciprocal: u64,
}

impl Divisor {
    /// Prepares to divide by a positive `value`.
    pub fn new(value: u64) -> Self {
        Self { value, reciprocal: u64::MAX / value }
    }

    /// The number divided by.
    #[inline]
    pub fn value(self) -> u64 {
        self.value
    }

    /// The quotient, rounded down.
    #[inline]
    pub fn divide(self, dividend: u64) -> u64 {
        let estimate = ((u128::from(dividend) * u128::from(self.reciprocal)) >> 64) as u64;
        estimate + u64::from(dividend - estimate * self.value >= self.value)
    }

    /// The quotient and remainder of an index.
    #[inline]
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
        for value in [1, 2, 3, 10, 13, 1000, 999_983] {
            let divisor = Divisor::new(value);
            for dividend in (0..2000).chain(u64::MAX - 2000..=u64::MAX) {
                assert_eq!(divisor.divide(dividend), dividend / value);
                let (index, value) = (dividend as u32, value as u32);
                assert_eq!(divisor.split(index), (index / value, index % value));
            }
        }
    }
}
