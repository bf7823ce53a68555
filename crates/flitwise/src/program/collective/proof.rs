//! Runs every algorithm on symbols in place of data, and checks what each rank ends up with.

use std::collections::HashMap;
use std::sync::Arc;

use super::phase::{Action, Blocks, Seat};
use super::{Algorithm, Collective, Operation, Schedule, Sizes};
use crate::program::Group;
use Operation::*;

/// The contributions in one block, sorted and with any repeats: each a rank and one of its blocks.
type Sum = Vec<(u32, u32)>;

const OPERATIONS: [Operation; 10] = [
    Barrier,
    Broadcast,
    Reduce,
    AllReduce,
    ReduceScatter,
    Scan,
    AllGather,
    AllToAll,
    Gather,
    Scatter,
];

fn places(blocks: Blocks, Seat { rank, ranks, blocks: all }: Seat) -> Vec<usize> {
    let places: Vec<u32> = match blocks {
        Blocks::Run { first, count } => (first..first + count).map(|it| it % all).collect(),
        Blocks::WithBit(bit) => {
            (0..ranks).filter(|it| it & bit != 0).map(|it| (rank + it) % ranks).collect()
        }
        Blocks::From(peer) => vec![all + peer],
    };
    places.into_iter().map(|it| it as usize).collect()
}

/// Each rank's blocks at the end, with ranks counted from the root.
fn outcome(collective: &Collective, algorithm: Algorithm) -> Vec<Vec<Sum>> {
    let (operation, ranks) = (collective.operation, collective.group.size());
    let schedule = |from_root| {
        let rank = collective.group.rank((from_root + collective.root) % ranks);
        Schedule::new(Arc::new(collective.clone()), algorithm, rank)
    };
    let mut schedules: Vec<_> = (0..ranks).map(schedule).collect();
    let blocks = schedules[0].seat.blocks;
    let input = |rank, block| match operation {
        _ if block >= blocks => vec![],
        Broadcast | Scatter if rank != 0 => vec![],
        AllGather | Gather if block != rank => vec![],
        _ => vec![(rank, block)],
    };
    let mut memory: Vec<Vec<Sum>> =
        (0..ranks).map(|rank| (0..2 * blocks).map(|it| input(rank, it)).collect()).collect();
    loop {
        let (mut sent, mut awaited, mut goes_on) = (HashMap::new(), Vec::new(), false);
        for (rank, schedule) in schedules.iter_mut().enumerate() {
            goes_on |= schedule.next_moves(&mut |it, action, peer, blocks| {
                let (places, bytes) = (places(blocks, it.seat), it.bytes(blocks));
                if action == Action::Send {
                    let data: Vec<_> = places.iter().map(|&at| memory[rank][at].clone()).collect();
                    assert!(sent.insert((rank, peer as usize), (data, bytes)).is_none());
                } else {
                    awaited.push((peer as usize, rank, action, places, bytes));
                }
            });
        }
        for (from, to, action, places, bytes) in awaited {
            let (data, sent_bytes) = sent.remove(&(from, to)).expect("nothing was sent");
            assert_eq!((data.len(), sent_bytes), (places.len(), bytes));
            for (at, mut sum) in places.into_iter().zip(data) {
                if action == Action::Add {
                    sum.append(&mut memory[to][at]);
                    sum.sort_unstable();
                }
                memory[to][at] = sum;
            }
        }
        assert!(sent.is_empty(), "nobody receives {sent:?}");
        if !goes_on {
            return memory;
        }
    }
}

fn is_right(operation: Operation, rank: u32, ranks: u32, memory: &[Sum]) -> bool {
    let sum = |of: u32, block| (0..of).map(|it| (it, block)).collect::<Sum>();
    let blocks = memory.len() as u32 / 2;
    let each = |expected: &dyn Fn(u32) -> Sum| {
        (0..blocks).all(|block| memory[block as usize] == expected(block))
    };
    match operation {
        Reduce | Gather if rank != 0 => true,
        Barrier => (0..ranks).all(|other| memory.iter().flatten().any(|it| it.0 == other)),
        Broadcast => each(&|block| vec![(0, block)]),
        Reduce | AllReduce => each(&|block| sum(ranks, block)),
        ReduceScatter => memory[rank as usize] == sum(ranks, rank),
        Scan => each(&|block| sum(rank + 1, block)),
        AllGather | Gather => each(&|block| vec![(block, block)]),
        AllToAll => (0..ranks).all(|other| memory.contains(&vec![(other, rank)])),
        Scatter => memory[rank as usize] == [(0, rank)],
    }
}

#[test]
fn every_algorithm_gives_every_rank_the_right_contributions() {
    for operation in OPERATIONS {
        for algorithm in operation.algorithms().filter(|&it| it != Algorithm::InNetwork) {
            for ranks in 1..=33 {
                let has_root = matches!(operation, Broadcast | Reduce | Gather | Scatter);
                let collective = Collective {
                    root: if has_root { ranks / 3 } else { 0 },
                    ..Collective::new(operation, Group::strided(5, 2, ranks), 1001)
                };
                for (rank, memory) in (0..).zip(outcome(&collective, algorithm)) {
                    assert!(
                        is_right(operation, rank, ranks, &memory),
                        "{operation} by {algorithm}: rank {rank} of {ranks} has {memory:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn blocks_of_their_own_sizes_arrive_whole() {
    for operation in [AllGather, ReduceScatter, Gather, Scatter] {
        for (wanted, ranks) in operation.algorithms().flat_map(|it| [(it, 6), (it, 13)]) {
            let sizes = Sizes::Blocks((0..ranks).map(|it| u64::from(it * it % 7)).collect());
            let collective = Collective::of_sizes(operation, Group::all(ranks), sizes);
            let memories = outcome(&collective, collective.choose(Some(wanted)));
            assert!((0..).zip(memories).all(|(rank, it)| is_right(operation, rank, ranks, &it)));
        }
    }
}
