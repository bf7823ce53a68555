//! Routers that run in racks do just what they do in sites of their own.

use flitwise::{Status, Summary};
use serde_json::{Value, json};

use crate::combinations::network_and_job;
use crate::determinism::cases;
use crate::networks::Draw;
use crate::{plan, run, try_plan, with};

/// Any settings that racks allow.
fn router(draw: &mut Draw, depth: &str) -> Value {
    let allocators = json!(["islip", "separable_input_first", "separable_output_first"]);
    let arbiters = json!(["round_robin", "round_robin", "age", "priority"]);
    json!({
        "kind": "input_queued",
        "input_buffer": depth,
        "input_speedup": draw.pick(json!([1, 1, 2, 3])),
        "routing_cycles": draw.number(0, 2),
        "vc_allocation_cycles": draw.pick(json!([1, 1, 2])),
        "switch_allocation_cycles": draw.pick(json!([1, 1, 3])),
        "crossbar_cycles": draw.pick(json!([1, 1, 2, 70])),
        "credit_delay": format!("{} cycles", draw.pick(json!([0, 0, 1, 40]))),
        "wait_for_tail_credit": draw.chance(0.25),
        "vc_allocator": draw.pick(allocators.clone()),
        "switch_allocator": draw.pick(allocators),
        "arbiter": draw.pick(arbiters.clone()),
        "vc_arbiter": draw.pick(arbiters),
    })
}

/// None if the settings that were drawn do not go together, or not in a rack.
fn racked(draw: &mut Draw) -> Option<Value> {
    let switching = draw.pick(json!(["flit", "packet", "train"]));
    let config = with(&network_and_job(draw), json!({ "network.switching": switching }));
    let needed = plan(&config).findings().vcs_needed.values().filter_map(Value::as_u64).max()?;
    let vcs = (needed * u64::from(draw.number(1, 2)) + u64::from(draw.number(0, 1))).min(16);
    let unit = if switching == "packet" || draw.chance(0.4) { "packets" } else { "flits" };
    let depth = format!("{} {unit}", vcs * u64::from(draw.number(1, 3)));
    let credits = draw.pick(json!([null, "first_flit", "last_flit"]));
    let mut config = with(
        &config,
        json!({
            "network.vcs": vcs,
            "network.switch": router(draw, &depth),
            "network.credit_return": if switching == "flit" { Value::Null } else { credits },
            "network.links.latency": format!("{} cycles", draw.pick(json!([1, 2, 7, 130]))),
        }),
    );
    if draw.chance(0.2) {
        config = with(&config, json!({ "network.vc_policy": "flexvc" }));
    }
    if draw.chance(0.3) {
        let other =
            json!({ "kind": "synthetic", "load": 0.01, "stop": "3000 cycles", "priority": 1 });
        config = with(&config, json!({ "jobs.trickle": other }));
    }
    try_plan(&config).is_ok_and(|plan| plan.findings().in_racks).then_some(config)
}

#[track_caller]
pub fn assert_as_in_reference_mode(config: &Value, threads: &[u64]) -> Summary {
    let reference = run(&with(config, json!({ "run.reference": true })));
    for &threads in threads {
        let summary = run(&with(config, json!({ "run.threads": threads })));
        assert_eq!(summary.digest, reference.digest, "on {threads} threads\n{config}");
        let findings = |it: &Summary| json!([it.diagnosis, it.deadlock, it.engine.flit_hops]);
        assert_eq!(findings(&summary), findings(&reference), "on {threads} threads\n{config}");
    }
    reference
}

#[test]
fn random_networks_end_as_in_reference_mode() {
    let (all, mut compared, mut deadlocked) = (cases(200), 0, 0);
    for seed in 0..all {
        let Some(config) = racked(&mut Draw::new(seed)) else { continue };
        let status = assert_as_in_reference_mode(&config, &[1 + seed % 3]).status;
        compared += 1;
        deadlocked += u64::from(status == Status::Deadlock);
    }
    assert!(2 * compared > all && deadlocked > 0, "{compared} ran, {deadlocked} deadlocked");
}

#[test]
fn so_do_networks_of_several_racks_on_one_thread_and_on_sixteen() {
    let dragonfly = json!({
        "kind": "dragonfly", "endpoints_per_switch": 3, "switches_per_group": 6, "global_links_per_switch": 4,
    });
    let long = json!({ "endpoint": "1 cycle", "local": "3 cycles", "global": "20 cycles" });
    for (topology, switching, latency) in [
        (dragonfly, "train", long),
        (json!({ "kind": "torus", "shape": [6, 6, 5] }), "flit", json!("1 cycle")),
    ] {
        let config = json!({
            "network": { "topology": topology, "switching": switching, "max_packet": "4 flits", "links": { "latency": latency } },
            "jobs": { "main": { "kind": "synthetic", "load": 0.6, "stop": "150 cycles" } },
        });
        assert!(plan(&config).findings().in_racks);
        assert_as_in_reference_mode(&config, &[1, 16]);
    }
}

#[test]
fn whatever_acts_inside_a_switch_keeps_it_out_of_a_rack() {
    let config = json!({
        "network": { "topology": { "kind": "mesh", "shape": [3, 3] }, "endpoint": { "acks": true } },
        "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
    });
    assert!(plan(&config).findings().in_racks);
    for change in [
        json!({ "network.switch.speculative": true }),
        json!({ "network.switch.speedup": 2 }),
        json!({ "network.switch.arbiter": "random" }),
        json!({ "network.switch.switch_allocator": "wavefront" }),
        json!({ "network.switch.input_buffer": "1000000 flits" }),
        json!({ "network.vcs": 17 }),
        json!({ "network.switching": "packet", "network.vcs": 2, "network.switch.input_speedup": 2 }),
        json!({ "network.links.latency": "20000 cycles" }),
        json!({ "network.errors.link_loss": 0.01 }),
        json!({ "network.endpoint.congestion_control": "ecn" }),
        json!({ "jobs.other": { "kind": "collective", "operation": "barrier" } }),
        json!({ "run.paths": true }),
        json!({ "run.reference": true }),
    ] {
        assert!(!plan(&with(&config, change.clone())).findings().in_racks, "{change}");
    }
}
