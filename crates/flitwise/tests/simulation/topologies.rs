//! The families of topologies and their routings.

use std::sync::Arc;

use flitwise::config::Chosen;
use flitwise::ids::Port;
use flitwise::topology::{Peer, Topology, TopologyModel, UNREACHED};
use flitwise::{Status, Summary};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{assert_near, assert_refused, main_job, plan, run, stashing, try_plan, with};

fn build(settings: &Value) -> Arc<dyn Topology> {
    let model: Chosen<dyn TopologyModel> = serde_json::from_value(settings.clone()).unwrap();
    model.build().unwrap_or_else(|error| panic!("{error}\n{settings}"))
}

fn of_kind(kind: &str, settings: Value) -> Value {
    with(&settings, json!({ "kind": kind }))
}

fn fat_tree(settings: Value) -> Value {
    of_kind("fat_tree", settings)
}

fn hyperx(shape: &[u32], endpoints: u32) -> Value {
    json!({ "kind": "hyperx", "shape": shape, "endpoints_per_switch": endpoints })
}

fn butterfly(arity: u32, stages: u32) -> Value {
    json!({ "kind": "butterfly", "arity": arity, "stages": stages })
}

/// Groups of two leaves with two endpoints each, and two spines.
fn dragonfly_plus(global_links: u32, groups: u32) -> Value {
    json!({
        "kind": "dragonfly_plus", "endpoints_per_leaf": 2, "leaves_per_group": 2,
        "spines_per_group": 2, "global_links_per_spine": global_links, "groups": groups,
    })
}

fn loaded(topology: &Value, routing: &Value, pattern: Value, load: f64) -> Value {
    json!({
        "network": {
            "topology": topology,
            "routing": routing,
            "max_packet": "4 flits",
            "links": { "latency": "2 cycles" },
            "switch": { "kind": "tiled", "speedup": 2 },
        },
        "jobs": { "main": { "kind": "synthetic", "pattern": pattern, "load": load } },
        "run": { "warmup": "3000 cycles", "measure": "3000 cycles" },
    })
}

fn uniform(topology: &Value, load: f64) -> Value {
    loaded(topology, &Value::Null, json!("uniform"), load)
}

/// Checks that both ends of every link agree, and counts those between switches.
fn links(topology: &dyn Topology) -> u32 {
    let (mut ends, mut endpoints) = (0, 0);
    for switch in 0..topology.switches() {
        for (port, peer) in (0..).map(Port).zip(topology.peers(switch)) {
            match peer {
                Peer::Unwired => {}
                Peer::Endpoint(endpoint) => {
                    assert_eq!(topology.attachment(endpoint), (switch, port));
                    endpoints += 1;
                }
                Peer::Switch { switch: far, port: far_port, kind } => {
                    assert_eq!(topology.peer(far, far_port), Peer::Switch { switch, port, kind });
                    ends += 1;
                }
            }
        }
    }
    assert_eq!(endpoints, topology.endpoints());
    ends / 2
}

