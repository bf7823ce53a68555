//! Jobs, nodes, links and the measures of a run.

use flitwise::{Monitor, Status};
use serde_json::{Value, json};

use crate::{assert_near, main_job, plan, run, with};

fn line(job: Value) -> Value {
    json!({ "network": { "topology": { "kind": "mesh", "shape": [4] } }, "jobs": { "main": job } })
}

fn listed(messages: Value) -> Value {
    line(json!({ "kind": "listed", "messages": messages }))
}

#[test]
fn the_three_latencies_differ_by_the_wait_and_the_rest_of_the_message() {
    let job = main_job(&listed(json!([[1000, 0, 1, 2 * 512]])));
    // The second packet leaves 16 cycles later, and waits for routing and a VC behind the first.
    let (first, second) = (1.0 + 3.0 + 2.0 * 4.0 + 15.0, 27.0 + 2.0);
    assert_eq!(
        (job.network_latency_ns.min, job.network_latency_ns.max),
        (Some(first), Some(second))
    );
    assert_eq!(
        (job.packet_latency_ns.min, job.packet_latency_ns.max),
        (Some(first), Some(16.0 + second))
    );
    assert_eq!((job.message_latency_ns.mean, job.finish_time_ns), (Some(45.0), Some(1045.0)));
}

#[test]
fn every_size_arrives_whole_even_after_an_hour_of_silence() {
    let sizes = [0, 1, 31, 32, 33, 511, 512, 513, 100_000];
    let messages: Vec<_> = sizes
        .iter()
        .zip(0..)
        .map(|(bytes, at)| json!([f64::from(at) * 4.5e11, at % 4, 2, bytes]))
        .collect();
    let job = main_job(&listed(json!(messages)));
    assert_eq!((job.status, job.messages, job.bytes), (Status::Completed, 9, sizes.iter().sum()));
}

#[test]
fn a_flow_gets_its_slowest_links_rate() {
    for switch in ["input_queued", "tiled"] {
        for (endpoint, local) in [("100 Gb/s", "400 Gb/s"), ("400 Gb/s", "100 Gb/s")] {
            let overrides = json!({
                "network.links.rate": { "endpoint": endpoint, "local": local },
                "network.switch": switch,
                "network.vcs": 2,
            });
            let job = main_job(&with(&listed(json!([[0, 0, 3, 1_000_000]])), overrides));
            assert_near(job.finish_time_ns.map(|ns| 8e6 / ns), 100.0, 1.0);
        }
    }
}

#[test]
fn a_node_spreads_its_messages_over_its_nics() {
    let finish = |nics| {
        let topology = json!({ "kind": "dragonfly", "endpoints_per_switch": 1, "switches_per_group": 4, "global_links_per_switch": 0 });
        let config = listed(json!([[0, 0, 1, 100_000], [0, 0, 1, 100_000]]));
        main_job(&with(
            &config,
            json!({ "network.topology": topology, "network.node.endpoints": nics }),
        ))
        .finish_time_ns
        .unwrap()
    };
    assert_near(Some(finish(1) / finish(2)), 2.0, 0.02);
}

#[test]
fn a_finite_job_runs_beside_an_endless_one_and_past_its_window() {
    let background = json!({ "kind": "synthetic", "load": 0.3 });
    let alone = listed(json!([[50_000, 0, 3, 20_000]]));
    let summary = run(&with(&alone, json!({ "jobs.background": background })));
    assert_eq!(summary.status, Status::Completed);
    assert_near(summary.jobs["background"].accepted, 0.3, 0.03);
    assert!(summary.jobs["main"].finish_time_ns > main_job(&alone).finish_time_ns);
}

#[test]
fn overload_is_saturation_in_any_window() {
    for measure in ["100 cycles", "1000 cycles"] {
        let config = with(
            &line(json!({ "kind": "synthetic", "load": 1.0 })),
            json!({
                "network": { "topology": { "kind": "torus", "shape": [10, 10] }, "max_packet": "5 flits", "vcs": 3 },
                "run.measure": measure,
            }),
        );
        assert_eq!(run(&config).status, Status::Saturated);
        assert_eq!(
            run(&with(&config, json!({ "jobs.main.load": 0.1, "run.warmup": "0 ns" }))).status,
            Status::Completed
        );
    }
}

#[test]
fn saturation_is_seen_before_anything_arrives_but_not_in_mere_bursts() {
    let config = line(json!({ "kind": "synthetic", "load": 0.2 }));
    let throttled = json!({ "network": { "links": { "latency": "10 us" }, "switch": { "input_buffer": "16 flits" } }, "run": { "warmup": "0 ns", "measure": "10 us" } });
    let summary = run(&with(&config, throttled));
    assert_eq!(summary.status, Status::Saturated);
    assert!(summary.warnings.iter().any(|warning| warning.contains("warm-up is shorter")));

    let bursty = json!({ "network.topology.shape": [4, 4], "jobs.main.arrivals": { "kind": "on_off", "turn_on": 0.0001, "turn_off": 0.0009 } });
    assert_eq!(run(&with(&config, bursty)).status, Status::Completed);
}

#[test]
fn a_message_that_waits_behind_long_ones_is_not_stuck() {
    let background = json!({ "kind": "synthetic", "load": 1.0, "message": "1 MB" });
    let overrides = json!({ "network.topology.shape": [2], "jobs.background": background, "run": { "warmup": "0 ns", "measure": "1 us" } });
    let job = main_job(&with(&listed(json!([[2e6, 0, 1, 64]])), overrides));
    assert_eq!(job.status, Status::Completed);
    assert!(job.message_latency_ns.max > Some(100_000.0));
}

#[test]
fn a_long_pause_costs_nothing_and_is_no_deadlock() {
    let slow = json!({ "network.switch": { "credit_delay": "100 s", "input_buffer": "16 flits" } });
    let job = main_job(&with(&listed(json!([[0, 0, 1, 1024]])), slow));
    assert_eq!(job.status, Status::Completed);
    assert!(job.finish_time_ns > Some(1e11));
}

#[test]
fn a_window_without_a_whole_message_is_reported() {
    let job = json!({ "kind": "synthetic", "load": 1.0, "message": "1 MB" });
    let summary = run(&with(
        &line(job),
        json!({ "network.topology.shape": [8, 8], "run": { "warmup": "0 ns", "measure": "20 us" } }),
    ));
    assert!(
        summary.warnings.iter().any(|warning| warning.contains("no whole message")),
        "{:?}",
        summary.warnings
    );
}

#[test]
fn a_stopped_run_keeps_what_it_measured() {
    let config = with(
        &line(json!({ "kind": "synthetic", "load": 0.2 })),
        json!({ "run.measure": "1000 s" }),
    );
    let (plan, monitor) = (plan(&config), Monitor::default());
    let summary = std::thread::scope(|scope| {
        let running = scope.spawn(|| plan.run(&monitor).unwrap());
        while monitor.progress().time_ns < 200_000.0 {
            std::thread::yield_now();
        }
        monitor.stop();
        running.join().unwrap()
    });
    assert_eq!(summary.status, Status::Interrupted);
    assert_near(summary.jobs["main"].accepted, 0.2, 0.01);
}
