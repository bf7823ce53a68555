//! The input-queued router's pipeline and allocators.

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::{Settings, cycles, flits};

const MAX_DELAY: u32 = 100_000;
const ALLOCATORS: [&str; 7] = [
    "islip",
    "select",
    "pim",
    "wavefront",
    "rr_wavefront",
    "separable_input_first",
    "separable_output_first",
];
const PRIORITIES: [&str; 4] = ["none", "class", "age", "network_age"];
const SPECULATION_RULES: [&str; 4] =
    ["spec_check_elig", "spec_check_cred", "spec_mask_by_reqs", "spec_sw_allocator"];

/// The `network.switch` table, but for its input buffers and its sensor.
pub fn convert(settings: &Settings, warnings: &mut Vec<String>) -> Result<Value, ConfigError> {
    let speedup = settings.number("internal_speedup")?;
    let output_buffer = match settings.number("output_buffer_size")? {
        -1.0 => None,
        _ => Some(flits(settings.whole("output_buffer_size", 1..=u32::MAX)?.into())),
    };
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
    if speedup.fract() != 0.0 && delays.iter().any(|&delay| delay > 1) {
        warnings.push(format!(
            "with internal_speedup = {speedup}, delays above 1 are rounded to whole router cycles"
        ));
    }
    let mut warn_of = |key, written| {
        warnings.push(format!(
            "BookSim's router pays no heed to {key}, and so neither does this run: \
             write the allocator as {written}"
        ));
    };
    if settings.number("alloc_iters")? != 1.0 {
        warn_of("alloc_iters", "islip(2)");
    }
    let is_separable = |name| settings.text(name).starts_with("separable");
    if settings.text("arb_type") != "round_robin"
        && (is_separable("vc_allocator") || is_separable("sw_allocator"))
    {
        warn_of("arb_type", "separable_input_first(matrix)");
    }
    let [routing, vc_allocation, switch_allocation, crossbar] =
        router_steps(delays, speedup, speculative);
    let (vc_allocator, vc_arbiter) = allocator(settings, "vc_allocator")?;
    let (switch_allocator, arbiter) = allocator(settings, "sw_allocator")?;
    Ok(json!({
        "kind": "input_queued",
        "output_buffer": output_buffer,
        "speedup": speedup,
        "input_speedup": settings.whole("input_speedup", 1..=u32::MAX)?,
        "output_speedup": settings.whole("output_speedup", 1..=u32::MAX)?,
        "routing_cycles": routing,
        "vc_allocation_cycles": vc_allocation,
        "switch_allocation_cycles": switch_allocation,
        "crossbar_cycles": crossbar,
        "pipelined": delays.iter().all(|&delay| delay <= 1),
        "credit_delay": cycles(delay("credit_delay", 0)?.into()),
        "wait_for_tail_credit": settings.flag("wait_for_tail_credit")?,
        "speculative": speculative,
        "vc_busy_when_full": settings.flag("vc_busy_when_full")?,
        "vc_allocator": vc_allocator,
        "switch_allocator": switch_allocator,
        "vc_arbiter": (vc_arbiter != arbiter).then_some(vc_arbiter),
        "arbiter": arbiter,
    }))
}

/// The router cycles of each stage, for a packet that does not wait. A delay above 1 ends with the
/// first of them in a later cycle of the links.
fn router_steps(delays: [u32; 4], speedup: f64, speculative: bool) -> [u32; 4] {
    let steps = |start: u32, delay: u32| match delay {
        0 | 1 => delay,
        _ => {
            let last_cycle = (f64::from(start) / speedup).floor() + f64::from(delay - 1);
            ((last_cycle * speedup).round() as u32).saturating_sub(start).saturating_add(1)
        }
    };
    let routing = steps(0, delays[0]);
    let vcs = steps(routing, delays[1]);
    let start = if speculative { routing } else { routing.saturating_add(vcs) };
    let switch = steps(start, delays[2]);
    let end = start.saturating_add(if speculative { switch.max(vcs) } else { switch });
    [routing, vcs, switch, steps(end, delays[3])]
}

pub fn priority(settings: &Settings) -> Result<&str, ConfigError> {
    Ok(settings.call("priority", &PRIORITIES)?.0)
}

/// Whether the VC allocator gives out first the VCs that a routing prefers.
pub fn heeds_preference(settings: &Settings) -> Result<bool, ConfigError> {
    Ok(!["islip", "pim"].contains(&settings.call("vc_allocator", &ALLOCATORS)?.0))
}

/// An allocator, and the arbiter that decides in it.
fn allocator(settings: &Settings, name: &str) -> Result<(Value, Value), ConfigError> {
    let (kind, arguments) = settings.call(name, &ALLOCATORS)?;
    let by_priority = match priority(settings)? {
        "class" => json!("priority"),
        "age" => json!("age"),
        "network_age" => json!({ "kind": "age", "since": "injection" }),
        _ => json!("round_robin"),
    };
    if kind.ends_with("wavefront") {
        let allocator = json!({ "kind": "wavefront", "skip_diagonals": kind == "rr_wavefront" });
        return Ok((allocator, by_priority));
    }
    if kind.starts_with("separable") {
        let arbiter = match arguments[..] {
            [] => "round_robin",
            [arbiter @ ("round_robin" | "matrix")] => arbiter,
            _ => {
                let modelled =
                    ["round_robin", "matrix"].map(|arbiter| format!("{kind}({arbiter})"));
                return Err(settings.not_among(name, &modelled.each_ref().map(String::as_str)));
            }
        };
        let is_matrix = arbiter == "matrix" && by_priority == "round_robin";
        let allocator = json!({ "kind": kind, "iterations": 1 });
        return Ok((
            allocator,
            if is_matrix { json!("least_recently_served") } else { by_priority },
        ));
    }
    let iterations = match arguments[..] {
        [] => 1,
        _ => arguments.join(",").parse().map_err(|_| {
            let fix = format!("write it as {kind}(2)");
            settings.refuse(name, "has no whole number of iterations", fix)
        })?,
    };
    let arbiter = match kind {
        "select" => by_priority,
        "pim" => json!("random"),
        _ => json!("round_robin"),
    };
    Ok((json!({ "kind": "islip", "iterations": iterations }), arbiter))
}
