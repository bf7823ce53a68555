//! The sizes of a rank's datatypes. The file's table has only the first size of each handle, so the
//! calls that make them are followed.

use rustc_hash::FxHashMap;

use super::Outcome;
use super::records::Record;

/// Those of the predefined types on a 64-bit machine, for files without a table.
const USUAL_SIZES: [i32; 28] =
    [0, 0, 1, 1, 1, 1, 4, 2, 2, 4, 4, 8, 8, 4, 8, 16, 8, 8, 8, 1, 0, 0, 8, 12, 12, 6, 8, 20];

#[derive(Default)]
pub struct Datatypes(FxHashMap<i32, u64>);

fn natural(number: i32) -> u64 {
    number.max(0) as u64
}

impl Datatypes {
    /// The bytes of `count` elements of a type.
    pub fn bytes(&self, count: i32, handle: i32, table: &[i32]) -> Outcome<u64> {
        // The table has a negative size for a type of 2 GiB or more.
        let listed = table.get(handle as usize).or(USUAL_SIZES.get(handle as usize));
        let size = self.0.get(&handle).copied().or(listed.and_then(|&it| it.try_into().ok()));
        match (count, size) {
            (..0, _) => Err(format!("its count of {count} is negative")),
            (0, _) => Ok(0),
            (_, Some(size)) => Ok(size.saturating_mul(natural(count))),
            (_, None) => Err(format!("the size of the datatype {handle} is not recorded")),
        }
    }

    /// Takes note of a call, if it makes a type.
    pub fn follow(&mut self, call: &Record, table: &[i32]) {
        let Some(name) = call.name.strip_prefix("Type_") else { return };
        let size = |handle| self.bytes(1, handle, table).ok();
        let times = |handle, counts: &[i32]| {
            Some(counts.iter().fold(size(handle)?, |bytes, &it| bytes.saturating_mul(natural(it))))
        };
        let sum = |handles: &mut dyn Iterator<Item = i32>| {
            let mut blocks = call.list(0).iter().zip(handles);
            blocks.try_fold(0u64, |sum, (&count, handle)| {
                Some(sum.saturating_add(times(handle, &[count])?))
            })
        };
        let (new, bytes) = match (name.trim_start_matches("create_"), &call.numbers[..]) {
            ("dup" | "resized", &[old, .., new]) => (new, size(old)),
            ("contiguous", &[count, old, new]) => (new, times(old, &[count])),
            ("vector" | "hvector" | "indexed_block", &[count, length, .., old, new]) => {
                (new, times(old, &[count, length]))
            }
            ("indexed" | "hindexed", &[_, old, new]) => (new, sum(&mut std::iter::repeat(old))),
            ("struct", &[_, new]) => (new, sum(&mut call.list(2).iter().copied())),
            ("struct", &[_, _, new]) => (new, sum(&mut call.list(1).iter().copied())),
            ("subarray", &[.., old, new]) => (new, times(old, call.list(1))),
            ("darray", &[_, rank, .., old, new]) => (new, times(old, &share_of_array(call, rank))),
            _ => return,
        };
        match bytes {
            Some(bytes) => self.0.insert(new, bytes),
            None => self.0.remove(&new),
        };
    }
}

/// How many elements a rank has along each axis of a distributed array, from the last axis on.
fn share_of_array(call: &Record, rank: i32) -> Vec<i32> {
    const BLOCK: i32 = 1;
    const CYCLIC: i32 = 2;
    let axes = call.list(0).iter().zip(call.list(1)).zip(call.list(2)).zip(call.list(3));
    let mut rank = natural(rank);
    let share = |(((&length, &distribution), &argument), &ranks): (((&i32, &i32), &i32), &i32)| {
        let (length, ranks) = (natural(length), natural(ranks).max(1));
        let position = rank % ranks;
        rank /= ranks;
        // The default argument is negative in every MPI.
        let block = match (distribution, argument) {
            (BLOCK | CYCLIC, 1..) => natural(argument),
            (BLOCK, _) => length.div_ceil(ranks).max(1),
            (CYCLIC, _) => 1,
            _ => return length as i32,
        };
        let round = block * ranks;
        (length / round * block + (length % round).saturating_sub(position * block).min(block))
            as i32
    };
    axes.rev().map(share).collect()
}
