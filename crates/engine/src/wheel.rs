//! Wake-ups for the stages of one site.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::{Clock, Ticks, prefetch};

const SLOTS: u64 = 64;

/// A row of like stages, such as one for each port, as [`Wheel::add`] made it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stages {
    first_word: u32,
    end_word: u32,
    /// Its bit in the rows of a slot.
    flag: u8,
}

/// A timing wheel with a bit for each stage and cycle, and a heap for times beyond its reach.
///
/// Waking a stage twice for one cycle runs it once, and stages run in index order whatever the
/// order of their wake-ups. A running stage may wake a later row for the same cycle.
#[derive(Debug)]
pub struct Wheel {
    clock: Clock,
    /// The cycle that is running, or the first that may run next.
    cycle: u64,
    /// Bit `c % 64` is set if some stage waits for cycle `c`.
    occupied: u64,
    /// For each word of stages, its value in every slot.
    words: Vec<[u64; SLOTS as usize]>,
    /// The next cycle whose slot must be filled before it runs.
    far_cycle: u64,
    far: BinaryHeap<Reverse<(u64, u32)>>,
    /// For each slot, the rows that have a stage in it. Most have none, and this spares looking.
    rows: [u8; SLOTS as usize],
    row_count: u32,
    every_stage: Vec<u64>,
    sleepless: bool,
}

impl Wheel {
    /// A wheel without stages. A `sleepless` one wakes every stage in every cycle.
    pub fn new(clock: Clock, sleepless: bool) -> Self {
        Self {
            clock,
            cycle: 0,
            occupied: 0,
            words: Vec::new(),
            far_cycle: if sleepless { 0 } else { u64::MAX },
            far: BinaryHeap::new(),
            rows: [0; SLOTS as usize],
            row_count: 0,
            every_stage: Vec::new(),
            sleepless,
        }
    }

    /// Whether it wakes every stage in every cycle.
    pub fn is_sleepless(&self) -> bool {
        self.sleepless
    }

    /// Adds a row of `count` stages. All rows come before the first wake-up.
    pub fn add(&mut self, count: usize) -> Stages {
        assert_eq!(self.occupied, 0, "stages are added before any is woken");
        let first_word = self.words.len() as u32;
        let widths = (0..count).step_by(64).map(|first| (count - first).min(64));
        self.every_stage.extend(widths.map(|width| u64::MAX >> (64 - width)));
        self.words = vec![[0; SLOTS as usize]; self.every_stage.len()];
        // Rows beyond the eighth share flags, which only makes them look.
        self.row_count += 1;
        Stages { first_word, end_word: self.words.len() as u32, flag: 1 << (self.row_count % 8) }
    }

    /// Runs a stage in the cycle that contains `time`. [`Ticks::NEVER`] or later wakes nothing.
    #[inline(always)]
    pub fn wake(&mut self, stages: Stages, index: usize, time: Ticks) {
        self.wake_if(true, stages, index, time);
    }

    /// The same if `wanted`, without a branch on it for a near time.
    #[inline(always)]
    pub fn wake_if(&mut self, wanted: bool, stages: Stages, index: usize, time: Ticks) {
        let cycle = self.clock.cycle_of(time);
        let word = stages.first_word as usize + index / 64;
        if cycle.wrapping_sub(self.cycle) < SLOTS {
            self.rows[(cycle % SLOTS) as usize] |= stages.flag;
            self.set(wanted, cycle, word, index);
        } else if wanted && time < Ticks::NEVER {
            self.wake_far(cycle, word * 64 + index % 64);
        }
    }

    #[inline(always)]
    fn set(&mut self, wanted: bool, cycle: u64, word: usize, bit: usize) {
        self.occupied |= u64::from(wanted) << (cycle % SLOTS);
        self.words[word][(cycle % SLOTS) as usize] |= u64::from(wanted) << (bit % 64);
    }

    #[inline(never)]
    fn wake_far(&mut self, cycle: u64, bit: usize) {
        assert!(cycle > self.cycle, "a stage was woken for cycle {cycle}, which is past");
        self.far.push(Reverse((cycle, bit as u32)));
        self.far_cycle = self.far_cycle.min(cycle);
    }

