//! Sites: a switch of any model with its endpoints, links and protocol hooks.
//!
//! A site steps on its switch's core clock. Within a core cycle run, in this order: protocol
//! timers and signals, the switch's stages, the endpoints, then the ranks of programs. A stage on a
//! link's clock acts in the core cycle that contains its edge.

mod chassis;
mod cycle;
mod hooks;
mod hosting;
mod inspection;
mod shared;

use std::ops::Range;
use std::sync::Arc;

pub use chassis::Chassis;
pub use cycle::Cycle;
use cycle::consume;
use flitwise_engine::{Outlook, Post, Ticks, Violation, prefetch};
pub use inspection::InputBuffer;
pub(crate) use shared::Local;
pub use shared::Scratch;
use shared::Traffic;

use crate::endpoint::Activity;
use crate::ids::Port;
use crate::link::LinkSpec;
use crate::network::Network;
use crate::switch::{Survey, Switch, Wait};

/// A switch in its chassis. Calls are dynamic once per window here, and static inside.
pub struct Site(Box<dyn AnySite>);

struct Mounted<S> {
    network: Arc<Network>,
    chassis: Chassis,
    switch: S,
}

trait AnySite: Send {
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks;
    fn prefetch(&self, outlook: Outlook);
    fn parts(&self) -> (&Chassis, &dyn Switch);
    fn parts_mut(&mut self) -> (&mut Chassis, &mut dyn Switch);
}

impl Site {
    /// Mounts a switch, whose stages have been added to the chassis's wheel.
    pub fn new<S: Switch + 'static>(
        network: &Arc<Network>,
        mut chassis: Chassis,
        switch: S,
    ) -> Self {
        chassis.start();
        Self(Box::new(Mounted { network: network.clone(), chassis, switch }))
    }

    pub(crate) fn chassis(&self) -> &Chassis {
        self.0.parts().0
    }

    pub(crate) fn chassis_mut(&mut self) -> &mut Chassis {
        self.0.parts_mut().0
    }

    /// Stops all sending, so that the network can drain.
    pub(crate) fn abandon_jobs(&mut self, now: Ticks) {
        let Chassis { endpoints, hosts, .. } = self.chassis_mut();
        endpoints.iter_mut().for_each(|endpoint| endpoint.backlog.abandon());
        hosts.iter_mut().for_each(|hosts| hosts.halt(|_| true, now));
    }

    pub(crate) fn survey(&mut self, survey: &mut Survey) {
        self.0.parts_mut().1.survey(survey);
    }

    /// The ports of the endpoints that have something to send, and how each fares.
    pub(crate) fn survey_sources(
        &mut self,
        survey: &Survey,
    ) -> impl Iterator<Item = (Port, Activity)> {
        self.0.parts_mut().0.endpoints.iter_mut().filter_map(|endpoint| endpoint.survey(survey))
    }

    pub(crate) fn waits(&self) -> Vec<Wait> {
        self.0.parts().1.waits()
    }

    /// Whether every counter is back where it began.
    pub(crate) fn is_drained(&self) -> bool {
        let (chassis, switch) = self.0.parts();
        switch.is_drained() && chassis.is_drained()
    }
}

impl flitwise_engine::Site for Site {
    type Messages = Traffic;
    type Local = Local;

    #[inline]
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks {
        self.0.advance(window, post, local)
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        if outlook == Outlook::AfterNext { prefetch(&*self.0) } else { self.0.prefetch(outlook) }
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

    fn parts(&self) -> (&Chassis, &dyn Switch) {
        (&self.chassis, &self.switch)
    }

    fn parts_mut(&mut self) -> (&mut Chassis, &mut dyn Switch) {
        (&mut self.chassis, &mut self.switch)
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
    inbox.forward.clear();
    inbox.cargo.clear();
    inbox.backward.clear();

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
    let link @ LinkSpec { clock, .. } = pace.link(network, endpoint.class);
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
            endpoint.release(next_edge, network, |train| {
                let wake = |time| wheel.wake(*endpoint_stages, index, time);
                switch.credit(consume(train, (port, &link), pace, wake), cycle.now, network, wheel);
            });
        }
    }
    wheel.wake(*endpoint_stages, index, clock.ceil(next));
}
