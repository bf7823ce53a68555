//! How much memory a run needs, and how much there is.

use flitwise_engine::Ticks;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use crate::config::ConfigError;
use crate::endpoint::Endpoint;
use crate::link::Switching;
use crate::network::Network;
use crate::packet::Packet;
use crate::switch::SwitchDesign;
use crate::train::Train;

/// A site's wheel, inboxes and bookkeeping.
const SITE_BYTES: f64 = 2000.0;
/// A port's wire, queue of returning credits and measurements.
const PORT_BYTES: f64 = 350.0;
/// The small heap blocks that an endpoint owns.
const ENDPOINT_HEAP_BYTES: f64 = 900.0;
/// A train is in an inbox and then in a slab, and both keep the size of their busiest moment.
const COPIES_OF_A_TRAIN: f64 = 6.0;
/// A run that needs less is not worth asking the system about.
const SURELY_AVAILABLE: u64 = 1 << 27;

/// A rough figure for a run below saturation, in which endpoints offer `load` and each flit
/// spends `latency` in the network.
pub(crate) fn estimate(
    network: &Network,
    design: &dyn SwitchDesign,
    load: f64,
    latency: Ticks,
) -> u64 {
    let (topology, units) = (&network.topology, &network.units);
    let whole_packets = matches!(network.pace.switching, Switching::Packet | Switching::Train);
    let packets = load * latency.0 as f64 / units.cycle.0 as f64 / f64::from(units.packet_flits);
    let trains_per_packet =
        if whole_packets { 1 } else { units.packet_flits } + u32::from(network.acks);
    let packet_bytes = trains_per_packet as usize * size_of::<Train>()
        + (1 + usize::from(network.acks)) * size_of::<Packet>();
    let trains = packets * COPIES_OF_A_TRAIN * packet_bytes as f64;
    let endpoint = size_of::<Endpoint>() as f64 + ENDPOINT_HEAP_BYTES + trains;
    let switch =
        design.state_bytes() as f64 + SITE_BYTES + PORT_BYTES * f64::from(topology.radix());
    (endpoint * f64::from(topology.endpoints()) + switch * f64::from(topology.switches())) as u64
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
