//! Racks: runs of plain switches that are simulated as one site.
//!
//! A lone switch has a flit or two to move in a cycle, and spends its time on finding them and on
//! branches that the processor cannot predict. A rack keeps each kind of state of all its switches
//! in one array, and runs each stage as one loop over a list of what is due in any of them. A flit
//! is only a count, and a packet's header stays where it is until it leaves the rack.
//!
//! That needs one clock, and nothing that acts on a packet inside a switch. Results are those of
//! the same switches in sites of their own, which reference mode checks.

mod backplane;
mod delays;
mod lanes;
mod layout;
mod nics;
mod packets;
mod turn;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use backplane::{Backplane, Burst, Refund, Wire, Wiring};
pub(crate) use delays::Delays;
use flitwise_engine::{Post, Ticks, Violation};
pub(crate) use lanes::{Lane, VcBits};
pub(crate) use layout::{Racks, USUAL_PORTS};
use nics::Nics;
pub(crate) use packets::{Line, Packets, Ticket};
use turn::NO_SWITCH;
pub(crate) use turn::Turn;

use super::{AnySite, Local, Site, Traffic};
use crate::endpoint::{Endpoint, survey_sources};
use crate::ids::Port;
use crate::network::{Network, Pace};
use crate::survey::{Survey, Wait};

/// A switch model's form for racks. Only the models of this crate have one.
pub struct Racked(pub(crate) Box<dyn RackDesign>);

/// What all racks of a network have in common.
pub(crate) trait RackDesign: Send + Sync {
    /// The most VCs on any link.
    fn vcs(&self) -> usize;
    fn delays(&self) -> Delays;
    /// Builds the switches of a frame.
    fn build(&self, frame: Frame, wiring: Wiring) -> Site;
}

/// The switches of a rack. They get flits and credits in the cycle in which those arrive.
pub(crate) trait Switches: Send + 'static {
    /// The network's pace, with as much of it constant as can be.
    fn pace(network: &Network) -> Pace;
    fn accept(&mut self, refunds: &[Refund], bursts: &[Burst], now: Ticks, packets: &mut Packets);
    /// Runs the stages that are due. Returns whether there were any.
    fn run(&mut self, turn: &mut Turn) -> bool;
    /// The first of some `times` at which a stage is due, or else their end.
    fn next_due(&self, times: Range<Ticks>) -> Ticks;
    /// Reports what waits in each switch, with its ports.
    fn survey(
        &self,
        backplane: &mut Backplane,
        survey: &mut Survey,
        report: impl FnMut(Range<usize>, &mut Survey),
    );
    fn wire(&self, port: usize) -> &Wire;
    fn waits(&self, ports: Range<usize>) -> Vec<Wait>;
    fn is_drained(&self, ports: Range<usize>) -> bool;
}

/// A rack without its switches.
pub(crate) struct Frame {
    pub(crate) network: Arc<Network>,
    pub(crate) backplane: Backplane,
    nics: Nics,
}

struct Rack<S> {
    frame: Frame,
    switches: S,
}

impl Frame {
    pub(crate) fn mount<S: Switches>(mut self, switches: S) -> Site {
        self.nics.wake_all(Ticks::ZERO);
        Site(Box::new(Rack { frame: self, switches }))
    }
}

impl<S: Switches> Rack<S> {
    fn run(&mut self, window: Range<Ticks>, post: &mut Post<Traffic>, local: &mut Local) -> Ticks {
        let Self { frame: Frame { network, backplane, nics }, switches } = self;
        let Local { tally, candidates, .. } = local;
        let network = &**network;
        backplane.collect(post.inbox(), window.start);
        let mut turn = Turn {
            now: window.start,
            network,
            backplane,
            flit_hops: 0,
            candidates,
            routing: NO_SWITCH,
        };
        let next = Violation::catch(|| {
            while turn.now < window.end {
                let now = turn.now;
                let is_busy = turn.backplane.deliver(switches, now)
                    | switches.run(&mut turn)
                    | nics.run::<S>(turn.backplane, now, network, tally);
                turn.backplane.dispatch(post, now);
                turn.now += Ticks(1);
                // Looking ahead costs as much as a few empty cycles.
                if !is_busy {
                    let next = nics.next_due(turn.now..switches.next_due(turn.now..Ticks::NEVER));
                    turn.now = turn.backplane.next_due(turn.now..next);
                }
            }
            turn.now
        });
        tally.flit_hops += turn.flit_hops;
        next.unwrap_or_else(|Violation(what)| {
            let Range { start, end } = turn.backplane.switches;
            let place = match turn.routing {
                NO_SWITCH => format!("switches {start} to {}", end - 1),
                switch => format!("switch {switch}"),
            };
            Violation(format!("{place} at {} ns: {what}", network.units.ns(turn.now))).raise()
        })
    }

    /// With its number and its ports.
    fn each_switch(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        let backplane = &self.frame.backplane;
        backplane.switches.clone().zip((0..).map(|nth| backplane.ports_of(nth)))
    }
}

impl<S: Switches> AnySite for Rack<S> {
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks {
        self.run(window, post, local)
    }

    fn switches(&self) -> usize {
        self.frame.backplane.switches.len()
    }

    fn endpoints(&self) -> &[Endpoint] {
        &self.frame.nics.endpoints
    }

    fn endpoints_mut(&mut self) -> &mut [Endpoint] {
        &mut self.frame.nics.endpoints
    }

    fn wake_endpoints(&mut self, now: Ticks) {
        self.frame.nics.wake_all(now);
    }

    fn flits_sent(&self, report: &mut dyn FnMut(u32, Port, u64)) {
        for (switch, ports) in self.each_switch() {
            for (port, at) in (0..).map(Port).zip(ports) {
                report(switch, port, self.switches.wire(at).flits_sent);
            }
        }
    }

    fn survey(&mut self, survey: &mut Survey, report: &mut dyn FnMut(u32, &Survey)) {
        let Frame { backplane, nics, .. } = &mut self.frame;
        let (mut switch, vc_bits) = (backplane.switches.start, backplane.vc_bits);
        survey.clear();
        self.switches.survey(backplane, survey, |ports, survey| {
            let own = nics.on(ports, vc_bits);
            survey_sources(&mut nics.endpoints[own], survey);
            report(switch, survey);
            survey.clear();
            switch += 1;
        });
    }

    fn waits(&self) -> Vec<Vec<Wait>> {
        self.each_switch().map(|(_, ports)| self.switches.waits(ports)).collect()
    }

    fn undrained(&self) -> Option<u32> {
        let Frame { backplane, nics, .. } = &self.frame;
        let is_drained = |ports: Range<usize>| {
            let endpoints = &nics.endpoints[nics.on(ports.clone(), backplane.vc_bits)];
            endpoints.iter().all(Endpoint::is_drained) && self.switches.is_drained(ports)
        };
        let first = self.each_switch().find_map(|(switch, it)| (!is_drained(it)).then_some(switch));
        // A header that no queue holds belongs to no switch.
        first.or((!backplane.packets.is_empty()).then_some(backplane.switches.start))
    }
}
