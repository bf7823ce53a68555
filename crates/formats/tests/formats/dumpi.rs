//! Binary DUMPI traces.

use crate::support::assert_refused;
use crate::traces::{Files, Trace, assert_survives_mutations};

const MAGIC: u64 = 0xffaa_dd44_554d_5049;
const WORLD: i32 = 2;
/// Their sizes in the table are 4 and 8 bytes.
const INT: i32 = 9;
const DERIVED: i32 = 28;

/// A rank's records. Each call takes a second, and a microsecond passes before it.
#[derive(Default)]
struct Calls {
    bytes: Vec<u8>,
    count: u32,
}

impl Calls {
    /// Each letter is a field: a byte, a `h`andle, an `i`nteger, or an absent `s`tatus.
    fn call(&mut self, code: u16, fields: &str, values: &[i32]) -> &mut Self {
        self.bytes.extend(code.to_be_bytes().into_iter().chain([0b0100_1011, 0, 0]));
        self.count += 1;
        for second in [self.count, self.count + 1] {
            self.bytes.extend(
                (second as u16).to_be_bytes().into_iter().chain((self.count * 1000).to_be_bytes()),
            );
        }
        let mut values = values.iter();
        for field in fields.chars() {
            let value = if field == 's' { 0 } else { *values.next().unwrap() };
            self.bytes.extend(
                &value.to_be_bytes()[[3, 2]
                    .into_iter()
                    .zip("bh".chars())
                    .find(|it| it.1 == field)
                    .map_or(0, |it| it.0)..],
            );
        }
        self
    }

    fn send(&mut self, count: i32, datatype: i32, to: i32, communicator: i32) -> &mut Self {
        self.call(0, "ihiih", &[count, datatype, to, 7, communicator])
    }

    fn receive(&mut self, from: i32, communicator: i32) -> &mut Self {
        self.call(1, "ihiihs", &[1, INT, from, 7, communicator])
    }

    fn start_receive(&mut self, from: i32, request: i32) -> &mut Self {
        self.call(12, "ihiihi", &[1, INT, from, -1, WORLD, request])
    }
}

fn files(ranks: i32, write: impl Fn(i32, &mut Calls)) -> Files {
    files_of_version([8, 1, 0], ranks, write)
}

fn files_of_version(version: [u8; 3], ranks: i32, write: impl Fn(i32, &mut Calls)) -> Files {
    let init = if version < [0, 6, 2] { "ii" } else { "i" };
    let file = |rank| {
        let mut calls = Calls::default();
        write(rank, calls.call(124, init, &[0, 0]).call(81, "hi", &[WORLD, ranks]));
        let mut file =
            [&MAGIC.to_be_bytes()[..], &[0; 8], &calls.bytes, &293u16.to_be_bytes()].concat();
        let header = file.len() as u64;
        file.extend(version);
        let sizes = (0..=DERIVED).map(|it| if it == INT { 4 } else { 8 });
        file.extend([DERIVED + 1].into_iter().chain(sizes).flat_map(i32::to_be_bytes));
        file.extend(
            [MAGIC, header + 3, 0, 0, header, 8, 0, 0].into_iter().flat_map(u64::to_be_bytes),
        );
        (format!("run-{rank:04}.bin"), file)
    };
    let meta = format!("numprocs={ranks}\nfileprefix=/scratch/run\n");
    [("run.meta".into(), meta.into())].into_iter().chain((0..ranks).map(file)).collect()
}

/// Each half, in reverse order, sends from its rank 0 to its rank 1, and then gathers there.
fn split() -> Files {
    files(4, |rank, it| {
        let (handle, position) = (4 + rank, 1 - rank / 2);
        it.call(86, "hiih", &[WORLD, rank % 2, -rank, handle]);
        if position == 0 {
            it.send(10, INT, 1, handle).call(54, "iihih", &[0, 3, INT, 1, handle]);
        } else {
            it.receive(0, handle).call(54, "iihihih", &[1, 0, 1, 1, handle, 3, INT]);
        }
    })
}

