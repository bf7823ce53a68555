//! The stashing switch, on the paper's network and on a slice of it.

use flitwise::Status;
use serde_json::{Value, json};

use crate::{assert_near, main_job, plan, run, with};

pub fn paper() -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 5, "switches_per_group": 11, "global_links_per_switch": 5 },
            "routing": "par",
            "flit": "10 B",
            "max_packet": "24 flits",
            "links": { "rate": "10 GB/s", "latency": { "endpoint": "5 ns", "local": "40 ns", "global": "500 ns" } },
            "switch": {
                "kind": "tiled", "rows": 4, "columns": 4, "speedup": 1.3, "input_buffer": "10 KB", "output_buffer": "10 KB",
                "stash": { "use": "retransmission", "share": { "endpoint": 0.875, "local": 0.75, "global": 0 } },
            },
            "endpoint": { "acks": true },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0 } },
        "run": { "warmup": "6 us", "measure": "4 us" },
    })
}

/// One switch of the paper's, with 20 endpoints.
pub fn one_switch() -> Value {
    let topology = json!({ "endpoints_per_switch": 20, "switches_per_group": 1, "global_links_per_switch": 0 });
    with(&paper(), json!({ "network.topology": topology, "jobs.main.load": 0.5 }))
}

/// The paper's switches and links, with 36 endpoints in four groups and a quarter of the latency.
pub fn small_dragonfly() -> Value {
    let overrides = json!({
        "network.topology": { "endpoints_per_switch": 3, "switches_per_group": 3, "global_links_per_switch": 3, "groups": 4 },
        "network.links.latency.global": "125 ns",
        "network.switch": { "rows": 2, "columns": 4 },
        "jobs.main.load": 0.3,
    });
    with(&paper(), overrides)
}

#[test]
fn the_papers_sizes_follow_from_its_settings() {
    let findings = plan(&paper()).findings();
    assert_eq!(
        (findings.buffer_bytes_per_switch, findings.stash_bytes_per_switch),
        (400_000, 237_500)
    );
    assert_eq!(json!(findings.vcs_needed), json!({ "endpoint": 2, "local": 6, "global": 2 }));
}

#[test]
fn the_papers_saturation_throughputs_emerge() {
    // The two between which the stash begins to limit. `flitwise reproduce stashing` has all four.
    for (usable, accepted) in [(0.5, 0.90), (0.25, 0.78)] {
        let job = main_job(&with(&paper(), json!({ "network.switch.stash.usable": usable })));
        assert_eq!(job.status, Status::Saturated);
        assert_near(job.accepted, accepted, 0.03);
    }
}

#[test]
fn headroom_prevents_the_collapse_of_plain_sharing() {
    // Twelve groups on five parallel links carry about the same load on each as the paper's.
    let long = with(
        &paper(),
        json!({ "network.topology.groups": 12, "run": { "warmup": "20 us", "measure": "10 us" } }),
    );
    let early = main_job(&with(&long, json!({ "run": paper()["run"] }))).accepted.unwrap();
    assert_near(main_job(&long).accepted, early, 0.05);
    let plain = main_job(&with(
        &long,
        json!({ "network.switch": { "sharing": "plain", "reserved": "1 flit" } }),
    ));
    assert!(plain.accepted.unwrap() < early - 0.2, "{:?}", plain.accepted);
}

#[test]
fn a_full_pool_stalls_inputs_as_littles_law_says() {
    // Each port holds one packet. A copy stays for two side-band trips, as its acknowledgement
    // overtakes the location message, and for the 24 flits that it takes to store.
    let stash = json!({ "usable": 0.015, "side_band_latency": "500 ns" });
    let job = main_job(&with(
        &one_switch(),
        json!({ "network.switch.stash": stash, "run.measure": "100 us" }),
    ));
    assert_near(job.accepted, 24.0 / (1000.0 + 24.0), 0.0004);
}

#[test]
fn stalled_inputs_share_the_pool_evenly() {
    let finish = |source: u32| {
        let job = |source: u32| json!({ "kind": "listed", "messages": [[0, source, source + 10, 48_000]] });
        let jobs: serde_json::Map<_, _> =
            (0..10).map(|source| (source.to_string(), job(source))).collect();
        let mut config = with(
            &one_switch(),
            json!({ "network.switch.stash": { "usable": 0.015, "side_band_latency": "100 ns" } }),
        );
        config["jobs"] = jobs.into();
        run(&config).jobs[&source.to_string()].finish_time_ns.unwrap()
    };
    assert_near(Some(finish(0) / finish(9)), 1.0, 0.02);
}

#[test]
fn a_lone_packet_gets_through_an_output_buffer_shorter_than_itself() {
    let overrides = json!({ "network.switch": { "output_buffer": "8 flits", "stash": { "use": "none" } }, "jobs.main": { "kind": "listed", "messages": [[0, 0, 1, 240]] } });
    let summary = run(&with(&one_switch(), overrides));
    assert_eq!((summary.status, summary.jobs["main"].bytes), (Status::Completed, 240));
    assert!(summary.warnings.iter().any(|warning| warning.contains("lone packet stalls")));
}

#[test]
fn an_output_buffer_is_held_until_the_link_acknowledges() {
    let config = with(
        &one_switch(),
        json!({
            "network.switch": { "output_buffer": "50 flits", "stash": { "use": "none" } },
            "network.switching": "flit",
            "network.links.latency.endpoint": "100 ns",
            "network.endpoint.acks": false, "run.measure": "40 us",
        }),
    );
    // Fifty flits in each round trip of two latencies, two flit times and a core cycle or two.
    assert_near(main_job(&config).accepted, 50.0 / 204.0, 0.003);
}
