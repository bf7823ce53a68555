//! A site of one switch.
//!
//! It steps on its switch's core clock. Within a core cycle run, in this order: protocol timers and
//! signals, the switch's stages, the endpoints, then the ranks of programs. A stage on a link's
//! clock acts in the core cycle that contains its edge.

use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::{Outlook, Post, Ticks, Violation, prefetch};

use super::cycle::consume;
use super::switch::Switch;
use super::{AnySite, Chassis, Cycle, Local, Scratch, Site, Traffic, hosting};
use crate::endpoint::{Endpoint, survey_sources};
use crate::ids::Port;
use crate::network::Network;
use crate::survey::{Survey, Wait};

struct Mounted<S> {
    network: Arc<Network>,
    chassis: Chassis,
    switch: S,
}

impl Site {
    /// Mounts a switch, whose stages have been added to the chassis's wheel.
    pub fn new<S: Switch + 'static>(
        network: &Arc<Network>,
        mut chassis: Chassis,
        switch: S,
    ) -> Self {
        chassis.wake_endpoints(Ticks::ZERO);
        chassis.await_hosts(Ticks::ZERO);
        Self(Box::new(Mounted { network: network.clone(), chassis, switch }))
    }
}

impl<S: Switch> AnySite for Mounted<S> {
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks {
        let Local { tally, scratch, candidates } = local;
        let (network, chassis) = (&*self.network, &mut self.chassis);
        let mut cycle = Cycle { now: window.start, network, chassis, post, tally, candidates };
        let switch = &mut self.switch;
        Violation::catch(|| run_window(switch, &mut cycle, scratch, window.end)).unwrap_or_else(
            |Violation(what)| {
                let (switch, ns) = (cycle.chassis.id, network.units.ns(cycle.now));
                Violation(format!("switch {switch} at {ns} ns: {what}")).raise()
            },
        )
    }

    fn prefetch(&self, outlook: Outlook) {
        if outlook == Outlook::Settling {
            self.chassis.wheel.prefetch_all();
            prefetch(&*self.chassis.endpoints);
            self.chassis.hosts.iter().for_each(|hosts| hosts.prefetch());
        } else {
            self.chassis.wheel.prefetch();
        }
        prefetch(&*self.chassis.wires);
        self.switch.prefetch(outlook);
    }

    fn chassis(&self) -> Option<&Chassis> {
        Some(&self.chassis)
    }

    fn chassis_mut(&mut self) -> Option<&mut Chassis> {
        Some(&mut self.chassis)
    }

    fn endpoints(&self) -> &[Endpoint] {
        &self.chassis.endpoints
    }

    fn endpoints_mut(&mut self) -> &mut [Endpoint] {
        &mut self.chassis.endpoints
    }

    fn wake_endpoints(&mut self, now: Ticks) {
        self.chassis.wake_endpoints(now);
    }

    fn flits_sent(&self, report: &mut dyn FnMut(u32, Port, u64)) {
        for (port, wire) in (0..).map(Port).zip(&self.chassis.wires) {
            report(self.chassis.id, port, wire.flits_sent);
        }
    }

    fn survey(&mut self, survey: &mut Survey, report: &mut dyn FnMut(u32, &Survey)) {
        survey.clear();
        self.switch.survey(survey);
        survey_sources(&mut self.chassis.endpoints, survey);
        report(self.chassis.id, survey);
    }

    fn waits(&self) -> Vec<Vec<Wait>> {
        vec![self.switch.waits()]
    }

    fn undrained(&self) -> Option<u32> {
        (!self.switch.is_drained() || !self.chassis.is_drained()).then_some(self.chassis.id)
    }
}

#[inline(never)]
fn run_window<S: Switch>(
    switch: &mut S,
    cycle: &mut Cycle,
    scratch: &mut Scratch,
    until: Ticks,
) -> Ticks {
    let (network, chassis, inbox) = (cycle.network, &mut *cycle.chassis, cycle.post.inbox());
    chassis.wheel.skip_to(cycle.now);
    let mut headers = inbox.cargo.iter();
    for train in &inbox.forward {
        chassis.wires[train.port.index()].count_arrival(train);
        switch.accept(
            train,
            if train.is_head() { headers.next() } else { None },
            network,
            &mut chassis.wheel,
        );
    }
    for &credit in &inbox.backward {
        switch.credit(credit, cycle.now, network, &mut chassis.wheel);
    }
    inbox.clear();

    let hooked = chassis.has_hooks();
    if hooked {
        cycle.await_timers_and_signals(cycle.now);
    }
    loop {
        cycle.now = match cycle.chassis.wheel.begin_cycle(until) {
            Ok(now) => now,
            Err(next_event) => return next_event,
        };
        if hooked {
            cycle.run_timers_and_signals(switch);
        }
        switch.run(cycle, scratch);
        if hooked {
            cycle.carry_out_deeds();
        }
        cycle.run_due(cycle.chassis.endpoint_stages, |index, cycle| {
            run_endpoint(switch, index, cycle)
        });
        if cycle.chassis.hosts.as_ref().is_some_and(|hosts| hosts.are_due(cycle.next())) {
            cycle.run_hosts();
        }
        cycle.chassis.wheel.end_cycle();
    }
}

#[inline(never)]
fn run_endpoint<S: Switch>(switch: &mut S, index: usize, cycle: &mut Cycle) {
    let (network, pace) = (cycle.network, S::pace(cycle.network));
    let Chassis { wheel, wires, endpoints, endpoint_stages, hosts, .. } = &mut *cycle.chassis;
    let Some(endpoint) = endpoints.get_mut(index) else { return };
    let clock = pace.link(network, endpoint.class).clock;
    let mut next = clock.ceil(cycle.now);
    if next < cycle.now + pace.core.period() {
        let edge = next;
        next = endpoint.run(edge, network, pace, cycle.tally, |train, header| {
            wires[train.port.index()].count_arrival(train);
            switch.accept(train, header, network, wheel);
        });
        if let Some(hosts) = hosts {
            hosting::relay_news(endpoint, hosts, edge, network, cycle.tally);
        }
        if endpoint.can_block() {
            let (port, next_edge) = (endpoint.port, clock.ceil(cycle.now) + clock.period());
            let link = pace.link(network, endpoint.class);
            endpoint.release(next_edge, network, |train| {
                let wake = |time| wheel.wake(*endpoint_stages, index, time);
                switch.credit(consume(train, (port, &link), pace, wake), cycle.now, network, wheel);
            });
        }
    }
    wheel.wake(*endpoint_stages, index, clock.ceil(next));
}
