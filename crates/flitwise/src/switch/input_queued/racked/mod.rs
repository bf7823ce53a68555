//! The plain router as it runs in a [rack](crate::site::rack).
//!
//! All routers of a rack are one large router whose requests happen never to meet. An input VC that
//! holds flits is in exactly one place: on the agenda of its next stage, or asleep at its output.

mod agenda;
mod crossbar;
mod form;
mod routing;
mod state;
mod survey;
mod vc_allocation;

use std::ops::Range;

use agenda::Agenda;
use crossbar::CrossbarRequest;
use flitwise_engine::{List, Table, Ticks};
pub(super) use form::Form;
use routing::Load;
use state::{Gate, InputVc, Keys, NOBODY, OutputVc, Progress, Shape};
use vc_allocation::VcRequest;

use crate::arbiter::Merit;
use crate::network::{Network, Pace};
use crate::routing::Route;
use crate::site::Site;
use crate::site::rack::{
    Backplane, Burst, Frame, Lane, Packets, RackDesign, Refund, Switches, Turn, Wire, Wiring,
};
use crate::survey::{Survey, Wait};

/// `FLITS` says that every train is a single flit, and `M` whether the arbiters have keys.
struct Routers<const FLITS: bool, M> {
    form: Form,
    vc_allocation: Ticks,
    switch_allocation: Ticks,
    one_packet_per_vc: bool,
    shape: Shape,
    agenda: Agenda,
    inputs: Table<InputVc>,
    outputs: Table<OutputVc<M>>,
    gates: Table<Gate<M>>,
    keys: Keys,
    /// By port, if the routing is adaptive.
    loads: Box<[Load]>,
    /// These last for a cycle.
    provisional: Vec<(Lane, Route)>,
    vc_requests: List<VcRequest>,
    refused: List<Lane>,
    rivals: List<VcRequest>,
    offers: List<VcRequest>,
    crossbar_requests: List<CrossbarRequest<M>>,
    winners: List<Lane>,
    /// The gates whose sleepers a tail wakes.
    freed: List<u16>,
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    fn mount(form: &Form, frame: Frame, wiring: &Wiring) -> Site {
        let (design, backplane, network) = (&form.design, &frame.backplane, &frame.network);
        let speedup = design.input_speedup;
        let lanes =
            (0..backplane.vc_bits.lanes(wiring.len())).map(|lane| backplane.split(lane as Lane));
        let link = |port: usize| network.class(wiring[port].0.unwrap_or_default());
        let capacity = |port| design.buffers[link(port).kind.index()].reserved as u16;
        let adaptive_ports = if network.is_adaptive() { wiring.len() } else { 0 };
        let routers = Self {
            form: form.clone(),
            vc_allocation: design.vc_allocation,
            switch_allocation: design.switch_allocation,
            one_packet_per_vc: design.wait_for_tail_credit,
            shape: Shape { vc_bits: backplane.vc_bits, speedup },
            agenda: Agenda::new(form.delays().longest, design.routing),
            inputs: lanes
                .clone()
                .map(|(port, vc)| InputVc::new(port * speedup + vc.index() % speedup))
                .collect(),
            outputs: lanes.clone().map(|(port, _)| OutputVc::new(capacity(port))).collect(),
            gates: (0..wiring.len() * speedup)
                .map(|gate| Gate::new(wiring[gate / speedup].1))
                .collect(),
            keys: Keys(lanes.filter(|_| M::HAS_KEY).map(|_| [0; 2]).collect()),
            loads: (0..adaptive_ports).map(|port| Load::new(link(port), design)).collect(),
            provisional: Vec::new(),
            vc_requests: List::default(),
            refused: List::default(),
            rivals: List::default(),
            offers: List::default(),
            crossbar_requests: List::default(),
            winners: List::default(),
            freed: List::default(),
        };
        frame.mount(routers)
    }

    /// Runs a `stage` on the input VCs that are due with this `progress`. Returns whether any is.
    #[inline(always)]
    fn run_due(
        &mut self,
        progress: Progress,
        now: Ticks,
        stage: impl FnOnce(&mut Self, &mut [Lane]),
    ) -> bool {
        let Some(mut due) = self.agenda.take(progress, now) else { return false };
        stage(self, &mut due);
        self.agenda.recycle(progress, now, due);
        true
    }
}

impl<const FLITS: bool, M: Merit> Switches for Routers<FLITS, M> {
    #[inline(always)]
    fn pace(network: &Network) -> Pace {
        if FLITS { Pace::LOCKSTEP } else { network.pace.on_unit_clock() }
    }

    #[inline(never)]
    fn accept(&mut self, refunds: &[Refund], bursts: &[Burst], now: Ticks, packets: &mut Packets) {
        for &Refund { lane, flits } in refunds {
            let vc = &mut self.outputs[lane];
            assert!(flits <= vc.capacity - vc.room, "a credit came back that was never spent");
            vc.room += flits;
            if vc.sleeper != NOBODY {
                self.agenda
                    .at(Progress::Sending, now)
                    .push(std::mem::replace(&mut vc.sleeper, NOBODY));
            }
        }
        if self.one_packet_per_vc {
            for &Refund { lane, .. } in refunds {
                if self.outputs[lane].is_empty() {
                    self.agenda.wake(
                        &mut self.gates[self.shape.exit_of(lane)].exit.sleepers,
                        &self.inputs,
                        now,
                    );
                }
            }
        }
        self.agenda.plan(
            bursts.len(),
            #[inline(always)]
            |agenda| {
                for &Burst { packet, lane, flits } in bursts {
                    let input = &mut self.inputs[lane];
                    agenda.add_if(input.flits == 0, lane, input.progress, input.free_at.max(now));
                    input.flits += flits;
                    packets.join(&mut input.packets, packet);
                }
            },
        );
    }

    /// Both allocators see the state that the cycle began with.
    #[inline(always)]
    fn run(&mut self, turn: &mut Turn) -> bool {
        let now = turn.now;
        let want_vcs = self.run_due(Progress::Unrouted, now, |it, due| it.route_fronts(due, turn))
            | self.run_due(Progress::WantsVc, now, |it, due| it.allocate_vcs(due, turn));
        if !self.provisional.is_empty() {
            self.confirm_routes(turn);
        }
        let pace = Self::pace(turn.network);
        let send =
            self.run_due(Progress::Sending, now, |it, due| it.allocate_crossbar(due, now, pace));
        if send {
            self.traverse_crossbar(turn);
        }
        want_vcs | send
    }

    fn next_due(&self, times: Range<Ticks>) -> Ticks {
        self.agenda.next_due(times)
    }

    fn survey(
        &self,
        backplane: &mut Backplane,
        survey: &mut Survey,
        report: impl FnMut(Range<usize>, &mut Survey),
    ) {
        self.survey_each(backplane, survey, report);
    }

    fn wire(&self, port: usize) -> &Wire {
        &self.gates[port * self.shape.speedup].wire
    }

    fn waits(&self, ports: Range<usize>) -> Vec<Wait> {
        self.waits_at(ports)
    }

    fn is_drained(&self, mut ports: Range<usize>) -> bool {
        let mut lanes = self.shape.vc_bits.lanes_of(ports.clone());
        lanes.all(|lane| self.inputs[lane].flits == 0 && self.outputs[lane].is_empty())
            && ports.all(|port| {
                self.gates[port * self.shape.speedup].exit.held == 0
                    && self.loads.get(port).is_none_or(Load::is_drained)
            })
    }
}
