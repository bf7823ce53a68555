//! Networks that are built to have one bottleneck get that diagnosis.

use flitwise::{Limit, Resource, Status};
use serde_json::{Value, json};

use crate::networks::Draw;
use crate::{assert_near, main_job, plan, run, with};

const SWITCHES: [&str; 2] = ["input_queued", "tiled"];

/// Nine groups of four switches with two endpoints each.
fn dragonfly(switch: &str, job: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 },
            "max_packet": "8 flits",
            "links": { "latency": { "endpoint": "2 ns", "local": "5 ns", "global": "40 ns" } },
            "switch": switch,
        },
        "jobs": { "main": job },
    })
}

fn uniform(load: f64) -> Value {
    json!({ "kind": "synthetic", "load": load })
}

/// Each pair's message of 100 KB.
fn flows(pairs: impl Iterator<Item = (u32, u32)>) -> Value {
    let messages: Vec<_> = pairs.map(|(from, to)| json!([0, from, to, 100_000])).collect();
    json!({ "kind": "listed", "messages": messages })
}

#[track_caller]
fn limit(config: &Value, resource: Resource, link_kind: Option<&str>) -> Limit {
    let limit = run(config).diagnosis.limit;
    assert_eq!((limit.resource, limit.link_kind), (resource, link_kind), "{limit:?}\n{config}");
    limit
}

#[test]
fn slow_links_of_one_kind() {
    for (switch, kind) in SWITCHES.into_iter().flat_map(|it| [(it, "global"), (it, "local")]) {
        let slow = json!({ "network.links.rate": { "default": "32 GB/s", kind: "8 GB/s" } });
        let config = with(&dragonfly(switch, uniform(0.7)), slow);
        assert_eq!(limit(&config, Resource::LinkKind, Some(kind)).link, None);
    }
}

#[test]
fn one_link_that_a_whole_group_needs() {
    for switch in SWITCHES {
        let config = dragonfly(switch, flows((0..8).map(|rank| (rank, 24 + rank))));
        let limit = limit(&config, Resource::Link, Some("global"));
        // Group 3 is the third other group, which the second switch reaches.
        assert_eq!(limit.switch, Some(1), "{limit:?}");
    }
}

#[test]
fn credits_on_long_links() {
    for switch in SWITCHES {
        let long = json!({
            "network.links.latency.global": "500 ns",
            "network.switch.input_buffer": { "global": "200 flits" },
        });
        let config = with(&dragonfly(switch, uniform(0.5)), long);
        limit(&config, Resource::Credits, Some("global"));

        let deep = with(&config, json!({ "network.switch.input_buffer.global": "2400 flits" }));
        assert_eq!(run(&deep).status, Status::Completed);
    }
}

#[test]
fn an_endpoint_to_which_all_send_is_the_root_of_a_tree() {
    for switch in SWITCHES {
        let config = dragonfly(switch, flows((0..72).step_by(3).map(|rank| (rank, 41))));
        // With one, the link idles while each packet wins its VC, which is the switch's fault.
        let config = with(&config, json!({ "network.vcs": { "endpoint": 2 } }));
        assert_eq!(limit(&config, Resource::Endpoint, Some("endpoint")).endpoint, Some(41));
        let trees = run(&config).diagnosis.congestion_trees;
        assert_eq!(trees[0].root, "the link into endpoint 41");
        assert!(trees[0].links > 20.0 && trees[0].depth == 4 && trees.len() == 1, "{trees:?}");
    }
}

#[test]
fn an_incast_is_found_after_a_long_pause_and_outside_the_window() {
    let messages: Vec<_> =
        (0..72).step_by(3).map(|rank| json!([30_000, rank, 41, 50_000])).collect();
    let late = dragonfly("input_queued", json!({ "kind": "listed", "messages": messages }));
    let after_pause =
        with(&late, json!({ "jobs.first": { "kind": "listed", "messages": [[1e7, 0, 1, 1]] } }));
    for config in [after_pause, with(&late, json!({ "jobs.background": uniform(0.1) }))] {
        assert_eq!(limit(&config, Resource::Endpoint, Some("endpoint")).endpoint, Some(41));
    }
}

