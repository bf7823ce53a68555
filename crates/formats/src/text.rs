//! Files as text, and places in it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{self, Path};

use flitwise::ConfigError;

const MIB: u64 = 1 << 20;

/// The text of a file of at most `limit_mib` MiB. An error shows the path that was tried.
pub fn read(path: &Path, limit_mib: u64) -> Result<String, ConfigError> {
    let bytes = read_up_to(path, limit_mib * MIB).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => ConfigError::new(
            "",
            format!("{} is larger than {limit_mib} MiB, the limit for such a file", shown(path)),
            "check that this is the right file, or shorten it",
        ),
        _ => unreadable(path, &error),
    })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn shown(path: &Path) -> String {
    path::absolute(path).unwrap_or_else(|_| path.to_owned()).display().to_string()
}

/// The refusal of a file that cannot be opened or read.
pub fn unreadable(path: &Path, error: &io::Error) -> ConfigError {
    let shown = shown(path);
    match error.kind() {
        ErrorKind::NotFound => {
            ConfigError::new("", format!("there is no file {shown}"), "correct the path")
        }
        _ => ConfigError::new(
            "",
            format!("cannot read {shown}: {error}"),
            "name a file that you may read",
        ),
    }
}

fn read_up_to(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    // A pipe does not know its length.
    let mut bytes = Vec::new();
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(bytes)
}

/// A file's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The line and column of a byte offset.
pub fn place(text: &str, offset: usize) -> String {
    let before = text.get(..offset).unwrap_or(text);
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    format!("line {}, column {column}", before.matches('\n').count() + 1)
}

/// Some of the user's text for a message: short, in quotes, with what is invisible spelled out.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 40;
    let show = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    let shown: String = text.chars().take(LONGEST).map(show).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}
