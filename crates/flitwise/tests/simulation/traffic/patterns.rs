//! Patterns, sizes and arrivals.

use std::collections::{BTreeMap, BTreeSet};

use flitwise::config::Chosen;
use flitwise::engine::{Seed, Ticks};
use flitwise::job::{Job, JobModel, Machine, Message};
use flitwise::units::Units;
use serde_json::{Value, json};

use super::mesh;
use crate::{assert_near, assert_refused, main_job, plan, try_plan, with};

/// A job of 16 ranks, which a topology of 4 by 4 holds.
fn job(settings: Value) -> Box<dyn Job> {
    let units = Units {
        flit_bytes: 16,
        packet_flits: 4,
        frame: flitwise::framing::Frame::bare(64),
        cycle: Ticks(1),
        ticks_per_ns: 1.0,
        latest: Ticks(1 << 56),
    };
    let shape = Some([4, 4].into());
    let machine = Machine { group_nodes: Some(4), shape, ..Machine::new(16, units, Seed(1)) };
    let job = with(&json!({ "kind": "synthetic", "load": 0.5 }), settings);
    serde_json::from_value::<Chosen<dyn JobModel>>(job).unwrap().build(&machine).unwrap()
}

fn messages(settings: Value, rank: u32, count: usize) -> Vec<Message> {
    job(settings).source(rank, 0).into_iter().flatten().take(count).collect()
}

fn destinations(pattern: &Value, rank: u32, count: usize) -> Vec<u32> {
    messages(json!({ "pattern": pattern }), rank, count).iter().map(|it| it.destination).collect()
}

fn shares<T: Ord>(items: impl ExactSizeIterator<Item = T>) -> BTreeMap<T, f64> {
    let (mut shares, each) = (BTreeMap::new(), 1.0 / items.len() as f64);
    items.for_each(|item| *shares.entry(item).or_default() += each);
    shares
}

#[test]
fn permutations_move_ranks_as_stated() {
    for (pattern, expected) in [
        (json!("bit_complement"), [14, 9, 4]),
        (json!("bit_reverse"), [8, 6, 13]),
        (json!("bit_rotate"), [2, 12, 7]),
        (json!({ "kind": "bit_rotate", "by": -1 }), [8, 3, 13]),
        (json!("transpose"), [4, 9, 14]),
        (json!("tornado"), [6, 11, 12]),
        (json!({ "kind": "tornado", "shape": [16] }), [8, 13, 2]),
        (json!({ "kind": "tornado", "shape": [8] }), [7, 12, 1]),
        (json!({ "kind": "neighbor", "dimensions": [1], "by": -1 }), [13, 2, 7]),
        (json!("permute_dimensions"), [4, 9, 14]),
        (json!({ "kind": "permute_dimensions", "mirror": true }), [11, 6, 1]),
        (
            json!({ "kind": "permute_dimensions", "shape": [2, 2, 2], "dimensions": [1, 2, 0] }),
            [1, 10, 13],
        ),
        (json!("swap_halves"), [9, 4, 3]),
        (json!({ "kind": "bisection_stress", "sets": "halves" }), [14, 9, 1]),
        (json!({ "kind": "bisection_stress", "sets": "quadrants" }), [14, 12, 4]),
        (json!({ "kind": "other_group", "group": -1, "member": "same" }), [13, 2, 7]),
        (json!({ "kind": "other_group", "group": "half_way", "member": "mirror" }), [10, 13, 0]),
        (json!({ "kind": "offset", "by": 0 }), [1, 6, 11]),
    ] {
        let all: Vec<_> = (0..16).map(|rank| destinations(&pattern, rank, 1)[0]).collect();
        assert_eq!([all[1], all[6], all[11]], expected, "{pattern}");
        assert_eq!(BTreeSet::from_iter(all).len(), 16, "{pattern}");
    }
}

#[test]
fn random_patterns_reach_their_ranks_with_the_stated_chances() {
    let alike =
        |ranks: &[u32]| ranks.iter().map(|&rank| (rank, 1.0 / ranks.len() as f64)).collect();
    let mut weights = [[0; 16]; 16];
    (weights[6][2], weights[6][3]) = (3, 1);
    let mut listed = vec![json!([]); 16];
    listed[6] = json!([0, 5]);
    let cases: [(Value, Vec<(u32, f64)>); 11] = [
        (
            json!({ "kind": "uniform", "exclude": (0..16).filter(|it| it % 3 != 0).collect::<Vec<_>>() }),
            alike(&[0, 3, 9, 12, 15]),
        ),
        (json!("quadrant"), alike(&[2, 3, 6, 7])),
        (json!({ "kind": "quadrant", "opposite": true }), alike(&[8, 9, 12, 13])),
        (json!("random_mirror"), alike(&[1, 5, 9, 13])),
        (json!("random_neighbor"), alike(&[2, 5, 7, 10])),
        (json!("row_to_column"), alike(&[1, 5, 9, 13])),
        (
            json!({ "kind": "other_group", "member": "same", "local_share": 0.25 }),
            alike(&[2, 6, 10, 14]),
        ),
        (json!({ "kind": "offset", "by": [0, 1], "weights": [3, 1] }), vec![(6, 0.75), (7, 0.25)]),
        (
            json!({ "kind": "hotspot", "targets": [9, 6], "weights": [1, 4], "include_self": true }),
            vec![(6, 0.8), (9, 0.2)],
        ),
        (json!({ "kind": "matrix", "weights": weights }), vec![(2, 0.75), (3, 0.25)]),
        (json!({ "kind": "list", "destinations": listed }), alike(&[0, 5])),
    ];
    for (pattern, expected) in cases {
        let found = shares(destinations(&pattern, 6, 8000).into_iter());
        assert!(found.keys().eq(expected.iter().map(|it| &it.0)), "{pattern}: {found:?}");
        expected.iter().for_each(|(rank, share)| assert_near(Some(found[rank]), *share, 0.02));
    }
}

