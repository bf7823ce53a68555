//! The plain router as it runs in a [rack](crate::site::rack).
//!
//! All routers of a rack are one large router whose requests happen never to meet. An input VC that
//! holds flits is in exactly one place: on the agenda of its next stage, or asleep at its output.

mod crossbar;
mod form;
mod routing;
mod survey;
mod vc_allocation;

use std::hint::select_unpredictable;
use std::ops::Range;

use crossbar::{CrossbarInput, CrossbarRequest};
use flitwise_engine::{Calendar, List, Ticks};
pub(super) use form::Form;
use routing::Load;
use vc_allocation::{VcArbiter, VcRequest};

use crate::arbiter::{Claim, Merit};
use crate::ids::LinkClass;
use crate::link::Switching;
use crate::network::{Network, Pace};
use crate::routing::Route;
use crate::site::Site;
use crate::site::rack::{
    Backplane, Burst, Frame, Lane, Line, Packets, RackDesign, Refund, Switches, Ticket, Turn,
};
use crate::switch::{Survey, Wait};

const NOBODY: Lane = Lane::MAX;

/// How far the packet at the front of an input VC has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Progress {
    #[default]
    New,
    /// It has no route that lasts.
    Unrouted,
    WantsVc,
    Active,
}

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct InputVc {
    /// When its last train has left.
    free_at: Ticks,
    /// The packets that have no output VC yet.
    packets: Line,
    /// Those of all trains that have begun to arrive.
    flits: u16,
    capacity: u16,
    /// Its output VC; or until it has one, the first of its output.
    output: Lane,
    /// Those that its route allows.
    vcs: u16,
    /// The output VC that it would rather have next.
    vc_pointer: Lane,
    crossbar_input: u16,
    /// The next input VC that sleeps at the same output.
    next_sleeper: Lane,
    progress: Progress,
}

#[derive(Clone, Copy)]
struct OutputVc {
    /// The packet that has it, its length, and how much of it has not crossed.
    packet: Ticket,
    flits: u16,
    unsent: u16,
    /// Of the buffer beyond.
    room: u16,
    capacity: u16,
    /// The input VC that sleeps until a credit comes.
    sleeper: Lane,
}

#[derive(Clone, Copy)]
struct Output {
    /// When its last train has crossed.
    free_at: Ticks,
    /// The VCs whose packets' tails have no grant yet, and that of a tail that is crossing.
    held: u16,
    leaving: u16,
    input_pointer: u16,
    /// The first of the input VCs that sleep until it frees a VC.
    sleepers: Lane,
}

/// The lists of input VCs that are due, by the [`Progress`] with which they come.
struct Agenda([Calendar<Lane>; 3]);

impl Agenda {
    #[inline(always)]
    fn of(&mut self, progress: Progress) -> &mut Calendar<Lane> {
        &mut self.0[(progress as usize).saturating_sub(1)]
    }
}

/// `FLITS` says that every train is a single flit, and `M` whether the arbiters have keys.
struct Routers<const FLITS: bool, M> {
    form: Form,
    /// The cycles of routing, of the two allocators and of the crossbar.
    stages: [Ticks; 4],
    one_packet_per_vc: bool,
    vc_bits: u32,
    agenda: Agenda,
    inputs: Box<[InputVc]>,
    vcs: Box<[OutputVc]>,
    outputs: Box<[Output]>,
    crossbar_inputs: Box<[CrossbarInput]>,
    /// By output VC.
    vc_arbiters: Box<[VcArbiter<M>]>,
    /// The arbiters of the crossbar's inputs, then those of its outputs.
    crossbar_claims: Box<[Claim<M>]>,
    /// By input VC, what the arbiters of VCs and of the crossbar make of its packet, if keys count.
    keys: Box<[[u64; 2]]>,
    /// By output, if the routing is adaptive.
    loads: Box<[Load]>,
    /// These last for a cycle.
    provisional: Vec<(Lane, Route)>,
    vc_requests: List<VcRequest>,
    crossbar_requests: List<CrossbarRequest<M>>,
    winners: List<Lane>,
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    fn mount(form: &Form, frame: Frame) -> Site {
        let (design, backplane, network) = (&form.design, &frame.backplane, &frame.network);
        let (ports, speedup) = (backplane.classes().len(), design.input_speedup);
        let lanes = (0..ports << backplane.vc_bits).map(|lane| backplane.split(lane as Lane));
        let buffer = |class: LinkClass| design.buffers[network.class(class).kind.index()];
        let capacity =
            |port: usize| backplane.classes()[port].map_or(0, |it| buffer(it).reserved as u16);
        let input = |(port, vc): (usize, crate::ids::Vc)| InputVc {
            capacity: capacity(port),
            crossbar_input: (port * speedup + vc.index() % speedup) as u16,
            ..InputVc::default()
        };
        let output_vc = |(port, _)| OutputVc {
            packet: Ticket::default(),
            flits: 0,
            unsent: 0,
            room: capacity(port),
            capacity: capacity(port),
            sleeper: NOBODY,
        };
        let output = Output {
            free_at: Ticks::ZERO,
            held: 0,
            leaving: 0,
            input_pointer: 0,
            sleepers: NOBODY,
        };
        let load = |class: &Option<_>| Load::new(network.class(class.unwrap_or_default()), design);
        let routers = Self {
            form: form.clone(),
            stages: design.stages(),
            one_packet_per_vc: design.wait_for_tail_credit,
            vc_bits: backplane.vc_bits,
            agenda: Agenda([(); 3].map(|()| Calendar::new(form.longest_delay()))),
            inputs: lanes.clone().map(input).collect(),
            vcs: lanes.clone().map(output_vc).collect(),
            outputs: vec![output; ports].into(),
            crossbar_inputs: vec![CrossbarInput::default(); ports * speedup].into(),
            vc_arbiters: vec![VcArbiter::default(); lanes.len()].into(),
            crossbar_claims: vec![Claim::default(); ports * speedup + ports].into(),
            keys: vec![[0; 2]; if M::HAS_KEY { lanes.len() } else { 0 }].into(),
            loads: backplane.classes().iter().filter(|_| network.is_adaptive()).map(load).collect(),
            provisional: Vec::new(),
            vc_requests: List::default(),
            crossbar_requests: List::default(),
            winners: List::default(),
        };
        frame.mount(routers)
    }

