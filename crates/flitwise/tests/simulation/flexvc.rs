//! FlexVC on every switch and low-diameter topology, and what `check` says of its paths.

use flitwise::vc::Safety;
use flitwise::{Status, Verdict};
use serde_json::{Value, json};

use crate::cut_through::table_v;
use crate::determinism::cases;
use crate::networks::Draw;
use crate::switches::roomy_switch;
use crate::{assert_near, assert_refused, main_job, plan, run, try_plan, with};

/// A topology, its routings, and the most VCs that any of them needs on each kind of link.
fn topology(draw: &mut Draw) -> (Value, Value, &'static [(&'static str, u32)]) {
    let eager = |kind: &str| json!({ "kind": kind, "threshold": "1 flit" });
    let mut routings = vec![json!("minimal"), json!("valiant"), eager("ugal"), eager("par")];
    let (topology, kinds): (_, &[_]) = match draw.number(0, 2) {
        0 => {
            let plain = with(&eager("par"), json!({ "local_detours": false }));
            routings.extend([eager("piggyback"), plain]);
            let dragonfly = json!({
                "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 3,
                "global_links_per_switch": 2, "groups": draw.number(3, 5),
            });
            (dragonfly, &[("local", 6), ("global", 3)])
        }
        1 => (json!({ "kind": "slim_fly", "q": 3, "endpoints_per_switch": 2 }), &[("local", 5)]),
        _ => {
            routings.extend([json!("any_order"), eager("dal")]);
            let shape = draw.pick(json!([[3, 3], [4, 3]]));
            (
                json!({ "kind": "hyperx", "shape": shape, "endpoints_per_switch": 3 }),
                &[("local", 5)],
            )
        }
    };
    (topology, draw.pick(routings.into()), kinds)
}

/// A switch with room for a packet or two on each of these VCs.
fn switch(draw: &mut Draw, vcs: &Value) -> Value {
    let kinds = json!([
        "cut_through",
        "cut_through",
        "input_queued",
        "input_output_queued",
        "output_queued",
        "tiled"
    ]);
    let (kind, depth) = (draw.pick(kinds), u64::from(draw.number(1, 2)));
    let size = |count: &Value| json!(format!("{} packets", depth * count.as_u64().unwrap()));
    let buffer =
        Value::from_iter(vcs.as_object().unwrap().iter().map(|(kind, n)| (kind.clone(), size(n))));
    let mut switch = match kind.as_str().unwrap() {
        "tiled" => json!({ "kind": kind, "row_buffer": "1 packet", "column_buffer": "1 packet" }),
        "cut_through" => json!({
            "kind": kind, "speedup": draw.pick(json!([1, 1.5, 2])), "iterations": draw.number(1, 2),
            "pipeline_cycles": draw.number(1, 5), "output_buffer": format!("{depth} packets"),
            "sensor": { "per": draw.pick(json!(["port", "vc"])) },
        }),
        kind => with(&roomy_switch(kind, draw), json!({ "crossbar_cycles": 1 })),
    };
    if kind != "input_queued" && kind != "cut_through" {
        switch["output_buffer"] = buffer.clone();
    }
    if kind != "tiled" && depth == 2 && draw.chance(0.4) {
        switch["damq"] = json!({ "private": "1 packet", "access_cycles": draw.number(0, 2) });
        if kind == "input_queued" {
            switch["output_speedup"] = 1.into();
        }
    }
    if kind != "tiled" && draw.chance(0.4) {
        switch = with(&switch, json!({ "sensor.only_minimal": true }));
    }
    switch["input_buffer"] = buffer;
    switch
}

/// Any number of VCs, whether or not it will do, under an overload that ends.
fn arrangement(draw: &mut Draw) -> Value {
    let ((topology, routing, kinds), has_replies) = (topology(draw), draw.chance(0.5));
    let (mut vcs, mut reply_vcs) = (json!({ "endpoint": 2 }), json!({ "endpoint": 1 }));
    for &(kind, most) in kinds {
        let replies =
            if has_replies { draw.number(most / 3, most / 3 + 1).max(most / 2 - 1) } else { 0 };
        (vcs[kind], reply_vcs[kind]) =
            (json!(draw.number(most / 2, most) + replies), json!(replies));
    }
    let switch = switch(draw, &vcs);
    let switchings = json!(["flit", "winner_take_all", "packet", "train"]);
    let selections = json!(["shortest_queue", "highest", "lowest", "random"]);
    let config = json!({
        "seed": draw.number(0, 1000),
        "network": {
            "topology": topology,
            "routing": routing,
            "vc_policy": { "kind": "flexvc", "selection": draw.pick(selections) },
            "vcs": vcs,
            "switching": if switch["kind"] == "cut_through" { json!("packet") } else { draw.pick(switchings) },
            "switch": switch,
            "max_packet": draw.pick(json!(["1 flit", "3 flits"])),
            "links": { "latency": format!("{} cycles", draw.number(1, 3)) },
            "endpoint": {
                "injection": draw.pick(json!(["in_turn", "by_destination"])),
                "send_queues": draw.pick(json!(["per_destination", "none"])),
            },
        },
        "jobs": { "main": {
            "kind": "synthetic", "load": 1.0, "stop": "150 cycles",
            "pattern": draw.pick(json!(["uniform", "random_permutation", { "kind": "offset", "by": 6 }])),
            "message": draw.pick(json!(["1 packet", { "min": "1 flit", "max": "5 flits" }])),
        }},
    });
    let replies = json!({
        "jobs.main.kind": "request_reply",
        "network.reply_vcs": reply_vcs,
        "network.endpoint.reply_queue": draw.number(1, 2),
    });
    if has_replies { with(&config, replies) } else { config }
}

