//! Links and switches that fail.

use flitwise::{Status, Verdict};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{assert_refused, main_job, plan, run, try_plan, with};

fn ring(failures: Value) -> Value {
    json!({
        "network": { "topology": { "kind": "torus", "shape": [6] }, "failures": failures },
        // One packet every 100 ns, to the next switch.
        "jobs": { "main": { "kind": "listed", "messages": (0..50).map(|nth| [100 * nth, 0, 1, 1]).collect::<Vec<_>>() } },
    })
}

fn mesh(failures: Value) -> Value {
    json!({
        "network": { "topology": { "kind": "mesh", "shape": [4, 4] }, "failures": failures, "max_packet": "4 flits" },
        "jobs": { "main": { "kind": "synthetic", "load": 0.2 } },
        "run": { "warmup": "200 ns", "measure": "800 ns", "limit": "1500 ns" },
    })
}

#[test]
fn packets_go_round_a_link_that_has_failed_before_the_run() {
    let job = main_job(&ring(json!([{ "link": [0, 1] }])));
    assert_eq!((job.status, job.switches_passed, job.drops), (Status::Completed, Some(6.0), 0));
}

#[test]
fn packets_are_lost_until_a_failure_is_detected() {
    let config = ring(json!([{ "link": "0:0", "at": "1050 ns", "detect_after": "700 ns" }]));
    let summary = run(&config);
    let job = &summary.jobs["main"];
    assert_eq!((summary.status, job.drops, job.messages), (Status::Stuck, 7, 43));

    let repaired = json!({ "network.endpoint": { "acks": true, "retransmit": true } });
    let job = main_job(&with(&config, repaired));
    assert_eq!((job.status, job.messages), (Status::Completed, 50));
    assert!(job.retransmissions >= 7);
}

#[test]
fn nodes_that_have_failed_before_the_run_are_left_out() {
    let summary = run(&mesh(json!([{ "switch": 5 }, { "link": "endpoint 0" }])));
    assert_eq!((summary.status, summary.jobs["main"].drops), (Status::Completed, 0));
    assert!(summary.warnings.iter().any(|it| it.contains("take 2 of the nodes out")));
}

#[test]
fn a_cut_names_unreachable_pairs() {
    let cut = |at: &str| mesh(json!([{ "link": [15, 14] }, { "link": [15, 11], "at": at }]));
    let Err(error) = try_plan(&cut("0 ns")) else { panic!("accepted") };
    assert!(error.problem.ends_with("no path between `0` and `15`"), "{error}");
    assert_eq!(
        run(&with(&cut("0 ns"), json!({ "jobs.main.placement.ranks": 15 }))).status,
        Status::Completed
    );

    let summary = run(&cut("500 ns"));
    assert!(summary.warnings.iter().any(|it| it.contains("no path between `0` and `15`")));
    assert_eq!(summary.status, Status::Stuck);
    assert!(summary.stuck.unwrap().explanation.contains("no path between `0` and `15`"));
}

#[test]
fn the_smaller_side_of_a_cut_counts_as_cut_off() {
    let Err(error) = try_plan(&mesh(json!([{ "link": [0, 1] }, { "link": [0, 4] }]))) else {
        panic!("accepted")
    };
    assert!(error.problem.starts_with("failures cut 1 of"), "{error}");
}

#[test]
fn side_effects_of_failures_are_warned_of() {
    let late = mesh(json!([{ "link": [0, 1], "at": "1 ms" }]));
    let chosen = with(&mesh(json!([{ "link": [0, 1] }])), json!({ "network.routing": "up_down" }));
    let [late, chosen] = [late, chosen].map(|config| run(&config).warnings.concat());
    for words in ["not `dimension_order`", "ended before"] {
        assert!(late.contains(words) && !chosen.contains(words), "{late}\n{chosen}");
    }
    let butterfly = json!({ "network.topology": { "kind": "butterfly", "arity": 2, "stages": 3 } });
    let warnings = run(&with(&mesh(json!([{ "link": "0:4" }])), butterfly)).warnings;
    assert!(warnings.concat().contains("both ways"), "{warnings:?}");
}

#[test]
fn routes_change_under_overload_without_deadlock() {
    let failures = json!([
        { "link": [5, 6], "at": "100 ns", "detect_after": "50 ns" },
        { "link": [0, 1], "at": "300 ns" },
        { "switch": 10, "at": "400 ns", "detect_after": "200 ns" },
    ]);
    let adaptive = json!({ "kind": "shortest_path", "choice": "adaptive" });
    for routing in
        [json!("up_down"), adaptive, json!("valiant"), json!({ "kind": "ugal", "over": "up_down" })]
    {
        for switch in ["input_queued", "tiled"] {
            let changes = json!({ "network.routing": routing, "network.switch.kind": switch, "jobs.main.load": 0.8 });
            let survivors: Vec<_> = (0..16).filter(|&node| node != 10).collect();
            let mesh = with(&mesh(failures.clone()), json!({ "jobs.main.placement": survivors }));
            let config = with(&mesh, changes);
            assert_eq!(plan(&config).analyse_routes().deadlock.verdict, Verdict::Free, "{config}");
            assert_one_digest(&config);
        }
    }
}

#[test]
fn a_failure_needs_one_subject_and_a_routing_that_avoids_it() {
    assert_refused(&mesh(json!([{ "at": "1 us" }])), "network.failures[0]");
    assert_refused(&mesh(json!([{ "switch": 1, "link": "1:0" }])), "network.failures[0]");
    assert_refused(&mesh(json!([{ "switch": 1 }, { "switch": 16 }])), "network.failures[1].switch");
    let fixed = json!({ "network.routing": "dimension_order" });
    assert_refused(&with(&mesh(json!([{ "switch": 1 }])), fixed), "network.routing");
}
