//! Errors, retransmission and order.

use std::collections::{BTreeMap, BTreeSet};

use flitwise::{Column, Monitor, Simulation, Status, Summary, Table};
use serde_json::{Value, json};

use crate::networks::Draw;
use crate::stashing::{one_switch, small_dragonfly};
use crate::{assert_near, assert_refused, main_job, plan, run, with};

/// A packet's message and its place in that.
type Place = (i64, i64);

/// The summary, and the data packets of each flow in the order of their delivery.
fn deliveries(config: &Value) -> (Summary, BTreeMap<(i64, i64), Vec<Place>>) {
    let (plan, monitor) = (plan(&with(config, json!({ "run.records": true }))), Monitor::default());
    let mut flows = BTreeMap::<_, Vec<_>>::new();
    let mut simulation = Simulation::new(&plan, &monitor).unwrap();
    simulation.record_to(|table: &Table| {
        let columns: BTreeMap<_, _> = table.columns.iter().map(|(name, it)| (*name, it)).collect();
        let columns = ["class", "source", "destination", "message", "index"].map(|it| columns[it]);
        for row in 0..table.rows {
            let [class, source, destination, message, index] = columns.map(|column| match column {
                Column::Integer(cell) => cell(row).unwrap(),
                Column::Label(labels, cell) => (labels[cell(row)] == "data").into(),
                _ => unreachable!(),
            });
            if class == 1 {
                flows.entry((source, destination)).or_default().push((message, index));
            }
        }
    });
    simulation.advance(f64::INFINITY).unwrap_or_else(|error| panic!("{error}\n{config}"));
    let summary = simulation.summary();
    drop(simulation);
    (summary, flows)
}

/// Messages of 1 to 19 packets between random endpoints of the small dragonfly, and their packets.
fn random_messages(draw: &mut Draw, count: u32) -> (Value, u64) {
    let lengths: Vec<_> = (0..count).map(|_| u64::from(draw.number(1, 19))).collect();
    let message =
        |(nth, packets)| json!([nth * 8, draw.number(0, 35), draw.number(0, 35), packets * 240]);
    let messages: Vec<_> = (0..).zip(&lengths).map(message).collect();
    (json!({ "kind": "listed", "messages": messages }), lengths.iter().sum())
}

fn held_by(holder: &str) -> Value {
    let stash = if holder == "endpoint" { "none" } else { holder };
    with(
        &small_dragonfly(),
        json!({ "network.switch.stash.use": stash, "network.endpoint.retransmit": holder == "endpoint" }),
    )
}

/// A run ends as completed only if every pool is empty then, which its self-checks confirm.
#[test]
fn every_packet_of_a_million_arrives_exactly_once() {
    let mut all = 0;
    for (seed, exponent) in (0..24).zip((1..=6).cycle()) {
        let (mut draw, loss) = (Draw::new(seed), 0.1f64.powi(exponent));
        let holder = ["retransmission", "endpoint", "srp", "lhrp"][seed as usize / 6];
        let (job, packets) = random_messages(&mut draw, if exponent == 1 { 1500 } else { 4800 });
        let errors = json!({ "link_loss": loss, "link_corruption": loss / 4.0, "switch_loss": loss / 4.0, "switch_corruption": loss / 4.0 });
        let overrides = json!({ "seed": seed, "jobs.main": job, "network.errors": errors, "network.retransmission.retry_limit": 1000 });
        let (summary, flows) = deliveries(&with(&held_by(holder), overrides));
        let (job, case) = (&summary.jobs["main"], format!("{holder} at {loss}"));
        assert_eq!(
            (summary.status, job.packets, job.bytes),
            (Status::Completed, packets, packets * 240),
            "{case}"
        );
        let distinct = flows.values().map(|flow| BTreeSet::from_iter(flow).len() as u64);
        assert_eq!(distinct.sum::<u64>(), packets, "{case}");
        assert!(
            loss < 0.5e-3 || job.duplicates > 0 && job.retransmissions > job.duplicates,
            "{case}"
        );
        all += packets;
    }
    assert!(all > 1_000_000, "{all}");
}

