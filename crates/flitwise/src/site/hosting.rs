//! Running the ranks of a site, and passing on what they and their NICs have to say.

use std::sync::Arc;

use flitwise_engine::Ticks;

use super::shared::{Content, Signal};
use super::{Chassis, Cycle};
use crate::endpoint::{Endpoint, News};
use crate::host::{Deployments, Event, Hosts, Letter, Mail, Order};
use crate::network::Network;
use crate::stats::Tally;

impl Chassis {
    /// Takes in the ranks that run here, if a node of its endpoints has any.
    pub(crate) fn house(
        &mut self,
        deployments: &Arc<Deployments>,
        mail: &Arc<Mail>,
        network: &Network,
    ) {
        for endpoint in &mut self.endpoints {
            if deployments.is_host(network.nodes.owner(endpoint.id()).0) {
                endpoint.backlog.fit_doorbell();
                self.hosts.get_or_insert_with(|| Box::new(Hosts::new(self.id, deployments, mail)));
            }
        }
    }

    /// Has a program's ranks begin at a `time` that has not passed.
    pub(crate) fn begin_program(&mut self, job: u8, time: Ticks) {
        self.hosts.iter_mut().for_each(|hosts| hosts.begin(job, time));
    }

    /// Stops a program, and gives up its messages that wait.
    pub(crate) fn cut_off(&mut self, job: u8, now: Ticks) {
        if let Some(hosts) = &mut self.hosts {
            hosts.halt(|it| it == job, now);
            self.endpoints.iter_mut().for_each(|nic| nic.backlog.retain(|it| it != job));
        }
    }

    /// Has a rank of this site send for another simulator.
    pub(crate) fn post(&mut self, letter: Letter, time: Ticks, network: &Network) {
        if let Some(hosts) = &mut self.hosts {
            hosts.raise(time, letter.sender(), Event::Post(letter), network);
        }
        self.await_hosts(Ticks::ZERO);
    }

    /// Books a cycle for the ranks' next event, unless one is booked that is not before `earliest`.
    /// Any stage will do, since they run in every cycle that does.
    pub(crate) fn await_hosts(&mut self, earliest: Ticks) {
        let Some(hosts) = &mut self.hosts else { return };
        if hosts.booked < earliest || hosts.next_event() < hosts.booked {
            hosts.booked = hosts.next_event();
            self.wheel.wake(self.endpoint_stages, 0, hosts.booked);
        }
    }
}

/// Turns the news of a NIC that has just run into events.
#[inline(never)]
pub(super) fn relay_news(
    endpoint: &mut Endpoint,
    hosts: &mut Hosts,
    now: Ticks,
    network: &Network,
    tally: &mut Tally,
) {
    let id = endpoint.id();
    for news in endpoint.backlog.take_news() {
        let mut time = now;
        let (address, event) = match news {
            News::Left(rank, step) => {
                tally.jobs[usize::from(rank.job)].program.raised += 1;
                (rank, Event::Done(step))
            }
            News::Arrived(source, number) => {
                let letter = hosts.mail.fetch([source, id], number);
                time += hosts.delay_of(&letter, &network.units);
                tally.expect_activity(time);
                (letter.to, Event::Arrival(letter))
            }
            News::Combined(rank, tree) => (rank, Event::Combined(tree)),
        };
        hosts.raise(time, address, event, network);
    }
}

impl Cycle<'_> {
    /// Takes the ranks' events of this cycle. Their NICs act on them from the next.
    #[inline(never)]
    pub(super) fn run_hosts(&mut self) {
        let (network, next) = (self.network, self.next());
        let Chassis { hosts: Some(hosts), endpoints, wires, wheel, endpoint_stages, id, .. } =
            &mut *self.chassis
        else {
            return;
        };
        hosts.run(next, network, self.tally);
        for order in hosts.outbox.orders.drain(..) {
            let index =
                wires[network.topology.attachment(order.endpoint()).1.index()].peer as usize;
            match order {
                Order::Send { way, letter, created, awaited_by } => {
                    let backlog = &mut endpoints[index].backlog;
                    let number =
                        backlog.post((&letter, way[1]), (created, awaited_by), network, self.tally);
                    hosts.mail.leave(way, number, letter);
                }
                Order::Contribute(packet) => {
                    endpoints[index].send_control(packet, self.now, self.tally)
                }
            }
            wheel.wake(*endpoint_stages, index, next);
        }
        for (site, time, note) in hosts.outbox.notes.drain(..) {
            self.post.send_signal(*id, site, time, Signal(Content::Host(Box::new(note))));
        }
        self.chassis.await_hosts(next);
    }
}
