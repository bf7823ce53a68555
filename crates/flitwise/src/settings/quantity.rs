//! Numbers with units, as users write them.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::ConfigError;
use super::parse::{parse, pass_up};

/// The units of one dimension.
pub trait Unit: Copy {
    /// The dimension's name.
    const NAME: &'static str;
    /// How to write it.
    const HELP: &'static str;
    /// The base unit that `symbol` is a multiple of, and that multiple.
    fn read(symbol: &str) -> Option<(Self, f64)>;
}

/// An amount, never negative, that remembers how it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity<U> {
    text: String,
    /// How many of the base unit.
    pub amount: f64,
    /// The base unit.
    pub unit: U,
}

/// A time, such as `"40 ns"` or `"3 cycles"`.
pub type Time = Quantity<TimeUnit>;
/// A size, such as `"10 KB"` or `"24 flits"`.
pub type Size = Quantity<SizeUnit>;
/// A data rate, such as `"200 Gb/s"`.
pub type Rate = Quantity<BytesPerNanosecond>;
/// A length, such as `"100 m"`.
pub type Length = Quantity<Metres>;

/// What a [`Time`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    /// Nanoseconds.
    Nanoseconds,
    /// Flit times of an endpoint link.
    Cycles,
}

impl Unit for TimeUnit {
    const NAME: &'static str = "time";
    const HELP: &'static str = "a number and ps, ns, us, ms, s or cycles, such as \"40 ns\"";

    fn read(symbol: &str) -> Option<(Self, f64)> {
        let nanoseconds = match symbol.to_lowercase().as_str() {
            "cycle" | "cycles" => return Some((Self::Cycles, 1.0)),
            "ps" => 1e-3,
            "ns" => 1.0,
            // The micro sign and the Greek letter.
            "us" | "\u{b5}s" | "\u{3bc}s" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            _ => return None,
        };
        Some((Self::Nanoseconds, nanoseconds))
    }
}

/// What a [`Size`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeUnit {
    /// Bytes.
    Bytes,
    /// Flits.
    Flits,
    /// Packets of the largest size.
    Packets,
}

fn multiple(prefix: &str) -> Option<f64> {
    Some(match prefix.to_lowercase().as_str() {
        "" => 1.0,
        "k" => 1e3,
        "m" => 1e6,
        "g" => 1e9,
        "t" => 1e12,
        "ki" => 1024.0,
        "mi" => 1024f64.powi(2),
        "gi" => 1024f64.powi(3),
        _ => return None,
    })
}

impl Unit for SizeUnit {
    const NAME: &'static str = "size";
    const HELP: &'static str = "a number and B, KB, KiB, MB, MiB, GB, GiB (a capital B, for \
        bytes), flits or packets, such as \"24 flits\"";

    fn read(symbol: &str) -> Option<(Self, f64)> {
        match symbol.to_lowercase().as_str() {
            "flit" | "flits" => Some((Self::Flits, 1.0)),
            "packet" | "packets" => Some((Self::Packets, 1.0)),
            "byte" | "bytes" => Some((Self::Bytes, 1.0)),
            _ => Some((Self::Bytes, multiple(symbol.strip_suffix('B')?)?)),
        }
    }
}

/// What a [`Rate`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BytesPerNanosecond;

impl Unit for BytesPerNanosecond {
    const NAME: &'static str = "rate";
    const HELP: &'static str = "a number and Gb/s (bits) or GB/s (bytes), or the same with M or T, \
        such as \"200 Gb/s\"";

    fn read(symbol: &str) -> Option<(Self, f64)> {
        let lower = symbol.to_ascii_lowercase();
        let size = ["/s", "/sec", "ps"].into_iter().find_map(|per| lower.strip_suffix(per))?;
        let (prefix, word) = size.split_at(size.find('b')?);
        // A lone `b` says which it is only where no one has changed the letters' case, as in
        // `gb/s`, `GBPS` and `Gb/S`. By custom, `gbps` is bits.
        let keeps_case = symbol.ends_with(&lower[size.len()..]) && symbol != lower;
        let bits = match word {
            "bit" | "bits" => 1.0,
            "byte" | "bytes" => 8.0,
            "b" if keeps_case && symbol.contains('B') => 8.0,
            "b" if keeps_case || symbol.ends_with("bps") => 1.0,
            _ => return None,
        };
        Some((Self, multiple(prefix)? * bits / 8e9))
    }
}

