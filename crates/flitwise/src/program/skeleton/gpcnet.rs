//! GPCNeT's victims and congestors.

use flitwise_engine::Seed;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SkeletonModel, two_or_more};
use crate::machine::Machine;
use crate::program::{Algorithm, Collective, Group, Operation, Program, Script};
use crate::settings::{ConfigError, Size, Time, in_range};

/// One of GPCNeT's tests, as a victim or, with `until`, as a congestor.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Which one.
    test: Test,
    /// The size of each message. By default the test's own.
    message: Option<Size>,
    /// The random rings that the iterations take in turn. With 0, ranks form their natural ring. A
    /// guess.
    rings: u32,
    /// The iterations from one `gap` to the next.
    burst: u32,
    /// For how long each rank then pauses.
    gap: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            test: Test::RingLatency,
            message: None,
            rings: 10,
            burst: 1,
            gap: Time::literal("0 ns"),
        }
    }
}

crate::register!(dyn SkeletonModel, "gpcnet", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (ranks, test) = (two_or_more(machine)?, self.test);
        let bytes = match (&self.message, test) {
            (Some(size), _) => machine.units.bytes("message", size)?,
            (None, Test::RingLatency | Test::AllReduce | Test::GetLatency) => 8,
            (None, Test::RingBandwidth | Test::PutBandwidth) => 128 << 10,
            (None, _) => 4 << 10,
        };
        let seeds =
            (0..in_range("rings", self.rings, 0, 100)?).map(|nth| machine.seed.child(nth.into()));
        let rings: Vec<_> = seeds.map(|seed| random_ring(ranks, seed)).collect();
        let burst = u64::from(in_range("burst", self.burst, 1, u32::MAX)?);
        let gap = machine.units.nanoseconds("gap", &self.gap)?;
        Ok(Program::scripted("GPCNeT", ranks, move |it| {
            let ring = rings.get(it.iteration as usize % rings.len().max(1));
            let natural = [ranks - 1, 1].map(|step| (it.rank + step) % ranks);
            test.write(it, ring.map_or(natural, |ring| ring[it.rank as usize]), bytes);
            if gap > 0.0 && (it.iteration + 1) % burst == 0 && !test.is_idle(it.rank) {
                it.compute(gap);
            }
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["rings"]
    }
}

/// What GPCNeT measures, or loads the network with.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Test {
    /// 8 B to both neighbours in a ring. GPCNeT reports half the time of an iteration.
    RingLatency,
    /// Eight messages of 128 KiB to both neighbours in a ring, then a barrier.
    RingBandwidth,
    /// An all-reduce of 8 B.
    AllReduce,
    /// A get of 8 B from each neighbour in a ring.
    GetLatency,
    /// Eight puts of 128 KiB to both neighbours in a ring, then a flush and a barrier.
    PutBandwidth,
    /// A congestor: a pairwise all-to-all of 4 KiB.
    AllToAll,
    /// A congestor: all send 4 KiB to rank 0.
    SendIncast,
    /// A congestor: all put 4 KiB to rank 0, and flush.
    PutIncast,
    /// A congestor: all get 4 KiB from rank 0, and flush.
    GetBroadcast,
}

const WINDOW: usize = 8;

impl Test {
    /// The target of one-sided transfers takes no part.
    fn is_idle(self, rank: u32) -> bool {
        rank == 0 && matches!(self, Self::PutIncast | Self::GetBroadcast)
    }

    fn write(self, it: &mut Script, neighbours: [u32; 2], bytes: u64) {
        let window = [neighbours; WINDOW].into_iter().flatten();
        match self {
            Self::RingLatency => it.exchange(neighbours.map(|peer| (peer, bytes))),
            Self::RingBandwidth => {
                it.exchange(window.map(|peer| (peer, bytes)));
                it.with_all(Operation::Barrier, 0);
            }
            Self::AllReduce => it.with_all(Operation::AllReduce, bytes),
            Self::GetLatency => {
                for peer in neighbours {
                    it.get(peer, bytes);
                    it.flush();
                }
            }
            Self::PutBandwidth => {
                for peer in window {
                    it.put(peer, bytes);
                }
                it.flush();
                it.with_all(Operation::Barrier, 0);
            }
            Self::AllToAll => it.collective(Collective {
                algorithm: Some(Algorithm::Pairwise),
                ..Collective::new(Operation::AllToAll, Group::all(it.ranks), bytes)
            }),
            Self::SendIncast if it.rank == 0 => {
                for peer in 1..it.ranks {
                    it.start_receive(peer, 0);
                }
                it.wait_all();
            }
            Self::SendIncast => it.send(0, bytes, 0),
            _ if self.is_idle(it.rank) => {}
            Self::PutIncast => {
                it.put(0, bytes);
                it.flush();
            }
            Self::GetBroadcast => {
                it.get(0, bytes);
                it.flush();
            }
        }
    }
}

/// By rank, its two neighbours.
fn random_ring(ranks: u32, seed: Seed) -> Vec<[u32; 2]> {
    let mut order: Vec<u32> = (0..ranks).collect();
    order.shuffle(&mut seed.stream());
    let mut neighbours = vec![[0; 2]; order.len()];
    for (&rank, &next) in order.iter().zip(order.iter().cycle().skip(1)) {
        neighbours[rank as usize][1] = next;
        neighbours[next as usize][0] = rank;
    }
    neighbours
}
