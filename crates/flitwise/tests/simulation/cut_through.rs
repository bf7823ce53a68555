//! The FlexVC paper's router, its shared buffers, its nodes and Piggyback routing.

use flitwise::{Status, Verdict};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::zero_load::checked_latencies;
use crate::{assert_near, assert_refused, main_job, plan, run, with};

/// Table V, with 72 nodes.
pub fn table_v() -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 },
            "routing": "minimal",
            "vcs": { "endpoint": 3, "local": 2, "global": 1 },
            "switching": "packet",
            "credit_return": "first_flit",
            "flit": "10 B",
            "max_packet": "8 flits",
            "links": { "latency": { "endpoint": "1 cycle", "local": "10 cycles", "global": "100 cycles" } },
            "switch": {
                "kind": "cut_through", "speedup": 2,
                "input_buffer": { "endpoint": "768 flits", "local": "64 flits", "global": "256 flits" },
            },
            "endpoint": { "send_queues": "none", "injection": "by_destination", "injection_speedup": 8 },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0, "message": "1 packet" } },
        "run": { "warmup": "3000 cycles", "measure": "2000 cycles", "limit": "5000 cycles" },
    })
}

fn shared(private: Value) -> Value {
    with(&table_v(), json!({ "network.switch.damq.private": { "local": private } }))
}

#[test]
fn a_lone_packet_takes_the_pipeline_and_any_access_delay_in_each_router() {
    let [near, far] =
        [(1.0, 0.0), (4.0, 120.0)].map(|(routers, links)| 1.0 + 2.0 + 5.0 * routers + links + 7.0);
    assert_eq!(checked_latencies(&table_v()), [near, far]);
    let slow = with(&shared(json!(0.75)), json!({ "network.switch.damq.access_cycles": 3 }));
    assert_eq!(checked_latencies(&slow), [near + 3.0, far + 12.0]);
}

#[test]
fn a_buffer_with_nothing_private_is_warned_of_and_deadlocks_in_a_cycle() {
    let config =
        with(&shared(json!(0)), json!({ "network.switch.input_buffer.local": "32 flits" }));
    assert_eq!(plan(&config).analyse_routes().deadlock.verdict, Verdict::NotFree);
    let summary = run(&config);
    assert!(summary.warnings.iter().any(|warning| warning.contains("can deadlock")));
    assert!(summary.deadlock.unwrap().cycle.len() > 2);

    let private = with(&config, json!({ "network.switch.damq.private.local": "1 packet" }));
    assert_eq!(plan(&private).analyse_routes().deadlock.verdict, Verdict::Free);
    assert!(run(&private).deadlock.is_none());
}

#[test]
fn a_buffer_that_is_all_private_is_a_static_one() {
    assert_eq!(run(&shared(json!(1))).digest, run(&table_v()).digest);
    assert_ne!(run(&shared(json!(0.75))).digest, run(&table_v()).digest);
}

#[test]
fn private_room_beyond_the_buffer_is_refused() {
    assert_refused(&shared(json!("33 flits")), "network.switch.damq.private");
    for share in [1.01, -0.5] {
        assert_refused(&shared(json!(share)), "network.switch.damq.private.local");
    }
}

fn with_replies(config: &Value) -> Value {
    let overrides = json!({
        "jobs.main": { "kind": "request_reply", "reply": "1 packet" },
        "network.endpoint.reply_queue": 1,
        "network.vcs": { "local": 4, "global": 2 },
    });
    with(config, overrides)
}

#[test]
fn a_full_queue_of_replies_blocks_requests_and_can_deadlock_vcs_that_they_share() {
    let crowded = json!({ "network.topology.endpoints_per_switch": 4 });
    let apart = with(&with_replies(&table_v()), crowded);
    assert_eq!(plan(&apart).analyse_routes().deadlock.verdict, Verdict::Free);
    assert!(run(&apart).deadlock.is_none());

    let mixed = with(&apart, json!({ "network.reply_vcs": 0 }));
    assert_eq!(plan(&mixed).analyse_routes().deadlock.verdict, Verdict::NotFree);
    assert_eq!(run(&mixed).status, Status::Deadlock);
    let unbounded = with(&mixed, json!({ "network.endpoint.reply_queue": null }));
    assert!(run(&unbounded).deadlock.is_none());
}

#[test]
fn a_reply_never_cuts_into_a_request_on_a_vc_that_they_share() {
    for switching in ["flit", "train"] {
        let config = json!({
            "network": {
                "topology": { "kind": "torus", "shape": [4, 4] }, "switching": switching,
                "endpoint": { "reply_queue": 20 }, "reply_vcs": 0,
            },
            "jobs": { "main": { "kind": "batch", "messages": 15, "reply": "1 flit" } },
        });
        assert_one_digest(&config);
    }
}

