//! One config file, taken apart.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use flitwise::ConfigError;
use serde_json::Value;

use super::layer::{Layer, Spelling};
use super::{SKIP_UNSUPPORTED, include, variant};
use crate::{booksim, graph, json, text, toml};

/// The largest config file.
const CONFIG_LIMIT_MIB: u64 = 4;

/// A config without what it includes.
pub struct Document {
    /// What errors call it.
    pub label: String,
    /// None if it is not in a file.
    pub path: Option<PathBuf>,
    pub includes: Vec<String>,
    pub layer: Layer,
    pub variants: Vec<(String, Layer)>,
    pub warnings: Vec<String>,
}

impl Document {
    /// Reads a file. A BookSim file takes those of the `overrides` that are BookSim's own keys.
    pub fn read(
        path: &Path,
        label: &str,
        overrides: &mut Vec<(String, Value)>,
    ) -> Result<Self, ConfigError> {
        let text = text::read(path, CONFIG_LIMIT_MIB)?;
        if text.trim().is_empty() {
            return Err(ConfigError::new("", "the file is empty", "give a topology and a job"));
        }
        match text::extension(path).as_str() {
            "toml" => Self::new(toml::parse(&text)?, label, Some(path)),
            "json" => Self::new(json::parse(&text)?, label, Some(path)),
            _ => Self::from_booksim(&text, label, folder_of(Some(path)), overrides),
        }
    }

    pub fn new(data: Value, label: &str, path: Option<&Path>) -> Result<Self, ConfigError> {
        let Value::Object(mut table) = data else {
            let fix = "write a table with the keys `network` and `jobs`";
            return Err(ConfigError::new("", "the config is not a table", fix));
        };
        // It tells an editor where the schema is.
        table.shift_remove("$schema");
        let folder = folder_of(path);
        Ok(Self {
            label: label.into(),
            path: path.map(Path::to_owned),
            includes: include::names(table.shift_remove(include::KEY))?,
            variants: variant::read(table.shift_remove(variant::TABLE), label, folder)?,
            layer: Layer::new(table, label, folder)?,
            warnings: Vec::new(),
        })
    }

    /// Where its relative paths start.
    pub fn folder(&self) -> &Path {
        folder_of(self.path.as_deref())
    }

    fn from_booksim(
        text: &str,
        label: &str,
        folder: &Path,
        overrides: &mut Vec<(String, Value)>,
    ) -> Result<Self, ConfigError> {
        let skip = overrides.iter().rfind(|(key, _)| key == SKIP_UNSUPPORTED);
        let skips = skip.is_some_and(|(_, value)| value == true || value == 1);
        let mut settings = booksim::Settings::parse(text, folder, skips)
            .map_err(|error| misnamed(text).unwrap_or(error))?;
        let is_theirs =
            |key: &str| ![variant::KEY, SKIP_UNSUPPORTED].contains(&key) && booksim::owns(key);
        for (key, value) in overrides.extract_if(.., |(key, _)| is_theirs(key)) {
            settings.set(&key, &value)?;
        }
        let mut warnings = Vec::new();
        let mut document = Self::new(booksim::convert(&settings, &mut warnings)?, label, None)?;
        document.layer.spelling = Spelling::BookSim(Rc::new(settings));
        Ok(Self { warnings, ..document })
    }
}

fn folder_of(path: Option<&Path>) -> &Path {
    path.and_then(Path::parent).unwrap_or(Path::new(""))
}

/// The error for a fabric, or a config of ours, that was taken for a BookSim file.
fn misnamed(text: &str) -> Option<ConfigError> {
    if text.lines().any(graph::is_from_ibnetdiscover) {
        let fix = "name it in a config, as network.topology = { kind = \"file\", path = \"…\" }";
        return Some(ConfigError::new(
            "",
            "this is the output of ibnetdiscover, and no config",
            fix,
        ));
    }
    let is_config =
        |data: Value| ["network", "jobs", include::KEY].iter().any(|key| data.get(key).is_some());
    let formats = [("toml", toml::parse(text)), ("json", json::parse(text))];
    let (extension, _) = formats.into_iter().find(|(_, data)| data.clone().is_ok_and(is_config))?;
    let format = extension.to_uppercase();
    let problem = format!("this is {format}, but its name makes it a BookSim file");
    Some(ConfigError::new("", problem, format!("rename it to end in .{extension}")))
}
