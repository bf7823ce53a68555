//! Models by name. Any linked crate can add one with [`register!`](crate::register).

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use super::error::shortened;
use super::parse::{UNKNOWN_KEY, parse, pass_up};
use super::{ConfigError, suggest};

/// A trait object that models implement, such as `dyn TopologyModel`.
pub trait Family: Send + Sync + 'static {
    /// What users call the family.
    const NAME: &'static str;

    /// The schemas, by key, of the settings that all its models have without declaring them.
    /// [`WithCommon`](super::WithCommon) reads them.
    fn common_settings() -> Map<String, Value> {
        Map::new()
    }

    /// The fix for a `kind` that another simulator has for one of these models.
    fn fix_for_foreign(_kind: &str) -> Option<&'static str> {
        None
    }
}

/// The problem with a table of a family that has no `kind`.
pub(crate) fn lacks_kind<F: Family + ?Sized>() -> String {
    format!("a {} needs a kind", F::NAME)
}

/// The schemas of a struct's settings, by key.
pub(crate) fn settings_of<T: JsonSchema>() -> Map<String, Value> {
    keys_of(&Registration::schema_of::<T>())
}

fn keys_of(schema: &Value) -> Map<String, Value> {
    schema["properties"].as_object().cloned().unwrap_or_default()
}

/// A model's settings with their defaults filled in, and the model as an `Arc` of its family.
type Parsed = (Value, Box<dyn Any>);

/// One model's entry. [`register!`](crate::register) makes it.
#[doc(hidden)]
pub struct Registration {
    pub family: &'static str,
    pub kind: &'static str,
    pub schema: fn() -> Value,
    pub parse: fn(Value) -> Result<Parsed, ConfigError>,
}

inventory::collect!(Registration);

/// The schema of the tables around the models. It registers as they do, since it is made of them.
pub(crate) struct FixedTables(pub(crate) fn() -> Value);

inventory::collect!(FixedTables);

#[doc(hidden)]
impl Registration {
    pub fn schema_of<T: JsonSchema>() -> Value {
        let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<T>().to_value()
    }

    pub fn model_schema<T: JsonSchema, F: Family + ?Sized>() -> Value {
        let mut schema = Self::schema_of::<T>();
        for (key, setting) in F::common_settings() {
            schema["properties"][key] = setting;
        }
        schema
    }

    pub fn parse_as<T: DeserializeOwned + Serialize, F: Family + ?Sized>(
        settings: Value,
        erase: fn(Arc<T>) -> Arc<F>,
    ) -> Result<Parsed, ConfigError> {
        let model: T = parse(settings)?;
        let settings = serde_json::to_value(&model).expect("settings are plain data");
        Ok((settings, Box::new(erase(Arc::new(model)))))
    }

    /// A model's own struct cannot suggest its family's common settings for a mistyped key.
    fn advise(&self, mut error: ConfigError) -> ConfigError {
        if error.problem == UNKNOWN_KEY && !error.key.contains('.') {
            error.fix = suggest(&error.key, keys_of(&(self.schema)()).keys());
        }
        error
    }

    fn has_key(&self, key: &str) -> bool {
        (self.schema)()["properties"].get(key).is_some()
    }
}

/// Registers a settings struct as a model of a family, under a `kind` name.
///
/// The struct derives `Deserialize`, `Serialize` and `JsonSchema`, denies unknown fields, and
/// implements the family's trait. Its doc comments are what `flitwise list` shows.
#[macro_export]
macro_rules! register {
    ($family:ty, $kind:literal, $settings:ty) => {
        $crate::inventory::submit! {
            $crate::config::Registration {
                family: <$family as $crate::config::Family>::NAME,
                kind: $kind,
                schema: $crate::config::Registration::model_schema::<$settings, $family>,
                parse: |settings| {
                    $crate::config::Registration::parse_as::<$settings, $family>(settings, |m| m)
                },
            }
        }
    };
}

/// Sorted, because link order is arbitrary.
fn registrations() -> Vec<&'static Registration> {
    let mut all: Vec<_> = inventory::iter::<Registration>().collect();
    all.sort_by_key(|model| (model.family, model.kind));
    all
}

fn kinds_of(family: &str) -> impl Iterator<Item = &'static Registration> {
    registrations().into_iter().filter(move |model| model.family == family)
}

/// The models and fixed tables that have a setting called `key`.
pub(super) fn owners_of(key: &str) -> Vec<String> {
    let models = registrations().into_iter().filter(|model| model.has_key(key));
    let mut owners: Vec<_> = models.map(|m| format!("the {} `{}`", m.family, m.kind)).collect();
    let mut tables: Vec<_> =
        inventory::iter::<FixedTables>().map(|it| (String::new(), it.0())).collect();
    while let Some((path, table)) = tables.pop() {
        for (name, child) in table["properties"].as_object().into_iter().flatten() {
            if name == key && !path.is_empty() {
                owners.push(format!("[{}]", &path[1..]));
            }
            tables.push((format!("{path}.{name}"), child.clone()));
        }
    }
    owners
}

