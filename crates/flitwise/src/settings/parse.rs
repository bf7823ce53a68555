//! From plain data to typed settings, with errors in the user's terms.

use serde::de::{DeserializeOwned, Error};
use serde_json::Value;

use super::error::shortened;
use super::{ConfigError, registry, suggest};

pub(super) const UNKNOWN_KEY: &str = "unknown key";

/// Reads `value` as a `T`. An error's key is relative to `value`.
pub fn parse<T: DeserializeOwned>(value: Value) -> Result<T, ConfigError> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        explain(&error.inner().to_string()).within(if path == "." { "" } else { &path })
    })
}

/// Carries a whole error through serde, whose own errors hold only text.
pub(crate) fn pass_up<E: Error>(error: ConfigError) -> E {
    E::custom(serde_json::to_string(&error).expect("an error is plain text"))
}

/// Rewords serde's standard messages.
fn explain(message: &str) -> ConfigError {
    if let Ok(error) = serde_json::from_str(message) {
        return error;
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let subject = quoted.next().unwrap_or_default();
    if message.starts_with("unknown field") {
        let known: Vec<&str> = quoted.collect();
        let owners = registry::owners_of(subject).join(" or ");
        if owners.is_empty() {
            ConfigError::new("", UNKNOWN_KEY, suggest(subject, known))
        } else {
            let problem = format!("this key would be ignored here: it belongs to {owners}");
            let fix =
                format!("move or remove it, or change the kind; or {}", suggest(subject, known));
            ConfigError::new("", problem, fix)
        }
    } else if message.starts_with("unknown variant") {
        ConfigError::new(
            "",
            format!("`{}` is not a choice", shortened(subject)),
            suggest(subject, quoted),
        )
    } else if message.starts_with("missing field") {
        ConfigError::new(subject, "this key is missing", "add it: it has no default")
    } else if let Some((found, wanted)) = message.rsplit_once(", expected ") {
        let found = found.split_once(": ").map_or(found, |(_, value)| value);
        let wanted = match wanted {
            "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, not negative and not huge",
            "f64" => "a number",
            "a boolean" => "true or false",
            "a sequence" => "a list",
            _ if wanted == "a map" || wanted.starts_with("struct") => "a table",
            _ => wanted,
        };
        ConfigError::new(
            "",
            format!("{} does not fit here", shortened(found)),
            format!("write {wanted}"),
        )
    } else {
        ConfigError::new("", message, "correct the value")
    }
}
