//! Agreement with figures that BookSim measured. `--nocapture` prints the comparison.

use flitwise::JobSummary;
use serde::Deserialize;

use crate::support::{load_path, run, shared};

/// More than the reference's three, so that little of a difference is our own noise.
const SEEDS: u32 = 10;

#[derive(Deserialize)]
struct Reference {
    case: String,
    overrides: String,
    metric: String,
    mean: f64,
}

fn agrees(case: &str) {
    let Some(folder) = shared("reference/booksim") else { return };
    let mut table = csv::Reader::from_path(folder.join("reference.csv")).unwrap();
    let rows = table.deserialize::<Reference>().map(Result::unwrap);
    let rows: Vec<_> = rows.filter(|row| row.case == case).collect();
    let file = folder.join("cases").join(case).with_extension("cfg");

    // The rows of one metric come in order: saturation, then rising loads.
    let compare = |metric: &str, point, tolerance: f64, figure: fn(&JobSummary) -> Option<f64>| {
        let reference = rows.iter().filter(|row| row.metric == metric).nth(point).unwrap();
        let measure = |seed| {
            let overrides = format!("{} seed={seed} run.threads=1", reference.overrides);
            let loaded = load_path(&file, &overrides.split(' ').collect::<Vec<_>>()).unwrap();
            figure(&run(&loaded).jobs["main"]).unwrap()
        };
        let ours = (1..=SEEDS).map(measure).sum::<f64>() / f64::from(SEEDS);
        let (theirs, difference) = (reference.mean, ours / reference.mean - 1.0);
        let percent = 100.0 * difference;
        println!(
            "{case} {metric} [{}]: {ours:.4} for {theirs}, {percent:+.1}%",
            reference.overrides
        );
        difference.abs() <= tolerance
    };
    let within_tolerance = [
        compare("min_packet_latency", 0, 0.0, |job| job.packet_latency_ns.min),
        compare("packet_latency", 0, 0.03, |job| job.packet_latency_ns.mean),
        compare("packet_latency", 1, 0.03, |job| job.packet_latency_ns.mean),
        compare("accepted_flit_rate", 0, 0.05, |job| job.accepted),
    ];
    assert_eq!(within_tolerance, [true; 4]);
}

#[test]
fn mesh_dor_uniform() {
    agrees("mesh_dor_uniform");
}

#[test]
fn torus_uniform_long() {
    agrees("torus_uniform_long");
}

#[test]
fn dragonfly_min() {
    agrees("dragonfly_min");
}

#[test]
fn mesh_speculative() {
    agrees("mesh_speculative");
}

#[test]
fn mesh_onoff() {
    agrees("mesh_onoff");
}
