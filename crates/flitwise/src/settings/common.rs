//! Settings that all models of a family have.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::parse::{parse, pass_up};
use super::{Chosen, ConfigError, Family};

/// A model and its family's [common settings](Family::common_settings), which share one table.
#[derive(Serialize)]
#[serde(bound = "C: Serialize")]
pub struct WithCommon<F: ?Sized, C> {
    /// The kind and its own settings.
    #[serde(flatten)]
    pub model: Chosen<F>,
    /// The others.
    #[serde(flatten)]
    pub common: C,
}

impl<F: Family + ?Sized, C: DeserializeOwned> WithCommon<F, C> {
    pub(crate) fn read(mut value: Value, default_kind: Option<&str>) -> Result<Self, ConfigError> {
        let common = split_off(&mut value, F::common_settings());
        Ok(Self { model: Chosen::read(value, default_kind)?, common: parse(common)? })
    }
}

/// Moves the keys of some `settings` out of a table, into a new one.
pub(crate) fn split_off(table: &mut Value, settings: Map<String, Value>) -> Value {
    let take = |(key, _): (String, Value)| table.as_object_mut()?.shift_remove_entry(&key);
    settings.into_iter().filter_map(take).collect::<Map<_, _>>().into()
}

impl<F: ?Sized, C: Clone> Clone for WithCommon<F, C> {
    fn clone(&self) -> Self {
        Self { model: self.model.clone(), common: self.common.clone() }
    }
}

impl<'de, F: Family + ?Sized, C: DeserializeOwned> Deserialize<'de> for WithCommon<F, C> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?, None).map_err(pass_up)
    }
}

/// Each model's schema already holds the common settings.
impl<F: Family + ?Sized, C> JsonSchema for WithCommon<F, C> {
    fn schema_name() -> Cow<'static, str> {
        Chosen::<F>::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Chosen::<F>::json_schema(generator)
    }
}

impl<F: ?Sized, C: fmt::Debug> fmt::Debug for WithCommon<F, C> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        (&self.model, &self.common).fmt(out)
    }
}
