//! The input-queued router's pipeline and allocators.

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::{Settings, cycles};

const MAX_DELAY: u32 = 100_000;
const ALLOCATORS: [&str; 3] = ["islip", "separable_input_first", "separable_output_first"];
const SPECULATION_RULES: [&str; 4] =
    ["spec_check_elig", "spec_check_cred", "spec_mask_by_reqs", "spec_sw_allocator"];

/// The `network.switch` table, but for its buffers.
pub fn convert(settings: &Settings, warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    let speedup = settings.number("internal_speedup")?;
    let output_speedup = settings.whole("output_speedup", 1..=u32::MAX)?;
    // Without a speedup, no flit ever waits in an output's queue.
    if speedup > 1.0 || output_speedup > 1 || settings.number("output_buffer_size")? < 1.0 {
        settings.keep_default("output_buffer_size", "bounded output queues")?;
    }
    let speculative = settings.flag("speculative")?;
    if speculative {
        for name in SPECULATION_RULES {
            settings.keep_default(name, "other rules for speculation")?;
        }
    }

    let delay = |name, least| settings.whole(name, least..=MAX_DELAY);
    let crossbar_delay = delay("st_prepare_delay", 0)? + delay("st_final_delay", 0)?;
    let delays = [
        delay("routing_delay", 0)?,
        delay("vc_alloc_delay", 1)?,
        delay("sw_alloc_delay", 1)?,
        crossbar_delay,
    ];
    if delays.iter().any(|&delay| delay > 1) {
        warnings.push(
            "a router stage of several cycles is pipelined here, while in BookSim newcomers wait \
             for it to empty: expect lower latency under load"
                .into(),
        );
    }
    let steps = delays.map(|delay| router_steps(delay, speedup));
    if steps.iter().any(|steps| (steps - steps.round()).abs() > 1e-9) {
        warnings.push(format!(
            "with internal_speedup = {speedup}, delays above 1 are rounded to whole router cycles"
        ));
    }
    let [routing, vc_allocation, switch_allocation, crossbar] = steps.map(|s| s.round() as u32);
    Ok(json!({
        "kind": "input_queued",
        "speedup": speedup,
        "input_speedup": settings.whole("input_speedup", 1..=u32::MAX)?,
        "output_speedup": output_speedup,
        "routing_cycles": routing,
        "vc_allocation_cycles": vc_allocation,
        "switch_allocation_cycles": switch_allocation,
        "crossbar_cycles": crossbar,
        "credit_delay": cycles(delay("credit_delay", 0)?.into()),
        "wait_for_tail_credit": settings.flag("wait_for_tail_credit")?,
        "speculative": speculative,
        "vc_allocator": allocator(settings, "vc_allocator")?,
        "switch_allocator": allocator(settings, "sw_allocator")?,
    }))
}

/// A stage's last cycle is one step of the router; those before it follow the links' clock.
fn router_steps(delay: u32, speedup: f64) -> f64 {
    delay.checked_sub(1).map_or(0.0, |link_cycles| f64::from(link_cycles) * speedup + 1.0)
}

fn allocator(settings: &Settings, name: &str) -> Result<Value, ConfigError> {
    let (kind, arguments) = settings.call(name);
    let iterations = match (kind, &arguments[..]) {
        _ if !ALLOCATORS.contains(&kind) => return Err(settings.not_among(name, &ALLOCATORS)),
        ("islip", []) => settings.whole("alloc_iters", 1..=u32::MAX)?,
        ("islip", arguments) => arguments.join(",").parse().map_err(|_| {
            settings.refuse(name, "has no whole number of iterations", "write it as islip(2)")
        })?,
        // BookSim's separable allocators make one pass, whatever `alloc_iters` says.
        (_, []) => settings.keep_default("arb_type", "other arbiters").map(|()| 1)?,
        (_, ["round_robin"]) => 1,
        _ => return Err(settings.not_among(name, &[&format!("{kind}(round_robin)")])),
    };
    Ok(json!({ "kind": kind, "iterations": iterations }))
}
