//! Any topology with any routing, switch, switching and traffic: what `check` says must hold.

use flitwise::{Status, Verdict};
use serde_json::{Value, json};

use crate::determinism::cases;
use crate::networks::Draw;
use crate::switches::roomy_switch;
use crate::{plan, run, with};

const CHOICES: [&str; 4] = ["destination", "flow_hash", "spray", "adaptive"];

/// A small topology, and the routings that are made for it.
fn topology(draw: &mut Draw) -> (Value, Value) {
    let each = draw.number(1, 2);
    let shape = draw.pick(json!([[7], [3, 3], [4, 3], [2, 2, 3]]));
    let grid = |kind: &str| json!({ "kind": kind, "shape": shape, "endpoints_per_switch": each });
    let choice = draw.pick(json!(CHOICES));
    let eager = |kind: &str| json!({ "kind": kind, "threshold": "2 flits" });
    match draw.number(0, 9) {
        0 => (grid("mesh"), json!(["xy_yx", "romm", "planar_adaptive", "minimal_adaptive"])),
        1 => {
            let no_datelines = json!({ "kind": "dimension_order", "datelines": false });
            let classes = draw.pick(json!([null, "from_dateline", "balanced"]));
            let divided = json!({ "kind": "dimension_order", "classes": classes });
            (grid("torus"), json!([divided, no_datelines, "xy_yx", "minimal_adaptive"]))
        }
        2 => (
            grid("hyperx"),
            json!([
                { "kind": "any_order", "choice": choice }, eager("dal"), eager("skipping_dimensions"),
                "least_congested", "minimal_adaptive",
            ]),
        ),
        3 => (
            json!({
                "kind": "fat_tree", "radix": draw.pick(json!([4, 6])), "endpoints": draw.number(7, 16),
            }),
            json!([{ "kind": "common_ancestor", "choice": choice, "to_root": draw.chance(0.3) }]),
        ),
        4 => (
            json!({
                "kind": "dragonfly", "endpoints_per_switch": each, "switches_per_group": 3,
                "global_links_per_switch": 1, "groups": draw.number(2, 4),
            }),
            json!(["minimal", "valiant", eager("ugal"), eager("par")]),
        ),
        5 => (
            json!({
                "kind": "dragonfly_plus", "endpoints_per_leaf": each, "leaves_per_group": 2,
                "spines_per_group": 2, "global_links_per_spine": 2, "groups": draw.number(2, 4),
            }),
            json!([{ "kind": "up_across_down", "choice": choice }, eager("fpar")]),
        ),
        6 => {
            let plain = json!([
                { "kind": "butterfly", "arity": 2, "stages": 3 },
                { "kind": "slim_fly", "q": 3, "endpoints_per_switch": 1 },
                { "kind": "parking_lot", "switches": 4, "endpoints_per_switch": each },
                { "kind": "single_switch", "endpoints": 6 },
            ]);
            (draw.pick(plain), json!(["minimal"]))
        }
        _ => (graph(draw), json!([routing_for_any(draw)])),
    }
}

/// A ring with chords, some of them parallel, and endpoints anywhere.
fn graph(draw: &mut Draw) -> Value {
    let switches = draw.number(5, 10);
    let link = |nth: u32| {
        let step = if nth < switches { 1 } else { draw.number(1, switches - 1) };
        [nth % switches, (nth + step) % switches, draw.number(1, 4), draw.number(1, 4)]
    };
    let links: Vec<_> = (0..switches + 3).map(link).collect();
    let homes: Vec<_> = (0..12).map(|_| draw.number(0, switches - 1)).collect();
    json!({ "kind": "linked", "links": links, "homes": homes })
}

fn routing_for_any(draw: &mut Draw) -> Value {
    let choice = draw.pick(json!(CHOICES));
    let minimal = draw.pick(json!([
        { "kind": "up_down", "choice": choice },
        { "kind": "shortest_path", "choice": choice },
        { "kind": "shortest_path", "choice": choice, "metric": "latency" },
        { "kind": "shortest_path", "choice": choice, "deadlock_free": false },
    ]));
    draw.pick(json!([
        minimal, minimal,
        { "kind": "valiant", "over": minimal },
        { "kind": "ugal", "over": minimal, "threshold": "2 flits" },
    ]))
}