#[test]
fn peers_count_within_their_communicator() {
    let job = Trace::of(&split()).unwrap().job();
    assert_eq!((job.messages, job.bytes), (4, 2 * 40 + 2 * 12));
    let lone = files(4, |rank, it| {
        it.call(86, "hiih", &[WORLD, rank % 2, -rank, 4]);
        if rank == 3 {
            it.receive(1, 4);
        }
    });
    assert_eq!(Trace::of(&lone).unwrap().waits(), ["3: a receive from rank 1 with tag 7"]);
}

#[test]
fn groups_and_grids_make_communicators() {
    let files = files(6, |rank, it| {
        // Ranks 5, 3 and 1; then the rows of a grid of 2 by 3.
        it.call(72, "hh", &[WORLD, 3]).call(78, "hiiiiiih", &[3, 1, 1, 3, 5, 1, -2, 4]);
        it.call(85, "hhh", &[WORLD, 4, if rank % 2 == 1 { 4 } else { 1 }]);
        it.call(99, "hiiiiiiiih", &[WORLD, 2, 2, 2, 3, 2, 0, 0, 0, 5]).call(
            111,
            "ihiiih",
            &[2, 5, 2, 0, 1, 6],
        );
        if rank < 4 && rank % 2 == 1 {
            it.receive(0, if rank == 1 { 4 } else { 6 });
        } else if rank == 5 {
            it.receive(1, 6);
        }
    });
    let waits = Trace::of(&files).unwrap().waits();
    assert_eq!(
        waits,
        [(1, 5), (3, 3), (5, 4)]
            .map(|(rank, peer)| format!("{rank}: a receive from rank {peer} with tag 7"))
    );
}

#[test]
fn gaps_between_calls_are_computation() {
    let outline = Trace::of(&split()).unwrap().outline();
    assert_eq!(outline.compute_ns, 4.0 * 4000.0);
}

#[test]
fn what_follows_finalize_is_no_computation() {
    let files = files(1, |_, it| {
        it.call(125, "", &[]).call(202, "i", &[1]);
    });
    assert_eq!(Trace::of(&files).unwrap().outline().compute_ns, 2.0 * 1000.0);
}

#[test]
fn a_distributed_array_has_the_size_of_its_ranks_share() {
    // 10 by 7 on 3 by 2 ranks: in blocks of 4, 4 and 2 rows, and cyclic by 2 with 4 and 3 columns.
    for (rank, elements) in [(0, 16), (1, 12), (4, 8), (5, 6)] {
        let lists = [[2, 10, 7], [2, 1, 2], [2, -1, 2], [2, 3, 2]].concat();
        let values = [&[6, rank, 2][..], &lists, &[1, INT, DERIVED]].concat();
        let files = files(1, |_, it| {
            it.call(217, "iiiiiiibbiiiiiibhh", &values).send(1, DERIVED, 0, WORLD);
        });
        assert_eq!(Trace::of(&files).unwrap().outline().point_to_point.bytes, 4 * elements);
    }
}

#[test]
fn a_status_that_showed_a_request_complete_waits_for_it() {
    for (flag, waits) in [(0, "with tag 7"), (1, "with any tag")] {
        let files = files(2, |rank, it| {
            if rank == 0 {
                it.start_receive(1, 2).call(216, "iis", &[2, flag]).receive(1, WORLD);
            }
        });
        assert_eq!(
            Trace::of(&files).unwrap().waits(),
            [format!("0: a receive from rank 1 {waits}")]
        );
    }
}

#[test]
fn each_version_has_its_own_layouts() {
    for patch in 1..=9 {
        let mut files = files_of_version([0, 6, patch], 1, |_, it| {
            let status = if patch < 3 { "iibb" } else { "iibbi" };
            it.call(13, &format!("ii{status}"), &[1, 1, 0, 0, 0, 0, 0]);
            let coordinates = if patch < 8 { "i" } else { "ii" };
            it.call(105, &format!("ihiiiii{coordinates}"), &[1, WORLD, 1, 1, 1, 1, 0, 1, 0]);
            match patch {
                ..9 => it.call(40, "iiiiihh", &[1, 1, 5, 0, 1, INT, DERIVED]),
                _ => it.call(40, "iiiiiihh", &[1, 1, 5, 1, 0, 1, INT, DERIVED]),
            };
            it.send(1, DERIVED, 0, WORLD);
        });
        // The index had no table of datatypes before.
        if patch < 6 {
            let index = files[1].1.len() - 64;
            files[1].1.drain(index + 8..index + 16);
        }
        assert_eq!(Trace::of(&files).unwrap().outline().point_to_point.bytes, 20, "0.6.{patch}");
    }
}

