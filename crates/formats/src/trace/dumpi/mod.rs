//! Binary DUMPI: the MPI calls of each rank, in a file of its own. They are read as the replay
//! needs them, so its memory does not grow with the trace.

mod communicators;
mod datatypes;
mod layouts;
mod records;
mod replay;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use communicators::{Caller, Communicator};
use flitwise::ConfigError;
use flitwise::program::{Code, Program, check_places};
use records::{RankFile, Record, Records};
use replay::Replay;

use super::fault;
use super::lines::{each_line, keyword, number};

/// What all ranks' replays share.
struct Trace {
    files: Vec<Arc<RankFile>>,
    /// By rank, the communicator that each of its creations gives it.
    made: Vec<Vec<Option<Communicator>>>,
    /// Whether a source of -1 is any rank. MPICH's `MPI_PROC_NULL` is recorded as that too.
    has_wildcards: bool,
}

pub fn read(meta: &Path, places: u32) -> Result<Program, ConfigError> {
    let paths = rank_paths(meta, places)?;
    let files = paths.iter().map(|path| RankFile::open(path.clone()).map(Arc::new));
    let files = files.collect::<Result<Vec<_>, _>>()?;
    let (ranks, mut balance, mut callers) = (files.len() as u32, Balance::default(), Vec::new());
    for (rank, file) in (0..).zip(&files) {
        let (mut records, mut relevant) = (Records::new(file), VecDeque::new());
        while records.advance()? {
            balance.count(&records.record);
            relevant.extend(
                communicators::is_relevant(&records.record).then(|| records.record.clone()),
            );
        }
        callers.push(Caller::new(&file.path, relevant, rank, ranks));
    }
    let made = communicators::resolve(callers)?;
    let has_wildcards = balance.sends > balance.receives;
    let trace = Arc::new(Trace { files, made, has_wildcards });
    let mut program = Program::new("a DUMPI trace", ranks, move |rank, _| {
        Code::Calls(Box::new(Replay::new(&trace, rank)))
    });
    if !has_wildcards && balance.doubtful > 0 {
        let count = balance.doubtful;
        program.notes.push(format!(
            "{count} receives from -1 are taken for MPI_PROC_NULL, as no message is left for them"
        ));
    }
    program.further_files = paths;
    Ok(program)
}

/// The sends and receives that name a rank, and the receives from -1.
#[derive(Default)]
struct Balance {
    sends: u64,
    receives: u64,
    doubtful: u64,
}

impl Balance {
    fn count(&mut self, call: &Record) {
        let (to, from) = match (call.name.trim_end_matches("_init"), &call.numbers[..]) {
            ("Sendrecv" | "Sendrecv_replace", &[_, _, to, .., from, _, _]) => {
                (Some(to), Some(from))
            }
            ("Recv" | "Irecv", &[_, _, from, ..]) => (None, Some(from)),
            (name, &[_, _, to, ..]) if name == "Send" || name.ends_with("send") => (Some(to), None),
            // Its receive takes no message.
            ("Cancel", _) => (Some(0), None),
            _ => return,
        };
        self.sends += u64::from(to >= Some(0));
        self.receives += u64::from(from >= Some(0));
        self.doubtful += u64::from(from == Some(-1));
    }
}

/// The ranks' files lie beside the `.meta`, whatever folder its prefix names. If none has that
/// prefix, all were renamed together.
fn rank_paths(meta: &Path, places: u32) -> Result<Vec<PathBuf>, ConfigError> {
    let (mut ranks, mut prefix) = (None, None);
    each_line(meta, |_, line| {
        let (key, value) = line.split_once('=').unwrap_or_default();
        match keyword(key.trim(), ["numprocs", "fileprefix"]) {
            Some("numprocs") => {
                ranks =
                    Some(check_places(number(Some(value.trim()), "a number of ranks")?, places)?)
            }
            Some(_) => prefix = value.trim().rsplit('/').next().map(String::from),
            None => {}
        }
        Ok(())
    })?;
    let (Some(ranks @ 1..), Some(prefix)) = (ranks, prefix) else {
        let problem = "`numprocs` or `fileprefix` is missing";
        return Err(fault(
            meta,
            "line 1",
            problem,
            "name the .meta that DUMPI wrote with the trace",
        ));
    };
    let path = |prefix: &str, digits: usize, rank: u32| {
        meta.with_file_name(format!("{prefix}-{rank:0digits$}.bin"))
    };
    let own = meta.file_stem().unwrap_or_default().to_string_lossy();
    let namings = [&*prefix, &own]
        .into_iter()
        .flat_map(|prefix| (4..=10).map(move |digits| (prefix, digits)));
    let (prefix, digits) = { namings }
        .find(|&(prefix, digits)| path(prefix, digits, 0).exists())
        .unwrap_or((&prefix, 4));
    let paths: Vec<_> = (0..ranks).map(|rank| path(prefix, digits, rank)).collect();
    let refuse = |problem: String| {
        Err(fault(meta, "numprocs", problem, "restore the files, or correct the count"))
    };
    match paths.iter().position(|path| !path.exists()) {
        Some(rank) => refuse(format!(
            "there are {ranks} ranks, but no file {} for rank {rank}",
            paths[rank].display()
        )),
        None if path(prefix, digits, ranks).exists() => refuse(format!(
            "there are {ranks} ranks, but there is a file {}",
            path(prefix, digits, ranks).display()
        )),
        None => Ok(paths),
    }
}
