//! The jobs whose messages are drawn.

mod patterns;

use flitwise::Status;
use serde_json::{Value, json};

use crate::{assert_near, assert_refused, main_job, run, try_plan, with};

fn mesh(job: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "mesh", "shape": [4, 4] },
            "flit": "16 B",
            "max_packet": "4 flits",
            "links": { "rate": "16 GB/s", "latency": "1 ns" },
        },
        "jobs": { "main": job },
    })
}

#[test]
fn bad_jobs_are_refused_by_their_key() {
    for (job, key) in [
        (json!({ "kind": "pulse", "messages": 5, "load": 0 }), "messages"),
        (json!({ "kind": "batch", "messages": 5, "outstanding": 0 }), "outstanding"),
        (json!({ "kind": "batch", "messages": 5, "service": "1 ns" }), "service"),
        (json!({ "kind": "request_reply", "load": 0.1, "reply": ["1 B", "2 B"] }), "reply"),
        (json!({ "kind": "stream", "source": 16 }), "source"),
    ] {
        assert_refused(&mesh(job), &format!("jobs.main.{key}"));
    }
    let blast = try_plan(&mesh(json!({ "kind": "blast" }))).err().unwrap();
    assert!(blast.fix.starts_with("use `synthetic`"), "{blast}");
}

#[test]
fn what_is_injected_tracks_what_is_offered_up_to_saturation() {
    let at = |load| {
        let job = json!({ "kind": "synthetic", "load": load });
        main_job(&with(&mesh(job), json!({ "run": { "warmup": "1 us", "measure": "8 us" } })))
    };
    let jobs = [0.02, 0.3, 0.8].map(at);
    for (job, load) in jobs.iter().zip([0.02, 0.3]) {
        assert_eq!((job.status, job.offered), (Status::Completed, Some(load)));
        assert_near(job.injected, load, load.sqrt() * 0.02);
        assert_near(job.accepted, job.injected.unwrap(), load * 0.01);
    }
    assert!(jobs.is_sorted_by_key(|job| job.injected));
    assert!(jobs.is_sorted_by_key(|job| job.packet_latency_ns.mean));
}

#[test]
fn a_light_load_under_a_cap_leaves_nothing_outstanding() {
    let job = main_job(&mesh(json!({ "kind": "request_reply", "load": 0.01, "outstanding": 4 })));
    assert_eq!((job.status, job.outstanding), (Status::Completed, Some(0)));
    assert_near(job.accepted, 0.01, 0.002);
}

#[test]
fn a_batch_that_loses_its_requests_is_stuck_with_them_outstanding() {
    for reply in [json!("1 flit"), Value::Null] {
        let job = json!({ "kind": "batch", "messages": 500, "outstanding": 2, "reply": reply });
        let summary = run(&with(&mesh(job), json!({ "network.errors.link_loss": 0.05 })));
        assert_eq!((summary.status, summary.jobs["main"].outstanding), (Status::Stuck, Some(32)));
    }
}

#[test]
fn replies_may_draw_their_own_sizes() {
    let reply = json!({ "sizes": ["2 flits", "6 flits"], "weights": [3, 1] });
    let message = json!({ "sizes": ["1 flit", "3 flits"], "weights": [1, 3] });
    let job = json!({ "kind": "batch", "messages": 200, "message": message, "reply": reply });
    assert_near(Some(main_job(&mesh(job)).bytes as f64 / 16.0 / 3200.0), 2.5 + 3.0, 0.1);
}

#[test]
fn a_batch_of_one_slot_sends_in_the_cycle_after_each_delivery() {
    let job = json!({ "kind": "batch", "messages": 10, "outstanding": 1, "pattern": { "kind": "offset", "by": 0 } });
    let job = main_job(&mesh(job));
    let latency = job.packet_latency_ns.max.unwrap();
    assert_eq!((job.messages, job.outstanding), (160, Some(0)));
    assert_eq!(job.finish_time_ns, Some(10.0 * (latency + 1.0) - 1.0));
}

#[test]
fn a_round_waits_for_the_slowest_message_of_the_one_before() {
    let pattern = json!({ "kind": "list", "destinations": [0, 2, []] });
    let config = mesh(
        json!({ "kind": "batch", "messages": 1, "rounds": 3, "pattern": pattern, "placement": [0, 3, 12] }),
    );
    let job = main_job(&config);
    assert_eq!(job.finish_time_ns, Some(3.0 * (job.packet_latency_ns.max.unwrap() + 1.0) - 1.0));
    let all = main_job(&mesh(json!({ "kind": "all_to_all", "rounds": 2 })));
    assert_eq!(all.messages, 2 * 16 * 15);
    assert_near(all.fairness.accepted.jain, 1.0, 1e-9);
}

#[test]
fn a_transaction_is_a_request_its_service_and_its_reply() {
    let job = json!({
        "kind": "batch", "messages": 5, "outstanding": 1, "pattern": "incast", "placement": [0, 15],
        "message": "1 flit", "reply": "3 flits", "service": "50 us",
    });
    let job = main_job(&mesh(job));
    let (request, reply) = (job.packet_latency_ns.min.unwrap(), job.packet_latency_ns.max.unwrap());
    assert_eq!(reply, request + 2.0 + 1.0);
    assert_eq!(job.transaction_latency_ns.max, Some(request + 50_000.0 + reply));
    assert_eq!((job.status, job.messages, job.bytes), (Status::Completed, 10, 5 * 64));
}

