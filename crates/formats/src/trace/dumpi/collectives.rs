//! From the record of a collective to its operation, group and sizes.

use std::sync::Arc;

use flitwise::program::{Collective, Operation, Sizes};

use super::Outcome;
use super::rank::Rank;
use super::records::Record;

/// Where `MPI_IN_PLACE` would leave the sent size undefined, the received one counts.
pub fn collective(caller: &Rank, call: &Record) -> Outcome<Option<Collective>> {
    use Operation::*;
    let alike = |count, datatype| caller.bytes(count, datatype).map(Sizes::Alike);
    let each = |list: usize, types: &[i32]| {
        let counts = call.list(list).iter().zip(types.iter().cycle());
        counts
            .map(|(&count, &datatype)| caller.bytes(count, datatype))
            .collect::<Outcome<Arc<[u64]>>>()
    };
    // Others than the root know their own block alone.
    let own = |handle, count, datatype| {
        let size = caller.communicator(handle)?.group.size() as usize;
        Outcome::Ok(Sizes::Blocks(vec![caller.bytes(count, datatype)?; size].into()))
    };
    let (operation, handle, root, sizes) = match (call.name, &call.numbers[..]) {
        ("Barrier", &[handle]) => (Barrier, handle, 0, Sizes::Alike(0)),
        ("Bcast", &[count, datatype, root, handle]) => {
            (Broadcast, handle, root, alike(count, datatype)?)
        }
        ("Reduce", &[count, datatype, _, root, handle]) => {
            (Reduce, handle, root, alike(count, datatype)?)
        }
        ("Allreduce", &[count, datatype, _, handle]) => {
            (AllReduce, handle, 0, alike(count, datatype)?)
        }
        ("Scan" | "Exscan", &[count, datatype, _, handle]) => {
            (Scan, handle, 0, alike(count, datatype)?)
        }
        ("Allgather", &[_, _, count, datatype, handle]) => {
            (AllGather, handle, 0, alike(count, datatype)?)
        }
        ("Alltoall", &[_, _, count, datatype, handle]) => {
            (AllToAll, handle, 0, alike(count, datatype)?)
        }
        (
            name @ ("Gather" | "Scatter"),
            &([_, count, datatype, root, handle] | [_, _, _, root, handle, count, datatype]),
        ) => {
            (if name == "Gather" { Gather } else { Scatter }, handle, root, alike(count, datatype)?)
        }
        ("Gatherv", &[rank, _, _, _, root, handle, datatype]) if rank == root => {
            (Gather, handle, root, Sizes::Blocks(each(0, &[datatype])?))
        }
        ("Scatterv", &[rank, _, datatype, _, _, root, handle]) if rank == root => {
            (Scatter, handle, root, Sizes::Blocks(each(0, &[datatype])?))
        }
        ("Gatherv", &[_, _, count, datatype, root, handle, _]) => {
            (Gather, handle, root, own(handle, count, datatype)?)
        }
        ("Scatterv", &[_, _, _, count, datatype, root, handle]) => {
            (Scatter, handle, root, own(handle, count, datatype)?)
        }
        ("Allgatherv", &[.., datatype, handle]) => {
            (AllGather, handle, 0, Sizes::Blocks(each(0, &[datatype])?))
        }
        ("Reduce_scatter", &[_, datatype, _, handle]) => {
            (ReduceScatter, handle, 0, Sizes::Blocks(each(0, &[datatype])?))
        }
        ("Alltoallv", &[_, sent, received, handle]) => {
            (AllToAll, handle, 0, Sizes::Exchanged(each(0, &[sent])?, each(2, &[received])?))
        }
        ("Alltoallw", &[_, handle]) => {
            (AllToAll, handle, 0, Sizes::Exchanged(each(0, call.list(2))?, each(3, call.list(5))?))
        }
        _ => return Ok(None),
    };
    let communicator = caller.communicator(handle)?;
    let collective = Collective::of_sizes(operation, communicator.group.clone(), sizes);
    Ok(Some(Collective { root: communicator.check(root)?, ..collective }))
}
