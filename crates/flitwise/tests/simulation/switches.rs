//! The switches that are built from shared parts, their arbiters and their sensors.

use serde_json::{Value, json};

use crate::networks::Draw;
use crate::{assert_near, assert_refused, main_job, plan, run, with};

const SWITCHES: [&str; 3] = ["input_queued", "input_output_queued", "output_queued"];
const SWITCHINGS: [&str; 4] = ["flit", "winner_take_all", "packet", "train"];
const ARBITERS: [&str; 5] = ["round_robin", "least_recently_served", "random", "priority", "age"];

/// A switch of one kind with random settings, and buffers that never slow a lone packet.
pub fn roomy_switch(kind: &str, draw: &mut Draw) -> Value {
    let mut switch = json!({
        "kind": kind,
        "speedup": draw.pick(json!([1, 1, 1, 1.5, 2])),
        "routing_cycles": draw.number(0, 2),
        "crossbar_cycles": draw.pick(json!([1, 1, 3, 70])),
        "credit_delay": format!("{} cycles", draw.number(0, 2)),
        "store_and_forward": draw.chance(0.25),
        "arbiter": draw.pick(json!(ARBITERS)),
    });
    if draw.chance(0.7) {
        switch["sensor"] = json!({
            "counts": draw.pick(json!(["output", "downstream", "output_and_downstream"])),
            "per": draw.pick(json!(["port", "vc"])),
            "delay": format!("{} cycles", draw.number(0, 9)),
        });
    }
    if kind == "output_queued" {
        return switch;
    }
    let skipping = json!({ "kind": "wavefront", "skip_diagonals": true });
    let iterated = json!({ "kind": "islip", "iterations": 2 });
    let allocators = json!([iterated, "separable_input_first", "wavefront", skipping]);
    let router = json!({
        "input_speedup": draw.number(1, 2),
        "output_speedup": draw.number(1, 2),
        "vc_allocation_cycles": draw.pick(json!([1, 1, 2])),
        "switch_allocation_cycles": draw.pick(json!([1, 1, 2])),
        "pipelined": draw.chance(0.7),
        "wait_for_tail_credit": draw.chance(0.2),
        "vc_busy_when_full": draw.chance(0.2),
        "speculative": draw.chance(0.3),
        "vc_allocator": draw.pick(allocators.clone()),
        "switch_allocator": draw.pick(allocators),
    });
    with(&switch, router)
}

/// The same with buffers that often fill. They hold a packet for each of up to six VCs.
pub fn tight_switch(kind: &str, draw: &mut Draw) -> Value {
    let mut switch = roomy_switch(kind, draw);
    switch["crossbar_cycles"] = draw.number(1, 3).into();
    switch["input_buffer"] = format!("{} packets", draw.number(6, 14)).into();
    switch["output_buffer"] = match kind {
        "input_queued" => draw.pick(json!([null, "2 flits"])),
        _ => draw.pick(json!(["6 packets", "9 packets", "infinite"])),
    };
    switch
}

/// A run that ends has drained, with every counter back where it began.
#[track_caller]
fn assert_drains_as_in_reference_mode(config: &Value) {
    let usual = run(&with(config, json!({ "run.threads": 1 })));
    assert!(
        ["completed", "saturated"].contains(&json!(usual.status).as_str().unwrap()),
        "{config}"
    );
    assert!(usual.engine.flit_hops > 0, "{config}");
    assert_eq!(
        run(&with(config, json!({ "run.reference": true }))).digest,
        usual.digest,
        "{config}"
    );
}

#[test]
fn every_switch_switching_and_arbiter_drains_an_overload_as_in_reference_mode() {
    let mut draw = Draw::new(1);
    for kind in SWITCHES {
        for (switching, arbiter) in SWITCHINGS.into_iter().flat_map(|it| ARBITERS.map(|a| (it, a)))
        {
            let mut config = draw.busy_config();
            while plan(&config).findings().endpoints > 20 {
                config = draw.busy_config();
            }
            config["network"]["switch"] = tight_switch(kind, &mut draw);
            let overrides = json!({
                "network": { "switching": switching, "credit_return": null },
                "network.switch.arbiter": arbiter,
                "jobs.main.load": 1.0,
                "jobs.urgent": { "kind": "synthetic", "load": 0.1, "priority": 1 },
            });
            assert_drains_as_in_reference_mode(&with(&config, overrides));
        }
    }
}

