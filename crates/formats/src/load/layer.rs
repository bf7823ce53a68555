//! Settings from one place: a file, a variant or an override.

use std::path::{self, Path};
use std::rc::Rc;

use flitwise::{ConfigError, config};
use serde_json::{Value, json};

use super::{include, reference, variant};
use crate::booksim;

/// Settings to merge over those before them.
#[derive(Clone)]
pub struct Layer {
    /// What errors call the file.
    label: String,
    pub spelling: Spelling,
    /// Top-level keys with their values, in order. A key may come several times.
    changes: Vec<(String, Value)>,
}

/// How a layer's keys were written.
#[derive(Clone)]
pub enum Spelling {
    Plain,
    /// Under this table.
    Within(String),
    BookSim(Rc<booksim::Settings>),
}

impl Layer {
    /// Takes values by dotted key. Relative paths among them start in `folder`.
    pub fn new(
        settings: impl IntoIterator<Item = (String, Value)>,
        label: &str,
        folder: &Path,
    ) -> Result<Self, ConfigError> {
        let change = |(key, mut value): (String, Value)| {
            // Refuses what is not a key.
            config::set(&mut Value::Null, &key, Value::Null)?;
            let mut names = key.split('.').map(str::trim);
            let top = names.next().unwrap_or_default();
            refuse_misplaced(top)?;
            value = names.rev().fold(value, |inner, name| json!({ name: inner }));
            normalise(top, &mut value, folder);
            Ok((top.to_owned(), value))
        };
        let changes = settings.into_iter().map(change).collect::<Result<_, _>>()?;
        Ok(Self { label: label.into(), spelling: Spelling::Plain, changes })
    }

    /// Merges the layer into `data`.
    pub fn apply(&self, data: &mut Value) -> Result<(), ConfigError> {
        for (key, mut value) in self.changes.iter().cloned() {
            if let Some(old) = data.get_mut(&key) {
                reference::prepare_merge(old, &mut value);
            }
            config::set(data, &key, value)?;
        }
        Ok(())
    }

    fn sets(&self, key: &str) -> bool {
        self.changes.iter().any(|(name, value)| holds(name, value, key))
    }
}

/// Puts an error in the file, and in the words, of the last layer that set its key.
pub fn blame(layers: &[Layer], error: ConfigError) -> ConfigError {
    let key = error.key.trim_start_matches('.').to_owned();
    let converted = layers.iter().find(|layer| matches!(layer.spelling, Spelling::BookSim(_)));
    let culprit = layers.iter().rfind(|layer| layer.sets(&key)).or(converted);
    let Some(layer) = culprit.filter(|_| error.file.is_none()) else { return error };
    let error = ConfigError { key, ..error };
    match &layer.spelling {
        Spelling::Plain => error,
        Spelling::Within(table) => error.within(table),
        Spelling::BookSim(settings) => settings.blame(error),
    }
    .in_file(&layer.label)
}

/// Whether the dotted `key` is `name`, or something in its `value`.
fn holds(name: &str, value: &Value, key: &str) -> bool {
    let Some(rest) = key.strip_prefix(name) else { return false };
    match (value, rest.strip_prefix('.')) {
        _ if rest.is_empty() || rest.starts_with('[') => true,
        (Value::Object(table), Some(rest)) => table.iter().any(|(n, item)| holds(n, item, rest)),
        (_, rest) => rest.is_some() && reference::is_reference(value),
    }
}

fn refuse_misplaced(key: &str) -> Result<(), ConfigError> {
    let fix = match key {
        include::KEY => "put `include` at the top of a config",
        variant::TABLE => "define a variant in a config, in a table [variants.NAME]",
        variant::KEY => "choose a variant with --variant NAME, or define one in [variants.NAME]",
        _ => return Ok(()),
    };
    Err(ConfigError::new(key, "this cannot be set here", fix))
}

/// Makes every `path` absolute, and reads `"null"` as the null that TOML lacks.
fn normalise(name: &str, value: &mut Value, folder: &Path) {
    match value {
        _ if value == "null" => *value = Value::Null,
        _ if reference::is_reference(value) => {}
        Value::String(path) if name == "path" && !path.is_empty() => {
            if let Ok(absolute) = path::absolute(folder.join(reference::unescaped(path))) {
                *path = absolute.to_string_lossy().into_owned();
            }
        }
        Value::Object(table) => table.iter_mut().for_each(|(n, item)| normalise(n, item, folder)),
        Value::Array(items) => items.iter_mut().for_each(|item| normalise("", item, folder)),
        _ => {}
    }
}
