//! Separable allocation: one rank of arbiters, then the other.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Allocator, AllocatorModel, Request, Verdict};
use crate::config::{ConfigError, in_range};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Settings {
    /// Rounds of matching, each among the ports that the ones before left free.
    iterations: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { iterations: 1 }
    }
}

impl Settings {
    pub(super) fn build(
        &self,
        first: Side,
        slips: bool,
    ) -> Result<Box<dyn Allocator>, ConfigError> {
        let iterations = in_range("iterations", self.iterations, 1, 512)?;
        Ok(Box::new(Separable { first, iterations, slips }))
    }
}

/// Each input picks one of its requests, then each output picks one of the inputs that picked it.
#[derive(Deserialize, Serialize, JsonSchema)]
struct InputFirst(Settings);

/// Each output picks one of its requests, then each input picks one of the outputs that picked it.
#[derive(Deserialize, Serialize, JsonSchema)]
struct OutputFirst(Settings);

crate::register!(dyn AllocatorModel, "separable_input_first", InputFirst);
crate::register!(dyn AllocatorModel, "separable_output_first", OutputFirst);

impl AllocatorModel for InputFirst {
    fn build(&self) -> Result<Box<dyn Allocator>, ConfigError> {
        self.0.build(Side::Input, false)
    }
}

impl AllocatorModel for OutputFirst {
    fn build(&self) -> Result<Box<dyn Allocator>, ConfigError> {
        self.0.build(Side::Output, false)
    }
}

/// One side of a matching.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The requesters.
    Input,
    /// The resources.
    Output,
}

/// A separable allocator. Its cost follows the number of requests, not of ports.
#[derive(Clone, Copy, Debug)]
pub struct Separable {
    first: Side,
    iterations: u32,
    /// iSLIP's rules: no priorities, and only the first round moves arbiters.
    slips: bool,
}

/// In the scratch table, a port without a pick, and one that is matched already.
const OPEN: u32 = u32::MAX;
const MATCHED: u32 = u32::MAX - 1;

impl Separable {
    /// One round, outputs first.
    pub const OUTPUT_FIRST: Self = Self { first: Side::Output, iterations: 1, slips: false };

    #[inline(always)]
    fn order(&self, request: &Request, side: usize) -> u64 {
        u64::from(request.speculative && !self.slips) << 32 | u64::from(request.ranks[side])
    }
}

impl Allocator for Separable {
    fn allocate(&self, requests: &mut [Request], picks: &mut Vec<u32>) {
        // Most conflicts are between two requests, and then only the arbiter that they share matters.
        if let [one, other] = requests
            && let Some(side) = (0..2).find(|&side| one.ends[side] == other.ends[side])
        {
            let one_wins = self.order(one, side) <= self.order(other, side);
            let verdict = |wins| if wins { Verdict::Granted } else { Verdict::Denied };
            return (one.verdict, other.verdict) = (verdict(one_wins), verdict(!one_wins));
        }
        let cell = |request: &Request, side: usize| 2 * request.ends[side] as usize + side;
        for request in requests.iter_mut() {
            request.verdict = Verdict::Denied;
            let cells = [cell(request, 0), cell(request, 1)];
            picks.resize(picks.len().max(cells[0].max(cells[1]) + 1), OPEN);
            cells.into_iter().for_each(|cell| picks[cell] = OPEN);
        }
        let (first, second) = (self.first as usize, 1 - self.first as usize);
        for round in 0..self.iterations {
            let offer = |picks: &mut [u32], index: usize, side: usize| {
                let order = |request: &Request| self.order(request, side);
                let pick = &mut picks[cell(&requests[index], side)];
                if *pick == OPEN || order(&requests[index]) < order(&requests[*pick as usize]) {
                    *pick = index as u32;
                }
            };
            for (index, request) in requests.iter().enumerate() {
                if picks[cell(request, first)] != MATCHED && picks[cell(request, second)] != MATCHED
                {
                    offer(picks, index, first);
                }
            }
            for (index, request) in requests.iter().enumerate() {
                if picks[cell(request, first)] == index as u32 {
                    offer(picks, index, second);
                }
            }
            let quiet = self.slips && round > 0;
            for (index, request) in requests.iter_mut().enumerate() {
                let cells = [cell(request, first), cell(request, second)];
                if picks[cells[1]] == index as u32 {
                    request.verdict =
                        if quiet { Verdict::GrantedQuietly } else { Verdict::Granted };
                    cells.into_iter().for_each(|cell| picks[cell] = MATCHED);
                } else if picks[cells[0]] == index as u32 {
                    picks[cells[0]] = OPEN;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arbiter::round_robin_rank;

    /// The verdicts when all pointers are at zero.
    fn verdicts(allocator: Separable, pairs: &[(usize, usize)]) -> Vec<Verdict> {
        let request = |&(input, output): &(usize, usize)| {
            Request::new(0, [input, output], [output, input].map(|end| round_robin_rank(end, 0)))
        };
        let mut requests: Vec<_> = pairs.iter().map(request).collect();
        allocator.allocate(&mut requests, &mut vec![7; 3]);
        requests.iter().map(|request| request.verdict).collect()
    }

    #[test]
    fn the_first_side_decides_what_is_lost() {
        use Verdict::{Denied, Granted};
        let pairs = [(0, 0), (0, 1), (1, 1)];
        assert_eq!(verdicts(Separable::OUTPUT_FIRST, &pairs), [Granted, Denied, Denied]);
        let input_first = Separable { first: Side::Input, ..Separable::OUTPUT_FIRST };
        assert_eq!(verdicts(input_first, &pairs), [Granted, Denied, Granted]);
    }

    #[test]
    fn islips_later_rounds_fill_in_quietly() {
        use Verdict::{Denied, Granted, GrantedQuietly};
        let islip = Separable { first: Side::Output, iterations: 2, slips: true };
        let pairs = [(0, 0), (0, 1), (1, 0), (1, 1)];
        assert_eq!(verdicts(islip, &pairs), [Granted, Denied, Denied, GrantedQuietly]);
    }
}
