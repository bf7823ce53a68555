//! What the input VCs of a rack do next, and when.

use std::ops::Range;

use flitwise_engine::{Booking, Calendar, List, Ring, Table, Ticks, Writer};

use super::{InputVc, NOBODY, Progress};
use crate::site::rack::Lane;

/// The input VCs that are due for routing, for the allocator of VCs, and for that of the crossbar.
pub(super) struct Agenda {
    calendar: Calendar<Lane>,
    /// By [`Progress`].
    rings: [Ring; 5],
}

impl Agenda {
    pub(super) fn new(horizon: Ticks, routing: Ticks) -> Self {
        let (calendar, [route, vc, crossbar]) = Calendar::new([horizon; 3]);
        Self { calendar, rings: [route.delayed(routing), route, vc, crossbar, crossbar] }
    }

    /// Where an input VC goes that can go on from a time. A new packet takes its routing's delay.
    #[inline(always)]
    pub(super) fn at(&mut self, progress: Progress, time: Ticks) -> &mut List<Lane> {
        self.calendar.at(self.rings[progress as usize], time)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, progress: Progress, now: Ticks) -> Option<List<Lane>> {
        self.calendar.take(self.rings[progress as usize], now)
    }

    #[inline(always)]
    pub(super) fn recycle(&mut self, progress: Progress, now: Ticks, list: List<Lane>) {
        self.calendar.recycle(self.rings[progress as usize], now, list);
    }

    pub(super) fn next_due(&self, times: Range<Ticks>) -> Ticks {
        let stages = Progress::Unrouted as usize..=Progress::Granted as usize;
        self.calendar.next_due(&self.rings[stages], times)
    }

    /// Has the input VCs that sleep at an output ask for a VC again.
    #[inline(always)]
    pub(super) fn wake(&mut self, sleepers: &mut Lane, inputs: &Table<InputVc>, time: Ticks) {
        while *sleepers != NOBODY {
            self.at(Progress::WantsVc, time).push(*sleepers);
            *sleepers = inputs[*sleepers].next_sleeper;
        }
    }

    /// Has up to so many input VCs put on it by one loop.
    #[inline(always)]
    pub(super) fn plan(&mut self, most: usize, plan: impl FnOnce(&mut Planner)) {
        let mut planner = Planner { batch: self.calendar.batch(most), rings: &self.rings };
        plan(&mut planner);
        planner.batch.close();
        self.calendar.file();
    }
}

pub(super) struct Planner<'a> {
    batch: Writer<'a, Booking<Lane>>,
    rings: &'a [Ring; 5],
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn add_if(&mut self, wanted: bool, lane: Lane, progress: Progress, time: Ticks) {
        self.batch.push_if(wanted, self.rings[progress as usize].book(time, lane));
    }
}
