//! Every key that BookSim knows, and what becomes of it.

/// Keys that the conversion reads, with BookSim's defaults.
pub const READ: &[(&str, &str)] = &[
    ("topology", "torus"),
    ("k", "8"),
    ("n", "2"),
    ("use_noc_latency", "1"),
    ("routing_function", "none"),
    ("num_vcs", "16"),
    ("vc_buf_size", "8"),
    ("buf_size", "-1"),
    ("output_buffer_size", "-1"),
    ("wait_for_tail_credit", "0"),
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
    ("traffic", "uniform"),
    ("packet_size", "1"),
    ("injection_rate", "0.1"),
    ("injection_rate_uses_flits", "0"),
    ("injection_process", "bernoulli"),
    ("burst_alpha", "0.5"),
    ("burst_beta", "0.5"),
    ("burst_r1", "-1"),
    ("sim_type", "latency"),
    ("warmup_periods", "3"),
    ("sample_period", "1000"),
    ("max_samples", "10"),
    ("seed", "0"),
];

/// Keys that must keep their default, which follows them, and the feature that they turn on.
pub const UNMODELLED: &[(&str, &str, &str)] = &[
    ("classes", "1", "traffic classes"),
    ("subnets", "1", "parallel subnetworks"),
    ("use_read_write", "0", "requests and replies"),
    ("router", "iq", "event and chaos routers"),
    ("link_failures", "0", "failed links"),
    ("buffer_policy", "private", "shared buffers"),
    ("noq", "0", "next-hop output queues"),
    ("priority", "none", "packet priorities"),
    ("vc_busy_when_full", "0", "other rules for VC allocation"),
    ("vc_prioritize_empty", "0", "other rules for VC allocation"),
    ("vc_shuffle_requests", "0", "other rules for VC allocation"),
    ("include_queuing", "1", "latencies without the source's queue (see network_latency_ns)"),
    ("sim_count", "1", "repeated runs"),
];

/// Keys that change nothing in BookSim unless a feature that is refused is on.
const DORMANT: &str = "c x y xr yr network_file channel_file in_ports out_ports output_delay vct \
    fail_seed perm_seed class_priority vc_priority_donation packet_size_rate \
    private_bufs private_buf_size private_buf_start_vc private_buf_end_vc max_held_slots \
    feedback_aging_scale feedback_offset batch_size batch_count max_outstanding_requests \
    write_fraction read_request_size write_request_size read_reply_size write_reply_size \
    read_request_subnet write_request_subnet read_reply_subnet write_reply_subnet \
    read_request_begin_vc write_request_begin_vc read_reply_begin_vc write_reply_begin_vc \
    read_request_end_vc write_request_end_vc read_reply_end_vc write_reply_end_vc";

/// Keys that steer only what BookSim reports, its power estimate included, or when it stops.
const REPORTING: &str = "latency_thres warmup_thres acc_warmup_thres stopping_thres \
    acc_stopping_thres measure_stats pair_stats print_activity print_csv_results viewer_trace \
    deadlock_warn_timeout watch_file watch_flits watch_packets watch_transactions watch_out \
    stats_out injected_flits_out received_flits_out stored_flits_out sent_flits_out \
    ejected_flits_out outstanding_credits_out used_credits_out free_credits_out max_credits_out \
    active_packets_out sent_packets_out sim_power power_output_file tech_file channel_width \
    channel_sweep";

/// Every key.
pub fn all() -> impl Iterator<Item = &'static str> {
    let listed = READ.iter().map(|key| key.0).chain(UNMODELLED.iter().map(|key| key.0));
    listed.chain(DORMANT.split(' ')).chain(reporting())
}

/// The keys that are accepted and ignored, with a warning.
pub fn reporting() -> impl Iterator<Item = &'static str> {
    REPORTING.split(' ')
}

/// The default of a key that is read or unmodelled.
pub fn default(name: &str) -> &'static str {
    let mut defaults = READ.iter().copied().chain(UNMODELLED.iter().map(|key| (key.0, key.1)));
    defaults.find(|key| key.0 == name).expect("a key that is read has a default").1
}
