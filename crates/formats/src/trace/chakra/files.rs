//! Finding the files of all ranks, `PREFIX.RANK.et`, from any one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use flitwise::ConfigError;

use crate::text::unreadable;

/// What stands before a file's rank, the rank, and what follows it.
fn parts(name: &str) -> Option<(&str, u32, &str)> {
    let end = name.to_ascii_lowercase().rfind(".et")?;
    let prefix = name[..end].trim_end_matches(|it: char| it.is_ascii_digit());
    Some((prefix, name[prefix.len()..end].parse().ok()?, &name[end..]))
}

/// By rank. A file whose name has no rank is alone.
pub fn of_all_ranks(path: &Path) -> Result<Vec<PathBuf>, ConfigError> {
    path.metadata().map_err(|error| unreadable(path, &error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((prefix, _, suffix)) = parts(&name) else { return Ok(vec![path.into()]) };
    let folder = path.parent().filter(|it| it != &Path::new("")).unwrap_or(Path::new("."));
    let (mut files, mut packed_otherwise) = (BTreeMap::new(), BTreeMap::new());
    for entry in folder.read_dir().map_err(|error| unreadable(folder, &error))? {
        let other = entry.map_err(|error| unreadable(folder, &error))?.file_name();
        let (file, other) = (path.with_file_name(&other), other.to_string_lossy());
        let Some((_, rank, after)) = parts(&other).filter(|it| it.0 == prefix) else { continue };
        if after != suffix {
            packed_otherwise.extend(matches!(after, ".et" | ".et.gz").then_some((rank, file)));
        } else if files.insert(rank, file).is_some() {
            let problem = format!("two files in {} are of rank {rank}", folder.display());
            return Err(ConfigError::new("", problem, "remove one"));
        }
    }
    let files: BTreeMap<_, _> = packed_otherwise.into_iter().chain(files).collect();
    match (0..).zip(files.keys()).find(|(rank, found)| rank != *found) {
        Some((rank, found)) => {
            let missing = path.with_file_name(format!("{prefix}{rank}{suffix}"));
            let problem = format!(
                "there is no file {}, though there is one of rank {found}",
                missing.display()
            );
            Err(ConfigError::new(
                "",
                problem,
                "restore it; or set `replicate` to run one file on every rank",
            ))
        }
        None => Ok(files.into_values().collect()),
    }
}
