//! An output grants its link to one request at a time: by class, then by VC, row and input in turn.

use flitwise_engine::Ticks;

use super::design::Design;
use super::{Path, Rosetta, news};
use crate::buffer::Credits;
use crate::ids::{LinkClass, LinkKind, MAX_CLASSES, Port, TrafficClass, VcSet};
use crate::network::Network;
use crate::qos::Scheduler;
use crate::site::Cycle;
use crate::switch::Switch;

#[repr(C)]
pub(super) struct Output {
    pub(super) link_free_at: Ticks,
    /// From when it may grant again.
    pub(super) opens_at: Ticks,
    /// The flits of all requests, and the VCs that they are for.
    pub(super) requested: u32,
    pub(super) class: LinkClass,
    pub(super) kind: LinkKind,
    pub(super) wanted: VcSet,
    /// By traffic class.
    next_vc: [u8; MAX_CLASSES],
    scheduler: Option<Box<Scheduler>>,
    pub(super) credits: Credits,
}

impl Output {
    pub(super) fn new(design: &Design, network: &Network, class: LinkClass) -> Self {
        let (link, units, classes) = (network.class(class), &network.units, network.traffic.all());
        let packet = link.clock.period() * units.packet_flits.into();
        Self {
            link_free_at: Ticks::ZERO,
            opens_at: Ticks::ZERO,
            requested: 0,
            class,
            kind: link.kind,
            wanted: VcSet::default(),
            next_vc: [0; MAX_CLASSES],
            scheduler: (!classes.is_empty()).then(|| Box::new(Scheduler::new(classes, packet))),
            credits: Credits::new(&design.ports[link.kind.index()].buffer),
        }
    }

    /// The flits that have asked for it and not left yet.
    #[inline(always)]
    pub(super) fn depth(&self, now: Ticks, network: &Network) -> u32 {
        let granted =
            network.class(self.class).clock.cycle_of(self.link_free_at.saturating_sub(now));
        self.requested + granted as u32
    }
}

impl Rosetta {
    fn vcs_of(&self, port: Port, class: TrafficClass) -> VcSet {
        let each = self.design.ports[self.outputs[port.index()].kind.index()].vcs_each;
        VcSet::range(u32::from(class.0) * each, u32::from(class.0 + 1) * each)
    }

    /// The flits of a class that have asked for an output.
    pub(super) fn backlog(&self, port: Port, class: TrafficClass) -> u32 {
        self.vcs_of(port, class).iter().map(|vc| self.requests[self.lane(port, vc)].flits).sum()
    }

    #[inline(always)]
    pub(super) fn run_output(&mut self, port: Port, cycle: &mut Cycle) {
        while !self.outputs[port.index()].wanted.is_empty() {
            let output = &mut self.outputs[port.index()];
            if output.opens_at > cycle.now {
                // Whoever closed it, or asked since, has booked that time.
                return;
            }
            output.credits.settle(cycle.now);
            match self.arbitrate(port, cycle) {
                Ok((class, path)) => self.grant(class, path, cycle),
                Err(later) => {
                    let credit = self.outputs[port.index()].credits.await_credit();
                    let retry = cycle.network.pace.core.ceil(later.min(credit));
                    return cycle.wake(self.output_stages, port.index(), retry);
                }
            }
        }
    }

    /// The request whose turn it is; or when a class that is at its maximum may go on.
    #[inline(always)]
    fn arbitrate(&self, port: Port, cycle: &mut Cycle) -> Result<(TrafficClass, Path), Ticks> {
        let (output, classes) = (&self.outputs[port.index()], cycle.network.traffic.all());
        let Some(scheduler) = &output.scheduler else {
            let class = TrafficClass::default();
            return self
                .nominee(port, class, output.wanted)
                .map(|it| (class, it))
                .ok_or(Ticks::NEVER);
        };
        let (mut nominees, mut ready) = ([None; MAX_CLASSES], 0);
        for class in (0..classes.len() as u8).map(TrafficClass) {
            let wanted = VcSet(output.wanted.0 & self.vcs_of(port, class).0);
            nominees[class.index()] = self.nominee(port, class, wanted);
            ready |= u8::from(nominees[class.index()].is_some()) << class.0;
        }
        let class = scheduler.pick(ready, classes, cycle.now).inspect_err(|&later| {
            if later < Ticks::NEVER {
                cycle.tally.expect_activity(later);
            }
        })?;
        Ok((class, nominees[class.index()].expect("a class that is ready has a nominee")))
    }