    /// Fetches the slots of the next few cycles.
    #[inline(always)]
    pub fn prefetch(&self) {
        for word in &self.words {
            prefetch(&word[self.slot()]);
            prefetch(&word[(self.slot() + 4) % SLOTS as usize]);
        }
    }

    /// Fetches all slots.
    pub fn prefetch_all(&self) {
        prefetch(&self.words[..]);
    }

    /// Moves past idle time. No stage may be waiting for a cycle that starts before `time`.
    #[inline]
    pub fn skip_to(&mut self, time: Ticks) {
        self.cycle = self.cycle.max(self.clock.cycle_of(time));
    }

    /// Enters the next cycle in which a stage runs, if it starts before `until`, and returns its
    /// start; or else returns that start as an error.
    #[inline(always)]
    pub fn begin_cycle(&mut self, until: Ticks) -> Result<Ticks, Ticks> {
        let ahead = self.occupied.rotate_right(self.cycle as u32);
        let near =
            if ahead == 0 { u64::MAX } else { self.cycle + u64::from(ahead.trailing_zeros()) };
        let cycle = near.min(self.far_cycle);
        let start = Ticks(cycle.saturating_mul(self.clock.period().0));
        if start >= until {
            return Err(start.min(Ticks::NEVER));
        }
        self.cycle = cycle;
        if self.far_cycle == cycle {
            self.fill_slot();
        }
        Ok(start)
    }

    #[inline(never)]
    fn fill_slot(&mut self) {
        self.rows[self.slot()] = u8::MAX;
        while let Some(&Reverse((cycle, bit))) = self.far.peek()
            && cycle == self.cycle
        {
            self.far.pop();
            self.set(true, cycle, bit as usize / 64, bit as usize);
        }
        self.far_cycle = self.far.peek().map_or(u64::MAX, |timer| timer.0.0);
        if self.sleepless {
            let slot = self.slot();
            self.words.iter_mut().zip(&self.every_stage).for_each(|(word, &all)| word[slot] = all);
            self.far_cycle = self.cycle + 1;
        }
    }

    /// Leaves the running cycle, once every row has been taken through [`due`](Self::due).
    #[inline(always)]
    pub fn end_cycle(&mut self) {
        debug_assert!(
            self.words.iter().all(|word| word[self.slot()] == 0),
            "a stage was woken for a cycle in which it has already run"
        );
        self.occupied &= !(1 << self.slot());
        self.rows[self.slot()] = 0;
        self.cycle += 1;
    }

    #[inline(always)]
    fn slot(&self) -> usize {
        (self.cycle % SLOTS) as usize
    }

    /// Whether a row may have a stage that runs in this cycle.
    #[inline(always)]
    pub fn has_due(&self, stages: Stages) -> bool {
        self.rows[self.slot()] & stages.flag != 0
    }

    /// The stages of a row, which must not be empty, that run in this cycle.
    #[inline(always)]
    pub fn due(&mut self, stages: Stages) -> Due {
        let slot = self.slot();
        let bits = std::mem::take(&mut self.words[stages.first_word as usize][slot]);
        Due { bits, word: stages.first_word, stages }
    }
}

/// A cursor over the stages that are due. It borrows nothing, so that they can wake others.
#[derive(Debug)]
pub struct Due {
    bits: u64,
    word: u32,
    stages: Stages,
}

impl Due {
    /// The index of the next stage.
    #[inline(always)]
    pub fn next(&mut self, wheel: &mut Wheel) -> Option<usize> {
        while self.bits == 0 {
            self.word += 1;
            if self.word == self.stages.end_word {
                return None;
            }
            let slot = wheel.slot();
            self.bits = std::mem::take(&mut wheel.words[self.word as usize][slot]);
        }
        let bit = self.bits.trailing_zeros();
        self.bits &= self.bits - 1;
        Some(((self.word - self.stages.first_word) * 64 + bit) as usize)
    }
}

#[cfg(test)]
mod tests;
