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
        SCHEDULE.replace("-1", "4294967295"),
        SCHEDULE.trim_end().replace(' ', " \t").replace(':', " :").replace("64b", "64 b"),
        SCHEDULE.replace("rank 1", "/* two\nlines */ rank 1").replace("tag 5", "tag 5 // five"),
        SCHEDULE.to_uppercase().replace("{\n}", "{}").replace("C: ", ""),
    ] {
        assert_eq!(digest(&variant), digest(SCHEDULE), "{variant}");
    }
    let utf_16 = format!("\u{feff}{SCHEDULE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let wide = Trace::of(&vec![("run.goal".into(), utf_16)]).unwrap();
    assert_eq!(crate::support::run(&wide.0).digest, digest(SCHEDULE));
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
fn of_steps_that_are_ready_together_sends_begin_first() {
    let finish = |steps: &str| {
        let other = "rank 1 {\nr: recv 1b from 0\nc: calc 5000\nc requires r\n}";
        goal(&format!("num_ranks 2\nrank 0 {{\n{steps}\n}}\n{other}")).unwrap().finish()
    };
    let alone = finish("send 1b to 1");
    assert_eq!(finish("calc 1000\nsend 1b to 1"), alone);
    let later = "a: calc 100\nb: calc 1000\nc: send 1b to 1\nb requires a\nc requires a";
    assert_eq!(finish(later), alone + 100.0);
}

#[test]
fn a_send_with_the_wildcard_tag_gets_a_warning() {
    let notes = |content: &str| goal(content).unwrap().outline().notes;
    assert!(notes(SCHEDULE).is_empty());
    assert!(
        notes(&SCHEDULE.replace("tag 6", "tag -1"))[0].starts_with("rank 0 sends with the tag -1")
    );
}

#[test]
fn a_schedule_that_cannot_finish_names_its_line() {
    let trace = goal("num_ranks 2\nrank 0 {\ncalc 1\nrecv 1b from 1\n}\nrank 1 {\n}");
    assert_eq!(trace.unwrap().waits(), ["0: a receive from rank 1 with tag 0 (line 4)"]);
}

#[test]
fn a_deep_chain_runs_and_is_refused_once_it_is_a_cycle() {
    const DEPTH: u32 = 20_000;
    let link = |nth| format!("l{nth}: calc 1 cpu {}\nl{nth} requires l{}\n", nth % 2, nth + 1);
    let chain: String = (0..DEPTH).map(link).collect();
    let schedule = |end| format!("num_ranks 1\nrank 0 {{\n{chain}l{DEPTH}: calc 0\n{end}}}");
    assert_eq!(goal(&schedule(String::new())).unwrap().finish(), f64::from(DEPTH));
    // All other steps are only behind the cycle.
    assert_refused(
        goal(&schedule(format!("l{DEPTH} irequires l{DEPTH}\n"))),
        &format!("line {}: this step is in a cycle", 3 + 2 * DEPTH),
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
        ("b requires a", "b requires a c", "line 6: `c` stands where the end of the line"),
        ("b requires a", "b requires a\na requires b", "is in a cycle of dependencies"),
        ("tag 6", "tag 6 tag 7", "line 7: `tag` stands twice"),
        ("calc 1000", "calc 1000 nic 1", "line 4: `nic` stands where `cpu` should"),
        ("send 64b", "send 64kb", "line 5: `64kb` stands where a size in bytes should"),
        ("nic 1", "nic 256", "line 7: `256` is too large for a NIC's number"),
        ("cpu 1", "cpu 65536", "line 7: `65536` is too large for a processor's number"),
        ("num_ranks 3", "num_ranks 4294967299", "line 1: 4294967299 ranks do not fit"),
        ("send 64b", "send 18446744073709551616b", "is too large for a size in bytes"),
        ("send 64b", "send 18446744073709551615b", "line 5: 18446744073709551615 B at a scale"),
        ("calc 1000", "calc 18446744073709551615", "rank 0 computes or pauses for"),
        ("c: send", "a: send", "line 7: the label `a` is taken"),
    ] {
        assert_refused(goal(&SCHEDULE.replace(old, new)), words);
    }
    assert_refused(goal(&"9".repeat(2 << 20)), "line 1: this line is over 1 MiB long");
    assert_refused(goal(""), "there is no `num_ranks`");
}

#[test]
fn mutations_are_survived() {
    assert_survives_mutations(&text("run.goal", SCHEDULE));
}