#[test]
fn wirings_have_the_counts_of_their_formulas_and_the_diameter_of_a_search() {
    // Endpoints, switches, radix, links and diameter.
    let cases = [
        (json!({ "kind": "mesh", "shape": [4, 3] }), [12, 12, 5, 17, 5]),
        (json!({ "kind": "torus", "shape": [4, 3] }), [12, 12, 5, 24, 3]),
        (json!({ "kind": "torus", "shape": [2, 1, 2] }), [4, 4, 7, 8, 2]),
        (
            json!({ "kind": "mesh", "shape": [4, 3], "endpoints_per_switch": [2, 3] }),
            [72, 12, 10, 17, 5],
        ),
        (
            json!({ "kind": "torus", "shape": [4, 3], "parallel_links": [3, 2] }),
            [12, 12, 11, 60, 3],
        ),
        (hyperx(&[2, 2, 2, 2], 1), [16, 16, 5, 32, 4]),
        (with(&hyperx(&[4, 1, 3], 2), json!({ "parallel_links": [1, 5, 2] })), [24, 12, 9, 42, 2]),
        (fat_tree(json!({ "radix": 4 })), [8, 6, 4, 8, 2]),
        (fat_tree(json!({ "radix": 8, "levels": 3 })), [128, 80, 8, 256, 4]),
        (fat_tree(json!({ "radix": 8, "endpoints": 33 })), [33, 29, 8, 84, 4]),
        (fat_tree(json!({ "radix": 8, "endpoints": 5 })), [5, 1, 8, 0, 0]),
        (fat_tree(json!({ "down": [4, 4, 4], "up": 4 })), [64, 48, 8, 128, 4]),
        (fat_tree(json!({ "down": [4, 4, 4], "up": 1, "radix": 6 })), [64, 21, 6, 20, 4]),
        (
            fat_tree(json!({ "down": [4, 4, 8], "up": [2, 4], "parallel_links": [1, 2] })),
            [64, 28, 8, 64, 4],
        ),
        (fat_tree(json!({ "down": vec![2; 9], "up": 1 })), [512, 511, 3, 510, 16]),
        (fat_tree(json!({ "radix": 8, "rails": 4, "endpoints": 20 })), [20, 12, 8, 32, 2]),
        (json!({ "kind": "single_switch", "endpoints": 7 }), [7, 1, 7, 0, 0]),
        (
            json!({ "kind": "parking_lot", "switches": 5, "endpoints_per_switch": 2 }),
            [11, 5, 4, 4, 4],
        ),
        (dragonfly_plus(2, 5), [20, 20, 4, 30, 3]),
        (dragonfly_plus(4, 3), [12, 12, 6, 24, 3]),
        (json!({ "kind": "slim_fly", "q": 5 }), [200, 50, 11, 175, 2]),
    ];
    let slim_flies = [(3, 5), (4, 6), (7, 11), (8, 12), (9, 13), (11, 17)].map(|(q, links)| {
        let settings = json!({ "kind": "slim_fly", "q": q, "endpoints_per_switch": 1 });
        (settings, [2 * q * q, 2 * q * q, links + 1, q * q * links, 2])
    });
    for (settings, expected) in cases.into_iter().chain(slim_flies) {
        let topology = build(&settings);
        let far = topology.farthest_pair();
        let found = [
            topology.endpoints(),
            topology.switches(),
            topology.radix(),
            links(&*topology),
            far.hops,
        ];
        assert_eq!(found, expected, "{settings}");

        let edges = topology.edge_switches();
        let reach = |&(from, _): &(u32, u32)| {
            let distances = topology.distances([from]);
            assert!(!distances.contains(&UNREACHED), "{settings}");
            edges.iter().map(|&(to, _)| distances[to as usize]).max()
        };
        assert_eq!(edges.iter().filter_map(reach).max(), Some(far.hops), "{settings}");
        let [from, to] = [far.source, far.destination].map(|end| topology.attachment(end).0);
        assert_eq!(topology.distances([from])[to as usize], far.hops, "{settings}");
    }
}

#[test]
fn millions_of_endpoints_need_no_tables() {
    let sizes = [
        (fat_tree(json!({ "radix": 256, "levels": 3 })), 1 << 22),
        (hyperx(&[64, 64, 64], 64), 1 << 24),
        (butterfly(16, 6), 1 << 24),
        (json!({ "kind": "slim_fly", "q": 128 }), 3 << 20),
    ];
    for (settings, endpoints) in sizes {
        let topology = build(&settings);
        let (switch, port) = topology.attachment(endpoints - 1);
        assert_eq!(topology.endpoints(), endpoints);
        assert_eq!(topology.peer(switch, port), Peer::Endpoint(endpoints - 1));
    }
}

/// With the fewest VCs, and on both kinds of switch.
fn assert_drains_with_one_digest(topology: &Value, routing: &Value) {
    for (switch, switching) in [("input_queued", "flit"), ("tiled", "train")] {
        let overrides = json!({
            "network.switch": { "kind": switch, "speedup": 1 },
            "network.switching": switching,
            "run": { "warmup": "0 ns", "measure": "400 cycles", "limit": "1200 cycles" },
        });
        let config = with(&loaded(topology, routing, json!("uniform"), 1.0), overrides);
        let summary = run(&config);
        assert!(matches!(summary.status, Status::Completed | Status::Saturated), "{config}");
        assert!(summary.jobs["main"].accepted > Some(0.05), "{config}");
        let reference = with(&config, json!({ "run.reference": true }));
        assert_eq!(run(&reference).digest, summary.digest, "{config}");
    }
}