#[test]
fn ordered_jobs_never_deliver_out_of_order() {
    let is_in_order = |config: &Value| {
        let (summary, flows) = deliveries(config);
        assert_eq!(summary.status, Status::Completed);
        (flows.values().all(|flow| flow.is_sorted()), summary.jobs["main"].clone())
    };
    for (seed, holder) in (0..).zip(["retransmission", "endpoint", "lhrp"]) {
        let (job, packets) = random_messages(&mut Draw::new(seed), 400);
        let config =
            with(&held_by(holder), json!({ "jobs.main": job, "network.routing": "valiant" }));
        assert!(!is_in_order(&config).0);
        for (buffer, loss) in [(Value::Null, 0.0), (json!("2 packets"), 0.0), (json!("0 B"), 0.02)]
        {
            let overrides = json!({ "jobs.main.ordered": true, "network.endpoint.reorder_buffer": buffer, "network.errors.link_loss": loss });
            let (in_order, job) = is_in_order(&with(&config, overrides));
            assert!(in_order && job.packets == packets, "{holder} with {buffer}");
            assert_eq!(job.reordered > Some(0), buffer != "0 B");
            assert!(holder == "lhrp" || (job.retransmissions > 0) == buffer.is_string());
        }
    }
}

#[test]
fn retransmissions_follow_from_the_chance_that_a_packet_and_its_answer_survive() {
    for kind in ["switch_loss", "switch_corruption"] {
        let overrides = json!({ "jobs.main.load": 0.2, "network.errors": { kind: 0.1 }, "run.measure": "100 us" });
        let job = main_job(&with(&one_switch(), overrides));
        let per_packet = |count: u64| Some(count as f64 / job.packets as f64);
        assert_near(per_packet(job.retransmissions), 1.0 / 0.81 - 1.0, 0.012);
        assert_near(per_packet(job.duplicates), 1.0 / 0.9 - 1.0, 0.008);
        assert_near(job.accepted, 0.2, 0.005);
    }
}

#[test]
fn corruption_is_repaired_after_a_round_trip_and_loss_after_the_timeout() {
    let slow = |kind: &str| {
        let overrides = json!({ "jobs.main.load": 0.05, "network.errors": { kind: 0.02 }, "network.retransmission.timeout": "3 us", "run.measure": "100 us" });
        main_job(&with(&one_switch(), overrides)).network_latency_ns.p99.unwrap()
    };
    assert!((60.0..200.0).contains(&slow("switch_corruption")));
    assert!((3000.0..3150.0).contains(&slow("switch_loss")));
}

#[test]
fn congestion_is_seldom_taken_for_loss() {
    let job = json!({ "load": 1.0, "pattern": "incast", "stop": "3 us" });
    for holder in ["retransmission", "endpoint"] {
        let overrides = json!({ "jobs.main": job, "network.errors.link_loss": 1e-12, "run": null });
        let job = main_job(&with(&held_by(holder), overrides));
        assert!(job.retransmissions < job.packets / 5, "{holder}: {}", job.retransmissions);
    }
}

#[test]
fn an_ordered_stream_recovers_from_a_loss_that_overflows_its_buffer() {
    let job = main_job(&with(
        &small_dragonfly(),
        json!({
            "jobs.main": { "load": 0.8, "placement": [0, 30], "ordered": true, "stop": "20 us" },
            "network.errors.switch_corruption": 0.002,
            "network.endpoint.reorder_buffer": "8 packets",
            "run": null,
        }),
    ));
    assert!(job.retransmissions > 0 && job.finish_time_ns.unwrap() < 200_000.0, "{job:?}");
}

#[test]
fn a_flow_that_has_overflowed_gets_a_buffer_through_in_each_round_trip() {
    let finish = |buffer: u32| {
        let messages = [[0, 0, 30, 2000 * 240]];
        let job = main_job(&with(
            &held_by("endpoint"),
            json!({
                "jobs.main": { "kind": "listed", "messages": messages, "ordered": true },
                "network.errors.link_corruption": { "global": 0.01 },
                "network.endpoint.reorder_buffer": format!("{buffer} packets"),
            }),
        ));
        assert!(job.retransmissions > 100);
        let round_trip = 2.0 * job.network_latency_ns.min.unwrap();
        job.finish_time_ns.unwrap() / round_trip
    };
    for buffer in [4, 8] {
        let round_trips = finish(buffer);
        assert!(round_trips < 1.5 * 2000.0 / f64::from(buffer), "{round_trips} with {buffer}");
    }
}

#[test]
fn settings_that_have_no_effect_are_warned_of() {
    for (key, value) in
        [("network.retransmission.timeout", "1 us"), ("network.endpoint.reorder_buffer", "1 KB")]
    {
        let summary =
            run(&with(&one_switch(), json!({ "network.switch.stash.use": "none", key: value })));
        assert!(summary.warnings[0].starts_with(&format!("{key} has no effect")));
    }
}

