//! What follows from the router's settings.

use std::sync::Arc;

use flitwise_engine::Ticks;

use super::batches::Batches;
use super::output::Output;
use super::{InputQueued, InputVc, racked};
use crate::arbiter::{Allocator, Arbiter};
use crate::buffer::BufferShape;
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::{Network, Pace};
use crate::packet::Packet;
use crate::site::rack::Racked;
use crate::site::{Chassis, Site};
use crate::switch::SwitchDesign;
use crate::switch::buffers::memory;
use crate::switch::gauge::Gauge;
use crate::switch::output_queues::QueuesDesign;

pub(super) struct Design {
    /// The most VCs on any link.
    pub(super) vcs: usize,
    pub(super) input_speedup: usize,
    pub(super) output_speedup: usize,
    pub(super) access: Ticks,
    pub(super) routing: Ticks,
    pub(super) vc_allocation: Ticks,
    pub(super) switch_allocation: Ticks,
    pub(super) crossbar: Ticks,
    pub(super) pipelined: bool,
    pub(super) credit_delay: Ticks,
    /// What a credit's round trip takes beyond its link, for a head.
    pub(super) turnaround: Ticks,
    pub(super) wait_for_tail_credit: bool,
    pub(super) vc_busy_when_full: bool,
    pub(super) speculative: bool,
    pub(super) store_and_forward: bool,
    pub(super) vc_matching: Matching,
    pub(super) switch_matching: Matching,
    /// Whether the arbiters of the crossbar remember more of a winner than round-robin pointers do.
    pub(super) records_winners: bool,
    pub(super) buffers: Vec<BufferShape>,
    /// By link kind, the flits that may wait for a link; empty if there is no limit on any.
    pub(super) link_fifos: Vec<Option<u32>>,
    pub(super) queues: Option<QueuesDesign>,
    pub(super) gauge: Option<Gauge>,
    pub(super) radix: usize,
    /// Those that follow from the buffers.
    pub(super) warnings: Vec<String>,
}

/// An allocator, and the rule of its arbiters.
pub(super) struct Matching {
    pub(super) allocator: Box<dyn Allocator>,
    pub(super) arbiter: Arc<dyn Arbiter>,
    /// Whether the allocator must see requests that have no rival.
    pub(super) sees_all: bool,
}

impl Matching {
    /// Whether round-robin pointers are all its state.
    pub(super) fn is_plain(&self) -> bool {
        self.arbiter.is_round_robin() && !self.sees_all
    }
}

impl Design {
    /// The time that each stage takes.
    pub(super) fn stages(&self) -> [Ticks; 4] {
        [self.routing, self.vc_allocation, self.switch_allocation, self.crossbar]
    }

    /// From a head's arrival until it can ask for the crossbar.
    pub(super) fn before_crossbar(&self) -> Ticks {
        self.routing + if self.speculative { Ticks::ZERO } else { self.vc_allocation }
    }

    /// From a flit's arrival until a survey counts it as waiting.
    pub(super) fn overdue_after(&self, network: &Network) -> Ticks {
        self.before_crossbar() + network.pace.core.period()
    }

    /// The buffers that the crossbar fills, by link kind.
    pub(super) fn beyond_crossbar(&self) -> &[BufferShape] {
        self.queues.as_ref().map_or(&self.buffers, |queues| &queues.buffers)
    }

    /// From when the FIFO of a link that is booked until `free_at` allows another grant.
    #[inline]
    pub(super) fn fifo_opens(&self, link: &LinkSpec, free_at: Ticks, pace: Pace) -> Ticks {
        let Some(&Some(flits)) = self.link_fifos.get(link.kind.index()) else { return Ticks::ZERO };
        let ahead = self.switch_allocation + self.crossbar + link.clock.period() * flits.into();
        pace.core.ceil(free_at.saturating_sub(ahead))
    }

