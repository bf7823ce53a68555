//! The steps of programs, and how long each takes.

use flitwise::job::{JobModel, Machine, ProgramJob};
use flitwise::program::{ANY_SOURCE, Mode, Program, ProgramModel, Script, Step, Transfer};
use flitwise::{Column, ConfigError, JobSummary, Monitor, Simulation, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::determinism::{assert_one_digest, cases};
use crate::networks::Draw;
use crate::{assert_near, assert_refused, main_job, plan, run, with};

/// By rank, its calls: each a verb, a peer and a number. A peer of 99 is any.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Written {
    ranks: Vec<Vec<(String, u32, u64)>>,
}

flitwise::register!(dyn JobModel, "written", ProgramJob<Written>);

fn call(it: &mut Script, (verb, peer, number): &(String, u32, u64)) {
    let (peer, number) = (if *peer == 99 { ANY_SOURCE } else { *peer }, *number);
    match verb.as_str() {
        "compute" => it.compute(number as f64),
        "send" => it.send(peer, number, 0),
        "recv" => it.receive(peer, number),
        "flush" => it.flush(),
        "wait" => it.wait_all(),
        _ => {
            it.start(match verb.as_str() {
                "isend" => Step::Send(Transfer::new(peer, number, 0), Mode::Standard),
                "irecv" => Step::Receive(Transfer::new(peer, 0, number)),
                "signal" => Step::Send(Transfer::new(peer, 0, number), Mode::Signal),
                "put" => Step::Put(Transfer::new(peer, number, 0)),
                _ => Step::Get(Transfer::new(peer, number, 0)),
            });
        }
    }
}

impl ProgramModel for Written {
    fn build(&self, _: &Machine) -> Result<Program, ConfigError> {
        let ranks = self.ranks.clone();
        Ok(Program::scripted("a test", ranks.len() as u32, move |it| {
            ranks[it.rank as usize].iter().for_each(|each| call(it, each));
        }))
    }
}

pub fn written(ranks: Value) -> Value {
    json!({ "kind": "written", "ranks": ranks })
}

/// Links of 32 B per nanosecond and 100 ns, to one switch that leaves no gap between packets.
pub fn star(endpoints: u32, job: Value) -> Value {
    json!({
        "network": {
            "topology": { "kind": "single_switch", "endpoints": endpoints },
            "links": { "latency": "100 ns" },
            "switch": "output_queued",
        },
        "jobs": { "main": job },
    })
}

pub fn finish(config: &Value) -> f64 {
    main_job(config).finish_time_ns.unwrap_or_else(|| panic!("{:?}", run(config).stuck))
}

/// From a call until one flit has arrived.
pub fn latency() -> f64 {
    finish(&star(2, written(json!([[["send", 1, 1]], [["recv", 0, 0]]]))))
}

/// A column of numbers in one of a run's tables.
pub fn column(config: &Value, table: &str, name: &str) -> Vec<f64> {
    let (plan, monitor, mut cells) = (plan(config), Monitor::default(), Vec::new());
    let mut simulation = Simulation::new(&plan, &monitor).unwrap();
    simulation.advance(f64::INFINITY).unwrap();
    simulation.tables(|it| {
        for (_, column) in it.columns.iter().filter(|column| (it.name, column.0) == (table, name)) {
            cells.extend((0..it.rows).map(|row| match column {
                Column::Float(cell) => cell(row).unwrap_or(f64::NAN),
                Column::Integer(cell) => cell(row).unwrap() as f64,
                _ => unreachable!(),
            }));
        }
    });
    cells
}

