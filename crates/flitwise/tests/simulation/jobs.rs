//! Where and when jobs run, and what is measured of them.

use flitwise::{Column, Monitor, Simulation, Status};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::{assert_near, main_job, plan, run, try_plan, with};

/// Twelve nodes in three groups, with a cycle of 1 ns.
fn twelve(overrides: Value) -> Value {
    let config = json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 2, "global_links_per_switch": 1 },
            "max_packet": "4 flits",
        },
        "jobs": { "main": { "kind": "synthetic", "load": 0.2 } },
    });
    with(&config, overrides)
}

fn window(warmup_ns: u32, measure_ns: u32) -> Value {
    json!({ "warmup": format!("{warmup_ns} ns"), "measure": format!("{measure_ns} ns") })
}

/// Columns of numbers from a table of the run. Those of `endpoints` begin with the first job's.
fn columns<const N: usize>(config: &Value, table: &str, names: [&str; N]) -> [Vec<f64>; N] {
    let (plan, monitor, mut found) = (plan(config), Monitor::default(), None);
    let mut simulation = Simulation::new(&plan, &monitor).unwrap();
    simulation.advance(f64::INFINITY).unwrap();
    simulation.tables(|it| {
        let cells = |name| match &it.columns.iter().find(|(own, _)| *own == name).unwrap().1 {
            Column::Integer(cell) => (0..it.rows).map(|row| cell(row).unwrap() as f64).collect(),
            Column::Float(cell) => (0..it.rows).map(|row| cell(row).unwrap()).collect(),
            _ => panic!("{name} holds no numbers"),
        };
        if it.name == table {
            found = Some(names.map(cells));
        }
    });
    found.unwrap()
}

fn endpoints(overrides: Value) -> Vec<u32> {
    let config = with(&twelve(overrides), json!({ "run": window(0, 10) }));
    let [endpoints] = columns(&config, "endpoints", ["endpoint"]);
    endpoints.into_iter().map(|number| number as u32).collect()
}

#[test]
fn a_placement_gives_each_rank_its_node() {
    let placed = |placement| endpoints(json!({ "jobs.main.placement": placement }));
    assert_eq!(placed(json!([7, 2, 9])), [7, 2, 9]);
    assert_eq!(placed(json!({ "ranks": 3, "first": 4, "stride": 2 })), [4, 6, 8]);
    assert_eq!(placed(json!({ "kind": "linear", "first": 1, "stride": 4 })), [1, 5, 9]);
    let pairs = json!({ "network.node.endpoints": 2, "jobs.main.placement": [4, 1] });
    assert_eq!(endpoints(pairs), [8, 9, 2, 3]);
}

#[test]
fn a_random_placement_follows_the_seed_unless_it_has_its_own() {
    let drawn = |seed, own| {
        endpoints(json!({ "seed": seed, "jobs.main.placement": { "kind": "random", "seed": own } }))
    };
    assert_ne!(drawn(1, None), drawn(2, None));
    assert_eq!(drawn(1, Some(5)), drawn(2, Some(5)));
}

#[test]
fn a_job_can_take_the_nodes_that_others_leave() {
    let mut all = endpoints(json!({
        "jobs.main.placement": { "avoid": ["other", "trace"] },
        "jobs.other": { "kind": "synthetic", "load": 0.1, "placement": { "kind": "random", "ranks": 4, "avoid": "trace" } },
        "jobs.trace": { "kind": "listed", "messages": [[0, 0, 2, 8]], "placement": "random" },
    }));
    assert!(all[..5].is_sorted());
    all.sort_unstable();
    assert_eq!(all, Vec::from_iter(0..12));
}

#[test]
fn a_list_of_messages_moves_to_its_nodes_and_its_start() {
    let listed = |source, destination, settings| {
        let job = json!({ "kind": "listed", "messages": [[100, source, destination, 64]] });
        main_job(&twelve(json!({ "jobs.main": with(&job, settings) })))
    };
    let direct = listed(11, 3, json!({}));
    let moved = listed(0, 1, json!({ "placement": [11, 3], "start": "2 ms" }));
    assert_eq!(moved.finish_time_ns, direct.finish_time_ns.map(|ns| ns + 2e6));
    assert_eq!(moved.duration_ns, direct.duration_ns);
}