fn assert_all_drain(topologies: &[Value], routings: Value) {
    for topology in topologies {
        for routing in routings.as_array().unwrap() {
            assert_drains_with_one_digest(topology, routing);
        }
    }
}

#[test]
fn routings_by_coordinates_deliver_under_overload() {
    let meshes = [
        json!({ "kind": "mesh", "shape": [3, 3, 2] }),
        json!({ "kind": "mesh", "shape": [4, 4], "endpoints_per_switch": [2, 1], "express_latency": "3 cycles" }),
    ];
    let torus = json!({ "kind": "torus", "shape": [6, 3], "parallel_links": [1, 2], "endpoints_per_switch": 2 });
    let others =
        [torus.clone(), with(&hyperx(&[3, 4], 2), json!({ "latency_per_step": "2 cycles" }))];
    let shared = json!([
        "dimension_order",
        { "kind": "dimension_order", "classes": "coordinate", "choice": "adaptive" },
        "xy_yx",
        { "kind": "xy_yx", "adaptive": true },
        "minimal_adaptive",
        { "kind": "minimal_adaptive", "dimensions": 1, "stay_on_escape": true },
    ]);
    assert_all_drain(&[meshes.clone(), others].concat(), shared);
    assert_all_drain(&meshes, json!(["romm", "planar_adaptive"]));
    let classes =
        ["balanced", "destination"].map(|it| json!({ "kind": "dimension_order", "classes": it }));
    assert_all_drain(&[torus], json!(classes));
}

#[test]
fn routings_of_the_hyperx_deliver_under_overload() {
    let routings = json!([
        "any_order",
        { "kind": "any_order", "choice": "spray" },
        { "kind": "dal", "threshold": "0 flits" },
        { "kind": "dal", "threshold": "0 flits", "in_order": true },
        { "kind": "dal", "threshold": "0 flits", "detours": 1 },
        { "kind": "skipping_dimensions", "threshold": "0 flits" },
        { "kind": "skipping_dimensions", "threshold": "0 flits", "rounds": 3, "allow_detours": true },
        "least_congested",
        { "kind": "least_congested", "in_order": false },
    ]);
    assert_all_drain(
        &[with(&hyperx(&[3, 2, 3], 3), json!({ "parallel_links": [1, 2, 1] }))],
        routings,
    );
}

#[test]
fn routings_of_the_other_families_deliver_under_overload() {
    let trees = [
        fat_tree(json!({ "down": [3, 4, 6], "up": [4, 2], "parallel_links": 2, "endpoints": 16 })),
        json!({ "kind": "single_switch", "endpoints": 5 }),
    ];
    let climbs = [
        json!({}),
        json!({ "choice": "flow_hash", "flows": 3 }),
        json!({ "choice": "spray", "to_root": true }),
        json!({ "choice": "adaptive" }),
        json!({ "choice": "adaptive", "samples": 2 }),
    ];
    assert_all_drain(&trees, json!(climbs.map(|it| of_kind("common_ancestor", it))));
    assert_all_drain(
        &[dragonfly_plus(2, 5), dragonfly_plus(3, 4), dragonfly_plus(1, 2)],
        json!([null, { "kind": "up_across_down", "choice": "adaptive" }, { "kind": "fpar", "threshold": "2 flits" }]),
    );
    let rest = [
        butterfly(4, 1),
        butterfly(3, 2),
        butterfly(2, 4),
        json!({ "kind": "parking_lot", "switches": 4 }),
        json!({ "kind": "slim_fly", "q": 3, "endpoints_per_switch": 2 }),
    ];
    assert_all_drain(&rest, json!([null]));
}

#[test]
fn a_link_from_a_switch_to_itself_is_the_same_on_any_threads() {
    let window =
        json!({ "run": { "warmup": "0 ns", "measure": "300 cycles", "limit": "900 cycles" } });
    assert_one_digest(&with(&uniform(&butterfly(3, 2), 0.9), window));
}

