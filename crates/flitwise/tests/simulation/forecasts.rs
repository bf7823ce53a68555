//! How the time that `check` expects follows from the work. Benchmarks set it beside real runs.

use serde_json::{Value, json};

use crate::{assert_near, plan, with};

fn seconds(job: Value, overrides: Value) -> Option<f64> {
    let config = json!({
        "network": { "topology": { "kind": "mesh", "shape": [4, 4] }, "max_packet": "4 flits" },
        "jobs": { "main": job },
    });
    plan(&with(&config, overrides)).check().run_seconds
}

#[test]
fn ten_times_the_work_is_expected_to_take_ten_times_as_long() {
    let collective = json!({ "kind": "collective", "operation": "all_to_all", "size": "4 KiB" });
    for (job, key, [less, more]) in [
        (
            json!({ "kind": "synthetic", "load": 0.2 }),
            "run.measure",
            [json!("1 ms"), json!("10 ms")],
        ),
        (json!({ "kind": "pulse" }), "jobs.main.messages", [json!(10_000), json!(100_000)]),
        (collective, "jobs.main.iterations", [json!(10), json!(100)]),
    ] {
        let [less, more] =
            [less, more].map(|value| seconds(job.clone(), json!({ key: value })).unwrap());
        assert_near(Some(more / less), 10.0, 0.2);
    }
}

#[test]
fn longer_paths_and_single_flits_cost_more() {
    let job = json!({ "kind": "synthetic", "load": 0.1 });
    let usual = seconds(job.clone(), json!({})).unwrap();
    for change in [json!({ "network.routing": "valiant" }), json!({ "network.switching": "flit" })]
    {
        assert!(seconds(job.clone(), change).unwrap() > 1.2 * usual);
    }
}

#[test]
fn nothing_is_expected_of_a_program_that_repeats_until_another_job_ends() {
    let barriers = json!({ "kind": "collective", "operation": "barrier", "until": "main" });
    assert_eq!(
        seconds(json!({ "kind": "pulse", "messages": 5 }), json!({ "jobs.other": barriers })),
        None
    );
}

#[test]
fn an_endless_job_is_charged_for_as_long_as_others_compute() {
    let noise = json!({ "kind": "synthetic", "load": 0.2 });
    let of = json!({ "kind": "halo3d", "face": "64 B", "compute": "10 ms" });
    let first =
        json!({ "kind": "skeleton", "of": of, "iterations": 1, "placement": { "ranks": 8 } });
    let second = with(&first, json!({ "after": "first" }));
    let beside_one = seconds(noise.clone(), json!({ "jobs.first": first })).unwrap();
    // Like a program, reference mode keeps the switches out of racks.
    let as_long = json!({ "run.measure": "10 ms", "run.reference": true });
    let alone = seconds(noise.clone(), as_long).unwrap();
    assert_near(Some(beside_one / alone), 1.0, 0.2);
    let beside_two = seconds(noise, json!({ "jobs.first": first, "jobs.second": second })).unwrap();
    assert_near(Some(beside_two / beside_one), 2.0, 0.1);
}

#[test]
fn a_lone_sender_is_found() {
    let [first, last] = [(0, 63), (63, 0)].map(|(source, destination)| {
        let messages = vec![(0, source, destination, 1 << 20); 100];
        let larger = json!({ "network.topology.shape": [8, 8] });
        seconds(json!({ "kind": "listed", "messages": messages }), larger).unwrap()
    });
    let silent = seconds(json!({ "kind": "pulse", "messages": 1 }), json!({})).unwrap();
    assert_near(Some(first / last), 1.0, 1e-9);
    assert!(first > 100.0 * silent);
}
