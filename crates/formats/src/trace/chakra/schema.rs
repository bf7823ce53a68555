//! Chakra's messages, with only the fields that a replay needs.

use flitwise::ConfigError;
use prost::{Message, Oneof};

use crate::trace::refusal;

#[derive(Message)]
pub struct Metadata {
    #[prost(string, tag = "1")]
    version: String,
    /// Only a node has this field, its type.
    #[prost(int32, optional, tag = "3")]
    pub kind: Option<i32>,
}

#[derive(Message)]
pub struct Node {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(int32, tag = "3")]
    pub kind: i32,
    #[prost(uint64, repeated, tag = "4")]
    pub ctrl_deps: Vec<u64>,
    #[prost(uint64, repeated, tag = "5")]
    pub data_deps: Vec<u64>,
    #[prost(uint64, tag = "7")]
    pub duration_micros: u64,
    #[prost(message, repeated, tag = "10")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(oneof = "Value", tags = "7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 28, 29")]
    value: Option<Value>,
}

#[derive(Oneof)]
enum Value {
    #[prost(int32, tag = "7")]
    Int32(i32),
    #[prost(int64, tag = "9")]
    Int64(i64),
    #[prost(uint32, tag = "11")]
    Uint32(u32),
    #[prost(uint64, tag = "13")]
    Uint64(u64),
    #[prost(sint32, tag = "15")]
    Sint32(i32),
    #[prost(sint64, tag = "17")]
    Sint64(i64),
    #[prost(fixed32, tag = "19")]
    Fixed32(u32),
    #[prost(fixed64, tag = "21")]
    Fixed64(u64),
    #[prost(sfixed32, tag = "23")]
    Sfixed32(i32),
    #[prost(sfixed64, tag = "25")]
    Sfixed64(i64),
    #[prost(bool, tag = "27")]
    Bool(bool),
    #[prost(message, tag = "28")]
    Bools(Bools),
    #[prost(bytes, tag = "29")]
    Text(Vec<u8>),
}

#[derive(Message)]
struct Bools {
    #[prost(bool, repeated, tag = "1")]
    values: Vec<bool>,
}

/// A fault of the node that is being read.
pub fn malformed(problem: impl std::fmt::Display) -> ConfigError {
    refusal(problem, "write the trace again, or restore the file")
}

impl Value {
    fn integer(&self) -> Option<i128> {
        use Value::*;
        Some(match *self {
            Int32(it) | Sint32(it) | Sfixed32(it) => it.into(),
            Int64(it) | Sint64(it) | Sfixed64(it) => it.into(),
            Uint32(it) | Fixed32(it) => it.into(),
            Uint64(it) | Fixed64(it) => it.into(),
            Bool(it) => it.into(),
            Bools(_) | Text(_) => return None,
        })
    }
}

impl Node {
    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|it| it.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// An attribute that it may have, as any type of integer.
    pub fn optional<T: TryFrom<i128>>(&self, name: &str) -> Result<Option<T>, ConfigError> {
        let Some(Attribute { value, .. }) = self.attribute(name) else { return Ok(None) };
        let value = value.as_ref().and_then(Value::integer);
        let value = value.ok_or_else(|| malformed(format!("its `{name}` is no integer")))?;
        let out_of_range = |_| malformed(format!("its `{name}` of {value} is out of range"));
        value.try_into().map(Some).map_err(out_of_range)
    }

    /// One that it must have.
    pub fn required<T: TryFrom<i128>>(&self, name: &str) -> Result<T, ConfigError> {
        self.optional(name)?.ok_or_else(|| malformed(format!("it has no `{name}`")))
    }

    /// An attribute that is text or an integer.
    pub fn text(&self, name: &str) -> Option<String> {
        match self.attribute(name)?.value.as_ref()? {
            Value::Text(bytes) => Some(String::from_utf8_lossy(bytes).into()),
            value => value.integer().map(|it| it.to_string()),
        }
    }

    /// An attribute that is a list of booleans, or else none.
    pub fn flags(&self, name: &str) -> &[bool] {
        match self.attribute(name).and_then(|it| it.value.as_ref()) {
            Some(Value::Bools(it)) => &it.values,
            _ => &[],
        }
    }
}
