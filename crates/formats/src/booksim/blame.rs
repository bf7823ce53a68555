//! From a fault in the converted config back to the BookSim key that caused it.

use flitwise::ConfigError;

use super::Settings;

/// Our keys and their origins. The first that matches counts.
const ORIGINS: &[(&str, &[&str])] = &[
    ("network.vcs", &["num_vcs"]),
    ("network.reply_vcs", &["read_reply_begin_vc", "read_reply_end_vc"]),
    ("network.routing", &["routing_function"]),
    ("network.max_packet", &["packet_size"]),
    ("network.switch.input_buffer", &["vc_buf_size", "buf_size"]),
    ("network.switch.output_buffer", &["output_buffer_size"]),
    ("network.switch.speedup", &["internal_speedup"]),
    ("network.switch.input_speedup", &["input_speedup"]),
    ("network.switch.output_speedup", &["output_speedup"]),
    ("network.switch.routing_cycles", &["routing_delay"]),
    ("network.switch.vc_allocation_cycles", &["vc_alloc_delay"]),
    ("network.switch.switch_allocation_cycles", &["sw_alloc_delay"]),
    ("network.switch.crossbar_cycles", &["st_final_delay", "st_prepare_delay"]),
    ("network.switch.vc_allocator", &["vc_allocator"]),
    ("network.switch.switch_allocator", &["sw_allocator"]),
    ("network.topology.path", &["network_file"]),
    ("network.topology", &["k", "n"]),
    ("jobs.*.arrivals", &["injection_process", "burst_alpha", "burst_beta"]),
    ("jobs.*.pattern", &["traffic"]),
    ("jobs.*.messages", &["batch_size"]),
    ("jobs.*.message", &["packet_size", "packet_size_rate"]),
    ("jobs.*.rounds", &["batch_count"]),
    ("run.warmup", &["warmup_periods", "sample_period"]),
    ("run.sampling", &["sample_period", "max_samples"]),
];

impl Settings {
    /// Puts the BookSim keys before the key of an error.
    pub fn blame(&self, error: ConfigError) -> ConfigError {
        let key = error.key.trim_start_matches('.');
        let in_job = key.strip_prefix("jobs.").and_then(|rest| rest.split_once('.'));
        let general = in_job.map_or(key.into(), |(_, rest)| format!("jobs.*.{rest}"));
        let origins = ORIGINS.iter().find(|(ours, _)| general.starts_with(ours));
        match origins {
            Some((_, names)) if error.file.is_none() => {
                let places: Vec<_> = names.iter().map(|name| self.place(name)).collect();
                ConfigError { key: format!("{} (as {key})", places.join(", ")), ..error }
            }
            _ => error,
        }
    }
}
