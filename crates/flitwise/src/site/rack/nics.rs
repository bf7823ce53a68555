//! The endpoints of a rack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use flitwise_engine::{Calendar, Ticks};

use super::backplane::Reach;
use super::{Backplane, Burst, RackDesign, Refund, Ticket};
use crate::endpoint::Endpoint;
use crate::ids::LinkKind;
use crate::link::CreditReturn;
use crate::network::{Network, Pace};
use crate::stats::Tally;

/// Wake-ups beyond this go to a heap.
const SOON: Ticks = Ticks(255);

pub(super) struct Nics {
    pub(super) endpoints: Box<[Endpoint]>,
    /// The rack's port of each.
    ports: Box<[u16]>,
    radix: usize,
    alarms: Alarms,
    /// Packets, each with its NIC, by the arrival of their tails.
    arrivals: Calendar<(Ticket, u16)>,
    credit_delay: Ticks,
}

struct Alarms {
    /// When each NIC runs next. An entry for another time has been overtaken.
    booked: Box<[Ticks]>,
    soon: Calendar<u16>,
    later: BinaryHeap<Reverse<(Ticks, u16)>>,
}

/// How far ahead anything lies that is on the link of an endpoint.
pub(super) fn horizon(design: &dyn RackDesign, network: &Network) -> Ticks {
    let links = network.classes.iter().filter(|link| link.kind == LinkKind::ENDPOINT);
    let latency = links.map(|link| link.latency.max(link.credit_latency)).max();
    latency.unwrap_or_default() + design.longest_delay()
}

impl Alarms {
    #[inline(always)]
    fn set(&mut self, nic: u16, time: Ticks, now: Ticks) {
        let booked = &mut self.booked[usize::from(nic)];
        if time < *booked {
            *booked = time;
            if time <= now + SOON {
                self.soon.at(time).push(nic)
            } else {
                self.set_later(nic, time)
            }
        }
    }

    #[inline(never)]
    fn set_later(&mut self, nic: u16, time: Ticks) {
        self.later.push(Reverse((time, nic)));
    }

    #[inline(always)]
    fn next_far(&self) -> Ticks {
        self.later.peek().map_or(Ticks::NEVER, |&Reverse((time, _))| time)
    }

    #[inline(never)]
    fn bring_near(&mut self, now: Ticks) {
        while self.next_far() <= now {
            self.later.pop().inspect(|&Reverse((_, nic))| self.soon.at(now).push(nic));
        }
    }
}

impl Nics {
    /// From endpoints in the order of their ports, each with its port in the rack.
    pub(super) fn new(
        nics: impl Iterator<Item = (Endpoint, usize)>,
        backplane: &Backplane,
        design: &dyn RackDesign,
        network: &Network,
    ) -> Self {
        let (endpoints, ports): (Vec<_>, Vec<_>) = nics.map(|(it, port)| (it, port as u16)).unzip();
        let booked = vec![Ticks::NEVER; endpoints.len()].into();
        Self {
            endpoints: endpoints.into(),
            ports: ports.into(),
            radix: backplane.radix.value() as usize,
            alarms: Alarms { booked, soon: Calendar::new(SOON), later: BinaryHeap::new() },
            arrivals: Calendar::new(horizon(design, network)),
            credit_delay: design.credit_delay(),
        }
    }

    /// After so many cycles without an event, only far wake-ups are left.
    pub(super) fn span(&self) -> Ticks {
        self.alarms.soon.span()
    }

    #[inline(always)]
    pub(super) fn next_far_wake(&self) -> Ticks {
        self.alarms.next_far()
    }

    /// The NICs of the `nth` switch.
    pub(super) fn of_switch(&self, nth: usize) -> Range<usize> {
        let before = |nth| self.ports.partition_point(|&port| usize::from(port) < nth * self.radix);
        before(nth)..before(nth + 1)
    }

