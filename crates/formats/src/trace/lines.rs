//! A text file of any length, a line at a time, and the words of a line.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::iter::Peekable;
use std::path::Path;
use std::str::{FromStr, SplitWhitespace};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flitwise::ConfigError;

use super::refusal;
use crate::text::{quoted, unreadable};

const LONGEST_LINE: u64 = 1 << 20;

pub type Words<'a> = Peekable<SplitWhitespace<'a>>;

/// Shows `visit` each line with its number. An error without a place gets that line's.
pub fn each_line(
    path: &Path,
    mut visit: impl FnMut(u64, &str) -> Result<(), ConfigError>,
) -> Result<(), ConfigError> {
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    let decoder = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(file);
    let (mut reader, mut text, mut number) = (BufReader::new(decoder), String::new(), 0);
    let place = |error: ConfigError, number: u64| {
        let key = if error.key.is_empty() { format!("line {number}") } else { error.key.clone() };
        ConfigError { key, ..error }.in_file(path.display())
    };
    loop {
        text.clear();
        let length = reader.by_ref().take(LONGEST_LINE).read_line(&mut text);
        match length.map_err(|error| unreadable(path, &error))? as u64 {
            0 => return Ok(()),
            LONGEST_LINE => {
                let fix = "check that this is the right file, and that its lines end in LF or CRLF";
                return Err(place(refusal("this line is over 1 MiB long", fix), number + 1));
            }
            _ => {
                for line in text.trim_end_matches(['\r', '\n']).split('\r') {
                    number += 1;
                    visit(number, line).map_err(|error| place(error, number))?;
                }
            }
        }
    }
}

/// The refusal of a word, or of the end of a line, where something else must stand.
pub fn unexpected(word: Option<&str>, wanted: &str) -> ConfigError {
    let found = word.map_or("the line ends".into(), |word| format!("{} stands", quoted(word)));
    refusal(
        format!("{found} where {wanted} should"),
        "correct the line, or restore the file if it was cut short",
    )
}

/// A word as a number, which the error calls `what`.
pub fn number<T: FromStr>(word: Option<&str>, what: &str) -> Result<T, ConfigError> {
    word.and_then(|word| word.parse().ok()).ok_or_else(|| match word {
        Some(word) if !word.is_empty() && word.bytes().all(|it| it.is_ascii_digit()) => {
            refusal(format!("{} is too large for {what}", quoted(word)), "lower it")
        }
        _ => unexpected(word, what),
    })
}

/// Which of some keywords a word is, whatever its case.
pub fn keyword<const N: usize>(word: &str, known: [&'static str; N]) -> Option<&'static str> {
    known.into_iter().find(|it| it.eq_ignore_ascii_case(word))
}
