//! An output buffer's VCs compete for the link, and keep what they sent until it is acknowledged.

use flitwise_engine::Ticks;

use super::Tiled;
use super::banks::Reader;
use super::design::Design;
use crate::buffer::{Credit, Credits, Slot};
use crate::ids::{LinkClass, LinkKind, Port, Vc, VcSet};
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::site::Cycle;

/// A speculative train lets at most this many others go first, so that it cannot starve.
const MOST_PASSED_OVER: u8 = 32;

#[repr(C)]
pub(super) struct Output {
    /// The VCs of the output buffer that a packet is entering, and those that hold unsent flits.
    pub(super) owned: VcSet,
    pub(super) occupied: VcSet,
    pub(super) link_free_at: Ticks,
    /// Flits in this switch that are routed to this port.
    pub(super) flits_bound: u32,
    link_pointer: u8,
    next_vc: u8,
    pub(super) class: LinkClass,
    /// How far the VCs of speculative packets lie above the others; zero if there are none.
    speculative_shift: u8,
    /// The trains that have gone before a speculative one that waits.
    passed_over: u8,
    /// Whether errors or banks may delay a train.
    may_delay: bool,
    /// Whether the uses of the stash see the control packets that leave here.
    is_watched: bool,
    /// Room in the next switch.
    pub(super) link_credits: Credits,
    /// Room in this port's output buffer.
    pub(super) buffer_credits: Credits,
}

impl Output {
    pub(super) fn new(design: &Design, network: &Network, class: LinkClass) -> Self {
        let kind = network.class(class).kind;
        let port = &design.ports[kind.index()];
        Self {
            link_credits: Credits::new(&port.input_buffer),
            buffer_credits: Credits::new(&port.output_buffer),
            owned: VcSet::default(),
            occupied: VcSet::default(),
            link_free_at: Ticks::ZERO,
            flits_bound: 0,
            link_pointer: 0,
            next_vc: 0,
            class,
            passed_over: 0,
            speculative_shift: (network.link(kind).speculative_vcs.0.trailing_zeros() % 64) as u8,
            may_delay: network.errors.is_some() || design.is_banked(),
            is_watched: kind == LinkKind::ENDPOINT && design.stash.is_some(),
        }
    }

    /// Counts a packet that is routed here, and gives it the next of its `vcs` in turn.
    #[inline]
    pub(super) fn enlist(&mut self, mut vcs: VcSet, packet: &Packet) -> Vc {
        self.flits_bound += u32::from(packet.flits);
        if packet.flags.has(Flags::SPECULATIVE) {
            vcs.0 <<= self.speculative_shift;
        }
        let vc = vcs.iter_from(self.next_vc.into()).next().expect("a route has a VC");
        self.next_vc = vc.0 + 1;
        vc
    }

    pub(super) fn is_drained(&self) -> bool {
        self.link_credits.is_balanced()
            && self.buffer_credits.is_balanced()
            && self.flits_bound == 0
    }
}

impl Tiled {
    /// Takes a train that has crossed the multiplexer.
    #[inline(always)]
    pub(super) fn enter_output_buffer(&mut self, port: usize, slot: Slot, cycle: &mut Cycle) {
        let (train, output) = (&self.store[slot], &mut self.outputs[port]);
        let (vc, flits) = (train.vc, train.flits.into());
        output.buffer_credits.spend(vc, train.flits);
        output.owned.set(vc, !train.is_tail());
        let edge = cycle.network.class(output.class).clock.ceil(train.first);
        let unopposed = output.occupied.is_empty() && output.link_free_at <= edge;
        if unopposed && output.link_credits.room_for(vc, flits, cycle.next() - Ticks(1)) >= flits {
            return self.transmit(port, slot, edge, train.last(), cycle);
        }
        output.occupied.set(vc, true);
        cycle.wake(self.stages.links, port, edge.max(output.link_free_at));
        self.store.push(&mut self.output_queues[self.shape.lane(port, vc.index())], slot);
    }