    /// Has an input VC go on, if that is `wanted`, with the train that is at its front from `time`.
    #[inline(always)]
    fn resume_if(&mut self, wanted: bool, lane: Lane, progress: Progress, time: Ticks) {
        let routing = select_unpredictable(progress == Progress::New, self.stages[0], Ticks::ZERO);
        self.agenda.of(progress).at(time + routing).push_if(wanted, lane);
    }

    #[inline(always)]
    fn key(&self, lane: Lane, allocator: usize) -> u64 {
        if M::HAS_KEY { self.keys[usize::from(lane)][allocator] } else { 0 }
    }

    /// Runs `stage` on each input VC that is due with this `progress`. Returns whether any is.
    #[inline(always)]
    fn run_due(
        &mut self,
        progress: Progress,
        now: Ticks,
        mut stage: impl FnMut(&mut Self, Lane),
    ) -> bool {
        let Some(due) = self.agenda.of(progress).take(now) else { return false };
        for &lane in due.iter() {
            stage(self, lane);
        }
        self.agenda.of(progress).recycle(now, due);
        true
    }
}

impl<const FLITS: bool, M: Merit> Switches for Routers<FLITS, M> {
    #[inline(always)]
    fn pace(network: &Network) -> Pace {
        if FLITS { Pace::LOCKSTEP } else { network.pace.on_unit_clock() }
    }

    #[inline(always)]
    fn credit(&mut self, Refund { lane, flits, .. }: Refund, now: Ticks) {
        let vc = &mut self.vcs[usize::from(lane)];
        assert!(flits <= vc.capacity - vc.room, "a credit came back that was never spent");
        vc.room += flits;
        if vc.sleeper != NOBODY {
            self.agenda
                .of(Progress::Active)
                .at(now)
                .push(std::mem::replace(&mut vc.sleeper, NOBODY));
        }
        if self.one_packet_per_vc && vc.room == vc.capacity {
            self.wake_sleepers(usize::from(lane) >> self.vc_bits, now);
        }
    }

    #[inline(always)]
    fn accept(&mut self, burst: Burst, now: Ticks, packets: &mut Packets) {
        let input = &mut self.inputs[usize::from(burst.lane)];
        let InputVc { flits, capacity, progress, free_at, .. } = *input;
        assert!(burst.flits <= capacity - flits, "an input buffer overran");
        input.flits += burst.flits;
        packets.join_if(burst.is_head, &mut input.packets, burst.packet);
        self.resume_if(flits == 0, burst.lane, progress, free_at.max(now));
    }

    /// Both allocators see the state that the cycle began with.
    #[inline(always)]
    fn run(&mut self, turn: &mut Turn) -> bool {
        self.allocate_vcs(turn) | self.allocate_crossbar(turn)
    }

    fn survey(
        &self,
        backplane: &mut Backplane,
        survey: &mut Survey,
        report: impl FnMut(usize, &mut Survey),
    ) {
        self.survey_each(backplane, survey, report);
    }

    fn waits(&self, ports: Range<usize>) -> Vec<Wait> {
        self.waits_at(ports)
    }

    fn is_drained(&self, ports: Range<usize>) -> bool {
        let lanes = ports.start << self.vc_bits..ports.end << self.vc_bits;
        self.inputs[lanes.clone()].iter().all(|input| input.flits == 0)
            && self.vcs[lanes].iter().all(|vc| vc.room == vc.capacity)
            && self.outputs[ports.clone()].iter().all(|output| output.held == 0)
            && self.loads.get(ports).is_none_or(|loads| loads.iter().all(Load::is_drained))
    }
}

/// The flits that must fit beyond an output VC before its packet may go on.
#[inline(always)]
fn least_room(vc: &OutputVc, pace: Pace) -> u16 {
    if pace.switching == Switching::Packet { vc.flits } else { 1 }
}