#[test]
fn an_incast_is_measured_by_its_senders() {
    let config = twelve(json!({
        "jobs.main": { "load": 1, "pattern": { "kind": "incast", "senders": 4 }, "placement": { "ranks": 11 } },
        "network.switch": { "kind": "input_queued", "speedup": 2 },
    }));
    let job = main_job(&config);
    assert_eq!((job.status, job.offered), (Status::Saturated, Some(1.0)));
    assert_near(job.accepted, 0.25, 0.01);
    assert_near(job.injected, 0.25, 0.01);
    assert_near(job.fairness.accepted.min, 1.0, 0.04);
    assert!(job.fairness.injected.min > Some(0.05));
    let [accepted] = columns(&config, "endpoints", ["accepted"]);
    assert!((0..11).filter(|&rank| accepted[rank] > 0.0).eq([0, 5]));
}

#[test]
fn a_hotspot_gets_its_share_and_its_part_of_the_rest() {
    let accepted = |share| {
        let pattern = json!({ "kind": "hotspot", "targets": [5, 2], "share": share });
        let overrides =
            json!({ "jobs.main": { "load": 0.1, "pattern": pattern }, "run": window(500, 60_000) });
        let [accepted] = columns(&twelve(overrides), "endpoints", ["accepted"]);
        (Some(accepted[5]), Some(accepted[0]))
    };
    let (hot, cold) = accepted(0.2);
    assert_near(hot, 0.1 * (10.0 * (0.2 / 2.0 + 0.8 / 11.0) + 1.0 / 11.0), 0.01);
    assert_near(cold, 0.1 * (9.0 * 0.8 + 2.0) / 11.0, 0.007);
    let (hot, cold) = accepted(1.0);
    assert_near(hot, 0.1 * 10.0 / 2.0, 0.02);
    assert_eq!(cold, Some(0.0));
}

#[test]
fn long_periodic_messages_fill_their_links_after_the_first() {
    let job =
        json!({ "load": 1, "message": "512 packets", "arrivals": "periodic", "placement": [0, 1] });
    let switch = json!({ "kind": "tiled", "rows": 2, "columns": 2 });
    let config = json!({ "jobs.main": job, "network.switch": switch, "run": window(2100, 4000) });
    assert_eq!(main_job(&twelve(config)).injected, Some(1.0));
}

#[test]
fn loads_are_those_of_the_active_part_of_the_window() {
    for (times, duration) in [
        (json!({ "start": "15 us" }), 6000.0),
        (json!({ "stop": "9 us" }), 8000.0),
        (json!({ "start": "4 us", "stop": "9 us" }), 5000.0),
    ] {
        let summary = run(&twelve(json!({ "jobs.main": times, "run": window(1000, 20_000) })));
        let job = &summary.jobs["main"];
        assert_eq!((job.status, job.duration_ns), (Status::Completed, duration));
        assert_near(job.accepted, 0.2, 0.015);
        assert!(summary.warnings.is_empty(), "{:?}", summary.warnings);
    }
}

#[test]
fn the_verdict_and_the_default_window_count_from_the_start() {
    for (load, status) in [(0.05, Status::Completed), (0.2, Status::Saturated)] {
        let [early, late] = ["0 ms", "1 ms"].map(|start| {
            run(&twelve(
                json!({ "jobs.main": { "load": load, "pattern": "incast", "start": start } }),
            ))
        });
        assert_eq!((early.status, late.status, &late.warnings), (status, status, &early.warnings));
        assert_near(Some(late.window.start_ns - 1e6), early.window.start_ns, early.window.start_ns);
        assert!(late.engine.simulated_ns - 1e6 < 2.0 * early.engine.simulated_ns);
    }
}

#[test]
fn a_job_outside_the_window_is_named_and_not_waited_for() {
    for (times, words) in [
        (json!({ "start": "1 ms" }), "job `other` is not measured: it starts at 1000000 ns"),
        (json!({ "stop": "500 ns" }), "job `other` is not measured: it stops at 500 ns"),
    ] {
        let other = with(&json!({ "kind": "synthetic", "load": 0.05, "pattern": "incast" }), times);
        let config = twelve(json!({ "jobs.other": other, "run": window(10_000, 2000) }));
        let summary = run(&config);
        assert_eq!((summary.status, summary.jobs["other"].accepted), (Status::Completed, None));
        assert!(matches!(&summary.warnings[..], [only] if only.starts_with(words)), "{summary:?}");
        assert_eq!(plan(&config).findings().warnings, summary.warnings);
        assert!(summary.engine.simulated_ns < 1e5);
    }
}

#[test]
fn jobs_that_all_stop_are_measured_whole() {
    let pulse = json!({ "load": 1, "message": "1 flit", "pattern": "incast", "start": "1 us", "stop": "3 us" });
    let summary = run(&twelve(json!({ "jobs.main": pulse })));
    let job = &summary.jobs["main"];
    assert_eq!((summary.status, job.messages), (Status::Completed, 11 * 2000));
    assert_eq!(job.finish_time_ns, Some(1000.0 + job.duration_ns));
    assert!(job.duration_ns > 22_000.0 && summary.warnings.is_empty());

    let sparse = main_job(&twelve(json!({ "jobs.main": { "load": 1e-4, "stop": "2 ms" } })));
    assert_eq!((sparse.status, sparse.duration_ns), (Status::Completed, 2e6));
    assert_near(sparse.accepted, 1e-4, 1.5e-5);
}