#[test]
fn minimal_routings_pass_as_many_switches_as_a_shortest_path() {
    let cases = [
        (
            json!({ "kind": "mesh", "shape": [4, 3, 2] }),
            json!(["xy_yx", "romm", "planar_adaptive", "minimal_adaptive"]),
        ),
        (
            json!({ "kind": "torus", "shape": [4, 5], "endpoints_per_switch": 2 }),
            json!([null, "xy_yx", "minimal_adaptive"]),
        ),
        (hyperx(&[3, 4], 2), json!([null, "any_order", "dal", "skipping_dimensions"])),
        (fat_tree(json!({ "radix": 4, "levels": 3, "endpoints": 13 })), json!([null])),
        (dragonfly_plus(2, 5), json!([null, "fpar"])),
    ];
    for (settings, routings) in cases {
        let topology = build(&settings);
        let (count, switch_of) = (topology.endpoints(), |endpoint| topology.attachment(endpoint).0);
        let mut sum = 0;
        let mut messages = Vec::new();
        for source in 0..count {
            let distances = topology.distances([switch_of(source)]);
            for destination in (0..count).filter(|&it| it != source) {
                sum += 1 + distances[switch_of(destination) as usize];
                messages.push(json!([100 * messages.len(), source, destination, 1]));
            }
        }
        let mean = f64::from(sum) / messages.len() as f64;
        for routing in routings.as_array().unwrap() {
            let network = json!({ "topology": settings, "routing": routing });
            let jobs = json!({ "main": { "kind": "listed", "messages": messages } });
            assert_near(
                main_job(&json!({ "network": network, "jobs": jobs })).switches_passed,
                mean,
                1e-9,
            );
        }
    }
}

#[test]
fn every_packet_crosses_all_stages_of_a_butterfly_and_all_levels_on_its_way_over_the_root() {
    for stages in 1..=4 {
        let config = uniform(&butterfly(2, stages), 0.1);
        assert_eq!(links(&*build(&butterfly(2, stages))), (stages - 1) << stages);
        assert_eq!(main_job(&config).switches_passed, Some(stages.into()));
    }
    let tree = fat_tree(json!({ "down": [2, 2, 2], "up": 2 }));
    let routing = json!({ "kind": "common_ancestor", "to_root": true });
    assert_eq!(
        main_job(&loaded(&tree, &routing, json!("uniform"), 0.1)).switches_passed,
        Some(5.0)
    );
}

#[test]
fn links_take_the_time_of_their_span() {
    let lone = |topology: Value, destination: u32| {
        let job = json!({ "kind": "listed", "messages": [[0, 0, destination, 1]] });
        let network = json!({ "topology": topology, "links": { "latency": "10 ns" } });
        let job = main_job(&json!({ "network": network, "jobs": { "main": job } }));
        (job.network_latency_ns.max.unwrap(), job.switches_passed.unwrap())
    };
    let spans = with(&hyperx(&[4, 4], 1), json!({ "latency_per_step": ["10 ns", "30 ns"] }));
    let neighbour = lone(spans.clone(), 1).0;
    assert_near(Some(lone(spans.clone(), 3).0 - neighbour), 20.0, 1e-6);
    assert_near(Some(lone(spans, 8).0 - neighbour), 50.0, 1e-6);

    let express = json!({ "kind": "mesh", "shape": [8, 8], "express_latency": "50 ns" });
    assert_eq!(links(&*build(&express)), 112 + 16);
    let (ns, switches) = lone(express.clone(), 4);
    assert_near(Some(ns - neighbour), 40.0, 1e-6);
    assert_eq!([switches, lone(express.clone(), 3).1, lone(express, 63).1], [2.0, 4.0, 9.0]);
}

fn accepted_between_groups(topology: &Value, routing: Value, load: f64) -> Option<f64> {
    main_job(&loaded(topology, &routing, json!("next_group"), load)).accepted
}

