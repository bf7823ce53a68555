//! One config has one digest, however it is executed.

use flitwise::{EngineSummary, Monitor, Simulation, Status};
use serde_json::{Value, json};

use crate::networks::Draw;
use crate::{plan, run, with};

pub fn cases(default: u64) -> u64 {
    std::env::var("FLITWISE_CASES").map_or(default, |cases| cases.parse().unwrap())
}

/// Also checks that the run drains, which its self-checks then confirm.
pub fn assert_one_digest(config: &Value) {
    let expected = run(&with(config, json!({ "run.reference": true })));
    assert!(
        matches!(expected.status, Status::Completed | Status::Saturated),
        "{:?} {:?}\n{config}",
        expected.deadlock,
        expected.stuck
    );
    // Two threads or three, as the digest has it.
    for threads in [1, 2 + expected.digest.as_bytes()[0] % 2] {
        let summary = run(&with(config, json!({ "run.threads": threads })));
        assert_eq!(summary.digest, expected.digest, "on {threads} threads\n{config}");
    }
}

#[test]
fn threads_and_reference_mode_agree_on_random_networks() {
    (0..cases(180)).for_each(|seed| assert_one_digest(&Draw::new(seed).busy_config()));
}

#[test]
fn they_agree_under_errors_congestion_control_and_every_use_of_the_stash() {
    (0..cases(180) / 3).for_each(|seed| assert_one_digest(&Draw::new(seed).eventful_config()));
}

#[test]
fn they_agree_on_bursts_with_pauses_alone_and_beside_a_trickle() {
    for seed in 0..30 {
        let mut draw = Draw::new(seed);
        let config = draw.busy_config();
        let last = plan(&config).findings().endpoints - 1;
        let message =
            |nth: u32| json!([nth / 10 * 900, draw.number(0, last), draw.number(0, 1), 300]);
        let bursts =
            json!({ "kind": "listed", "messages": (0..30).map(message).collect::<Vec<_>>() });
        let trickle = if seed % 2 == 0 { json!({ "load": 0.002 }) } else { Value::Null };
        let run = json!({ "warmup": "auto", "precision": 0.1, "limit": "3000 cycles" });
        assert_one_digest(&with(
            &config,
            json!({ "jobs.bursts": bursts, "jobs.main": trickle, "run": run }),
        ));
    }
}

#[test]
fn every_kind_of_switch_agrees_on_sixteen_threads() {
    let tiled = json!({ "kind": "tiled", "stash": { "use": "retransmission", "share": 0.3 } });
    let speculative = json!({ "kind": "input_queued", "speculative": true });
    let others = ["input_queued", "output_queued", "cut_through", "rosetta"].map(Value::from);
    for switch in others.into_iter().chain([tiled, speculative]) {
        let config = json!({
            "network": {
                "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 4, "groups": 16 },
                "routing": "ugal",
                "switching": "packet",
                "max_packet": "4 flits",
                "links": { "latency": { "endpoint": "1 cycle", "local": "4 cycles", "global": "30 cycles" } },
                "switch": switch,
                "endpoint": { "acks": true },
            },
            "jobs": { "main": { "kind": "synthetic", "load": 0.7, "stop": "300 cycles" } },
        });
        let [one, many] =
            [1, 16].map(|threads| run(&with(&config, json!({ "run.threads": threads }))));
        assert_eq!(one.digest, many.digest, "{config}");
        assert_eq!(one.engine.critical_flit_hops, one.engine.flit_hops);
        let EngineSummary { flit_hops, critical_flit_hops, thread_flit_hops, .. } = many.engine;
        assert_eq!((thread_flit_hops.len(), flit_hops), (16, one.engine.flit_hops));
        assert!(
            (thread_flit_hops.into_iter().max().unwrap()..flit_hops / 4)
                .contains(&critical_flit_hops)
        );
    }
}

#[test]
fn the_widest_switches_agree_too() {
    let config = json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 500, "switches_per_group": 2, "global_links_per_switch": 11, "groups": 2, "endpoints": 1530 },
            "max_packet": "3 flits",
            "endpoint": { "acks": true },
        },
        "jobs": { "main": { "kind": "synthetic", "load": 0.02 } },
        "run": { "warmup": "0 ns", "measure": "20 ns", "limit": "20 ns" },
    });
    assert_eq!(plan(&config).findings().radix, 512);
    let stash = json!({ "use": "retransmission", "share": 0.3 });
    assert_one_digest(&config);
    assert_one_digest(&with(
        &config,
        json!({ "network.switch": { "kind": "tiled", "rows": 2, "columns": 16, "stash": stash } }),
    ));
}

#[test]
fn advancing_in_steps_changes_nothing() {
    for seed in 0..20 {
        let config = Draw::new(seed).busy_config();
        let (plan, monitor) = (plan(&config), Monitor::default());
        let mut simulation = Simulation::new(&plan, &monitor).unwrap();
        let steps =
            (1..).find(|&step| simulation.advance(f64::from(step) * 7.3).unwrap().is_some());
        assert!(steps > Some(10));
        assert_eq!(simulation.summary().digest, run(&config).digest, "{config}");
    }
}

#[test]
fn the_digest_follows_the_seed_unless_the_job_has_its_own() {
    let config = json!({
        "network": { "topology": { "kind": "mesh", "shape": [3, 3] } },
        "jobs": { "main": { "kind": "synthetic", "load": 0.2 } },
    });
    let digest = |overrides| run(&with(&config, overrides)).digest;
    assert_ne!(digest(json!({ "seed": 1 })), digest(json!({ "seed": 2 })));
    assert_eq!(
        digest(json!({ "seed": 1, "jobs.main.seed": 5 })),
        digest(json!({ "seed": 2, "jobs.main.seed": 5 }))
    );
}
