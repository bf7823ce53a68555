//! Whether a job's latency has settled.

use crate::stats::Bin;

/// The stretches into which the time so far is cut.
pub(super) const STRETCHES: usize = 40;
/// A shorter tail has a small variance by chance.
const SHORTEST_TAIL: usize = 5;
/// In a large network even a negligible drift stands out from the noise.
const NEGLIGIBLE_DRIFT: f64 = 0.01;

/// The marginal standard error rule (White, Simulation 69(6), 1997): a series has settled if
/// cutting off at most its first half leaves the mean with the least standard error.
pub(super) fn has_settled(stretches: impl Iterator<Item = Bin>, latency: fn(&Bin) -> u128) -> bool {
    let means: Vec<f64> = stretches
        .filter(|bin| bin.packets > 0)
        .map(|bin| latency(&bin) as f64 / bin.packets as f64)
        .collect();
    let count = means.len();
    if count <= 2 * SHORTEST_TAIL {
        return true;
    }
    let error = |cut: usize| {
        let (tail, centre) = (&means[cut..], mean(&means[cut..]));
        tail.iter().map(|one| (one - centre).powi(2)).sum::<f64>() / (tail.len() as f64).powi(2)
    };
    let best = (0..=count - SHORTEST_TAIL).min_by(|&a, &b| error(a).total_cmp(&error(b)));
    let (before, latest) = means[count / 2..].split_at(count / 4);
    best <= Some(count / 2) || (mean(latest) / mean(before) - 1.0).abs() < NEGLIGIBLE_DRIFT
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settles(latency: impl Fn(u128) -> u128) -> bool {
        let bin =
            |at| Bin { packets: 1, packet_latency: latency(at) + at * 7 % 5, ..Bin::default() };
        has_settled((0..STRETCHES as u128).map(bin), |bin| bin.packet_latency)
    }

    #[test]
    fn only_a_rise_that_is_over_or_negligible_has_settled() {
        assert!(settles(|at| 100 + 10 * at.min(15)));
        assert!(!settles(|at| 100 + 10 * at.min(30)));
        assert!(!settles(|at| 100 + 10 * at));
        assert!(settles(|at| 100_000 + 10 * at));
    }
}
