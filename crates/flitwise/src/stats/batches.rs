//! Confidence intervals by batch means.

use flitwise_engine::Ticks;

use super::series::{Bin, Series};

/// Few enough that each batch outlasts the correlations of a network below saturation.
const BATCHES: usize = 16;
/// The 97.5th percentile of Student's distribution with one degree of freedom fewer.
const STUDENT: f64 = 2.131;
/// With fewer packets or messages, the batches' means are far from normal.
const FEWEST_SAMPLES: u64 = 2 * BATCHES as u64;

/// A mean and the half-width of its 95% confidence interval.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    pub(crate) half_width: f64,
}

/// The window, cut into batches.
pub(crate) struct Batches(Vec<(Ticks, Bin)>);

impl Batches {
    /// `series` counts time from the start of a window of that `length`.
    pub(crate) fn new(series: &Series, length: Ticks) -> Self {
        let batches = series.stretches(length, BATCHES).into_iter();
        Self(batches.map(|(time, bin)| (time.end - time.start, bin)).collect())
    }

    /// Flits accepted in a tick.
    pub(crate) fn throughput(&self) -> Option<Estimate> {
        self.ratio(|bin| bin.packets, |length, bin| (bin.accepted_flits as f64, length.0 as f64))
    }

    /// The mean of a latency, given its samples and their sum in a batch.
    pub(crate) fn latency(&self, of: fn(&Bin) -> (u64, u128)) -> Option<Estimate> {
        self.ratio(|bin| of(bin).0, |_, bin| (of(bin).1 as f64, of(bin).0 as f64))
    }

    /// The ratio of two sums, whose estimator allows for batches of unequal size.
    fn ratio(
        &self,
        samples: impl Fn(&Bin) -> u64,
        terms: impl Fn(Ticks, &Bin) -> (f64, f64),
    ) -> Option<Estimate> {
        let samples: u64 = self.0.iter().map(|(_, bin)| samples(bin)).sum();
        if self.0.len() < BATCHES || samples < FEWEST_SAMPLES {
            return None;
        }
        let terms = || self.0.iter().map(|(length, bin)| terms(*length, bin));
        let (top, bottom) = terms().fold((0.0, 0.0), |sum, (y, x)| (sum.0 + y, sum.1 + x));
        let mean = top / bottom;
        let squares: f64 = terms().map(|(y, x)| (y - mean * x).powi(2)).sum();
        let error = (squares * BATCHES as f64 / (BATCHES - 1) as f64).sqrt() / bottom;
        Some(Estimate { mean, half_width: STUDENT * error })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_batches_give_the_textbook_interval() {
        let mut series = Series::default();
        for time in 0..64 {
            let latency = Ticks(if time / 4 % 2 == 0 { 10 } else { 14 });
            series.at(Ticks(time)).add_packet(latency, latency);
        }
        let batches = Batches::new(&series, Ticks(64));
        let estimate = batches.latency(|bin| (bin.packets, bin.network_latency)).unwrap();
        let deviation = (16.0 * 4.0 / 15.0f64).sqrt();
        assert_eq!(estimate.mean, 12.0);
        assert!((estimate.half_width - STUDENT * deviation / 4.0).abs() < 1e-12);
        assert!(batches.latency(|bin| (bin.messages, bin.message_latency)).is_none());
    }
}
