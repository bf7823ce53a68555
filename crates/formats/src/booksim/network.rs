//! The network as a whole, and its VCs.

use std::ops::Range;

use flitwise::ConfigError;
use flitwise::ids::MAX_VCS;
use serde_json::{Value, json};

use super::routing::Routing;
use super::topology::Topology;
use super::traffic::Traffic;
use super::{Settings, flits, router};

/// The `network` table.
pub fn convert(
    settings: &Settings,
    topology: Topology,
    traffic: &Traffic,
    warnings: &mut Vec<String>,
) -> Result<Value, ConfigError> {
    let all_vcs = settings.whole("num_vcs", 1..=MAX_VCS)?;
    let is_dragonfly = topology.name == "dragonflynew";
    // The dragonfly's routings take no notice of a packet's type.
    let [request_vcs, reply_vcs] = match traffic.has_replies && !is_dragonfly {
        true => vcs_by_type(settings, all_vcs, warnings)?,
        false => [all_vcs, 0],
    };
    let mut switch = router::convert(settings, warnings)?;
    let heeds_preference = router::heeds_preference(settings)?;
    let own_vcs = if reply_vcs > 0 { request_vcs.min(reply_vcs) } else { request_vcs };
    let routing = Routing::read(settings, topology.name, own_vcs, heeds_preference, warnings)?;

    // Between its routers, a dragonfly uses one VC for each phase, however many there are.
    let phases = if routing.is_adaptive { 3 } else { 2 };
    let (vcs, vc_flits) = (request_vcs + reply_vcs, vc_flits(settings, all_vcs)?);
    let per_link = |of_vcs: &dyn Fn(u32) -> Value| match is_dragonfly && vcs > phases {
        true => json!({ "endpoint": of_vcs(vcs), "default": of_vcs(phases) }),
        false => of_vcs(vcs),
    };
    switch["input_buffer"] = per_link(&|vcs| flits(u64::from(vcs) * vc_flits).into());
    if routing.is_adaptive {
        switch["sensor"] = json!({ "counts": "downstream", "per": "port" });
    }
    let holds_switch = settings.flag("hold_switch_for_packet")?;
    Ok(json!({
        "topology": topology.model,
        "routing": routing.model,
        "vc_policy": routing.vc_policy,
        "vcs": per_link(&Value::from),
        "reply_vcs": traffic.has_replies.then_some(reply_vcs),
        "switching": if holds_switch { "winner_take_all" } else { "flit" },
        "flit": "16 B",
        "max_packet": flits(traffic.longest_packet.into()),
        "links": topology.links,
        "switch": switch,
        "endpoint": { "send_queues": if traffic.jobs.len() > 1 { "per_job" } else { "single" } },
    }))
}

/// How many VCs requests have, and how many more replies have to themselves.
fn vcs_by_type(
    settings: &Settings,
    vcs: u32,
    warnings: &mut Vec<String>,
) -> Result<[u32; 2], ConfigError> {
    let of_type = |kind: &str, default: Range<u32>| -> Result<u64, ConfigError> {
        let bound = |side, default| {
            let name = format!("{kind}_{side}_vc");
            if settings.number(&name)? < 0.0 {
                Ok(default)
            } else {
                settings.whole(&name, 0..=vcs - 1)
            }
        };
        let (first, last) = (bound("begin", default.start)?, bound("end", default.end.max(1) - 1)?);
        if last < first {
            let fix = format!("make it at least {kind}_begin_vc, which is {first}");
            return Err(settings.refuse(&format!("{kind}_end_vc"), "leaves no VC", fix));
        }
        Ok((first..=last).fold(0, |set, vc| set | 1 << vc))
    };
    let requests = [of_type("read_request", 0..vcs / 2)?, of_type("write_request", 0..vcs / 2)?];
    let replies = [of_type("read_reply", vcs / 2..vcs)?, of_type("write_reply", vcs / 2..vcs)?];
    let [of_requests, of_replies] = [requests, replies].map(|[read, write]| read | write);
    let are_apart = of_requests & of_replies == 0;
    if requests[0] != requests[1] || replies[0] != replies[1] {
        warnings.push("reads and writes have different VCs in BookSim, and share them here".into());
    }
    if !are_apart && of_requests != of_replies {
        warnings
            .push("requests and replies share some VCs in BookSim, and all of them here".into());
    }
    let sets = if are_apart { [of_requests, of_replies] } else { [of_requests | of_replies, 0] };
    Ok(sets.map(u64::count_ones))
}

/// `buf_size`, if it is set, is for a whole port and comes before `vc_buf_size`.
fn vc_flits(settings: &Settings, vcs: u32) -> Result<u64, ConfigError> {
    Ok(u64::from(if settings.number("buf_size")? > 0.0 {
        settings.whole("buf_size", vcs..=u32::MAX)? / vcs
    } else {
        settings.whole("vc_buf_size", 1..=u32::MAX)?
    }))
}
