//! The line of a flow.

use flitwise::ConfigError;

use crate::trace::lines::{Words, keyword, number, unexpected};
use crate::trace::refusal;

const KEYS: [&str; 9] = [
    "start",
    "trigger",
    "size",
    "id",
    "msg",
    "prio",
    "addon",
    "send_done_trigger",
    "recv_done_trigger",
];

#[derive(Clone, Copy)]
pub enum Start {
    AtNs(f64),
    On(u64),
}

pub struct Flow {
    pub line: u64,
    pub source: u32,
    pub destination: u32,
    pub bytes: u64,
    pub start: Start,
    /// It is one of several messages on a connection.
    pub is_shared: bool,
    pub has_priority: bool,
    /// The triggers that its sender and its receiver fire.
    pub fires: [Option<u64>; 2],
}

impl Flow {
    /// `words` are those after its two ends.
    pub fn parse(
        line: u64,
        [source, destination]: [u32; 2],
        mut words: Words,
        unit_ns: f64,
    ) -> Result<Self, ConfigError> {
        let (mut starts, mut bytes, mut fires) = (Vec::new(), None, [None; 2]);
        let (mut is_shared, mut has_priority) = (false, false);
        while let Some(word) = words.next() {
            match keyword(word, KEYS) {
                Some("start") => starts.push(Start::AtNs(unit_ns * time(words.next())?)),
                Some("trigger") => starts.push(Start::On(number(words.next(), "a trigger's id")?)),
                Some("size") => bytes = Some(size(words.next())?),
                Some("msg") => {
                    is_shared = true;
                    words.next_if(|word| word.parse::<u64>().is_ok());
                }
                Some(key @ ("id" | "prio")) => {
                    number::<i64>(words.next(), "a number")?;
                    has_priority |= key == "prio";
                }
                // Broadcom's loader knows it, and none of its programs uses it.
                Some("addon") => {}
                Some(key) => {
                    let id = number(words.next(), "a trigger's id")?;
                    fires[usize::from(key == "recv_done_trigger")] = Some(id).filter(|&id| id != 0);
                }
                None => return Err(unexpected(Some(word), &format!("one of {}", KEYS.join(", ")))),
            }
        }
        let (&[start], Some(bytes)) = (&starts[..], bytes) else {
            let problem = "a flow needs a `size`, and either a `start` or a `trigger`";
            let fix = "correct the line, or restore the file if it was cut short";
            return Err(refusal(problem, fix));
        };
        Ok(Self { line, source, destination, bytes, start, is_shared, has_priority, fires })
    }

    /// The triggers that it waits for or fires.
    pub fn triggers(&self) -> impl Iterator<Item = u64> {
        let awaited = if let Start::On(id) = self.start { Some(id) } else { None };
        self.fires.into_iter().flatten().chain(awaited)
    }
}

fn time(word: Option<&str>) -> Result<f64, ConfigError> {
    let time = number(word, "a time").ok().filter(|it| (0.0..1e30).contains(it));
    time.ok_or_else(|| unexpected(word, "a time"))
}

/// Scripts that divide a size write it with `.0`, which htsim reads past.
fn size(word: Option<&str>) -> Result<u64, ConfigError> {
    match number(word.map(|it| it.strip_suffix(".0").unwrap_or(it)), "a size in bytes")? {
        0 => Err(refusal(
            "in htsim a flow of size 0 never ends, and a trace must",
            "give it a size, or use a job of the kind `synthetic`",
        )),
        bytes => Ok(bytes),
    }
}
