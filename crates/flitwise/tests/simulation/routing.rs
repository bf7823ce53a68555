//! What each routing achieves, and the routing seam as used from outside the crate.

use flitwise::routing::{Candidate, Hops, Query, Routing, RoutingModel, Step, Terrain};
use flitwise::topology::{Grid, Topology};
use flitwise::{ConfigError, Monitor};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{assert_near, main_job, plan, with};

/// Nine groups of eight endpoints.
fn dragonfly(switch: &str, routing: &str, pattern: &str, load: f64) -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 },
            "routing": routing,
            "links": { "latency": { "endpoint": "1 ns", "local": "10 ns", "global": "100 ns" } },
            "switch": { "kind": switch, "speedup": 1.5 },
        },
        "jobs": { "main": { "kind": "synthetic", "pattern": pattern, "load": load } },
        "run": { "warmup": "10 us", "measure": "20 us" },
    })
}

#[test]
fn only_detours_get_past_one_global_link() {
    for switch in ["input_queued", "tiled"] {
        let accepted = |routing| main_job(&dragonfly(switch, routing, "next_group", 0.25)).accepted;
        assert_near(accepted("minimal"), 1.0 / 8.0, 0.004);
        ["valiant", "ugal", "par"]
            .into_iter()
            .for_each(|routing| assert_near(accepted(routing), 0.25, 0.01));
    }
}

#[test]
fn adaptive_routings_stay_minimal_under_light_even_traffic() {
    // Of 71 destinations one is on the same switch and 6 are in the group. The rest take a global
    // link, and a local link at each end three times in four.
    let minimal = (1.0 + 6.0 * 2.0 + 64.0 * 3.5) / 71.0;
    for switch in ["input_queued", "tiled"] {
        let switches =
            |routing| main_job(&dragonfly(switch, routing, "uniform", 0.1)).switches_passed;
        ["minimal", "ugal", "par"]
            .into_iter()
            .for_each(|routing| assert_near(switches(routing), minimal, 0.03));
        assert!(switches("valiant") > Some(5.0));
    }
}

/// Minimal adaptive routing on a mesh, with dimension order on a VC of its own as the escape.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Adaptive {
    #[serde(default)]
    faulty: bool,
    /// Added to each step.
    #[serde(default)]
    stray: u8,
}

flitwise::register!(dyn RoutingModel, "adaptive", Adaptive);

struct AdaptiveMesh(Grid, bool, u8);

impl RoutingModel for Adaptive {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(Box::new(AdaptiveMesh(terrain.expect::<Grid>("mesh")?.clone(), self.faulty, self.stray)))
    }
}

impl Routing for AdaptiveMesh {
    fn reference_path(&self) -> &[Step] {
        const { &[Step::new(Grid::LOCAL, 0), Step::new(Grid::LOCAL, 1)] }
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let side = self.0.sides()[0];
        let ((y, x), (to_y, to_x)) = (side.split(query.switch), side.split(query.destination));
        let ways =
            [(0, x, to_x), (1, y, to_y)].into_iter().filter(|(_, here, there)| here != there);
        for (order, (dimension, here, there)) in ways.enumerate() {
            let hop = |step| {
                Candidate::hop(
                    Grid::port(dimension, (there > here) != self.1),
                    step + self.2,
                    Hops::of(&[Grid::LOCAL]),
                )
            };
            candidates.push(Candidate { weight: query.queue(&hop(0)), needs_room: true, ..hop(0) });
            if order == 0 {
                candidates.push(Candidate { weight: u32::MAX, ..hop(1) });
            }
        }
        if candidates.is_empty() {
            candidates.push(Candidate::eject(self.0.attachment(query.destination).1));
        }
    }

    fn is_adaptive(&self) -> bool {
        true
    }
}

fn mesh(switch: &str, routing: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "mesh", "shape": [5, 5] },
            "routing": routing,
            "max_packet": "4 flits",
            "switching": "packet",
            "switch": { "kind": switch, "input_buffer": "4 packets" },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 1.0 } },
        "run": { "warmup": "0 ns", "measure": "2 us" },
    })
}

#[test]
fn a_hop_that_needs_room_falls_back_on_its_escape() {
    for switch in ["input_queued", "tiled"] {
        assert_one_digest(&mesh(switch, json!("adaptive")));
    }
}

#[test]
fn a_routing_that_picks_an_unwired_port_or_undeclared_vcs_is_named_with_the_packet_and_time() {
    for (routing, fault) in [
        (json!({ "kind": "adaptive", "faulty": true }), "which is unwired"),
        (json!({ "kind": "adaptive", "stray": 7 }), "step 8, which its reference path does not"),
    ] {
        let config = with(&mesh("input_queued", routing), json!({ "run.threads": 2 }));
        let message = plan(&config).run(&Monitor::default()).unwrap_err().to_string();
        let parts = ["switch ", " ns: the routing `adaptive` sent the packet from ", fault];
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
}
