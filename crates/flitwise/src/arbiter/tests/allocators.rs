//! Each allocator against its textbook form, on random requests.

use flitwise_engine::Seed;
use serde_json::json;

use super::allocator;
use crate::arbiter::{Contention, Matrix, Request, Side, Verdict, round_robin_rank};

const PORTS: u32 = 5;

/// Up to a dozen, owned in order, and ranked by round-robin between ports and then between VCs.
fn random_requests(seed: Seed) -> Vec<Request> {
    let request = |owner: u32| {
        let draw = |what, bound| seed.child(owner.into()).child(what).below(bound);
        let ends = [0, 1].map(|side| draw(side, PORTS) as usize);
        let rank = |side: usize| {
            let pointer = seed.child(100 + side as u64).child(ends[side] as u64).below(PORTS + 1);
            round_robin_rank(ends[1 - side], pointer as u16) << 8 | (owner * 5 % 13)
        };
        let request = Request::new(owner as usize, ends, [0, 1].map(rank));
        Request { speculative: draw(2, 4) == 0, class: draw(3, 2) as u16, ..request }
    };
    (0..[0, 1, 2, 2, 2, 3, 6, 12][seed.child(99).below(8) as usize]).map(request).collect()
}

fn conflict(one: &Request, other: &Request) -> bool {
    one.ends[0] == other.ends[0] || one.ends[1] == other.ends[1]
}

/// Those that the arbiters of one side pick.
fn picks(requests: &[Request], side: usize, is_islip: bool) -> Vec<Request> {
    let order = |it: &&Request| (it.speculative && !is_islip, it.ranks[side]);
    let pick = |port| requests.iter().filter(|it| it.ends[side] == port).min_by_key(order);
    (0..PORTS).filter_map(pick).copied().collect()
}

#[test]
fn separable_allocators_pick_on_one_side_and_then_on_the_other_among_the_free_ports() {
    for (kind, first) in [("separable_input_first", 0), ("separable_output_first", 1), ("islip", 1)]
    {
        for iterations in 1..=3 {
            let allocator = allocator(json!({ "kind": kind, "iterations": iterations })).unwrap();
            let (is_islip, mut table) = (kind == "islip", Vec::new());
            for case in 0..80 {
                let mut requests = random_requests(Seed(iterations).child(case));
                let (mut open, mut expected) =
                    (requests.clone(), vec![Verdict::Denied; requests.len()]);
                for round in 0..iterations {
                    for winner in picks(&picks(&open, first, is_islip), 1 - first, is_islip) {
                        open.retain(|other| !conflict(&winner, other));
                        expected[winner.owner as usize] = if is_islip && round > 0 {
                            Verdict::GrantedQuietly
                        } else {
                            Verdict::Granted
                        };
                    }
                }
                table.truncate(case as usize % 7);
                allocator.allocate(&mut requests, &mut table, &mut Matrix::default());
                let verdicts: Vec<_> = requests.iter().map(|request| request.verdict).collect();
                assert_eq!(verdicts, expected, "{kind}, {iterations}, case {case}");
                assert!(table.iter().all(|&port| port == [u64::MAX; 2]));
            }
        }
    }
}

#[test]
fn the_worst_rank_still_beats_speculation_and_equal_ranks_go_by_position() {
    let allocator = allocator(json!("separable_input_first")).unwrap();
    for count in [2, 3] {
        let winner = |ranks: [u32; 2], speculative: [bool; 2]| {
            let request = |nth: usize| Request {
                speculative: speculative[nth.min(1)],
                ..Request::new(nth, [nth, 0], [ranks[nth.min(1)]; 2])
            };
            let mut requests: Vec<_> = (0..count).map(request).collect();
            allocator.allocate(&mut requests, &mut Vec::new(), &mut Matrix::default());
            requests.retain(|request| request.verdict == Verdict::Granted);
            Vec::from_iter(requests.iter().map(|request| request.owner))
        };
        assert_eq!(winner([0, u32::MAX], [true, false]), [1]);
        assert_eq!(winner([u32::MAX, u32::MAX - 1], [true; 2]), [1]);
        assert_eq!(winner([u32::MAX; 2], [true; 2]), [0]);
        assert_eq!(winner([0; 2], [false; 2]), [0]);
    }
}

