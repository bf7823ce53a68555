//! Chakra execution traces.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::encoding::{bytes, double, encode_varint, string, uint64};
use serde_json::json;

use crate::support::assert_refused;
use crate::traces::{Files, Trace, assert_survives_mutations};

const COMPUTE: u64 = 4;
const SEND: u64 = 5;
const RECEIVE: u64 = 6;
const COLLECTIVE: u64 = 7;
/// A tag that is written as a number with a fraction.
const AS_DOUBLE: u64 = u64::MAX;

/// It lasts 10 µs. Its attributes take the types of integer in turn.
fn node(id: u64, kind: u64, depends_on: &[u64], attributes: &[(&str, u64)]) -> Vec<u8> {
    let mut node = Vec::new();
    [(1, id), (3, kind), (7, 10)]
        .iter()
        .filter(|it| it.1 != 0)
        .for_each(|(tag, it)| uint64::encode(*tag, it, &mut node));
    uint64::encode_packed(5, depends_on, &mut node);
    for (&(name, value), tag) in attributes.iter().zip([9, 13, 7, 11].into_iter().cycle()) {
        let mut attribute = Vec::new();
        string::encode(1, &name.into(), &mut attribute);
        match name {
            "pg_name" => string::encode(29, &value.to_string(), &mut attribute),
            "involved_dim" => bytes::encode(28, &vec![0x0a, 2, 1, value as u8], &mut attribute),
            "comm_tag" if value == AS_DOUBLE => double::encode(3, &1.0, &mut attribute),
            _ => uint64::encode(tag, &value, &mut attribute),
        }
        bytes::encode(10, &attribute, &mut node);
    }
    node
}

fn files(ranks: u64, nodes: impl Fn(u64) -> Vec<Vec<u8>>) -> Files {
    let file = |rank| {
        let mut file = Vec::new();
        for message in [b"\x0a\x050.0.4".to_vec()].into_iter().chain(nodes(rank)) {
            encode_varint(message.len() as u64, &mut file);
            file.extend(message);
        }
        (format!("run.{rank}.et"), file)
    };
    (0..ranks).map(file).collect()
}

fn collective(id: u64, kind: u64, bytes: u64) -> Vec<u8> {
    node(id, COLLECTIVE, &[], &[("comm_type", kind), ("comm_size", bytes)])
}

/// A ring in which each rank sends before it receives, and then computes.
fn ring() -> Files {
    files(3, |rank| {
        vec![
            node(2, COMPUTE, &[1], &[]),
            node(
                0,
                SEND,
                &[],
                &[("comm_size", 96_000), ("comm_dst", (rank + 1) % 3), ("comm_tag", 4)],
            ),
            node(
                1,
                RECEIVE,
                &[0],
                &[("comm_tag", 4), ("comm_src", (rank + 2) % 3), ("comm_size", 96_000)],
            ),
            node(3, COLLECTIVE, &[2], &[("comm_type", 9)]),
        ]
    })
}

fn zipped(files: Files, suffix: &str) -> Files {
    let zip = |(name, content): (String, Vec<u8>)| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&content).unwrap();
        (name + suffix, encoder.finish().unwrap())
    };
    files.into_iter().map(zip).collect()
}

#[test]
fn any_ranks_file_names_the_trace_whether_zipped_or_not() {
    let job = Trace::of(&ring()).unwrap().job();
    assert_eq!(job.bytes, 3 * 96_000);
    assert!((13_000.0..13_100.0).contains(&job.finish_time_ns.unwrap()));
    for mut files in [ring(), zipped(ring(), ""), zipped(ring(), ".gz")] {
        files.rotate_left(1);
        let trace = Trace::of(&files).unwrap();
        assert_eq!(
            (trace.finish(), trace.0.plan.further_files().count()),
            (job.finish_time_ns.unwrap(), 2)
        );
    }
}

#[test]
fn some_files_may_be_zipped_and_others_not() {
    let mut files = ring();
    let last = zipped(files.split_off(2), ".gz");
    files.extend(last);
    assert_eq!(Trace::of(&files).unwrap().outline().ranks, 3);
}