#[test]
fn lost_packets_are_discarded_alike_in_reference_mode() {
    let overrides = json!({
        "network.topology.switches_per_group": 2,
        "network.endpoint": { "acks": true, "retransmit": true },
        "network.errors.link_loss": 0.03,
        "jobs.main": { "kind": "batch", "messages": 30, "message": ["1 flit", "5 flits", "11 flits"] },
        "run": null,
    });
    for seed in 0..12 {
        let credits = ["first_flit", "last_flit"][seed % 2];
        let config = with(&table_v(), json!({ "seed": seed, "network.credit_return": credits }));
        assert_one_digest(&with(&config, overrides.clone()));
    }
}

#[test]
fn a_stash_notices_in_time_that_a_fast_node_has_filled_its_input() {
    let config = json!({
        "network": {
            "topology": { "kind": "single_switch", "endpoints": 6 },
            "switch": { "kind": "tiled", "stash": { "use": "congestion" } },
            "endpoint": { "injection_speedup": 3, "send_queues": "none" },
            "links": { "overrides": [{ "link": "endpoint 1", "rate": "30 Gb/s", "latency": "40 ns" }] },
        },
        "jobs": {
            "a": { "kind": "synthetic", "load": 0.9, "stop": "400 cycles" },
            "b": { "kind": "request_reply", "load": 1.0, "stop": "400 cycles" },
        },
    });
    (1..8).for_each(|seed| assert_one_digest(&with(&config, json!({ "seed": seed }))));
    let refused = |key: &str, overrides| assert_refused(&with(&config, overrides), key);
    refused(".network.endpoint.reply_queue", json!({ "network.endpoint.reply_queue": 2 }));
    refused("network.endpoint.injection_speedup", json!({ "network.switching": "flit" }));
}

#[test]
fn a_source_without_a_queue_keeps_no_backlog_and_still_shows_saturation() {
    for config in [table_v(), with_replies(&table_v())] {
        let wait = |queues| {
            let job = main_job(&with(&config, json!({ "network.endpoint.send_queues": queues })));
            assert_eq!(job.status, Status::Saturated);
            job.latency_split_ns.unwrap().source_wait
        };
        assert!(
            wait("none") < 10.0 && wait("single") > 30.0,
            "{}, {}",
            wait("none"),
            wait("single")
        );
        let light = main_job(&with(&config, json!({ "jobs.main.load": 0.4 })));
        assert_eq!(light.status, Status::Completed);
        assert_near(light.accepted, 0.4, 0.01);
    }
}

#[test]
fn bursts_keep_their_destination_and_so_saturate_sooner() {
    let accepted = |one_destination| {
        let bursts = json!({ "kind": "on_off", "turn_off": 0.2, "rate_on": 1, "one_destination": one_destination });
        main_job(&with(&table_v(), json!({ "jobs.main.arrivals": bursts }))).accepted.unwrap()
    };
    assert!(accepted(true) < accepted(false) - 0.1);
}

fn piggyback(pattern: &str, load: f64) -> Value {
    let network = json!({
        "routing": { "kind": "piggyback", "threshold": "3 packets" },
        "vcs": { "local": 4, "global": 2 },
        "switch": { "input_buffer": { "local": "128 flits", "global": "512 flits" } },
    });
    with(
        &table_v(),
        json!({ "network": network, "jobs.main": { "pattern": pattern, "load": load } }),
    )
}

#[test]
fn piggyback_learns_of_a_distant_link_from_its_news_and_not_before_it_arrives() {
    assert!(main_job(&piggyback("uniform", 0.1)).minimal_share > Some(0.95));
    let adversarial = piggyback("next_group", 0.3);
    let informed = main_job(&adversarial);
    assert_near(informed.accepted, 0.3, 0.01);
    let late = main_job(&with(&adversarial, json!({ "network.routing.delay": "10000 cycles" })));
    let [informed, late] = [informed, late].map(|job| job.network_latency_ns.mean.unwrap());
    assert!(late > 1.2 * informed, "{late} and {informed}");
}

#[test]
fn news_arrives_alike_on_any_threads() {
    let short = json!({ "warmup": "300 cycles", "measure": "300 cycles", "limit": "600 cycles" });
    for (per, only_minimal) in [("port", true), ("vc", false)] {
        let sensor = json!({ "per": per, "only_minimal": only_minimal });
        let overrides = json!({ "network.switch.sensor": sensor, "network.routing.delay": "3 cycles", "run": short });
        assert_one_digest(&with(&piggyback("next_group", 1.0), overrides));
    }
}
