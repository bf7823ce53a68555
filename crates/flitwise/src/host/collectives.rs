//! A rank's part in collectives: by messages, round after round, or in the network.

use std::sync::Arc;

use flitwise_engine::{Seed, Ticks};

use super::rank::{Open, Owner};
use super::{Context, Order, Rank};
use crate::combining::Segment;
use crate::ids::TrafficClass;
use crate::program::{
    Algorithm, Collective, Exchange, Mode, Operation, Schedule, Sizes, Step, Transfer, Volume,
};

/// The processor that pays for a collective's messages, so that it goes on beside a computation.
const PROGRESS_CPU: u16 = u16::MAX;

/// The collectives whose times are reported together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CollectiveKind {
    pub(crate) operation: Operation,
    pub(crate) algorithm: Algorithm,
    pub(crate) ranks: u32,
    /// The bits of their size; none if that differs from rank to rank.
    size_class: Option<u32>,
}

/// Those of one kind, on one rank.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub(crate) struct CollectiveTimes {
    pub(crate) calls: u64,
    pub(crate) bytes: u128,
    pub(crate) time: Ticks,
}

pub(super) struct Part {
    /// The key of its step.
    pub(super) step: u32,
    kind: CollectiveKind,
    bytes: u64,
    /// Tells it from the others on its group.
    instance: u32,
    progress: Progress,
}

enum Progress {
    Rounds {
        schedule: Schedule,
        context: u64,
        class: Option<TrafficClass>,
        round: Vec<Exchange>,
        open: usize,
    },
    /// Of its segments, so many have been sent and so many have come back.
    InNetwork { tree: u32, position: u32, turn: u64, sent: u32, back: u32 },
}

impl Rank {
    pub(super) fn join(
        &mut self,
        step: u32,
        collective: Arc<Collective>,
        instance: u32,
        cx: &mut Context,
    ) {
        let (rules, group) = (&cx.deployment.application.rules, &collective.group);
        let (algorithm, bytes) =
            (rules.algorithm(&collective), rules.scaled(collective.buffer_bytes()));
        let size_class =
            matches!(collective.sizes, Sizes::Alike(_)).then(|| 64 - bytes.leading_zeros());
        let kind = CollectiveKind {
            operation: collective.operation,
            algorithm,
            ranks: group.size(),
            size_class,
        };
        let (rank, iteration) = (self.address.rank, self.iterations);
        let (progress, instance) = if algorithm == Algorithm::InNetwork && kind.ranks > 1 {
            let tree =
                *cx.deployment.trees.get(&group.id()).expect("iterations use the same groups");
            let position = group.position(rank).expect("a member calls");
            let progress = Progress::InNetwork {
                tree,
                position,
                turn: cx.tally.program.steps,
                sent: 0,
                back: 0,
            };
            (progress, instance.wrapping_add((iteration as u32).rotate_left(20)))
        } else {
            let (context, class) = (Seed(group.id()).child(iteration).0, rules.class(&collective));
            let schedule = Schedule::new(collective, algorithm, rank);
            (Progress::Rounds { schedule, context, class, round: Vec::new(), open: 0 }, instance)
        };
        let part = self.parts.insert(Part { step, kind, bytes, instance, progress });
        self.due_parts.push(part as u32);
    }

    /// One message of a part's round has ended.
    pub(super) fn end_exchange(&mut self, part: u32) {
        if let Progress::Rounds { open, .. } = &mut self.parts[part as usize].progress {
            *open -= 1;
            self.due_parts.extend((*open == 0).then_some(part));
        }
    }

    /// Begins a part's next messages, or ends it.
    pub(super) fn continue_part(&mut self, key: u32, cx: &mut Context) {
        let Part { instance, progress, .. } = &mut self.parts[key as usize];
        let Progress::Rounds { schedule, context, class, round, open } = progress else {
            return self.contribute(key, cx);
        };
        round.clear();
        schedule.next_round(round);
        *open = round.len();
        if round.is_empty() {
            return self.leave(key, cx);
        }
        let (tag, context) = (u64::from(*instance) << 32 | u64::from(schedule.rounds), *context);
        let (exchanges, class) = (std::mem::take(round), *class);
        for &Exchange { peer, bytes } in &exchanges {
            let transfer = Transfer {
                cpu: PROGRESS_CPU,
                class,
                ..Transfer::new(peer, bytes.unwrap_or(0), tag)
            };
            let step =
                bytes.map_or(Step::Receive(transfer), |_| Step::Send(transfer, Mode::Standard));
            self.begin(Open { step, owner: Owner::Part(key), since: cx.now, context }, 0, cx);
        }
        if let Progress::Rounds { round, .. } = &mut self.parts[key as usize].progress {
            *round = exchanges;
        }
    }

    fn leave(&mut self, key: u32, cx: &mut Context) {
        let Part { step, kind, bytes, .. } = self.parts.remove(key as usize);
        let times = self.collective_times.entry(kind).or_default();
        times.calls += 1;
        times.bytes += u128::from(bytes);
        times.time += cx.now - self.steps[step as usize].since;
        self.end(step);
    }

    /// The part whose turn it is on a tree. One at a time keeps the stashes from overflowing.
    fn part_on(&self, wanted: u32) -> Option<u32> {
        let turn = |(key, part): (usize, &Part)| match part.progress {
            Progress::InNetwork { tree, turn, .. } if tree == wanted => Some((turn, key as u32)),
            _ => None,
        };
        self.parts.iter().filter_map(turn).min().map(|(_, key)| key)
    }

    /// Sends as many of a part's segments as its window allows.
    fn contribute(&mut self, key: u32, cx: &mut Context) {
        let Part { step, bytes, instance, ref progress, .. } = self.parts[key as usize];
        let &Progress::InNetwork { tree, position, sent, back, .. } = progress else { return };
        if self.part_on(tree) != Some(key) {
            return;
        }
        let (units, shape) =
            (cx.network.units_of(self.address.job), &cx.network.trees[tree as usize]);
        let packet_bytes = u64::from(units.packet_bytes());
        let segments = bytes.div_ceil(packet_bytes).max(1) as u32;
        if back == segments {
            self.account.sent.add(Volume { messages: 1, bytes });
            cx.tally.count_bypass(bytes, self.steps[step as usize].since..cx.now);
            self.leave(key, cx);
            return self.due_parts.extend(self.part_on(tree));
        }
        let end = segments.min(back.saturating_add(shape.window));
        for index in sent..end {
            let bytes = packet_bytes.min(bytes - u64::from(index) * packet_bytes);
            let segment = Segment { job: self.address.job, tree, instance, index, bytes };
            cx.order(Order::Contribute(shape.contribution(segment, position, cx.now, units)));
        }
        if let Progress::InNetwork { sent, .. } = &mut self.parts[key as usize].progress {
            *sent = end;
        }
    }

    /// A segment's result has come. It is of the part whose turn it is, as the rank has sent no other's.
    pub(super) fn take_segment(&mut self, tree: u32, cx: &mut Context) {
        let key = self.part_on(tree).expect("a result answers a contribution");
        if let Progress::InNetwork { back, .. } = &mut self.parts[key as usize].progress {
            *back += 1;
        }
        self.contribute(key, cx);
    }
}
