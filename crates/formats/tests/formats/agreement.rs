//! Agreement with figures that BookSim measured. `--nocapture` prints the comparison.

use std::path::Path;

use flitwise::JobSummary;
use serde::Deserialize;

use crate::support::{assert_refused, load_path, run, shared};

/// More than the reference's three, so that little of a difference is our own noise.
const SEEDS: u32 = 6;

type Figure = fn(&JobSummary) -> Option<f64>;

const LEAST: Figure = |job| job.packet_latency_ns.min;
const MEAN: Figure = |job| job.packet_latency_ns.mean;
const ACCEPTED: Figure = |job| job.accepted;

#[derive(Deserialize)]
struct Reference {
    case: String,
    overrides: String,
    metric: String,
    mean: f64,
}

fn runs(file: &Path, overrides: &str) -> Vec<JobSummary> {
    let measure = |seed| {
        let overrides = format!("{overrides} seed={seed} run.threads=1");
        let loaded = load_path(file, &overrides.split_whitespace().collect::<Vec<_>>()).unwrap();
        run(&loaded).jobs["main"].clone()
    };
    (1..=SEEDS).map(measure).collect()
}

fn mean(jobs: &[JobSummary], figure: Figure) -> f64 {
    jobs.iter().map(|job| figure(job).unwrap()).sum::<f64>() / jobs.len() as f64
}

/// Each check is a metric, which of its rows, a tolerance, and our figure.
fn agrees(case: &str, checks: &[(&str, usize, f64, Figure)]) {
    let Some(folder) = shared("reference/booksim") else { return };
    let mut table = csv::Reader::from_path(folder.join("reference.csv")).unwrap();
    let rows = table.deserialize::<Reference>().map(Result::unwrap);
    let rows: Vec<_> = rows.filter(|row| row.case == case).collect();
    let file = folder.join("cases").join(case).with_extension("cfg");

    let (mut last, mut misses) = (("", Vec::new()), Vec::new());
    for &(metric, point, tolerance, figure) in checks {
        let row = rows.iter().filter(|row| row.metric == metric).nth(point).unwrap();
        if last.0 != row.overrides {
            last = (&row.overrides, runs(&file, &row.overrides));
        }
        let ours = mean(&last.1, figure);
        let difference = ours / row.mean - 1.0;
        let (theirs, percent) = (row.mean, 100.0 * difference);
        let line = format!("{case} {metric} [{}]: {ours:.4} for {theirs}, {percent:+.1}%", last.0);
        println!("{line}");
        misses.extend((difference.abs() > tolerance).then_some(line));
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

/// The rows of one metric come in order: saturation, then rising loads.
macro_rules! cases {
    ($($case:ident)*) => {$(
        #[test]
        fn $case() {
            agrees(stringify!($case), &[
                ("min_packet_latency", 0, 0.0, LEAST),
                ("packet_latency", 0, 0.03, MEAN),
                ("packet_latency", 1, 0.05, MEAN),
                ("accepted_flit_rate", 0, 0.05, ACCEPTED),
            ]);
        }
    )*};
}

cases! {
    anynet_clique cmesh_bitcomp dragonfly_min dragonfly_ugal fattree_nca flatfly_min_speedup
    flatfly_ugal_transpose fly_io_speedup mesh_dor_transpose mesh_dor_uniform mesh_hotspot
    mesh_minadapt_transpose mesh_onoff mesh_readwrite mesh_speculative torus_tornado
    torus_uniform_long
}

#[test]
fn mesh_batch() {
    let of_cap = |cap| {
        let duration: Figure = |job| job.finish_time_ns;
        [("batch_duration", cap, 0.05, duration), ("packet_latency", cap, 0.05, MEAN)]
    };
    agrees("mesh_batch", &[of_cap(0), of_cap(1), of_cap(2)].concat());
}

#[test]
fn third_party_files_give_booksims_result_or_a_refusal() {
    let Some(folder) = shared("inputs/booksim") else { return };
    let graph = format!("network_file={}", folder.join("onnxim/anynet_file").display());
    for (name, overrides, theirs) in [
        ("alexcano98/flatfly_valiant.cfg", "", 6621.6),
        ("meep/8x8_mesh_IQ.cfg", "", 30.61),
        ("../../reference/booksim/cases/anynet_clique.cfg", &graph, 39.01),
    ] {
        let ours = mean(&runs(&folder.join(name), overrides), MEAN);
        println!("{name}: {ours:.2} for {theirs}");
        assert!((ours / theirs - 1.0).abs() <= 0.05, "{name}: {ours} for {theirs}");
    }
    let idle = run(&load_path(&folder.join("siam/mesh_config"), &[]).unwrap());
    assert_eq!(MEAN(&idle.jobs["main"]), None);
    for (name, words) in [
        ("alexcano98/flatfly_topology_2vcs_16x16", "`dor` is not among"),
        ("alexcano98/hyperx_valiant", "`hyperx` is not among"),
        ("gpgpu-sim/config_volta_islip.icnt", "no key `use_map`"),
        ("meep/8x8_mesh_IQ_2_classes.cfg", "no key `start_vc`"),
        ("onnxim/fly_c4_m8.icnt", "INI section"),
        ("polarfly/polarflyconfig", "no key `use_size_power_of_two`"),
        ("rtl2booksim/noc_config", "no key `flit_width`"),
    ] {
        assert_refused(load_path(&folder.join(name), &[]), words);
    }
    for name in [
        "gpgpu-sim/config_volta_islip.icnt",
        "meep/8x8_mesh_IQ_2_classes.cfg",
        "rtl2booksim/noc_config",
    ] {
        let loaded = load_path(&folder.join(name), &["skip_unsupported=true"]).unwrap();
        assert!(loaded.warnings[0].starts_with("left out"), "{name}");
        assert!(run(&loaded).jobs.values().all(|job| job.packets > 0), "{name}");
    }
}
