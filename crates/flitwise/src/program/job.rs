//! Programs as jobs.

use std::borrow::Cow;
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::settings::ProgramSettings;
use super::{Outline, Program, Rules, check_places};
use crate::config::{ConfigError, parse, pass_up, settings_of, split_off};
use crate::job::{Extent, Job, JobModel, Machine, Source};

/// The settings of a kind of program.
pub trait ProgramModel: Send + Sync {
    /// Checks the settings and reads any files. The machine's `nodes` are the places for ranks.
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError>;
}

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
        let program = self.model.build(machine)?;
        check_places(program.ranks().into(), machine.nodes)?;
        if program.ranks() == 0 {
            return Err(ConfigError::new("", "the program has no rank", "give it one or more"));
        }
        let rules = self.common.rules(&program, machine)?;
        let outline = Outline::new(&program, &rules, &machine.units)?;
        Ok(Box::new(Arc::new(Application { program, rules, outline })))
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

/// A program that has been checked, with the rules under which it runs.
pub struct Application {
    pub(crate) program: Program,
    pub(crate) rules: Rules,
    pub(crate) outline: Outline,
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
