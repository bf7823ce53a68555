//! Files as text, and places in it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{self, Path};

use flitwise::ConfigError;
use flitwise::config::shortened;

const MIB: u64 = 1 << 20;
/// They look like a space, and come with text that was pasted.
pub const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

/// The text of a file of at most `limit_mib` MiB, with every line ended by `\n`. An error shows the
/// path that was tried.
pub fn read(path: &Path, limit_mib: u64) -> Result<String, ConfigError> {
    let text = read_up_to(path, limit_mib * MIB).map_err(|error| match error.kind() {
        ErrorKind::FileTooLarge => ConfigError::new(
            "",
            format!("{} is larger than {limit_mib} MiB, the limit for such a file", shown(path)),
            "check that this is the right file, or shorten it",
        ),
        _ => unreadable(path, &error),
    })?;
    if text.contains('\0') {
        let problem = format!("{} is not a text file", shown(path));
        let fix = "save it as plain text in UTF-8, uncompressed; a spreadsheet as CSV";
        return Err(ConfigError::new("", problem, fix));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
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

fn read_up_to(path: &Path, limit: u64) -> io::Result<String> {
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    // A pipe does not know its length.
    let mut bytes = Vec::new();
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(ErrorKind::FileTooLarge.into());
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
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

/// The fix for a line of TOML or JSON with a character that word processors and web pages put in.
pub fn typography_fix(line: &str) -> Option<&'static str> {
    if line.contains(['“', '”', '‘', '’']) {
        Some("replace the curly quotes with straight ones")
    } else if line.contains(NO_BREAK_SPACES) {
        Some("replace the non-breaking spaces with plain ones")
    } else {
        None
    }
}

/// Some of the user's text for a message: short, in quotes, with what is invisible spelled out.
pub fn quoted(text: &str) -> String {
    let show = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    format!("`{}`", shortened(text).chars().map(show).collect::<String>())
}
