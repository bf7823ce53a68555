//! What a switch hears of its neighbours' request queues. Each credit tells of the one that its packet
//! was in, so the news is as old as the link is long, and costs no event.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use flitwise_engine::{Clock, Ticks, prefetch};

use crate::buffer::Credit;
use crate::ids::Port;
use crate::units::Units;

/// Queues are told in eighths of a packet.
fn grain(units: &Units) -> u32 {
    units.packet_flits.div_ceil(8)
}

/// A queue of so many flits, as a credit carries it.
#[inline(always)]
pub(super) fn measure(flits: u32, units: &Units) -> u16 {
    (flits / grain(units)).min(u16::MAX.into()) as u16
}

/// A queue of which nothing more is heard is taken to drain at the rate of the link that told of it.
pub(super) struct News {
    /// Credits are handed over before their time, and their news must wait for it.
    coming: BinaryHeap<Reverse<Report>>,
    /// By own port, and the port of the neighbour there. Empty if the routing does not listen.
    empty_at: Box<[Ticks]>,
    radix: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Report {
    due: Ticks,
    place: usize,
    empty_at: Ticks,
}

impl News {
    pub(super) fn new(radix: usize, listens: bool) -> Self {
        let radix = if listens { radix } else { 0 };
        let empty_at = vec![Ticks::ZERO; radix * radix].into();
        Self { coming: BinaryHeap::new(), empty_at, radix }
    }

    #[inline(always)]
    fn place(&self, port: Port, onward: usize) -> Option<usize> {
        (onward < self.radix).then_some(port.index() * self.radix + onward)
    }

    /// Of a credit that comes over a link with this `clock`.
    #[inline(always)]
    pub(super) fn expect(&mut self, credit: Credit, clock: Clock, units: &Units, now: Ticks) {
        if let Some(place) = self.place(credit.port, credit.onward.into()) {
            self.settle(now);
            let backlog = clock.period() * (u64::from(credit.backlog) * u64::from(grain(units)));
            prefetch(&self.empty_at[place]);
            let (due, empty_at) = (credit.time, credit.time + backlog);
            self.coming.push(Reverse(Report { due, place, empty_at }));
        }
    }

    #[inline(always)]
    fn settle(&mut self, now: Ticks) {
        while let Some(Reverse(report)) = self.coming.peek()
            && report.due <= now
        {
            self.empty_at[report.place] = report.empty_at;
            self.coming.pop();
        }
    }

    /// For how long the queue of the neighbour's port `onward` is thought to last.
    #[inline(always)]
    pub(super) fn read(&mut self, port: Port, onward: Port, now: Ticks) -> Ticks {
        self.settle(now);
        let place = self.place(port, onward.index());
        place.map_or(Ticks::ZERO, |place| self.empty_at[place].saturating_sub(now))
    }
}