#[test]
fn every_arrangement_that_is_accepted_survives_an_overload() {
    let (mut refused, mut opportunistic, mut safe) = (0, 0, 0);
    for seed in 0..cases(240) {
        let config = arrangement(&mut Draw::new(seed));
        let check = match try_plan(&config) {
            Ok(plan) => plan.check(),
            Err(error) => {
                assert!(error.problem.starts_with("too few VCs"), "{error}\n{config}");
                refused += 1;
                continue;
            }
        };
        assert_eq!(check.routes.deadlock.verdict, Verdict::Free, "seed {seed}: {config}");
        match check.findings.paths.requests {
            Safety::Safe => safe += 1,
            Safety::Opportunistic => opportunistic += 1,
            Safety::Impossible => panic!("seed {seed}: {config}"),
        }
        let summary = run(&with(&config, json!({ "run.threads": 1 + seed % 2 })));
        assert_eq!(summary.status, Status::Completed, "seed {seed}: {config}");
        let reference = run(&with(&config, json!({ "run.reference": true })));
        assert_eq!(reference.digest, summary.digest, "seed {seed}: {config}");
    }
    assert!(refused > 10 && opportunistic > 35 && safe > 35, "{refused}, {opportunistic}, {safe}");
}

fn valiant(local: u32, global: u32) -> Value {
    let network = json!({
        "routing": "valiant",
        "vc_policy": "flexvc",
        "vcs": { "local": local, "global": global },
        "switch": { "input_buffer": { "local": format!("{} flits", 32 * local), "global": format!("{} flits", 256 * global) } },
    });
    with(&table_v(), json!({ "network": network, "jobs.main.pattern": "next_group" }))
}

#[test]
fn valiant_runs_on_three_and_two_vcs_and_falls_back_only_under_load() {
    let job = |local, load| main_job(&with(&valiant(local, 2), json!({ "jobs.main.load": load })));
    let hops = |local, load| job(local, load).switches_passed.unwrap();
    assert_near(Some(hops(3, 0.1)), hops(4, 0.1), 0.1);
    assert!(hops(3, 1.0) < hops(4, 1.0) - 0.2);
    // Minimal paths would carry an eighth.
    assert!(job(3, 1.0).accepted > Some(0.2));
}

#[test]
fn too_few_vcs_are_refused_with_the_smallest_arrangement() {
    for (local, global) in [(2, 1), (3, 1), (2, 2)] {
        let error = try_plan(&valiant(local, global)).err().unwrap();
        assert_eq!(error.key, "network.vcs");
        assert!(error.fix.contains("local = 3, global = 2"), "{error}");
    }
    let paths = plan(&valiant(3, 2)).check().findings.paths;
    assert_eq!(paths.requests, Safety::Opportunistic);
    assert_eq!(json!(paths.safe_vcs), json!({ "endpoint": 1, "local": 4, "global": 2 }));
    assert_refused(
        &with(&valiant(3, 2), json!({ "network.vc_policy": "fixed_order" })),
        "network.vcs",
    );
}

#[test]
fn it_is_refused_where_paths_are_long() {
    let mesh = json!({
        "network": { "topology": { "kind": "mesh", "shape": [8, 8] }, "vc_policy": "flexvc" },
        "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
    });
    assert_refused(&mesh, "network.vc_policy");
}

#[test]
fn routings_by_distance_are_refused_where_they_cannot_work() {
    let config = |network| json!({ "network": network, "jobs": { "main": { "kind": "synthetic", "load": 0.1 } } });
    for topology in [
        json!({ "kind": "butterfly", "arity": 2, "stages": 2 }),
        json!({ "kind": "fat_tree", "radix": 4, "endpoints": 8 }),
    ] {
        assert_refused(
            &config(json!({ "topology": topology, "routing": "par" })),
            "network.routing",
        );
    }
    let broken = json!({
        "topology": { "kind": "torus", "shape": [5] },
        "routing": { "kind": "shortest_path", "layer_per_hop": true },
        "failures": [{ "link": [0, 1] }],
    });
    assert_refused(&config(broken), "network.routing.layer_per_hop");
}

#[test]
fn spare_vcs_absorb_bursts_in_the_routers_with_input_queues() {
    let bursts =
        json!({ "kind": "on_off", "turn_off": 0.2, "rate_on": 1, "one_destination": true });
    for kind in ["cut_through", "input_queued"] {
        let buffers = json!({ "local": "64 flits", "global": "1024 flits" });
        let switch = json!({ "kind": kind, "input_buffer": buffers });
        let accepted = |policy, local, global| {
            let vcs = json!({ "local": local, "global": global });
            let network = json!({ "switch": switch, "vc_policy": policy, "vcs": vcs });
            let config =
                with(&table_v(), json!({ "network": network, "jobs.main.arrivals": bursts }));
            main_job(&config).accepted.unwrap()
        };
        let (fixed, flexible) = (accepted("fixed_order", 2, 1), accepted("flexvc", 8, 4));
        assert!(flexible > 1.05 * fixed, "{kind}: {flexible} and {fixed}");
    }
}
