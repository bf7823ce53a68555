//! Routing on any graph, and links of their own rate.

use std::sync::Arc;

use flitwise::config::Time;
use flitwise::topology::{Cable, Topology, TopologyModel, Wiring};
use flitwise::{ConfigError, Status, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{assert_near, assert_refused, main_job, plan, run, with};

/// Links as their ends and the cycles that they take each way, and the switch of each endpoint.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Linked {
    links: Vec<[u32; 4]>,
    homes: Vec<u32>,
}

flitwise::register!(dyn TopologyModel, "linked", Linked);

impl TopologyModel for Linked {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let mut wiring = Wiring::default();
        let last = self.links.iter().map(|link| link[0].max(link[1])).max().unwrap_or(0);
        (0..=last).for_each(|switch| _ = wiring.add_switch(switch));
        for &[near, far, there, back] in &self.links {
            let latency = |cycles| format!("{cycles} cycles").parse::<Time>().ok();
            wiring.connect(
                [near, far],
                [there, back].map(|it| Cable { rate: None, latency: latency(it) }),
            )?;
        }
        for (endpoint, &home) in self.homes.iter().enumerate() {
            wiring.add_endpoint(endpoint, home, Cable::default())?;
        }
        wiring.finish()
    }
}

fn on(topology: Value, routing: Value) -> Value {
    json!({
        "network": { "topology": topology, "routing": routing, "max_packet": "4 flits" },
        "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
        "run": { "warmup": "500 ns", "measure": "3000 ns", "limit": "4000 ns" },
    })
}

fn torus(routing: Value) -> Value {
    on(json!({ "kind": "torus", "shape": [5, 5] }), routing)
}

/// Four leaves with four endpoints each, all linked to four roots, which have the lower numbers.
fn two_level_tree(routing: Value) -> Value {
    let links: Vec<_> = (0..16).map(|link| [link % 4, 4 + link / 4, 1, 1]).collect();
    let homes: Vec<_> = (0..16).map(|endpoint| 4 + endpoint / 4).collect();
    on(json!({ "kind": "linked", "links": links, "homes": homes }), routing)
}

fn lone_packet(config: &Value, source: u32, destination: u32) -> f64 {
    let job = json!({ "kind": "listed", "messages": [[0, source, destination, 1]] });
    main_job(&with(config, json!({ "jobs.main": job, "run": null })))
        .network_latency_ns
        .max
        .unwrap()
}

#[test]
fn paths_are_as_long_as_their_routing_says() {
    // The mean distance between two switches of this torus is 2.5 links.
    let passed = |routing| main_job(&torus(routing)).switches_passed;
    assert_near(passed(json!("shortest_path")), 3.5, 0.05);
    assert_near(passed(json!({ "kind": "shortest_path", "choice": "adaptive" })), 3.5, 0.05);
    assert_near(passed(json!("ugal")), 3.5, 0.05);
    assert_near(passed(json!("valiant")), 1.0 + 2.0 * 2.4, 0.08);
    assert!(passed(json!("up_down")).unwrap() > 3.6);
}

#[test]
fn layers_are_spent_only_where_paths_turn() {
    let vcs = |config: &Value| plan(config).findings().vcs["local"].as_u64().unwrap();
    assert_eq!(vcs(&two_level_tree(json!("shortest_path"))), 1);
    assert_eq!(vcs(&torus(json!("up_down"))), 1);
    assert_eq!(vcs(&torus(json!({ "kind": "shortest_path", "layers": 2 }))), 2);
    assert_refused(
        &torus(json!({ "kind": "shortest_path", "layers": 1 })),
        "network.routing.layers",
    );
}

#[test]
fn choosing_by_destination_loads_a_tree_evenly() {
    for routing in ["shortest_path", "up_down"] {
        let bounds = plan(&two_level_tree(json!(routing))).analyse_routes().throughput_bound;
        assert_eq!(bounds.unwrap()["main"].load, 1.0);
    }
}

#[test]
fn more_flows_use_more_paths() {
    // Each root's links are slower than the last one's, so a latency tells the root.
    let links: Vec<_> = (0..8).map(|link| [link % 4, 4 + link / 4, 1 + link % 4, 1]).collect();
    let messages: Vec<_> = (0..200).map(|nth| [100 * nth, 0, 1, 1]).collect();
    let spread = |routing: Value| {
        let config = on(json!({ "kind": "linked", "links": links, "homes": [4, 5] }), routing);
        let job = json!({ "kind": "listed", "messages": messages });
        let latency =
            main_job(&with(&config, json!({ "jobs.main": job, "run": null }))).network_latency_ns;
        latency.max.unwrap() - latency.min.unwrap()
    };
    assert_eq!(spread(json!({ "kind": "shortest_path", "choice": "flow_hash" })), 0.0);
    assert_eq!(spread(json!({ "kind": "shortest_path", "choice": "flow_hash", "flows": 64 })), 3.0);
    assert_eq!(spread(json!({ "kind": "shortest_path", "choice": "spray" })), 3.0);
}

