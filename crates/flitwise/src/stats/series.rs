//! Counts over time, in bins that grow coarser so that memory does not grow with a run's length.

use std::ops::Range;

use flitwise_engine::Ticks;

const MOST_BINS: u64 = 256;

/// What happened in one stretch of time. Latencies are sums, in ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Bin {
    pub(crate) injected_flits: u64,
    pub(crate) accepted_flits: u64,
    pub(crate) packets: u64,
    pub(crate) messages: u64,
    pub(crate) network_latency: u128,
    pub(crate) packet_latency: u128,
    pub(crate) message_latency: u128,
    pub(crate) max_network_latency: Ticks,
}

impl Bin {
    #[inline(always)]
    pub(crate) fn add_packet(&mut self, network_latency: Ticks, packet_latency: Ticks) {
        self.packets += 1;
        self.network_latency += u128::from(network_latency.0);
        self.packet_latency += u128::from(packet_latency.0);
        self.max_network_latency = self.max_network_latency.max(network_latency);
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        self.injected_flits += other.injected_flits;
        self.accepted_flits += other.accepted_flits;
        self.packets += other.packets;
        self.messages += other.messages;
        self.network_latency += other.network_latency;
        self.packet_latency += other.packet_latency;
        self.message_latency += other.message_latency;
        self.max_network_latency = self.max_network_latency.max(other.max_network_latency);
    }
}

/// Equal bins from time zero. Their width is the least power of two that fits the latest time, so
/// it does not depend on which thread counted what.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Series {
    width_bits: u32,
    bins: Vec<Bin>,
}

impl Series {
    #[inline(always)]
    pub(crate) fn at(&mut self, time: Ticks) -> &mut Bin {
        if time.0 >> self.width_bits >= self.bins.len() as u64 {
            self.reach(time);
        }
        &mut self.bins[(time.0 >> self.width_bits) as usize]
    }

    #[cold]
    fn reach(&mut self, time: Ticks) {
        while time.0 >> self.width_bits >= MOST_BINS {
            self.width_bits += 1;
            self.bins = self.bins.chunks(2).map(sum).collect();
        }
        let needed = (time.0 >> self.width_bits) as usize + 1;
        self.bins.resize(needed.max(self.bins.len()), Bin::default());
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        // The latest first, which widens these bins to the other's.
        for (index, bin) in other.bins.iter().enumerate().rev() {
            self.at(Ticks((index as u64) << other.width_bits)).merge(bin);
        }
    }

    /// Up to `count` stretches of nearly equal length that fill the time before `end`.
    pub(crate) fn stretches(&self, end: Ticks, count: usize) -> Vec<(Range<Ticks>, Bin)> {
        let mut whole = self.clone();
        whole.reach(end.saturating_sub(Ticks(1)));
        let bins = end.0.div_ceil(1 << whole.width_bits) as usize;
        let count = count.min(bins);
        let time = |bin: usize| Ticks((bin as u64) << whole.width_bits).min(end);
        let stretch = |nth: usize| {
            let (from, to) = (nth * bins / count, (nth + 1) * bins / count);
            (time(from)..time(to), sum(&whole.bins[from..to]))
        };
        (0..count).map(stretch).collect()
    }

    pub(crate) fn total(&self) -> Bin {
        sum(&self.bins)
    }

    /// Every bin up to the last that has anything, each at least `least` wide.
    pub(crate) fn bins(&self, least: Ticks) -> Vec<(Range<Ticks>, Bin)> {
        let width_bits = self.width_bits.max(least.0.next_power_of_two().ilog2());
        let time = |bin: usize| Ticks((bin as u64) << width_bits);
        let bins = self.bins.chunks(1 << (width_bits - self.width_bits)).enumerate();
        bins.map(|(at, narrow)| (time(at)..time(at + 1), sum(narrow))).collect()
    }
}

fn sum(bins: &[Bin]) -> Bin {
    let mut sum = Bin::default();
    bins.iter().for_each(|bin| sum.merge(bin));
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    fn series(times: impl Iterator<Item = u64>) -> Series {
        let mut series = Series::default();
        times.for_each(|time| series.at(Ticks(time)).packets += 1);
        series
    }

    #[test]
    fn parts_of_any_width_merge_into_the_whole() {
        let (early, late) = (series(0..300), series(300..70_000));
        for (mut merged, other) in [(early.clone(), &late), (late.clone(), &early)] {
            merged.merge(other);
            assert_eq!(merged, series(0..70_000));
        }
    }

    #[test]
    fn stretches_fill_the_time_and_lose_nothing() {
        let stretches = series(0..1000).stretches(Ticks(5001), 16);
        assert_eq!((stretches.len(), stretches[15].0.end), (16, Ticks(5001)));
        for (time, bin) in stretches {
            assert_eq!(bin.packets, time.end.0.min(1000).saturating_sub(time.start.0));
        }
        let wide =
            series(0..20).bins(Ticks(5)).into_iter().map(|(time, bin)| (time.end.0, bin.packets));
        assert_eq!(wide.collect::<Vec<_>>(), [(8, 8), (16, 8), (24, 4)]);
    }
}
