//! GOAL schedules.

use flitwise::ConfigError;

use crate::support::assert_refused;
use crate::traces::{Trace, assert_survives_mutations, text};

const SCHEDULE: &str = "num_ranks 3

rank 0 {
a: calc 1000
b: send 64b to 1 tag 5
b requires a
c: send 70000b to 1 tag 6 cpu 1 nic 1
}

rank 1 {
x requires y
x: recv 70000b from -1 tag -1
y: recv 64b from 0 tag 5
}

rank 2 {
}
";

fn goal(content: &str) -> Result<Trace, ConfigError> {
    Trace::of(&text("run.GOAL", content))
}

#[test]
fn every_way_of_saving_reads_alike() {
    let digest = |content: &str| crate::support::run(&goal(content).unwrap().0).digest;
    for variant in [
        format!("\u{feff}// A title\r\n{}", SCHEDULE.replace('\n', "\r\n")),
        SCHEDULE.replace('\n', "\r"),
        SCHEDULE.trim_end().replace(' ', " \t").replace(':', " :").replace("64b", "64 b"),
        SCHEDULE.replace("rank 1", "/* two\nlines */ rank 1").replace("tag 5", "tag 5 // five"),
        SCHEDULE.to_uppercase().replace("{\n}", "{}").replace("C: ", ""),
    ] {
        assert_eq!(digest(&variant), digest(SCHEDULE), "{variant}");
    }
    let outline = goal(SCHEDULE).unwrap().outline();
    assert_eq!((outline.ranks, outline.active_ranks, outline.point_to_point.bytes), (3, 2, 70_064));
}

#[test]
fn only_dependencies_and_processors_order_steps() {
    for (steps, finish) in [
        ("a: calc 100\nb: calc 30", 130.0),
        ("a: calc 100\nb: calc 30 cpu 1", 100.0),
        ("a: calc 100\nb: calc 30 cpu 1\nb requires a", 130.0),
        ("a: calc 100\nb: calc 30\nc: calc 50 cpu 1\nc irequires b", 150.0),
    ] {
        assert_eq!(
            goal(&format!("num_ranks 1\nrank 0 {{\n{steps}\n}}")).unwrap().finish(),
            finish,
            "{steps}"
        );
    }
}

#[test]
fn a_wildcard_leaves_the_messages_that_other_receives_name() {
    let schedule = "num_ranks 2
        rank 0 {\n a: recv 1b from -1 tag -1\n b: recv 1b from 1 tag 9\n b requires a\n}
        rank 1 {\n send 1b to 0 tag 9\n send 1b to 0 tag 1\n}";
    assert_eq!(goal(schedule).unwrap().job().messages, 2);
    assert_eq!(goal(&schedule.replace("tag 1", "tag 9")).unwrap().job().messages, 2);
}

#[test]
fn a_schedule_that_cannot_finish_names_its_lines() {
    let trace =
        goal("num_ranks 2\nrank 0 {\nrecv 1b from 1\n}\nrank 1 {\na: calc 1\na requires a\n}");
    assert_eq!(
        trace.unwrap().waits(),
        [
            "0: a receive from rank 1 with tag 0 (line 3)",
            "1: the step of line 6, which is in or behind a cycle of dependencies",
        ]
    );
}

#[test]
fn faults_are_refused_with_their_line() {
    for (old, new, words) in [
        ("num_ranks 3", "num_ranks 9", "line 1: 9 ranks do not fit"),
        ("num_ranks 3", "num_ranks 4", "rank 3 has no block"),
        ("num_ranks 3", "num_ranks 2", "line 16: there is no rank 2"),
        ("num_ranks 3", "", "line 3: `rank` stands where `num_ranks` should"),
        ("rank 2 {\n}", "rank 2 {", "the file ends inside rank 2"),
        ("rank 2", "rank 1", "line 16: rank 1 has a second block"),
        ("calc 1000", "sleep 1000", "line 4: `sleep` stands where `send`"),
        ("calc 1000", "calc 1.5", "line 4: `1.5` stands where a time"),
        ("to 1 tag 5", "to 3 tag 5", "line 5: there is no rank 3"),
        ("to 1 tag 5", "to", "line 5: the line ends where a rank should"),
        ("x requires y", "x requires z", "line 11: rank 1 has no label `z`"),
        ("c: send", "a: send", "line 7: the label `a` is taken"),
    ] {
        assert_refused(goal(&SCHEDULE.replace(old, new)), words);
    }
    assert_refused(goal(""), "there is no `num_ranks`");
}

#[test]
fn mutations_are_survived() {
    assert_survives_mutations(&text("run.goal", SCHEDULE));
}
