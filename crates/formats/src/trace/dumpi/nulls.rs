//! DUMPI records both any source and MPICH's `MPI_PROC_NULL` as -1. Such a receive is a wildcard
//! if the receives that name their source leave a message for it.

use flitwise::ConfigError;
use flitwise::program::{ANY_SOURCE, ANY_TAG, Call, Step};
use rustc_hash::FxHashMap;

use super::records::Record;
use super::replay::Replay;

/// A receiving rank, a communicator and a tag.
type Wanted = (u32, u32, u64);

/// The receives from -1 that no message is left for, with their numbers.
#[derive(Default)]
pub struct Nulls(FxHashMap<Wanted, u64>);

pub fn is_doubtful(call: &Record) -> bool {
    matches!(
        (call.name, &call.numbers[..]),
        ("Sendrecv" | "Sendrecv_replace", [.., -1, _, _])
            | ("Recv" | "Irecv" | "Recv_init", [_, _, -1, ..])
    )
}

impl Nulls {
    /// From each rank's replay, in which all are taken for wildcards.
    pub fn find(replays: impl Iterator<Item = Replay>) -> Result<Self, ConfigError> {
        let (mut left, mut doubtful) = (FxHashMap::<Wanted, i64>::default(), FxHashMap::default());
        let mut cancelled = Vec::new();
        let mut count = |(rank, context, tag): Wanted, change| {
            for tag in [ANY_TAG].into_iter().chain((tag != ANY_TAG).then_some(tag)) {
                *left.entry((rank, context, tag)).or_default() += change;
            }
        };
        for (rank, replay) in (0..).zip(replays) {
            cancelled.push(0);
            for call in replay {
                match call? {
                    Call::Block(step) | Call::Start(step, _) => match step {
                        Step::Send(it, _) => count((it.peer, it.context, it.tag), 1),
                        Step::Receive(it) if it.peer == ANY_SOURCE => {
                            *doubtful.entry((rank, it.context, it.tag)).or_default() += 1;
                        }
                        Step::Receive(it) => count((rank, it.context, it.tag), -1),
                        _ => {}
                    },
                    Call::Cancel(_) => cancelled[rank as usize] += 1,
                    _ => {}
                }
            }
        }
        doubtful.retain(|&(rank, context, tag), _| {
            let left = |tag| left.get(&(rank, context, tag)).copied().unwrap_or_default();
            left(tag).min(left(ANY_TAG)) + cancelled[rank as usize] <= 0
        });
        Ok(Self(doubtful))
    }

    pub fn hold(&self, wanted: Wanted) -> bool {
        self.0.contains_key(&wanted)
    }

    pub fn note(&self) -> Option<String> {
        let count = Some(self.0.values().sum::<u64>()).filter(|&count| count > 0)?;
        Some(format!(
            "no message is left for {count} of its receives from -1: MPI_PROC_NULL is meant"
        ))
    }
}
