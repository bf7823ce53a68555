//! The tables, against what must hold between them, the summary and the hardware.

use std::collections::BTreeMap;

use flitwise::{Column, Monitor, Simulation, Summary, Table};
use serde_json::{Value, json};

use crate::networks::Draw;
use crate::{assert_near, main_job, plan, with};

/// Each table's rows, as objects.
#[derive(Debug, Default, PartialEq)]
struct Tables(BTreeMap<&'static str, Vec<Value>>);

impl Tables {
    fn add(&mut self, table: &Table) {
        let cell = |column: &Column, row| match column {
            Column::Integer(cell) => json!(cell(row)),
            Column::Float(cell) => json!(cell(row)),
            Column::Flag(cell) => json!(cell(row)),
            Column::Label(labels, index) => json!(labels[index(row)]),
        };
        let row = |row| table.columns.iter().map(|(name, it)| (*name, cell(it, row))).collect();
        self.0
            .entry(table.name)
            .or_default()
            .extend((0..table.rows).map(row).collect::<Vec<Value>>());
    }

    /// A column, of the rows that have the given values. Absent cells are left out.
    fn column(&self, table: &str, name: &str, having: Value) -> Vec<f64> {
        let wanted = |row: &&Value| having.as_object().unwrap().iter().all(|(k, v)| row[k] == *v);
        self.0[table].iter().filter(wanted).filter_map(|row| row[name].as_f64()).collect()
    }

    fn sum(&self, table: &str, name: &str, having: Value) -> f64 {
        self.column(table, name, having).iter().sum()
    }
}

fn measure(config: &Value) -> (Summary, Tables) {
    let (plan, monitor, mut tables, mut records) =
        (plan(config), Monitor::default(), Tables::default(), Tables::default());
    let mut simulation = Simulation::new(&plan, &monitor).unwrap();
    simulation.record_to(|piece| records.add(piece));
    simulation.advance(f64::INFINITY).unwrap();
    simulation.tables(|table| tables.add(table));
    let summary = simulation.summary();
    drop(simulation);
    tables.0.append(&mut records.0);
    (summary, tables)
}

fn small_dragonfly(overrides: Value) -> Value {
    let config = json!({
        "network": {
            "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 4, "global_links_per_switch": 2 },
            "max_packet": "4 flits",
        },
        "jobs": { "main": { "kind": "synthetic", "load": 0.2 } },
    });
    with(&config, overrides)
}

#[test]
fn tables_agree_with_the_summary_and_across_threads_on_random_networks() {
    for seed in 0..40 {
        let config = with(&Draw::new(seed).busy_config(), json!({ "run.paths": true }));
        let (summary, tables) = measure(&with(&config, json!({ "run.threads": 1 })));
        assert_eq!(tables, measure(&with(&config, json!({ "run.threads": 3 }))).1);

        let (job, all, data) = (&summary.jobs["main"], json!({}), json!({ "class": "data" }));
        let packets = job.packets as f64;
        assert_eq!(tables.sum("hops", "packets", all.clone()), packets);
        assert_eq!(tables.sum("latencies", "count", json!({ "of": "network" })), packets);
        assert_eq!(
            tables.sum("latencies", "count", json!({ "of": "transaction" })),
            job.messages as f64
        );
        let hops = tables.column("packets", "hops", data.clone());
        assert_eq!(hops.len() as f64, packets);
        assert_eq!(
            tables.column("paths", "hop", data.clone()).len() as f64,
            hops.iter().sum::<f64>()
        );
        let endpoints = f64::from(summary.network.endpoints);
        assert_near(
            job.injected,
            tables.sum("endpoints", "injected", all.clone()) / endpoints,
            1e-9,
        );
        assert_near(job.accepted, tables.sum("endpoints", "accepted", all) / endpoints, 1e-9);
        if job.packets > 0 {
            let [born, arrived] =
                ["created_ns", "arrived_ns"].map(|at| tables.sum("packets", at, data.clone()));
            assert_near(job.packet_latency_ns.mean, (arrived - born) / packets, 1e-6);
        }
    }
}

#[test]
fn a_tiny_message_shows_on_its_path_and_nowhere_else() {
    let config = json!({
        "network": { "topology": { "kind": "mesh", "shape": [4] }, "flit": "25 B", "links": { "rate": "200 Gb/s" } },
        "jobs": {
            "main": { "kind": "listed", "messages": [[10, 0, 2, 100]] },
            "idle": { "kind": "synthetic", "load": 0.0 },
        },
        "run": { "warmup": "0 ns", "measure": "1 us" },
    });
    let (_, tables) = measure(&config);
    let used = |end| tables.column("links", end, json!({ "utilisation": 0.004 }));
    assert_eq!(
        (used("from_switch"), used("to_switch")),
        (vec![0.0, 1.0, 2.0], vec![1.0, 2.0, 0.0])
    );
    assert_eq!(tables.sum("links", "flits", json!({})), 4.0 * 4.0);
}

#[test]
fn buffers_hold_what_littles_law_says() {
    let (summary, tables) = measure(&small_dragonfly(
        json!({ "jobs.main.load": 0.3, "run.measure": "40 us", "network.switching": "flit", "network.max_packet": "1 flits", "network.vcs": 4 }),
    ));
    let job = &summary.jobs["main"];
    let (flits_per_ns, queueing) =
        (job.accepted.unwrap() * 72.0, job.latency_split_ns.unwrap().queueing);
    let waiting = tables.sum("switches", "waiting_flits", json!({}));
    assert_near(Some(waiting / (flits_per_ns * queueing)), 1.0, 0.1);
    // A flit is also in its buffer while it is routed and gets a VC.
    let resident = flits_per_ns * (queueing + 2.0 * job.switches_passed.unwrap());
    assert_near(Some(tables.sum("links", "occupancy_flits", json!({})) / resident), 1.0, 0.05);
}

#[test]
fn a_stash_holds_a_round_trip_of_its_endpoints_flits() {
    let stash = json!({ "use": "retransmission", "share": { "endpoint": 0.5 } });
    let (summary, tables) = measure(&small_dragonfly(json!({
        "network.links.latency": { "default": "1 ns", "global": "100 ns" },
        "network.endpoint.acks": true,
        "network.switch": { "kind": "tiled", "input_buffer": "400 flits", "output_buffer": "400 flits", "stash": stash },
    })));
    let job = &summary.jobs["main"];
    let round_trip = job.transaction_latency_ns.mean.unwrap();
    assert_near(job.message_latency_ns.mean, round_trip / 2.0, 0.05 * round_trip);
    let stashed = tables.sum("switches", "stash_occupancy_flits", json!({}));
    assert_near(Some(stashed / (job.accepted.unwrap() * 72.0 * round_trip)), 1.0, 0.05);
    assert_eq!(tables.column("switches", "stash_flits", json!({})), [800.0; 36]);
}

#[test]
fn the_minimal_share_follows_the_routing() {
    let share = |routing: Value, pattern| {
        let overrides = json!({ "network.routing": routing, "jobs.main.pattern": pattern });
        main_job(&small_dragonfly(overrides)).minimal_share
    };
    assert_eq!(share(json!("minimal"), "uniform"), Some(1.0));
    // Only a waypoint that is the destination's own switch, one of 32, makes no detour.
    assert_near(share(json!("valiant"), "next_group"), 1.0 / 32.0, 0.005);
    assert!(share(json!("ugal"), "uniform") > Some(0.95));
    assert!(share(json!("par"), "next_group") < Some(0.7));
}

#[test]
fn the_series_shows_when_a_job_ran_and_stays_short() {
    let messages: Vec<_> = (0..50).map(|nth| json!([1e9 + f64::from(nth), 0, 9, 64])).collect();
    let (_, tables) = measure(&small_dragonfly(
        json!({ "jobs.main": { "kind": "listed", "messages": messages } }),
    ));
    let starts = tables.column("series", "start_ns", json!({}));
    assert!((129..=256).contains(&starts.len()));
    assert_eq!(
        tables.column("series", "start_ns", json!({ "packets": 50 })),
        starts[starts.len() - 1..]
    );
}

#[test]
fn fairness_tells_one_sender_from_all() {
    let lone = main_job(&small_dragonfly(
        json!({ "jobs.main": { "kind": "listed", "messages": [[0, 0, 71, 6400]] } }),
    ));
    assert_near(lone.fairness.injected.jain, 1.0 / 72.0, 1e-12);
    assert_near(main_job(&small_dragonfly(json!({}))).fairness.accepted.jain, 1.0, 0.01);
}
