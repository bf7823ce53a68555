//! The records of a rank's calls.

use std::io;
use std::path::Path;
use std::sync::Arc;

use flitwise::ConfigError;

use super::layouts::{MPI_CALLS, layout};
use super::numbers::{Numbers, RESTORE, blame};
use super::rank_file::RankFile;
use crate::trace::fault;

// The bits of a record's mask.
const HAS_STATUSES: u64 = 0b11;
const HAS_CPU_TIME: u64 = 1 << 2;
const HAS_WALL_TIME: u64 = 1 << 3;
const HAS_THREAD: u64 = 1 << 6;
const HAS_COUNTERS: u64 = 1 << 7;

/// One call. Its single numbers and its lists are each in the order of its layout.
#[derive(Clone, Default)]
pub struct Record {
    pub name: &'static str,
    pub numbers: Vec<i32>,
    items: Vec<i32>,
    list_ends: Vec<usize>,
    /// When it began and ended, in nanoseconds, if that was recorded.
    pub times: Option<[u64; 2]>,
    pub offset: u64,
}

impl Record {
    /// One that only the root has is empty elsewhere.
    pub fn list(&self, nth: usize) -> &[i32] {
        let start = nth.checked_sub(1).and_then(|it| self.list_ends.get(it)).copied().unwrap_or(0);
        self.list_ends.get(nth).map_or(&[], |&end| &self.items[start..end])
    }

    pub fn refuse(&self, file: &Path, problem: impl std::fmt::Display) -> ConfigError {
        let fix = "use whole files of one run, in which DUMPI recorded every call";
        fault(file, format!("MPI_{} at byte {}", self.name, self.offset), problem, fix)
    }
}

/// Reads a file's records one after the other.
pub struct Records {
    pub file: Arc<RankFile>,
    numbers: Numbers,
    pub record: Record,
}

impl Records {
    pub fn new(file: &Arc<RankFile>) -> Self {
        let numbers = Numbers::new(&file.path, file.body.clone());
        Self { file: file.clone(), numbers, record: Record::default() }
    }

    /// Reads the next record, if there is one.
    pub fn advance(&mut self) -> Result<bool, ConfigError> {
        let offset = self.numbers.offset();
        let file = self.file.clone();
        let refuse =
            |problem: String, fix| fault(&file.path, format!("byte {offset}"), problem, fix);
        let blame = blame(&file.path, offset, "this record runs past the end of the calls");
        let code = self.numbers.unsigned(2).map_err(&blame)? as u16;
        match layout(code, file.version) {
            _ if code >= MPI_CALLS && self.numbers.is_at_end() => Ok(false),
            None => Err(refuse(format!("there is no record of type {code}"), RESTORE)),
            Some((name, "!")) => {
                let problem =
                    format!("MPI_{name} cannot be replayed: there are no intercommunicators");
                Err(refuse(problem, "replay a trace without it"))
            }
            Some((name, fields)) => {
                (self.record.name, self.record.offset) = (name, offset);
                self.read_fields(fields).map(|()| true).map_err(blame)
            }
        }
    }

    fn read_fields(&mut self, fields: &str) -> io::Result<()> {
        let Self { numbers: input, record: Record { numbers, items, list_ends, times, .. }, file } =
            self;
        let mask = input.unsigned(1)?;
        input.skip(if mask & HAS_THREAD != 0 { 2 } else { 0 })?;
        *times = None;
        for _ in [HAS_CPU_TIME, HAS_WALL_TIME].into_iter().filter(|clock| mask & clock != 0) {
            let mut time =
                || io::Result::Ok(input.unsigned(2)? * 1_000_000_000 + input.unsigned(4)?);
            *times = Some([time()?, time()?]);
        }
        let counters = if mask & HAS_COUNTERS != 0 { input.unsigned(1)? } else { 0 };
        input.skip(16 * counters)?;

        numbers.clear();
        items.clear();
        list_ends.clear();
        let mut fields = fields.bytes();
        while let Some(field) = fields.next() {
            let width = match field.to_ascii_lowercase() {
                b'b' | b't' => 1,
                b'h' => 2,
                b'l' => 8,
                _ => 4,
            };
            match field {
                // A rooted call's own rank comes first, and its root before its communicator.
                b'(' if numbers[0] != numbers[numbers.len() - 2] => {
                    fields.find(|&it| it == b')');
                }
                b'(' | b')' => {}
                b's' if mask & HAS_STATUSES == 0 => {}
                b's' => {
                    let width = if file.version < [0, 6, 3] { 10 } else { 14 };
                    let count = input.count(width)?;
                    input.skip(count * width)?;
                }
                b'M' | b'T' => {
                    (0..input.count(4)?).try_for_each(|_| input.append_list(width, items))?
                }
                b'B' | b'H' | b'I' => input.append_list(width, items)?,
                _ => numbers.push(input.number(width)?),
            }
            list_ends.extend(field.is_ascii_uppercase().then_some(items.len()));
        }
        Ok(())
    }

    /// A fault of the record that was read last.
    pub fn refuse(&self, problem: impl std::fmt::Display) -> ConfigError {
        self.record.refuse(&self.file.path, problem)
    }
}