#[test]
fn an_eager_send_ends_at_once_and_a_large_one_awaits_its_receive() {
    let late = |bytes| {
        star(2, written(json!([[["send", 1, bytes]], [["compute", 0, 50_000], ["recv", 0, 0]]])))
    };
    let [eager, large] = [65_535, 65_536].map(|bytes| column(&late(bytes), "ranks", "finish_ns"));
    assert_near(Some(eager[0]), 2048.0, 20.0);
    assert_eq!(eager[1], 50_000.0);
    // Leave to send goes back, and the data follows.
    assert_near(Some(large[1]), 50_000.0 + 2.0 * latency() + 2048.0, 5.0);
    let job = main_job(&late(65_536));
    assert_eq!((job.messages, job.bytes, job.packets), (1, 65_536, 128 + 2));
    assert_eq!(job.transaction_latency_ns.max, Some(large[1]));
    assert_eq!(
        finish(&with(&late(65_536), json!({ "jobs.main.eager_limit": "64 KiB" }))),
        50_000.0
    );
}

#[test]
fn leave_to_send_does_not_wait_behind_data() {
    let first = json!([["irecv", 1, 0], ["isend", 1, 320_000], ["wait", 0, 0]]);
    let second =
        json!([["irecv", 0, 0], ["compute", 0, 1000], ["isend", 0, 320_000], ["wait", 0, 0]]);
    assert_near(
        Some(finish(&star(2, written(json!([first, second]))))),
        11_000.0 + 3.0 * latency(),
        30.0,
    );
}

#[test]
fn a_flush_awaits_puts_and_gets_which_need_no_receive() {
    for verb in ["put", "get"] {
        let job = main_job(&star(
            2,
            written(json!([[[verb, 1, 3200], ["flush", 0, 0], ["compute", 0, 70]], []])),
        ));
        assert_near(job.finish_time_ns, 2.0 * latency() + 100.0 + 70.0, 2.0);
        assert_eq!((job.messages, job.bytes), (1, 3200));
    }
}

#[test]
fn overhead_is_paid_for_each_message_at_both_ends() {
    let config = star(
        2,
        written(json!([[["isend", 1, 1], ["isend", 1, 1]], [["recv", 0, 0], ["recv", 0, 0]]])),
    );
    let job = main_job(&with(&config, json!({ "jobs.main.overhead": "500 ns" })));
    assert_eq!(job.finish_time_ns, Some(1500.0 + latency()));
    assert_eq!(job.program.unwrap().overhead_ns, 1000.0);
}

#[test]
fn computation_is_scaled_and_a_ranks_time_adds_up() {
    let config = star(
        2,
        written(json!([[["compute", 0, 11_000_000_000u64], ["send", 1, 1]], [["recv", 99, 0]]])),
    );
    for scale in [1.0, 0.5, 0.0] {
        let config = with(&config, json!({ "jobs.main.compute_scale": scale }));
        let [computed, waited, finished] =
            ["compute_ns", "wait_ns", "finish_ns"].map(|it| column(&config, "ranks", it));
        assert_eq!(
            (computed[0], computed[1], waited[1]),
            (scale * 11e9, 0.0, scale * 11e9 + latency())
        );
        assert_eq!([0, 1].map(|rank| computed[rank] + waited[rank]), finished[..]);
        assert_eq!(column(&config, "activity", "compute_ns").iter().sum::<f64>(), computed[0]);
    }
}

#[test]
fn computations_shorter_than_a_tick_add_up() {
    let job =
        json!({ "ranks": [[["compute", 0, 400]]], "compute_scale": 1e-3, "iterations": 1000 });
    assert_eq!(finish(&star(2, with(&written(json!([])), job))), 400.0);
}

#[test]
fn an_idle_rank_completes_every_iteration() {
    let job = with(&written(json!([[["compute", 0, 1]], []])), json!({ "iterations": 2000 }));
    assert_eq!(column(&star(2, job), "ranks", "iterations"), [2000.0; 2]);
}

#[test]
fn sizes_are_scaled_and_may_pass_32_bits() {
    let job = with(
        &written(json!([[["send", 1, 5_000_000_001u64]], [["recv", 0, 0]]])),
        json!({ "placement": [0, 0] }),
    );
    assert_eq!(main_job(&star(2, job.clone())).bytes, 5_000_000_001);
    assert_eq!(main_job(&star(2, with(&job, json!({ "scale": 1e-7 })))).bytes, 501);
}