#[test]
fn a_link_that_retries_has_the_throughput_of_go_back_n() {
    for switch in ["input_queued", "tiled"] {
        let job = main_job(&json!({
            "network": {
                "topology": { "kind": "mesh", "shape": [2] },
                "switch": { "kind": switch, "speedup": 2, "input_buffer": "800 flits" },
                "vcs": 2,
                "links": { "latency": { "endpoint": "1 ns", "local": "71 ns" }, "retry": true },
                "errors": { "link_loss": { "local": 0.1 } },
            },
            "jobs": { "main": { "kind": "synthetic", "load": 1.0 } },
            "run": { "measure": "400 us" },
        }));
        // Each ninth packet costs its own 16 flits again, and a round trip of 144.
        assert_near(job.accepted, 16.0 / (16.0 + 160.0 / 9.0), 0.012);
        assert_near(Some(job.link_retries as f64 / job.packets as f64), 1.0 / 9.0, 0.006);
        assert_eq!(job.drops, 0);
    }
}

#[test]
fn total_loss_ends_as_stuck_and_names_the_flow() {
    let listed = json!({ "kind": "listed", "messages": [[0, 3, 30, 240]] });
    for (holder, retry, cause) in [
        ("retransmission", false, "unacknowledged after 100 retries"),
        ("srp", false, "unacknowledged after 100 retries"),
        ("endpoint", false, "unacknowledged after 100 retries"),
        ("none", true, "had not crossed a link after 100 retries"),
        ("none", false, "never arrived"),
    ] {
        let overrides = json!({ "network.errors.link_loss": { "default": 1, "endpoint": 0 }, "network.links.retry": retry });
        let config = with(&held_by(holder), overrides);
        let summary = run(&with(&config, json!({ "jobs.main": listed })));
        let (stuck, job) = (summary.stuck.unwrap(), &summary.jobs["main"]);
        assert_eq!(
            (summary.status, job.status, stuck.source, stuck.destination),
            (Status::Stuck, Status::Stuck, Some(3), Some(30))
        );
        assert!(stuck.explanation.contains(cause), "{}", stuck.explanation);
        assert_eq!(job.retransmissions, if holder == "none" { 0 } else { 100 });
        if !retry {
            let endless = run(&with(&config, json!({ "network.errors.switch_loss": 1 })));
            assert!(endless.status == Status::Stuck && endless.stuck.is_some(), "{holder}");
        }
    }
}

#[test]
fn a_job_that_has_lost_a_packet_is_given_up_beside_an_endless_one() {
    let overrides = json!({
        "jobs.main": { "load": 0.01, "placement": [0, 1, 2] },
        "jobs.far": { "kind": "listed", "messages": [[0, 3, 30, 240]] },
        "network.errors.link_loss": { "global": 1 },
    });
    let summary = run(&with(&held_by("none"), overrides));
    assert_eq!(
        (summary.stuck.unwrap().job, summary.jobs["main"].status),
        ("far".into(), Status::Completed)
    );
}

#[test]
fn loss_without_retransmission_is_warned_of_and_is_no_saturation() {
    let overrides = json!({ "network.switch.stash.use": "none", "network.errors.switch_loss": 0.2, "run.measure": "20 us" });
    let summary = run(&with(&one_switch(), overrides));
    assert_eq!(summary.status, Status::Completed);
    assert_near(summary.jobs["main"].accepted, 0.4, 0.012);
    assert!(summary.warnings[0].contains("nothing sends them again"));
}

#[test]
fn what_could_not_work_is_refused() {
    let (stash, bare) =
        (one_switch(), with(&one_switch(), json!({ "network.switch.stash.use": "none" })));
    for (config, overrides, key) in [
        (&stash, json!({ "network.endpoint.acks": false }), "network.endpoint.acks"),
        (
            &bare,
            json!({ "network.endpoint": { "acks": false, "retransmit": true } }),
            "network.endpoint.acks",
        ),
        (&stash, json!({ "network.endpoint.retransmit": true }), "network.endpoint.retransmit"),
        (
            &stash,
            json!({ "network.errors.link_loss": 0.1, "network.links.retry": false }),
            "network.links.retry",
        ),
        (&stash, json!({ "network.errors.switch_loss": 1.5 }), "network.errors.switch_loss"),
        (
            &stash,
            json!({ "network.retransmission.timeout": "0 ns" }),
            "network.retransmission.timeout",
        ),
        (
            &bare,
            json!({ "jobs.main.ordered": true, "network.endpoint.reorder_buffer": "1 KB" }),
            "network.endpoint.reorder_buffer",
        ),
        (
            &bare,
            json!({ "network.endpoint.congestion_control": "ecn", "network.errors.link_loss": 0.1 }),
            "network.errors",
        ),
        (
            &bare,
            json!({ "jobs.main.ordered": true, "network.errors.link_loss": 0.1 }),
            "network.errors",
        ),
    ] {
        assert_refused(&with(config, overrides), key);
    }
}
