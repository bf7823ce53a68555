//! htsim's connection matrices.

use serde_json::json;

use crate::support::{assert_refused, run};
use crate::traces::{Trace, assert_survives_mutations, text};

/// A flow of this size takes a microsecond.
const SIZE: &str = "size 32000";

fn matrix(flows: &[&str], triggers: &[&str]) -> String {
    let header = format!("Nodes 8\nConnections {}\nTriggers {}\n", flows.len(), triggers.len());
    let flows = flows.iter().map(|flow| format!("{flow} {SIZE}\n"));
    header + &flows.chain(triggers.iter().map(|it| format!("trigger {it}\n"))).collect::<String>()
}

fn microseconds(flows: &[&str], triggers: &[&str]) -> f64 {
    (Trace::of(&text("m.cm", &matrix(flows, triggers))).unwrap().finish() / 1e3).floor()
}

#[test]
fn each_type_of_trigger_releases_its_flows() {
    let flows = [
        "0->1 id 1 start 0 send_done_trigger 1",
        "2->3 id 2 start 3000000 recv_done_trigger 1",
        "4->5 id 3 trigger 1 send_done_trigger 2",
        "6->7 id 4 trigger 1",
        "4->5 id 5 trigger 2 send_done_trigger 3",
        "4->5 id 6 trigger 3 send_done_trigger 4",
        "4->5 id 7 trigger 4",
    ];
    let chain = ["id 2 oneshot", "id 3 oneshot", "id 4 oneshot"];
    let finish = |first, flows: &[&str]| microseconds(flows, &[&[first], &chain[..]].concat());
    // The chain of four begins with the first firing, or with the second.
    assert_eq!(finish("id 1 oneshot", &flows), 5.0);
    assert_eq!(finish("id 1 multishot", &flows), 5.0);
    assert_eq!(finish("id 1 barrier count 2", &flows), 8.0);
    let mut swapped = flows;
    swapped.swap(2, 3);
    assert_eq!(finish("id 1 multishot", &swapped), 8.0);
    assert_eq!(finish("id 1 oneshot", &swapped), 5.0);
}

#[test]
fn a_trigger_that_never_fires_leaves_its_flows_stuck() {
    let content = matrix(
        &["0->1 start 0 send_done_trigger 1", "2->3 trigger 1"],
        &["id 1 barrier count 4000000000"],
    );
    let trace = Trace::of(&text("m.cm", &content)).unwrap();
    assert_eq!(trace.waits().len(), 2);
    assert!(trace.outline().notes[0].contains("line 5 can never start"));
}

#[test]
fn the_unit_of_start_times_can_be_chosen() {
    let files = text("m.cm", &matrix(&["0->1 id 1 msg start 4", "0->1 id 1 msg 2 start 4"], &[]));
    let [ps, us] =
        ["ps", "us"].map(|unit| Trace::with(&files, json!({ "start_unit": unit })).unwrap());
    assert_eq!(us.finish() - ps.finish(), 4000.0);
    assert_eq!((ps.outline().notes.len(), us.outline().notes.len(), us.job().messages), (0, 0, 2));
}

#[test]
fn times_that_look_like_microseconds_get_a_warning() {
    for (flow, reason) in [
        ("0->1 start 4", Some("all its flows start within a nanosecond")),
        ("0->1 id 1 msg start 4000", Some("htsim starts a `msg` by microseconds")),
        ("0->1 id 1 msg start 0", None),
        ("0->1 start 4000", None),
    ] {
        let notes = Trace::of(&text("m.cm", &matrix(&[flow], &[]))).unwrap().outline().notes;
        assert_eq!(notes.first().and_then(|it| it.split(':').next()), reason, "{flow}");
    }
}

#[test]
fn all_that_htsim_reads_alike_reads_alike() {
    let plain = matrix(&["0->1 id 1 start 0"], &[]);
    let digest = |name, content: &str| run(&Trace::of(&text(name, content)).unwrap().0).digest;
    for variant in [
        format!("An incast, by a script\n\n{plain}"),
        plain.replace("id 1", "id 1 addon send_done_trigger 0"),
        plain.replace(SIZE, "size 32000.0").replace("start 0", "start 0.000000"),
    ] {
        assert_eq!(digest("m.tm", &variant), digest("m.cm", &plain), "{variant}");
    }
}

#[test]
fn faults_are_refused_with_their_line() {
    let sound = matrix(&["0->1 start 0 send_done_trigger 1", "2->3 trigger 1"], &["id 1 oneshot"]);
    for (old, new, words) in [
        ("Nodes 8", "Nodes 9", "line 1: 9 ranks do not fit"),
        ("Nodes 8\n", "Nodes 8 ", "line 1: `Connections` stands where the end of the line"),
        ("Nodes 8", "Nodes 3", "line 5: there is no node 3"),
        (
            "Connections 2",
            "Connections 3",
            "line 2: the header counts 3 for `Connections`, and the file holds 2",
        ),
        ("trigger id 1 oneshot", "", "line 3: the header counts 1 for `Triggers`"),
        ("id 1 oneshot", "id 2 oneshot", "line 4: there is no trigger 1"),
        ("oneshot", "barrier", "line 6: a trigger needs"),
        ("id 1 oneshot", "id 0 oneshot", "line 6: the id 0 stands for no trigger"),
        (SIZE, "size 0", "line 4: in htsim a flow of size 0 never ends"),
        (SIZE, "size 2e6", "line 4: `2e6` stands where a size"),
        (SIZE, "size 18446744073709551615", "line 4: 18446744073709551615 B at a scale"),
        ("Nodes 8", "Nodes 4294967304", "line 1: 4294967304 ranks do not fit"),
        ("Connections 2", "Connections 18446744073709551615", "and the file holds 2"),
        ("0->1", "0->4294967297", "line 4: `4294967297` is too large for a node"),
        ("0->1", "0 -> 1", "line 4: `0` stands where a flow such as `0->1`"),
        ("start 0", "", "line 4: a flow needs"),
        ("start 0", "start 1e29", "line 4: a pause of"),
        ("start 0", "start -1", "line 4: `-1` stands where a time should"),
        ("start 0", "start 0 colour 3", "line 4: `colour` stands"),
    ] {
        assert_refused(Trace::of(&text("m.cm", &sound.replace(old, new))), words);
    }
    assert_survives_mutations(&text("m.cm", &format!("# A comment\n{sound}")));
}
