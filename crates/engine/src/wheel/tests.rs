use std::collections::BTreeSet;

use super::*;
use crate::Seed;

fn run(wheel: &mut Wheel, stages: Stages, until: u64) -> Vec<(u64, usize)> {
    let mut ran = Vec::new();
    while let Ok(now) = wheel.begin_cycle(Ticks(until)) {
        let mut due = wheel.due(stages);
        while let Some(index) = due.next(wheel) {
            ran.push((now.0, index));
        }
        wheel.end_cycle();
    }
    ran
}

#[test]
fn stages_run_once_by_time_then_index() {
    let mut wheel = Wheel::new(Clock::new(Ticks(10)), false);
    let stages = wheel.add(200);
    for (index, time) in [(199, 25), (3, 20), (3, 29), (70, 640), (1, 630), (5, 1 << 40)] {
        wheel.wake(stages, index, Ticks(time));
    }
    wheel.wake(stages, 0, Ticks::NEVER);
    let far = (1 << 40) / 10 * 10;
    assert_eq!(
        run(&mut wheel, stages, 1 << 50),
        [(20, 3), (20, 199), (630, 1), (640, 70), (far, 5)]
    );
    assert_eq!(wheel.begin_cycle(Ticks::NEVER), Err(Ticks::NEVER));
}

#[test]
fn a_sleepless_wheel_runs_everything() {
    let mut wheel = Wheel::new(Clock::new(Ticks(2)), true);
    let stages = wheel.add(2);
    assert_eq!(run(&mut wheel, stages, 4), [(0, 0), (0, 1), (2, 0), (2, 1)]);
}

/// More rows than there are flags.
const WIDTHS: [u32; 10] = [1, 64, 65, 130, 3, 3, 3, 3, 3, 3];

/// A wheel beside a sorted set of the cycles, rows and indices for which it was woken.
struct Checked {
    wheel: Wheel,
    rows: [Stages; WIDTHS.len()],
    waiting: BTreeSet<(u64, usize, usize)>,
    seed: Seed,
}

impl Checked {
    fn draw(&mut self, bound: u32) -> usize {
        self.seed = self.seed.child(0);
        self.seed.below(bound) as usize
    }

    /// Wakes some stage that comes after a cycle and row, often at the edge of the wheel's reach.
    fn wake_after(&mut self, (now, running): (u64, usize)) {
        let (row, period) = (self.draw(WIDTHS.len() as u32), self.wheel.clock.period());
        let delay = [0, 0, 1, 2, 3, 62, 63, 64, 65, 128, 200][self.draw(11)];
        let (cycle, index) = (now + delay.max((row <= running).into()), self.draw(WIDTHS[row]));
        let (wanted, time) =
            (self.draw(4) > 0, period * cycle + Ticks(self.draw(period.0 as u32) as u64));
        self.wheel.wake_if(wanted, self.rows[row], index, time);
        self.waiting.extend(wanted.then_some((cycle, row, index)));
    }

    fn run_cycle(&mut self, cycle: u64) {
        for (row, stages) in self.rows.into_iter().enumerate() {
            if self.wheel.has_due(stages) {
                let mut due = self.wheel.due(stages);
                while let Some(index) = due.next(&mut self.wheel) {
                    assert_eq!(self.waiting.pop_first(), Some((cycle, row, index)));
                    self.wake_after((cycle, row));
                }
            }
        }
        self.wheel.end_cycle();
    }
}

#[test]
fn stages_run_as_from_a_sorted_set_at_any_time() {
    for period in [1, 3, 500_000].map(Ticks) {
        let clock = Clock::new(period);
        let last = clock.cycle_of(clock.horizon().min(Ticks::NEVER)) - 20_000;
        for first in [0, ((1 << 32) - 100).min(last), last] {
            let mut wheel = Wheel::new(clock, false);
            let rows = WIDTHS.map(|width| wheel.add(width as usize));
            wheel.skip_to(period * first);
            let mut it = Checked {
                wheel,
                rows,
                waiting: BTreeSet::new(),
                seed: Seed(first).child(period.0),
            };
            (0..100).for_each(|_| it.wake_after((first, 0)));
            while let Some(&(cycle, ..)) = it.waiting.first() {
                let start = period * cycle;
                assert_eq!(it.wheel.begin_cycle(start), Err(start));
                if it.draw(2) == 0 {
                    it.wheel.skip_to(start);
                }
                assert_eq!(it.wheel.begin_cycle(start + Ticks(1)), Ok(start));
                it.wheel.prefetch();
                it.run_cycle(cycle);
            }
            assert_eq!(it.wheel.begin_cycle(Ticks::NEVER), Err(Ticks::NEVER));
        }
    }
}

#[test]
fn of_eight_rows_only_one_that_was_woken_has_to_look() {
    let mut wheel = Wheel::new(Clock::new(Ticks(1)), false);
    let rows = [(); 8].map(|()| wheel.add(1));
    for (row, now) in (0..8).zip((1000..).step_by(64)) {
        wheel.skip_to(Ticks(now - 63));
        wheel.wake(rows[row], 0, Ticks(now));
        assert_eq!(wheel.begin_cycle(Ticks::NEVER), Ok(Ticks(now)));
        assert_eq!(rows.map(|stages| wheel.has_due(stages)), std::array::from_fn(|it| it == row));
        assert_eq!(wheel.due(rows[row]).next(&mut wheel), Some(0));
        wheel.end_cycle();
    }
}

#[test]
fn a_sleepless_wheel_runs_no_stage_beyond_its_rows() {
    for count in [1, 63, 64, 65, 130] {
        let mut wheel = Wheel::new(Clock::new(Ticks(1)), true);
        let stages = wheel.add(count);
        assert!(run(&mut wheel, stages, 1).into_iter().eq((0..count).map(|index| (0, index))));
    }
    let is_sleepless = |sleepless| Wheel::new(Clock::new(Ticks(1)), sleepless).is_sleepless();
    assert_eq!([false, true].map(is_sleepless), [false, true]);
}

#[test]
fn never_and_later_wake_nothing_on_any_clock() {
    for period in [1, 3, 500_000].map(Ticks) {
        let mut wheel = Wheel::new(Clock::new(period), false);
        let stages = wheel.add(1);
        for delay in [0, 1, 1 << 60] {
            wheel.wake(stages, 0, Ticks::NEVER + Ticks(delay));
        }
        assert_eq!(wheel.begin_cycle(Ticks(u64::MAX)), Err(Ticks::NEVER));
    }
}

#[test]
#[should_panic(expected = "which is past")]
fn waking_a_stage_for_the_past_is_caught() {
    let mut wheel = Wheel::new(Clock::new(Ticks(1)), false);
    let stages = wheel.add(1);
    wheel.wake(stages, 0, Ticks(5));
    run(&mut wheel, stages, 6);
    wheel.wake(stages, 0, Ticks(5));
}
