//! Programs as jobs.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Extent, Job, JobModel, Machine, Source};
use crate::program::{Application, ProgramModel, ProgramSettings};
use crate::settings::{ConfigError, parse, pass_up, settings_of, split_off};

/// A kind of job: a program's own settings, in one table with those that all programs have.
#[derive(Serialize)]
pub struct ProgramJob<M> {
    /// The kind's own.
    #[serde(flatten)]
    pub model: M,
    #[serde(flatten)]
    common: ProgramSettings,
}

impl<M> ProgramJob<M> {
    pub(crate) fn new(model: M) -> Self {
        Self { model, common: ProgramSettings::default() }
    }

    /// The first of the common settings that differs from its default.
    pub fn changed_setting(&self) -> Option<String> {
        let [given, usual] =
            [&self.common, &ProgramSettings::default()].map(|it| serde_json::json!(it));
        given.as_object()?.iter().find(|(key, value)| usual[key] != **value).map(|it| it.0.clone())
    }
}

impl<M: ProgramModel> JobModel for ProgramJob<M> {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let application = Application::new(self.model.build(machine)?, &self.common, machine)?;
        Ok(Box::new(Arc::new(application)))
    }
}

impl<'de, M: DeserializeOwned> Deserialize<'de> for ProgramJob<M> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut own = Value::deserialize(deserializer)?;
        let common = split_off(&mut own, settings_of::<ProgramSettings>());
        let read = || Ok(Self { model: parse(own)?, common: parse(common)? });
        read().map_err(pass_up)
    }
}

impl<M: JsonSchema> JsonSchema for ProgramJob<M> {
    fn schema_name() -> Cow<'static, str> {
        M::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = M::json_schema(generator).to_value();
        for (key, setting) in settings_of::<ProgramSettings>() {
            schema["properties"][key] = setting;
        }
        schema.try_into().expect("a schema stays one")
    }
}

impl Job for Arc<Application> {
    fn ranks(&self) -> u32 {
        self.program.ranks()
    }

    fn extent(&self) -> Extent {
        Extent::Program
    }

    fn source(&self, _: u32, _: u32) -> Option<Box<dyn Source>> {
        None
    }

    fn application(&self) -> Option<&Arc<Application>> {
        Some(self)
    }
}