    /// Whether it needs none of the [extras](super::extras).
    fn is_plain(&self) -> bool {
        self.has_plain_path() && self.vc_matching.is_plain() && self.switch_matching.is_plain()
    }

    /// The same, whatever its allocators need.
    pub(super) fn has_plain_path(&self) -> bool {
        (self.pipelined && !self.vc_busy_when_full && !self.store_and_forward)
            && self.access == Ticks::ZERO
            && (self.link_fifos.is_empty() && self.queues.is_none() && self.gauge.is_none())
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, chassis: Chassis) -> Site {
        // Reference mode takes the general form, and so checks the special ones.
        let special = !chassis.wheel.is_sleepless();
        match (special && network.pace == Pace::LOCKSTEP, special && self.is_plain()) {
            (true, true) => InputQueued::<true, true>::site(self, network, chassis),
            (true, false) => InputQueued::<true, false>::site(self, network, chassis),
            (false, true) => InputQueued::<false, true>::site(self, network, chassis),
            (false, false) => InputQueued::<false, false>::site(self, network, chassis),
        }
    }

    fn racks(self: Arc<Self>, network: &Network) -> Option<Racked> {
        Some(Racked(Box::new(racked::Form::of(self, network)?)))
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.buffers[kind.index()]
    }

    fn warnings(&self) -> Vec<String> {
        let misses_its_turn = self.vcs == 1 && self.routing > Ticks::ZERO;
        let warning = "with one VC, an input's next packet is still being routed when the output \
            falls free, so no arbiter can let it win twice running: use more VCs, or routing_cycles = 0";
        let applies = misses_its_turn && self.vc_matching.arbiter.ranks_packets();
        self.warnings.iter().cloned().chain(applies.then(|| warning.into())).collect()
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        let output = self.queues.as_ref().map_or(0, |queues| memory(&queues.buffers[kind.index()]));
        (u64::from(self.input_buffer(kind).capacity()) + output, 0)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let core = network.pace.core;
        trains.iter_mut().for_each(|train| *train = train.delayed(self.access));
        let awaited =
            if self.store_and_forward { trains[trains.len() - 1].last } else { trains[0].first };
        let (mut vc_free_at, mut link_free_at) =
            (core.ceil(awaited) + self.before_crossbar(), Ticks::ZERO);
        let mut batches = Batches::new(if self.pipelined { Ticks::ZERO } else { self.crossbar });
        for train in &mut *trains {
            let fifo_opens = self.fifo_opens(output, link_free_at, network.pace);
            let start = vc_free_at.max(core.ceil(train.first)).max(fifo_opens);
            let granted = Passage::through_stage(core, start, train.flits, train.last);
            let left = granted.delayed(self.switch_allocation - core.period());
            vc_free_at = granted.last.max(left.first);
            *train = left.delayed(batches.join(left.first) - left.first + self.crossbar);
            if self.queues.is_none() {
                let departure = output.book(*train, &mut link_free_at);
                *train = departure.delayed(output.latency);
            }
        }
        if self.queues.is_some() {
            QueuesDesign::cross_idle(trains, output);
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    fn longest_pause(&self) -> Ticks {
        self.turnaround * if self.pipelined { 1 } else { 2 }
    }

    fn hop_nanoseconds(&self, network: &Network) -> f64 {
        if network.longest_train() == 1 { 170.0 } else { 300.0 }
    }

    fn state_bytes(&self) -> u64 {
        // Besides its own state, an input VC has a bit in each wheel slot and for each output.
        let input_vc = size_of::<InputVc>() + 6 + (64 + self.radix).div_ceil(8);
        let header = if self.is_plain() { 0 } else { size_of::<Packet>() };
        let port = self.vcs * (input_vc + header)
            + size_of::<Output>()
            + self.queues.as_ref().map_or(0, QueuesDesign::port_bytes)
            + 16 * (self.input_speedup + self.output_speedup);
        (self.radix * port) as u64
    }
}