fn with_a_stash(config: &Value) -> Value {
    let stash = json!({ "use": "retransmission", "share": { "endpoint": 0.5 } });
    let switch = json!({ "kind": "tiled", "rows": 2, "columns": 2, "stash": stash });
    with(config, json!({ "network.endpoint.acks": true, "network.switch": switch }))
}

#[test]
fn placed_and_timed_jobs_have_one_digest() {
    let placement = json!({ "kind": "random", "ranks": 5 });
    let config = twelve(json!({
        "network.links.latency": { "default": "2 ns", "global": "30 ns" },
        "jobs.main": { "load": 0.01, "placement": { "avoid": "burst" }, "stop": "4001 ns" },
        "jobs.burst": { "kind": "synthetic", "load": 1, "pattern": "incast", "placement": placement, "start": "777 ns", "stop": "1234 ns" },
        "jobs.trace": { "kind": "listed", "messages": [[5, 0, 1, 900]], "placement": [9, 0], "start": "3 us" },
    }));
    for run in [json!({}), window(500, 2000), json!({ "precision": 0.2, "limit": "5 us" })] {
        let config = with(&config, json!({ "run": run }));
        assert_one_digest(&config);
        assert_one_digest(&with_a_stash(&config));
    }
}

#[test]
fn only_the_stashes_of_senders_fill_and_only_while_they_send() {
    let job = json!({ "load": 0.5, "placement": [0, 11], "start": "2 us", "stop": "6 us" });
    let config = twelve(json!({ "jobs.main": job, "run": window(1000, 9000) }));
    let names = ["switch", "time_ns", "occupancy_flits"];
    assert!(columns(&config, "stashes", names)[0].is_empty());
    let [switch, time, flits] = columns(&with_a_stash(&config), "stashes", names);
    let filled: Vec<_> = (0..flits.len()).filter(|&row| flits[row] > 0.0).collect();
    assert!(filled.len() > 20 && flits.ends_with(&[0.0; 6]));
    assert!(filled.iter().all(|&row| [0.0, 5.0].contains(&switch[row])));
    assert!(filled.iter().all(|&row| (2000.0..6500.0).contains(&time[row])));
}

#[test]
fn bad_settings_are_refused_by_their_key() {
    let hotspot = |targets| json!({ "pattern": { "kind": "hotspot", "targets": targets } });
    for (settings, words) in [
        (json!({ "placement": [1, 12] }), "main.placement: there is no node 12"),
        (json!({ "placement": [1, 2, 1] }), "main.placement: node 1 has two ranks"),
        (json!({ "placement": [] }), "main.placement: this names no node"),
        (json!({ "placement": { "ranks": 7, "stride": 2 } }), "placement.ranks: 7 is out of range"),
        (json!({ "placement": { "stride": 0 } }), "placement.stride: 0 is out of range"),
        (json!({ "placement": { "first": 12 } }), "placement.first: 12 is out of range"),
        (json!({ "placement": { "avoid": "othr" } }), "did you mean `other`"),
        (json!({ "placement": { "avoid": "main" } }), "circle: main avoids main"),
        (json!({ "placement": { "avoid": "other" } }), "circle: main avoids other avoids main"),
        (json!({}), "other.placement.avoid: the avoided jobs use every node"),
        (json!({ "placment": [1, 2] }), "did you mean `placement`"),
        (json!({ "start": 5 }), "main.start: 5 has no unit"),
        (json!({ "start": "2 us", "stop": "2 us" }), "main.stop: the job would stop"),
        (
            json!({ "placement": "random", "pattern": "next_group" }),
            "do not fill two or more groups",
        ),
        (json!({ "pattern": { "kind": "incast", "senders": 12 } }), "senders: 12 is out of range"),
        (hotspot(json!(99)), "pattern.targets: there is no rank 99"),
        (hotspot(json!(Vec::from_iter(0..12))), "every rank is a target"),
    ] {
        let other = json!({ "kind": "synthetic", "load": 0.1, "placement": { "avoid": "main" } });
        let config = twelve(json!({ "jobs.main": settings, "jobs.other": other }));
        let error = try_plan(&config).err().unwrap().to_string();
        assert!(error.contains(words), "`{words}` is not in: {error}");
    }
}
