//! Values that stand for those of other keys: `"${network.switch.input_buffer}"`.
//!
//! A reference is always a whole value. So an absolute path is never one, whatever it holds.

use flitwise::ConfigError;
use flitwise::config::{self, suggest};
use serde_json::{Value, json};

use crate::text::quoted;

/// The most references that may be followed to reach one value.
const MAX_CHAIN: usize = 32;
/// The most that references may copy, roughly as text.
const MAX_RESOLVED_MIB: usize = 16;
/// The longest dotted key, which is copied for each value under it.
const MAX_KEY_BYTES: usize = 1000;
/// The most tables, lists and references around one value.
const MAX_DEPTH: usize = 128;
/// What a value counts towards that, besides its dotted key and its text.
const VALUE_BYTES: usize = 8;

/// The key of a table that stands for a reference with later changes. It holds a list of the
/// reference and then the tables to merge over its value.
const AMENDED: &str = "${}";

pub fn is_reference(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.starts_with("${"))
}

/// Text that starts with `$${` stands for itself without the first `$`.
pub fn unescaped(text: &str) -> &str {
    let is_escaped = text.starts_with("$$") && text.trim_start_matches('$').starts_with('{');
    if is_escaped { &text[1..] } else { text }
}

/// Prepares to merge `new` into `old`, though the values of their references are not yet known.
/// A reference replaces what was there, and a table that changes a reference waits for its value.
pub fn prepare_merge(old: &mut Value, new: &mut Value) {
    if is_reference(new) {
        *old = Value::Null;
    } else if is_reference(old) && new.is_object() {
        *old = json!({ AMENDED: [old.take()] });
        prepare_merge(old, new);
    } else if let Value::Object(changes) = new {
        if let Some(Value::Array(waiting)) = old.get_mut(AMENDED) {
            return waiting.push(std::mem::take(changes).into());
        }
        for (name, new) in changes {
            if let Some(old) = old.get_mut(name) {
                prepare_merge(old, new);
            }
        }
    }
}

/// The config with every reference replaced by its value.
pub fn resolve(config: &Value) -> Result<Value, ConfigError> {
    Resolver { config, chain: Vec::new(), bytes: 0, depth: 0 }.value("", config)
}

struct Resolver<'a> {
    config: &'a Value,
    /// The keys whose references are being followed.
    chain: Vec<String>,
    bytes: usize,
    depth: usize,
}

impl Resolver<'_> {
    /// Resolves `value`, which is at `key`.
    fn value(&mut self, key: &str, value: &Value) -> Result<Value, ConfigError> {
        check_length(key)?;
        if self.depth == MAX_DEPTH {
            let problem = format!("{} is nested more than {MAX_DEPTH} deep", quoted(key));
            return Err(ConfigError::new("", problem, "use fewer levels of tables and references"));
        }
        self.count(key, value)?;
        self.depth += 1;
        let resolved = self.contents(key, value);
        self.depth -= 1;
        resolved
    }

    fn contents(&mut self, key: &str, value: &Value) -> Result<Value, ConfigError> {
        if let Some(Value::Array(parts)) = value.get(AMENDED) {
            let mut merged = json!({});
            for part in parts {
                config::set(&mut merged, "value", self.value(key, part)?)?;
            }
            return Ok(merged["value"].take());
        }
        match value {
            Value::String(text) if is_reference(value) => self.follow(key, text),
            Value::String(text) => Ok(unescaped(text).into()),
            Value::Array(items) => (0..)
                .zip(items)
                .map(|(index, item): (usize, _)| self.value(&format!("{key}[{index}]"), item))
                .collect(),
            Value::Object(table) => table
                .iter()
                .map(|(name, item)| Ok((name.clone(), self.value(&child(key, name), item)?)))
                .collect(),
            plain => Ok(plain.clone()),
        }
    }

    fn count(&mut self, key: &str, value: &Value) -> Result<(), ConfigError> {
        if self.chain.is_empty() {
            return Ok(());
        }
        self.bytes += VALUE_BYTES + key.len() + value.as_str().map_or(0, str::len);
        if self.bytes > MAX_RESOLVED_MIB << 20 {
            let first = self.chain.first().map_or("", String::as_str);
            let problem = format!("the resolved config is larger than {MAX_RESOLVED_MIB} MiB");
            return Err(ConfigError::new(first, problem, "refer to fewer or smaller tables"));
        }
        Ok(())
    }

    /// The value of the reference `text`, which is at `key`.
    fn follow(&mut self, key: &str, text: &str) -> Result<Value, ConfigError> {
        let target = text[2..].trim_end().strip_suffix('}').filter(|inner| !inner.contains('}'));
        let Some(target) = target else {
            let fix = "make one reference the whole value, such as \"${network.flit}\"; \
                or write $${ for text that starts with ${";
            return Err(ConfigError::new(key, format!("{} is not a reference", quoted(text)), fix));
        };
        if let Some(start) = self.chain.iter().position(|other| other == key) {
            let cycle = self.chain[start..].join(" -> ");
            let problem = format!("the references form a cycle: {cycle} -> {key}");
            return Err(ConfigError::new(key, problem, "give one of them a value of its own"));
        }
        if self.chain.len() == MAX_CHAIN {
            let problem = format!("more than {MAX_CHAIN} references follow one another");
            return Err(ConfigError::new(&self.chain[0], problem, "refer to the value directly"));
        }
        self.chain.push(key.into());
        let value = self.look_up(key, target)?;
        self.chain.pop();
        Ok(value)
    }

    fn look_up(&mut self, key: &str, target: &str) -> Result<Value, ConfigError> {
        check_length(target).map_err(|error| error.within(key))?;
        let mut names = target.split('.').map(str::trim);
        let (mut place, mut value) = (String::new(), self.config);
        // Only what the key leads to is resolved, so a key may refer to another in its own table.
        while !is_reference(value)
            && value.get(AMENDED).is_none()
            && let Some(name) = names.next()
        {
            place = if value.is_array() { format!("{place}[{name}]") } else { child(&place, name) };
            value = item(value, name).ok_or_else(|| unset(key, target, name, value))?;
        }
        let resolved = self.value(&place, value)?;
        let step = |value, name| item(value, name).ok_or_else(|| unset(key, target, name, value));
        names.try_fold(&resolved, step).cloned()
    }
}

fn check_length(key: &str) -> Result<(), ConfigError> {
    if key.len() <= MAX_KEY_BYTES {
        return Ok(());
    }
    let problem = format!("the key {} is longer than {MAX_KEY_BYTES} bytes", quoted(key));
    Err(ConfigError::new("", problem, "use shorter names"))
}

fn child(key: &str, name: &str) -> String {
    if key.is_empty() { name.into() } else { format!("{key}.{name}") }
}

fn item<'a>(value: &'a Value, name: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        other => other.get(name),
    }
}

/// The error for a reference at `key` whose `target` fails at `name`, which `parent` lacks.
fn unset(key: &str, target: &str, name: &str, parent: &Value) -> ConfigError {
    let problem = format!("this refers to {}, which the config does not set", quoted(target));
    let fix = "set that key, since a reference does not see defaults";
    match parent.as_object().filter(|table| !table.is_empty()) {
        Some(table) => {
            ConfigError::new(key, problem, format!("{fix}; or {}", suggest(name, table.keys())))
        }
        None => ConfigError::new(key, problem, fix),
    }
}