#[test]
fn a_deadlock_is_its_own_limit() {
    let ring = json!({
        "network": { "topology": { "kind": "torus", "shape": [8, 8] }, "routing": { "kind": "dimension_order", "datelines": false } },
        "jobs": { "main": uniform(1.0) },
    });
    limit(&ring, Resource::Deadlock, None);
}

#[test]
fn an_endpoint_that_sends_to_all() {
    for switch in SWITCHES {
        let config = with(
            &dragonfly(switch, flows((8..16).map(|rank| (5, rank)))),
            json!({ "network.vcs": 4 }),
        );
        let limit = limit(&config, Resource::Endpoint, Some("endpoint"));
        assert!(limit.explanation.contains("the link out of endpoint 5"), "{limit:?}");
    }
}

#[test]
fn a_stash_that_cannot_hold_a_round_trip() {
    let stash = json!({ "use": "retransmission", "share": { "endpoint": 0.5 }, "usable": 0.2 });
    let config = with(
        &dragonfly("tiled", uniform(0.45)),
        json!({
            "network.endpoint.acks": true,
            "network.switch": { "columns": 7, "input_buffer": "200 flits", "output_buffer": "200 flits", "stash": stash },
        }),
    );
    limit(&config, Resource::Stash, None);
    let ample = with(&config, json!({ "network.switch.stash.usable": 1.0 }));
    assert_eq!(run(&ample).status, Status::Completed);
}

/// Karol, Hluchyj and Morgan's switch, whose FIFOs leave its links idle for 41% of the time.
#[test]
fn head_of_line_blocking_in_one_switch() {
    let topology = json!({ "endpoints_per_switch": 32, "switches_per_group": 1, "global_links_per_switch": 0 });
    let config =
        with(&dragonfly("input_queued", uniform(0.9)), json!({ "network.topology": topology }));
    limit(&config, Resource::Switch, Some("endpoint"));
}

#[test]
fn a_light_load_has_no_limit_and_no_tree() {
    for switch in SWITCHES {
        let config = dragonfly(switch, uniform(0.05));
        limit(&config, Resource::None, None);
        assert!(run(&config).diagnosis.congestion_trees.is_empty());
    }
}

#[test]
fn the_parts_of_latency_sum_to_the_mean_on_random_networks() {
    for seed in 0..100 {
        let job = main_job(&Draw::new(seed).busy_config());
        let Some(split) = job.latency_split_ns else { continue };
        let parts =
            [split.source_wait, split.wire, split.pipeline, split.queueing, split.serialisation];
        assert_near(job.packet_latency_ns.mean, parts.iter().sum(), 1e-6);
    }
}

#[test]
fn a_lone_packet_waits_for_clock_edges_only() {
    for seed in 0..200 {
        let network = Draw::new(seed).roomy_network();
        let idle = with(&network, json!({ "jobs.main": uniform(0.0) }));
        let findings = plan(&idle).findings();
        let path = &findings.zero_load_latency[1];
        let message = json!([0, path.source, path.destination, path.flits * 10]);
        let lone = json!({ "jobs.main": { "kind": "listed", "messages": [message] } });
        let job = main_job(&with(&network, lone));
        let (split, switches) = (job.latency_split_ns.unwrap(), job.switches_passed.unwrap());
        let rates = network["network"]["links"]["rate"].as_object().unwrap();
        if rates.values().all(|rate| rate == "10 GB/s") {
            assert!(split.source_wait == 0.0 && split.serialisation >= f64::from(path.flits - 1));
            assert!(split.queueing < 2.0 * switches, "{split:?}\n{network}");
        }
    }
}

#[test]
fn a_lone_packets_parts_are_those_of_the_hardware() {
    let config =
        dragonfly("input_queued", json!({ "kind": "listed", "messages": [[0, 0, 25, 256]] }));
    let job = main_job(&config);
    let (split, switches) = (job.latency_split_ns.unwrap(), job.switches_passed.unwrap());
    assert_eq!(split.wire, 2.0 * 2.0 + 40.0 + 5.0 * (switches - 2.0));
    assert_eq!((split.pipeline, split.serialisation), (1.0 + 4.0 * switches, 7.0));
    assert_eq!((split.source_wait, split.queueing), (0.0, 0.0));
}
