//! The topology, its links, routing and VCs.

use flitwise::ConfigError;
use flitwise::ids::MAX_VCS;
use serde_json::{Value, json};

use super::{Settings, cycles, flits, router, traffic};

/// The VCs that minimal routing uses between a dragonfly's routers, however many there are.
const DRAGONFLY_VCS: u32 = 2;
const MAX_DIMENSIONS: u32 = 32;

/// The topologies that are modelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topology {
    Mesh,
    Torus,
    Dragonfly,
}

impl Topology {
    pub fn read(settings: &Settings) -> Result<Self, ConfigError> {
        match settings.text("topology") {
            "mesh" => Ok(Self::Mesh),
            "torus" => Ok(Self::Torus),
            "dragonflynew" => Ok(Self::Dragonfly),
            _ => Err(settings.not_among("topology", &["mesh", "torus", "dragonflynew"])),
        }
    }

    /// BookSim's names for the one routing that is modelled, and ours.
    fn routing(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Mesh | Self::Torus => (&["dim_order", "dor"], "dimension_order"),
            Self::Dragonfly => (&["min"], "minimal"),
        }
    }
}

/// The `network` table.
pub fn convert(
    settings: &Settings,
    topology: Topology,
    warnings: &mut Vec<String>,
) -> Result<Value, ConfigError> {
    let (names, routing) = topology.routing();
    if !names.contains(&settings.text("routing_function")) {
        return Err(settings.not_among("routing_function", names));
    }
    let fewest_vcs = if topology == Topology::Mesh { 1 } else { 2 };
    let vcs = settings.whole("num_vcs", fewest_vcs..=MAX_VCS)?;
    let vc_flits = vc_flits(settings, vcs)?;
    let per_link = |of_vcs: &dyn Fn(u32) -> Value| match topology {
        Topology::Dragonfly if vcs > DRAGONFLY_VCS => {
            json!({ "endpoint": of_vcs(vcs), "default": of_vcs(DRAGONFLY_VCS) })
        }
        _ => of_vcs(vcs),
    };
    let mut switch = router::convert(settings, warnings)?;
    switch["input_buffer"] = per_link(&|vcs| flits(u64::from(vcs) * vc_flits).into());
    let (shape, latency) = shape_and_latency(settings, topology)?;
    let holds_switch = settings.flag("hold_switch_for_packet")?;
    Ok(json!({
        "topology": shape,
        "routing": routing,
        "vc_policy": if topology == Topology::Dragonfly { "by_phase" } else { "fixed_order" },
        "vcs": per_link(&Value::from),
        "switching": if holds_switch { "winner_take_all" } else { "flit" },
        "flit": "16 B",
        "max_packet": flits(traffic::packet_flits(settings)?.into()),
        "links": { "latency": latency },
        "switch": switch,
        "endpoint": { "send_queues": "single" },
    }))
}

fn shape_and_latency(
    settings: &Settings,
    topology: Topology,
) -> Result<(Value, Value), ConfigError> {
    let k = settings.whole("k", 1..=u16::MAX.into())?;
    let n = settings.whole("n", 1..=MAX_DIMENSIONS)?;
    if topology == Topology::Dragonfly {
        if n != 1 {
            return Err(settings.refuse("n", "does not fit a dragonfly", "set n = 1"));
        }
        let shape = json!({
            "kind": "dragonfly",
            "endpoints_per_switch": k,
            "switches_per_group": 2 * k,
            "global_links_per_switch": k,
        });
        return Ok((
            shape,
            json!({ "endpoint": cycles(1), "local": cycles(10), "global": cycles(100) }),
        ));
    }
    // On a chip a torus is folded, which doubles the length of its links.
    let folded = topology == Topology::Torus && settings.flag("use_noc_latency")?;
    Ok((
        json!({ "kind": settings.text("topology"), "shape": vec![k; n as usize] }),
        json!({ "endpoint": cycles(1), "local": cycles(1 + u64::from(folded)) }),
    ))
}

/// `buf_size`, if it is set, is for a whole port and comes before `vc_buf_size`.
fn vc_flits(settings: &Settings, vcs: u32) -> Result<u64, ConfigError> {
    Ok(u64::from(if settings.number("buf_size")? > 0.0 {
        settings.whole("buf_size", vcs..=u32::MAX)? / vcs
    } else {
        settings.whole("vc_buf_size", 1..=u32::MAX)?
    }))
}
