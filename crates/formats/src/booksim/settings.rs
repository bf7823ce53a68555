//! The values of BookSim's keys, and where each was given.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flitwise::ConfigError;
use serde_json::Value;

use super::{MAX_LISTED, keys, syntax};
use crate::text::quoted;

const MAX_CLASSES: u32 = 256;
const SKIP_HINT: &str = "--skip-unsupported goes on without it";

/// A BookSim file with its overrides.
#[derive(Clone)]
pub struct Settings {
    given: BTreeMap<&'static str, Given>,
    /// Keys to which the file gives different values.
    reassigned: BTreeSet<&'static str>,
    /// Where the file is.
    folder: PathBuf,
    /// The keys that were left out, if the user lets unsupported ones be.
    skipped: Option<Rc<RefCell<BTreeSet<String>>>>,
}

#[derive(Clone)]
struct Given {
    value: Rc<str>,
    /// None for an override.
    line: Option<usize>,
}

impl Settings {
    /// Reads the text of a file in `folder`.
    pub fn parse(text: &str, folder: &Path, skips_unsupported: bool) -> Result<Self, ConfigError> {
        let mut settings = Self {
            given: BTreeMap::new(),
            reassigned: BTreeSet::new(),
            folder: folder.into(),
            skipped: skips_unsupported.then(Rc::default),
        };
        for syntax::Assignment { name, value, line } in syntax::parse(text)? {
            let Some(name) = keys::find(name) else {
                settings.skip(name, || keys::unknown(name, format_args!("line {line}")))?;
                continue;
            };
            if let Some(earlier) = settings.given.get(name).filter(|it| *it.value != *value) {
                settings.reassigned.insert(name);
                if outranks(&earlier.value, value) {
                    continue;
                }
            }
            settings.given.insert(name, Given { value: value.into(), line: Some(line) });
        }
        Ok(settings)
    }

    /// Notes a key as left out, or else gives its `refusal`.
    fn skip(&self, name: &str, refusal: impl FnOnce() -> ConfigError) -> Result<(), ConfigError> {
        let Some(skipped) = &self.skipped else {
            let refusal = refusal();
            return Err(ConfigError { fix: format!("{}; {SKIP_HINT}", refusal.fix), ..refusal });
        };
        skipped.borrow_mut().insert(name.into());
        Ok(())
    }

    /// As each class sees them. The last value of a list serves any further classes.
    pub(super) fn classes(&self) -> Result<Vec<Self>, ConfigError> {
        let mut classes = vec![self.clone(); self.whole("classes", 1..=MAX_CLASSES)? as usize];
        for (name, given) in self.per_class() {
            let values: Vec<Rc<str>> =
                syntax::items(&given.value).into_iter().take(classes.len()).map(Rc::from).collect();
            for (nth, class) in classes.iter_mut().enumerate() {
                let value = values[nth.min(values.len() - 1)].clone();
                class.given.insert(name, Given { value, line: given.line });
            }
        }
        Ok(classes)
    }

    fn per_class(&self) -> impl Iterator<Item = (&'static str, &Given)> {
        keys::PER_CLASS.iter().filter_map(|&(name, _)| Some((name, self.given.get(name)?)))
    }