#[test]
fn ranks_of_one_node_copy_through_its_memory() {
    let job = written(json!([
        [["send", 1, 5000], ["send", 2, 5000]],
        [["recv", 0, 0]],
        [["recv", 0, 0]]
    ]));
    let config = with(&star(2, job), json!({ "jobs.main.placement.per_node": 2 }));
    assert_eq!(column(&config, "ranks", "node"), [0.0, 0.0, 1.0]);
    assert_eq!(column(&config, "ranks", "finish_ns")[1], 100.0 + 5000.0 / 50.0);
    let job = main_job(&config);
    assert_eq!((job.ranks, job.messages, job.packets), (3, 2, 10));
    assert_refused(
        &star(2, json!({ "kind": "synthetic", "load": 0.1, "placement": [0, 0] })),
        "jobs.main.placement",
    );
}

#[test]
fn messages_take_the_nics_that_the_job_chooses() {
    let sends = json!([["isend", 3, 3200], ["isend", 3, 6400], ["wait", 0, 0]]);
    let job = written(json!([sends, [], [], [["recv", 0, 0], ["recv", 0, 0]]]));
    for (nic, expected) in
        [("in_turn", [1, 2, 1, 2]), ("by_rank", [3, 0, 0, 3]), ("by_destination", [0, 3, 0, 3])]
    {
        let settings = json!({ "network.node.endpoints": 2, "jobs.main": { "placement": { "per_node": 2 }, "nic": nic } });
        let config = with(&star(4, job.clone()), settings);
        let [sent, received] = ["injected", "accepted"].map(|it| column(&config, "endpoints", it));
        let hundreds = [sent[0], sent[1], received[2], received[3]]
            .map(|it| (it * finish(&config) / 100.0).round() as u32);
        assert_eq!(hundreds, expected, "{nic}");
    }
}

#[test]
fn a_nic_on_another_switch_is_the_nodes_latency_away() {
    let job = written(json!([[["send", 1, 1], ["send", 1, 1]], [["recv", 0, 0], ["recv", 0, 0]]]));
    let config = |latency: &str| {
        json!({
            "network": { "topology": { "kind": "mesh", "shape": [4] }, "node": { "endpoints": 2, "latency": latency } },
            "jobs": { "main": job },
        })
    };
    assert_eq!(finish(&config("300 ns")) - finish(&config("100 ns")), 400.0);
}

#[test]
fn messages_between_two_ranks_match_in_order_though_they_overtake() {
    let sends = json!([["isend", 1, 32_000], ["isend", 1, 1], ["wait", 0, 0]]);
    let job = written(json!([sends, [["recv", 0, 0], ["compute", 0, 5000], ["recv", 0, 0]]]));
    let config = with(&star(4, job), json!({ "network.node.endpoints": 2 }));
    assert_near(Some(finish(&config)), latency() + 1000.0 + 5000.0, 2.0);
}

#[test]
fn ranks_that_wait_for_ever_are_named_even_beside_endless_traffic() {
    let job = written(json!([[["send", 1, 100_000]], [["recv", 0, 7]], [["compute", 0, 900]]]));
    let alone = star(4, job);
    for config in
        [with(&alone, json!({ "jobs.noise": { "kind": "synthetic", "load": 0.1 } })), alone]
    {
        let summary = run(&config);
        let stuck = summary.stuck.unwrap();
        assert_eq!((summary.status, summary.jobs["main"].status), (Status::Stuck, Status::Stuck));
        let waits: Vec<_> = stuck.ranks.iter().map(|it| (it.rank, it.waits_for.as_str())).collect();
        assert_eq!(
            waits,
            [
                (0, "a send of 100000 B to rank 1 with tag 0"),
                (1, "a receive from rank 0 with tag 7")
            ]
        );
        assert!(stuck.explanation.contains("eager_limit"), "{}", stuck.explanation);
    }
}

