//! The values of BookSim's keys, and where each was given.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;

use flitwise::ConfigError;
use serde_json::Value;

use super::{keys, syntax};
use crate::text::quoted;

/// A BookSim file with its overrides.
pub struct Settings {
    given: BTreeMap<&'static str, Given>,
    /// Keys to which the file gives different values, with the line that counts.
    reassigned: BTreeMap<&'static str, usize>,
}

struct Given {
    value: String,
    /// None for an override.
    line: Option<usize>,
}

impl Settings {
    /// Reads a file's text.
    pub fn parse(text: &str) -> Result<Self, ConfigError> {
        let (mut given, mut reassigned) = (BTreeMap::new(), BTreeMap::new());
        for syntax::Assignment { name, value, line } in syntax::parse(text)? {
            let name = known(name, format_args!("line {line}"))?;
            let earlier = given.insert(name, Given { value: value.into(), line: Some(line) });
            if earlier.is_some_and(|earlier| earlier.value != value) {
                reassigned.insert(name, line);
            }
        }
        Ok(Self { given, reassigned })
    }

    /// Overrides a key. Null restores its default.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), ConfigError> {
        let name = known(name, name)?;
        self.given.remove(name);
        self.reassigned.remove(name);
        let value = match value {
            Value::Null => return Ok(()),
            // BookSim's users end statements with a semicolon by habit.
            Value::String(text) => text.trim_end_matches(';').to_owned(),
            Value::Bool(on) => u8::from(*on).to_string(),
            other => other.to_string(),
        };
        self.given.insert(name, Given { value, line: None });
        Ok(())
    }

    /// A value as written. A list of one, for the only class, is that one.
    pub(super) fn text(&self, name: &str) -> &str {
        let text = self.given.get(name).map_or_else(|| keys::default(name), |given| &given.value);
        if text.starts_with('{') && !text.contains(',') {
            text.trim_matches(['{', '}'])
        } else {
            text
        }
    }

    /// A value of the form `name(first,second)`, whose arguments are optional.
    pub(super) fn call(&self, name: &str) -> (&str, Vec<&str>) {
        let text = self.text(name);
        match text.strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some((callee, "")) => (callee, Vec::new()),
            Some((callee, arguments)) => (callee, arguments.split(',').collect()),
            None => (text, Vec::new()),
        }
    }

    pub(super) fn number(&self, name: &str) -> Result<f64, ConfigError> {
        let text = self.text(name);
        if text.starts_with('{') {
            return Err(self.refuse(
                name,
                "is a list, which is not modelled yet",
                "give one value",
            ));
        }
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.refuse(name, "is not a number", "write one such as 1 or 0.25"))
    }

    pub(super) fn whole(&self, name: &str, range: RangeInclusive<u32>) -> Result<u32, ConfigError> {
        let number = self.number(name)?;
        if f64::from(number as u32) == number && range.contains(&(number as u32)) {
            return Ok(number as u32);
        }
        let fix = format!("use a whole number from {} to {}", range.start(), range.end());
        Err(self.refuse(name, "is out of range", fix))
    }

    pub(super) fn flag(&self, name: &str) -> Result<bool, ConfigError> {
        Ok(self.whole(name, 0..=1)? == 1)
    }

    /// Refuses any value but the default, since it would turn on `feature`.
    pub(super) fn keep_default(&self, name: &str, feature: &str) -> Result<(), ConfigError> {
        let default = keys::default(name);
        if self.text(name) == default || self.number(name).is_ok_and(|n| default.parse() == Ok(n)) {
            return Ok(());
        }
        let problem = format!("asks for {feature}, which Flitwise does not model yet");
        Err(self.refuse(name, problem, format!("remove the key, or set it to {default}")))
    }

    pub(super) fn refuse_unmodelled(&self) -> Result<(), ConfigError> {
        keys::UNMODELLED.iter().try_for_each(|(name, _, feature)| self.keep_default(name, feature))
    }

    /// The error for a value that is none of the `modelled` ones.
    pub(super) fn not_among(&self, name: &str, modelled: &[&str]) -> ConfigError {
        let fix = format!("use one of: {}", modelled.join(", "));
        self.refuse(name, "is not among those that Flitwise models yet", fix)
    }

    /// An error whose `problem` continues a sentence that starts with the key's value.
    pub(super) fn refuse(
        &self,
        name: &str,
        problem: impl Display,
        fix: impl Display,
    ) -> ConfigError {
        let default = if self.given.contains_key(name) { "" } else { "the default " };
        let problem = format!("{default}{} {problem}", quoted(self.text(name)));
        ConfigError::new(self.place(name), problem, fix)
    }

    /// A key, with its line if it has one.
    pub(super) fn place(&self, name: &str) -> String {
        match self.given.get(name).and_then(|given| given.line) {
            Some(line) => format!("line {line}: {name}"),
            None => name.to_owned(),
        }
    }

    /// What the file says to no effect.
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let ignored: Vec<_> =
            keys::reporting().filter(|key| self.given.contains_key(key)).collect();
        let ignored = (!ignored.is_empty()).then(|| {
            let keys = ignored.join(", ");
            format!("ignored, as they only steer what BookSim reports or when it stops: {keys}")
        });
        let reassigned = self.reassigned.iter().map(|(name, line)| {
            format!("{name} is given more than once: as in BookSim, the last counts (line {line})")
        });
        ignored.into_iter().chain(reassigned)
    }
}

fn known(name: &str, place: impl Display) -> Result<&'static str, ConfigError> {
    keys::all().find(|key| *key == name).ok_or_else(|| {
        let typed = name.to_lowercase();
        let likeness = |key: &&str| strsim::jaro_winkler(&typed, key);
        let nearest = keys::all().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = nearest.filter(|key| likeness(key) > 0.7);
        let hint = hint.map(|key| format!("did you mean `{key}`? Otherwise ")).unwrap_or_default();
        let fix = format!("{hint}remove it: the keys of BookSim's forks are not known");
        ConfigError::new(place, format!("BookSim has no key {}", quoted(name)), fix)
    })
}
