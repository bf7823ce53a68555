//! One rank's file: messages of Protocol Buffers, each behind its length, perhaps gzipped. Only the
//! fields that a replay needs are decoded.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use flitwise::ConfigError;
use prost::{Message, Oneof};

use crate::text::unreadable;
use crate::trace::fault;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const LONGEST_MESSAGE: usize = 64 << 20;
const LONGEST_VARINT: usize = 10;

#[derive(Message)]
struct Metadata {
    #[prost(string, tag = "1")]
    version: String,
}

#[derive(Message)]
pub struct Node {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(int32, tag = "3")]
    pub kind: i32,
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
    #[prost(oneof = "Value", tags = "7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29")]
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
    #[prost(bytes, tag = "29")]
    Text(Vec<u8>),
}

impl Node {
    fn value(&self, name: &str) -> Option<&Value> {
        self.attributes.iter().find(|it| it.name == name)?.value.as_ref()
    }

    /// An attribute, whichever type of integer it has.
    pub fn integer(&self, name: &str) -> Option<i128> {
        use Value::*;
        Some(match *self.value(name)? {
            Int32(it) | Sint32(it) | Sfixed32(it) => it.into(),
            Int64(it) | Sint64(it) | Sfixed64(it) => it.into(),
            Uint32(it) | Fixed32(it) => it.into(),
            Uint64(it) | Fixed64(it) => it.into(),
            Bool(it) => it.into(),
            Text(_) => return None,
        })
    }

    /// An attribute that is text or an integer.
    pub fn text(&self, name: &str) -> Option<String> {
        match self.value(name)? {
            Value::Text(bytes) => Some(String::from_utf8_lossy(bytes).into()),
            _ => self.integer(name).map(|it| it.to_string()),
        }
    }
}

/// Shows `visit` each node. An error without a place gets that node's.
pub fn each_node(
    path: &Path,
    mut visit: impl FnMut(Node) -> Result<(), ConfigError>,
) -> Result<(), ConfigError> {
    let blame = |error| unreadable(path, &error);
    let mut file = BufReader::new(File::open(path).map_err(blame)?);
    // Chakra's own writer names a gzipped file as it does any other.
    let is_zipped = file.fill_buf().map_err(blame)?.starts_with(&GZIP_MAGIC);
    let mut reader: Box<dyn BufRead> = if is_zipped {
        Box::new(BufReader::new(MultiGzDecoder::new(file)))
    } else {
        Box::new(file)
    };
    let (mut offset, mut message) = (0, Vec::new());
    loop {
        let place =
            move || format!("byte {offset}{}", if is_zipped { " when unzipped" } else { "" });
        let refuse = |problem: String| {
            fault(path, place(), problem, "restore the file, or check that it is a Chakra trace")
        };
        let length = next_message(&mut reader, &mut message).map_err(refuse)?;
        if offset == 0 {
            let metadata = Metadata::decode(&*message).map_err(|it| it.to_string());
            let metadata = metadata
                .and_then(|it| (length > 0).then_some(it).ok_or("the file is empty".into()));
            metadata.map_err(|why| refuse(format!("the metadata cannot be read: {why}")))?;
        } else if length == 0 {
            return Ok(());
        } else {
            let node =
                Node::decode(&*message).map_err(|it| refuse(format!("this is no node: {it}")))?;
            let id = node.id;
            visit(node).map_err(|it| {
                fault(path, format!("node {id} at {}", place()), it.problem, it.fix)
            })?;
        }
        offset += length;
    }
}

/// Returns the bytes that the message takes with its length; none at the end.
fn next_message(reader: &mut dyn BufRead, message: &mut Vec<u8>) -> Result<usize, String> {
    const CUT: &str = "the file ends inside a message";
    message.clear();
    for byte in reader.bytes().take(LONGEST_VARINT) {
        message.push(byte.map_err(|error| error.to_string())?);
        if message[message.len() - 1] < 0x80 {
            break;
        }
    }
    let prefix = message.len();
    if prefix == 0 {
        return Ok(0);
    }
    let length = prost::decode_length_delimiter(&**message).map_err(|_| CUT)?;
    if length > LONGEST_MESSAGE {
        return Err(format!("a message claims {length} bytes, and the limit is 64 MiB"));
    }
    message.clear();
    match reader.take(length as u64).read_to_end(message).map_err(|error| error.to_string())? {
        found if found == length => Ok(prefix + length),
        _ => Err(CUT.into()),
    }
}
