//! Finite fields of a few hundred elements.

/// The field of pⁿ elements. An element is a polynomial, whose coefficients are its digits base p.
#[derive(Clone, Debug)]
pub(super) struct Field {
    prime: u32,
    order: u32,
    /// The powers of a primitive element, which are all elements but zero.
    powers: Vec<u32>,
    logarithms: Vec<usize>,
}

impl Field {
    /// The field of `order` elements, if that is a power of a prime.
    pub(super) fn new(order: u32) -> Option<Self> {
        let prime = (2..=order).find(|&divisor| order.is_multiple_of(divisor))?;
        if prime.pow(order.ilog(prime)) != order {
            return None;
        }
        let mut field =
            Self { prime, order, powers: Vec::new(), logarithms: vec![0; order as usize] };
        field.powers = (1..order).find_map(|overflow| field.powers_of_x(overflow))?;
        for (exponent, &power) in field.powers.iter().enumerate() {
            field.logarithms[power as usize] = exponent;
        }
        Some(field)
    }

    /// The powers of x if xⁿ is `overflow`, provided that they run through all elements but zero.
    fn powers_of_x(&self, overflow: u32) -> Option<Vec<u32>> {
        let (top, mut powers) = (self.order / self.prime, vec![1]);
        while powers.len() < self.order as usize {
            let last = powers[powers.len() - 1];
            match self.add_multiple(last % top * self.prime, last / top, overflow) {
                1 => break,
                next => powers.push(next),
            }
        }
        (powers.len() + 1 == self.order as usize).then_some(powers)
    }

    /// `a + times × b`, for a whole number of times.
    fn add_multiple(&self, a: u32, times: u32, b: u32) -> u32 {
        let places = (0..self.order.ilog(self.prime)).map(|place| self.prime.pow(place));
        places.map(|place| (a / place + times * (b / place)) % self.prime * place).sum()
    }

    pub(super) fn order(&self) -> u32 {
        self.order
    }

    pub(super) fn add(&self, a: u32, b: u32) -> u32 {
        self.add_multiple(a, 1, b)
    }

    pub(super) fn subtract(&self, a: u32, b: u32) -> u32 {
        self.add_multiple(a, self.prime - 1, b)
    }

    pub(super) fn multiply(&self, a: u32, b: u32) -> u32 {
        if a == 0 || b == 0 {
            return 0;
        }
        self.power(self.logarithms[a as usize] + self.logarithms[b as usize])
    }

    /// A power of the primitive element.
    pub(super) fn power(&self, exponent: usize) -> u32 {
        self.powers[exponent % self.powers.len()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prime_powers_have_fields_in_which_multiplication_distributes() {
        let fields: Vec<_> = (0..=27).filter_map(Field::new).collect();
        let orders: Vec<_> = fields.iter().map(Field::order).collect();
        assert_eq!(orders, [2, 3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 23, 25, 27]);
        for field in fields {
            let q = field.order();
            for [a, b, c] in (0..q * q * q).map(|n| [n % q, n / q % q, n / q / q]) {
                let products = field.add(field.multiply(a, b), field.multiply(a, c));
                assert_eq!(field.multiply(a, field.add(b, c)), products);
                assert_eq!(field.subtract(field.add(a, b), b), a);
            }
        }
    }
}
