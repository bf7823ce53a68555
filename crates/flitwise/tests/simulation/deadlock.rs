//! Networks that stop, wholly or in part.

use std::collections::BTreeSet;

use flitwise::Status;
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{main_job, run, with};

fn ring(switch: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "torus", "shape": [12] },
            "routing": { "kind": "dimension_order", "datelines": false },
            "switch": switch,
        },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0 } },
    })
}

fn switches() -> [Value; 2] {
    let tiled = json!({ "kind": "tiled", "input_buffer": "8 flits", "output_buffer": "8 flits", "row_buffer": "1 packet", "column_buffer": "1 packet" });
    [json!({ "input_buffer": "4 flits" }), tiled]
}

#[test]
fn a_ring_without_datelines_reports_its_cycle() {
    for switch in switches() {
        let config = ring(switch);
        let summary = run(&config);
        assert_eq!(
            (summary.status, summary.jobs["main"].status),
            (Status::Deadlock, Status::Deadlock)
        );
        let cycle = BTreeSet::from_iter(summary.deadlock.unwrap().cycle);
        let around = |port| {
            (0..12)
                .map(|switch| format!("switch {switch}, local port {port}, VC 0"))
                .collect::<BTreeSet<_>>()
        };
        assert!(cycle == around(0) || cycle == around(1), "{cycle:?}");

        assert_eq!(run(&with(&config, json!({ "run.reference": true }))).digest, summary.digest);
        assert_eq!(
            run(&with(&config, json!({ "network.routing.datelines": true }))).status,
            Status::Saturated
        );
    }
}

#[test]
fn one_stuck_ring_is_found_while_another_runs_on() {
    let stuck: Vec<_> =
        (0..12).map(|source| json!([0, source, (source + 5) % 12, 100_000])).collect();
    let alive: Vec<_> = (0..4000).map(|step| json!([100 * step, 12, 13, 32])).collect();
    for switch in switches() {
        let jobs = json!({ "main": { "kind": "listed", "messages": stuck }, "other": { "kind": "listed", "messages": alive } });
        let summary =
            run(&with(&ring(switch), json!({ "network.topology.shape": [12, 2], "jobs": jobs })));
        assert_eq!(
            (summary.status, summary.jobs["other"].status),
            (Status::Deadlock, Status::Completed)
        );
        assert_eq!(summary.deadlock.unwrap().cycle.len(), 12);
    }
}

fn recovering(usable: f64, also: &[&str]) -> Value {
    let uses: Vec<_> = also.iter().chain(&["deadlock_recovery"]).collect();
    let [_, tiled] = switches();
    let buffer = json!({ "local": "8 flits", "endpoint": "40 packets" });
    let stash = json!({ "use": uses, "share": { "endpoint": 0.9 }, "usable": usable });
    let messages: Vec<_> =
        (0..12).map(|source| json!([0, source, (source + 5) % 12, 100_000])).collect();
    let overrides = json!({
        "network.switch": { "input_buffer": buffer, "output_buffer": buffer, "stash": stash },
        "network.endpoint.acks": !also.is_empty(),
        "jobs.main": { "kind": "listed", "messages": messages },
    });
    with(&ring(tiled), overrides)
}

#[test]
fn a_ring_that_deadlocks_finishes_with_recovery() {
    for switching in ["train", "flit"] {
        let config = with(&recovering(1.0, &[]), json!({ "network.switching": switching }));
        assert_eq!(
            run(&with(&config, json!({ "network.switch.stash.use": "none" }))).status,
            Status::Deadlock
        );
        let job = main_job(&config);
        assert_eq!((job.status, job.bytes), (Status::Completed, 1_200_000));
        assert!(job.diversions > 0);
    }
    let overload = json!({ "jobs.main": { "kind": "synthetic", "load": 1.0 } });
    assert_one_digest(&with(&recovering(1.0, &[]), overload));
}

#[test]
fn a_recovery_that_is_never_needed_is_waited_for() {
    let overrides = json!({ "network.routing.datelines": true, "network.switch.stash.use": { "kind": "deadlock_recovery", "after": "1 s" } });
    assert_eq!(run(&with(&recovering(1.0, &[]), overrides)).status, Status::Completed);
}

#[test]
fn a_full_pool_defeats_recovery() {
    // A pool of one packet, and one of five that is taken up by the copies of those that are caught.
    assert_eq!(run(&recovering(0.02, &[])).status, Status::Deadlock);
    assert_eq!(run(&recovering(0.07, &[])).status, Status::Completed);
    assert_eq!(run(&recovering(0.07, &["retransmission"])).status, Status::Deadlock);
}
