//! Some of the messages that a program sends, found without running it.

use super::{Algorithm, Application, Call, Code, Mode, Schedule, Step, Transfer};

/// Of one rank, no more steps are looked at than these, and none after so many messages.
const MOST: usize = 20_000;

impl Application {
    /// The peer and bytes of each message among a rank's first steps, and how many steps those are.
    pub(crate) fn sample(&self, rank: u32) -> (Vec<(u32, u64)>, u64) {
        let steps: Box<dyn Iterator<Item = Step>> = match self.program.code(rank, 0) {
            Code::Graph(graph) => {
                Box::new((0..graph.steps.len()).map(move |it| graph.steps[it].clone()))
            }
            Code::Calls(calls) => {
                Box::new(calls.map_while(Result::ok).filter_map(|call| match call {
                    Call::Block(step) | Call::Start(step, _) => Some(step),
                    _ => None,
                }))
            }
        };
        let (mut messages, mut seen) = (Vec::new(), 0);
        for step in steps.take(MOST) {
            seen += 1;
            self.add_messages(rank, step, &mut messages);
            if messages.len() >= MOST {
                break;
            }
        }
        messages.iter_mut().for_each(|(_, bytes)| *bytes = self.rules.scaled(*bytes));
        (messages, seen)
    }

    fn add_messages(&self, rank: u32, step: Step, messages: &mut Vec<(u32, u64)>) {
        match step {
            Step::Send(_, Mode::Signal) => {}
            Step::Send(Transfer { peer, bytes, .. }, _)
            | Step::Put(Transfer { peer, bytes, .. })
            | Step::Get(Transfer { peer, bytes, .. }) => messages.push((peer, bytes)),
            Step::Collective(collective) => {
                let algorithm = self.rules.algorithm(&collective);
                if algorithm == Algorithm::InNetwork {
                    return messages.push((collective.group.rank(0), collective.buffer_bytes()));
                }
                let (mut schedule, mut round) =
                    (Schedule::new(collective, algorithm, rank), Vec::new());
                loop {
                    schedule.next_round(&mut round);
                    if round.is_empty() {
                        break;
                    }
                    messages.extend(round.drain(..).filter_map(|it| Some((it.peer, it.bytes?))));
                }
            }
            _ => {}
        }
    }
}