    /// Of the `wanted` VCs of a class, the next whose first request has room in the next switch.
    #[inline(always)]
    fn nominee(&self, port: Port, class: TrafficClass, wanted: VcSet) -> Option<Path> {
        let output = &self.outputs[port.index()];
        let design = &self.design.ports[output.kind.index()];
        wanted.iter_from(output.next_vc[class.index()].into()).find_map(|vc| {
            let (row, rank) = self.requests[self.lane(port, vc)].winner()?;
            let path =
                Path { input: Port(self.layout.input_at(row, rank) as u16), output: port, vc };
            let flits = self.store[self.store.front(self.virtual_outputs[&path])].flits;
            output.credits.fits_beside(vc, flits, &design.reserves, design.vcs_each).then_some(path)
        })
    }

    /// Sends the first packet of a virtual output queue on its way.
    #[inline(always)]
    fn grant(&mut self, class: TrafficClass, path: Path, cycle: &mut Cycle) {
        let (network, pace, Path { input, output: port, vc }) =
            (cycle.network, cycle.network.pace, path);
        let queue = self.virtual_outputs.get_mut(&path).expect("a request stands for a packet");
        let (slot, last_arrival) = self.store.take(queue, u32::MAX, cycle.now);
        let (flits, has_more) = (self.store[slot].flits, !queue.is_empty());
        if !has_more {
            self.virtual_outputs.remove(&path);
        }
        let (requests, output) =
            (&mut self.requests[self.lane(port, vc)], &mut self.outputs[port.index()]);
        requests.pass(self.layout.seats[input.index()], has_more);
        requests.flits -= u32::from(flits);
        output.requested -= u32::from(flits);
        output.wanted.set(vc, requests.flits > 0);
        output.next_vc[class.index()] = vc.0 + 1;
        output.credits.spend(vc, flits);

        let bus = &mut self.inputs[input.index()].bus_free_at;
        let crossed = self.design.crossing(pace.core, cycle.now.max(*bus), flits, last_arrival);
        *bus = crossed.last;
        let (link, mut held) = (network.class(output.class), Ticks::ZERO);
        if cycle.has_errors() {
            let header = self.store.header(slot);
            held = cycle.expose_on_link(header, port, crossed.first, &mut output.link_free_at);
        }
        let (departure, period) =
            (link.book(crossed, &mut output.link_free_at), link.clock.period());
        let lead = period * self.design.output_buffer.into() + self.design.first_word;
        output.opens_at = pace.core.floor(output.link_free_at.saturating_sub(lead));
        if output.opens_at > cycle.now && !output.wanted.is_empty() {
            cycle.wake(self.output_stages, port.index(), output.opens_at);
        }
        if let Some(scheduler) = &mut output.scheduler {
            scheduler.charge(class, network.traffic.all(), period * flits.into() + held, cycle.now);
        }
        cycle.tally.expect_activity(crossed.last);

        let news = (port.0 as u8, news::measure(output.depth(cycle.now, network), &network.units));
        cycle.return_credit_with_news((input, self.store[slot].vc), crossed, news, pace);
        if output.kind == LinkKind::ENDPOINT && network.has_fabric_acks {
            let packet = *self.store.packet(slot);
            self.acknowledge(&packet, Some(port), cycle);
        }
        let arrival = departure.delayed(link.latency);
        if let Some(credit) = cycle.send(&mut self.store, slot, (port, vc), arrival, pace) {
            self.credit(credit, cycle.now, network, cycle.wheel());
        }
    }
}
