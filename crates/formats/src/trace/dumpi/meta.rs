//! The `.meta`, which counts the ranks and names their files.

use std::path::{Path, PathBuf};

use flitwise::ConfigError;
use flitwise::program::check_places;

use crate::trace::fault;
use crate::trace::lines::{each_line, keyword, number};

/// The ranks' files lie beside the `.meta`, whatever folder its prefix names. If none has that
/// prefix, all were renamed together.
pub fn rank_paths(meta: &Path, places: u32) -> Result<Vec<PathBuf>, ConfigError> {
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
