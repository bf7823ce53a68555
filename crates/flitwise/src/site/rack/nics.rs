//! The endpoints of a rack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use flitwise_engine::{Calendar, Ring, Table, Ticks, prefetch};

use super::backplane::Beyond;
use super::{Backplane, Burst, Lane, Refund, Switches, Ticket, VcBits};
use crate::endpoint::Endpoint;
use crate::ids::Vc;
use crate::link::CreditReturn;
use crate::network::Network;
use crate::stats::Tally;

/// Wake-ups beyond this go to a heap.
const SOON: Ticks = Ticks(255);

pub(super) struct Nics {
    pub(super) endpoints: Table<Endpoint>,
    /// The first lane of each one's port.
    lanes: Table<Lane>,
    alarms: Alarms,
    /// Packets, each with its NIC, by the arrival of their tails.
    arrivals: Calendar<(Ticket, u16)>,
    arrival_ring: Ring,
}

struct Alarms {
    /// When each NIC runs next. An entry for another time has been overtaken.
    booked: Table<Ticks>,
    soon: Calendar<u16>,
    ring: Ring,
    later: BinaryHeap<Reverse<(Ticks, u16)>>,
}

impl Alarms {
    /// Has a NIC run in the present cycle.
    #[inline(always)]
    fn ring_now(&mut self, nic: u16, now: Ticks) {
        if now < std::mem::replace(&mut self.booked[nic], now) {
            self.soon.at(self.ring, now).push(nic);
        }
    }

    #[inline(always)]
    fn next_far(&self) -> Ticks {
        self.later.peek().map_or(Ticks::NEVER, |&Reverse((time, _))| time)
    }

    #[inline(never)]
    fn bring_near(&mut self, now: Ticks) {
        while self.next_far() <= now {
            self.later.pop().inspect(|&Reverse((_, nic))| self.soon.at(self.ring, now).push(nic));
        }
    }
}

impl Nics {
    /// From endpoints in the order of their ports, each with its port in the rack.
    pub(super) fn new(
        nics: impl Iterator<Item = (Endpoint, usize)>,
        backplane: &Backplane,
        horizon: Ticks,
    ) -> Self {
        let (endpoints, ports): (Vec<_>, Vec<_>) = nics.unzip();
        let booked = ports.iter().map(|_| Ticks::NEVER).collect();
        let ((soon, [ring]), (arrivals, [arrival_ring])) =
            (Calendar::new([SOON]), Calendar::new([horizon]));
        Self {
            endpoints: endpoints.into_iter().collect(),
            lanes: ports.into_iter().map(|port| backplane.lane(port, Vc(0))).collect(),
            alarms: Alarms { booked, soon, ring, later: BinaryHeap::new() },
            arrivals,
            arrival_ring,
        }
    }

    /// The first of some `times` at which a NIC has something to do, or else their end.
    pub(super) fn next_due(&self, Range { start, end }: Range<Ticks>) -> Ticks {
        let end =
            self.arrivals.next_due(&[self.arrival_ring], start..end.min(self.alarms.next_far()));
        self.alarms.soon.next_due(&[self.alarms.ring], start..end)
    }

    /// The NICs on some ports.
    pub(super) fn on(&self, ports: Range<usize>, vc_bits: VcBits) -> Range<usize> {
        let before = |port| self.lanes.partition_point(|&lane| vc_bits.port(lane) < port);
        before(ports.start)..before(ports.end)
    }

    /// Between two cycles, of which the second starts `now`.
    pub(super) fn wake_all(&mut self, now: Ticks) {
        self.alarms.booked.fill(now);
        self.alarms.later.extend((0..self.lanes.len() as u16).map(|nic| Reverse((now, nic))));
    }

    /// Returns whether anything was due.
    #[inline(always)]
    pub(super) fn run<S: Switches>(
        &mut self,
        backplane: &mut Backplane,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
    ) -> bool {
        let ejects = !backplane.bursts.at(backplane.burst_rings.nics, now).is_empty();
        if ejects {
            self.eject(backplane, now, S::pace(network).credit_return);
        }
        let gets_credits = !backplane.refunds.at(backplane.refund_rings.nics, now).is_empty();
        if gets_credits {
            self.credit(backplane, now);
        }
        let receives = !self.arrivals.at(self.arrival_ring, now).is_empty();
        if receives {
            self.receive(backplane, now, tally);
        }
        if self.alarms.next_far() <= now {
            self.alarms.bring_near(now);
        }
        let Some(due) = self.alarms.soon.take(self.alarms.ring, now) else {
            return ejects | gets_credits | receives;
        };
        self.inject::<S>(&due, backplane, now, network, tally);
        self.alarms.soon.recycle(self.alarms.ring, now, due);
        true
    }

