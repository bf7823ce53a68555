//! The parts of a packet's latency.

use flitwise_engine::Ticks;
use serde::Serialize;

use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::stats::JobTally;
use crate::switch::SwitchDesign;

/// Arrivals that are tried in search of the best phase between a core's clock and a link's.
const PHASES: u64 = 1024;

/// Means in nanoseconds, which sum to the mean packet latency.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LatencySplit {
    /// From the creation of its message until its head leaves.
    pub source_wait: f64,
    /// The latencies of the links on its path.
    pub wire: f64,
    /// The least time that a flit needs to leave its source and to pass each switch.
    pub pipeline: f64,
    /// All waiting in the network: for links, credits, arbiters and clock edges.
    pub queueing: f64,
    /// From its head's arrival to its tail's, in an idle network.
    pub serialisation: f64,
}

/// What the paths of a network take when it is idle.
pub(crate) struct IdleTimes<'a> {
    network: &'a Network,
    /// Through a switch and onto each kind of link.
    crossings: Vec<Ticks>,
    /// Between the flits of a packet, where a switch is slower than any link.
    switch_period: Ticks,
}

impl<'a> IdleTimes<'a> {
    pub(crate) fn new(network: &'a Network, design: &dyn SwitchDesign) -> Self {
        let crossing = |link: &LinkSpec| {
            let phases = if link.clock == network.pace.core { 1 } else { PHASES };
            let times = (0..phases).map(|cycle| {
                let arrival = network.pace.core.period() * cycle;
                let mut flit = [Passage::paced(1, arrival, Ticks::ZERO)];
                design.cross_idle(network, &mut flit, link);
                flit[0].first - arrival - link.latency
            });
            times.fold(Ticks::NEVER, Ticks::min)
        };
        let core = network.pace.core;
        let mut flits = [Passage::paced(1, Ticks::ZERO, Ticks::ZERO); 2];
        if network.pace.switching.longest_train() == 1 {
            design.cross_idle(network, &mut flits, &LinkSpec { clock: core, ..network.links[0] });
        }
        let switch_period = flits[1].first - flits[0].first;
        Self { network, crossings: network.links.iter().map(crossing).collect(), switch_period }
    }

    /// None if no packet was measured.
    pub(crate) fn split(&self, job: &JobTally) -> Option<LatencySplit> {
        let (network, packets) = (self.network, job.counts.packets);
        let first = network.link(LinkKind::ENDPOINT);
        let (mut wire, mut pipeline, mut serialisation) = (0, 0, 0);
        let times = |time: Ticks, count: u64| u128::from(time.0) * u128::from(count);
        for (trail, path) in job.paths() {
            wire += times(first.latency, path.packets);
            pipeline += times(first.clock.period(), path.packets);
            let (mut fastest, mut slowest) =
                (first.clock.period(), first.clock.period().max(self.switch_period));
            for (kind, (link, &crossing)) in (0..).zip(network.links.iter().zip(&self.crossings)) {
                if let links @ 1.. = trail.links(LinkKind(kind), network.trail_layout) {
                    wire += times(link.latency, links * path.packets);
                    pipeline += times(crossing, links * path.packets);
                    fastest = fastest.min(link.clock.period());
                    slowest = slowest.max(link.clock.period());
                }
            }
            // A train starts late on a faster link, and is drawn out again by a slower one.
            let is_train = network.pace.switching.longest_train() > 1;
            let restart = if is_train { first.clock.period() - fastest } else { Ticks::ZERO };
            serialisation += times(slowest + restart, path.flits - path.packets);
        }
        let in_network = job.network_latency.sum();
        let beyond_head = in_network.saturating_sub(wire + pipeline);
        let serialisation = serialisation.min(beyond_head);
        let mean = |ticks: u128| network.units.ns_of_ticks(ticks as f64 / packets as f64);
        (packets > 0).then(|| LatencySplit {
            source_wait: mean(job.packet_latency.sum() - in_network),
            wire: mean(wire),
            pipeline: mean(pipeline),
            queueing: mean(beyond_head - serialisation),
            serialisation: mean(serialisation),
        })
    }
}
