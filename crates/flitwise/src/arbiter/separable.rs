//! Separable allocation: one rank of arbiters, then the other.

use std::any::Any;
use std::hint::select_unpredictable;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Allocator, AllocatorModel, Matrix, Request, Side, Verdict};
use crate::settings::{ConfigError, in_range};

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

/// A separable allocator. Its cost follows the number of requests, not of ports.
#[derive(Clone, Copy, Debug)]
pub struct Separable {
    first: Side,
    iterations: u32,
    /// iSLIP's rules: no priorities, and only the first round moves arbiters.
    slips: bool,
}

/// In the scratch table, a port without a pick.
const OPEN: u64 = u64::MAX;
/// A port that is matched; no request is that good.
const MATCHED: u64 = 0;

impl Separable {
    /// One round, outputs first.
    pub const OUTPUT_FIRST: Self = Self { first: Side::Output, iterations: 1, slips: false };

    /// A number that is unique to a request, and the lower the sooner one side's arbiter takes it.
    #[inline(always)]
    fn merit(&self, request: &Request, side: usize, index: usize) -> u64 {
        u64::from(request.speculative & !self.slips) << 62
            | u64::from(request.ranks[side]) << 30
            | (index as u64 + 1)
    }
}

impl dyn Allocator {
    /// The side whose arbiters go first, if it is one round of separable allocation.
    pub(crate) fn single_round(&self) -> Option<Side> {
        let separable = (self as &dyn Any).downcast_ref::<Separable>()?;
        (separable.iterations == 1).then_some(separable.first)
    }
}

/// Each arbiter keeps the minimum of what it is offered, as who wins is too random to branch on.
/// The table is all [`OPEN`] between calls.
impl Allocator for Separable {
    fn allocate(&self, requests: &mut [Request], table: &mut Vec<[u64; 2]>, _: &mut Matrix) {
        // Most conflicts are between two requests, and then only the arbiter that they share matters.
        if let [one, other] = requests
            && (one.ends[0] == other.ends[0]) | (one.ends[1] == other.ends[1])
        {
            let side = usize::from(one.ends[0] != other.ends[0]);
            let one_wins = self.merit(one, side, 0) < self.merit(other, side, 1);
            let verdict = |wins| select_unpredictable(wins, Verdict::Granted, Verdict::Denied);
            return (one.verdict, other.verdict) = (verdict(one_wins), verdict(!one_wins));
        }
        let (first, second) = (self.first as usize, 1 - self.first as usize);
        let ends = |request: &Request| [first, second].map(|side| request.ends[side] as usize);
        for round in 0..self.iterations {
            for (index, request) in requests.iter().enumerate() {
                let [near, far] = ends(request);
                if near.max(far) >= table.len() {
                    table.resize(near.max(far) + 1, [OPEN; 2]);
                }
                let offer = select_unpredictable(
                    table[far][1] == MATCHED,
                    OPEN,
                    self.merit(request, first, index),
                );
                table[near][0] = table[near][0].min(offer);
            }
            for (index, request) in requests.iter().enumerate() {
                let [near, far] = ends(request);
                let picked = table[near][0] == self.merit(request, first, index);
                table[far][1] = table[far][1].min(select_unpredictable(
                    picked,
                    self.merit(request, second, index),
                    OPEN,
                ));
            }
            let grant =
                if self.slips && round > 0 { Verdict::GrantedQuietly } else { Verdict::Granted };
            for (index, request) in requests.iter_mut().enumerate() {
                let [near, far] = ends(request);
                let won = table[far][1] == self.merit(request, second, index);
                request.verdict = select_unpredictable(
                    won,
                    grant,
                    if round == 0 { Verdict::Denied } else { request.verdict },
                );
                table[near][0] = OPEN;
                table[far][1] =
                    select_unpredictable(won | (table[far][1] == MATCHED), OPEN, table[far][1]);
            }
            if round + 1 < self.iterations {
                for [near, far] in
                    requests.iter().filter(|request| request.verdict != Verdict::Denied).map(ends)
                {
                    (table[near][0], table[far][1]) = (MATCHED, MATCHED);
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
        let mut table = Vec::new();
        allocator.allocate(&mut requests, &mut table, &mut Matrix::default());
        assert!(table.iter().all(|&port| port == [OPEN; 2]));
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
