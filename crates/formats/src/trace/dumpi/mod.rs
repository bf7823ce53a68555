//! Binary DUMPI: the MPI calls of each rank, in a file of its own. They are read as the replay
//! needs them, so its memory does not grow with the trace.

mod clock;
mod collectives;
mod communicators;
mod datatypes;
mod groups;
mod layouts;
mod meta;
mod nulls;
mod numbers;
mod rank;
mod rank_file;
mod records;
mod replay;

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use communicators::{Caller, Communicator};
use flitwise::ConfigError;
use flitwise::program::{Code, Program};
use nulls::Nulls;
use rank_file::RankFile;
use records::Records;
use replay::Replay;

/// Its error is a fault of a record.
type Outcome<T = ()> = Result<T, String>;

/// What all ranks' replays share.
struct Trace {
    files: Vec<Arc<RankFile>>,
    /// By rank, the communicator that each of its creations gives it.
    made: Vec<Vec<Option<Communicator>>>,
    nulls: Nulls,
}

pub fn read(meta: &Path, places: u32) -> Result<Program, ConfigError> {
    let paths = meta::rank_paths(meta, places)?;
    let files = paths.iter().map(|path| RankFile::open(path.clone()).map(Arc::new));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let (ranks, mut has_doubts, mut callers) = (files.len() as u32, false, Vec::new());
    for (rank, file) in (0..).zip(&files) {
        let (mut records, mut relevant) = (Records::new(file), VecDeque::new());
        while records.advance()? {
            has_doubts |= nulls::is_doubtful(&records.record);
            relevant.extend(
                communicators::is_relevant(&records.record).then(|| records.record.clone()),
            );
        }
        callers.push(Caller::new(&file.path, relevant, rank, ranks));
    }
    let made = communicators::resolve(callers)?;
    let mut trace = Arc::new(Trace { files, made, nulls: Nulls::default() });
    if has_doubts {
        let nulls = Nulls::find((0..ranks).map(|rank| Replay::new(&trace, rank)))?;
        Arc::get_mut(&mut trace).expect("those replays have ended").nulls = nulls;
    }
    let note = trace.nulls.note();
    let mut program = Program::new("a DUMPI trace", ranks, move |rank, _| {
        Code::Calls(Box::new(Replay::new(&trace, rank)))
    });
    program.notes.extend(note);
    program.further_files = paths;
    Ok(program)
}

fn unmade(noun: &str, handle: i32) -> String {
    format!("no recorded call has made the {noun} {handle}")
}
