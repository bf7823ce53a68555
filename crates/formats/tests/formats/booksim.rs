//! How BookSim's keys map, and which are refused.

use flitwise::{ConfigError, Status};
use flitwise_formats::Loaded;
use serde_json::{Value, json};

use crate::support::{assert_refused, load_file, load_path, run, shared};

const MESH: &str = "// A small mesh\ntopology = mesh; k = 3;\nrouting_function\n = dor; // XY\n";
const FLATFLY: &str = "topology=flatfly routing_function=ran_min c=4 xr=2 yr=2 x=3";
const DRAGONFLY: &str = "topology=dragonflynew k=2 n=1 routing_function=min";

fn mesh(overrides: &str) -> Result<Loaded, ConfigError> {
    load_file("a.cfg", MESH, &overrides.split_whitespace().collect::<Vec<_>>())
}

#[test]
fn keys_become_settings() {
    let bursts = "injection_process=on_off({-1,0.1,0.5})";
    for (overrides, pointer, expected) in [
        ("", "/network/switch/input_buffer", json!("128 flits")),
        ("", "/run/warmup", json!("3000 cycles")),
        ("", "/run/sampling/latency_limit", json!("500 cycles")),
        ("sim_type=throughput", "/run/sampling/steady", json!({ "load": 0.05 })),
        ("k=", "/network/topology/shape", json!([8, 8])),
        ("packet_size={{1,5}} packet_size_rate={{3,1}}", "/jobs/main/load", json!(0.2)),
        ("classes=2 injection_rate={0.1,0.3}", "/jobs/class1/load", json!(0.3)),
        ("classes=3 priority=class class_priority={7,2}", "/jobs/class0/priority", json!(2)),
        ("traffic=hotspot({{1,4},{2}})", "/jobs/main/pattern/weights", json!([2.0, 2.0])),
        ("traffic=neighbor({2,1})", "/jobs/main/pattern/destinations/2", json!([1])),
        ("use_read_write=1 write_reply_size=3", "/jobs/main/load", json!(0.3)),
        ("use_read_write=1", "/network/reply_vcs", json!(8)),
        ("priority=age sw_allocator=select", "/network/switch/arbiter/kind", json!("age")),
        ("priority=age", "/network/switch/arbiter/kind", json!("round_robin")),
        ("st_prepare_delay=1", "/network/switch/pipelined", json!(false)),
        (&format!("{FLATFLY} n=1"), "/jobs/main/placement/6", json!(2)),
        ("warmup_periods=0", "/run/warmup", Value::Null),
        ("topology=torus", "/network/links/latency/local", json!("2 cycles")),
        ("topology=torus use_noc_latency=0", "/network/links/latency/local", json!("1 cycles")),
        ("num_vcs=4 buf_size=10", "/network/switch/input_buffer", json!("8 flits")),
        ("packet_size={3}", "/jobs/main/load", json!(0.3)),
        ("packet_size=3 injection_rate_uses_flits=1", "/jobs/main/load", json!(0.1)),
        ("hold_switch_for_packet=1", "/network/switching", json!("winner_take_all")),
        ("internal_speedup=2.0 routing_delay=3", "/network/switch/routing_cycles", json!(5)),
        ("alloc_iters=2", "/network/switch/vc_allocator/iterations", json!(1)),
        ("internal_speedup=2.0 st_final_delay=2", "/network/switch/crossbar_cycles", json!(2)),
        ("sw_allocator=islip(3)", "/network/switch/switch_allocator/iterations", json!(3)),
        (
            "sw_allocator=separable_input_first(matrix)",
            "/network/switch/arbiter/kind",
            json!("least_recently_served"),
        ),
        ("classes=2 injection_rate={0.1,,0.3,}", "/jobs/class1/load", json!(0.3)),
        ("traffic=asymmetric", "/jobs/main/pattern/destinations/5", json!([1, 5])),
        ("sim_type=batch classes=2 batch_size=9", "/jobs/class0/messages", json!(5)),
        ("sim_type=batch classes=2 batch_size=9", "/jobs/class1/messages", json!(4)),
        (
            "sim_type=batch classes=2 max_outstanding_requests=4",
            "/jobs/class1/outstanding",
            json!(2),
        ),
        (
            "classes=2 measure_stats={0,1} latency_thres={-1.0,90.0}",
            "/run/sampling/latency_limit",
            json!("90 cycles"),
        ),
        ("injection_process=on_off({0.5,-1,0.1})", "/jobs/main/arrivals/kind", json!("bernoulli")),
        ("seed=-1", "/seed", json!(u64::MAX)),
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
        ("topology=tree4", "topology: `tree4` is not among"),
        ("topology=anynet", "network_file: the key is missing"),
        ("topology=anynet routing_function=min network_file=absent", "absent"),
        (&format!("{FLATFLY} c=3"), "c: `3` is not xr × yr"),
        ("routing_function=", "routing_function: the default `none`"),
        ("traffic=bitrev", "traffic (as jobs.main.pattern"),
        ("traffic=hotspot(99)", "traffic (as jobs.main.pattern"),
        ("traffic=hotspot(a)", "traffic: `hotspot(a)` has `a` in place of whole numbers"),
        ("traffic=taper64", "takes 64 nodes"),
        ("sim_type=fes2", "sim_type: `fes2`"),
        ("subnets=2", "--skip-unsupported"),
        ("use_read_write=1 num_vcs=4", "read_request_end_vc: the default `5`"),
        ("routing_function=min_adapt num_vcs=1", "too few for min_adapt"),
        ("sw_allocator=max_size", "sw_allocator"),
        ("sw_allocator=separable_input_first(tree)", "separable_input_first(matrix)"),
        ("sim_type=batch classes=3 batch_size=2", "batch_size: `2` is out of range"),
        ("speculative=1 spec_check_cred=0", "spec_check_cred"),
        ("topology=torus num_vcs=1", "num_vcs (as network.vcs): too few VCs"),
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
    let dormant = "classes=1 batch_size=9 arb_type=matrix spec_check_cred=0 private_bufs=1";
    let loaded = mesh(&format!("{dormant} print_activity=1 watch_out=-")).unwrap();
    assert_eq!(run(&loaded).digest, run(&mesh("").unwrap()).digest);
    assert!(matches!(&loaded.warnings[..], [one] if one.ends_with("print_activity, watch_out")));
    let repeated = load_file("a.cfg", &format!("{MESH}k = 2;"), &[]).unwrap();
    assert_eq!(run(&repeated).network.endpoints, 4);
    assert!(repeated.warnings[0].contains("line 5"));
}

#[test]
fn what_booksim_reads_otherwise_than_it_looks_is_kept_with_a_warning() {
    for (overrides, words) in [
        ("traffic=hotspot({0,5})", "the only hotspot is node 0"),
        ("traffic=hotspot({0,5},{1,3})", "only up to its first argument"),
        ("traffic=hotspot(0,5)", "only up to its first argument"),
    ] {
        let loaded = mesh(overrides).unwrap();
        assert_eq!(run(&loaded).digest, run(&mesh("traffic=hotspot(0)").unwrap()).digest);
        assert!(loaded.warnings.iter().any(|it| it.contains(words)), "{:?}", loaded.warnings);
    }
}

#[test]
fn what_booksim_drops_is_dropped_with_a_warning() {
    let separable = "sw_allocator = separable_input_first; injection_rate = 0.4;";
    for (keys, as_read, words) in [
        (&*format!("{separable} arb_type = matrix;"), separable, "no heed to arb_type"),
        (
            "injection_rate = {0.2};\ninjection_rate = 0.3;",
            "injection_rate = 0.2;",
            "line 5 counts",
        ),
        (
            "packet_size = {2,5};",
            "packet_size = 2// flits\n;",
            "more values than there are classes",
        ),
        ("traffic = background({1,2});", "traffic = background(1);", "leaves out only 1"),
    ] {
        let [loaded, plain] =
            [keys, as_read].map(|keys| load_file("a.cfg", &format!("{MESH}{keys}"), &[]).unwrap());
        assert_eq!(run(&loaded).digest, run(&plain).digest, "{keys}");
        assert!(loaded.warnings.concat().contains(words), "{:?}", loaded.warnings);
    }
}

#[test]
fn classes_that_booksim_treats_otherwise_are_warned_of() {
    for (overrides, words) in [
        ("measure_stats={1,0}", "all classes are measured"),
        ("stopping_thres={0.05,0.1}", "its own thresholds"),
        ("sim_type=batch", "share batch_size"),
        ("use_read_write={1,0}", "may take any VC"),
    ] {
        assert!(mesh(&format!("classes=2 {overrides}")).unwrap().warnings.concat().contains(words));
    }
    assert_eq!(mesh("classes=2").unwrap().warnings, [""; 0]);
}

#[test]
fn classes_warn_only_where_booksim_would_interleave_them() {
    let warns = |overrides| mesh(overrides).unwrap().warnings.concat().contains("flit by flit");
    let cases = ["classes=2 packet_size={1,4}", "classes=2", "packet_size=4"];
    assert_eq!(cases.map(warns), [true, false, false]);
}

#[test]
fn a_key_of_a_fork_gets_no_far_fetched_match() {
    let Err(error) = mesh("use_map=1") else { panic!("accepted") };
    assert!(error.fix.starts_with("remove it"), "{error}");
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
fn unsupported_keys_can_be_skipped_but_not_the_network_itself() {
    let text = format!("{MESH}use_map = 0; subnets = 2; sim_type = fes2; vc_allocator = loa;");
    let loaded = load_file("a.cfg", &text, &["skip_unsupported=true"]).unwrap();
    assert!(loaded.warnings[0].ends_with("sim_type, subnets, use_map, vc_allocator"));
    assert_eq!(run(&loaded).digest, run(&mesh("").unwrap()).digest);
    assert_refused(mesh("skip_unsupported=true topology=hyperx"), "`hyperx` is not among");
}

#[test]
fn a_graph_is_found_beside_its_config() {
    let folder = tempfile::tempdir().unwrap();
    let config = "topology = anynet; routing_function = min; network_file = pair;";
    for (name, text) in [("a.cfg", config), ("pair", "router 0 node 0 router 1\nrouter 1 node 1\n")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    assert_eq!(run(&load_path(&folder.path().join("a.cfg"), &[]).unwrap()).network.switches, 2);
}

#[test]
fn booksims_min_adapt_does_not_adapt_and_ours_does() {
    let transpose =
        "k=4 num_vcs=4 traffic=transpose injection_rate=0.45 routing_function=min_adapt";
    let theirs = mesh(transpose).unwrap();
    let (_, advice) = theirs.warnings[0].split_once(": ").unwrap();
    let advice = advice.replace("--set ", "").replace(" does", "");
    let ours = mesh(&format!("{transpose} {advice}")).unwrap();
    assert_eq!([run(&theirs).status, run(&ours).status], [Status::Saturated, Status::Completed]);
}

#[test]
fn sampling_goes_on_while_the_figures_move() {
    let window = |overrides| {
        let window = run(&mesh(overrides).unwrap()).window;
        [window.start_ns, window.end_ns]
    };
    assert_eq!(window("injection_rate=0.3"), [3000.0, 6000.0]);
    assert_eq!(window("max_samples=4"), [3000.0, 4000.0]);
    assert_eq!(window("stopping_thres=0.0"), [3000.0, 10_000.0]);
    assert_eq!(window("injection_rate=0.3 warmup_periods=0"), [2000.0, 5000.0]);
    assert_eq!(window("traffic=hotspot(0) injection_rate=0.5"), [3000.0, 4000.0]);
}

/// The nine sources make packets 4.5 times as fast as their target takes them.
#[test]
fn latency_mode_awaits_what_was_made_in_the_window() {
    let overload = "traffic=hotspot(4) injection_rate=0.5 latency_thres=-1.0 max_samples=4";
    let packets =
        |mode| run(&mesh(&format!("{overload} sim_type={mode}")).unwrap()).jobs["main"].packets;
    assert!(packets("throughput") <= 1010 && packets("latency") > 12_000);
}

/// BookSim itself deadlocks here, as both of its classes use the middle VC.
#[test]
fn an_overloaded_torus_is_saturated_whatever_the_period() {
    let torus = "topology=torus k=10 num_vcs=3 packet_size=5 injection_rate=0.2";
    for period in [100, 1000] {
        let loaded = mesh(&format!("{torus} sample_period={period}")).unwrap();
        assert!(loaded.warnings[0].contains("middle one"));
        assert!(loaded.plan.findings().warnings.iter().any(|it| it.contains("a load of 0.800")));
        assert_eq!(run(&loaded).status, Status::Saturated);
    }
}

/// BookSim accepts 0.561 with the hold and 0.525 without, over seeds 1 to 3.
#[test]
fn a_packet_that_holds_the_switch_spares_the_allocator_its_ports() {
    let overload = "k=6 num_vcs=4 packet_size=4 injection_rate=0.25 sim_type=throughput";
    let accepted = |hold| {
        let loaded = mesh(&format!("{overload} hold_switch_for_packet={hold}")).unwrap();
        run(&loaded).jobs["main"].accepted.unwrap()
    };
    assert!(accepted(1) > 1.04 * accepted(0));
}

#[test]
fn benchmark_files_load_as_they_are() {
    let Some(folder) = shared("reference/booksim/bench") else { return };
    for name in ["w1_mesh", "w2_torus", "w3_dragonfly", "w4_dragonfly_long"] {
        let loaded = load_path(&folder.join(name).with_extension("cfg"), &[]).unwrap();
        assert_eq!(loaded.warnings, [""; 0]);
    }
}

#[test]
fn each_class_of_a_batch_may_have_a_packet_outstanding() {
    let file = "topology = mesh; k = 2; n = 1; routing_function = dor; sim_type = batch;
        classes = 2; batch_size = 6; max_outstanding_requests = 1;";
    let jobs = crate::support::run(&load_file("a.cfg", file, &[]).unwrap()).jobs;
    assert_eq!(Vec::from_iter(jobs.values().map(|job| job.messages)), [6, 6]);
}