#[test]
fn throughput_between_groups_is_that_of_the_links_that_a_routing_uses() {
    // Four endpoints share one link, or two. Detours add two paths of two links each.
    let row = hyperx(&[4], 4);
    assert_near(accepted_between_groups(&row, Value::Null, 0.8), 0.25, 0.01);
    let doubled = with(&row, json!({ "parallel_links": 2 }));
    assert_near(accepted_between_groups(&doubled, Value::Null, 0.8), 0.5, 0.02);
    for routing in
        [json!("dal"), json!({ "kind": "dal", "in_order": true }), json!("least_congested")]
    {
        assert_near(accepted_between_groups(&row, routing, 0.4), 0.4, 0.02);
    }
    assert_near(accepted_between_groups(&dragonfly_plus(2, 5), Value::Null, 0.8), 0.25, 0.01);
    assert_near(accepted_between_groups(&dragonfly_plus(2, 5), json!("fpar"), 0.4), 0.4, 0.02);
}

#[test]
fn a_tapered_tree_has_one_root_and_carries_a_third_between_its_leaves() {
    let short = fat_tree(json!({ "radix": 48, "taper": 3, "endpoints": 108 }));
    let long = fat_tree(json!({ "down": [36, 36], "up": 12, "parallel_links": 12 }));
    for settings in [&short, &long] {
        let tree = build(settings);
        assert_eq!((tree.endpoints(), tree.switches(), tree.radix()), (108, 4, 48));
        let facts = [("switches by level", "3, 1"), ("taper", "3:1"), ("parallel links", "12")];
        assert_eq!(tree.facts(), facts.map(|(label, value)| (label, value.to_owned())));
    }
    let adaptive = json!({ "kind": "common_ancestor", "choice": "adaptive" });
    assert_near(accepted_between_groups(&short, adaptive, 0.5), 1.0 / 3.0, 0.01);
}

#[test]
fn trees_with_a_partly_filled_leaf_carry_their_load() {
    for endpoints in [7, 17] {
        let tree = fat_tree(json!({ "radix": 6, "endpoints": endpoints }));
        let summary = run(&uniform(&tree, 0.4));
        assert_eq!((summary.status, summary.network.endpoints), (Status::Completed, endpoints));
        assert!(summary.jobs["main"].fairness.accepted.min > Some(0.3));
    }
}

#[test]
fn flows_collide_on_their_way_up_unless_they_are_many_or_dealt_out_by_destination() {
    let finish = |routing: Value| {
        let pairs =
            (0..32).flat_map(|source| vec![json!([0, source, (source + 8) % 32, 640]); 100]);
        let job = json!({ "kind": "listed", "messages": pairs.collect::<Vec<_>>() });
        let network = json!({
            "topology": fat_tree(json!({ "down": [8, 4], "up": 8 })),
            "routing": of_kind("common_ancestor", routing),
            "switch": { "kind": "tiled", "speedup": 2 },
        });
        main_job(&json!({ "network": network, "jobs": { "main": job } })).finish_time_ns.unwrap()
    };
    let unhindered = finish(json!({ "choice": "destination" }));
    let [one, many] = [1, 64].map(|flows| finish(json!({ "choice": "flow_hash", "flows": flows })));
    assert!(one > 1.8 * unhindered && many < 0.75 * one, "{unhindered} {one} {many}");
    assert!(finish(json!({ "choice": "adaptive" })) < 1.1 * unhindered);
}

#[test]
fn the_nics_of_one_rail_share_a_leaf() {
    let tree = fat_tree(json!({ "radix": 8, "rails": 4 }));
    let leaves = [0, 1, 4, 15, 16, 31].map(|endpoint| build(&tree).attachment(endpoint).0);
    assert_eq!(leaves, [0, 1, 0, 3, 4, 7]);
    let overrides = json!({ "network.node.endpoints": 4, "network.topology.endpoints": 16 });
    let summary = run(&with(&uniform(&tree, 0.3), overrides));
    assert_eq!(summary.jobs["main"].switches_passed, Some(1.0));
    let divides = |summary: Summary| summary.warnings.concat().contains("different nodes");
    assert!(!divides(summary) && divides(run(&uniform(&tree, 0.1))));
}

