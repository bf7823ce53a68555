//! What `check` finds by walking the routing, against formulas and against runs.

use std::collections::BTreeSet;

use flitwise::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain};
use flitwise::topology::{Dragonfly, Topology};
use flitwise::{ConfigError, DeadlockAnalysis, Status, Verdict};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{assert_near, plan, run, with};

fn overloaded(topology: Value, routing: Value) -> Value {
    json!({
        "network": { "topology": topology, "routing": routing, "max_packet": "4 flits" },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0 } },
    })
}

fn dragonfly(routing: &str) -> Value {
    let topology = json!({ "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 });
    overloaded(topology, json!(routing))
}

fn analysis(config: &Value) -> DeadlockAnalysis {
    plan(config).analyse_routes().deadlock
}

fn bound(config: &Value) -> Option<f64> {
    Some(plan(config).analyse_routes().throughput_bound?["main"].load)
}

#[track_caller]
fn assert_caught_twice(config: &Value) {
    let found = analysis(config);
    assert!(found.verdict == Verdict::NotFree && found.cycle.len() > 1, "{found:?}");
    let summary = run(config);
    assert_eq!(summary.status, Status::Deadlock);
    assert!(summary.deadlock.unwrap().cycle.len() > 1);
}

#[test]
fn a_ring_is_free_only_with_datelines() {
    let ring = overloaded(json!({ "kind": "torus", "shape": [12] }), json!("dimension_order"));
    let ring = with(&ring, json!({ "network.switch.input_buffer": "4 flits" }));
    assert_eq!(analysis(&ring).verdict, Verdict::Free);
    let unsafe_ring = with(&ring, json!({ "network.routing.datelines": false }));
    assert_caught_twice(&unsafe_ring);
    let around: BTreeSet<_> =
        (0..12).map(|it| format!("switch {it}, local port 1, VC 0")).collect();
    assert_eq!(BTreeSet::from_iter(analysis(&unsafe_ring).cycle), around);
}

#[test]
fn shortest_paths_without_layers_deadlock_on_a_mesh() {
    let routing = json!({ "kind": "shortest_path", "choice": "spray", "deadlock_free": false });
    let mesh = overloaded(json!({ "kind": "mesh", "shape": [4, 4] }), routing);
    assert_caught_twice(&with(&mesh, json!({ "network.switch.input_buffer": "2 flits" })));
}

/// Valiant's detours inside one group of a dragonfly, where only a global hop would change the VC.
#[derive(Deserialize, Serialize, JsonSchema)]
struct LocalDetours {}

flitwise::register!(dyn RoutingModel, "local_detours", LocalDetours);

struct OneGroup(Dragonfly);

impl RoutingModel for LocalDetours {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(Box::new(OneGroup(terrain.expect::<Dragonfly>("dragonfly")?.clone())))
    }
}

impl Routing for OneGroup {
    fn reference_path(&self) -> &[Step] {
        const { &[Step::new(Dragonfly::LOCAL, 0)] }
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (here, (goal, exit)) = (query.switch, self.0.attachment(query.destination));
        let members = self.0.members();
        let next = match query.last_step {
            _ if here == goal => return candidates.push(Candidate::eject(exit)),
            None => (here + 1 + query.random(members - 1)) % members,
            Some(_) => goal,
        };
        candidates.push(Candidate::along(self.0.local_port(here, next), 0, Dragonfly::LOCAL));
    }
}

#[test]
fn detours_inside_a_group_need_a_vc_of_their_own() {
    let group = json!({ "network.topology.groups": 1, "network.switch.input_buffer": "4 flits" });
    assert_caught_twice(&with(&dragonfly("local_detours"), group.clone()));
    assert_eq!(run(&with(&dragonfly("valiant"), group)).status, Status::Saturated);
}

#[test]
fn a_load_beyond_the_bound_is_warned_of_once_and_before_the_run() {
    let warnings = |side: u32, load: f64| {
        let torus = overloaded(json!({ "kind": "torus", "shape": [side, side] }), Value::Null);
        let plan = plan(&with(&torus, json!({ "jobs.main.load": load })));
        let count = |all: Vec<String>| all.iter().filter(|it| it.contains("can carry")).count();
        [count(plan.findings().warnings), count(plan.check().findings.warnings)]
    };
    assert_eq!(warnings(10, 1.0), [1, 1]);
    assert_eq!(warnings(10, 0.79), [0, 0]);
    // Only `check` takes the time for a larger one.
    assert_eq!(warnings(20, 0.5), [0, 1]);
}

#[test]
fn a_shared_buffer_that_reserves_nothing_undoes_the_vcs() {
    let switch = json!({ "kind": "tiled", "input_buffer": "8 flits", "output_buffer": "8 flits", "row_buffer": "1 packet", "column_buffer": "1 packet" });
    let config = with(&dragonfly("valiant"), json!({ "network.switch": switch }));
    assert_eq!(analysis(&config).verdict, Verdict::Free);
    assert_caught_twice(&with(&config, json!({ "network.switch.reserved": "0 flits" })));
}

#[test]
fn every_routing_of_the_dragonfly_is_free_under_both_policies() {
    for routing in ["minimal", "valiant", "ugal", "par", "shortest_path", "up_down"] {
        for policy in ["fixed_order", "by_phase"] {
            let found =
                analysis(&with(&dragonfly(routing), json!({ "network.vc_policy": policy })));
            assert_eq!(found.verdict, Verdict::Free, "{routing}, {policy}: {found:?}");
        }
    }
}

#[test]
fn a_large_network_is_left_undecided() {
    let mesh = overloaded(json!({ "kind": "mesh", "shape": [200, 200] }), json!("valiant"));
    let found = plan(&with(&mesh, json!({ "jobs.main.placement.ranks": 2, "jobs.main.load": 0 })))
        .analyse_routes();
    assert_eq!(
        (found.deadlock.verdict, found.throughput_bound.is_some()),
        (Verdict::TooLarge, false)
    );
}

#[test]
fn bounds_are_those_of_the_bisection() {
    let uniform = json!({ "jobs.main.pattern": { "kind": "uniform", "include_self": true } });
    let grid = |kind: &str, side: u32, routing: Value| {
        bound(&with(
            &overloaded(json!({ "kind": kind, "shape": [side, side] }), routing),
            uniform.clone(),
        ))
    };
    assert_eq!(grid("mesh", 8, json!("dimension_order")), Some(0.5));
    assert_eq!(grid("torus", 10, json!("dimension_order")), Some(0.8));
    assert_near(grid("mesh", 8, json!({ "kind": "valiant", "always": true })), 0.25, 1e-9);
    assert_eq!(grid("mesh", 8, json!("ugal")), None);
}

#[test]
fn a_sampled_bound_is_that_of_the_one_global_link() {
    let config = with(&dragonfly("minimal"), json!({ "jobs.main.pattern": "next_group" }));
    assert_near(bound(&config), 1.0 / 8.0, 1e-9);
    assert_near(
        run(&with(&config, json!({ "network.vcs": 4 }))).jobs["main"].accepted,
        1.0 / 8.0,
        0.005,
    );
    let slower = json!({ "network.links.rate": { "default": "100 Gb/s", "global": "50 Gb/s" } });
    assert_near(bound(&with(&config, slower)), 1.0 / 16.0, 1e-9);
}
