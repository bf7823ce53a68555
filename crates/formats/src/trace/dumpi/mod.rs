//! Binary DUMPI: the MPI calls of each rank, in a file of its own. They are read as the replay
//! needs them, so its memory does not grow with the trace.

mod communicators;
mod datatypes;
mod layouts;
mod nulls;
mod records;
mod replay;

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use communicators::{Caller, Communicator};
use flitwise::ConfigError;
use flitwise::program::{Code, Program, check_places};
use nulls::Nulls;
use records::{RankFile, Records};
use replay::Replay;

use super::fault;
use super::lines::{each_line, keyword, number};

/// What all ranks' replays share.
struct Trace {
    files: Vec<Arc<RankFile>>,
    /// By rank, the communicator that each of its creations gives it.
    made: Vec<Vec<Option<Communicator>>>,
    nulls: Nulls,
}

pub fn read(meta: &Path, places: u32) -> Result<Program, ConfigError> {
    let paths = rank_paths(meta, places)?;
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
