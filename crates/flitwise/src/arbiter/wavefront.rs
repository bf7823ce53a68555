//! The wrapped wavefront allocator (Tamir and Chi, 1993).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Allocator, AllocatorModel, Matrix, Request, Verdict};
use crate::settings::ConfigError;

/// Grants the diagonals of the request matrix one after another, which leaves no input and output
/// idle that could be matched. The first diagonal moves on with each allocation. Under an arbiter
/// other than `round_robin`, requests with a better key go before all others.
#[derive(Clone, Copy, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Wavefront {
    /// Whether it moves past the first diagonal that had a grant, and not just by one. This is
    /// fairer where requests are sparse.
    skip_diagonals: bool,
}

crate::register!(dyn AllocatorModel, "wavefront", Wavefront);

impl AllocatorModel for Wavefront {
    fn build(&self) -> Result<Box<dyn Allocator>, ConfigError> {
        Ok(Box::new(*self))
    }
}

const OPEN: u64 = u64::MAX;
const MATCHED: u64 = 0;

impl Allocator for Wavefront {
    fn allocate(&self, requests: &mut [Request], table: &mut Vec<[u64; 2]>, matrix: &mut Matrix) {
        let Matrix { size, state: first } = *matrix;
        let wave = |it: &Request| (it.ends[0] + it.ends[1] + size - first) % size;
        // Ranks differ, and so decide between requests for the same pair of ports.
        requests.sort_unstable_by_key(|it| (it.speculative, it.class, wave(it), it.ranks[0]));
        let Some(leader) = requests.first() else { return };
        matrix.state = (first + 1 + if self.skip_diagonals { wave(leader) } else { 0 }) % size;

        table.resize(table.len().max(size as usize), [OPEN; 2]);
        for request in &mut *requests {
            let [input, output] = request.ends.map(|end| end as usize);
            request.verdict = Verdict::Denied;
            if table[input][0] == OPEN && table[output][1] == OPEN {
                (table[input][0], table[output][1]) = (MATCHED, MATCHED);
                request.verdict = Verdict::Granted;
            }
        }
        for &Request { ends: [input, output], .. } in &*requests {
            (table[input as usize][0], table[output as usize][1]) = (OPEN, OPEN);
        }
    }

    fn has_state(&self) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pairs that are granted in each of three allocations of the same requests.
    fn grants(skip_diagonals: bool, pairs: &[[usize; 2]]) -> [Vec<[u32; 2]>; 3] {
        let (mut matrix, mut table) = (Matrix { size: 4, state: 0 }, Vec::new());
        std::array::from_fn(|_| {
            let mut requests: Vec<_> =
                (0..).zip(pairs).map(|(rank, &ends)| Request::new(0, ends, [rank; 2])).collect();
            Wavefront { skip_diagonals }.allocate(&mut requests, &mut table, &mut matrix);
            assert!(table.iter().all(|&port| port == [OPEN; 2]));
            requests.retain(|request| request.verdict == Verdict::Granted);
            requests.iter().map(|request| request.ends).collect()
        })
    }

    #[test]
    fn each_matching_is_maximal_and_starts_a_diagonal_later() {
        let [first, second, third] = grants(false, &[[0, 0], [0, 1], [1, 0], [1, 1]]);
        assert_eq!(first, [[0, 0], [1, 1]]);
        assert_eq!(second, [[0, 1], [1, 0]]);
        assert_eq!(third, [[1, 1], [0, 0]]);
    }

    #[test]
    fn skipping_empty_diagonals_makes_neighbours_take_turns() {
        let rivals = [[2, 0], [3, 0]];
        assert_eq!(grants(false, &rivals).concat(), [[2, 0], [2, 0], [2, 0]]);
        assert_eq!(grants(true, &rivals).concat(), [[2, 0], [3, 0], [2, 0]]);
    }
}
