//! Warm-up, intervals, precision and the verdict on saturation.

use flitwise::{Status, Summary};
use serde_json::{Value, json};

use crate::{assert_near, main_job, run, try_plan, with};

const FLITS: f64 = 8.0;

/// Two endpoints that send to each other. Each source is a Geo/D/1 queue, and nothing else waits.
fn two_queues(load: f64) -> Value {
    json!({
        "network": {
            "topology": { "kind": "mesh", "shape": [2] },
            "max_packet": "8 flits",
            "switch": "tiled",
        },
        "jobs": { "main": { "kind": "synthetic", "load": load } },
    })
}

/// The discrete form of Pollaczek and Khinchine's formula, in cycles.
fn mean_wait(load: f64) -> f64 {
    load * (FLITS - 1.0) / (2.0 * (1.0 - load))
}

fn mesh(load: f64) -> Value {
    json!({
        "network": { "topology": { "kind": "mesh", "shape": [4, 4] }, "max_packet": "4 flits" },
        "jobs": { "main": { "kind": "synthetic", "load": load } },
    })
}

fn warns(summary: &Summary, of: &str) -> bool {
    summary.warnings.iter().any(|warning| warning.contains(of))
}

#[test]
fn intervals_cover_the_queueing_formula_for_95_percent_of_seeds() {
    const SEEDS: u32 = 400;
    for load in [0.3, 0.7] {
        let (mut latencies, mut throughputs) = (0, 0);
        for seed in 0..SEEDS {
            let overrides = json!({ "seed": seed, "run.measure": "40000 cycles" });
            let job = main_job(&with(&two_queues(load), overrides));
            let network = job.network_latency_ns;
            assert_eq!(network.min, network.max);
            let error =
                job.packet_latency_ns.mean.unwrap() - network.min.unwrap() - mean_wait(load);
            latencies += u32::from(error.abs() <= job.ci95.packet_latency_ns.unwrap());
            throughputs +=
                u32::from((job.accepted.unwrap() - load).abs() <= job.ci95.accepted.unwrap());
        }
        println!("load {load}: {latencies} and {throughputs} of {SEEDS}");
        for covered in [latencies, throughputs] {
            // Three standard deviations of the binomial distribution.
            assert_near(Some(f64::from(covered) / f64::from(SEEDS)), 0.95, 0.033);
        }
    }
}

#[test]
fn a_run_measures_on_until_it_is_precise_or_may_not() {
    let precise = |precision| with(&two_queues(0.7), json!({ "run.precision": precision }));
    let (rough, fine) = (main_job(&precise(0.2)), main_job(&precise(0.01)));
    assert!(fine.duration_ns > 20.0 * rough.duration_ns);
    assert!(fine.ci95.packet_latency_ns <= fine.packet_latency_ns.mean.map(|mean| 0.0101 * mean));
    assert_near(fine.latency_split_ns.map(|split| split.source_wait), mean_wait(0.7), 0.5);

    let cut_short = run(&with(&precise(0.005), json!({ "run.limit": "30 us" })));
    assert_eq!(cut_short.window.end_ns, 30_000.0);
    assert!(warns(&cut_short, "run.precision"));
    assert_eq!(try_plan(&precise(5.0)).err().unwrap().key, "run.precision");
}

#[test]
fn a_saturated_job_is_not_measured_for_a_precision_that_it_cannot_have() {
    let job = main_job(&with(&mesh(1.0), json!({ "run.precision": 0.001 })));
    assert_eq!((job.status, job.duration_ns), (Status::Saturated, 10_000.0));
    assert!(job.ci95.accepted.is_some() && job.ci95.packet_latency_ns.is_none());
}