#[test]
fn errors_marks_and_retransmission_work_in_every_switch() {
    let mut draw = Draw::new(2);
    for kind in SWITCHES.repeat(6) {
        let mut config = draw.eventful_config();
        while config["network"]["endpoint"]["retransmit"] != true {
            config = draw.eventful_config();
        }
        config["network"]["switch"] = tight_switch(kind, &mut draw);
        assert_drains_as_in_reference_mode(&config);
    }
}

#[test]
fn a_lone_packet_takes_the_time_that_check_prints() {
    let mut draw = Draw::new(3);
    for kind in SWITCHES.repeat(60) {
        let mut config = draw.roomy_network();
        while config["network"]["topology"]["kind"] == "dragonfly" {
            config = draw.roomy_network();
        }
        config["network"]["switch"] = roomy_switch(kind, &mut draw);
        let lone = |source: u32, destination: u32, bytes: u32| {
            let job = json!({ "kind": "listed", "messages": [[0, source, destination, bytes]] });
            with(&config, json!({ "jobs.main": job }))
        };
        for path in plan(&lone(0, 0, 1)).findings().zero_load_latency {
            let config = lone(path.source, path.destination, 10 * path.flits);
            assert_eq!(main_job(&config).network_latency_ns.max, Some(path.ns), "{config}");
        }
    }
}

fn line_of(switches: u32, switch: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "mesh", "shape": [switches] },
            "max_packet": "4 flits",
            "switch": switch,
        },
        "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
        "run": { "warmup": "1000 cycles", "measure": "3000 cycles" },
    })
}

#[test]
fn store_and_forward_adds_a_packets_length_in_each_switch() {
    for kind in SWITCHES {
        let latency = |stored: bool| {
            let config = line_of(5, json!({ "kind": kind, "store_and_forward": stored }));
            plan(&config).findings().zero_load_latency[1].ns
        };
        assert_near(Some(latency(true) - latency(false)), 5.0 * 3.0, 0.0);
    }
}

/// If an output VC were free from the grant of a whole packet, younger packets would take it before
/// the one behind that packet could ask.
#[test]
fn a_vc_is_taken_as_long_by_one_train_as_by_its_flits() {
    let switch = json!({ "kind": "input_queued", "arbiter": "age", "routing_cycles": 0, "input_buffer": "64 flits" });
    let accepted = |switching: &str| {
        let overrides =
            json!({ "network.switching": switching, "network.vcs": 1, "jobs.main.load": 1 });
        main_job(&with(&line_of(8, switch.clone()), overrides)).accepted
    };
    assert_near(accepted("train"), accepted("flit").unwrap(), 0.002);
}

/// Only the special form for one clock and single flits frees an output VC without a time.
#[test]
fn stalls_have_the_same_causes_in_reference_mode() {
    for kind in SWITCHES {
        let overrides = json!({
            "network": { "switching": "flit", "vcs": 4 },
            "network.topology.shape": [4, 4],
            "jobs.main.load": 0.6,
        });
        assert_drains_as_in_reference_mode(&with(&line_of(4, json!({ "kind": kind })), overrides));
    }
}

#[test]
fn priority_needs_a_second_vc_or_lookahead_and_says_so() {
    let outcome = |vcs: u32, routing_cycles: u32| {
        let switch = json!({ "kind": "input_queued", "arbiter": "priority", "routing_cycles": routing_cycles });
        let job = |node: u32, priority: u32| {
            let pattern = json!({ "kind": "list", "destinations": [[1], []] });
            json!({ "kind": "synthetic", "load": 1, "pattern": pattern, "placement": [node, 1], "priority": priority })
        };
        let changes =
            json!({ "network.vcs": vcs, "jobs.main": job(0, 1), "jobs.other": job(2, 0) });
        let summary = run(&with(&line_of(3, switch), changes));
        let [high, low] = ["main", "other"].map(|job| summary.jobs[job].accepted.unwrap());
        (high > 2.0 * low, summary.warnings.concat().contains("twice running"))
    };
    assert_eq!(
        [outcome(1, 1), outcome(1, 0), outcome(4, 1)],
        [(false, true), (true, false), (true, false)]
    );
}

#[test]
fn buffers_that_cannot_hold_a_packet_are_refused() {
    for kind in SWITCHES {
        let switch = json!({ "kind": kind, "store_and_forward": true, "input_buffer": "3 flits" });
        assert_refused(&line_of(2, switch), "network.switch.input_buffer");
        for size in ["0 flits", "endless"] {
            let switch = json!({ "kind": kind, "output_buffer": size });
            assert_refused(&line_of(2, switch), "network.switch.output_buffer");
        }
    }
    let switch = json!({ "kind": "output_queued", "output_buffer": "3 flits" });
    assert_refused(&line_of(2, switch), "network.switch.output_buffer");
}
