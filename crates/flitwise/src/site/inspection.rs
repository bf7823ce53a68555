//! What may befall a packet as it enters and leaves a switch of any model: marks, drops and errors.

use flitwise_engine::Ticks;

use super::Cycle;
use crate::buffer::{Queue, Slot, TrainStore};
use crate::ids::{LinkKind, Port};
use crate::packet::{Flags, Packet};
use crate::protocol::Fate;

/// Where a switch keeps the trains of one input.
#[derive(Clone)]
pub struct InputBuffer<Q> {
    /// The input.
    pub port: Port,
    /// The queues of all its VCs.
    pub queues: Q,
    /// How much later than their arrival the times of those trains are.
    pub lag: Ticks,
}

impl Cycle<'_> {
    /// Whether packets must be [admitted](Self::admit).
    #[inline(always)]
    pub fn inspects(&self) -> bool {
        self.chassis.inspects
    }

    /// Inspects a packet whose `head` has come to the front of its VC, and returns whether it goes
    /// on. If not, the switch discards its flits as they come.
    #[inline]
    pub fn admit(
        &mut self,
        store: &mut TrainStore,
        head: Slot,
        buffer: InputBuffer<impl Iterator<Item = Queue>>,
    ) -> bool {
        let port = buffer.port;
        if self.has_failed(port, store[head].first.saturating_sub(buffer.lag)) {
            store.header(head).flags.insert(Flags::LOST);
        }
        if let Some(part) = self.network.marks_above
            && store.header(head).is_data()
            && self.fuller_than(part, store, buffer) <= self.now
        {
            store.header(head).flags.insert(Flags::MARKED);
        }
        let packet = store.header(head);
        let fate = match packet.flags.has(Flags::LOST) {
            true => Fate::Drop,
            false if self.chassis.has_hooks() => self.arrival_hooks(packet, port),
            false => Fate::Pass,
        };
        if fate == Fate::Drop {
            self.tally.count_drop(packet, self.now);
        }
        fate == Fate::Pass
    }

    #[inline(always)]
    fn has_failed(&self, port: Port, time: Ticks) -> bool {
        self.network.errors.as_ref().is_some_and(|errors| errors.has_outages)
            && self.network.failures.is_down((self.chassis.id, port), time)
    }

    /// Now, if an input holds more than this `part` of its buffer; or else a later time before
    /// which it cannot. Only the first depends on the traffic alone: the second is for wake-ups.
    #[inline]
    pub fn fuller_than(
        &self,
        part: f64,
        store: &TrainStore,
        InputBuffer { port, queues, lag }: InputBuffer<impl Iterator<Item = Queue>>,
    ) -> Ticks {
        let wire = &self.chassis.wires[port.index()];
        let calm = (f64::from(wire.input_capacity) * part) as u32;
        // This includes flits that are still on their way, but seldom leaves a doubt.
        let mut flits = wire.input_capacity - wire.input_room;
        if flits > calm {
            flits =
                queues.map(|queue| store.flits_arrived(queue, self.now + lag, Ticks::ZERO)).sum();
        }
        let Some(room) = calm.checked_sub(flits) else { return self.now };
        let is_injection = wire.kind == LinkKind::ENDPOINT;
        let cycles =
            if is_injection { room / u32::from(self.network.injection_speedup) } else { room };
        self.next().max(self.now + self.network.class(wire.class).clock.period() * cycles.into())
    }

    /// Whether packets must be [exposed](Self::expose).
    #[inline(always)]
    pub fn has_errors(&self) -> bool {
        self.chassis.random.is_some()
    }

    /// Lets the errors of the switch and of a link befall a packet whose head could leave by `port`
    /// at `time`. Returns how much later it leaves, as the link is busy with its retries.
    #[inline(never)]
    pub fn expose(&mut self, packet: &mut Packet, port: Port, time: Ticks) -> Ticks {
        if self.has_failed(port, time) {
            packet.flags.insert(Flags::LOST);
        }
        let (Some(errors), Some(random)) = (&self.network.errors, &mut self.chassis.random) else {
            return Ticks::ZERO;
        };
        errors.cross_switch(packet, random);
        let (end, class) = ((self.chassis.id, port), self.chassis.wires[port.index()].class);
        let crossing = (end, self.network.class(class), time);
        errors.cross_link(packet, crossing, self.network.hazards(), random, self.tally)
    }

    /// The same for a head that is `ready` for a link, which its retries then keep beyond `free_at`.
    pub fn expose_on_link(
        &mut self,
        packet: &mut Packet,
        port: Port,
        ready: Ticks,
        free_at: &mut Ticks,
    ) -> Ticks {
        let start = ready.max(*free_at);
        let held = self.expose(packet, port, start);
        *free_at = start + held;
        held
    }
}
