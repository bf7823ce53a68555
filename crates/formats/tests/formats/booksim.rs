//! How BookSim's keys map, and which are refused.

use flitwise::ConfigError;
use flitwise_formats::Loaded;
use serde_json::{Value, json};

use crate::support::{assert_refused, load_file, load_path, run, shared};

const MESH: &str = "// A small mesh\ntopology = mesh; k = 3;\nrouting_function\n = dor; // XY\n";
const DRAGONFLY: &str = "topology=dragonflynew k=2 n=1 routing_function=min";

fn mesh(overrides: &str) -> Result<Loaded, ConfigError> {
    load_file("a.cfg", MESH, &overrides.split_whitespace().collect::<Vec<_>>())
}

#[test]
fn keys_become_settings() {
    let bursts = "injection_process=on_off(-1,0.1,0.5)";
    for (overrides, pointer, expected) in [
        ("", "/network/switch/input_buffer", json!("128 flits")),
        ("", "/run/warmup", json!("3000 cycles")),
        ("", "/run/measure", json!("3000 cycles")),
        ("k=", "/network/topology/shape", json!([8, 8])),
        ("max_samples=4", "/run/measure", json!("1000 cycles")),
        ("warmup_periods=0", "/run/warmup", Value::Null),
        ("topology=torus", "/network/links/latency/local", json!("2 cycles")),
        ("topology=torus use_noc_latency=0", "/network/links/latency/local", json!("1 cycles")),
        ("num_vcs=4 buf_size=10", "/network/switch/input_buffer", json!("8 flits")),
        ("packet_size={3}", "/jobs/main/load", json!(0.3)),
        ("packet_size=3 injection_rate_uses_flits=1", "/jobs/main/load", json!(0.1)),
        ("hold_switch_for_packet=1", "/network/switching", json!("winner_take_all")),
        ("internal_speedup=2.0 routing_delay=3", "/network/switch/routing_cycles", json!(5)),
        ("alloc_iters=2", "/network/switch/vc_allocator/iterations", json!(2)),
        ("sw_allocator=islip(3)", "/network/switch/switch_allocator/iterations", json!(3)),
        (bursts, "/jobs/main/arrivals/turn_on", json!(0.025)),
        (DRAGONFLY, "/network/vcs", json!({"default": 2, "endpoint": 16})),
        (
            &format!("{DRAGONFLY} traffic=bad_dragon"),
            "/jobs/main/pattern/kind",
            json!("next_group"),
        ),
        ("jobs.main.load=0.7 injection_rate=0.2", "/jobs/main/load", json!(0.7)),
    ] {
        let config = mesh(overrides).unwrap().plan.config().to_value();
        assert_eq!(config.pointer(pointer).unwrap_or(&Value::Null), &expected, "{overrides}");
    }
}

#[test]
fn refusals_name_the_booksim_key() {
    for (overrides, words) in [
        ("num_vc=2", "did you mean `num_vcs`"),
        ("topology=fattree", "topology: `fattree` is not among"),
        ("routing_function=", "routing_function: the default `none`"),
        ("traffic=transpose", "traffic: `transpose`"),
        ("traffic=bad_dragon", "traffic: `bad_dragon`"),
        ("sim_type=batch", "sim_type: `batch`"),
        ("classes=2", "traffic classes"),
        ("use_read_write=1", "requests and replies"),
        ("packet_size={1,5}", "packet_size: `{1,5}` is a list"),
        ("sw_allocator=wavefront", "sw_allocator"),
        ("sw_allocator=separable_input_first arb_type=matrix", "arb_type"),
        ("speculative=1 spec_check_cred=0", "spec_check_cred"),
        ("output_speedup=2 output_buffer_size=4", "output_buffer_size"),
        ("topology=torus num_vcs=1", "num_vcs: `1` is out of range"),
        ("injection_rate=-0.1", "injection_rate"),
        ("injection_process=on_off burst_r1=0.5", "exactly two"),
        ("max_samples=3", "no period to measure"),
        ("internal_speedup=0.5", "internal_speedup (as network.switch.speedup)"),
        ("n=30", "line 2: k, n (as network.topology"),
        ("network.vcs=0", "a.cfg: network.vcs"),
    ] {
        assert_refused(mesh(overrides), words);
    }
}

#[test]
fn syntax_errors_have_a_place() {
    for (text, words) in [
        ("k = 4\nn = 2;", "line 1, column 5: expected `;` after `4`"),
        ("k = 4;\n# note\n", "line 2, column 1: expected `=` after `#`"),
        ("k = ;", "expected a value for `k`"),
        ("k = 4;\nNum_VCs = 2;", "line 2: BookSim has no key"),
    ] {
        assert_refused(load_file("a.cfg", text, &[]), words);
    }
}

#[test]
fn keys_without_effect_are_accepted() {
    let dormant = "classes=1 batch_size=9 arb_type=matrix spec_check_cred=0 output_buffer_size=1";
    let loaded = mesh(&format!("{dormant} print_activity=1 watch_out=-")).unwrap();
    assert_eq!(run(&loaded).digest, run(&mesh("").unwrap()).digest);
    assert!(matches!(&loaded.warnings[..], [one] if one.ends_with("print_activity, watch_out")));
    let repeated = load_file("a.cfg", &format!("{MESH}k = 2;"), &[]).unwrap();
    assert_eq!(run(&repeated).network.endpoints, 4);
    assert!(repeated.warnings[0].contains("line 5"));
}

#[test]
fn overload_is_capped_with_a_warning() {
    for (overrides, load) in
        [("packet_size=20", 1.0), ("injection_process=on_off injection_rate=1", 0.5)]
    {
        let loaded = mesh(overrides).unwrap();
        assert_eq!(loaded.plan.config().to_value()["jobs"]["main"]["load"], load);
        assert!(loaded.warnings[0].contains("capped"));
    }
}

#[test]
fn a_stage_of_several_cycles_gets_a_warning() {
    assert!(mesh("st_prepare_delay=1").unwrap().warnings[0].contains("pipelined"));
}

#[test]
fn benchmark_files_load_as_they_are() {
    let Some(folder) = shared("reference/booksim/bench") else { return };
    for name in ["w1_mesh", "w2_torus", "w3_dragonfly", "w4_dragonfly_long"] {
        let loaded = load_path(&folder.join(name).with_extension("cfg"), &[]).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
    }
}
