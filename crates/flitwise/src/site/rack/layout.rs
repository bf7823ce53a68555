//! Which switches share a rack.

use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::{Link, Seed, Ticks, runs};

use super::backplane::{Backplane, Far};
use super::nics::Nics;
use super::{Frame, RackDesign, VcBits};
use crate::endpoint::Endpoint;
use crate::ids::Port;
use crate::job::Job;
use crate::link::Switching;
use crate::network::Network;
use crate::site::Site;
use crate::site::switch::SwitchDesign;
use crate::site::vetting::check_wiring;
use crate::topology::Peer;

/// The lanes of a rack are numbered in 16 bits, with one to spare.
const MOST_LANES: usize = 1 << 15;
/// Enough for long loops, and few enough to stay in the cache.
pub(crate) const USUAL_PORTS: usize = 1024;
/// A rack keeps lists for each cycle up to its horizon.
const LONGEST_HORIZON: Ticks = Ticks(1 << 13);

pub(crate) struct Racks<'a> {
    network: &'a Arc<Network>,
    design: &'a dyn RackDesign,
    /// The switches of each.
    runs: Vec<Range<u32>>,
}

impl<'a> Racks<'a> {
    /// Whether a network has one clock, and nothing that acts on packets inside its switches.
    pub(crate) fn suit(network: &Network, design: &dyn RackDesign) -> bool {
        let has_hooks = |switch| network.protocols.iter().any(|it| it.in_switch(switch).is_some());
        (network.pace == network.pace.on_unit_clock()
            && design.delays().horizon(network) < LONGEST_HORIZON)
            && network.pace.switching != Switching::WinnerTakeAll
            && (network.errors.is_none() && network.marks_above.is_none())
            && (network.reply_queue.is_none() && network.signal_latency().is_none())
            && (network.router.routing.notes() == 0 && !network.has_fabric_acks)
            && !(0..network.topology.switches()).any(has_hooks)
    }

    pub(crate) fn new(
        network: &'a Arc<Network>,
        links: &[Link],
        threads: usize,
        design: &'a dyn RackDesign,
    ) -> Self {
        let (switches, radix) = (network.topology.switches(), network.topology.radix() as usize);
        let sizes =
            [USUAL_PORTS.div_ceil(radix), MOST_LANES / VcBits::for_vcs(design.vcs()).lanes(radix)];
        Self { network, design, runs: runs(switches as usize, links, threads, sizes) }
    }

    pub(crate) fn count(&self) -> usize {
        self.runs.len()
    }

    fn rack_of(&self, switch: u32) -> u32 {
        self.runs.partition_point(|run| run.end <= switch) as u32
    }

    /// Of the links between switches, those between racks.
    pub(crate) fn between(&self, mut links: Vec<Link>) -> Vec<Link> {
        links.retain_mut(|link| {
            link.ends = link.ends.map(|switch| self.rack_of(switch));
            link.ends[0] != link.ends[1]
        });
        links
    }

    /// `seed` is that of all switches.
    pub(crate) fn build(
        &self,
        rack: u32,
        seed: Seed,
        switch_design: &dyn SwitchDesign,
        jobs: &[Box<dyn Job>],
    ) -> Site {
        let (network, design, switches) = (self.network, self.design, &self.runs[rack as usize]);
        let (radix, mut endpoints) = (network.topology.radix(), Vec::new());
        let mut ends = Vec::with_capacity(switches.len() * radix as usize);
        for switch in switches.clone() {
            for (port, peer) in (0..).map(Port).zip(network.topology.peers(switch)) {
                check_wiring(switch, port, network);
                let far = match peer {
                    Peer::Unwired => {
                        ends.push(None);
                        continue;
                    }
                    Peer::Endpoint(id) => {
                        endpoints.push((id, (port, network.class_at(switch, port)), ends.len()));
                        Far::Nic(endpoints.len() as u16 - 1)
                    }
                    Peer::Switch { switch, port, .. } => {
                        let other = self.rack_of(switch);
                        let port =
                            (switch - self.runs[other as usize].start) * radix + u32::from(port.0);
                        if other == rack {
                            Far::Inside(port as u16)
                        } else {
                            Far::Outside(other, port as u16)
                        }
                    }
                };
                ends.push(Some((far, network.class_at(switch, port))));
            }
        }
        let (delays, place) = (design.delays(), (switches.clone(), seed));
        let (backplane, wiring) =
            Backplane::new(place, &ends, &delays, (VcBits::for_vcs(design.vcs()), network));
        let nic = |(id, link, port)| {
            (Endpoint::new(id, link, None, network, switch_design.entrance(), jobs), port)
        };
        let nics = Nics::new(endpoints.into_iter().map(nic), &backplane, delays.at_nics(network));
        design.build(Frame { network: network.clone(), backplane, nics }, wiring)
    }
}