#[test]
fn a_datatypes_handle_may_recur_with_another_size() {
    let files = files(2, |rank, it| {
        if rank == 0 {
            it.call(36, "iiihh", &[3, 5, 9, INT, DERIVED]).send(2, DERIVED, 1, WORLD);
            it.call(222, "iiiiiiiihhh", &[2, 2, 1, 2, 2, 0, 0, 2, INT, DERIVED, DERIVED])
                .send(1, DERIVED, 1, WORLD);
        } else {
            it.receive(0, WORLD).receive(0, WORLD);
        }
    });
    assert_eq!(Trace::of(&files).unwrap().job().bytes, 2 * 60 + (4 + 2 * 60));
}

#[test]
fn requests_end_where_they_did_when_recorded() {
    let files = files(2, |rank, it| {
        if rank == 0 {
            it.start_receive(-1, 2).start_receive(1, 3).call(14, "iis", &[3, 0]);
            // Only the first can end before rank 1 hears from this one.
            it.call(16, "iiiiis", &[2, 2, 3, 2, 1]).send(1, INT, 1, WORLD).call(13, "is", &[3]);
            it.start_receive(1, 2).call(24, "i", &[2]).call(13, "is", &[2]);
        } else {
            it.call(26, "ihiihi", &[1, INT, 0, 0, WORLD, 2]).call(31, "i", &[2]).call(
                13,
                "is",
                &[2],
            );
            it.receive(0, WORLD).send(1, INT, 0, WORLD);
        }
    });
    assert_eq!(Trace::of(&files).unwrap().job().messages, 3);
}

#[test]
fn nothing_goes_to_or_comes_from_the_null_process() {
    for null in [-1, -2] {
        let files = files(2, |rank, it| {
            let (to, from) = if rank == 0 { (1, null) } else { (null, 0) };
            it.call(33, "ihiiihiihs", &[1, INT, to, 0, 1, INT, from, 0, WORLD]);
        });
        assert_eq!(Trace::of(&files).unwrap().job().messages, 1);
    }
}

#[test]
fn a_source_of_minus_one_is_a_wildcard_where_a_message_is_left_for_it() {
    let files = files(2, |rank, it| {
        if rank == 0 {
            it.call(26, "ihiihi", &[1, INT, 1, 7, WORLD, 2]);
            for _ in 0..3 {
                it.call(31, "i", &[2]).call(13, "is", &[2]);
            }
            it.receive(-1, WORLD);
        } else {
            it.call(1, "ihiihs", &[1, INT, -1, 5, WORLD]);
            it.receive(0, WORLD).receive(-1, WORLD).receive(-1, WORLD);
        }
    });
    let trace = Trace::of(&files).unwrap();
    assert_eq!((trace.job().messages, trace.outline().receives), (3, 3));
}

#[test]
fn a_wait_is_not_for_a_freed_request_of_its_number() {
    let files = files(2, |rank, it| {
        if rank == 0 {
            it.call(8, "ihiihi", &[100_000, INT, 1, 1, WORLD, 7]).call(15, "i", &[7]);
            it.call(8, "ihiihi", &[1, INT, 1, 7, WORLD, 7]).call(13, "is", &[7]);
            it.send(1, INT, 1, WORLD);
        } else {
            it.receive(0, WORLD).receive(0, WORLD).call(1, "ihiihs", &[1, INT, 0, 1, WORLD]);
        }
    });
    assert_eq!(Trace::of(&files).unwrap().job().messages, 3);
}

