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
