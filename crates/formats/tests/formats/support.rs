//! Files to load, and ways to look at what came of them.

use std::fs;
use std::path::{Path, PathBuf};

use flitwise::config::Chosen;
use flitwise::job::{JobModel, Machine};
use flitwise::{ConfigError, Monitor, Summary};
use flitwise_formats::{Loaded, Source, load, parse_override};
use serde_json::Value;
use tempfile::tempdir;

pub use crate::readers::machine;

/// A message's time in nanoseconds, source, destination and bytes.
pub type Sent = (f64, u32, u32, u64);

pub fn load_path(path: &Path, overrides: &[&str]) -> Result<Loaded, ConfigError> {
    let overrides: Vec<_> = overrides.iter().map(|text| parse_override(text).unwrap()).collect();
    load(Source::File(path.into()), &overrides)
}

pub fn load_file(name: &str, text: &str, overrides: &[&str]) -> Result<Loaded, ConfigError> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    load_path(&folder.path().join(name), overrides)
}

/// Loads a config that reads `content`, in which `FILE` stands for its path. Without a config, the
/// file is one itself.
pub fn load_with(config: &str, name: &str, content: &[u8]) -> Result<Loaded, ConfigError> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    fs::write(folder.path().join("top.toml"), config.replace("FILE", name)).unwrap();
    load_path(&folder.path().join(if config.is_empty() { name } else { "top.toml" }), &[])
}

pub fn run(loaded: &Loaded) -> Summary {
    loaded.plan.run(&Monitor::default()).unwrap()
}

/// What a job on eight nodes sends, rank by rank, when its file has this name and content.
pub fn sent(mut job: Value, name: &str, content: &[u8]) -> Result<Vec<Sent>, ConfigError> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(name), content).unwrap();
    job["path"] = folder.path().join(name).to_str().into();
    let machine @ Machine { units, .. } = machine(8);
    let job = serde_json::from_value::<Chosen<dyn JobModel>>(job).unwrap().build(&machine)?;
    let of_rank = |rank| {
        job.source(rank, 0).unwrap().map(move |m| (units.ns(m.time), rank, m.destination, m.bytes))
    };
    Ok((0..job.ranks()).flat_map(of_rank).collect())
}

#[track_caller]
pub fn assert_refused<T>(result: Result<T, ConfigError>, words: &str) {
    let Err(error) = result else { panic!("accepted, in place of: {words}") };
    assert!(error.to_string().contains(words), "`{words}` is not in: {error}");
}

/// A folder of reference data beside the repository, if it is there.
pub fn shared(folder: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(folder);
    if !path.is_dir() {
        eprintln!("skipped: ../shared/{folder} is absent");
    }
    path.is_dir().then_some(path)
}
