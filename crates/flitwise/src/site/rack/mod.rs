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
mod layout;
mod nics;
mod packets;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use backplane::{Backplane, Burst, Lane, Refund};
use flitwise_engine::{Post, Ticks, Violation};
pub(crate) use layout::Racks;
use nics::Nics;
pub(crate) use packets::{Line, Packets, Ticket};

use super::vetting::vet;
use super::{AnySite, Local, Site, Traffic};
use crate::endpoint::Endpoint;
use crate::ids::Port;
use crate::network::{Network, Pace};
use crate::routing::{Candidate, Query, Route, Sensor};
use crate::switch::{Survey, Wait};

/// A switch model's form for racks. Only the models of this crate have one.
pub struct Racked(pub(crate) Box<dyn RackDesign>);

/// What all racks of a network have in common.
pub(crate) trait RackDesign: Send + Sync {
    /// The most VCs on any link.
    fn vcs(&self) -> usize;
    /// The longest from a cycle until the last flit that it sends, or a credit, is on its link.
    fn longest_delay(&self) -> Ticks;
    /// What a credit takes in the switch that gets it.
    fn credit_delay(&self) -> Ticks;
    /// Builds the switches of a frame.
    fn build(&self, frame: Frame) -> Site;
}

/// The switches of a rack. They get flits and credits in the cycle in which those arrive.
pub(crate) trait Switches: Send + 'static {
    /// The network's pace, with as much of it constant as can be.
    fn pace(network: &Network) -> Pace;
    fn credit(&mut self, refund: Refund, now: Ticks);
    fn accept(&mut self, burst: Burst, now: Ticks, packets: &mut Packets);
    /// Runs the stages that are due. Returns whether there were any.
    fn run(&mut self, turn: &mut Turn) -> bool;
    /// Reports what waits in each switch, given by its place in the rack.
    fn survey(
        &self,
        backplane: &mut Backplane,
        survey: &mut Survey,
        report: impl FnMut(usize, &mut Survey),
    );
    fn waits(&self, ports: Range<usize>) -> Vec<Wait>;
    fn is_drained(&self, ports: Range<usize>) -> bool;
}

/// A rack without its switches.
pub(crate) struct Frame {
    pub(crate) network: Arc<Network>,
    pub(crate) backplane: Backplane,
    nics: Nics,
}

/// One cycle of a rack, as its switches see it.
pub(crate) struct Turn<'a> {
    pub(crate) now: Ticks,
    pub(crate) network: &'a Network,
    pub(crate) backplane: &'a mut Backplane,
    candidates: &'a mut Vec<Candidate>,
    /// The switch whose routing is being asked, and is to blame if a self-check fails.
    routing: Option<u32>,
}

struct Rack<S> {
    frame: Frame,
    switches: S,
    /// From when nothing is left in any calendar.
    idle_from: Ticks,
}

impl Frame {
    pub(crate) fn mount<S: Switches>(mut self, switches: S) -> Site {
        self.nics.wake_all(Ticks::ZERO);
        Site(Box::new(Rack { frame: self, switches, idle_from: Ticks::ZERO }))
    }
}

impl Turn<'_> {
    /// Routes a packet in the `nth` switch, like [`Cycle::route`](super::Cycle::route).
    #[inline(always)]
    pub(crate) fn route(
        &mut self,
        (ticket, lots): (Ticket, Ticks),
        (nth, lane): (usize, usize),
        sensor: &mut dyn Sensor,
    ) -> Option<(Route, bool)> {
        let (backplane, network) = (&*self.backplane, self.network);
        let (switch, packet) = (backplane.switches.start + nth as u32, &backplane.packets[ticket]);
        self.routing = Some(switch);
        let mut query = Query {
            draw: Query::first_draw(lots, lane),
            era: network.failures.era(self.now),
            ..Query::new((switch, backplane.seeds[nth]), packet, &[], sensor)
        };
        let chosen = network.router.choose(&mut query, self.candidates);
        if let Some((route, _)) = chosen {
            vet(route, backplane.link_kind(nth, route.port), packet, network);
        }
        self.routing = None;
        chosen
    }
}

impl<S: Switches> Rack<S> {
    fn run(&mut self, window: Range<Ticks>, post: &mut Post<Traffic>, local: &mut Local) -> Ticks {
        let Self { frame: Frame { network, backplane, nics }, switches, idle_from } = self;
        let Local { tally, candidates, .. } = local;
        let (network, pace) = (&**network, S::pace(network));
        let memory = backplane.span().max(nics.span());
        if backplane.collect(post.inbox()) {
            *idle_from = window.start + memory;
        }
        let mut turn = Turn { now: window.start, network, backplane, candidates, routing: None };
        let next = Violation::catch(|| {
            loop {
                if turn.now >= *idle_from {
                    turn.now = turn.now.max(nics.next_far_wake());
                }
                let now = turn.now;
                if now >= window.end {
                    return now;
                }
                let is_busy = turn.backplane.deliver(switches, now)
                    | switches.run(&mut turn)
                    | nics.run(turn.backplane, now, (network, pace), tally);
                turn.backplane.dispatch(post, now);
                if is_busy {
                    *idle_from = now + memory;
                }
                turn.now += Ticks(1);
            }
        });
        tally.flit_hops += std::mem::take(&mut turn.backplane.flit_hops);
        next.unwrap_or_else(|Violation(what)| {
            let Range { start, end } = turn.backplane.switches;
            let all = || format!("switches {start} to {}", end - 1);
            let place = turn.routing.map_or_else(all, |switch| format!("switch {switch}"));
            Violation(format!("{place} at {} ns: {what}", network.units.ns(turn.now))).raise()
        })
    }

    fn each_switch(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        let backplane = &self.frame.backplane;
        (0..backplane.switches.len()).map(|nth| (nth, backplane.ports_of(nth)))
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
        let backplane = &self.frame.backplane;
        for (switch, (_, ports)) in backplane.switches.clone().zip(self.each_switch()) {
            (0..).zip(ports).for_each(|(port, at)| report(switch, Port(port), backplane.sent(at)));
        }
    }

    fn survey(&mut self, survey: &mut Survey, report: &mut dyn FnMut(u32, &Survey)) {
        let Frame { backplane, nics, .. } = &mut self.frame;
        let first = backplane.switches.start;
        survey.clear();
        self.switches.survey(backplane, survey, |nth, survey| {
            let own = nics.of_switch(nth);
            survey.add_sources(&mut nics.endpoints[own]);
            report(first + nth as u32, survey);
            survey.clear();
        });
    }

    fn waits(&self) -> Vec<Vec<Wait>> {
        self.each_switch().map(|(_, ports)| self.switches.waits(ports)).collect()
    }

    fn undrained(&self) -> Option<u32> {
        let Frame { backplane, nics, .. } = &self.frame;
        let (nth, _) = self.each_switch().find(|(nth, ports)| {
            !(self.switches.is_drained(ports.clone()) && backplane.packets.is_empty())
                || !nics.endpoints[nics.of_switch(*nth)].iter().all(Endpoint::is_drained)
        })?;
        Some(backplane.switches.start + nth as u32)
    }
}
