//! Reading numbers from a rank's file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use flitwise::ConfigError;

use crate::text::unreadable;
use crate::trace::fault;

const BUFFER_BYTES: usize = 16 << 10;
pub const RESTORE: &str = "restore the file, or record the trace again";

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
pub struct Numbers {
    reader: BufReader<Stretch>,
    left: Range<u64>,
}

impl Numbers {
    pub fn new(path: &Path, Range { start, end }: Range<u64>) -> Self {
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

    pub fn offset(&self) -> u64 {
        self.left.start
    }

    pub fn is_at_end(&self) -> bool {
        self.left.is_empty()
    }

    pub fn unsigned(&mut self, width: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.reader.read_exact(&mut bytes[8 - width..])?;
        self.left.start += width as u64;
        Ok(u64::from_be_bytes(bytes))
    }

    /// Only numbers of four bytes have a sign.
    pub fn number(&mut self, width: usize) -> io::Result<i32> {
        Ok(self.unsigned(width)? as i32)
    }

    /// The length of a list whose items have at least this width. It must fit in what is left.
    pub fn count(&mut self, width: u64) -> io::Result<u64> {
        let count = self.number(4)?.max(0) as u64;
        let fits = count * width <= self.left.end - self.left.start;
        if fits { Ok(count) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    pub fn skip(&mut self, bytes: u64) -> io::Result<()> {
        (0..bytes / 8).try_for_each(|_| self.unsigned(8).map(drop))?;
        self.unsigned(bytes as usize % 8).map(drop)
    }

    pub fn append_list(&mut self, width: usize, list: &mut Vec<i32>) -> io::Result<()> {
        for _ in 0..self.count(width as u64)? {
            list.push(self.number(width)?);
        }
        Ok(())
    }
}

pub fn damaged(path: &Path, offset: u64, problem: &str) -> ConfigError {
    fault(path, format!("byte {offset}"), problem, RESTORE)
}

/// Explains a failed read. If the numbers ran out, the file has this `problem`.
pub fn blame(path: &Path, offset: u64, problem: &str) -> impl Fn(io::Error) -> ConfigError {
    move |error| match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(path, offset, problem),
        _ => unreadable(path, &error),
    }
}
