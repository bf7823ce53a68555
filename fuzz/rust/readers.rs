//! Feeds bytes to a reader of files. It must accept them, or refuse them clearly.
//!
//! The tests of `flitwise-formats` include this file, and run it on the seeds.

use std::fs;

use flitwise::ConfigError;
use flitwise::config::Chosen;
use flitwise::engine::{Seed, Ticks};
use flitwise::framing::Frame;
use flitwise::job::{JobModel, Machine};
use flitwise::topology::TopologyModel;
use flitwise::units::Units;
use flitwise_formats::{Source, load, parse_override};
use serde_json::{Value, json};
use tempfile::TempDir;

/// Divides an input between a reader's files.
const NEXT_FILE: &[u8] = b"\n--next--\n";
const LONGEST_MESSAGE: usize = 20_000;
/// A config is read whole, and then refused for this key. A valid one may be huge.
const STOP: &str = "network.flit";

enum Role {
    /// The last file holds overrides, one on each line.
    Config,
    Graph,
    Routes,
    Job(&'static str),
}

/// Each reader's name, what its files are for, and their names. The config names the first.
static READERS: [(&str, Role, &[&str]); 13] = [
    ("config", Role::Config, &["a.toml", "b.json", "overrides"]),
    ("booksim", Role::Config, &["a.cfg", "overrides"]),
    ("edge_list", Role::Graph, &["graph"]),
    ("graphml", Role::Graph, &["graph"]),
    ("anynet", Role::Graph, &["graph"]),
    ("ibnetdiscover", Role::Graph, &["graph"]),
    ("routing_table", Role::Routes, &["a.csv"]),
    ("matrix", Role::Job("matrix"), &["a.csv"]),
    ("message_list", Role::Job("trace"), &["a.csv"]),
    ("goal", Role::Job("trace"), &["a.goal"]),
    ("htsim", Role::Job("trace"), &["a.cm"]),
    ("chakra", Role::Job("trace"), &["a.0.et", "a.1.et"]),
    ("dumpi", Role::Job("trace"), &["a.meta", "a-0000.bin", "a-0001.bin"]),
];

pub struct Reader {
    entry: &'static (&'static str, Role, &'static [&'static str]),
    folder: TempDir,
}

impl Reader {
    pub fn named(name: &str) -> Self {
        let entry = READERS.iter().find(|it| it.0 == name);
        let names = READERS.each_ref().map(|it| it.0);
        let entry = entry.unwrap_or_else(|| panic!("the readers are {names:?}"));
        Self { entry, folder: TempDir::new().expect("there is room for files") }
    }

    pub fn read(&self, mut input: &[u8]) -> Result<(), ConfigError> {
        let mut last = input;
        for name in self.entry.2 {
            let end = input.windows(NEXT_FILE.len()).position(|it| it == NEXT_FILE);
            last = &input[..end.unwrap_or(input.len())];
            fs::write(self.folder.path().join(name), last).expect("there is room for files");
            input = end.map_or(&[], |end| &input[end + NEXT_FILE.len()..]);
        }
        self.build(last).inspect_err(|error| {
            assert!(!error.problem.is_empty() && !error.fix.is_empty(), "{error:?}");
            assert!(error.to_string().len() < LONGEST_MESSAGE + 8 * last.len(), "{error:?}");
        })
    }

    fn build(&self, last_file: &[u8]) -> Result<(), ConfigError> {
        let (name, role, files) = self.entry;
        let path = self.folder.path().join(files[0]);
        match role {
            Role::Config => {
                let text = String::from_utf8_lossy(last_file);
                let mut overrides =
                    text.lines().map(parse_override).collect::<Result<Vec<_>, _>>()?;
                overrides.push((STOP.into(), "0 B".into()));
                let error = load(Source::File(path), &overrides).err().expect("it is stopped");
                if error.key == STOP { Ok(()) } else { Err(error) }
            }
            Role::Graph => {
                let settings = json!({ "kind": "file", "path": path, "format": name });
                chosen::<dyn TopologyModel>(settings).build().map(drop)
            }
            Role::Routes => {
                let links = [["h0", "a"], ["h1", "b"], ["a", "b"], ["b", "c"], ["c", "a"]];
                let config = json!({
                    "network": {
                        "topology": { "kind": "graph", "links": links },
                        "routing": { "kind": "table", "path": path },
                    },
                    "jobs": { "main": "all_to_all" },
                });
                load(Source::Data(config), &[]).map(drop)
            }
            Role::Job(kind) => {
                let job = chosen::<dyn JobModel>(json!({ "kind": kind, "path": path }));
                job.build(&machine(8)).map(drop)
            }
        }
    }
}

fn chosen<F: flitwise::config::Family + ?Sized>(settings: Value) -> Chosen<F> {
    serde_json::from_value(settings).expect("the settings are sound")
}

/// So many nodes, with flits of 16 bytes and ten ticks in a nanosecond.
pub fn machine(nodes: u32) -> Machine {
    let units = Units {
        latest: Ticks(1 << 56),
        flit_bytes: 16,
        packet_flits: 4,
        frame: Frame::bare(64),
        cycle: Ticks(10),
        ticks_per_ns: 10.0,
    };
    Machine::new(nodes, units, Seed(1))
}
