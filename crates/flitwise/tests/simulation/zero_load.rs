//! A lone packet takes exactly the time that `check` prints.

use serde_json::{Value, json};

use crate::networks::Draw;
use crate::stashing::paper;
use crate::{main_job, plan, with};

/// The latencies that `check` prints, after comparing each with a simulation and with its terms.
pub fn checked_latencies(network: &Value) -> Vec<f64> {
    let lone = |source, destination, bytes| {
        let job = json!({ "kind": "listed", "messages": [[0, source, destination, bytes]] });
        json!({ "network": network["network"], "jobs": { "main": job } })
    };
    let paths = plan(&lone(0, 0, 1)).findings().zero_load_latency;
    for path in &paths {
        let config = lone(path.source, path.destination, 10 * path.flits);
        let job = main_job(&config);
        assert_eq!(job.network_latency_ns.max, Some(path.ns), "{}\n{config}", path.formula);
        assert_eq!(job.switches_passed, Some(path.switches.into()));

        let product = |term: &str| {
            term.split(' ')
                .take_while(|word| !word.starts_with('('))
                .filter_map(|word| word.parse::<f64>().ok())
                .product::<f64>()
        };
        let sum: f64 = path.formula.split(" + ").map(product).sum();
        assert!((sum - path.ns).abs() < 1e-6, "{}", path.formula);
    }
    paths.iter().map(|path| path.ns).collect()
}

#[test]
fn on_random_networks_of_both_switches() {
    for seed in 0..300 {
        let mut config = Draw::new(seed).roomy_network();
        if config["network"]["topology"]["kind"] == "dragonfly" {
            // With a choice of paths, the printed one is only an example.
            let routing = Draw::new(seed).pick(json!(["minimal", "ugal", "par"]));
            let single_links = u32::from(config["network"]["topology"]["groups"] != 1);
            config["network"]["routing"] = routing;
            config["network"]["topology"]["links_per_group_pair"] = json!(single_links);
        }
        checked_latencies(&config);
    }
}

#[test]
fn the_input_queued_router_has_booksims_pipeline() {
    let mesh = json!({ "network": {
        "topology": { "kind": "mesh", "shape": [8, 8] }, "flit": "10 B", "max_packet": "5 flits",
    }});
    // Injection, both endpoint links, four cycles in each router, the links between, four more flits.
    let expected = [2.0, 15.0].map(|routers| 1.0 + 2.0 + 4.0 * routers + (routers - 1.0) + 4.0);
    for switching in ["flit", "winner_take_all", "packet", "train"] {
        assert_eq!(
            checked_latencies(&with(&mesh, json!({ "network.switching": switching }))),
            expected
        );
    }
}

#[test]
fn the_papers_switch_takes_five_cycles_with_or_without_its_stash() {
    let expected = [1.0 + 10.0 + 5.0 + 23.0, 1.0 + 10.0 + 80.0 + 500.0 + 4.0 * 5.0 + 23.0];
    for (stash, switching) in
        [("none", "train"), ("retransmission", "train"), ("retransmission", "flit")]
    {
        let config = with(
            &paper(),
            json!({ "network.switch.stash.use": stash, "network.switching": switching }),
        );
        assert_eq!(checked_latencies(&config), expected);
    }
}
