//! Jobs that wait for another's end or repeat until then, and where programs are placed.

use flitwise::Status;
use serde_json::{Value, json};

use crate::programs::{column, finish, star, written};
use crate::{assert_refused, run, with};

/// The time between two epochs of a `star`.
const EPOCH_NS: f64 = 303.0;

fn slow() -> Value {
    written(json!([[["compute", 0, 20_000], ["send", 1, 1]], [["recv", 0, 0]]]))
}

#[test]
fn any_job_that_ends_can_follow_any_other() {
    let kinds = [
        slow(),
        json!({ "kind": "listed", "messages": [[500.0, 0, 1, 4000]] }),
        json!({ "kind": "batch", "messages": 5, "reply": "1 flit", "rounds": 2 }),
        json!({ "kind": "pulse", "messages": 3 }),
    ];
    for (first, second) in kinds.iter().flat_map(|first| kinds.iter().map(move |it| (first, it))) {
        let follower = with(second, json!({ "after": "main", "start": "1 us" }));
        let jobs = run(&with(&star(2, first.clone()), json!({ "jobs.next": follower }))).jobs;
        let (end, start) =
            (jobs["main"].finish_time_ns.unwrap(), jobs["next"].start_time_ns.unwrap());
        assert!((0.0..=EPOCH_NS).contains(&(start - 1000.0 - end)), "{end} {start}");
        let alone = finish(&star(2, second.clone()));
        assert!((jobs["next"].duration_ns / alone - 1.0).abs() < 0.05, "{first} {second}");
        assert_eq!(jobs["next"].finish_time_ns, Some(start + jobs["next"].duration_ns));
    }
}

#[test]
fn a_job_repeats_until_another_has_ended() {
    let noise = json!({ "kind": "skeleton", "of": { "kind": "gpcnet", "test": "put_incast" }, "until": "main" });
    let summary = run(&with(&star(4, slow()), json!({ "jobs.noise": noise })));
    let [end, cut] = ["main", "noise"].map(|job| summary.jobs[job].finish_time_ns.unwrap());
    assert_eq!((summary.status, &summary.warnings[..]), (Status::Completed, &[][..]));
    assert!((end..=end + EPOCH_NS).contains(&cut));
    assert!(summary.jobs["noise"].program.as_ref().unwrap().iterations > 20);
}

#[test]
fn a_job_that_is_ended_before_its_start_says_so() {
    let late = with(&slow(), json!({ "until": "main", "start": "1 ms" }));
    let summary = run(&with(&star(2, slow()), json!({ "jobs.late": late })));
    assert_eq!(summary.jobs["late"].start_time_ns, None);
    assert!(summary.warnings[0].contains("never began"), "{:?}", summary.warnings);
}

#[test]
fn a_stuck_job_ends_those_that_depend_on_it() {
    let config = with(
        &star(2, written(json!([[["recv", 1, 0]], []]))),
        json!({
            "jobs.follower": with(&slow(), json!({ "after": "main" })),
            "jobs.noise": with(&slow(), json!({ "until": "follower" })),
        }),
    );
    let summary = run(&config);
    assert_eq!(
        (summary.stuck.unwrap().job.as_str(), summary.jobs["follower"].start_time_ns),
        ("main", None)
    );
}

#[test]
fn ties_that_could_never_end_are_refused() {
    let endless = json!({ "kind": "synthetic", "load": 0.1 });
    for (settings, key) in [
        (json!({ "jobs.main.after": "mian" }), "jobs.main.after"),
        (json!({ "jobs.main.until": "main" }), "jobs.main.until"),
        (
            json!({ "jobs.main.until": "z", "jobs.z": with(&slow(), json!({ "after": "main" })) }),
            "jobs.main.until",
        ),
        (json!({ "jobs.main.until": "z", "jobs.z": endless }), "jobs.main.until"),
        (json!({ "jobs.z": endless, "jobs.z.after": "main" }), "jobs.z.after"),
        (
            json!({ "jobs.main.until": "z", "jobs.z": slow(), "jobs.main.iterations": 2 }),
            "jobs.main.iterations",
        ),
    ] {
        assert_refused(&with(&star(2, slow()), settings), key);
    }
}

#[test]
fn placements_interleave_and_go_by_group() {
    let config = json!({
        "network": { "topology": { "kind": "dragonfly", "endpoints_per_switch": 2, "switches_per_group": 2, "global_links_per_switch": 1 } },
        "jobs": { "main": { "kind": "collective", "operation": "barrier" } },
    });
    for (placement, nodes) in [
        (json!({ "kind": "interleaved", "share": 0.25 }), &[0, 4, 8][..]),
        (json!({ "kind": "by_group", "groups": [2, 0], "per_group": 2 }), &[8, 9, 0, 1]),
        (json!({ "kind": "by_group", "in_turn": true, "ranks": 5 }), &[0, 4, 8, 1, 5]),
        (json!({ "first": 3, "per_node": 2, "ranks": 3 }), &[3, 3, 4]),
        (json!([7, 2, 7]), &[7, 2, 7]),
    ] {
        let placed =
            column(&with(&config, json!({ "jobs.main.placement": placement })), "ranks", "node");
        assert_eq!(placed.iter().map(|&it| it as u32).collect::<Vec<_>>(), nodes);
    }
    let beyond = json!({ "jobs.main.placement": { "kind": "by_group", "groups": [3] } });
    assert_refused(&with(&config, beyond), "jobs.main.placement.groups");
}
