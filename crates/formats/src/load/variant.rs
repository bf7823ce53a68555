//! Named sets of overrides.

use std::collections::BTreeSet;
use std::path::Path;
use std::slice;

use flitwise::ConfigError;
use flitwise::config::suggest;
use serde_json::{Map, Value};

use super::document::Document;
use super::layer::{Layer, Spelling};
use crate::text::quoted;

/// The table that defines variants.
pub const TABLE: &str = "variants";
/// The override that chooses them.
pub const KEY: &str = "variant";

/// The variants in a `variants` table, by name.
pub fn read(
    variants: Option<Value>,
    label: &str,
    folder: &Path,
) -> Result<Vec<(String, Layer)>, ConfigError> {
    let variant = |(name, overrides): (String, Value)| {
        let key = format!("{TABLE}.{name}");
        let layer = table(overrides).and_then(|overrides| Layer::new(overrides, label, folder));
        let mut layer = layer.map_err(|error| error.within(&key))?;
        layer.spelling = Spelling::Within(key);
        Ok((name, layer))
    };
    let variants = variants.filter(|variants| !variants.is_null()).map(table).transpose();
    variants.map_err(|error| error.within(TABLE))?.into_iter().flatten().map(variant).collect()
}

fn table(value: Value) -> Result<Map<String, Value>, ConfigError> {
    let Value::Object(table) = value else {
        let fix = "write [variants.NAME], and under it overrides such as jobs.main.load = 0.5";
        return Err(ConfigError::new("", "this is not a table", fix));
    };
    Ok(table)
}

/// The layers of the variant that `names` names, or of each in a list. A variant that several
/// files define has a layer from each.
pub fn choose(documents: &[Document], names: &Value) -> Result<Vec<Layer>, ConfigError> {
    let defined = || documents.iter().flat_map(|document| &document.variants);
    let names = names.as_array().map_or(slice::from_ref(names), Vec::as_slice);
    let mut layers = Vec::new();
    for name in names.iter().filter(|name| !name.is_null()) {
        // On a command line, a name such as 50 reads as a number.
        let name = name.as_str().map_or_else(|| name.to_string(), str::to_owned);
        let before = layers.len();
        layers.extend(defined().filter(|(own, _)| *own == name).map(|(_, layer)| layer.clone()));
        if layers.len() == before {
            let known: BTreeSet<_> = defined().map(|(name, _)| name).collect();
            let fix = if known.is_empty() {
                format!("define it in a table [{TABLE}.NAME]; this config has none")
            } else {
                suggest(&name, known)
            };
            let problem = format!("there is no variant {}", quoted(&name));
            return Err(ConfigError::new(KEY, problem, fix));
        }
    }
    Ok(layers)
}
