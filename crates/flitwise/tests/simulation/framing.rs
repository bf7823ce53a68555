//! What frames, error correction and software add to a message.

use serde_json::{Value, json};

use crate::slingshot::small;
use crate::{assert_near, main_job, run, with};

fn stream(source: u32, message: &str, framing: Value) -> Value {
    json!({ "kind": "stream", "source": source, "destination": source + 1, "message": message, "framing": framing })
}

fn in_bytes() -> Value {
    let network = json!({ "flit": "2 B", "max_packet": null, "framing": "roce" });
    let run = json!({ "warmup": "2 us", "measure": "50 us", "limit": "52 us" });
    with(&small(), json!({ "network": network, "network.switch.input_buffer": null, "run": run }))
}

#[test]
fn framings_mix_in_one_network_and_each_has_its_own_efficiency() {
    let bare = json!({ "kind": "enhanced", "header": false });
    let cases = [
        ("8 KiB", Value::Null, 4096.0 / 4158.0),
        ("3000 B", json!("ethernet"), 1500.0 / 1538.0),
        ("8 B", json!("ethernet"), 8.0 / 84.0),
        ("8 B", json!("enhanced"), 8.0 / 32.0),
        ("60 B", json!("enhanced"), 60.0 / 78.0),
        ("60 B", bare, 60.0 / 64.0),
    ];
    let mut jobs = json!({ "main": null });
    for (nth, (message, framing, _)) in (0..).zip(&cases) {
        jobs[nth.to_string()] = stream(2 * nth, message, framing.clone());
    }
    let summary = run(&with(&in_bytes(), json!({ "jobs": jobs })));
    for (job, (_, _, efficiency)) in summary.jobs.values().zip(cases) {
        assert_near(job.goodput_gbps, 80.0 * efficiency, efficiency);
    }
}

#[test]
fn error_correction_takes_rate_and_time() {
    let lone = json!({ "kind": "listed", "messages": [[0, 0, 1, 1000]] });
    let latency = |links: Value| {
        let changes = json!({ "jobs.main": lone, "network.links": links, "run": null });
        main_job(&with(&small(), changes)).network_latency_ns.max.unwrap()
    };
    let plain = latency(json!({}));
    assert_eq!(latency(json!({ "fec_latency": "30 ns" })), plain + 2.0 * 30.0);
    assert_near(Some(latency(json!({ "fec_overhead": 0.25 }))), plain + 25.0, 1.0);
}

#[test]
fn each_layer_of_software_is_slower_than_the_one_below() {
    let times = ["none", "verbs", "libfabric", "mpi", "udp", "tcp"].map(|stack| {
        let job = json!({ "kind": "skeleton", "of": "ping_pong", "iterations": 2, "stack": stack });
        main_job(&with(&small(), json!({ "jobs.main": job, "run": null }))).finish_time_ns.unwrap()
    });
    assert!(times.is_sorted_by(|a, b| a < b), "{times:?}");
    // Four messages, each with the latency of the hosts and the overhead at both ends.
    assert_near(Some(times[1] - times[0]), 4.0 * (1050.0 + 2.0 * 50.0), 4.0);
}
