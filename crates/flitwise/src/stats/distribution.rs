//! Distributions of latency.

use std::hash::{Hash, Hasher};

use flitwise_engine::Ticks;
use hdrhistogram::Histogram;
use serde::Serialize;

use crate::units::Units;

/// A histogram of three significant digits, beside the exact extremes and sum.
#[derive(Clone, Debug)]
pub(crate) struct Distribution {
    histogram: Histogram<u64>,
    min: Ticks,
    max: Ticks,
    sum: u128,
}

/// A latency distribution in nanoseconds. Without samples, every figure is absent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Latency {
    /// The least, exactly.
    pub min: Option<f64>,
    /// The mean, exactly.
    pub mean: Option<f64>,
    /// The median. Percentiles are within 0.1%.
    pub p50: Option<f64>,
    /// The 90th percentile.
    pub p90: Option<f64>,
    /// The 99th percentile.
    pub p99: Option<f64>,
    /// The 99.9th percentile.
    pub p999: Option<f64>,
    /// The 99.99th percentile.
    pub p9999: Option<f64>,
    /// The 99.999th percentile.
    pub p99999: Option<f64>,
    /// The greatest, exactly.
    pub max: Option<f64>,
}

impl Default for Distribution {
    fn default() -> Self {
        let histogram = Histogram::new(3).expect("three digits are supported");
        Self { histogram, min: Ticks::NEVER, max: Ticks::ZERO, sum: 0 }
    }
}

impl Distribution {
    #[inline]
    pub(crate) fn record(&mut self, latency: Ticks) {
        self.histogram.record(latency.0).expect("the histogram grows");
        self.min = self.min.min(latency);
        self.max = self.max.max(latency);
        self.sum += u128::from(latency.0);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.histogram.add(&other.histogram).expect("the histogram grows");
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.sum += other.sum;
    }

    pub(crate) fn sum(&self) -> u128 {
        self.sum
    }

    /// The bins that have samples, in order: the greatest latency in each, and its count.
    pub(crate) fn bins(&self) -> impl Iterator<Item = (Ticks, u64)> {
        let bins = self.histogram.iter_recorded();
        bins.map(|bin| (Ticks(bin.value_iterated_to()).min(self.max), bin.count_at_value()))
    }

    pub(crate) fn summarise(&self, units: &Units) -> Latency {
        if self.histogram.is_empty() {
            return Latency::default();
        }
        let ns = |time: Ticks| Some(units.ns(time.clamp(self.min, self.max)));
        let quantile = |quantile| ns(Ticks(self.histogram.value_at_quantile(quantile)));
        let mean_ticks = self.sum as f64 / self.histogram.len() as f64;
        Latency {
            min: ns(self.min),
            mean: Some(units.ns_of_ticks(mean_ticks)),
            p50: quantile(0.5),
            p90: quantile(0.9),
            p99: quantile(0.99),
            p999: quantile(0.999),
            p9999: quantile(0.9999),
            p99999: quantile(0.99999),
            max: ns(self.max),
        }
    }
}

impl Hash for Distribution {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.min, self.max, self.sum).hash(state);
        self.bins().for_each(|bin| bin.hash(state));
    }
}
