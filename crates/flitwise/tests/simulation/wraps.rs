//! Runs that take narrow counters, and the clocks, to their limits and across their wraps.

use flitwise::{JobSummary, Status};
use serde_json::{Value, json};

use crate::collectives::combining;
use crate::racks::assert_as_in_reference_mode;
use crate::{assert_near, assert_refused, main_job, plan, run, with};

fn line(switches: u32, network: Value, messages: Value) -> Value {
    let network = with(&json!({ "topology": { "kind": "mesh", "shape": [switches] } }), network);
    json!({ "network": network, "jobs": { "main": { "kind": "listed", "messages": messages } } })
}

/// What the job `main` measures if it begins a little before cycle 2^`bits`.
fn begun_before(config: &Value, bits: u32) -> JobSummary {
    let start = format!("{} cycles", (1u64 << bits) - 256);
    main_job(&with(config, json!({ "jobs.main.start": start })))
}

fn figures(job: &JobSummary) -> Value {
    json!([job.status, job.network_latency_ns, job.message_latency_ns, job.drops])
}

#[test]
fn no_switch_minds_how_late_it_is() {
    let incast = json!([[0, 0, 3, 8192], [0, 1, 3, 8192], [5, 2, 3, 8192]]);
    for (kind, switching) in [
        ("input_queued", "flit"),
        ("input_queued", "winner_take_all"),
        ("input_output_queued", "train"),
        ("output_queued", "train"),
        ("cut_through", "packet"),
        ("tiled", "train"),
        ("rosetta", "packet"),
    ] {
        let config = line(4, json!({ "switch": kind, "switching": switching }), incast.clone());
        let early = begun_before(&config, 8);
        assert!(early.finish_time_ns > Some(512.0), "{kind} must run across the wrap");
        for bits in [16, 31, 32, 40, 55] {
            assert_eq!(figures(&begun_before(&config, bits)), figures(&early), "{kind}, {bits}");
        }
    }
}

#[test]
fn reservations_expire_alike_across_the_wrap_of_their_times() {
    let stash = json!({ "use": { "kind": "srp", "expiry": "100 cycles" }, "share": 0.5 });
    let switch = json!({ "kind": "tiled", "input_buffer": "40 packets", "output_buffer": "40 packets", "stash": stash });
    let incast = json!([0, 1, 2].map(|source| (0, source, 3, 20_000)));
    let config = line(4, json!({ "switch": switch, "endpoint": { "acks": true } }), incast);
    let early = begun_before(&config, 8);
    assert!(early.drops > 0);
    for bits in [31, 32] {
        assert_eq!(figures(&begun_before(&config, bits)), figures(&early));
    }
}

/// Their times end at 9 s.
fn slow_links() -> Value {
    json!({ "rate": { "endpoint": "1 Gb/s", "local": "256 Gb/s" }, "latency": "1.2345678 ns" })
}

#[test]
fn a_run_ends_where_its_clocks_do() {
    let chain = |jobs: u32| {
        let mut config = line(2, json!({ "links": slow_links() }), json!([[0, 0, 1, 64]]));
        for job in 0..jobs {
            let after = job.checked_sub(1).map_or("main".into(), |it| format!("next{it}"));
            let next = json!({ "start": "8 s", "after": after });
            config["jobs"][format!("next{job}")] = with(&config["jobs"]["main"], next);
        }
        run(&config)
    };
    assert_eq!(chain(3).status, Status::Completed);
    let beyond = chain(4);
    assert_eq!((beyond.status, beyond.jobs["next2"].status), (Status::Stuck, Status::Completed));
    let stuck = beyond.stuck.unwrap();
    assert!(stuck.job == "next3" && stuck.explanation.contains("beyond 27 s"), "{stuck:?}");
}

#[test]
fn a_message_beyond_the_clocks_does_not_end_a_run_that_never_gets_there() {
    let mut config = line(2, json!({ "links": slow_links() }), json!([]));
    config["jobs"]["main"] = json!({ "kind": "synthetic", "load": 1e-9 });
    assert_eq!(run(&with(&config, json!({ "run.measure": "1 ms" }))).status, Status::Completed);
}

#[test]
fn the_longest_train_on_the_slowest_link_takes_its_time() {
    let links =
        json!({ "rate": { "endpoint": "1 GB/s", "local": "500 GB/s" }, "latency": "1.2345678 ns" });
    let network = json!({ "max_packet": "8192 flits", "links": links });
    let config = line(2, network, json!([[0, 0, 1, 8192 * 32]]));
    let measured = main_job(&config).network_latency_ns.max;
    assert_near(measured, plan(&config).findings().zero_load_latency[1].ns, 1e-6);
    assert!(measured > Some(8192.0 * 32.0));
}

#[test]
fn a_packet_may_pass_more_switches_than_a_byte_counts() {
    let job = main_job(&line(4096, json!({}), json!([[0, 0, 4095, 32]])));
    assert_eq!(job.switches_passed, Some(4096.0));
    assert_eq!(job.network_latency_ns.max, Some(1.0 + 4097.0 + 4096.0 * 4.0));
}

#[test]
fn racks_hold_their_fullest_buffers_and_their_longest_links() {
    let incast = json!([[0, 0, 2, 5_000_000], [0, 1, 2, 5_000_000]]);
    let deep = json!({ "switch": { "input_buffer": "65535 flits" }, "max_packet": "255 flits" });
    let long = json!({ "links": { "latency": "4000 cycles" } });
    for config in [line(3, deep, incast), line(2, long, json!([[0, 0, 1, 600_000]]))] {
        assert!(plan(&config).findings().in_racks, "{config}");
        assert_eq!(assert_as_in_reference_mode(&config, &[1]).status, Status::Completed);
    }
}

#[test]
fn collectives_in_the_network_outlast_the_numbers_of_their_iterations() {
    let job = json!({
        "kind": "collective", "operation": "barrier", "algorithm": "in_network", "iterations": 4100,
        "placement": { "ranks": 4 },
    });
    let job = main_job(&combining(job));
    assert_eq!((job.status, job.messages), (Status::Completed, 4 * 4100));
}

#[test]
fn a_message_has_no_more_packets_than_can_be_numbered() {
    let tiny = json!({ "flit": "1 B", "max_packet": "2 flits" });
    let (most, config) = (2 * u64::from(u32::MAX), line(2, tiny, json!([])));
    let of = |kind: &str, key: &str, size: Value| {
        let mut config = config.clone();
        config["jobs"]["main"] = json!({ "kind": kind, key: size });
        config
    };
    plan(&of("listed", "messages", json!([[0, 0, 1, most]])));
    assert_refused(&of("listed", "messages", json!([[0, 0, 1, most + 1]])), "jobs.main.bytes");
    let beyond = json!(format!("{} B", most + 1));
    assert_refused(&of("all_to_all", "message", beyond), "jobs.main.message");
}

#[test]
fn the_widest_data_path_is_no_zero() {
    let switch = json!({ "kind": "rosetta", "data_path": "16777216 flits" });
    let network = json!({ "switch": switch, "switching": "packet", "flit": "256 B" });
    assert_eq!(run(&line(2, network, json!([[0, 0, 1, 64]]))).status, Status::Completed);
}
