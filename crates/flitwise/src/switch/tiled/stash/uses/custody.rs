//! Holding the packets of a switch's endpoints until they are acknowledged.

use flitwise_engine::Ticks;

use crate::ids::Port;
use crate::packet::{Flags, Packet, PacketId};
use crate::protocol::{Ledger, Outcome};
use crate::switch::stash::{Access, Host, Location};

#[derive(Clone, Copy, Debug)]
struct Charge {
    location: Location,
    was_sent: bool,
}

/// The end ports' tracking tables.
pub(super) struct Custody {
    ledger: Ledger<Charge>,
    /// By port, the flits that are held for it; and an equal share of the pool.
    held: Box<[u64]>,
    share: u64,
}

impl Custody {
    pub(super) fn new(host: &Host) -> Self {
        Self {
            ledger: Ledger::new(host.network),
            held: vec![0; host.network.topology.radix() as usize].into(),
            share: host.pool_flits / u64::from(host.end_ports.max(1)),
        }
    }

    /// Whether an end port has less than its share of the pool, or nothing.
    pub(super) fn is_within_share(&self, port: Port) -> bool {
        self.held[port.index()] < self.share.max(1)
    }

    /// Takes charge of a packet. One that is not sent on at once waits for [`Self::send_at`], or
    /// for its time-out.
    #[inline]
    pub(super) fn take(&mut self, location: Location, is_sent: bool, stash: &mut Access) {
        let (origin, packet) = (stash.origin(location), stash.packet(location));
        // What is sent again is sent for good.
        packet.flags.remove(Flags::SPECULATIVE);
        packet.flags.insert(Flags::RESENT);
        self.held[origin.index()] += u64::from(packet.flits);
        let (id, charge) = (packet.id(), Charge { location, was_sent: is_sent });
        self.ledger.open(id, charge, stash.now);
        stash.expect_activity(self.ledger.last_deadline());
    }

    /// Takes a control packet. Returns what it has made of the packet that it answers, which the
    /// caller must [send](Self::send_at) if that is asked for.
    #[inline]
    pub(super) fn answer(&mut self, ack: &Packet, stash: &mut Access) -> Option<Outcome<PacketId>> {
        let outcome = ack.flags.has(Flags::ACK).then(|| self.ledger.answer(ack, stash.now))?;
        stash.expect_activity(self.ledger.last_deadline());
        Some(self.settle(outcome?, stash))
    }

    #[inline]
    fn settle(&mut self, outcome: Outcome<Charge>, stash: &mut Access) -> Outcome<PacketId> {
        let (Outcome::Arrived(charge) | Outcome::Resend(charge) | Outcome::Abandoned(charge)) =
            outcome;
        let (origin, packet) = (stash.origin(charge.location), stash.packet(charge.location));
        let id = packet.id();
        match outcome {
            Outcome::Arrived(_) => {
                self.held[origin.index()] -= u64::from(packet.flits);
                stash.delete(charge.location);
                stash.readmit();
                Outcome::Arrived(id)
            }
            Outcome::Resend(_) => Outcome::Resend(id),
            Outcome::Abandoned(_) => {
                stash.give_up(charge.location);
                Outcome::Abandoned(id)
            }
        }
    }

    /// Has a packet retrieved at `time`, or at once if that has passed.
    pub(super) fn send_at(&mut self, id: PacketId, time: Ticks, stash: &mut Access) {
        if time > stash.now {
            self.ledger.defer(id, time);
            stash.expect_activity(time);
        } else if let Some(&mut Charge { location, .. }) = self.ledger.note(id) {
            self.ledger.defer(id, Ticks::NEVER);
            stash.retrieve(location);
        }
    }

    /// Starts a packet's time-out.
    pub(super) fn await_answer(&mut self, id: PacketId, stash: &mut Access) {
        self.ledger.start(id, stash.now);
        stash.expect_activity(self.ledger.last_deadline());
    }

    pub(super) fn retrieved(&mut self, location: Location, stash: &mut Access) {
        let id = stash.packet(location).id();
        if self.ledger.note(id).is_none_or(|charge| std::mem::replace(&mut charge.was_sent, true)) {
            stash.count_retransmission(location);
        }
        self.await_answer(id, stash);
    }

    #[inline]
    pub(super) fn next_timer(&self) -> Ticks {
        self.ledger.next_deadline()
    }

    pub(super) fn timer(&mut self, stash: &mut Access) {
        while let Some(outcome) = self.ledger.expire(stash.now) {
            if let Outcome::Resend(id) = self.settle(outcome, stash) {
                self.send_at(id, stash.now, stash);
            }
        }
        stash.expect_activity(self.ledger.last_deadline());
    }
}