    #[inline(never)]
    pub(super) fn run_link(&mut self, port: usize, cycle: &mut Cycle) {
        let (switching, output) = (cycle.network.pace.switching, &mut self.outputs[port]);
        let &LinkSpec { clock, speculative_vcs, .. } = cycle.network.class(output.class);
        let (edge, mut retry) = (clock.ceil(cycle.now), Ticks::NEVER);
        if output.occupied.is_empty() || output.link_free_at > edge || edge >= cycle.next() {
            return;
        }
        let speculative = VcSet(output.occupied.0 & speculative_vcs.0);
        let favoured = match output.passed_over {
            MOST_PASSED_OVER => speculative,
            _ => output.occupied.without(speculative),
        };
        let [first, then] = [favoured, output.occupied.without(favoured)]
            .map(|vcs| vcs.iter_from(output.link_pointer.into()));
        for vc in first.chain(then) {
            let queue = &mut self.output_queues[self.shape.lane(port, vc.index())];
            let train = &self.store[self.store.front(*queue)];
            let room = output.link_credits.room_for(
                vc,
                switching.longest_train().min(train.packet_flits.into()),
                edge,
            );
            let allowance = switching.allowance(room, || train.packet_flits);
            if train.first > edge {
                retry = retry.min(clock.ceil(train.first));
                continue;
            } else if allowance == 0 {
                continue;
            }
            let (slot, last) = self.store.take(queue, allowance, edge);
            output.occupied.set(vc, !queue.is_empty());
            output.passed_over = match speculative.is_empty() || speculative.contains(vc) {
                true => 0,
                false => MOST_PASSED_OVER.min(output.passed_over + 1),
            };
            self.transmit(port, slot, edge, last, cycle);
            let output = &self.outputs[port];
            if !output.occupied.is_empty() {
                cycle.wake(self.stages.links, port, output.link_free_at);
            }
            return;
        }
        output.link_credits.settle(edge);
        cycle.wake(self.stages.links, port, retry.min(output.link_credits.await_credit()));
    }

    /// When a train that could leave at `edge` does, after its link's retries and a busy bank.
    #[inline(never)]
    fn delayed_edge(
        &mut self,
        port: usize,
        slot: Slot,
        mut edge: Ticks,
        last: Ticks,
        cycle: &mut Cycle,
    ) -> Ticks {
        if self.store[slot].is_head() {
            edge += cycle.expose(self.store.header(slot), Port(port as u16), edge);
        }
        if self.design.is_banked() {
            let (train, link) = (&self.store[slot], cycle.network.class(self.outputs[port].class));
            let departure =
                |edge| link.departure(Passage { flits: train.flits, first: edge, last }, edge);
            edge = departure(edge).first;
            if self.banks.collides(port, Reader::Link, train, edge) {
                edge += link.clock.period();
            }
            self.banks.read(port, Reader::Link, train, departure(edge), link.clock.period());
        }
        edge
    }

    /// Grants the link from `edge` to a train whose last flit is ready at `last`.
    #[inline(always)]
    fn transmit(
        &mut self,
        port: usize,
        slot: Slot,
        mut edge: Ticks,
        last: Ticks,
        cycle: &mut Cycle,
    ) {
        if self.outputs[port].may_delay {
            edge = self.delayed_edge(port, slot, edge, last, cycle);
        }
        let (pace, train, output) =
            (cycle.network.pace, &self.store[slot], &mut self.outputs[port]);
        let (link, vc, flits) = (cycle.network.class(output.class), train.vc, train.flits);
        let departure = link.book(Passage { flits, first: edge, last }, &mut output.link_free_at);
        output.link_credits.spend(vc, flits);
        output.flits_bound -= u32::from(flits);
        output.link_pointer = pace.switching.pointer_after(vc.index(), train.is_tail()) as u8;

        let acknowledged = departure.delayed(link.flight() * 2);
        let time = pace.core.ceil(pace.credit_return.time(acknowledged, pace.core.period()));
        if output
            .buffer_credits
            .expect(Credit { time, flits, port: train.port, vc, ..Credit::default() }, cycle.now)
        {
            cycle.wake(self.stages.multiplexers, port, time);
        }
        if output.is_watched && train.is_head() && !self.store.header(slot).is_data() {
            self.show_control(slot, Port(port as u16), edge, cycle);
        }
        if let Some(credit) = cycle.send(
            &mut self.store,
            slot,
            (Port(port as u16), vc),
            departure.delayed(link.flight()),
            pace,
        ) {
            self.outputs[port].link_credits.expect(credit, cycle.now);
        }
    }
}
