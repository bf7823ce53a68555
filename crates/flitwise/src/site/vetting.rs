//! The self-checks of the wiring and of routes.

use flitwise_engine::Violation;

use crate::ids::{LinkKind, Port};
use crate::network::Network;
use crate::packet::Packet;
use crate::routing::Route;

pub(super) fn check_wiring(switch: u32, port: Port, network: &Network) {
    let is_mutual = network.topology.is_mutual(switch, port);
    assert!(is_mutual, "port {} of switch {switch} is wired one way", port.0);
}

/// Checks a route against the kind of link that is `wired` to its port, if any, and returns that.
#[inline(always)]
pub(super) fn vet(
    route: Route,
    wired: Option<LinkKind>,
    packet: &Packet,
    network: &Network,
) -> LinkKind {
    if packet.switches_passed == u16::MAX {
        check_circling(network, packet);
    }
    match network.declared_hops.get(route.steps()) {
        Some(&(kind, vcs))
            if wired == Some(kind)
                && !route.vcs.is_empty()
                && route.vcs.without(vcs).is_empty() =>
        {
            kind
        }
        declared => misrouted(network, packet, route, [wired, declared.map(|&(kind, _)| kind)]),
    }
}

/// A packet that never arrives would keep the drain going for ever. Only in a very long network could a
/// sound route, with its detours, be this long.
#[cold]
fn check_circling(network: &Network, packet: &Packet) {
    let &Packet { source, destination, switches_passed, .. } = packet;
    let longest = network.topology.switches().min(4 * network.topology.farthest_pair().hops);
    if longest < u32::from(switches_passed) / 4 {
        Violation(format!(
            "the routing `{}` sent the packet from {source} to {destination} through {switches_passed} switches, so it goes round in circles",
            network.router.kind
        ))
        .raise()
    }
}

#[cold]
fn misrouted(network: &Network, packet: &Packet, route: Route, kinds: [Option<LinkKind>; 2]) -> ! {
    let fault = match kinds.map(|kind| kind.map(|kind| network.link(kind).name)) {
        [None, _] => "which is unwired".into(),
        [_, None] => format!(
            "on the VCs of step {}, which its reference path does not declare",
            route.step().unwrap_or_default()
        ),
        [Some(wired), Some(declared)] if wired != declared => {
            format!("whose link is of kind `{wired}`, where its step declares `{declared}`")
        }
        _ => format!("on VCs {:#b}, which that link does not have", route.vcs.0),
    };
    let (routing, port) = (network.router.kind, route.port.0);
    let packet = format!("the packet from {} to {}", packet.source, packet.destination);
    Violation(format!("the routing `{routing}` sent {packet} to port {port}, {fault}")).raise()
}