#[test]
fn blocks_of_their_own_sizes_and_windows_are_replayed() {
    let files = files(2, |rank, it| {
        let [sent, received] = if rank == 0 { [[1, 20], [1, 0]] } else { [[0, 1], [20, 1]] };
        let lists = |counts: [i32; 2]| [2, counts[0], counts[1], 2, 0, 0, INT];
        it.call(
            61,
            "iiiiiiihiiiiiihh",
            &[&[2][..], &lists(sent), &lists(received), &[WORLD]].concat(),
        );
        it.call(145, "iihhh", &[8, 1, 0, WORLD, 1]).call(
            143,
            "ihiiihh",
            &[25, INT, 1 - rank, 0, 25, INT, 1],
        );
        it.call(146, "bh", &[0, 1]);
    });
    let job = Trace::of(&files).unwrap().job();
    assert_eq!((job.messages, job.bytes), (1 + 2 + 2, 80 + 200));
}

#[test]
fn faults_are_refused_with_file_and_position() {
    let changed = |change: &dyn Fn(&mut Files)| {
        let mut files = split();
        change(&mut files);
        Trace::of(&files)
    };
    assert_refused(changed(&|it| drop(it.remove(2))), "run-0001.bin for rank 1");
    assert_refused(
        changed(&|it| it[2].1.truncate(100)),
        "run-0001.bin: byte 100: the index at the end is missing",
    );
    assert_refused(changed(&|it| it[2].1[0] = 0), "byte 0: this is no DUMPI file");
    assert_refused(
        changed(&|it| it[2].1[16] = 9),
        "run-0001.bin: byte 16: there is no record of type 2428",
    );
    assert_refused(changed(&|it| it[0].1[9] = b'3'), "but there is a file");
    assert_refused(changed(&|it| it[0].1[9] = b'9'), "line 1: 9 ranks do not fit");
    let of_rank_0 = |write: &dyn Fn(&mut Calls) -> &mut Calls| {
        Trace::of(&files(2, |rank, it| {
            if rank == 0 {
                write(it);
            }
        }))
    };
    assert_refused(
        of_rank_0(&|it| it.call(81, "hi", &[WORLD, 3])),
        "the run had 3 ranks, and `numprocs` is 2",
    );
    assert_refused(
        of_rank_0(&|it| it.send(1, INT, 2, WORLD)),
        "MPI_Send at byte 60: a communicator of 2 has no rank 2",
    );
    assert_refused(of_rank_0(&|it| it.send(1, INT, 1, 9)), "has made the communicator 9");
    assert_refused(
        of_rank_0(&|it| it.call(84, "hh", &[3, 4]).call(87, "h", &[4]).send(1, INT, 0, 4)),
        "no recorded call has made the communicator 4",
    );
    assert_refused(
        of_rank_0(&|it| it.call(82, "hi", &[WORLD, 1])),
        "rank 1 wrote this file, which is named for rank 0",
    );
    assert_refused(of_rank_0(&|it| it.send(-3, INT, 1, WORLD)), "its count of -3 is negative");
    assert_refused(
        of_rank_0(&|it| {
            let vector = |old| [i32::MAX, i32::MAX, 1, old, DERIVED];
            it.call(36, "iiihh", &vector(INT)).call(36, "iiihh", &vector(DERIVED));
            it.send(1, DERIVED, 1, WORLD)
        }),
        "is over 1024 GiB",
    );
    assert_refused(
        of_rank_0(&|it| {
            it.call(72, "hh", &[WORLD, 3]).call(78, "hiiiiiih", &[3, 1, 1, 3, 0, i32::MAX, 1, 4])
        }),
        "a group of 2 has no rank 2",
    );
    assert_refused(of_rank_0(&|it| it.send(1, 77, 1, WORLD)), "the datatype 77");
    assert_refused(of_rank_0(&|it| it.call(84, "hh", &[WORLD, 4])), "not every rank");
    assert_refused(
        of_rank_0(&|it| it.call(91, "", &[])),
        "MPI_Intercomm_create cannot be replayed",
    );
    assert_refused(of_rank_0(&|it| it.call(18, "ii", &[1, i32::MAX])), "runs past the end");
}

#[test]
fn mutations_are_survived() {
    assert_survives_mutations(&split());
}
