//! How much memory a run needs, and how much there is.

use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::ZeroLoad;
use crate::endpoint::Endpoint;
use crate::network::Network;
use crate::settings::ConfigError;
use crate::site::rack::{RackDesign, USUAL_PORTS};
use crate::switch::SwitchDesign;

/// The interpreter with the engine loaded.
pub(crate) const PROCESS_BYTES: u64 = 23_000_000;
/// A site's wheel, inboxes and bookkeeping.
const SITE_BYTES: f64 = 2000.0;
/// A port's wire and its queue of returning credits, or its state in a rack without its lanes.
const PORT_BYTES: f64 = 100.0;
const LANE_BYTES: f64 = 48.0;
/// What is measured of a port, during the run and in the summary.
const MEASURED_BYTES: f64 = 290.0;
/// The small heap blocks that an endpoint owns.
const ENDPOINT_HEAP_BYTES: f64 = 500.0;
/// For a train and for a header, in a rack and elsewhere. What is on its way is in an inbox and then
/// in a slab or a calendar.
const IN_FLIGHT_BYTES: [[f64; 2]; 2] = [[140.0, 240.0], [80.0, 130.0]];
/// Those keep the size of their busiest moment: so many standard deviations above their mean, as each
/// site has many, and they grow in steps.
const DEVIATIONS: f64 = 12.0;
/// The copy of a packet that is kept until it is acknowledged, and its entry in a ledger.
const COPY_BYTES: f64 = 600.0;
/// Where no path has more switches, most are of the longest kind. In a large grid they are half as long.
const FEW_SWITCHES: f64 = 5.0;
/// A run that needs less is not worth asking the system about.
const SURELY_AVAILABLE: u64 = 1 << 27;

/// A rough figure for a run below saturation, in which endpoints offer `load` and no path is
/// longer than the `farthest`.
pub(crate) fn estimate(
    network: &Network,
    (design, racks): (&dyn SwitchDesign, Option<&dyn RackDesign>),
    load: f64,
    farthest: &ZeroLoad,
) -> u64 {
    let (topology, units) = (&network.topology, &network.units);
    let mean_share = (0.5 + 0.5 * FEW_SWITCHES / f64::from(farthest.switches)).min(1.0);
    let latency = farthest.ticks.0 as f64 * mean_share;
    let packets = load * latency / units.cycle.0 as f64 / f64::from(units.packet_flits);
    let answers = f64::from(u8::from(network.acks));
    let trains = f64::from(units.packet_flits / network.longest_train()) + answers;
    let [train, header] = IN_FLIGHT_BYTES[usize::from(racks.is_none())];
    let (radix, endpoints) = (f64::from(topology.radix()), f64::from(topology.endpoints()));
    let site_ports = if racks.is_some() { radix.max(USUAL_PORTS as f64) } else { radix };
    let sites = (radix * f64::from(topology.switches()) / site_ports).max(1.0);
    let peak = packets + DEVIATIONS * (packets * sites / endpoints).sqrt();
    let copies = if network.retransmission.is_on { packets * COPY_BYTES } else { 0.0 };
    let in_flight = peak * (trains * train + (1.0 + answers) * header) + copies;
    let endpoint = size_of::<Endpoint>() as f64 + ENDPOINT_HEAP_BYTES + in_flight;
    let inside = match racks {
        Some(racks) => radix * LANE_BYTES * racks.vcs().next_power_of_two() as f64,
        None => design.state_bytes() as f64 + SITE_BYTES,
    };
    let switch = inside + (PORT_BYTES + MEASURED_BYTES) * radix;
    PROCESS_BYTES + (endpoint * endpoints + switch * f64::from(topology.switches())) as u64
}

/// Refuses a run that needs more than the machine, or the container, has.
pub(crate) fn check(needed: u64) -> Result<(), ConfigError> {
    if needed < SURELY_AVAILABLE {
        return Ok(());
    }
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let present =
        system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory);
    if needed <= present {
        return Ok(());
    }
    let [needed, present] = [needed, present].map(|bytes| bytes as f64 / 1e9);
    Err(ConfigError::new(
        "network.topology",
        format!(
            "this network needs about {needed:.1} GB of memory, and the machine has {present:.1} GB"
        ),
        "use fewer endpoints, shorter links or `train` switching, or a larger machine",
    ))
}
