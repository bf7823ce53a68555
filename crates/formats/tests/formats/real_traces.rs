//! Public traces and matrices, beside the totals that other tools give for them.

use std::collections::HashMap;

use flitwise::Status;
use flitwise::config::Chosen;
use flitwise::program::{Call, Code, Operation, Sizes, SkeletonModel, Step};
use flitwise_formats::{Source, load};
use serde_json::json;

use crate::support::{machine, run, shared};
use crate::traces::load_trace;

#[test]
fn each_trace_has_its_ranks_messages_and_bytes_and_finishes() {
    let Some(inputs) = shared("inputs") else { return };
    for (path, ranks, messages, bytes, collectives) in [
        ("dumpi/testtrace/testtrace.meta", 4, 4, 16u64, 2),
        ("dumpi/testbgp/testbgp.meta", 7, 588, 418_656, 10),
        ("dumpi/naive_all_to_all/dumpi-2019.05.22.11.54.43.meta", 4, 48, 192, 4),
        ("goal/128sched.goal", 128, 128, 4_096_000_000, 0),
        ("goal/Financial_10.goal", 77, 260, 20_344_245, 0),
        ("goal/binary_tree_32.goal", 32, 31, 31, 0),
        ("goal/non_blocking.goal", 2, 1, 4, 0),
        ("goal/schedgen-schedule.goal", 4, 59, 607_288, 0),
        ("chakra/all_reduce_4/all_reduce.0.et", 4, 0, 0, 1),
        ("chakra/all_to_all_8/all_to_all.3.et", 8, 0, 0, 1),
        ("chakra/custom_ring_allreduce_8/custom_allreduce.0.et", 8, 112, 14_680_064, 0),
        ("htsim/alltoall_serial_16n.cm", 16, 240, 480_000_000, 0),
        ("htsim/foo2.cm", 128, 12, 24_000_000, 0),
        ("htsim/gen_random_incast_8192n_8c_16us_1Ms.cm", 8192, 8, 8_388_608, 0),
        ("htsim/perm_1024n_1024c_0u_2000000b.cm", 1024, 1024, 2_048_000_000, 0),
        ("htsim/test_cr_1f10m10p.cm", 2, 10, 408_600, 0),
    ] {
        // Large flits keep the gigabytes cheap.
        let config = json!({
            "network": { "topology": { "kind": "single_switch", "endpoints": 64 }, "flit": "16 KiB" },
            "jobs": { "app": { "kind": "trace", "path": inputs.join(path), "placement": { "per_node": u32::div_ceil(ranks, 64) } } },
        });
        let loaded = load(Source::Data(config), &[]).unwrap();
        let (outline, summary) = (&loaded.plan.findings().programs["app"], run(&loaded));
        let (job, calls) =
            (&summary.jobs["app"], outline.collectives.iter().map(|it| it.calls).sum::<u64>());
        let delivered = job.program.as_ref().unwrap().point_to_point;
        assert_eq!(
            (summary.status, delivered),
            (Status::Completed, outline.point_to_point),
            "{path}"
        );
        assert_eq!(
            (job.ranks, delivered.messages, delivered.bytes, calls),
            (ranks, messages, bytes, collectives),
            "{path}"
        );
    }
}

#[test]
fn a_lone_rank_of_a_training_run_is_summarised() {
    let Some(folder) = shared("inputs/chakra/feeder_rank0") else { return };
    let plan = load_trace(&folder.join("chakra.0.et"), 2, json!({})).unwrap().plan;
    let outline = &plan.findings().programs["app"];
    let collectives: Vec<_> =
        outline.collectives.iter().map(|it| (it.operation, it.calls, it.bytes)).collect();
    assert_eq!(
        collectives,
        [(Operation::Broadcast, 2, 212_904), (Operation::AllReduce, 5, 102_228_128)]
    );
    assert_eq!((outline.steps, plan.refusal().is_some()), (3664, true));
    assert!(outline.notes[0].starts_with("14 collectives"));
    assert!(outline.notes[1].starts_with("the `ctrl_deps` of rank 0"));
}

/// By pair, what a skeleton sends in all its iterations. Its all-to-alls go straight to each peer.
fn sent_by(kind: &str) -> HashMap<(u32, u32), u64> {
    let skeleton: Chosen<dyn SkeletonModel> = serde_json::from_value(kind.into()).unwrap();
    let (program, mut sent) = (skeleton.build(&machine(1024)).unwrap(), HashMap::new());
    for rank in 0..program.ranks() {
        let Code::Calls(calls) = program.code(rank, 0) else { unreachable!() };
        let mut add = |peer, bytes: u64| {
            *sent.entry((rank, peer)).or_default() +=
                bytes * program.iterations * u64::from(peer != rank)
        };
        for call in calls {
            match call.unwrap() {
                Call::Start(Step::Send(it, _), _) => add(it.peer, it.bytes),
                Call::Block(Step::Collective(it)) => {
                    assert_eq!(it.operation, Operation::AllToAll);
                    it.group.ranks().enumerate().for_each(|(nth, peer)| match &it.sizes {
                        Sizes::Alike(bytes) => add(peer, *bytes),
                        Sizes::Blocks(blocks) | Sizes::Exchanged(blocks, _) => {
                            add(peer, blocks[nth])
                        }
                    });
                }
                _ => {}
            }
        }
    }
    sent
}

#[test]
fn three_skeletons_send_each_pair_the_bytes_of_the_real_matrices() {
    let Some(folder) = shared("inputs/designforward-matrices") else { return };
    for (kind, file) in [
        ("bigfft", "bigfft_n1024_med.tsv"),
        ("fill_boundary", "FillBoundary_n1000.tsv"),
        ("multigrid", "MultiGrid_C_n1000.tsv"),
    ] {
        let (sent, matrix) = (sent_by(kind), std::fs::read_to_string(folder.join(file)).unwrap());
        let (mut total, mut error) = (0, 0);
        for (source, row) in (0..).zip(matrix.lines()) {
            for (destination, cell) in (0..).zip(row.split_whitespace()) {
                let bytes: u64 = cell.parse().unwrap();
                total += bytes;
                error += bytes.abs_diff(sent.get(&(source, destination)).copied().unwrap_or(0));
            }
        }
        eprintln!("{kind}: {error} of {total} bytes differ");
        assert!(error * 100 < total, "{kind}");
    }
}
