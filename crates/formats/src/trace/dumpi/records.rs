//! One rank's file: its index, and the records of its calls.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flitwise::ConfigError;

use super::layouts::{MPI_CALLS, layout};
use crate::text::unreadable;
use crate::trace::fault;

const MAGIC: u64 = 0xffaa_dd44_554d_5049;
const BUFFER_BYTES: usize = 16 << 10;
const RESTORE: &str = "restore the file, or record the trace again";
// The bits of a record's mask.
const HAS_STATUSES: u64 = 0b11;
const HAS_CPU_TIME: u64 = 1 << 2;
const HAS_WALL_TIME: u64 = 1 << 3;
const HAS_THREAD: u64 = 1 << 6;
const HAS_COUNTERS: u64 = 1 << 7;

/// What the ends of a rank's file say.
pub struct RankFile {
    pub path: PathBuf,
    version: [u8; 3],
    body: Range<u64>,
    /// By handle. Old files have none.
    pub type_sizes: Vec<i32>,
}

/// A stretch of a file, which is open only while it is read: ranks outnumber a process's open files.
struct Stretch {
    path: PathBuf,
    left: Range<u64>,
}

impl Read for Stretch {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.left.start))?;
        let count = file.take(self.left.end - self.left.start).read(buffer)?;
        self.left.start += count as u64;
        Ok(count)
    }
}

/// Big-endian numbers from a stretch of a file.
struct Numbers {
    reader: BufReader<Stretch>,
    left: Range<u64>,
}

impl Numbers {
    fn new(path: &Path, Range { start, end }: Range<u64>) -> Self {
        let left = start.min(end)..end;
        let capacity = BUFFER_BYTES.min((left.end - left.start) as usize);
        Self {
            reader: BufReader::with_capacity(
                capacity,
                Stretch { path: path.into(), left: left.clone() },
            ),
            left,
        }
    }

    fn unsigned(&mut self, width: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.reader.read_exact(&mut bytes[8 - width..])?;
        self.left.start += width as u64;
        Ok(u64::from_be_bytes(bytes))
    }

    /// Only numbers of four bytes have a sign.
    fn number(&mut self, width: usize) -> io::Result<i32> {
        Ok(self.unsigned(width)? as i32)
    }

    /// The length of a list whose items have at least this width. It must fit in what is left.
    fn count(&mut self, width: u64) -> io::Result<u64> {
        let count = self.number(4)?.max(0) as u64;
        let fits = count * width <= self.left.end - self.left.start;
        if fits { Ok(count) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    fn skip(&mut self, bytes: u64) -> io::Result<()> {
        (0..bytes).try_for_each(|_| self.unsigned(1).map(drop))
    }

    fn append_list(&mut self, width: usize, list: &mut Vec<i32>) -> io::Result<()> {
        for _ in 0..self.count(width as u64)? {
            list.push(self.number(width)?);
        }
        Ok(())
    }
}

impl RankFile {
    pub fn open(path: PathBuf) -> Result<Self, ConfigError> {
        let length = path.metadata().map_err(|error| unreadable(&path, &error))?.len();
        let damaged = |at: u64, problem: &str| fault(&path, format!("byte {at}"), problem, RESTORE);
        let blame = |at, problem| {
            let (damaged, path) = (&damaged, &path);
            move |error: io::Error| match error.kind() {
                io::ErrorKind::UnexpectedEof => damaged(at, problem),
                _ => unreadable(path, &error),
            }
        };
        let foreign = "this is no DUMPI file";
        if Numbers::new(&path, 0..length).unsigned(8).map_err(blame(0, foreign))? != MAGIC {
            return Err(damaged(0, foreign));
        }
        // Later versions have put further sections at the front of the index.
        let (start, cut) =
            (length.saturating_sub(64), "the index at the end is missing: the file is cut short");
        let mut tail = Numbers::new(&path, start..length);
        let index = (0..8)
            .map(|_| tail.unsigned(8))
            .collect::<io::Result<Vec<_>>>()
            .map_err(blame(length, cut))?;
        let (sizes, header, body) = match index[..] {
            [MAGIC, sizes, _, _, header, body, _, _] => (sizes, header, body),
            [.., header, body, _, _] if index[1..4].contains(&MAGIC) => (0, header, body),
            _ => return Err(damaged(length, cut)),
        };
        let astray = "the index points outside the file";
        if body >= header || header >= length {
            return Err(damaged(start, astray));
        }
        let [.., major, minor, patch] = Numbers::new(&path, header..length)
            .unsigned(3)
            .map_err(blame(start, astray))?
            .to_be_bytes();
        let mut type_sizes = Vec::new();
        if sizes > 0 {
            let listed = Numbers::new(&path, sizes..length).append_list(4, &mut type_sizes);
            listed.map_err(blame(
                sizes.min(start),
                "the table of datatypes does not fit in the file",
            ))?;
        }
        // The bases of its clocks come first. Only differences of time matter.
        Ok(Self { version: [major, minor, patch], body: body + 8..header, type_sizes, path })
    }
}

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
        let offset = self.numbers.left.start;
        let file = self.file.clone();
        let refuse =
            |problem: String, fix| fault(&file.path, format!("byte {offset}"), problem, fix);
        let blame = |error: io::Error| match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                refuse("this record runs past the end of the calls".into(), RESTORE)
            }
            _ => unreadable(&file.path, &error),
        };
        let code = self.numbers.unsigned(2).map_err(blame)? as u16;
        match layout(code, file.version) {
            _ if code >= MPI_CALLS && self.numbers.left.is_empty() => Ok(false),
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

impl Record {
    pub fn refuse(&self, file: &Path, problem: impl std::fmt::Display) -> ConfigError {
        let fix = "use whole files of one run, in which DUMPI recorded every call";
        fault(file, format!("MPI_{} at byte {}", self.name, self.offset), problem, fix)
    }
}