#[test]
fn every_pattern_states_the_shares_that_it_draws() {
    let listed: Vec<_> = (0..16).map(|rank| [9, rank, 9, 2][..rank % 5].to_vec()).collect();
    let patterns = json!([
        "uniform", "incast", "next_group", "tornado", "random_permutation", "row_to_column", "scan",
        "other_group", "random_neighbor", "quadrant",
        { "kind": "uniform", "exclude": [3, 7] },
        { "kind": "uniform", "exclude": 3, "include_self": true },
        { "kind": "hotspot", "targets": [9, 2], "share": 0.3 },
        { "kind": "hotspot", "targets": [9, 2], "weights": [1, 3] },
        { "kind": "incast", "senders": 4 },
        { "kind": "list", "destinations": listed },
        { "kind": "offset", "by": [-1, 15, 3], "weights": [1, 2, 3] },
        { "kind": "other_group", "group": "mirror", "member": "mirror", "local_share": 0.3 },
        { "kind": "quadrant", "shape": [4, 2], "opposite": true },
        { "kind": "random_mirror", "shape": [2, 4], "dimensions": [1] },
        { "kind": "random_neighbor", "shape": [4, 2], "any_rank": true },
        { "kind": "scan", "order": "shuffled", "include_self": true },
    ]);
    for pattern in patterns.as_array().unwrap() {
        let job = job(json!({ "pattern": pattern }));
        for source in (0..16).filter(|&rank| job.role(rank).sends) {
            let drawn = shares(destinations(pattern, source, 4000).into_iter());
            let stated: Vec<_> = (0..16).map(|to| job.share(source, to).unwrap()).collect();
            assert_near(Some(stated.iter().sum()), 1.0, 1e-9);
            for (to, share) in (0..).zip(stated) {
                assert_eq!(share > 0.0, drawn.contains_key(&to), "{pattern}: {source} to {to}");
                assert!(share == 0.0 || job.role(to).receives, "{pattern}: {to}");
                assert_near(Some(share), drawn.get(&to).copied().unwrap_or(0.0), 0.035);
            }
        }
    }
}

#[test]
fn bounds_are_exact_and_count_replies() {
    let hotspot = json!({ "kind": "hotspot", "targets": 5, "share": 0.2 });
    let answered = json!({ "kind": "request_reply", "pattern": "incast", "message": "1 flit", "reply": "3 flits" });
    for (job, busiest_link) in [
        (json!({ "kind": "synthetic", "pattern": hotspot }), 15.0 * (0.2 + 0.8 / 15.0)),
        (answered, 15.0 * 0.75),
    ] {
        let config = with(&mesh(job), json!({ "jobs.main.load": 0.01 }));
        let bound = &plan(&config).analyse_routes().throughput_bound.unwrap()["main"];
        assert_near(Some(bound.load), 1.0 / busiest_link, 1e-8);
        assert!(!bound.is_estimate);
    }
}

#[test]
fn bit_patterns_on_7_and_17_hosts_follow_their_rule_or_are_refused() {
    for (hosts, power) in [(7, 4), (17, 16)] {
        let topology = json!({ "kind": "fat_tree", "down": [4, 5], "up": [4], "endpoints": hosts });
        let config = |pattern| {
            let job = json!({ "kind": "batch", "messages": 3, "pattern": pattern });
            with(&mesh(job), json!({ "network.topology": topology }))
        };
        // Only a permutation gives each rank as much as any other.
        let complement = main_job(&config("bit_complement"));
        assert_eq!(complement.messages, 3 * hosts);
        assert_near(complement.fairness.accepted.jain, 1.0, 1e-9);
        for pattern in ["bit_reverse", "bit_rotate", "transpose"] {
            let error = try_plan(&config(pattern)).err().unwrap();
            assert_eq!(error.key, "jobs.main.pattern");
            assert!(error.fix.ends_with(&format!("{{ ranks = {power} }}")), "{error}");
            let fixed = with(&config(pattern), json!({ "jobs.main.placement.ranks": power }));
            assert_eq!(main_job(&fixed).messages, 3 * power);
        }
    }
}

