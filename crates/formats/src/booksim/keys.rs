//! Every key that BookSim knows, and what becomes of it.

use std::fmt::Display;

use flitwise::ConfigError;

use crate::text::quoted;

/// Keys that the conversion reads, with BookSim's defaults.
pub const READ: &[(&str, &str)] = &[
    ("topology", "torus"),
    ("k", "8"),
    ("n", "2"),
    ("c", "1"),
    ("x", "8"),
    ("xr", "1"),
    ("yr", "1"),
    ("network_file", ""),
    ("use_noc_latency", "1"),
    ("routing_function", "none"),
    ("num_vcs", "16"),
    ("vc_buf_size", "8"),
    ("buf_size", "-1"),
    ("output_buffer_size", "-1"),
    ("wait_for_tail_credit", "0"),
    ("vc_busy_when_full", "0"),
    ("hold_switch_for_packet", "0"),
    ("internal_speedup", "1"),
    ("input_speedup", "1"),
    ("output_speedup", "1"),
    ("routing_delay", "1"),
    ("vc_alloc_delay", "1"),
    ("sw_alloc_delay", "1"),
    ("st_prepare_delay", "0"),
    ("st_final_delay", "1"),
    ("credit_delay", "0"),
    ("speculative", "0"),
    ("spec_check_elig", "1"),
    ("spec_check_cred", "1"),
    ("spec_mask_by_reqs", "0"),
    ("spec_sw_allocator", "prio"),
    ("vc_allocator", "islip"),
    ("sw_allocator", "islip"),
    ("alloc_iters", "1"),
    ("arb_type", "round_robin"),
    ("priority", "none"),
    ("classes", "1"),
    ("perm_seed", "0"),
    ("injection_rate_uses_flits", "0"),
    ("burst_alpha", "0.5"),
    ("burst_beta", "0.5"),
    ("burst_r1", "-1"),
    ("sim_type", "latency"),
    ("warmup_periods", "3"),
    ("sample_period", "1000"),
    ("max_samples", "10"),
    ("batch_size", "1000"),
    ("batch_count", "1"),
    ("max_outstanding_requests", "0"),
    ("read_request_begin_vc", "0"),
    ("read_request_end_vc", "5"),
    ("write_request_begin_vc", "2"),
    ("write_request_end_vc", "7"),
    ("read_reply_begin_vc", "8"),
    ("read_reply_end_vc", "13"),
    ("write_reply_begin_vc", "10"),
    ("write_reply_end_vc", "15"),
    ("seed", "0"),
];

/// Keys that are read too, and may list a value for each class.
pub const PER_CLASS: &[(&str, &str)] = &[
    ("traffic", "uniform"),
    ("packet_size", "1"),
    ("packet_size_rate", "1"),
    ("injection_rate", "0.1"),
    ("injection_process", "bernoulli"),
    ("class_priority", "0"),
    ("use_read_write", "0"),
    ("write_fraction", "0.5"),
    ("read_request_size", "1"),
    ("write_request_size", "1"),
    ("read_reply_size", "1"),
    ("write_reply_size", "1"),
    ("measure_stats", "1"),
    ("latency_thres", "500"),
    ("warmup_thres", "0.05"),
    ("acc_warmup_thres", "0.05"),
    ("stopping_thres", "0.05"),
    ("acc_stopping_thres", "0.05"),
];

/// Keys that must keep their default, which follows them, and the feature that they turn on.
pub const UNMODELLED: &[(&str, &str, &str)] = &[
    ("subnets", "1", "parallel subnetworks"),
    ("router", "iq", "event and chaos routers"),
    ("link_failures", "0", "links that fail by its own lot (see network.failures)"),
    ("buffer_policy", "private", "shared buffers"),
    ("noq", "0", "next-hop output queues"),
    ("vc_priority_donation", "0", "inherited priorities"),
    ("vc_prioritize_empty", "0", "other rules for VC allocation"),
    ("vc_shuffle_requests", "0", "other rules for VC allocation"),
    ("include_queuing", "1", "latencies without the source's queue (see network_latency_ns)"),
];

/// Keys that change nothing in BookSim unless a feature that is refused is on.
const DORMANT: &str = "y channel_file in_ports out_ports output_delay vct fail_seed \
    private_bufs private_buf_size private_buf_start_vc private_buf_end_vc max_held_slots \
    feedback_aging_scale feedback_offset \
    read_request_subnet write_request_subnet read_reply_subnet write_reply_subnet";

/// Keys that steer only what BookSim reports, its power estimate included.
const REPORTING: &str = "sim_count pair_stats print_activity print_csv_results \
    viewer_trace deadlock_warn_timeout watch_file watch_flits watch_packets watch_transactions \
    watch_out stats_out injected_flits_out received_flits_out stored_flits_out sent_flits_out \
    ejected_flits_out outstanding_credits_out used_credits_out free_credits_out max_credits_out \
    active_packets_out sent_packets_out sim_power power_output_file tech_file channel_width \
    channel_sweep";

/// The key of this name, if BookSim has one.
pub fn find(name: &str) -> Option<&'static str> {
    all().find(|key| *key == name)
}

/// The refusal of a name that is no key, with the nearest one.
pub fn unknown(name: &str, place: impl Display) -> ConfigError {
    const LONGEST: usize = 64;
    let typed: String = name.to_lowercase().chars().take(LONGEST).collect();
    let likeness = |key: &&str| strsim::jaro_winkler(&typed, key);
    let nearest = all().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let hint = nearest.filter(|key| likeness(key) > 0.85);
    let hint = hint.map(|key| format!("did you mean `{key}`? Otherwise ")).unwrap_or_default();
    let fix = format!("{hint}remove it, as the keys of BookSim's forks are not known");
    ConfigError::new(place, format!("BookSim has no key {}", quoted(name)), fix)
}

fn all() -> impl Iterator<Item = &'static str> {
    let listed = defaults().map(|key| key.0);
    listed.chain(DORMANT.split(' ')).chain(reporting())
}

/// The keys that are accepted and ignored, with a warning.
pub fn reporting() -> impl Iterator<Item = &'static str> {
    REPORTING.split(' ')
}

/// The default of a key that is read or unmodelled.
pub fn default(name: &str) -> &'static str {
    defaults().find(|key| key.0 == name).expect("a key that is read has a default").1
}

fn defaults() -> impl Iterator<Item = (&'static str, &'static str)> {
    READ.iter().chain(PER_CLASS).copied().chain(UNMODELLED.iter().map(|key| (key.0, key.1)))
}