#[test]
fn a_lost_handshake_ends_as_stuck() {
    let config = star(2, written(json!([[["send", 1, 100_000]], [["recv", 0, 0]]])));
    let stuck = run(&with(&config, json!({ "network.errors.link_loss": 1.0 }))).stuck.unwrap();
    assert_eq!((stuck.source, stuck.ranks.len()), (Some(0), 2));
}

#[test]
fn doubtful_programs_get_a_warning_or_are_refused() {
    let warnings = |ranks| run(&star(2, written(ranks))).warnings.join("\n");
    assert!(warnings(json!([[["compute", 0, 5]], []])).contains("sends nothing"));
    assert!(warnings(json!([[["send", 1, 5]], []])).contains("no receive took 1"));
    assert_eq!(warnings(json!([[["send", 1, 5]], [["recv", 0, 0]]])), "");
    for (ranks, settings, key) in [
        (json!([[], [], []]), json!({}), "jobs.main"),
        (json!([[["send", 2, 5]], []]), json!({}), "jobs.main"),
        (json!([[["send", 1, 1u64 << 41]], []]), json!({}), "jobs.main"),
        (json!([[["compute", 0, 1u64 << 63]]]), json!({}), "jobs.main.compute_scale"),
        (json!([[]]), json!({ "iterations": 0 }), "jobs.main.iterations"),
        (json!([[]]), json!({ "algorithms.gather": "ring" }), "jobs.main.algorithms.gather"),
    ] {
        assert_refused(&star(2, with(&written(ranks), settings)), key);
    }
}

#[test]
fn iterations_have_their_own_times() {
    let config = star(
        2,
        json!({ "kind": "skeleton", "of": { "kind": "ping_pong", "message": "1 B" }, "iterations": 3 }),
    );
    let round_trip = 2.0 * latency();
    assert_eq!(
        column(&config, "iterations", "finish_ns"),
        [1.0, 2.0, 3.0].map(|it| it * round_trip)
    );
    let JobSummary { program: Some(program), .. } = main_job(&config) else { unreachable!() };
    assert_eq!((program.iterations, program.iteration_ns.max), (3, Some(round_trip)));
}

#[test]
fn programs_have_one_digest_on_random_networks_beside_other_jobs() {
    for seed in 0..cases(180) / 6 {
        let mut draw = Draw::new(seed);
        let mut config = if seed % 3 == 0 { draw.eventful_config() } else { draw.busy_config() };
        let endpoints = plan(&config).findings().endpoints;
        let nics = if endpoints.is_multiple_of(2) && draw.chance(0.4) { 2 } else { 1 };
        let skeleton = draw.pick(json!([
            { "kind": "halo3d", "face": "70 B", "compute": "30 ns" },
            { "kind": "gpcnet", "test": "get_latency" },
            { "kind": "gpcnet", "test": "put_incast", "message": "50 B" },
            { "kind": "resnet", "gradients": "200 B", "buckets": 2, "compute": "90 ns" },
        ]));
        let ranks = (2 * endpoints / nics).min(6);
        let signals =
            json!([[["signal", 1, 3], ["recv", 99, 4]], [["recv", 0, 3], ["signal", 0, 4]]]);
        let spread = json!({ "kind": "random", "per_node": 2, "ranks": ranks });
        config = with(
            &config,
            json!({
                "network.node": { "endpoints": nics, "latency": draw.pick(json!(["1 ns", "40 ns"])) },
                "network.endpoint.send_queues": draw.pick(json!(["per_destination", "single", "per_job"])),
                "jobs.main.load": 0.02,
                "jobs.app": {
                    "kind": "skeleton", "of": skeleton, "iterations": 2, "placement": spread,
                    "overhead": draw.pick(json!(["0 ns", "7 ns"])), "eager_limit": "60 B",
                },
                "jobs.then": with(&written(signals), json!({ "after": "app", "placement": "random" })),
                "jobs.meanwhile": { "kind": "collective", "operation": "barrier", "until": "then", "placement": spread },
            }),
        );
        if endpoints / nics > 1 {
            assert_one_digest(&config);
        }
    }
}
