//! From a config in any format to a checked plan.

use std::path::{self, Path, PathBuf};

use flitwise::{Config, ConfigError, Plan, config};
use serde_json::Value;

use crate::{booksim, json, text, toml};

/// The largest config file.
const CONFIG_LIMIT_MIB: u64 = 4;

/// Where a config comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A `.toml` or `.json` file, or with any other extension a BookSim file.
    File(PathBuf),
    /// TOML that is not in a file, such as a bundled example.
    Text {
        /// What errors call it.
        label: String,
        /// The config.
        toml: String,
    },
    /// Plain data, such as a Python dict. Errors call it `config`.
    Data(Value),
}

/// A config that has passed every check.
pub struct Loaded {
    /// What to run.
    pub plan: Plan,
    /// What the reader changed or left out. The plan's findings and results have their own.
    pub warnings: Vec<String>,
}

/// Reads a config, applies the overrides in order, and checks the result.
///
/// A `path` in a file is relative to that file, and any other to the working directory. The plan's
/// config holds them all as absolute paths.
pub fn load(source: Source, overrides: &[(String, Value)]) -> Result<Loaded, ConfigError> {
    let here = Path::new("");
    match source {
        Source::File(path) => load_file(&path, overrides).map_err(|e| e.in_file(path.display())),
        Source::Text { label, toml } => toml::parse(&toml)
            .and_then(|data| load_data(data, here, overrides))
            .map_err(|error| error.in_file(label)),
        Source::Data(data) => load_data(data, here, overrides).map_err(|e| e.in_file("config")),
    }
}

fn load_file(path: &Path, overrides: &[(String, Value)]) -> Result<Loaded, ConfigError> {
    let text = text::read(path, CONFIG_LIMIT_MIB)?;
    if text.trim().is_empty() {
        return Err(ConfigError::new("", "the file is empty", "give a topology and a job"));
    }
    let folder = path.parent().unwrap_or(path);
    match text::extension(path).as_str() {
        "toml" => load_data(toml::parse(&text)?, folder, overrides),
        "json" => load_data(json::parse(&text)?, folder, overrides),
        _ => load_booksim(&text, overrides),
    }
}

fn load_booksim(text: &str, overrides: &[(String, Value)]) -> Result<Loaded, ConfigError> {
    let mut settings = booksim::Settings::parse(text).map_err(|e| misnamed(text).unwrap_or(e))?;
    let (theirs, ours): (Vec<_>, Vec<_>) =
        overrides.iter().cloned().partition(|(key, _)| booksim::owns(key));
    for (key, value) in &theirs {
        settings.set(key, value)?;
    }
    let mut warnings = Vec::new();
    let data = booksim::convert(&settings, &mut warnings)?;
    let overridden: Vec<&str> = ours.iter().map(|(key, _)| key.as_str()).collect();
    let loaded =
        load_data(data, Path::new(""), &ours).map_err(|e| settings.blame(e, &overridden))?;
    Ok(Loaded { warnings, ..loaded })
}

/// The error for a config of ours that was taken for a BookSim file.
fn misnamed(text: &str) -> Option<ConfigError> {
    let is_config = |data: Value| data.get("network").or(data.get("jobs")).is_some();
    let formats = [("toml", toml::parse(text)), ("json", json::parse(text))];
    let (extension, _) = formats.into_iter().find(|(_, data)| data.clone().is_ok_and(is_config))?;
    let format = extension.to_uppercase();
    let problem = format!("this is {format}, but its name makes it a BookSim file");
    Some(ConfigError::new("", problem, format!("rename it to end in .{extension}")))
}

fn load_data(
    mut data: Value,
    folder: &Path,
    overrides: &[(String, Value)],
) -> Result<Loaded, ConfigError> {
    if !data.is_object() {
        let fix = "write a table with the keys `network` and `jobs`";
        return Err(ConfigError::new("", "the config is not a table", fix));
    }
    anchor_paths(&mut data, folder);
    for (key, value) in overrides {
        config::set(&mut data, key, value.clone())?;
    }
    anchor_paths(&mut data, Path::new(""));
    Ok(Loaded { plan: Plan::new(Config::from_value(data)?)?, warnings: Vec::new() })
}

/// Makes the value of every `path` key absolute, taking relative ones to start in `folder`.
fn anchor_paths(data: &mut Value, folder: &Path) {
    match data {
        Value::Object(table) => {
            if let Some(Value::String(path)) = table.get_mut("path")
                && !path.is_empty()
                && let Ok(absolute) = path::absolute(folder.join(&*path))
            {
                *path = absolute.to_string_lossy().into_owned();
            }
            table.values_mut().for_each(|value| anchor_paths(value, folder));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| anchor_paths(item, folder)),
        _ => {}
    }
}
