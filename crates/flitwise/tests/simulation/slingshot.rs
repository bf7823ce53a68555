//! Rosetta, its routing and its congestion control.

use flitwise::{Status, Verdict};
use serde_json::{Value, json};

use crate::determinism::{assert_one_digest, cases};
use crate::networks::Draw;
use crate::zero_load::checked_latencies;
use crate::{assert_near, assert_refused, main_job, plan, run, try_plan, with};

/// Four groups of 16 endpoints, and packets of 100 ns.
pub fn small() -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 4, "switches_per_group": 4, "global_links_per_switch": 3, "groups": 4 },
            "routing": "slingshot",
            "switching": "packet",
            "flit": "10 B",
            "max_packet": "100 flits",
            "links": { "rate": "10 GB/s", "latency": "50 ns" },
            "switch": { "kind": "rosetta", "input_buffer": "32 KB" },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 0.3 } },
        "run": { "warmup": "50 us", "measure": "100 us", "limit": "150 us" },
    })
}

fn random_network(draw: &mut Draw) -> Value {
    let (rows, columns, groups) = (draw.number(1, 2), draw.number(1, 3), draw.number(2, 4));
    let mut config = with(
        &small(),
        json!({
            "network.topology": {
                "endpoints_per_switch": draw.number(2, 3),
                "switches_per_group": rows * columns,
                "groups": groups,
                "rows": rows,
                "local_links": draw.number(1, 2),
                "rails": draw.pick(json!([1, rows])),
            },
            "network.max_packet": format!("{} flits", draw.pick(json!([1, 3, 10]))),
            "network.links.rate": { "endpoint": draw.pick(json!(["5 GB/s", "10 GB/s"])), "default": "10 GB/s" },
            "network.links.latency": { "global": format!("{} ns", draw.number(1, 40)), "default": format!("{} ns", draw.number(1, 5)) },
            "network.switch": { "latency": format!("{} ns", draw.number(1, 30)), "input_buffer": null, "output_buffer": draw.pick(json!(["0 flits", "1 packet"])) },
            "network.routing": { "kind": "slingshot", "caution": draw.number(1, 8), "bias": format!("{} flits", draw.number(0, 9)) },
            "run": { "warmup": "100 ns", "measure": "400 ns", "limit": "500 ns" },
        }),
    );
    if rows * columns == 1 {
        config = with(&config, json!({ "network.topology.local_links": null }));
    }
    config
}

/// With classes, congestion control, errors and failures, each by chance.
fn eventful(draw: &mut Draw) -> Value {
    let mut config = random_network(draw);
    let mut change = |overrides| config = with(&config, overrides);
    let hot = json!({ "kind": "incast", "senders": 3 });
    change(json!({
        "jobs.main": { "load": draw.pick(json!([0.1, 0.5, 1])), "message": draw.pick(json!(["1 flit", "25 flits"])) },
        "jobs.other": { "kind": "synthetic", "load": 0.5, "pattern": hot, "placement": { "ranks": 4 } },
    }));
    let (is_lossy, is_repaired) = (draw.chance(0.2), draw.chance(0.3));
    if draw.chance(0.6) {
        let ceiling = draw.pick(json!([0.4, 1]));
        change(json!({
            "network.traffic_classes": {
                "a": { "min_bandwidth": 0.3, "max_bandwidth": ceiling, "priority": draw.number(0, 1), "ordered": draw.chance(0.5) },
                "default": { "min_bandwidth": 0.1, "lossy": is_lossy },
            },
            "jobs.other.traffic_class": "a",
        }));
    }
    if is_lossy || is_repaired {
        change(json!({ "network.endpoint": { "acks": true, "retransmit": true } }));
    }
    match draw.number(0, 3) {
        0 => {}
        1 => change(json!({ "network.endpoint": { "acks": true, "congestion_control": "ecn" } })),
        _ => change(json!({ "network.endpoint.congestion_control": {
            "kind": "slingshot", "congested_above": "2 packets", "memory": "100 ns",
        }})),
    }
    if is_repaired {
        let harm = draw.pick(json!(["link_loss", "link_corruption", "switch_loss"]));
        change(
            json!({ "network.errors": { harm.as_str().unwrap(): 0.01 }, "network.links.retry": draw.chance(0.5) }),
        );
    }
    if draw.chance(0.3) {
        let lanes = if is_repaired && draw.chance(0.6) { Value::Null } else { json!(1) };
        let link = format!("0:{}", plan(&config).findings().radix - 3);
        let failure = json!({ "link": link, "at": "200 ns", "lanes_left": lanes });
        let failed = with(&config, json!({ "network.failures": [failure] }));
        // With one link between two groups, its loss could cut the network.
        if config["network"]["topology"]["groups"] != 2 {
            config = failed;
        }
    }
    let tight = with(&config, json!({ "network.switch.input_buffer": "120 flits" }));
    if draw.chance(0.6) && try_plan(&tight).is_ok() { tight } else { config }
}

