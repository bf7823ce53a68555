//! The router's outputs, and what a routing may sense of them.

use flitwise_engine::{Mask, Stages, Ticks, Wheel};

use super::design::Design;
use crate::buffer::Credits;
use crate::ids::{LinkClass, Port, Vc, VcSet};
use crate::link::Passage;
use crate::network::{Network, Pace};
use crate::routing::{Route, Sensor};
use crate::site::Cycle;
use crate::switch::gauge::Gauge;
use crate::vc::Selection;

pub(super) const UNCLAIMED: u32 = u32::MAX;

#[repr(C)]
pub(super) struct Output {
    /// From when both the crossbar and the FIFO take another packet.
    pub(super) opens_at: Ticks,
    pub(super) link_free_at: Ticks,
    /// How far ahead the FIFO lets the link be booked.
    horizon: Ticks,
    /// The best rank among the requests of this iteration.
    pub(super) claim: u32,
    pub(super) pointer: u16,
    pub(super) class: LinkClass,
    pub(super) credits: Credits,
    /// The inputs that sleep until it gets a credit.
    sleepers: Mask,
}

impl Output {
    pub(super) fn new(design: &Design, network: &Network, class: LinkClass) -> Self {
        let link = network.class(class);
        let (beyond, fifo) = design.output(link.kind);
        Self {
            opens_at: Ticks::ZERO,
            link_free_at: Ticks::ZERO,
            horizon: fifo.map_or(Ticks::NEVER, |flits| link.clock.period() * (flits - 1).into()),
            claim: UNCLAIMED,
            pointer: 0,
            class,
            credits: Credits::new(&beyond),
            sleepers: Mask::default(),
        }
    }

    #[inline(always)]
    pub(super) fn has_room(&mut self, vcs: VcSet, flits: u16, now: Ticks) -> bool {
        for vc in vcs.iter() {
            if self.credits.room_for(vc, flits.into(), now) >= flits.into() {
                return true;
            }
        }
        false
    }

    #[inline(always)]
    fn with_room(&mut self, vcs: VcSet, flits: u16, now: Ticks) -> VcSet {
        self.credits.settle(now);
        vcs.filter(|vc| self.credits.room(vc) >= flits.into())
    }

    /// When an input that lacks credits should try again, if that is known yet.
    #[inline(always)]
    pub(super) fn await_credit(&mut self, input: usize) -> Ticks {
        let time = self.credits.await_credit();
        if time == Ticks::NEVER {
            self.sleepers.insert(input);
        }
        time
    }

    #[inline(never)]
    pub(super) fn wake_sleepers(&mut self, stages: Stages, time: Ticks, wheel: &mut Wheel) {
        self.sleepers.iter_from(0).for_each(|input| wheel.wake(stages, input, time));
        self.sleepers.clear();
    }

    /// Takes the credits of a packet on one of its route's VCs, of which some has room.
    #[inline(always)]
    pub(super) fn take_vc(
        &mut self,
        route: Route,
        flits: u16,
        selection: Selection,
        cycle: &Cycle,
    ) -> Vc {
        let has_choice = route.vcs != route.vcs.lowest();
        let vcs = if has_choice { self.with_room(route.vcs, flits, cycle.now) } else { route.vcs };
        let lot = || cycle.lot(route.port);
        let vc =
            selection.pick(vcs, lot, |vc| self.credits.outstanding_on(vc)).expect("a VC has room");
        self.credits.spend(vc, flits);
        vc
    }

    /// Books the link for a packet that holds the crossbar `until`, and will have `crossed` at the
    /// given times. Returns when it reaches the far end.
    #[inline(always)]
    pub(super) fn transmit(
        &mut self,
        crossed: Passage,
        until: Ticks,
        network: &Network,
        pace: Pace,
    ) -> Passage {
        let link = pace.link(network, self.class);
        let departure = link.book(crossed, &mut self.link_free_at);
        self.opens_at = until.max(pace.core.ceil(self.link_free_at.saturating_sub(self.horizon)));
        departure.delayed(link.latency)
    }
}

pub(super) struct Outputs<'a> {
    pub(super) outputs: &'a mut [Output],
    pub(super) gauge: &'a mut Option<Box<Gauge>>,
    pub(super) input_vc: Vc,
    pub(super) now: Ticks,
}

impl Sensor for Outputs<'_> {
    fn queue(&mut self, port: Port, vcs: VcSet) -> u32 {
        self.gauge.as_mut().map_or(0, |gauge| gauge.read(port, vcs, self.now))
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        self.outputs[port.index()].with_room(vcs, flits, self.now)
    }

    fn input_vc(&self) -> Option<Vc> {
        Some(self.input_vc)
    }
}