#[test]
fn replies_that_count_shorten_a_batch() {
    let job = json!({ "kind": "batch", "messages": 50, "rounds": 2, "outstanding": 2, "reply": "1 flit", "count_replies": true });
    let job = main_job(&mesh(job));
    assert_eq!((job.status, job.outstanding), (Status::Completed, Some(0)));
    // Only those that a NIC sends after its last request are extra.
    assert!((1600..1850).contains(&job.messages), "{}", job.messages);
}

#[test]
fn reads_and_writes_make_up_the_load_and_nothing_stays_outstanding() {
    let config = mesh(json!({
        "kind": "request_reply", "load": 0.1, "outstanding": 4,
        "message": { "sizes": ["1 flit", "1 flit", "4 flits"], "weights": [2, 1, 1] },
        "reply": ["8 flits", "2 flits", "1 flit"],
    }));
    let job = main_job(&config);
    assert_eq!((job.status, job.outstanding), (Status::Completed, Some(0)));
    assert_near(job.accepted, 0.1, 0.005);
    assert_near(Some(job.bytes as f64 / job.messages as f64 / 16.0), (1.75 + 4.75) / 2.0, 0.1);
    for cap in [json!(1), Value::Null] {
        let overload =
            json!({ "jobs.main.load": 1, "jobs.main.outstanding": cap, "run.measure": "1 us" });
        let job = main_job(&with(&config, overload));
        assert_eq!((job.status, job.outstanding), (Status::Saturated, Some(0)));
    }
}

#[test]
fn a_pulse_begins_with_the_window_and_keeps_it_open() {
    let config = with(
        &mesh(json!({ "kind": "synthetic", "load": 0.2 })),
        json!({ "jobs.pulse": { "kind": "pulse", "messages": 150, "load": 0.05, "start": "100 ns" } }),
    );
    // A network that fills slowly makes the automatic warm-up grow.
    let slow = json!({ "jobs.main.load": 0.7, "network.switch.input_buffer": "2000 flits", "run.limit": "80 us" });
    for (config, least_start) in [(with(&config, slow), 2001.0), (config, 2000.0)] {
        let summary = run(&config);
        let (pulse, window) = (&summary.jobs["pulse"], summary.window);
        let finish = pulse.finish_time_ns.unwrap();
        assert!(window.start_ns >= least_start && window.end_ns >= finish, "{window:?}");
        assert_eq!((pulse.messages, pulse.duration_ns), (2400, finish - window.start_ns - 100.0));
        assert!(pulse.duration_ns > 149.0 * 80.0);
    }
}

#[test]
fn a_stream_is_one_flow() {
    let job =
        main_job(&mesh(json!({ "kind": "stream", "load": 0.25, "source": 3, "destination": 12 })));
    assert_near(job.accepted, 0.25, 0.001);
    assert_eq!(job.switches_passed, Some(7.0));
    assert_eq!(main_job(&mesh(json!({ "kind": "stream", "messages": 7 }))).messages, 7);
}

#[test]
fn queues_by_job_let_a_light_job_pass_a_heavy_one() {
    let config = with(
        &mesh(json!({ "kind": "synthetic", "load": 0.02 })),
        json!({ "jobs.heavy": { "kind": "synthetic", "load": 1 }, "run": { "warmup": "1 us", "measure": "2 us", "limit": "4 us" } }),
    );
    let wait = |queues| {
        let job = main_job(&with(&config, json!({ "network.endpoint.send_queues": queues })));
        job.latency_split_ns.unwrap().source_wait
    };
    assert!(wait("per_job") * 10.0 < wait("single"));
}

#[test]
fn every_job_has_the_reference_digest_on_any_threads() {
    let jobs = [
        json!({ "kind": "pulse", "messages": 20, "reply": "6 flits", "start": "30 ns" }),
        json!({ "kind": "stream", "message": { "min": "1 B", "max": "200 B" } }),
        json!({ "kind": "batch", "messages": 15, "outstanding": 2, "rounds": 2, "message": "6 flits" }),
        json!({ "kind": "batch", "messages": 15, "rounds": 3, "reply": "1 flit", "count_replies": true }),
        json!({ "kind": "request_reply", "load": 0.5, "outstanding": 3, "service": "7 ns", "ordered": true }),
        json!({ "kind": "all_to_all", "rounds": 2, "placement": { "kind": "random", "ranks": 7 } }),
    ];
    let networks = [
        json!({ "network.switching": "flit", "network.endpoint.send_queues": "per_job" }),
        json!({
            "network.links.latency": "9 ns",
            "network.switch.speedup": 1.3,
            "network.errors.link_loss": 0.01,
            "network.endpoint": { "acks": true, "retransmit": true, "congestion_control": "ecn" },
        }),
    ];
    for (job, network) in jobs.iter().flat_map(|job| networks.iter().map(move |it| (job, it))) {
        let beside = json!({
            "jobs.beside": { "kind": "synthetic", "load": 0.05 },
            "run": { "warmup": "200 ns", "measure": "400 ns", "limit": "600 ns", "threads": 1 },
        });
        let config = with(&with(&mesh(job.clone()), beside), network.clone());
        let summary = run(&config);
        assert!(matches!(summary.status, Status::Completed | Status::Saturated), "{config}");
        assert_eq!(summary.jobs["main"].outstanding.unwrap_or(0), 0, "{config}");
        for how in [json!({ "run.reference": true }), json!({ "run.threads": 2 })] {
            assert_eq!(run(&with(&config, how)).digest, summary.digest, "{config}");
        }
    }
}