#[test]
fn threads_and_reference_mode_agree() {
    (0..cases(180) / 6).for_each(|seed| assert_one_digest(&eventful(&mut Draw::new(seed))));
}

#[test]
fn its_routes_close_no_cycle() {
    for seed in 0..12 {
        let config = random_network(&mut Draw::new(seed));
        assert_eq!(plan(&config).analyse_routes().deadlock.verdict, Verdict::Free, "{config}");
    }
}

#[test]
fn a_switch_takes_its_latency_whatever_the_packets_length() {
    for flits in [1, 100, 400] {
        let one_way = json!({ "network.max_packet": format!("{flits} flits"), "network.topology.links_per_group_pair": 1, "network.switch.input_buffer": null });
        let config = with(&small(), one_way);
        let paths = plan(&config).findings().zero_load_latency;
        for (ns, path) in checked_latencies(&config).into_iter().zip(paths) {
            let switches = f64::from(path.switches);
            assert_eq!(ns, 350.0 * switches + 50.0 * (switches + 1.0) + f64::from(flits));
        }
    }
}

#[test]
fn virtual_output_queues_leave_no_head_of_line_blocking() {
    let one = json!({ "kind": "dragonfly", "endpoints_per_switch": 32, "switches_per_group": 1, "global_links_per_switch": 0, "groups": 1 });
    let config = with(&small(), json!({ "network.topology": one, "jobs.main.load": 0.9 }));
    assert_near(main_job(&config).accepted, 0.9, 0.02);
}

/// Each group sends all to the next, over 4 links for its 16 endpoints.
fn adversarial() -> Value {
    with(
        &small(),
        json!({ "jobs.main": { "pattern": { "kind": "list", "destinations": (0..64).map(|rank| [(rank + 16) % 64]).collect::<Vec<_>>() }, "load": 0.4 } }),
    )
}

#[test]
fn detours_are_taken_only_where_they_help() {
    assert!(main_job(&small()).minimal_share > Some(0.99));
    assert_near(main_job(&adversarial()).accepted, 0.4, 0.02);
    let minimal = json!({ "network.routing": { "kind": "slingshot", "detours": 0 } });
    assert_near(main_job(&with(&adversarial(), minimal)).accepted, 0.25, 0.01);
}

#[test]
fn a_class_has_its_own_bias() {
    let biased = json!({ "network.traffic_classes.default.bias": "1 MB" });
    assert_eq!(main_job(&with(&adversarial(), biased)).minimal_share, Some(1.0));
}

#[test]
fn an_ordered_flow_adapts_without_being_overtaken() {
    let order = |ordered: bool| {
        let bursts = json!({ "jobs.main.message": "4 packets", "jobs.main.ordered": ordered, "jobs.main.load": 0.3 });
        main_job(&with(&adversarial(), bursts))
    };
    let (free, ordered) = (order(false), order(true));
    assert_eq!(ordered.reordered, Some(0));
    assert!(ordered.minimal_share < Some(0.95) && free.minimal_share < Some(0.95));
}

#[test]
fn congestion_control_spares_the_victim_and_keeps_the_hot_link_full() {
    let incast = json!({ "kind": "synthetic", "load": 1, "pattern": { "kind": "incast", "senders": 31 }, "placement": { "kind": "interleaved", "share": 0.5 } });
    let beside = |control: &str| {
        let jobs = json!({ "hot": incast, "main": { "placement": { "avoid": "hot" } } });
        // The senders' first windows must have drained.
        let run_for = json!({ "warmup": "300 us", "measure": "50 us", "limit": "350 us" });
        let changes =
            json!({ "jobs": jobs, "run": run_for, "network.endpoint.congestion_control": control });
        let summary = run(&with(&small(), changes));
        (summary.jobs["main"].clone(), summary.jobs["hot"].accepted.unwrap())
    };
    let alone = main_job(&small()).packet_latency_ns.mean.unwrap();
    let ((victim, goodput), (harmed, most)) = (beside("slingshot"), beside("none"));
    assert!(victim.packet_latency_ns.mean < Some(1.2 * alone), "{victim:?}");
    assert!(harmed.accepted < Some(0.15), "{harmed:?}");
    assert!(goodput > 0.9 * most, "{goodput} of {most}");
}

