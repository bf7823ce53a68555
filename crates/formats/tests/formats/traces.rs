//! What the tests of the trace formats share.

use std::fs;
use std::path::Path;

use flitwise::engine::Seed;
use flitwise::program::Outline;
use flitwise::{ConfigError, JobSummary, Status};
use flitwise_formats::{Loaded, Source, load};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::support::run;

/// Each a name and its content. The config names the first.
pub type Files = Vec<(String, Vec<u8>)>;

/// A trace with its files, which a replay may still read.
pub struct Trace(pub Loaded, #[expect(dead_code)] TempDir);

pub fn text(name: &str, content: &str) -> Files {
    vec![(name.into(), content.into())]
}

/// On one switch, with links of 32 B per nanosecond.
pub fn load_trace(path: &Path, endpoints: u32, mut job: Value) -> Result<Loaded, ConfigError> {
    (job["kind"], job["path"]) = ("trace".into(), path.to_str().into());
    let network = json!({ "topology": { "kind": "single_switch", "endpoints": endpoints }, "switch": "output_queued" });
    load(Source::Data(json!({ "network": network, "jobs": { "app": job } })), &[])
}

impl Trace {
    pub fn with(files: &Files, job: Value) -> Result<Self, ConfigError> {
        let folder = tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, content)| fs::write(folder.path().join(name), content).unwrap());
        Ok(Self(load_trace(&folder.path().join(&files[0].0), 8, job)?, folder))
    }

    pub fn of(files: &Files) -> Result<Self, ConfigError> {
        Self::with(files, json!({}))
    }

    pub fn outline(&self) -> Outline {
        self.0.plan.findings().programs["app"].clone()
    }

    #[track_caller]
    pub fn job(&self) -> JobSummary {
        let summary = run(&self.0);
        assert_eq!(summary.status, Status::Completed, "{:?}", summary.stuck);
        summary.jobs["app"].clone()
    }

    #[track_caller]
    pub fn finish(&self) -> f64 {
        self.job().finish_time_ns.unwrap()
    }

    /// What each blocked rank waits for.
    pub fn waits(&self) -> Vec<String> {
        run(&self.0)
            .stuck
            .unwrap()
            .ranks
            .into_iter()
            .map(|it| format!("{}: {}", it.rank, it.waits_for))
            .collect()
    }
}

/// Damages the files in seeded ways. Each outcome must be a refusal that says where, or a run that ends.
pub fn assert_survives_mutations(files: &Files) {
    let cases = std::env::var("FLITWISE_CASES").map_or(400, |cases| cases.parse().unwrap());
    let mut refused = 0;
    for case in 0..cases {
        let (mut files, draw) = (files.clone(), |nth: u64, bound: usize| {
            Seed(case).child(nth).below(bound as u32) as usize
        });
        let which = draw(0, files.len());
        let bytes = &mut files[which].1;
        let (at, from) = (draw(1, bytes.len()), draw(2, bytes.len()));
        let end = bytes.len().min(at + 1 + draw(3, 8));
        match draw(4, 7) {
            0 => bytes.truncate(at),
            1 => bytes[at] ^= 1 << draw(5, 8),
            2 => bytes[at..end].fill([0, 0x7f, 0xff][draw(5, 3)]),
            3 => drop(bytes.drain(at..end)),
            4 => drop(bytes.splice(at..at, vec![b'9'; 1 + draw(5, 20)])),
            5 => drop(bytes.splice(from..from, bytes[at..end].to_vec())),
            _ => bytes[at] = bytes[from],
        }
        // A size that has grown must not take long.
        match Trace::with(&files, json!({ "scale": 1e-12 })) {
            Ok(trace) if trace.0.plan.refusal().is_none() => {
                assert!(
                    matches!(run(&trace.0).status, Status::Completed | Status::Stuck),
                    "case {case}"
                );
            }
            Ok(_) => {}
            Err(error) => {
                assert!(!error.key.is_empty() && !error.fix.is_empty(), "case {case}: {error}");
                refused += 1;
            }
        }
    }
    assert!((cases / 10..cases).contains(&refused), "{refused} of {cases} were refused");
}
