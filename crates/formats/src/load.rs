//! From a config in any format to a checked plan.
//!
//! Included files, the config itself, variants and overrides are all [`Layer`]s, merged in that
//! order by one set of rules. References are resolved last, so they follow every change.

mod document;
mod include;
mod layer;
mod reference;
mod variant;

use std::path::{Path, PathBuf};

use flitwise::{Config, ConfigError, Plan};
use serde_json::{Value, json};

use self::document::Document;
use self::layer::Layer;
use crate::toml;

/// An override for the readers of other tools' files. Our own formats have nothing to skip.
const SKIP_UNSUPPORTED: &str = "skip_unsupported";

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

impl Source {
    /// Says where this installation keeps the examples that a config may include by name, each as
    /// `NAME.toml`. Only the first call counts.
    pub fn bundle_examples(folder: PathBuf) {
        include::EXAMPLES.get_or_init(|| folder);
    }

    fn label(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Text { label, .. } => label.clone(),
            Self::Data(_) => "config".into(),
        }
    }
}

/// A config that has passed every check.
pub struct Loaded {
    /// What to run.
    pub plan: Plan,
    /// What the reader changed or left out. The plan's findings and results have their own.
    pub warnings: Vec<String>,
}

/// Reads a config and what it includes, applies the overrides in order, resolves references, and
/// checks the result. The override `variant` applies the variant that it names.
///
/// A `path` in a file is relative to that file, and any other to the working directory. The plan's
/// config holds them all as absolute paths.
pub fn load(source: Source, overrides: &[(String, Value)]) -> Result<Loaded, ConfigError> {
    let label = source.label();
    compose(source, &label, overrides.to_vec()).map_err(|error| error.in_file(label))
}

fn compose(
    source: Source,
    label: &str,
    mut overrides: Vec<(String, Value)>,
) -> Result<Loaded, ConfigError> {
    let root = match source {
        Source::File(path) => Document::read(&path, label, &mut overrides)?,
        Source::Text { toml, .. } => Document::new(toml::parse(&toml)?, label, None)?,
        Source::Data(data) => Document::new(data, label, None)?,
    };
    let documents = include::expand(root)?;

    let mut layers: Vec<_> = documents.iter().map(|document| document.layer.clone()).collect();
    for (key, value) in overrides {
        if key.trim() == variant::KEY {
            layers.extend(variant::choose(&documents, &value)?);
        } else if key.trim() != SKIP_UNSUPPORTED {
            layers.push(Layer::new([(key, value)], label, Path::new(""))?);
        }
    }

    let plan = plan(&layers).map_err(|error| layer::blame(&layers, error))?;
    let warnings = documents.into_iter().flat_map(|document| document.warnings).collect();
    Ok(Loaded { plan, warnings })
}

fn plan(layers: &[Layer]) -> Result<Plan, ConfigError> {
    let mut data = json!({});
    for layer in layers {
        layer.apply(&mut data)?;
    }
    Plan::new(Config::from_value(reference::resolve(&data)?)?)
}
