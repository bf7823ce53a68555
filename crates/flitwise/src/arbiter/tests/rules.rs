//! Each rule of arbitration, in a bank and in a matcher.

use std::collections::BTreeSet;
use std::sync::Arc;

use flitwise_engine::{Seed, Ticks};
use serde_json::json;

use super::{allocator, arbiter, in_cycle};
use crate::arbiter::{Arbiter, Arbiters, Bid, Contender, Matcher, Moment, Request, Side, Verdict};
use crate::packet::Packet;

fn bid(arbiter: usize, requester: usize, packet: &Packet) -> Bid<'_> {
    Bid { arbiter, requester, lane: requester, packet }
}

fn created(time: u64) -> Packet {
    Packet { created: Ticks(time), ..Packet::default() }
}

/// A rule from another crate, whose keys span the whole range.
struct FarthestFirst;

impl Arbiter for FarthestFirst {
    fn key(&self, contender: &Contender) -> u64 {
        assert_eq!(self.note(contender), None, "a rule notes nothing unless it says so");
        u64::MAX / u64::from(u16::MAX) * u64::from(u16::MAX - contender.switches_passed())
    }
}

#[test]
fn rules_tell_which_short_cuts_a_switch_may_take() {
    for (kind, ranks_packets, may_take_notes) in [
        ("round_robin", false, false),
        ("age", true, false),
        ("priority", true, false),
        ("random", false, true),
        ("least_recently_served", false, true),
    ] {
        let rule = arbiter(json!(kind));
        assert_eq!((rule.ranks_packets(), rule.may_take_notes()), (ranks_packets, may_take_notes));
        let bank = Arbiters::unless_round_robin(&rule, 1, Seed(0));
        assert_eq!(bank.is_none(), kind == "round_robin");
        assert_eq!(Matcher::new(&rule, [1; 2], 1, Seed(0)).tells_outputs_apart(), may_take_notes);
    }
}

#[test]
fn rules_that_rank_packets_put_them_in_order() {
    in_cycle("flit", |cycle| {
        let late = Ticks::NEVER.0 - 1;
        let packets = [(0, late, 1, 9), (late - 1, late - 1, 2, 0), (late, 1 << 32, 0, u16::MAX)];
        let packets = packets.map(|(time, injected, job, switches_passed)| Packet {
            injected: Ticks(injected),
            job,
            switches_passed,
            ..created(time)
        });
        for (rule, order) in [
            (arbiter(json!("age")), [0, 1, 2]),
            (arbiter(json!({ "kind": "age", "since": "injection" })), [2, 1, 0]),
            (arbiter(json!("priority")), [1, 0, 2]),
            (Arc::new(FarthestFirst), [2, 0, 1]),
        ] {
            let mut bank = Arbiters::new(&rule, 1, Seed(0));
            bank.move_on(bid(0, 0, &packets[0]), *cycle);
            let in_bank = order.map(|nth| bank.key(bid(0, nth, &packets[nth]), *cycle));
            let alone = order.map(|nth| rule.key_of(&packets[nth], cycle.now, cycle.network));
            assert!(
                [in_bank, alone].iter().all(|keys| keys.is_sorted_by(|a, b| a < b)),
                "{order:?}"
            );
        }
        let turns = arbiter(json!("round_robin"));
        assert_eq!(packets.map(|it| turns.key_of(&it, cycle.now, cycle.network)), [0; 3]);
    });
}

#[test]
fn each_arbiter_serves_its_requesters_by_their_last_win_at_any_time() {
    in_cycle("flit", |cycle| {
        let (rule, packet) = (arbiter(json!("least_recently_served")), Packet::default());
        for start in [0, (1 << 16) - 20, (1 << 32) - 20, Ticks::NEVER.0 - 40] {
            let mut bank = Arbiters::new(&rule, 2, Seed(0));
            let mut last_wins = [[None; 4]; 2];
            for now in start..start + 40 {
                let [arbiter, winner] =
                    [2, 4].map(|bound| Seed(now).child(bound).below(bound as u32) as usize);
                cycle.now = Ticks(now);
                bank.move_on(bid(arbiter, winner, &packet), *cycle);
                last_wins[arbiter][winner] = Some(now);
                for (arbiter, wins) in last_wins.iter().enumerate() {
                    let key = |requester| bank.key(bid(arbiter, requester, &packet), *cycle);
                    for (other, win) in wins.iter().enumerate() {
                        assert_eq!(key(winner).cmp(&key(other)), wins[winner].cmp(win));
                    }
                }
            }
        }
    });
}

#[test]
fn lots_differ_by_seed_arbiter_requester_and_cycle_and_by_nothing_else() {
    in_cycle("flit", |cycle| {
        let (rule, mut lots) = (arbiter(json!("random")), BTreeSet::new());
        let ends = [0, 1, 2, (1 << 15) - 1];
        for (seed, now) in [(0, 0), (1, 0), (0, 1), (0, 1 << 32)] {
            let bank = Arbiters::new(&rule, 1 << 15, Seed(seed));
            cycle.now = Ticks(now);
            for (arbiter, requester) in ends.iter().flat_map(|&it| ends.map(|other| (it, other))) {
                let [lot, again] =
                    [0, 1].map(|it| bank.key(bid(arbiter, requester, &created(it)), *cycle));
                assert!(lot == again && lots.insert(lot));
            }
        }
    });
}

