//! The index and the tables at the end of a rank's file.

use std::io;
use std::ops::Range;
use std::path::PathBuf;

use flitwise::ConfigError;

use super::numbers::{Numbers, blame, damaged};
use crate::text::unreadable;

const MAGIC: u64 = 0xffaa_dd44_554d_5049;

/// What the ends of a rank's file say.
pub struct RankFile {
    pub path: PathBuf,
    pub version: [u8; 3],
    /// The bytes of its records.
    pub body: Range<u64>,
    /// By handle. Old files have none.
    pub type_sizes: Vec<i32>,
}

impl RankFile {
    pub fn open(path: PathBuf) -> Result<Self, ConfigError> {
        let length = path.metadata().map_err(|error| unreadable(&path, &error))?.len();
        let foreign = "this is no DUMPI file";
        if Numbers::new(&path, 0..length).unsigned(8).map_err(blame(&path, 0, foreign))? != MAGIC {
            return Err(damaged(&path, 0, foreign));
        }
        // Later versions have put further sections at the front of the index.
        let (start, cut) =
            (length.saturating_sub(64), "the index at the end is missing: the file is cut short");
        let mut tail = Numbers::new(&path, start..length);
        let index = (0..8)
            .map(|_| tail.unsigned(8))
            .collect::<io::Result<Vec<_>>>()
            .map_err(blame(&path, length, cut))?;
        let (sizes, header, body) = match index[..] {
            [MAGIC, sizes, _, _, header, body, _, _] => (sizes, header, body),
            [.., header, body, _, _] if index[1..4].contains(&MAGIC) => (0, header, body),
            _ => return Err(damaged(&path, length, cut)),
        };
        let astray = "the index points outside the file";
        if body >= header || header >= length {
            return Err(damaged(&path, start, astray));
        }
        let [.., major, minor, patch] = Numbers::new(&path, header..length)
            .unsigned(3)
            .map_err(blame(&path, start, astray))?
            .to_be_bytes();
        let mut type_sizes = Vec::new();
        if sizes > 0 {
            let listed = Numbers::new(&path, sizes..length).append_list(4, &mut type_sizes);
            listed.map_err(blame(
                &path,
                sizes.min(start),
                "the table of datatypes does not fit in the file",
            ))?;
        }
        // The bases of its clocks come first. Only differences of time matter.
        Ok(Self { version: [major, minor, patch], body: body + 8..header, type_sizes, path })
    }
}