#[test]
fn latency_goes_by_direction_and_can_be_the_metric() {
    let links = [[0, 1, 30, 3], [0, 2, 2, 2], [2, 1, 2, 2]];
    let config =
        on(json!({ "kind": "linked", "links": links, "homes": [0, 1] }), json!("shortest_path"));
    // Injection and both endpoint links take 3 cycles, and each switch 4.
    assert_eq!([lone_packet(&config, 0, 1), lone_packet(&config, 1, 0)], [41.0, 14.0]);
    let quickest = with(&config, json!({ "network.routing.metric": "latency" }));
    assert_eq!([lone_packet(&quickest, 0, 1), lone_packet(&quickest, 1, 0)], [19.0, 14.0]);
    assert_one_digest(&with(&config, json!({ "jobs.main.load": 1.0 })));
}

#[test]
fn a_flow_gets_the_rate_of_its_slowest_link() {
    let rate = json!({ "endpoint": "100 Gb/s", "local": "400 Gb/s" });
    let line = on(json!({ "kind": "mesh", "shape": [4] }), Value::Null);
    for switch in ["input_queued", "tiled"] {
        for (link, gbps) in [
            (json!([1, 2]), 50),
            (json!("2:1"), 80),
            (json!("endpoint 3"), 25),
            (json!("endpoint 0"), 40),
        ] {
            let overrides = json!([{ "link": link, "rate": format!("{gbps} Gb/s") }]);
            let job = json!({ "kind": "listed", "messages": [[0, 0, 3, 250_000]] });
            let changes = json!({ "network.links": { "rate": rate, "overrides": overrides }, "network.switch.kind": switch, "jobs.main": job, "run": null });
            let finish_ns = main_job(&with(&line, changes)).finish_time_ns.unwrap();
            assert_near(Some(2e6 / finish_ns), gbps.into(), 0.5);
        }
    }
}

#[test]
fn an_override_must_name_a_link_and_change_it() {
    let refused = |entry: Value, key: &str| {
        let config = with(&torus(Value::Null), json!({ "network.links.overrides": [entry] }));
        assert_refused(&config, &format!("network.links.overrides[0]{key}"));
    };
    for link in [json!([0, 2]), json!("25:0"), json!("3:5"), json!("3"), json!("endpoint x")] {
        refused(json!({ "link": link, "rate": "1 Gb/s" }), ".link");
    }
    refused(json!({ "link": "3:0" }), "");
    refused(json!({ "link": "3:0", "latency": "0 ns" }), ".latency");
}

#[test]
fn ugal_detours_where_minimal_paths_are_full() {
    let links: Vec<_> =
        (0..6).flat_map(|far| (0..far).map(move |near| [near, far, 1, 1])).collect();
    let homes: Vec<_> = (0..24).map(|endpoint| endpoint / 4).collect();
    let messages: Vec<_> = (0..24).map(|source| [0, source, (source + 4) % 24, 40_000]).collect();
    let finish_ns = |routing: &str| {
        let config =
            on(json!({ "kind": "linked", "links": links, "homes": homes }), json!(routing));
        let changes = json!({ "jobs.main": { "kind": "listed", "messages": messages }, "network.vcs": 4, "run": null });
        assert_eq!(plan(&config).analyse_routes().deadlock.verdict, Verdict::Free);
        let summary = run(&with(&config, changes));
        assert_eq!(summary.status, Status::Completed);
        summary.jobs["main"].finish_time_ns.unwrap()
    };
    assert!(finish_ns("ugal") < 0.6 * finish_ns("minimal"));
}

#[test]
fn destinations_are_dealt_evenly_over_parallel_cables_both_up_and_down() {
    // Four leaves of twelve hosts, each with some cables to each of two spines.
    for cables in [[6, 6], [3, 3], [4, 2], [6, 5]] {
        let spines = (4..).zip(cables).flat_map(|(spine, count)| vec![spine; count]);
        let links = spines.flat_map(|spine| (0..4).map(move |leaf| [leaf, spine, 1, 1]));
        let homes: Vec<_> = (0..48).map(|host| host / 12).collect();
        let config = json!({
            "network": { "topology": { "kind": "linked", "links": links.collect::<Vec<_>>(), "homes": homes } },
            "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
        });
        // A cable down carries what 36 hosts send to each of its destinations.
        let most = 12usize.div_ceil(cables[0] + cables[1]) as f64;
        let bound = plan(&config).analyse_routes().throughput_bound.unwrap()["main"].load;
        assert_near(Some(bound), (47.0 / 36.0 / most).min(1.0), 1e-9);
    }
}
