//! Settings that may differ by link kind.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::parse::{parse, pass_up};
use super::{ConfigError, suggest};

/// One value for all links, or a table by link kind in which `default` covers the rest.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum PerLink<T> {
    /// The same for every kind.
    All(T),
    /// By the kind's name.
    ByKind(BTreeMap<String, T>),
}

impl<T> PerLink<T> {
    /// The value of each of a topology's link `kinds`, if it has one, made by `convert`.
    /// Errors are placed under `key`.
    pub fn resolve<R>(
        setting: Option<&Self>,
        key: &str,
        kinds: &[&str],
        convert: impl Fn(&T) -> Result<R, ConfigError>,
    ) -> Result<Vec<Option<R>>, ConfigError> {
        if let Some(Self::ByKind(table)) = setting
            && let Some(name) =
                table.keys().find(|n| *n != "default" && !kinds.contains(&n.as_str()))
        {
            let problem =
                format!("this topology has no `{name}` links, so this key would be ignored");
            let fix = format!("remove it (set it to null), or {}", suggest(name, kinds));
            return Err(ConfigError::new(name, problem, fix).within(key));
        }
        let value = |kind: &&str| match setting? {
            Self::All(value) => Some(convert(value)),
            Self::ByKind(table) => {
                let (name, value) = table.get_key_value(*kind).or(table.get_key_value("default"))?;
                Some(convert(value).map_err(|error| error.within(name)))
            }
        };
        kinds
            .iter()
            .map(|kind| value(kind).transpose().map_err(|error| error.within(key)))
            .collect()
    }
}

impl<'de, T: DeserializeOwned> Deserialize<'de> for PerLink<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            table @ Value::Object(_) => parse(table).map(Self::ByKind),
            single => parse(single).map(Self::All),
        }
        .map_err(pass_up)
    }
}

impl<T: JsonSchema> JsonSchema for PerLink<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("{} per link", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let one = generator.subschema_for::<T>();
        json_schema!({ "anyOf": [one, { "type": "object", "additionalProperties": one }] })
    }
}
