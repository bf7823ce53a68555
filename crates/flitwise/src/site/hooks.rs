//! Running the protocols' halves in a switch.

use flitwise_engine::{Stages, Ticks, Wheel};

use super::shared::{Content, Signal};
use super::switch::Switch;
use super::{Chassis, Cycle};
use crate::ids::{LinkKind, Port};
use crate::network::Network;
use crate::packet::Packet;
use crate::protocol::{Deed, FabricAck, Fate, SwitchContext, SwitchHooks};

pub(super) struct Hooks {
    /// Each with the index of its protocol.
    halves: Vec<(usize, Box<dyn SwitchHooks>)>,
    deeds: Vec<Deed>,
    stage: Stages,
    /// The wake-up that is booked, so that a far one is not booked in every cycle.
    booked: Ticks,
}

impl Hooks {
    pub(super) fn new(switch: u32, network: &Network, wheel: &mut Wheel) -> Option<Box<Self>> {
        let protocols = network.protocols.iter().enumerate();
        let halves: Vec<_> =
            protocols.filter_map(|(index, p)| Some((index, p.in_switch(switch)?))).collect();
        // A signal may come to any switch, and must be taken even where no half listens.
        let signals = network.signal_latency().is_some() || network.has_fabric_acks;
        (signals || !halves.is_empty()).then(|| {
            Box::new(Self { halves, deeds: Vec::new(), stage: wheel.add(1), booked: Ticks::NEVER })
        })
    }
}

impl Cycle<'_> {
    /// Calls each half in turn, until one drops the packet.
    fn each_half(
        &mut self,
        mut call: impl FnMut(&mut dyn SwitchHooks, &mut SwitchContext) -> Fate,
    ) -> Fate {
        let Some(Hooks { halves, deeds, .. }) = self.chassis.hooks.as_deref_mut() else {
            return Fate::Pass;
        };
        for (protocol, half) in halves {
            let notes = &mut self.chassis.notes;
            let mut context = SwitchContext { now: self.now, notes, protocol: *protocol, deeds };
            if let fate @ (Fate::Drop | Fate::Keep) = call(&mut **half, &mut context) {
                return fate;
            }
        }
        Fate::Pass
    }

    pub(super) fn arrival_hooks(&mut self, packet: &mut Packet, port: Port) -> Fate {
        self.each_half(|half, context| half.arrival(packet, port, context))
    }

    #[inline(never)]
    pub(super) fn departure_hooks(&mut self, packet: &mut Packet, port: Port) {
        self.each_half(|half, context| {
            half.departure(packet, port, context);
            Fate::Pass
        });
    }

    /// Books a wake-up, not before `earliest`, for the next timer or signal.
    #[inline(never)]
    pub(super) fn await_timers_and_signals(&mut self, earliest: Ticks) {
        let Some(hooks) = &mut self.chassis.hooks else { return };
        let timers = hooks.halves.iter().map(|(_, half)| half.next_timer());
        let next = self
            .network
            .pace
            .core
            .ceil(timers.fold(self.post.next_signal_time(), Ticks::min).max(earliest));
        if next < hooks.booked {
            hooks.booked = next;
            self.chassis.wheel.wake(hooks.stage, 0, next);
        }
    }

    #[inline(never)]
    pub(super) fn run_timers_and_signals(&mut self, switch: &mut dyn Switch) {
        let Some(hooks) = &mut self.chassis.hooks else { return };
        if self.chassis.wheel.due(hooks.stage).next(&mut self.chassis.wheel).is_none() {
            return;
        }
        hooks.booked = Ticks::NEVER;
        while let Some((sender, Signal(content))) = self.post.take_signal(self.now) {
            match content {
                Content::Protocol(protocol, payload) => {
                    self.each_half(|half, context| {
                        if context.protocol == protocol {
                            half.signal(sender, payload, context);
                        }
                        Fate::Pass
                    });
                }
                Content::Ack(ack) => {
                    switch.fabric_ack(&ack);
                    let Chassis { wires, endpoints, wheel, endpoint_stages, .. } =
                        &mut *self.chassis;
                    let index =
                        wires[self.network.topology.attachment(ack.source).1.index()].peer as usize;
                    if endpoints[index].acknowledge(&ack, self.now, self.tally) {
                        wheel.wake(*endpoint_stages, index, self.now);
                    }
                }
                Content::Host(note) => {
                    let hosts = self.chassis.hosts.as_mut().expect("a note goes to a host");
                    hosts.take_note(self.now, *note);
                }
            }
        }
        let (now, network) = (self.now, self.network);
        self.each_half(|half, context| {
            if half.next_timer() <= now {
                half.sense(&mut |port, vcs| switch.queue(port, vcs, now, network));
                half.timer(context);
            }
            Fate::Pass
        });
    }

    /// Sends an acknowledgement to a packet's first switch and its source. The `delay` must be at
    /// least that of the links between the two switches.
    #[inline(never)]
    pub fn acknowledge(&mut self, ack: FabricAck, delay: Ticks) {
        let (here, (first, _)) = (self.chassis.id, self.network.topology.attachment(ack.source));
        let time = self.network.pace.core.ceil(self.next() + delay);
        self.tally.expect_activity(time);
        match first == here {
            true => self.post.remind(here, time, Signal(Content::Ack(ack))),
            false => self.post.send_signal(here, first, time, Signal(Content::Ack(ack))),
        }
    }

    /// Sends what the hooks have asked for in this cycle.
    #[inline(never)]
    pub(super) fn carry_out_deeds(&mut self) {
        let (chassis, network) = (&mut *self.chassis, self.network);
        for deed in chassis.hooks.iter_mut().flat_map(|hooks| hooks.deeds.drain(..)) {
            let (switch, delay, protocol, payload) = match deed {
                Deed::Send { port, packet } => {
                    let wire = chassis.wires[port.index()];
                    assert!(
                        wire.wired && wire.kind == LinkKind::ENDPOINT,
                        "port {} has no endpoint",
                        port.0
                    );
                    chassis.endpoints[wire.peer as usize]
                        .send_control(packet, self.now, self.tally);
                    chassis.wheel.wake(chassis.endpoint_stages, wire.peer as usize, self.now);
                    continue;
                }
                Deed::Signal { protocol, switch, payload } => {
                    let latency = network.protocols[protocol].signal_latency();
                    (
                        switch,
                        latency.expect("a protocol that signals has a latency"),
                        protocol,
                        payload,
                    )
                }
                Deed::Tell { protocol, port, delay, payload } => {
                    let wire = chassis.wires[port.index()];
                    let leads_to_switch = wire.wired && wire.kind != LinkKind::ENDPOINT;
                    assert!(leads_to_switch, "port {} leads to no switch", port.0);
                    (
                        wire.peer,
                        network.lookahead(network.class(wire.class)) + delay,
                        protocol,
                        payload,
                    )
                }
            };
            let signal = Signal(Content::Protocol(protocol, payload));
            self.post.send_signal(
                chassis.id,
                switch,
                network.pace.core.ceil(self.now + delay),
                signal,
            );
        }
        self.await_timers_and_signals(self.next());
    }
}
