//! What a rank spends its time on.

use std::ops::Range;

use flitwise_engine::Ticks;

use crate::program::Volume;

/// A job keeps the timelines of at most this many ranks, at equal steps.
const MOST_TIMELINES: u32 = 64;
/// A timeline that would have more bins doubles their width.
const MOST_BINS: u64 = 512;

/// Where several hold, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Occupation {
    Computing,
    Overhead,
    Collective,
    Waiting,
}

/// By occupation.
pub(crate) type Times = [Ticks; 4];

#[derive(Clone, Debug)]
pub(crate) struct Account {
    pub(crate) times: Times,
    pub(crate) finish: Option<Ticks>,
    pub(crate) sent: Volume,
    current: Option<Occupation>,
    since: Ticks,
    timeline: Option<Timeline>,
}

/// Bins from time zero, whose width is a power of two.
#[derive(Clone, Debug, Default)]
struct Timeline {
    shift: u32,
    bins: Vec<Times>,
}

impl Account {
    pub(super) fn new(rank: u32, ranks: u32) -> Self {
        Self {
            times: Times::default(),
            finish: None,
            sent: Volume::default(),
            current: None,
            since: Ticks::ZERO,
            timeline: rank.is_multiple_of(ranks.div_ceil(MOST_TIMELINES)).then(Timeline::default),
        }
    }

    #[inline]
    pub(super) fn turn_to(&mut self, next: Option<Occupation>, now: Ticks) {
        if next == self.current {
            return;
        }
        // Ranks run to the end of a core cycle, and may be stopped within it.
        let span = self.since..now.max(self.since);
        if let Some(occupation) = self.current {
            self.times[occupation as usize] += span.end - span.start;
            self.timeline.iter_mut().for_each(|timeline| timeline.add(occupation, span.clone()));
        }
        (self.current, self.since) = (next, span.end);
    }

    /// The same with what it is doing counted up to a time.
    pub(crate) fn settled(&self, now: Ticks) -> Self {
        let mut settled = self.clone();
        settled.turn_to(None, now);
        settled
    }

    /// The stretches of its timeline in which it did anything, if it keeps one.
    pub(crate) fn stretches(&self) -> impl Iterator<Item = (Range<Ticks>, Times)> {
        let stretches = self.timeline.iter().flat_map(|Timeline { shift, bins }| {
            (0..)
                .zip(bins)
                .map(move |(nth, &bin)| (Ticks(nth << shift)..Ticks((nth + 1) << shift), bin))
        });
        stretches.filter(|(_, bin)| *bin != Times::default())
    }
}

impl Timeline {
    fn add(&mut self, occupation: Occupation, Range { mut start, end }: Range<Ticks>) {
        while end.0 >> self.shift >= MOST_BINS {
            self.shift += 1;
            let sum = |pair: &[Times]| {
                std::array::from_fn(|it| Ticks(pair.iter().map(|bin| bin[it].0).sum()))
            };
            self.bins = self.bins.chunks(2).map(sum).collect();
        }
        self.bins.resize(self.bins.len().max((end.0 >> self.shift) as usize + 1), Times::default());
        while start < end {
            let nth = start.0 >> self.shift;
            let until = end.min(Ticks((nth + 1) << self.shift));
            self.bins[nth as usize][occupation as usize] += until - start;
            start = until;
        }
    }
}
