//! The times of collectives, by messages and in the network.

use flitwise::Status;
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::programs::{column, finish, latency, star};
use crate::{assert_near, assert_refused, main_job, run, with};

fn collective(operation: &str, algorithm: &str, bytes: u32) -> Value {
    let size = (operation != "barrier").then(|| format!("{bytes} B"));
    json!({ "kind": "collective", "operation": operation, "algorithm": algorithm, "size": size })
}

/// The formulas of Thakur, Rabenseifner and Gropp (2005), as rounds and as multiples of the size.
#[test]
fn on_an_idle_network_times_are_within_5_percent_of_the_formulas() {
    let (p, log, part) = (8.0, 3.0, 7.0 / 8.0);
    for (operation, algorithm, rounds, sizes) in [
        ("barrier", "bruck", log, 0.0),
        ("barrier", "recursive_doubling", log, 0.0),
        ("barrier", "tree", 2.0 * log, 0.0),
        ("barrier", "ring", p - 1.0, 0.0),
        ("broadcast", "tree", log, log),
        ("broadcast", "recursive_doubling", 2.0 * log, 2.0 * part),
        ("broadcast", "ring", log + p - 1.0, 2.0 * part),
        ("reduce", "tree", log, log),
        ("reduce", "rabenseifner", 2.0 * log, 2.0 * part),
        ("reduce", "ring", p - 1.0 + log, 2.0 * part),
        ("all_reduce", "recursive_doubling", log, log),
        ("all_reduce", "rabenseifner", 2.0 * log, 2.0 * part),
        ("all_reduce", "ring", 2.0 * (p - 1.0), 2.0 * part),
        ("all_reduce", "tree", 2.0 * log, 2.0 * log),
        ("reduce_scatter", "rabenseifner", log, part),
        ("reduce_scatter", "pairwise", p - 1.0, part),
        ("reduce_scatter", "ring", p - 1.0, part),
        ("scan", "recursive_doubling", log, log),
        ("all_gather", "recursive_doubling", log, p - 1.0),
        ("all_gather", "bruck", log, p - 1.0),
        ("all_gather", "ring", p - 1.0, p - 1.0),
        ("all_to_all", "bruck", log, log * p / 2.0),
        ("all_to_all", "pairwise", p - 1.0, p - 1.0),
        ("all_to_all", "linear", 1.0, p - 1.0),
        ("gather", "tree", log, p - 1.0),
        ("gather", "linear", 1.0, p - 1.0),
        ("scatter", "tree", log, p - 1.0),
        ("scatter", "linear", 1.0, p - 1.0),
    ] {
        for bytes in [256, 65_536] {
            let job =
                with(&collective(operation, algorithm, bytes), json!({ "eager_limit": "1 GB" }));
            let (time, formula) =
                (finish(&star(8, job)), rounds * latency() + sizes * f64::from(bytes) / 32.0);
            assert!(
                (time / formula - 1.0).abs() < 0.05,
                "{operation} by {algorithm} of {bytes}: {time}, not {formula}"
            );
        }
    }
}

#[test]
fn bandwidths_follow_from_the_size_and_the_time() {
    let job = main_job(&star(
        4,
        with(&collective("all_reduce", "ring", 1 << 20), json!({ "iterations": 2 })),
    ));
    let [ring] = job.program.unwrap().collectives[..] else { unreachable!() };
    assert_eq!((ring.ranks, ring.calls, ring.bytes, job.bytes), (4, 2, 1048576.0, (2 * 6) << 20));
    assert_near(ring.algorithm_gbps, 8.0 * ring.bytes / (job.finish_time_ns.unwrap() / 2.0), 1e-6);
    assert_near(ring.bus_gbps, 1.5 * ring.algorithm_gbps.unwrap(), 1e-6);
    assert!((230.0..256.0).contains(&ring.bus_gbps.unwrap()));
}

