//! The rate and the latency of a link, as files name and write them.

use flitwise::ConfigError;
use flitwise::config::{Rate, Time};
use flitwise::topology::Cable;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Graph, check_length};
use crate::table::number;
use crate::text::quoted;

/// What a file may say of a link.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Property {
    /// Its rate.
    Rate,
    /// Its latency.
    Latency,
}

const NAMES: [(&str, Property); 6] = [
    ("rate", Property::Rate),
    ("bandwidth", Property::Rate),
    ("bw", Property::Rate),
    ("speed", Property::Rate),
    ("latency", Property::Latency),
    ("delay", Property::Latency),
];

/// What another encoding makes of the micro sign, without which the unit would be seconds.
const LOST_LETTERS: [char; 2] = [char::REPLACEMENT_CHARACTER, '?'];

impl Property {
    /// The one that a value has the unit of.
    pub fn of(value: &str) -> Option<Self> {
        let is_rate = value.parse::<Rate>().is_ok().then_some(Self::Rate);
        is_rate.or_else(|| value.parse::<Time>().is_ok().then_some(Self::Latency))
    }
}

/// A column or an attribute that holds a property.
pub struct Field {
    property: Property,
    /// That of bare numbers, or nothing.
    unit: String,
}

impl Field {
    /// Reads a name such as `rate`, `link_latency_ns` or `Bandwidth (Gb/s)`.
    pub fn named(name: &str) -> Option<Self> {
        let is_filler = |c: char| !c.is_alphanumeric();
        let name = name.trim_matches(is_filler);
        let name = without(name, "link").unwrap_or(name).trim_start_matches(is_filler);
        NAMES.into_iter().find_map(|(word, property)| {
            let rest = without(name, word)?;
            // The end of `delays` is not the unit.
            let is_apart = |rest: &&str| rest.is_empty() || rest.starts_with(is_filler);
            let rest = without(rest, "s").filter(is_apart).unwrap_or(rest);
            let unit = rest.trim_start_matches(|c| is_filler(c) && !LOST_LETTERS.contains(&c));
            let unit = without(unit, "in ").unwrap_or(unit);
            let is_unit = Property::of(&format!("1 {unit}")).is_some();
            // An unclear unit is refused with the first value, but `rated` is another word.
            (is_unit || is_apart(&rest)).then(|| Self { property, unit: unit.into() })
        })
    }

    /// For a value that stands under no name, and so must carry its unit.
    pub fn of(value: &str) -> Result<Self, ConfigError> {
        let property = Property::of(check_length(value)?).ok_or_else(|| {
            let problem = format!("{} is neither a rate nor a latency", quoted(value));
            let fix = if value.contains(char::REPLACEMENT_CHARACTER) {
                "save the file as UTF-8"
            } else {
                "write it with its unit, such as 20 ns, or 100 Gb/s or GB/s for bits or bytes"
            };
            ConfigError::new("", problem, fix)
        })?;
        Ok(Self { property, unit: String::new() })
    }

    /// Puts a value into a cable, unless it is empty or the graph ignores such values.
    pub fn fill(&self, cable: &mut Cable, value: &str, graph: &Graph) -> Result<(), ConfigError> {
        if value.is_empty() || !graph.heeds(self.property) {
            return Ok(());
        }
        let unit = if number::is_bare(value) { &self.unit[..] } else { "" };
        let text = format!("{value} {unit}");
        let text = check_length(&text)?;
        let (name, was_given) = match self.property {
            Property::Rate => ("rate", text.parse().map(|it| cable.rate.replace(it).is_some())),
            Property::Latency => {
                ("latency", text.parse().map(|it| cable.latency.replace(it).is_some()))
            }
        };
        match was_given {
            Ok(false) => Ok(()),
            Ok(true) => {
                let problem = format!("the link's {name} is given twice");
                Err(ConfigError::new("", problem, "remove or rename one"))
            }
            Err(error) => {
                let fix = format!(
                    "{}; or end the name of the {name} in its unit, as in rate_gbps and latency_ns",
                    error.fix
                );
                Err(ConfigError { fix, ..error })
            }
        }
    }
}

/// What follows a word, in any case, at the start of `text`.
fn without<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(word.len())?;
    start.eq_ignore_ascii_case(word).then_some(rest)
}