/// What a [`Length`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metres;

impl Unit for Metres {
    const NAME: &'static str = "length";
    const HELP: &'static str = "a number and cm, m or km, such as \"100 m\"";

    fn read(symbol: &str) -> Option<(Self, f64)> {
        let units = [("cm", 0.01), ("m", 1.0), ("km", 1e3)];
        units.iter().find(|unit| unit.0.eq_ignore_ascii_case(symbol)).map(|unit| (Self, unit.1))
    }
}

impl<U: Unit> FromStr for Quantity<U> {
    type Err = ConfigError;

    fn from_str(text: &str) -> Result<Self, ConfigError> {
        let refuse = |problem: String| ConfigError::new("", problem, format!("write {}", U::HELP));
        let text = text.trim();
        let number = text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/');
        let symbol = &text[number.len()..];
        let number = number.trim().replace('_', "").parse::<f64>().map_err(|_| {
            let problem = format!("\"{text}\" is not a {}", U::NAME);
            if text.contains(',') {
                ConfigError::new("", problem, "use a decimal point, and no thousands separator")
            } else if text.contains(char::REPLACEMENT_CHARACTER) {
                ConfigError::new("", problem, "save the file as UTF-8, or write u for micro")
            } else {
                refuse(problem)
            }
        })?;
        if symbol.is_empty() {
            return Err(refuse(format!("{text} has no unit")));
        }
        let (unit, multiple) = U::read(symbol).ok_or_else(|| {
            refuse(match U::read(&symbol.to_lowercase().replace('b', "B")) {
                Some(_) => format!("`{symbol}` could mean bits or bytes"),
                None => format!("`{symbol}` is not a unit of {}", U::NAME),
            })
        })?;
        let amount = number * multiple;
        if !(amount >= 0.0 && amount.is_finite()) {
            let fix = format!("use a finite {} that is not negative", U::NAME);
            return Err(ConfigError::new("", format!("\"{text}\" is out of range"), fix));
        }
        Ok(Self { text: text.to_owned(), amount, unit })
    }
}

impl<U: Unit> Quantity<U> {
    /// A quantity written in the source, such as a default.
    pub fn literal(text: &'static str) -> Self {
        text.parse().expect("a literal is well formed")
    }
}

impl<U> Display for Quantity<U> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}

impl<U> Serialize for Quantity<U> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}

impl<'de, U: Unit> Deserialize<'de> for Quantity<U> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse(),
            other => other.to_string().parse(),
        }
        .map_err(pass_up)
    }
}

impl<U: Unit> JsonSchema for Quantity<U> {
    fn schema_name() -> Cow<'static, str> {
        U::NAME.into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "title": U::NAME, "type": "string" })
    }
}

/// An offered load.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Load {
    /// A fraction of the endpoint's link rate.
    Fraction(f64),
    /// A rate for each endpoint.
    Rate(Rate),
}

impl<'de> Deserialize<'de> for Load {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => text.parse().map(Self::Rate),
            other => parse(other).map(Self::Fraction),
        }
        .map_err(|error| ConfigError {
            fix: format!("{}; or a plain number from 0 to 1", error.fix),
            ..error
        })
        .map_err(pass_up)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_agree() {
        for text in ["2 us", "2us", " 2 \u{b5}s", "2\u{a0}\u{3bc}s", "2 US", "2e3 ns", "2_000 ns"] {
            assert_eq!(text.parse::<Time>().unwrap().amount, 2000.0, "{text}");
        }
        for text in ["80 Gb/s", "80Gbps", "80 gbps", "80 Gbit/s", "10 GB/s", "10 GBps"] {
            assert_eq!(text.parse::<Rate>().unwrap().amount, 10.0, "{text}");
        }
        assert_eq!(Size::literal("10 KB").amount, 10_000.0);
        assert_eq!(Size::literal("10 KiB").amount, 10_240.0);
    }

    #[test]
    fn doubtful_text_is_refused() {
        for text in ["10", "10 gb/s", "10 GBPS", "10 GB", "-1 GB/s", "1,5 GB/s", "inf GB/s", ""] {
            assert!(text.parse::<Rate>().is_err(), "{text}");
        }
        assert!("10 Kb".parse::<Size>().is_err());
        assert!("40".parse::<Time>().unwrap_err().problem.contains("no unit"));
    }
}