#[test]
fn a_scan_visits_every_other_rank_once_in_each_round() {
    let from = |order| json!({ "kind": "scan", "order": order, "first": 6 });
    assert_eq!(destinations(&from("up"), 7, 3), [6, 8, 9]);
    assert_eq!(destinations(&from("down"), 6, 3), [5, 4, 3]);
    for order in ["up", "down", "up_or_down", "shuffled"] {
        let sent = destinations(&json!({ "kind": "scan", "order": order }), 6, 30);
        for round in sent.chunks(15) {
            assert!(
                BTreeSet::from_iter(round).into_iter().copied().eq((0..16).filter(|&it| it != 6))
            );
        }
        assert_eq!(sent[..15] == sent[15..], order != "shuffled");
    }
}

#[test]
fn drawn_sizes_keep_the_load() {
    for (message, kinds) in [
        (json!(["1 flit", "9 flits"]), 2),
        (json!({ "sizes": ["1 flit", "9 flits", "3 flits"], "weights": [5, 1, 0] }), 2),
        (json!({ "min": "2 flits", "max": "2 packets" }), 7),
        (json!({ "min": "10 B", "max": "40 B" }), 31),
    ] {
        for arrivals in ["bernoulli", "periodic", "paced"] {
            let sent = messages(json!({ "message": message, "arrivals": arrivals }), 0, 30_000);
            let flits: u64 = sent.iter().map(|it| it.bytes.div_ceil(16)).sum();
            assert_near(Some(flits as f64 / sent[29_999].time.0 as f64), 0.5, 0.015);
            assert_eq!(shares(sent.iter().map(|it| it.bytes)).len(), kinds);
        }
    }
}

#[test]
fn a_paced_gap_follows_the_size_before_it() {
    let settings = json!({ "message": ["1 flit", "9 flits"], "arrivals": "paced", "load": 0.4 });
    for pair in messages(settings, 0, 200).windows(2) {
        let gap = (pair[1].time - pair[0].time).0 as f64;
        assert_near(Some(gap), (pair[0].bytes / 16) as f64 / 0.4, 0.5);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    let config = mesh(json!({ "kind": "synthetic", "load": 0.1, "placement": { "ranks": 12 } }));
    for (key, value, place) in [
        ("pattern", json!("bit_reverse"), ""),
        ("pattern", json!("transpose"), ""),
        ("pattern", json!({ "kind": "tornado", "shape": [5] }), ".shape"),
        ("pattern", json!({ "kind": "tornado", "shape": [0] }), ".shape"),
        ("pattern", json!({ "kind": "neighbor", "dimensions": [1] }), ".dimensions"),
        ("pattern", json!({ "kind": "permute_dimensions", "shape": [4, 3] }), ".dimensions"),
        ("pattern", json!({ "kind": "quadrant", "shape": [4, 3] }), ".shape"),
        ("pattern", json!({ "kind": "other_group", "size": 5 }), ".size"),
        ("pattern", json!({ "kind": "other_group", "size": 0 }), ".size"),
        ("pattern", json!({ "kind": "uniform", "exclude": 12 }), ".exclude"),
        ("pattern", json!({ "kind": "uniform", "exclude": Vec::from_iter(1..12) }), ".exclude"),
        ("arrivals", json!({ "kind": "on_off", "turn_on": 0.1 }), ""),
        ("arrivals", json!({ "kind": "on_off", "turn_on": 0.1, "rate_on": 0.01 }), ".rate_on"),
        ("pattern", json!({ "kind": "other_group", "size": 4, "group": "next" }), ".group"),
        ("pattern", json!({ "kind": "hotspot", "targets": [1, 2], "weights": [1] }), ".weights"),
        ("pattern", json!({ "kind": "list", "destinations": [1, 0] }), ".destinations"),
        ("pattern", json!({ "kind": "list", "destinations": vec![12; 12] }), ".destinations[0]"),
        ("pattern", json!({ "kind": "matrix", "weights": vec![[-1; 12]; 12] }), ".weights[0]"),
        ("message", json!({ "min": "2 flits", "max": "1 flit" }), ".max"),
        ("message", json!({ "min": "2 flits" }), ""),
        ("message", json!([]), ""),
    ] {
        let key = format!("jobs.main.{key}");
        assert_refused(&with(&config, json!({ &key: value })), &format!("{key}{place}"));
    }
}

#[test]
fn a_pattern_takes_its_shape_from_the_topology() {
    let job = json!({ "kind": "batch", "messages": 1, "pattern": { "kind": "neighbor", "dimensions": [1] } });
    // Three of four rows go one hop up, and the last three hops back.
    for (topology, switches) in [
        (json!({ "kind": "mesh" }), 2.5),
        (json!({ "endpoints_per_switch": 3 }), 2.5),
        // Every other step stays on its switch.
        (json!({ "endpoints_per_switch": [2, 2] }), 1.75),
        (json!({ "kind": "hyperx", "shape": [4, 4] }), 2.0),
    ] {
        let config = with(&mesh(job.clone()), json!({ "network.topology": topology }));
        assert_near(main_job(&config).switches_passed, switches, 1e-9);
    }
}
