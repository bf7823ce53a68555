//! A rank's processors, each of which does one task after the other.

use std::collections::VecDeque;

use flitwise_engine::{Ticks, prefetch};

use super::{Context, Event, Occupation, Rank};
use crate::program::Awaits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Work {
    Compute,
    /// The overhead before a message leaves.
    Send,
    /// The overhead after one has arrived.
    Receive,
}

#[derive(Clone, Copy, Debug)]
struct Task {
    work: Work,
    step: u32,
    duration: Ticks,
}

/// Those that have been used, each with its number and its tasks. The first task is running.
#[derive(Default)]
pub(super) struct Processors(Vec<(u16, VecDeque<Task>)>);

impl Processors {
    pub(super) fn prefetch(&self) {
        self.0.iter().filter_map(|(_, tasks)| tasks.front()).for_each(prefetch);
    }

    pub(super) fn occupation(&self) -> Option<Occupation> {
        let running = self.0.iter().filter_map(|(_, tasks)| tasks.front());
        let occupation = |task: &Task| match task.work {
            Work::Compute => Occupation::Computing,
            Work::Send | Work::Receive => Occupation::Overhead,
        };
        running.map(occupation).min()
    }
}

impl Rank {
    /// Has a processor work for a step, once it is free.
    pub(super) fn occupy(
        &mut self,
        cpu: u16,
        work: Work,
        step: u32,
        duration: Ticks,
        cx: &mut Context,
    ) {
        let (task, all) = (Task { work, step, duration }, &mut self.processors.0);
        let known = all.iter().position(|it| it.0 == cpu);
        if duration == Ticks::ZERO && known.is_none_or(|index| all[index].1.is_empty()) {
            self.note_start(task);
            return self.complete(task, cx);
        }
        let index = known.unwrap_or_else(|| {
            all.push((cpu, VecDeque::new()));
            all.len() - 1
        });
        all[index].1.push_back(task);
        if all[index].1.len() == 1 {
            self.start(index as u32, task, cx);
        }
    }

    fn note_start(&mut self, task: Task) {
        if task.work == Work::Compute {
            self.note(task.step, Awaits::Start);
        }
    }

    fn start(&mut self, processor: u32, task: Task, cx: &mut Context) {
        self.note_start(task);
        cx.schedule(cx.now + task.duration, self.address.rank, Event::Free(processor));
    }

    pub(super) fn end_task(&mut self, processor: u32, cx: &mut Context) {
        let tasks = &mut self.processors.0[processor as usize].1;
        let ended = tasks.pop_front().expect("a busy processor has a task");
        if let Some(&next) = tasks.front() {
            self.start(processor, next, cx);
        }
        self.complete(ended, cx);
    }

    fn complete(&mut self, Task { work, step, .. }: Task, cx: &mut Context) {
        if work == Work::Send {
            self.note(step, Awaits::Start);
            self.issue(step, cx);
        } else {
            self.end(step);
        }
    }
}
