//! The sizes of a rank's datatypes. The file's table has only the last size of each handle, so the
//! calls that make them are followed.

use rustc_hash::FxHashMap;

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
    pub fn bytes(&self, count: i32, handle: i32, table: &[i32]) -> Result<u64, String> {
        let listed = table.get(handle as usize).or(USUAL_SIZES.get(handle as usize));
        match self.0.get(&handle).copied().or(listed.copied().map(natural)) {
            Some(size) => Ok(size.saturating_mul(natural(count))),
            None if count <= 0 => Ok(0),
            None => Err(format!("the size of the datatype {handle} is not recorded")),
        }
    }

    /// Takes note of a call, if it makes a type.
    pub fn follow(&mut self, call: &Record, table: &[i32]) {
        let Some(name) = call.name.strip_prefix("Type_") else { return };
        let size = |handle| self.bytes(1, handle, table).ok();
        let times = |handle, counts: &[i32]| {
            counts.iter().try_fold(size(handle)?, |bytes, &it| bytes.checked_mul(natural(it)))
        };
        let sum = |handles: &mut dyn Iterator<Item = i32>| {
            let mut blocks = call.list(0).iter().zip(handles);
            blocks.try_fold(0u64, |sum, (&count, handle)| sum.checked_add(times(handle, &[count])?))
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
            ("darray", &[.., new]) => (new, None),
            _ => return,
        };
        match bytes {
            Some(bytes) => self.0.insert(new, bytes),
            None => self.0.remove(&new),
        };
    }
}