#[test]
fn a_contributors_other_flows_are_not_held_back() {
    let hot: Vec<_> = (16..24).map(|source| [0, source, 0, 200_000]).collect();
    let beside = json!({ "kind": "listed", "messages": [[50_000, 20, 40, 200_000]] });
    let jobs = json!({ "main": { "kind": "listed", "messages": hot }, "beside": beside });
    let changes =
        json!({ "jobs": jobs, "run": null, "network.endpoint.congestion_control": "slingshot" });
    let summary = run(&with(&small(), changes));
    assert_near(summary.jobs["main"].finish_time_ns, 8.0 * 20e3, 8e3);
    // It has the seven eighths of the link that the contributor leaves.
    assert_near(summary.jobs["beside"].message_latency_ns.max, 20e3 * 8.0 / 7.0 + 1300.0, 2e3);
}

#[test]
fn light_senders_leave_their_shares_to_the_heavy_ones() {
    let stream =
        |source| json!({ "kind": "stream", "source": source, "destination": 0, "load": 1 });
    let light: Vec<_> = (0..3000).map(|nth| [50 * nth, 3 + nth % 60, 0, 10]).collect();
    let light = json!({ "kind": "listed", "messages": light });
    let jobs = json!({ "main": stream(1), "other": stream(2), "light": light });
    let changes = json!({ "jobs": jobs, "network.endpoint.congestion_control": "slingshot" });
    let summary = run(&with(&small(), changes));
    for job in ["main", "other"] {
        assert_near(summary.jobs[job].goodput_gbps.map(|it| it / 80.0), 0.48, 0.02);
    }
}

#[test]
fn lanes_that_fail_slow_a_link_and_lose_nothing() {
    let failure = json!([{ "link": "endpoint 0", "at": "10 us", "lanes_left": 1 }]);
    let stream = json!({ "kind": "stream", "source": 9, "destination": 0 });
    let job =
        main_job(&with(&small(), json!({ "jobs.main": stream, "network.failures": failure })));
    assert_near(job.goodput_gbps, 20.0, 0.2);
    assert_eq!(job.drops, 0);
}

#[test]
fn end_to_end_retry_outlasts_a_failed_link_and_a_cut_ends_as_stuck() {
    let failing = |failure| {
        let job = json!({ "kind": "all_to_all", "message": "1 packet" });
        let endpoint =
            json!({ "acks": true, "retransmit": true, "congestion_control": "slingshot" });
        let changes = json!({ "jobs.main": job, "network.endpoint": endpoint, "network.failures": [failure], "run": null });
        run(&with(&small(), changes))
    };
    let summary = failing(json!({ "link": [0, 1], "at": "2 us", "detect_after": "2 us" }));
    let job = &summary.jobs["main"];
    assert_eq!((summary.status, job.messages), (Status::Completed, 64 * 63));
    assert!(job.retransmissions > 0);

    let stuck = failing(json!({ "switch": 15, "at": "2 us" })).stuck.unwrap();
    assert!(stuck.explanation.contains("no path between"), "{}", stuck.explanation);
}

#[test]
fn a_shape_beyond_64_ports_is_refused_with_its_sum() {
    let wide = json!({ "endpoints_per_switch": 16, "switches_per_group": 32, "global_links_per_switch": 18 });
    let Err(error) = try_plan(&with(&small(), json!({ "network.topology": wide }))) else {
        panic!("accepted")
    };
    assert!(error.problem.contains("16 endpoint + 31 local + 18 global = 65"), "{error}");
}

#[test]
fn what_only_rosetta_can_do_is_refused_elsewhere() {
    let other = with(&small(), json!({ "network.switch": { "kind": "cut_through" } }));
    for (key, value) in [
        ("network.endpoint.congestion_control", json!("slingshot")),
        ("network.traffic_classes", json!({ "a": {} })),
    ] {
        assert_refused(&with(&other, json!({ key: value })), key);
    }
    assert_refused(&with(&small(), json!({ "network.switching": "flit" })), "network.switching");
}
