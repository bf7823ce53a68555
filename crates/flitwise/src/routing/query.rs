//! What a routing may know of a packet and of its switch.

use flitwise_engine::{Seed, Ticks};

use super::script::Script;
use super::{Candidate, Routing, Sensor};
use crate::ids::{Port, TrafficClass, VcSet};
use crate::packet::Packet;
use crate::vc::VcPolicy;

/// The fields of a [`Query`] that say where a packet is.
#[derive(Clone, Copy, Debug)]
pub struct Position {
    /// The switch.
    pub switch: u32,
    /// The packet's destination endpoint.
    pub destination: u32,
    /// What the routing left in the packet.
    pub state: u32,
    /// The step by which it came.
    pub last_step: Option<u8>,
}

impl Position {
    #[inline(always)]
    pub(super) fn of(switch: u32, packet: &Packet) -> Self {
        let &Packet { destination, route_state: state, .. } = packet;
        Self { switch, destination, state, last_step: packet.step() }
    }
}

/// A packet at a switch, and all that its routing may know.
///
/// A routing's answer must follow from this alone: analysis walks it by giving every answer that
/// the methods could.
pub struct Query<'a> {
    /// The switch.
    pub switch: u32,
    /// The packet's destination endpoint.
    pub destination: u32,
    /// What the routing left in the packet at the switch before; zero at the first.
    pub state: u32,
    /// The step of the reference path by which it came; none at the first switch.
    pub last_step: Option<u8>,
    /// The routing's notes in this switch.
    pub notes: &'a [u32],
    /// How many changes of the wiring the switches have learnt of by now.
    pub era: usize,
    pub(crate) packet: &'a Packet,
    pub(crate) sensor: &'a mut dyn Sensor,
    /// Present if the sensor tells VCs apart.
    pub(crate) policy: Option<&'a dyn VcPolicy>,
    pub(crate) seed: Seed,
    /// How far the steps of the routing that is being asked lie along the whole reference path.
    pub(crate) step_offset: u8,
    /// Identifies the next random draw within the switch.
    pub(crate) draw: u64,
    /// Decides the draws in an analysis.
    pub(crate) script: Option<&'a mut Script>,
}

impl<'a> Query<'a> {
    /// The query for a packet as it has reached a switch.
    #[inline(always)]
    pub(crate) fn new(
        (switch, seed): (u32, Seed),
        packet: &'a Packet,
        notes: &'a [u32],
        sensor: &'a mut dyn Sensor,
    ) -> Self {
        let Position { switch, destination, state, last_step } = Position::of(switch, packet);
        Self {
            switch,
            destination,
            state,
            last_step,
            notes,
            era: 0,
            packet,
            sensor,
            policy: None,
            seed,
            step_offset: 0,
            draw: 0,
            script: None,
        }
    }

    /// Where its packet is.
    #[inline(always)]
    pub fn position(&self) -> Position {
        let &Self { switch, destination, state, last_step, .. } = self;
        Position { switch, destination, state, last_step }
    }

    /// The key of the first draw for the packet at the front of an input's `lane`, at `now`.
    pub(crate) fn first_draw(now: Ticks, lane: usize) -> u64 {
        now.0.rotate_left(24) ^ (lane as u64) << 8
    }

    /// Adds the candidates of another routing, whose steps lie `offset` along the reference path,
    /// for the packet as that routing should see it.
    pub(super) fn delegate(
        &mut self,
        routing: &dyn Routing,
        view: (u32, u32, Option<u8>, u8),
        candidates: &mut Vec<Candidate>,
    ) {
        self.ask_as(view, candidates, |query, candidates| routing.route(query, candidates));
    }

    /// The same for any question to that routing.
    #[inline(always)]
    pub(super) fn ask_as(
        &mut self,
        (destination, state, last_step, offset): (u32, u32, Option<u8>, u8),
        candidates: &mut Vec<Candidate>,
        ask: impl FnOnce(&mut Self, &mut Vec<Candidate>),
    ) {
        let (own, known) = ((self.destination, self.state, self.last_step), candidates.len());
        (self.destination, self.state, self.last_step) = (destination, state, last_step);
        self.step_offset += offset;
        ask(self, candidates);
        self.step_offset -= offset;
        (self.destination, self.state, self.last_step) = own;
        candidates[known..]
            .iter_mut()
            .for_each(|hop| hop.step = hop.step.map(|step| step + offset));
    }

    /// The packet's source endpoint. A routing that asks takes longer to analyse.
    #[inline]
    pub fn source(&mut self) -> u32 {
        if let Some(script) = &mut self.script {
            script.has_read_source = true;
        }
        self.packet.source
    }

    /// The flits that the switch's sensor counts before a hop, on its port or on its VCs.
    #[inline(always)]
    pub fn queue(&mut self, hop: &Candidate) -> u32 {
        let vcs = self.policy.map_or(VcSet::ALL, |policy| {
            let step = hop.step.map(|step| step + self.step_offset);
            policy.vcs(&Candidate { step, ..*hop }, self.packet.step())
        });
        self.sensor.queue(hop.port, vcs)
    }

    /// What the switch has last heard of the queue before the port `onward` of the switch that a hop
    /// leads to. Few switches hear anything.
    #[inline(always)]
    pub fn queue_beyond(&mut self, hop: &Candidate, onward: Port) -> u32 {
        self.sensor.queue_beyond(hop.port, onward)
    }

    /// Whether an analysis asks, which tries every outcome of the draws.
    #[inline(always)]
    pub(super) fn is_analysed(&self) -> bool {
        self.script.is_some()
    }

    /// The packet's traffic class. Analysis walks only the first.
    #[inline(always)]
    pub fn class(&self) -> TrafficClass {
        self.packet.class()
    }

    /// A uniform number in `0..bound`.
    #[inline(always)]
    pub fn random(&mut self, bound: u32) -> u32 {
        if bound == 1 {
            return 0;
        }
        if let Some(script) = &mut self.script {
            return script.draw(bound);
        }
        self.draw = self.draw.wrapping_add(1);
        self.seed.child(self.draw).below(bound)
    }

    /// The number of the packet's job, modulo `bound`. Analysis tries every one.
    #[inline]
    pub(super) fn by_job(&mut self, bound: u32) -> u32 {
        let Some(script) = &mut self.script else { return u32::from(self.packet.job) % bound };
        script.has_drawn_job |= bound > 1;
        self.random(bound)
    }

    /// A number in `0..bound` that is the same for all packets of a flow at this switch. The
    /// messages of a pair of endpoints are dealt out at random to its `flows`.
    #[inline]
    pub fn hashed(&mut self, bound: u32, flows: u32) -> u32 {
        if bound == 1 || self.script.is_some() {
            return self.random(bound);
        }
        let &Packet { source, destination, message, .. } = self.packet;
        let pair = u64::from(source) << 32 | u64::from(destination);
        let flow = if flows > 1 { Seed(pair).child(message.into()).below(flows) } else { 0 };
        self.seed.child(pair).child(flow.into()).below(bound)
    }
}
