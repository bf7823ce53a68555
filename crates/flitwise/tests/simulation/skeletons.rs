//! Skeletons: each finishes, says what it is, and sends what its source says.

use flitwise::Status;
use flitwise::config::models;
use serde_json::{Value, json};

use crate::programs::{column, finish, star};
use crate::{assert_near, assert_refused, main_job, plan, run, with};

fn skeleton(ranks: u32, of: Value) -> Value {
    star(ranks, json!({ "kind": "skeleton", "of": of }))
}

#[test]
fn each_finishes_on_awkward_numbers_of_ranks_and_is_labelled() {
    let tests = [
        "ring_bandwidth",
        "all_reduce",
        "get_latency",
        "put_bandwidth",
        "all_to_all",
        "send_incast",
        "put_incast",
        "get_broadcast",
    ];
    let mut all: Vec<_> =
        tests.iter().map(|test| json!({ "kind": "gpcnet", "test": test })).collect();
    all.push(json!({ "kind": "training", "tensor": 2 }));
    for model in models().into_iter().filter(|model| model.family == "skeleton") {
        let axes = model.schema["properties"]["grid"]["default"].as_array().map(Vec::len);
        all.push(json!({ "kind": model.kind, "grid": axes.map(|axes| &[2, 3, 1][..axes]) }));
        all.last_mut().unwrap().as_object_mut().unwrap().retain(|_, value| !value.is_null());
    }
    for (of, ranks) in all.iter().flat_map(|of| [(of, 6), (of, 7), (of, 16)]) {
        let settings = json!({ "jobs.main": { "iterations": 2, "scale": 1e-4 } });
        let summary = run(&with(&skeleton(ranks, of.clone()), settings));
        let program = summary.jobs["main"].program.as_ref().unwrap();
        assert_eq!(
            (summary.status, &summary.warnings[..]),
            (Status::Completed, &[][..]),
            "{of} {:?}",
            summary.stuck
        );
        assert!(program.skeleton && program.origin.starts_with("a skeleton of"));
        assert!(
            program.guessed.iter().all(|guess| !guess.ends_with("null")),
            "{:?}",
            program.guessed
        );
    }
}

#[test]
fn the_stashing_papers_applications_have_the_sizes_of_its_table_ii() {
    let large = json!({ "network": { "topology": { "kind": "mesh", "shape": [12, 12, 12] } } });
    for (of, ranks) in [
        ("bigfft", 1024),
        ("amg", 1728),
        ("multigrid", 1000),
        ("fill_boundary", 1000),
        ("amr", 1728),
        ("minife", 1152),
    ] {
        let config = with(&large, json!({ "jobs.main": { "kind": "skeleton", "of": of } }));
        assert_eq!(plan(&config).findings().programs["main"].ranks, ranks);
        assert_refused(&skeleton(8, json!(of)), "jobs.main.of.grid");
    }
}

#[test]
fn embers_patterns_send_what_their_grids_imply() {
    let sent = |of| {
        main_job(&with(&skeleton(12, of), json!({ "jobs.main.iterations": 1 })))
            .program
            .unwrap()
            .point_to_point
            .messages
    };
    // A grid of 3 by 2 by 2 has 20 faces, and one of 4 by 3 has 17.
    assert_eq!(sent(json!("halo3d")), 2 * 20);
    assert_eq!(sent(json!({ "kind": "sweep3d", "message": "8 B" })), 8 * 10 * 17);
    assert_eq!(sent(json!("incast")), 11);
}

#[test]
fn gradients_are_reduced_while_the_computation_goes_on() {
    let step = |compute: &str| {
        finish(&skeleton(4, json!({ "kind": "resnet", "gradients": "400 KB", "compute": compute })))
    };
    assert!(step("300 us") - 300e3 < 0.25 * step("0 ns"));
}

#[test]
fn service_times_have_their_mean_and_variation() {
    for (distribution, variation) in [("gamma", 0.0), ("gamma", 1.0), ("log_normal", 0.5)] {
        let of = json!({ "kind": "client_server", "response": "1 B", "distribution": distribution, "variation": variation });
        let config = with(&skeleton(2, of), json!({ "jobs.main.iterations": 2000 }));
        let times = column(&config, "iterations", "max_ns");
        let mean = times.iter().sum::<f64>() / 2000.0;
        let deviation = (times.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / 2000.0).sqrt();
        assert_near(Some(mean), 20_400.0, 1500.0);
        assert_near(Some(deviation / 20_000.0), variation, 0.1);
    }
}
