//! What a switch hears of a neighbour's request queues. Each credit tells of the one that its packet
//! was in, so the news is as old as the link is long, and costs no event.

use std::collections::VecDeque;

use flitwise_engine::{Clock, Ticks};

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
    coming: VecDeque<(Ticks, u8, u16)>,
    /// By the neighbour's port.
    empty_at: Box<[Ticks]>,
    clock: Clock,
    grain: u32,
}

impl News {
    pub(super) fn new(radix: usize, clock: Clock, units: &Units) -> Self {
        let empty_at = vec![Ticks::ZERO; radix].into();
        Self { coming: VecDeque::new(), empty_at, clock, grain: grain(units) }
    }

    #[inline(always)]
    pub(super) fn expect(&mut self, credit: Credit, now: Ticks) {
        self.settle(now);
        self.coming.push_back((credit.time, credit.onward, credit.backlog));
    }

    #[inline(always)]
    fn settle(&mut self, now: Ticks) {
        while let Some(&(time, port, backlog)) = self.coming.front()
            && time <= now
        {
            self.coming.pop_front();
            if let Some(empty_at) = self.empty_at.get_mut(usize::from(port)) {
                *empty_at =
                    time + self.clock.period() * (u64::from(backlog) * u64::from(self.grain));
            }
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, port: Port, now: Ticks) -> u32 {
        self.settle(now);
        self.clock.cycle_of(self.empty_at[port.index()].saturating_sub(now)) as u32
    }
}