#[test]
fn the_leaves_of_a_fat_tree_stash_what_errors_destroy() {
    let mut config = stashing::paper();
    config["network"]["topology"] = fat_tree(json!({ "radix": 8, "endpoints": 18 }));
    config["network"]["routing"] = Value::Null;
    config["network"]["links"]["latency"] = json!({ "endpoint": "5 ns", "level1": "40 ns" });
    config["network"]["switch"]["stash"]["share"] = json!({ "endpoint": 0.875, "level1": 0.5 });
    let overrides = json!({ "network.switch.rows": 2, "network.errors.link_corruption": 0.01, "jobs.main.load": 0.4 });
    let config = with(&config, overrides);
    assert!(plan(&config).findings().stash_bytes_per_switch > 0);
    let job = main_job(&config);
    assert!(job.retransmissions > 0);
    assert_near(job.accepted, 0.4, 0.03);
}

#[test]
fn a_routing_for_another_family_is_refused_with_those_that_fit() {
    let topologies = [
        json!({ "kind": "mesh", "shape": [2, 2] }),
        json!({ "kind": "torus", "shape": [3] }),
        hyperx(&[3], 1),
        dragonfly_plus(1, 3),
        json!({ "kind": "slim_fly", "q": 3 }),
        json!({ "kind": "parking_lot", "switches": 2 }),
        fat_tree(json!({ "radix": 4 })),
    ];
    for topology in topologies {
        let routed = |kind: &str| try_plan(&loaded(&topology, &json!(kind), json!("uniform"), 0.1));
        let error = routed("destination_tag").err().unwrap();
        assert_eq!(error.key, "network.routing");
        for kind in error.fix.split_once(": ").unwrap().1.split(", ") {
            assert!(routed(kind).is_ok(), "{kind} on {topology}");
        }
    }
}

#[test]
fn bad_shapes_are_refused_by_key() {
    let cases = [
        (fat_tree(json!({})), ".radix"),
        (fat_tree(json!({ "down": [] })), ".down"),
        (fat_tree(json!({ "down": [4, 4] })), ".up"),
        (fat_tree(json!({ "down": [4, 4], "up": 0 })), ".up"),
        (fat_tree(json!({ "down": [4, 4], "up": 4, "radix": 6 })), ".radix"),
        (fat_tree(json!({ "down": [4, 4], "up": 4, "levels": 2 })), ".levels"),
        (fat_tree(json!({ "down": [4, 4], "up": 4, "parallel_links": 3 })), ".parallel_links"),
        (fat_tree(json!({ "radix": 8, "taper": 2 })), ".taper"),
        (fat_tree(json!({ "radix": 8, "taper": -1 })), ".taper"),
        (fat_tree(json!({ "radix": 8, "levels": 2, "endpoints": 33 })), ".endpoints"),
        (fat_tree(json!({ "radix": 8, "endpoints": 0 })), ".endpoints"),
        (fat_tree(json!({ "radix": 8, "rails": 4, "endpoints": 18 })), ".endpoints"),
        (fat_tree(json!({ "radix": 4, "rails": 8 })), ".rails"),
        (fat_tree(json!({ "radix": 512, "levels": 24 })), ""),
        (fat_tree(json!({ "radix": 512, "levels": 24, "endpoints": 2 })), ""),
        (hyperx(&[4096, 4096], 1), ""),
        (hyperx(&[2; 25], 1), ".shape"),
        (with(&hyperx(&[4, 4], 1), json!({ "parallel_links": [1, 2, 3] })), ".parallel_links"),
        (with(&hyperx(&[128, 128], 1), json!({ "latency_per_step": "1 ns" })), ".latency_per_step"),
        (
            json!({ "kind": "mesh", "shape": [4, 4], "endpoints_per_switch": 0 }),
            ".endpoints_per_switch",
        ),
        (json!({ "kind": "mesh", "shape": [5, 4], "express_latency": "1 ns" }), ".express_latency"),
        (butterfly(170, 24), ""),
        (butterfly(1, 2), ".arity"),
        (dragonfly_plus(1, 4), ".groups"),
        (json!({ "kind": "slim_fly", "q": 6 }), ".q"),
        (json!({ "kind": "slim_fly", "q": 512 }), ""),
    ];
    for (topology, key) in cases {
        assert_refused(&uniform(&topology, 0.1), &format!("network.topology{key}"));
    }
}