#[test]
fn groups_of_any_size_run_side_by_side() {
    let job = main_job(&star(
        14,
        with(&collective("all_reduce", "tree", 1024), json!({ "group_size": 6 })),
    ));
    let kinds: Vec<_> =
        job.program.unwrap().collectives.iter().map(|it| (it.ranks, it.calls)).collect();
    assert_eq!((kinds, job.messages), (vec![(2, 1), (6, 2)], 2 + 2 * 10));
}

/// A dragonfly of 72 endpoints whose stashes combine.
pub fn combining(job: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 },
            "links": { "latency": { "endpoint": "5 ns", "local": "10 ns", "global": "60 ns" } },
            "switch": {
                "kind": "tiled", "rows": 1, "columns": 1, "input_buffer": "24 packets", "output_buffer": "24 packets",
                "stash": { "use": "collectives", "share": { "endpoint": 0.5 } },
            },
        },
        "jobs": { "main": job },
    })
}

#[test]
fn in_the_network_a_barrier_is_faster_and_awaits_the_last_rank() {
    let [inside, by_messages] =
        ["in_network", "bruck"].map(|it| combining(collective("barrier", it, 0)));
    assert!(finish(&inside) < 0.8 * finish(&by_messages));

    // The receiver of an incast is late for the next iteration's barrier.
    let config = combining(json!({
        "kind": "skeleton", "of": { "kind": "incast", "message": "2 KB" }, "iterations": 2, "algorithms": { "barrier": "in_network" },
    }));
    let (iterations, ranks) =
        (column(&config, "iterations", "finish_ns"), column(&config, "ranks", "finish_ns"));
    assert!(ranks.iter().all(|&finish| finish > iterations[0]), "{iterations:?} {ranks:?}");
}

#[test]
fn in_the_network_each_rank_sends_its_vector_once_through_the_stashes() {
    let config = combining(collective("all_reduce", "in_network", 100_000));
    let (job, flits) = (main_job(&config), 100_000.0 / 32.0);
    assert_eq!((job.messages, job.bytes), (72, 7_200_000));
    let links = column(&config, "links", "flits");
    // Up and down each endpoint's link.
    assert!(links.iter().filter(|&&it| it == flits).count() >= 2 * 72);
    let peaks = column(&config, "switches", "peak_stash_occupancy_flits");
    assert!(peaks.iter().all(|&peak| peak > 0.0), "{peaks:?}");
}

#[test]
fn in_the_network_results_have_one_digest_beside_retransmission_and_when_broken_off() {
    let training =
        json!({ "kind": "resnet", "gradients": "9 KB", "buckets": 3, "compute": "60 ns" });
    let job = json!({
        "kind": "skeleton", "of": training, "iterations": 2, "algorithms": { "all_reduce": "in_network" },
        "placement": { "kind": "random", "ranks": 19, "per_node": 2 },
    });
    assert_one_digest(&with(
        &combining(job),
        json!({
            "network.topology.groups": 3,
            "network.endpoint.acks": true,
            "network.switch.stash.use": ["retransmission", "collectives"],
            "jobs.noise": { "kind": "batch", "messages": 20 },
            "jobs.again": with(&collective("all_reduce", "in_network", 3000), json!({ "until": "noise" })),
        }),
    ));
}

#[test]
fn in_the_network_it_is_refused_where_it_could_not_finish() {
    let config = combining(collective("barrier", "in_network", 0));
    assert_eq!(run(&config).status, Status::Completed);
    for (settings, key) in [
        (json!({ "network.switch.stash.use": "none" }), "jobs.main"),
        (json!({ "network.errors.link_loss": 0.1 }), "jobs.main"),
        (
            json!({ "network.switch.stash.share.endpoint": 0.03, "jobs.other": collective("barrier", "in_network", 0) }),
            "network.switch.stash",
        ),
        (
            json!({ "jobs.main.operation": "gather", "jobs.main.size": "1 B" }),
            "jobs.main.algorithm",
        ),
    ] {
        assert_refused(&with(&config, settings), key);
    }
}
