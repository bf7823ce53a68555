//! Sharing links between traffic classes.

use serde_json::{Value, json};

use crate::slingshot::small;
use crate::{assert_near, assert_refused, run, try_plan, with};

/// Streams that would each fill the link to endpoint 0, from their sources and in their classes.
fn contest(classes: Value, streams: &[(u32, Value)]) -> Value {
    let mut jobs = json!({ "main": null });
    for (nth, (source, class)) in streams.iter().enumerate() {
        jobs[nth.to_string()] =
            json!({ "kind": "stream", "source": source, "destination": 0, "traffic_class": class });
    }
    with(&small(), json!({ "network.traffic_classes": classes, "jobs": jobs }))
}

#[track_caller]
fn assert_shares(classes: &Value, streams: &[(u32, Value)], expected: &[f64]) {
    let summary = run(&contest(classes.clone(), streams));
    for (job, &share) in summary.jobs.values().zip(expected) {
        assert_near(job.goodput_gbps.map(|it| it / 80.0), share, 0.01);
    }
}

#[test]
fn the_surplus_goes_to_the_lowest_share_at_a_switch_and_at_a_nic() {
    let classes =
        json!({ "a": { "min_bandwidth": 0.8 }, "b": { "min_bandwidth": 0.1, "dscp": 9 } });
    for other in [2, 1] {
        assert_shares(&classes, &[(1, json!("a")), (other, json!(9))], &[0.8, 0.2]);
    }
    assert_shares(&classes, &[(1, json!("a")), (2, json!("a"))], &[0.5, 0.5]);
    assert_shares(&classes, &[(20, json!("b"))], &[1.0]);
}

#[test]
fn a_ceiling_holds_for_all_of_a_classs_sources_and_against_its_priority() {
    let classes = json!({ "a": { "max_bandwidth": 0.3, "priority": 1 } });
    assert_shares(&classes, &[(1, json!("a"))], &[0.3]);
    let streams = [(1, json!("a")), (2, json!("a")), (3, json!("default"))];
    assert_shares(&classes, &streams, &[0.15, 0.15, 0.7]);
}

#[test]
fn a_lossy_class_drops_where_a_lossless_one_waits() {
    for lossy in [false, true] {
        let streams = [(1, json!("a")), (2, json!("a"))];
        let summary = run(&contest(json!({ "a": { "lossy": lossy } }), &streams));
        assert_eq!(summary.jobs.values().any(|job| job.drops > 0), lossy);
    }
}

#[test]
fn a_collective_in_a_class_of_its_own_passes_the_queues() {
    let time = |classes: Value| {
        let streams = [4, 8, 12].map(|source| (source, json!("default")));
        let barriers = json!({ "kind": "collective", "operation": "barrier", "placement": [0, 4], "iterations": 5, "start": "20 us", "collective_classes": classes });
        let config = contest(json!({ "fast": { "priority": 1 } }), &streams);
        let summary = run(&with(&config, json!({ "jobs.barriers": barriers })));
        summary.jobs["barriers"].program.as_ref().unwrap().iteration_ns.mean.unwrap()
    };
    let (own, shared) = (time(json!({ "barrier": "fast" })), time(json!({})));
    assert!(own < 1300.0 && shared > 5.0 * own, "{own} and {shared}");
}

#[test]
fn replies_of_a_class_at_its_ceiling_hold_up_no_others() {
    let asking = |class, load| json!({ "kind": "request_reply", "placement": [0, 20], "message": "10 B", "reply": "1 packet", "load": load, "traffic_class": class });
    let jobs = json!({ "main": asking("default", 0.2), "capped": asking("a", 0.5) });
    let classes = json!({ "a": { "max_bandwidth": 0.1 } });
    let summary = run(&with(&small(), json!({ "network.traffic_classes": classes, "jobs": jobs })));
    assert!(summary.jobs["main"].transaction_latency_ns.mean < Some(3000.0));
}

#[test]
fn an_ordered_class_holds_back_early_packets_whoever_chooses_it() {
    let time = |choice: Value| {
        let job = json!({ "kind": "collective", "operation": "broadcast", "size": "200 KB", "placement": [0, 20] });
        let network = json!({
            "traffic_classes": { "a": { "ordered": true }, "b": { "lossy": true } },
            "errors": { "switch_corruption": 0.02 },
            "endpoint": { "acks": true, "retransmit": true },
        });
        let job = with(&job, choice);
        let config = with(&small(), json!({ "network": network, "jobs.main": job, "run": null }));
        run(&config).jobs["main"].packet_latency_ns.mean
    };
    let by_job = time(json!({ "traffic_class": "a" }));
    assert_eq!(time(json!({ "collective_classes.broadcast": "a" })), by_job);
    assert!(time(json!({})) < by_job);
}

#[test]
fn settings_that_would_undo_a_class_are_refused() {
    let config =
        contest(json!({ "a": { "ordered": true }, "b": { "lossy": true } }), &[(1, json!("a"))]);
    assert!(try_plan(&config).is_ok());
    for (key, value) in [
        ("network.endpoint.send_queues", json!("single")),
        ("network.traffic_classes.a.lossy", json!(true)),
    ] {
        assert_refused(&with(&config, json!({ key: value })), key);
    }
}

#[test]
fn impossible_shares_are_refused_with_their_arithmetic() {
    let problem = |classes| try_plan(&contest(classes, &[(1, json!("a"))])).err().unwrap().problem;
    let over = json!({ "a": { "min_bandwidth": 0.8 }, "b": { "min_bandwidth": 0.3 } });
    assert!(problem(over).contains("80% (a) + 30% (b) = 110%"));
    let crossed = json!({ "a": { "min_bandwidth": 0.5, "max_bandwidth": 0.2 } });
    assert!(problem(crossed).contains("50% > 20%"));
    assert!(problem(json!({ "a": { "min_bandwidth": 80 } })).contains("8000%"));
    for unknown in [json!("b"), json!(7)] {
        assert_refused(&contest(json!({ "a": {} }), &[(1, unknown)]), "jobs.0.traffic_class");
    }
}