    /// An endpoint takes flits as they come, so their credits are known when they are sent.
    #[inline(never)]
    fn eject(&mut self, backplane: &mut Backplane, now: Ticks, credit_return: CreditReturn) {
        let Backplane { bursts, refunds, beyond, vc_bits, .. } = backplane;
        let bursts = bursts.at(backplane.burst_rings.nics, now).drain();
        let (mut tails, mut credits) =
            (self.arrivals.batch(bursts.len()), refunds.batch(bursts.len()));
        for &mut Burst { packet, lane, flits } in bursts {
            let Beyond { peer, delays: [there, back], .. } = beyond[vc_bits.port(lane)];
            let first = now + Ticks(there.into());
            let last = first + Ticks(u64::from(flits) - 1);
            tails.push_if(
                packet != Ticket::NONE,
                self.arrival_ring.book(last, (packet, peer as u16)),
            );
            let taken = if credit_return == CreditReturn::FirstFlit { first } else { last };
            credits.push(
                backplane
                    .refund_rings
                    .inside
                    .book(taken + Ticks(back.into()), Refund { lane, flits }),
            );
        }
        tails.close();
        credits.close();
        self.arrivals.file();
        refunds.file();
    }

    #[inline(never)]
    fn credit(&mut self, backplane: &mut Backplane, now: Ticks) {
        let (bits, due) =
            (backplane.vc_bits, backplane.refunds.at(backplane.refund_rings.nics, now));
        for &Refund { lane, flits } in due.iter() {
            let (nic, vc) = bits.split(lane);
            if self.endpoints[nic].refund(vc, flits) {
                self.alarms.ring_now(nic as u16, now);
            }
        }
        due.clear();
    }

    #[inline(never)]
    fn receive(&mut self, backplane: &mut Backplane, now: Ticks, tally: &mut Tally) {
        let arrivals = self.arrivals.at(self.arrival_ring, now);
        for &(ticket, nic) in arrivals.iter() {
            prefetch(&backplane.packets[ticket]);
            self.endpoints[nic].prefetch_receiver();
        }
        for &(ticket, nic) in arrivals.iter() {
            if self.endpoints[nic].take_whole(&backplane.packets[ticket], now, tally) {
                self.alarms.ring_now(nic, now);
            }
            backplane.packets.remove(ticket);
        }
        arrivals.clear();
    }

    #[inline(never)]
    fn inject<S: Switches>(
        &mut self,
        due: &[u16],
        backplane: &mut Backplane,
        now: Ticks,
        network: &Network,
        tally: &mut Tally,
    ) {
        let Backplane { bursts, packets, burst_rings, .. } = backplane;
        let Alarms { booked, soon, ring, later } = &mut self.alarms;
        let (mut sent, mut alarms) = (bursts.batch(due.len()), soon.batch(due.len()));
        for (nth, &nic) in due.iter().enumerate() {
            if S::pace(network).switching.longest_train() > 1 || network.units.packet_flits == 1 {
                due.get(nth + 2).inspect(|&&later| prefetch(&self.endpoints[later]));
            }
            if booked[nic] != now {
                continue;
            }
            let (endpoint, lane) = (&mut self.endpoints[nic], self.lanes[nic]);
            let next = endpoint.run(
                now,
                network,
                S::pace(network),
                tally,
                #[inline(always)]
                |train, header| {
                    let burst = Burst::of(train, header, lane + Lane::from(train.vc.0), packets);
                    sent.push(burst_rings.inside.book(train.first, burst));
                },
            );
            booked[nic] = next;
            if next <= now + SOON {
                alarms.push(ring.book(next, nic));
            } else if next < Ticks::NEVER {
                later.push(Reverse((next, nic)));
            }
        }
        sent.close();
        alarms.close();
        bursts.file();
        soon.file();
    }
}