    /// Between two cycles, of which the second starts `now`.
    pub(super) fn wake_all(&mut self, now: Ticks) {
        self.alarms.booked.fill(now);
        (0..self.ports.len() as u16).for_each(|nic| self.alarms.set_later(nic, now));
    }

    /// Returns whether anything was due.
    #[inline(always)]
    pub(super) fn run(
        &mut self,
        backplane: &mut Backplane,
        now: Ticks,
        (network, pace): (&Network, Pace),
        tally: &mut Tally,
    ) -> bool {
        self.eject(backplane, now, pace);
        if self.alarms.next_far() <= now {
            self.alarms.bring_near(now);
        }
        self.credit(backplane, now)
            | (!self.arrivals.at(now).is_empty() && self.receive(backplane, now, tally))
            | self.inject(backplane, now, (network, pace), tally)
    }

    /// An endpoint takes flits as they come, so their credits are known when they are sent.
    #[inline(always)]
    fn eject(&mut self, backplane: &mut Backplane, now: Ticks, pace: Pace) {
        let Backplane { bursts, refunds, wires, peers, vc_bits, .. } = backplane;
        let bursts = bursts[Reach::Nic as usize].at(now);
        for &Burst { packet, lane, flits, delay, is_tail, .. } in bursts.iter() {
            let (port, first) = (usize::from(lane) >> *vc_bits, now + Ticks(delay.into()));
            let last = first + Ticks(u64::from(flits) - 1);
            self.arrivals.at(last).push_if(is_tail, (packet, peers[port].0 as u16));
            let taken = if pace.credit_return == CreditReturn::FirstFlit { first } else { last };
            let back = taken + Ticks(1 + u64::from(wires[port].credit_latency)) + self.credit_delay;
            refunds[Reach::Inside as usize].at(back).push(Refund { lane, flits, delay: 0 });
        }
        bursts.clear();
    }

    #[inline(always)]
    fn credit(&mut self, backplane: &mut Backplane, now: Ticks) -> bool {
        let Some(due) = backplane.refunds[Reach::Nic as usize].take(now) else { return false };
        for &Refund { lane, flits, .. } in due.iter() {
            let (port, vc) = backplane.split(lane);
            let nic = backplane.peers[port].0 as u16;
            if self.endpoints[usize::from(nic)].refund(vc, flits) {
                self.alarms.set(nic, now, now);
            }
        }
        backplane.refunds[Reach::Nic as usize].recycle(now, due);
        true
    }

    #[inline(never)]
    fn receive(&mut self, backplane: &mut Backplane, now: Ticks, tally: &mut Tally) -> bool {
        let arrivals = self.arrivals.at(now);
        for &(ticket, nic) in arrivals.iter() {
            if self.endpoints[usize::from(nic)].take_whole(&backplane.packets[ticket], now, tally) {
                self.alarms.set(nic, now, now);
            }
            backplane.packets.remove(ticket);
        }
        arrivals.clear();
        true
    }

    #[inline(always)]
    fn inject(
        &mut self,
        backplane: &mut Backplane,
        now: Ticks,
        (network, pace): (&Network, Pace),
        tally: &mut Tally,
    ) -> bool {
        let Some(due) = self.alarms.soon.take(now) else { return false };
        for &nic in due.iter() {
            let index = usize::from(nic);
            if self.alarms.booked[index] != now {
                continue;
            }
            self.alarms.booked[index] = Ticks::NEVER;
            let next = self.endpoints[index].run(now, network, pace, tally, |train, header| {
                let burst = Burst {
                    packet: header.map(|it| backplane.packets.insert(it)).unwrap_or_default(),
                    lane: backplane.lane(self.ports[index].into(), train.vc),
                    flits: train.flits,
                    delay: 0,
                    is_head: header.is_some(),
                    is_tail: false,
                };
                backplane.bursts[Reach::Inside as usize].at(train.first).push(burst);
            });
            self.alarms.set(nic, next, now);
        }
        self.alarms.soon.recycle(now, due);
        true
    }
}
