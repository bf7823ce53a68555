//! The throughput that a stash allows if it keeps each packet until its acknowledgement.

use flitwise_engine::Seed;
use serde::Serialize;

use super::ports_by_kind;
use super::zero_load::{latency, route};
use crate::ids::LinkKind;
use crate::network::Network;
use crate::switch::SwitchDesign;
use crate::topology::Peer;

/// The pairs of endpoints that stand for uniform traffic.
const PAIRS: u32 = 2048;

/// Little's law for uniform traffic in packets of the largest size: the load at which the copies
/// of one round trip fill the pool. The round trip is the one at that load.
#[derive(Clone, Debug, Serialize)]
pub struct StashLimit {
    /// As a fraction of an endpoint's link rate.
    pub load: f64,
    /// The whole packets that fit in the pool, for each endpoint of the switch that has the fewest.
    pub bytes_per_endpoint: f64,
    /// The mean time from a packet to its acknowledgement at that load.
    pub round_trip_ns: f64,
    /// The same in the idle network.
    pub idle_round_trip_ns: f64,
}

impl StashLimit {
    pub(crate) fn new(network: &Network, design: &dyn SwitchDesign) -> Self {
        let (units, trip) = (&network.units, RoundTrip::new(network, design));
        let packets = packets_per_endpoint(network, design);
        let packet_time = f64::from(units.packet_flits) * units.cycle.0 as f64;

        // The copies in flight rise with the load, so there is one load at which they just fit.
        let (mut fits, mut overflows) = (0.0, 1.0);
        for _ in 0..f64::MANTISSA_DIGITS {
            let load = f64::midpoint(fits, overflows);
            let rate = load / packet_time;
            if rate * trip.at(rate) <= packets { fits = load } else { overflows = load }
        }
        Self {
            load: fits,
            bytes_per_endpoint: packets * f64::from(units.packet_bytes()),
            round_trip_ns: units.ns_of_ticks(trip.at(fits / packet_time)),
            idle_round_trip_ns: units.ns_of_ticks(trip.idle),
        }
    }
}

fn packets_per_endpoint(network: &Network, design: &dyn SwitchDesign) -> f64 {
    let of_switch = |switch| {
        let kinds = network.topology.peers(switch).filter_map(Peer::kind);
        let places = design.stash_places(&*network.topology, switch, &network.units);
        let endpoints = kinds.filter(|&kind| kind == LinkKind::ENDPOINT).count();
        (endpoints > 0).then(|| places as f64 / endpoints as f64)
    };
    (0..network.topology.switches()).filter_map(of_switch).fold(f64::INFINITY, f64::min)
}

/// The mean way of a packet to its destination and of one flit back. Times are in ticks.
struct RoundTrip {
    idle: f64,
    packet_flits: f64,
    queues: Vec<Queues>,
}

/// The switch outputs on one kind of link, which are taken to be evenly loaded.
struct Queues {
    /// How many of them a packet passes. So does its acknowledgement.
    passed: f64,
    /// The endpoints' worth of traffic that each carries.
    sources: f64,
    flit_time: f64,
}

impl RoundTrip {
    fn new(network: &Network, design: &dyn SwitchDesign) -> Self {
        let (endpoints, flits) = (network.topology.endpoints(), network.units.packet_flits as u16);
        let path = |pair: u32| {
            let seed = Seed(0).child(pair.into());
            let source = seed.below(endpoints);
            route(network, source, (source + 1 + seed.child(0).below(endpoints - 1)) % endpoints)
        };
        let mut paths: Vec<_> = (0..PAIRS).map(path).collect();
        paths.sort();

        let (mut idle, mut passed) = (0.0, vec![0.0; network.links.len()]);
        for alike in paths.chunk_by(|a, b| a == b) {
            let (path, share) = (&alike[0], alike.len() as f64 / f64::from(PAIRS));
            let both_ways =
                latency(network, design, path, flits) + latency(network, design, path, 1);
            idle += share * both_ways.0 as f64;
            path[1..].iter().for_each(|&class| passed[network.class(class).kind.index()] += share);
        }
        let kinds = network.links.iter().zip(passed).zip(ports_by_kind(network));
        let queues =
            kinds.filter(|&(_, ports)| ports > 0.0).map(|((link, passed), ports)| Queues {
                passed,
                sources: passed * f64::from(endpoints) / ports,
                flit_time: link.clock.period().0 as f64,
            });
        Self { idle, packet_flits: flits.into(), queues: queues.collect() }
    }

    /// Its length if each endpoint sends `rate` packets in a tick; infinite if a link is full.
    fn at(&self, rate: f64) -> f64 {
        let waits = self.queues.iter().map(|queues| {
            let times = [self.packet_flits * queues.flit_time, queues.flit_time];
            2.0 * queues.passed * mean_wait(rate * queues.sources, &times)
        });
        self.idle + waits.sum::<f64>()
    }
}

/// The Pollaczek-Khinchine formula, for Poisson streams that each arrive at `rate` and have one of
/// the fixed service `times`. For one stream it is the wait of M/D/1.
fn mean_wait(rate: f64, times: &[f64]) -> f64 {
    let busy = rate * times.iter().sum::<f64>();
    let residual = rate * times.iter().map(|time| time * time).sum::<f64>() / 2.0;
    if busy < 1.0 { residual / (1.0 - busy) } else { f64::INFINITY }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_half_busy_queue_delays_by_half_a_service() {
        assert_eq!(mean_wait(1.0 / 16.0, &[8.0]), 4.0);
        assert_eq!(mean_wait(1.0 / 32.0, &[8.0, 8.0]), 4.0);
        assert_eq!(mean_wait(1.0 / 8.0, &[8.0, 1.0]), f64::INFINITY);
    }
}
