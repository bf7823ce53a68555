//! Refused input.

use std::fmt::{self, Display, LowerExp};

use serde::{Deserialize, Serialize};

/// Why input was refused: where, what is wrong, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConfigError {
    /// The file or example that holds the fault, once known.
    pub file: Option<String>,
    /// The dotted key, or a place such as `line 3`. Empty if the fault is the whole file's.
    pub key: String,
    /// What is wrong.
    pub problem: String,
    /// What to change.
    pub fix: String,
}

impl ConfigError {
    /// A fault at `key`, which is relative to the table being read.
    pub fn new(key: impl Display, problem: impl Display, fix: impl Display) -> Self {
        Self {
            file: None,
            key: key.to_string(),
            problem: problem.to_string(),
            fix: fix.to_string(),
        }
    }

    /// Puts the enclosing table before the key. A key that starts with a dot is already whole, as
    /// is a place in another file.
    #[must_use]
    pub fn within(mut self, table: &str) -> Self {
        if self.file.is_none() && !self.key.starts_with('.') && !table.is_empty() {
            let dot = if self.key.is_empty() { "" } else { "." };
            self.key = format!("{table}{dot}{}", self.key);
        }
        self
    }

    /// Names the file, unless one nearer to the fault is named already.
    #[must_use]
    pub fn in_file(mut self, file: impl Display) -> Self {
        self.key = self.key.trim_start_matches('.').to_owned();
        self.file.get_or_insert_with(|| file.to_string());
        self
    }
}

impl Display for ConfigError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = [self.file.as_deref().unwrap_or_default(), self.key.trim_start_matches('.')];
        for place in places.iter().filter(|place| !place.is_empty()) {
            write!(out, "{place}: ")?;
        }
        write!(out, "{}\n  fix: {}", self.problem, self.fix)
    }
}

impl std::error::Error for ConfigError {}

/// The fix for an unknown name: its nearest match if one is near, and all the choices.
pub fn suggest<S: AsRef<str>>(unknown: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    match nearest(unknown, &known) {
        _ if known.is_empty() => "remove it".to_owned(),
        Some(name) => format!("did you mean `{name}`? The choices are: {}", known.join(", ")),
        None => format!("use one of: {}", known.join(", ")),
    }
}

/// The start of a user's text, which may be of any length.
pub fn shortened(text: &str) -> String {
    const LONGEST: usize = 80;
    let rest = text.chars().nth(LONGEST).map(|_| '…');
    text.chars().take(LONGEST).chain(rest).collect()
}

/// The known name that is most like another, if it is like it at all.
pub(crate) fn nearest<'a>(
    unknown: &str,
    known: impl IntoIterator<Item = &'a String>,
) -> Option<&'a String> {
    let unknown = shortened(unknown).to_lowercase();
    let likeness = |name: &'a String| (strsim::jaro_winkler(&unknown, &name.to_lowercase()), name);
    let best = known.into_iter().map(likeness).max_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|it| it.0 > 0.7).map(|it| it.1)
}

/// Refuses a list of nodes or ranks, as `noun` calls them, unless it names some of `count`, once each.
pub fn distinct_below(noun: &str, list: &[u32], count: u32) -> Result<(), ConfigError> {
    let fix = || format!("list one or more {noun}s from 0 to {}, each once", count - 1);
    let refuse = |problem| Err(ConfigError::new("", problem, fix()));
    let mut is_listed = vec![false; count as usize];
    for &item in list {
        match is_listed.get_mut(item as usize) {
            None => return refuse(format!("there is no {noun} {item}")),
            Some(true) => return refuse(format!("{noun} {item} is listed twice")),
            Some(is_listed) => *is_listed = true,
        }
    }
    if list.is_empty() { refuse(format!("this names no {noun}")) } else { Ok(()) }
}

/// Refuses a number outside `low..=high`.
pub fn in_range<T: PartialOrd + Display + LowerExp>(
    key: &str,
    value: T,
    low: T,
    high: T,
) -> Result<T, ConfigError> {
    if value >= low && value <= high {
        return Ok(value);
    }
    let [value, low, high] = [value, low, high].map(|number| match number.to_string() {
        plain if plain.len() <= 20 => plain,
        _ => format!("{number:e}"),
    });
    let fix = format!("use a value from {low} to {high}");
    Err(ConfigError::new(key, format!("{value} is out of range"), fix))
}