/// A switch whose buffers are as small as its switching allows, or a little more.
fn switch(draw: &mut Draw, vcs: &Value, is_cut_through: bool) -> Value {
    let kind = draw.pick(json!(["input_queued", "input_output_queued", "output_queued", "tiled"]));
    let mut buffer = |unit: &str| {
        let depth = u64::from(draw.number(1, 2));
        let size = |count: &Value| json!(format!("{} {unit}", depth * count.as_u64().unwrap()));
        Value::from_iter(vcs.as_object().unwrap().iter().map(|(kind, n)| (kind.clone(), size(n))))
    };
    let [flits, packets, output] = ["flits", "packets", "packets"].map(&mut buffer);
    let mut switch = match kind.as_str().unwrap() {
        "tiled" => json!({ "kind": kind, "speedup": draw.pick(json!([1, 1.5])) }),
        kind => with(&roomy_switch(kind, draw), json!({ "crossbar_cycles": 1 })),
    };
    let is_whole = is_cut_through || switch["store_and_forward"] == true || draw.chance(0.5);
    switch["input_buffer"] = if is_whole { packets } else { flits };
    if kind != "input_queued" {
        switch["output_buffer"] = output;
    }
    switch
}

fn overloading_job(draw: &mut Draw) -> Value {
    let pattern = draw.pick(json!([
        "uniform", "uniform", "random_permutation", "tornado", "incast",
        { "kind": "hotspot", "targets": 1, "share": 0.3 },
    ]));
    let message = draw.pick(json!(["1 packet", { "min": "1 flit", "max": "9 flits" }]));
    let job = draw.pick(json!([
        { "kind": "synthetic", "load": 1.0, "stop": "200 cycles" },
        { "kind": "request_reply", "load": 1.0, "stop": "200 cycles" },
        { "kind": "pulse", "messages": 40 },
        { "kind": "batch", "messages": 20, "reply": "2 flits", "outstanding": 8 },
    ]));
    with(&job, json!({ "pattern": pattern, "message": message }))
}

/// With the default switch and VCs.
pub fn network_and_job(draw: &mut Draw) -> Value {
    let (topology, own_routings) = topology(draw);
    let routing = if draw.chance(0.25) { routing_for_any(draw) } else { draw.pick(own_routings) };
    let switching = draw.pick(json!(["flit", "winner_take_all", "packet", "train"]));
    json!({
        "seed": draw.number(0, 1000),
        "network": {
            "topology": topology,
            "routing": routing,
            "vc_policy": draw.pick(json!(["fixed_order", "fixed_order", "by_phase"])),
            "switching": switching,
            "max_packet": draw.pick(json!(["1 flit", "3 flits", "4 flits"])),
            "links": { "latency": format!("{} cycles", draw.number(1, 3)) },
            "endpoint": { "acks": draw.chance(0.3) },
        },
        "jobs": { "main": overloading_job(draw) },
    })
}

fn combination(draw: &mut Draw) -> Value {
    let config = network_and_job(draw);
    let (mut vcs, spare) = (plan(&config).findings().vcs_needed, u64::from(draw.chance(0.3)));
    vcs.values_mut().for_each(|count| *count = json!(count.as_u64().unwrap() * (1 + spare)));
    let switch = switch(draw, &json!(vcs), config["network"]["switching"] == "packet");
    with(&config, json!({ "network": { "vcs": vcs, "switch": switch } }))
}

/// Every job here ends, so a completed run has delivered all that was made.
#[test]
fn what_check_calls_free_delivers_everything_and_what_deadlocks_is_not_free() {
    let (mut free, mut deadlocked) = (0, 0);
    for seed in 0..cases(280) {
        let config = combination(&mut Draw::new(seed));
        let analysis = plan(&config).analyse_routes().deadlock;
        let summary = run(&with(&config, json!({ "run.threads": 1 + seed % 2 })));
        match (analysis.verdict, summary.status) {
            (Verdict::Free, Status::Completed) => free += 1,
            (Verdict::NotFree, Status::Completed) => {}
            (Verdict::NotFree, Status::Deadlock) => {
                assert!(summary.deadlock.unwrap().cycle.len() > 1, "seed {seed}: {config}");
                deadlocked += 1;
            }
            (_, status) => panic!("seed {seed}: {status:?} after {analysis:?}\n{config}"),
        }
        let reference = run(&with(&config, json!({ "run.reference": true })));
        assert_eq!(reference.digest, summary.digest, "seed {seed}: {config}");
    }
    assert!(free > 210 && deadlocked > 2, "{free} were free, and {deadlocked} deadlocked");
}
