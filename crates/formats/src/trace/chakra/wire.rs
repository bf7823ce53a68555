//! One rank's file: messages of Protocol Buffers, each behind its length, perhaps gzipped.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use flitwise::ConfigError;
use prost::Message;

use super::schema::{Metadata, Node};
use crate::text::unreadable;
use crate::trace::fault;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const LONGEST_MESSAGE: usize = 64 << 20;
const LONGEST_VARINT: usize = 10;
/// How often its own size a gzipped file may unzip to, beyond a first MiB.
const MOST_EXPANSION: u64 = 200;

/// Shows `visit` each node. An error without a place gets that node's.
pub fn each_node(
    path: &Path,
    mut visit: impl FnMut(Node) -> Result<(), ConfigError>,
) -> Result<(), ConfigError> {
    let blame = |error| unreadable(path, &error);
    let mut file = BufReader::new(File::open(path).map_err(blame)?);
    // Chakra's own writer names a gzipped file as it does any other.
    let is_zipped = file.fill_buf().map_err(blame)?.starts_with(&GZIP_MAGIC);
    let size = file.get_ref().metadata().map_err(blame)?.len();
    let (reader, most): (Box<dyn BufRead>, _) = if is_zipped {
        (Box::new(BufReader::new(MultiGzDecoder::new(file))), (1 << 20) + MOST_EXPANSION * size)
    } else {
        (Box::new(file), u64::MAX)
    };
    let mut reader = reader.take(most);
    let (mut offset, mut message) = (0, Vec::new());
    loop {
        let place =
            move || format!("byte {offset}{}", if is_zipped { " when unzipped" } else { "" });
        let refuse = |problem: String| {
            fault(path, place(), problem, "restore the file, or check that it is a Chakra trace")
        };
        let length = next_message(&mut reader, &mut message);
        if reader.limit() == 0 {
            let problem = format!("the file unzips to over {MOST_EXPANSION} times its size");
            return Err(fault(path, place(), problem, "if it is a Chakra trace, unzip it first"));
        }
        let length = length.map_err(refuse)?;
        if offset == 0 {
            let checked = if length == 0 {
                Err("the file is empty".into())
            } else {
                check_metadata(&message)
            };
            checked.map_err(|why| refuse(format!("the metadata cannot be read: {why}")))?;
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

fn check_metadata(message: &[u8]) -> Result<(), String> {
    let metadata = Metadata::decode(message).map_err(|error| error.to_string())?;
    metadata.kind.map_or(Ok(()), |_| Err("the file begins with a node".into()))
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