#[test]
fn a_size_is_a_ranks_whole_buffer_but_for_gathers() {
    // All-reduce, all-gather, all-to-all and reduce-scatter.
    for (kind, bytes) in [(0, 2 * 3 * 4000), (2, 4 * 3 * 4000), (6, 3 * 4000), (7, 3 * 4000)] {
        assert_eq!(
            Trace::of(&files(4, |_| vec![collective(0, kind, 4000)])).unwrap().job().bytes,
            bytes
        );
    }
}

#[test]
fn a_process_group_has_the_ranks_that_name_it() {
    let nodes = |rank| {
        let upper =
            node(0, COLLECTIVE, &[], &[("comm_type", 0), ("comm_size", 1024), ("pg_name", 1)]);
        [(rank >= 4).then_some(upper), Some(collective(1, 2, 64))].into_iter().flatten().collect()
    };
    let collectives = Trace::of(&files(8, nodes)).unwrap().job().program.unwrap().collectives;
    assert_eq!(
        collectives.iter().map(|it| (it.ranks, it.calls)).collect::<Vec<_>>(),
        [(4, 1), (8, 1)]
    );
}

#[test]
fn a_lone_rank_is_summarised_and_run_only_when_replicated() {
    let lone =
        files(1, |_| vec![collective(0, 0, 4000), node(1, COLLECTIVE, &[], &[("is_cpu_op", 1)])]);
    let trace = Trace::of(&lone).unwrap();
    assert_eq!((trace.outline().collectives.len(), trace.outline().computations), (1, 1));
    assert!(trace.0.plan.refusal().unwrap().fix.contains("replicate"));
    assert_eq!(Trace::with(&lone, json!({ "replicate": 4 })).unwrap().job().bytes, 2 * 3 * 4000);
    assert_refused(Trace::with(&ring(), json!({ "replicate": 4 })), "by their numbers");
}

#[test]
fn control_dependencies_are_followed_unless_they_are_broken() {
    for (control, finish, notes) in
        [([0, 0], 10e3, 0), ([0, 1], 20e3, 0), ([9, 1], 10e3, 1), ([2, 1], 10e3, 1)]
    {
        let nodes = (1..).zip(control).map(|(id, earlier)| {
            let mut node = node(id, COMPUTE, &[], &[("is_cpu_op", id % 2)]);
            uint64::encode_packed(4, (earlier > 0).then_some(earlier).as_slice(), &mut node);
            node
        });
        let trace = Trace::of(&files(1, |_| nodes.clone().collect())).unwrap();
        assert_eq!((trace.finish(), trace.outline().notes.len()), (finish, notes), "{control:?}");
    }
}

#[test]
fn invalid_nodes_and_metadata_take_no_time() {
    let chain = (0..5).map(|kind| node(kind, kind, kind.checked_sub(1).as_slice(), &[]));
    assert_eq!(Trace::of(&files(1, |_| chain.clone().collect())).unwrap().finish(), 30e3);
}

#[test]
fn a_receive_needs_no_size() {
    let nodes = |rank| match rank {
        0 => vec![node(1, SEND, &[], &[("comm_dst", 1), ("comm_size", 8)])],
        _ => vec![node(1, RECEIVE, &[], &[("comm_src", 0), ("comm_dst", 1)])],
    };
    let outline = Trace::of(&files(2, nodes)).unwrap().outline();
    assert_eq!((outline.receives, outline.computations), (1, 0));
}

#[test]
fn what_needs_a_model_of_the_machine_gets_a_warning() {
    let notes = |duration, second_dimension| {
        let mut computation = node(1, COMPUTE, &[], &[("num_ops", 1000)]);
        uint64::encode(7, &duration, &mut computation);
        let sum = [("comm_type", 0), ("comm_size", 8), ("involved_dim", second_dimension)];
        let nodes = |_| vec![computation.clone(), node(2, COLLECTIVE, &[], &sum)];
        Trace::of(&files(2, nodes)).unwrap().outline().notes.concat()
    };
    assert_eq!(notes(10, 1), "");
    assert!(notes(0, 1).starts_with("2 nodes have a `num_ops`"));
    assert!(notes(10, 0).starts_with("2 collectives leave out an `involved_dim`"));
}