#[test]
fn two_rivals_are_decided_without_the_table() {
    for other in [[0, 1], [1, 0], [0, 0]] {
        let mut requests = [Request::new(0, [0, 0], [1; 2]), Request::new(1, other, [0; 2])];
        let (allocator, mut table) = (allocator(json!("islip")).unwrap(), Vec::new());
        allocator.allocate(&mut requests, &mut table, &mut Matrix::default());
        assert_eq!(requests.map(|request| request.verdict), [Verdict::Denied, Verdict::Granted]);
        assert!(table.is_empty());
    }
}

#[test]
fn a_wavefront_sweeps_the_diagonals_for_each_class_in_turn() {
    for skips in [false, true] {
        let allocator = allocator(json!({ "kind": "wavefront", "skip_diagonals": skips })).unwrap();
        let (mut table, mut matrix) = (Vec::new(), Matrix { size: PORTS, state: 0 });
        for case in 0..150 {
            let (mut requests, first) = (random_requests(Seed(case)), matrix.state);
            let diagonal = |it: &Request| (it.ends[0] + it.ends[1]) % PORTS;
            let mut winners: Vec<Request> = Vec::new();
            for kind in [(false, 0), (false, 1), (true, 0), (true, 1)] {
                for wave in (first..PORTS).chain(0..first) {
                    let mut open = requests.clone();
                    open.retain(|it| (it.speculative, it.class) == kind && diagonal(it) == wave);
                    open.retain(|it| !winners.iter().any(|winner| conflict(it, winner)));
                    winners.extend(picks(&open, 0, false));
                }
            }
            let passed = winners.first().map(|leader| if skips { diagonal(leader) } else { first });

            allocator.allocate(&mut requests, &mut table, &mut matrix);
            for request in requests {
                let has_won = winners.iter().any(|winner| winner.owner == request.owner);
                assert_eq!(request.verdict == Verdict::Granted, has_won, "case {case}");
            }
            assert_eq!(matrix.state, passed.map_or(first, |passed| (passed + 1) % PORTS));
        }
    }
}

#[test]
fn allocators_tell_which_short_cuts_a_switch_may_take() {
    for (settings, has_state, single_round) in [
        (json!("separable_input_first"), false, Some(Side::Input)),
        (json!("islip"), false, Some(Side::Output)),
        (json!({ "kind": "islip", "iterations": 2 }), false, None),
        (json!("wavefront"), true, None),
    ] {
        let allocator = allocator(settings).unwrap();
        assert_eq!((allocator.has_state(), allocator.single_round()), (has_state, single_round));
    }
}

#[test]
fn iterations_run_from_1_to_512() {
    let is_accepted = |count| allocator(json!({ "kind": "islip", "iterations": count })).is_ok();
    assert_eq!([0, 1, 512, 513].map(is_accepted), [false, true, true, false]);
}

#[test]
fn contention_is_seen_between_ends_that_are_equal_modulo_64() {
    for case in 0..200 {
        let mut requests = random_requests(Seed(case));
        let is_opposed =
            |it: &Request| requests.iter().filter(|other| conflict(it, other)).count() > 1;
        let opposed: Vec<_> = requests.iter().map(is_opposed).collect();
        let mut ends = [Contention::default(); 2];
        for request in &mut requests {
            request.ends = request.ends.map(|end| 62 + end + 64 * request.owner);
            (0..2).for_each(|side| ends[side].add(request.ends[side] as usize));
        }
        assert_eq!(ends[0].any() || ends[1].any(), opposed.contains(&true), "case {case}");
        let start = Contention::gather(ends, &mut requests);
        for (owner, is_opposed) in (0..).zip(opposed) {
            let position = requests.iter().position(|request| request.owner == owner).unwrap();
            assert_eq!(position >= start, is_opposed, "case {case}");
        }
    }
}