    /// Overrides a key. Null restores its default.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<(), ConfigError> {
        let name = keys::find(name).ok_or_else(|| keys::unknown(name, name))?;
        self.given.remove(name);
        self.reassigned.remove(name);
        let value = match value {
            Value::Null => return Ok(()),
            // BookSim's users end statements with a semicolon by habit.
            Value::String(text) => text.trim_end_matches(';').to_owned(),
            Value::Bool(on) => u8::from(*on).to_string(),
            other => other.to_string(),
        };
        self.given.insert(name, Given { value: value.into(), line: None });
        Ok(())
    }

    /// A value as written.
    pub(super) fn text(&self, name: &str) -> &str {
        self.given.get(name).map_or_else(|| keys::default(name), |given| &given.value)
    }

    /// A value of the form `kind({first,second})`, whose arguments are optional, and whose kind
    /// must be one of the `modelled` ones.
    pub(super) fn call(
        &self,
        name: &str,
        modelled: &[&str],
    ) -> Result<(&str, Vec<&str>), ConfigError> {
        let call = syntax::call(self.text(name));
        if modelled.contains(&call.0) {
            return Ok(call);
        }
        self.skip(name, || self.not_among(name, modelled))?;
        Ok((keys::default(name), Vec::new()))
    }

    /// A file is sought beside the config, and then where BookSim would: in the working directory.
    pub(super) fn path(&self, name: &str) -> PathBuf {
        let (written, beside) = (Path::new(self.text(name)), self.folder.join(self.text(name)));
        if beside.exists() || !written.exists() { beside } else { written.into() }
    }

    pub(super) fn number(&self, name: &str) -> Result<f64, ConfigError> {
        let number = self.text(name).parse().ok().filter(|number: &f64| number.is_finite());
        number.ok_or_else(|| self.refuse(name, "is not a number", "write one such as 1 or 0.25"))
    }

    /// The whole numbers of `list`, which is the value of `name` or a part of it.
    pub(super) fn wholes<T: std::str::FromStr>(
        &self,
        name: &str,
        list: &str,
    ) -> Result<Vec<T>, ConfigError> {
        let refusal = |_| {
            let problem = format!("has {} in place of whole numbers", quoted(list));
            self.refuse(name, problem, "write one such as 4, or a list such as {1,4}")
        };
        let items = syntax::items(list);
        if items.len() > MAX_LISTED as usize {
            return Err(self.refuse(
                name,
                format!("has more than {MAX_LISTED} items"),
                "list fewer",
            ));
        }
        items.into_iter().map(|item| item.parse().map_err(refusal)).collect()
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
        let problem = format!("asks for {feature}, which Flitwise does not model");
        let fix = format!("remove the key, or set it to {default}");
        self.skip(name, || self.refuse(name, problem, fix))
    }

    pub(super) fn refuse_unmodelled(&self) -> Result<(), ConfigError> {
        keys::UNMODELLED.iter().try_for_each(|(name, _, feature)| self.keep_default(name, feature))
    }

    /// The error for a value that is none of the `modelled` ones.
    pub(super) fn not_among(&self, name: &str, modelled: &[&str]) -> ConfigError {
        let fix = format!("use one of: {}", modelled.join(", "));
        self.refuse(name, "is not among those that Flitwise models", fix)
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
    pub(super) fn warnings(&self, classes: usize) -> impl Iterator<Item = String> {
        let ignored: Vec<_> =
            keys::reporting().filter(|key| self.given.contains_key(key)).collect();
        let ignored = (!ignored.is_empty()).then(|| {
            let keys = ignored.join(", ");
            format!("ignored, as they only steer what BookSim reports: {keys}")
        });
        let reassigned = self.reassigned.iter().map(|name| {
            let line = self.given[name].line.unwrap_or_default();
            format!("{name} is given more than once: as in BookSim, line {line} counts")
        });
        let skipped = self.skipped.iter().map(|keys| Vec::from_iter(keys.borrow().clone()));
        let skipped = skipped.filter(|keys| !keys.is_empty()).map(|keys| {
            format!("left out as unsupported, so the result may differ: {}", keys.join(", "))
        });
        let values = self.given.values().flat_map(|given| syntax::items(&given.value));
        let cut_short = values.filter(|value| syntax::lacks_braces(value)).take(classes).map(|value| {
            let value = quoted(value);
            format!("as in BookSim, {value} is read only up to its first argument: put {{ }} round them all")
        });
        let too_long =
            self.per_class().filter(move |it| syntax::items(&it.1.value).len() > classes);
        let too_long = too_long.map(move |(name, _)| {
            format!(
                "{name} lists more values than there are classes: as in BookSim, those after the \
                 first {classes} are dropped. One class's list is written {{{{1,5}}}}"
            )
        });
        skipped.chain(ignored).chain(reassigned).chain(cut_short).chain(too_long)
    }
}

/// BookSim keeps a key's list or `time` apart from its number, and prefers them, wherever they stand.
fn outranks(earlier: &str, later: &str) -> bool {
    (earlier.starts_with('{') || earlier == "time") && later.parse::<f64>().is_ok()
}
