//! Chakra execution traces.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use prost::encoding::{bytes, encode_varint, string, uint64};
use serde_json::json;

use crate::support::assert_refused;
use crate::traces::{Files, Trace, assert_survives_mutations};

const COMPUTE: u64 = 4;
const SEND: u64 = 5;
const RECEIVE: u64 = 6;
const COLLECTIVE: u64 = 7;

/// It lasts 10 µs. Its attributes take the types of integer in turn.
fn node(id: u64, kind: u64, depends_on: &[u64], attributes: &[(&str, u64)]) -> Vec<u8> {
    let mut node = Vec::new();
    [(1, id), (3, kind), (7, 10)]
        .iter()
        .filter(|it| it.1 != 0)
        .for_each(|(tag, it)| uint64::encode(*tag, it, &mut node));
    uint64::encode_packed(4, &[999], &mut node);
    uint64::encode_packed(5, depends_on, &mut node);
    for (&(name, value), tag) in attributes.iter().zip([9, 13, 7, 11].into_iter().cycle()) {
        let mut attribute = Vec::new();
        string::encode(1, &name.into(), &mut attribute);
        match name {
            "pg_name" => string::encode(29, &value.to_string(), &mut attribute),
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
        "run.1.et: byte 22: the file ends inside a message",
    );
    assert_refused(changed(&|it| it[1].1.truncate(22)), "run.1.et: node 2: it depends on node 1");
    assert_refused(changed(&|it| it[1].1.clear()), "the file is empty");
    for (nodes, words) in [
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