#[test]
fn the_automatic_warmup_outlasts_buffers_that_fill_slowly() {
    let deep = with(&mesh(0.8), json!({ "network.switch.input_buffer": "300 flits" }));
    let settled = main_job(&with(&deep, json!({ "run.warmup": "100 us" })));
    let settled = settled.network_latency_ns.mean.unwrap();
    let early = main_job(&with(&deep, json!({ "run": { "warmup": "2 us", "measure": "1 us" } })));
    assert!(early.network_latency_ns.mean < Some(0.7 * settled));

    let summary = run(&deep);
    assert_near(summary.jobs["main"].network_latency_ns.mean, settled, 0.1 * settled);
    assert!(run(&mesh(0.1)).window.start_ns <= 4500.0);
    let bottomless = with(&deep, json!({ "network.switch.input_buffer": "1000000 flits" }));
    assert!(warns(&run(&bottomless), "still drifting"));
}

#[test]
fn the_verdict_is_the_same_in_every_window_and_changes_once_with_the_load() {
    let capacity = main_job(&mesh(1.0)).accepted.unwrap();
    let mut verdicts = Vec::new();
    for step in 0..=10 {
        let config = mesh(capacity * (0.8 + 0.04 * f64::from(step)));
        let windows = [("0 ns", "1 ns"), ("auto", "100 ns"), ("1 us", "3 us"), ("10 us", "60 us")];
        let statuses = windows.map(|(warmup, measure)| {
            run(&with(&config, json!({ "run": { "warmup": warmup, "measure": measure } }))).status
        });
        assert_eq!(statuses, [statuses[0]; 4], "{config}");
        verdicts.push(statuses[0] == Status::Saturated);
    }
    assert!(verdicts.is_sorted() && !verdicts[0] && verdicts[10], "{verdicts:?}");
}

#[test]
fn the_verdict_finds_a_capacity_that_is_known_exactly() {
    for (load, status) in [(0.48, Status::Completed), (0.53, Status::Saturated)] {
        for seed in 0..30 {
            let half_rate = json!({ "seed": seed, "network.links.rate": { "endpoint": "32 GB/s", "local": "16 GB/s" } });
            assert_eq!(run(&with(&two_queues(load), half_rate)).status, status, "seed {seed}");
        }
    }
}

#[test]
fn few_slow_or_long_messages_get_the_right_verdict_from_a_short_window() {
    let slow = json!({ "network.topology.shape": [4], "network.links.rate": { "endpoint": "400 Gb/s", "local": "10 Gb/s" } });
    let long = json!({ "jobs.main.message": "64 KB", "network.max_packet": "16 flits" });
    let far = json!({ "network.topology.shape": [2], "network.links.latency": { "endpoint": "1 ns", "local": "5 us" }, "network.switch.input_buffer": "4000 flits" });
    // The capacities are 0.01875, over 0.5, and 0.4.
    for (network, load, status) in [
        (slow, 0.021, Status::Saturated),
        (long, 0.4, Status::Completed),
        (far, 0.42, Status::Saturated),
    ] {
        for seed in 0..4 {
            let brief = json!({ "seed": seed, "run": { "warmup": "0 ns", "measure": "10 us" } });
            let config = with(&with(&mesh(load), network.clone()), brief);
            assert_eq!(run(&config).status, status, "{config}");
        }
    }
}

#[test]
fn a_job_that_has_recovered_from_another_ones_burst_is_not_saturated() {
    let messages: Vec<_> = (0..16).map(|rank| json!([0, rank, 5, 30_000])).collect();
    let burst =
        json!({ "jobs.burst": { "kind": "listed", "messages": messages }, "run.warmup": "150 us" });
    assert_eq!(run(&with(&mesh(0.2), burst)).status, Status::Completed);
}

#[test]
fn a_limit_that_leaves_no_time_for_the_verdict_is_reported() {
    let hasty = json!({ "run": { "warmup": "0 ns", "measure": "100 ns", "limit": "100 ns" } });
    let summary = run(&with(&mesh(0.1), hasty));
    assert!(warns(&summary, "too short to be sure") && summary.engine.simulated_ns < 1000.0);
}