/// Those that win of some `requests`, each a lane and its ends, which round-robin ranks as listed.
fn winners(
    matcher: &mut Matcher,
    kind: &str,
    requests: &[(usize, [usize; 2])],
    cycle: &Moment,
) -> Vec<Request> {
    let request = |(rank, &(lane, ends))| Request::new(lane, ends, [rank; 2]);
    let mut requests: Vec<_> = (0..).zip(requests).map(request).collect();
    let scratch = (&mut vec![7], &mut Vec::new());
    matcher.allocate(&*allocator(json!(kind)).unwrap(), &mut requests, scratch, *cycle);
    requests.retain(|request| request.verdict != Verdict::Denied);
    requests
}

/// Three lanes want the same input, or the same output.
const RIVALS: [[(usize, [usize; 2]); 3]; 2] =
    [[(0, [1, 0]), (1, [1, 1]), (2, [1, 2])], [(0, [0, 1]), (1, [1, 1]), (2, [2, 1])]];

/// Who wins in each of several cycles, if the winners have `more` to send as given.
fn turns<const N: usize>(
    matcher: &mut Matcher,
    rivals: &[(usize, [usize; 2])],
    more: [bool; N],
    cycle: &mut Moment,
) -> [u32; N] {
    more.map(|more| {
        let [winner] = winners(matcher, "islip", rivals, cycle)[..] else { panic!("one wins") };
        matcher.record(&winner, more, *cycle);
        cycle.now += Ticks(1);
        winner.owner
    })
}

fn matcher(kind: &str) -> Matcher {
    Matcher::new(&arbiter(json!(kind)), [3; 2], 3, Seed(0))
}

#[test]
fn a_matcher_moves_both_sides_on_unless_the_grant_was_quiet() {
    in_cycle("flit", |cycle| {
        for rivals in RIVALS {
            let mut matcher = matcher("least_recently_served");
            let quiet = Request {
                verdict: Verdict::GrantedQuietly,
                ..Request::new(0, rivals[0].1, [0; 2])
            };
            matcher.record(&quiet, false, *cycle);
            assert_eq!(turns(&mut matcher, &rivals, [true; 5], cycle), [0, 1, 2, 0, 1]);
        }
    });
}

#[test]
fn a_winner_that_takes_all_beats_the_best_key_until_its_tail() {
    in_cycle("winner_take_all", |cycle| {
        for rivals in RIVALS {
            let more = [true, true, false, true, false, false];
            let mut by_wins = matcher("least_recently_served");
            assert_eq!(turns(&mut by_wins, &rivals, more, cycle), [0, 0, 0, 1, 1, 2]);

            let mut by_age = matcher("age");
            (0..3).for_each(|lane| by_age.meet(lane, &created(9 - lane as u64), *cycle));
            assert_eq!(turns(&mut by_age, &rivals, [true], cycle), [2]);
            by_age.meet(1, &created(0), *cycle);
            assert_eq!(turns(&mut by_age, &rivals, [true, false, false], cycle), [2, 2, 1]);
        }
    });
}

#[test]
fn a_rule_from_another_crate_sees_the_packet_at_the_front_of_each_lane() {
    in_cycle("flit", |cycle| {
        let rule: Arc<dyn Arbiter> = Arc::new(FarthestFirst);
        for (rivals, kind) in RIVALS.iter().flat_map(|it| [(it, "islip"), (it, "wavefront")]) {
            let mut matcher = Matcher::new(&rule, [3; 2], 3, Seed(0));
            for (lane, switches_passed) in [(2, 1), (0, 2), (1, u16::MAX)] {
                matcher.meet(lane, &Packet { switches_passed, ..Packet::default() }, *cycle);
                assert_eq!(winners(&mut matcher, kind, rivals, cycle)[0].owner, lane as u32);
            }
        }
    });
}

#[test]
fn a_matcher_keeps_its_allocators_state_for_the_wider_side() {
    in_cycle("flit", |cycle| {
        let mut matcher = Matcher::new(&arbiter(json!("round_robin")), [3, 2], 3, Seed(0));
        let lanes =
            [(); 4].map(|()| winners(&mut matcher, "wavefront", &RIVALS[1], cycle)[0].owner);
        assert_eq!(lanes, [2, 0, 1, 2]);
    });
}

#[test]
fn the_two_sides_of_a_matcher_draw_their_own_lots() {
    in_cycle("flit", |cycle| {
        let (matcher, request) = (matcher("random"), Request::new(0, [1, 1], [0; 2]));
        assert_ne!(
            matcher.key(Side::Input, &request, *cycle),
            matcher.key(Side::Output, &request, *cycle)
        );
    });
}