/// Whether a model's setting `key` may be a table with keys of its own, in place of link kinds.
pub(super) fn has_fixed_keys(key: &str) -> bool {
    fn has_such_form(schema: &Value) -> bool {
        let mut forms = schema["anyOf"].as_array().into_iter().flatten();
        schema["additionalProperties"] == false || forms.any(has_such_form)
    }
    static KEYS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let settings = registrations().into_iter().flat_map(|model| keys_of(&(model.schema)()));
        settings.filter(|(_, schema)| has_such_form(schema)).map(|(key, _)| key).collect()
    });
    KEYS.iter().any(|known| known == key)
}

/// Whether `name` is the kind of some model.
pub(super) fn is_kind(name: &str) -> bool {
    registrations().iter().any(|model| model.kind == name)
}

/// Whether the model `old` has the setting `key` and the model `new` does not.
pub(super) fn only_old_kind_has(old: &str, new: &str, key: &str) -> bool {
    let all = registrations();
    let has = |kind| all.iter().any(|model| model.kind == kind && model.has_key(key));
    has(old) && !has(new)
}

/// A registered model, as `flitwise list` shows it.
#[derive(Clone, Debug, Serialize)]
pub struct ModelInfo {
    /// Such as `topology`.
    pub family: &'static str,
    /// Such as `dragonfly`.
    pub kind: &'static str,
    /// The JSON Schema of its settings, with their descriptions and defaults.
    pub schema: Value,
}

/// Every registered model, by family and kind.
pub fn models() -> Vec<ModelInfo> {
    let info =
        |m: &Registration| ModelInfo { family: m.family, kind: m.kind, schema: (m.schema)() };
    registrations().into_iter().map(info).collect()
}

/// The model of a family that a config chose: a table with a `kind`, or just that string.
pub struct Chosen<F: ?Sized> {
    kind: &'static str,
    settings: Map<String, Value>,
    model: Arc<F>,
}

impl<F: Family + ?Sized> Chosen<F> {
    /// A registered model whose settings all have defaults.
    pub fn of_kind(kind: &str) -> Self {
        Self::read(kind.into(), None).expect("a default model is registered")
    }

    /// The name under which the model is registered.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    pub(crate) fn read(value: Value, default_kind: Option<&str>) -> Result<Self, ConfigError> {
        let (kind, key, settings) = match value {
            Value::Object(mut table) => {
                (table.shift_remove("kind").or(default_kind.map(Value::from)), "kind", table)
            }
            other => (Some(other), "", Map::new()),
        };
        let name = kind.as_ref().and_then(Value::as_str).unwrap_or_default();
        let Some(entry) = kinds_of(F::NAME).find(|model| model.kind == name) else {
            let problem = match &kind {
                Some(kind) => {
                    format!("there is no {} called {}", F::NAME, shortened(&kind.to_string()))
                }
                None => lacks_kind::<F>(),
            };
            let nearest = || suggest(name, kinds_of(F::NAME).map(|model| model.kind));
            let fix = F::fix_for_foreign(name).map_or_else(nearest, String::from);
            return Err(ConfigError::new(key, problem, fix));
        };
        let (filled, model) =
            (entry.parse)(Value::Object(settings)).map_err(|e| entry.advise(e))?;
        let mut settings = Map::from_iter([("kind".to_owned(), entry.kind.into())]);
        settings.extend(filled.as_object().cloned().unwrap_or_default());
        let model = *model.downcast().expect("a family's name belongs to one trait");
        Ok(Self { kind: entry.kind, settings, model })
    }
}

impl<F: ?Sized> Deref for Chosen<F> {
    type Target = F;
    fn deref(&self) -> &F {
        &self.model
    }
}

impl<F: ?Sized> Clone for Chosen<F> {
    fn clone(&self) -> Self {
        Self { kind: self.kind, settings: self.settings.clone(), model: self.model.clone() }
    }
}

impl<F: ?Sized> fmt::Debug for Chosen<F> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(out)
    }
}

impl<F: ?Sized> Serialize for Chosen<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.settings.serialize(serializer)
    }
}

impl<'de, F: Family + ?Sized> Deserialize<'de> for Chosen<F> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::read(Value::deserialize(deserializer)?, None).map_err(pass_up)
    }
}

impl<F: Family + ?Sized> JsonSchema for Chosen<F> {
    fn schema_name() -> Cow<'static, str> {
        F::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let kinds: Vec<_> = kinds_of(F::NAME).map(|model| model.kind).collect();
        json_schema!({
            "title": F::NAME,
            "anyOf": [
                { "enum": kinds },
                { "type": "object", "properties": { "kind": { "enum": kinds } } },
            ],
        })
    }
}
