//! Configs in TOML.

use flitwise::{Config, ConfigError};
use serde_json::{Number, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::table::number;
use crate::text::{place, quoted, typography_fix};

/// The parser limits brackets and dotted keys, but not the two together.
const MAX_DEPTH: usize = 128;

/// A config with its defaults filled in, as TOML that loads back to the same simulation.
pub fn to_toml(config: &Config) -> String {
    toml::to_string(&config.to_value()).expect("a config is a table without nulls")
}

/// A document as plain data.
pub fn parse(text: &str) -> Result<Value, ConfigError> {
    let table = DeTable::parse(text).map_err(|error| syntax_error(text, &error))?;
    plain(text, &Spanned::new(table.span(), DeValue::Table(table.into_inner())), 0)
}

/// A single value as plain data.
pub fn parse_value(text: &str) -> Result<Value, ConfigError> {
    plain(text, &DeValue::parse(text).map_err(|error| syntax_error(text, &error))?, 0)
}

fn syntax_error(text: &str, error: &toml::de::Error) -> ConfigError {
    let offset = error.span().map_or(0, |span| span.start);
    let line_start =
        text.get(..offset).and_then(|before| before.rfind('\n')).map_or(0, |at| at + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let fix = if error.message().contains("duplicate") {
        "give each key and each table once"
    } else if let Some(fix) = typography_fix(line) {
        fix
    } else if line.contains('\\') {
        "write a path with / or in single quotes, such as 'C:\\runs\\bytes.tsv'"
    } else if line.trim_end().ends_with(';') {
        "remove the semicolon; if this is a BookSim file, give it another extension, such as .cfg"
    } else if line.rsplit_once('=').is_some_and(|(_, value)| has_decimal_comma(value)) {
        "use a decimal point, and no thousands separator"
    } else {
        "write key = value, with words and quantities in straight quotes, such as warmup = \"6 us\""
    };
    let problem = format!("{} is not valid TOML: {}", quoted(line.trim()), error.message());
    ConfigError::new(place(text, offset), problem, fix)
}

fn has_decimal_comma(value: &str) -> bool {
    value.contains(',') && number::is_bare(value.trim_matches([' ', '}']))
}

/// Plain data has no dates, infinities or NaNs, and would take each for a key that is not set.
fn plain(text: &str, value: &Spanned<DeValue>, depth: usize) -> Result<Value, ConfigError> {
    let refuse = |problem: &str, fix: &str| {
        let written = quoted(&text[value.span()]);
        ConfigError::new(place(text, value.span().start), format!("{written} {problem}"), fix)
    };
    let number = |number: Option<Number>| {
        number.map(Value::Number).ok_or_else(|| refuse("is out of range", "use a finite number"))
    };
    match value.get_ref() {
        _ if depth > MAX_DEPTH => Err(refuse("is nested too deep", "use fewer levels of tables")),
        DeValue::String(string) => Ok(string.as_ref().into()),
        DeValue::Boolean(boolean) => Ok((*boolean).into()),
        DeValue::Integer(integer) => number(
            i128::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .and_then(Number::from_i128),
        ),
        DeValue::Float(float) => number(float.as_str().parse().ok().and_then(Number::from_f64)),
        DeValue::Datetime(_) => Err(refuse(
            "is a date or a time of day, which no setting takes",
            "write a duration with its unit, such as \"10 us\", or put a name in quotes",
        )),
        DeValue::Array(items) => items.iter().map(|item| plain(text, item, depth + 1)).collect(),
        DeValue::Table(table) => table
            .iter()
            .map(|(key, item)| Ok((key.get_ref().to_string(), plain(text, item, depth + 1)?)))
            .collect(),
    }
}
