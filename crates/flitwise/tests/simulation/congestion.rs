//! ECN, absorption in the stash, and the reservation protocols.

use flitwise::{JobSummary, Status};
use serde_json::{Value, json};

use crate::stashing::{one_switch, small_dragonfly};
use crate::{assert_near, assert_refused, main_job, run, with};

/// A victim and a 4:1 hotspot of long messages, which sets in as the window opens.
fn hotspot(overrides: Value) -> [JobSummary; 2] {
    let scene = json!({
        "jobs.hot": {
            "kind": "synthetic", "load": 1.0, "message": "20 packets", "start": "4 us",
            "pattern": "incast", "placement": [0, 10, 14, 20, 30],
        },
        "jobs.main.placement": { "avoid": "hot" },
        "network.switch.stash.use": "none",
        "run": { "warmup": "4 us", "measure": "60 us", "limit": "64 us" },
    });
    let summary = run(&with(&with(&small_dragonfly(), scene), overrides));
    ["main", "hot"].map(|job| summary.jobs[job].clone())
}

fn tail(job: &JobSummary) -> f64 {
    job.network_latency_ns.p999.unwrap()
}

fn stream(switch: &str, ecn: Value) -> JobSummary {
    main_job(&json!({
        "network": {
            "topology": { "kind": "mesh", "shape": [2] },
            "switch": { "kind": switch, "speedup": 2 },
            "vcs": 2,
            "links": { "latency": { "endpoint": "1 ns", "local": "400 ns" } },
            "endpoint": { "acks": true, "congestion_control": ecn },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0, "pattern": "incast" } },
        "run": { "measure": "80 us" },
    }))
}

#[test]
fn a_window_admits_its_size_in_each_round_trip_and_by_default_never_limits() {
    for switch in ["input_queued", "tiled"] {
        let narrow = stream(switch, json!({ "kind": "ecn", "window": "170 flits" }));
        // Ten packets, in twice the latency but for the 15 flits that an acknowledgement lacks.
        let round_trip = 2.0 * narrow.network_latency_ns.min.unwrap() - 15.0;
        assert_near(narrow.accepted, 160.0 / round_trip, 0.003);
        let (wide, free) = (stream(switch, json!("ecn")), stream(switch, json!("none")));
        assert_eq!((wide.accepted, wide.marks), (free.accepted, 0));
    }
}

#[test]
fn marks_shrink_the_window_to_where_its_growth_makes_up_for_them() {
    for switch in ["input_queued", "tiled"] {
        // Every packet is marked and takes 1% of the window, which regains 0.1 flits in a cycle.
        // With w flits in a round trip r, that is w / 16 × w / 100 = r / 10.
        let ecn =
            json!({ "kind": "ecn", "threshold": 0, "decrease": 0.99, "interval": "10 cycles" });
        let job = stream(switch, ecn);
        let round_trip = 2.0 * job.network_latency_ns.min.unwrap();
        assert_eq!(job.marks, job.packets);
        assert_near(job.accepted, (160.0 / round_trip).sqrt(), 0.04);
    }
}

#[test]
fn ecn_shields_a_victim_on_either_switch() {
    let router = json!({ "kind": "input_queued", "speedup": 1.3, "input_buffer": "10 KB" });
    for switch in [json!({}), router] {
        let late = json!({ "warmup": "40 us", "measure": "20 us" });
        let under = |control: Value| {
            hotspot(
                json!({ "network.switch": switch, "network.endpoint.congestion_control": control, "run": late }),
            )
        };
        let ([exposed, _], [shielded, hot]) =
            (under(json!("none")), under(json!({ "kind": "ecn", "threshold": 0.15 })));
        assert!(tail(&shielded) < tail(&exposed) / 2.0, "{} {}", tail(&shielded), tail(&exposed));
        assert!(hot.marks > 0 && exposed.marks == 0);
        assert_near(shielded.accepted, 0.3, 0.01);
    }
}

#[test]
fn the_stash_absorbs_the_onset_of_a_hotspot_alone_or_beside_retransmission() {
    let ecn = json!({ "kind": "ecn", "window": "4096 flits" });
    let under = |uses: Value| {
        hotspot(
            json!({ "network.switch.stash.use": uses, "network.endpoint.congestion_control": ecn }),
        )
    };
    let [exposed, _] = under(json!("none"));
    for uses in [json!("congestion"), json!(["retransmission", "congestion"])] {
        let [victim, hot] = under(uses);
        assert!(tail(&victim) < tail(&exposed) / 2.0, "{} {}", tail(&victim), tail(&exposed));
        assert!(hot.diversions > 100 && hot.retransmissions + hot.drops == 0);
    }
}

#[test]
fn nothing_is_diverted_from_an_input_that_is_not_congested() {
    let [victim, hot] =
        hotspot(json!({ "network.switch.stash.use": { "kind": "congestion", "threshold": 1 } }));
    assert_eq!((victim.diversions, hot.diversions), (0, 0));
}

#[test]
fn reservations_keep_the_hot_link_busy_and_the_network_clear() {
    let [exposed, _] = hotspot(json!({}));
    for protocol in ["srp", "lhrp"] {
        let [victim, hot] = hotspot(json!({ "network.switch.stash.use": protocol }));
        assert!(
            tail(&victim) < tail(&exposed) / 4.0,
            "{protocol}: {} {}",
            tail(&victim),
            tail(&exposed)
        );
        assert_near(victim.accepted, 0.3, 0.01);
        assert_near(hot.accepted, 0.25 / 1.03, 0.012);
        assert!(hot.drops > 0 && hot.drops == hot.retransmissions, "{protocol}");
    }
}

#[test]
fn srp_grants_time_at_the_pace_of_its_overhead_and_lets_short_messages_bypass_it() {
    let srp = json!({ "kind": "srp", "overhead": 2 });
    let [_, slowed] = hotspot(
        json!({ "network.switch.stash.use": srp, "run": { "warmup": "40 us", "measure": "24 us" } }),
    );
    assert_near(slowed.accepted, 0.125, 0.005);
    let [_, short] =
        hotspot(json!({ "network.switch.stash.use": srp, "jobs.hot.message": "5 packets" }));
    assert_eq!((short.status, short.drops, short.diversions), (Status::Saturated, 0, 0));
}

#[test]
fn what_could_not_work_is_refused() {
    let ecn = |settings: Value| with(&json!({ "kind": "ecn" }), settings);
    let control = "network.endpoint.congestion_control";
    for (overrides, key) in [
        (
            json!({ "network.switch.stash.use": "none", "network.endpoint.acks": false, control: "ecn" }),
            "network.endpoint.acks",
        ),
        (
            json!({ control: ecn(json!({ "window": "23 flits" })) }),
            "network.endpoint.congestion_control.window",
        ),
        (
            json!({ control: ecn(json!({ "interval": "0 ns" })) }),
            "network.endpoint.congestion_control.interval",
        ),
        (
            json!({ "network.switch.stash.use": ["retransmission", "srp"] }),
            "network.switch.stash.use[1]",
        ),
        (
            json!({ "network.switch.stash.use": ["congestion", "none"] }),
            "network.switch.stash.use[1]",
        ),
        (
            json!({ "network.switch.stash.use": { "kind": "lhrp", "overhead": 0.5 } }),
            "network.switch.stash.use.overhead",
        ),
    ] {
        assert_refused(&with(&one_switch(), overrides), key);
    }
}
