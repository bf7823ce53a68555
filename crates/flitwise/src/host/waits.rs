//! Saying what a rank waits for.

use super::Rank;
use super::rank::{Open, Owner};
use crate::program::Step;

/// The most steps of one rank that are named.
const MOST_NAMED: usize = 3;

impl Rank {
    /// None unless it has begun and not finished.
    pub(crate) fn describe_wait(&self) -> Option<String> {
        if let Some(error) = &self.fault {
            return Some(format!("code that can no longer be read: {error}"));
        }
        let cursor = self.cursor.as_ref()?;
        let describe = |(key, open): (usize, &Open)| {
            let Owner::Code { token, .. } = open.owner else { return None };
            let place = cursor.place(token).map(|place| format!(" ({place})")).unwrap_or_default();
            let detail = self.first_exchange(key as u32).unwrap_or_default();
            cursor.awaits(token).then(|| format!("{}{place}{detail}", open.step))
        };
        let mut awaited = self.steps.iter().filter_map(describe);
        let mut named: Vec<_> = awaited.by_ref().take(MOST_NAMED).collect();
        if let more @ 1.. = awaited.count() {
            named.push(format!("{more} more"));
        }
        if named.is_empty() {
            let place = cursor.first_unready().and_then(|token| cursor.place(token))?;
            return Some(format!(
                "the step of {place}, which is in or behind a cycle of dependencies"
            ));
        }
        Some(named.join("; "))
    }

    /// What the collective under a step's key waits for.
    fn first_exchange(&self, step: u32) -> Option<String> {
        let (part, _) = self.parts.iter().find(|(_, part)| part.step == step)?;
        let mut steps =
            self.steps.iter().filter(|(_, open)| open.owner == Owner::Part(part as u32));
        Some(match steps.next().map(|(_, open)| &open.step) {
            Some(Step::Receive(it)) => format!(", for a message from rank {}", it.peer),
            Some(Step::Send(it, _)) => format!(", for rank {} to receive", it.peer),
            _ => ", for the result from the network".into(),
        })
    }

    /// Whether it has a send that only its size makes wait for its receive.
    pub(crate) fn is_held_by(&self, eager_limit: u64) -> bool {
        let is_held =
            |step: &Step| step.awaits_receive(eager_limit) && !step.awaits_receive(u64::MAX);
        self.steps.iter().any(|(_, open)| is_held(&open.step))
    }
}
