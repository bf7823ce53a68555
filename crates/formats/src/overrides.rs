//! Overrides as they are typed on a command line.

use flitwise::ConfigError;
use serde_json::Value;

use crate::text::quoted;
use crate::toml;

/// Reads `KEY=VALUE`.
///
/// The value is TOML, or else a string that needs no quotes, such as `6 us` or `par`. `null`, or
/// no value, removes the key.
pub fn parse_override(text: &str) -> Result<(String, Value), ConfigError> {
    let sides = text.split_once('=').map(|(key, value)| (key.trim(), value.trim()));
    let Some((key, value)) = sides.filter(|(key, _)| !key.is_empty()) else {
        let problem = format!("{} is not an override", quoted(text));
        return Err(ConfigError::new("", problem, "write KEY=VALUE, such as jobs.main.load=0.5"));
    };
    let value = parse_value(value).map_err(|error| ConfigError { key: key.into(), ..error })?;
    Ok((key.into(), value))
}

fn parse_value(text: &str) -> Result<Value, ConfigError> {
    // Braces without keys are a BookSim list.
    let meant_as_toml =
        text.starts_with(['[', '"', '\'']) || (text.starts_with('{') && text.contains(['=', ':']));
    match (toml::parse_value(text), text.parse::<f64>()) {
        _ if text.is_empty() || text == "null" => Ok(Value::Null),
        (Ok(value), _) => Ok(value),
        (Err(error), _) if meant_as_toml => Err(error),
        (_, Ok(number)) if !number.is_finite() => {
            let problem = format!("{} is out of range", quoted(text));
            Err(ConfigError::new("", problem, "use a finite number"))
        }
        // TOML wants digits on both sides of a point.
        (_, Ok(number)) if text.contains('.') => Ok(number.into()),
        _ => Ok(text.into()),
    }
}