#[test]
fn a_small_file_cannot_ask_for_much() {
    // A node of 32 MiB, all dependencies, as members of a gzip file.
    let mut start = files(1, |_| vec![]);
    encode_varint(32 << 20, &mut start[0].1);
    let mut bomb = zipped(start, "");
    let mut zeros = GzEncoder::new(Vec::new(), Compression::best());
    zeros.write_all(&[0; 1 << 16]).unwrap();
    bomb[0].1.extend(zeros.finish().unwrap().repeat(512));
    assert_refused(Trace::of(&bomb), "byte 8 when unzipped: the file unzips to over 200 times");

    let mut boast = files(1, |_| vec![]);
    encode_varint(1 << 60, &mut boast[0].1);
    assert_refused(Trace::of(&boast), "the limit is 64 MiB");

    let lone = files(1, |_| (0..2001).map(|id| node(id, COMPUTE, &[], &[])).collect());
    let copies = json!({ "replicate": 100_000, "placement": { "per_node": 12_500 } });
    assert_refused(Trace::with(&lone, copies), "100000 copies of 2001 nodes are more than");
}

#[test]
fn faults_are_refused_with_file_and_position() {
    let changed = |change: &dyn Fn(&mut Files)| {
        let mut files = ring();
        change(&mut files);
        Trace::of(&files)
    };
    assert_refused(changed(&|it| drop(it.remove(1))), "run.1.et, though there is one of rank 2");
    assert_refused(
        changed(&|it| drop(it.pop())),
        "it names rank 2, and there are files of 2 ranks",
    );
    assert_refused(
        changed(&|it| it[1].1.truncate(30)),
        "run.1.et: byte 18: the file ends inside a message",
    );
    assert_refused(changed(&|it| it[1].1.truncate(18)), "run.1.et: node 2: it depends on node 1");
    assert_refused(changed(&|it| it[1].1.clear()), "the file is empty");
    let mut headless = files(1, |_| vec![node(0, COMPUTE, &[], &[])]);
    headless[0].1.drain(..8);
    assert_refused(Trace::of(&headless), "the file begins with a node");
    let send = |attributes: &[_]| vec![node(1, SEND, &[], attributes)];
    for (nodes, words) in [
        (send(&[("comm_size", 8)]), "it has no `comm_dst`"),
        (send(&[("comm_dst", 0)]), "it has no `comm_size`"),
        (send(&[("comm_dst", 0), ("comm_src", 0)]), "its `comm_src` is 0, in the file of rank 1"),
        (send(&[("comm_dst", 0), ("comm_tag", AS_DOUBLE)]), "its `comm_tag` is no integer"),
        (send(&[("comm_dst", 1 << 32)]), "its `comm_dst` of 4294967296 is out of range"),
        (send(&[("comm_size", u64::MAX), ("comm_dst", 0)]), "its `comm_size` of -1 is out of"),
        (
            vec![node(1, COMPUTE, &[2], &[]), node(2, COMPUTE, &[2], &[])],
            "run.1.et: node 2: it is in a cycle of dependencies",
        ),
        (vec![node(1, 8, &[], &[])], "node 1 at byte 8: there is no type of node 8"),
        (vec![collective(1, 10, 8)], "no collective of type 10"),
        (vec![node(1, COLLECTIVE, &[], &[("comm_size", 8)])], "it has no `comm_type`"),
        (vec![collective(1, 0, 8); 2], "an earlier node has its id"),
        (vec![collective(1, 2, 8)], "is all_reduce on rank 0, and here all_gather"),
        (vec![], "run.1.et: its end: collective 1"),
    ] {
        let of_rank = |rank| if rank == 0 { vec![collective(1, 0, 8)] } else { nodes.clone() };
        assert_refused(Trace::of(&files(2, of_rank)), words);
    }
}

#[test]
fn mutations_are_survived() {
    assert_survives_mutations(&ring());
    assert_survives_mutations(&zipped(ring(), ".gz"));
}
