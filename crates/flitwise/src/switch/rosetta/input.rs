//! An input routes each packet as it arrives, and asks for its output.

use flitwise_engine::{Seed, Ticks};
use rustc_hash::FxHashMap;

use super::news::News;
use super::output::Output;
use super::requests::Requests;
use super::{Design, Path, Rosetta};
use crate::buffer::{Queue, Slot};
use crate::ids::{Port, TrafficClass, Vc, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::protocol::FabricAck;
use crate::routing::{Route, Sensor};
use crate::site::{Cycle, InputBuffer};

/// In a credit, stands for the output of a packet that was dropped.
const NOWHERE: u8 = u8::MAX;

#[derive(Clone, Copy, Default)]
pub(super) struct Input {
    /// When its row bus has carried all that has been granted.
    pub(super) bus_free_at: Ticks,
    /// The packets that have no route yet, arrived or not.
    pub(super) arriving: Queue,
}

/// The first hop of an ordered flow, which holds for as long as it has packets under way.
struct Pin {
    route: Route,
    era: usize,
    unacknowledged: u32,
}

/// By source, destination and class.
#[derive(Default)]
pub(super) struct Pins(FxHashMap<(u32, u32, TrafficClass), Pin>);

impl Pins {
    fn route_of(&self, packet: &Packet, era: usize) -> Option<Route> {
        let pin = self.0.get(&(packet.source, packet.destination, packet.class()))?;
        (pin.era == era).then_some(pin.route)
    }

    fn hold(&mut self, packet: &Packet, route: Route, era: usize) {
        let entry = self.0.entry((packet.source, packet.destination, packet.class()));
        let pin = entry.or_insert(Pin { route, era, unacknowledged: 0 });
        *pin = Pin { route, era, unacknowledged: pin.unacknowledged + 1 };
    }

    pub(super) fn release(&mut self, ack: &FabricAck) {
        let flow = (ack.source, ack.packet.destination, ack.packet.class);
        if ack.is_pinned {
            let pin = self.0.get_mut(&flow).expect("a flow is pinned until all is acknowledged");
            pin.unacknowledged -= 1;
            if pin.unacknowledged == 0 {
                self.0.remove(&flow);
            }
        }
    }
}

impl Rosetta {
    #[inline(always)]
    pub(super) fn run_input(&mut self, port: Port, cycle: &mut Cycle) {
        while !self.inputs[port.index()].arriving.is_empty() {
            let head = self.store.front(self.inputs[port.index()].arriving);
            let arrival = cycle.network.pace.core.ceil(self.store[head].first);
            if arrival > cycle.now {
                return cycle.wake(self.input_stages, port.index(), arrival);
            }
            // A packet that waits for a route has been inspected already.
            let is_new = !std::mem::replace(&mut self.store[head].is_promised, true);
            if is_new && cycle.inspects() && !self.admit(port, head, cycle) {
                self.drop_front(port, cycle);
            } else if let Some(route) = self.route(port, head, cycle) {
                self.request(port, route, cycle);
            } else {
                return cycle.wake(self.input_stages, port.index(), cycle.next());
            }
        }
    }

    #[inline(never)]
    fn admit(&mut self, port: Port, head: Slot, cycle: &mut Cycle) -> bool {
        let waiting = self.virtual_outputs.iter().filter(|(path, _)| path.input == port);
        let queues = waiting.map(|(_, &queue)| queue).chain([self.inputs[port.index()].arriving]);
        cycle.admit(&mut self.store, head, InputBuffer { port, queues, lag: self.design.pipeline })
    }

    /// After its first switch, an ordered flow goes by lots of its own and sees no queues.
    #[inline(always)]
    fn route(&mut self, port: Port, head: Slot, cycle: &mut Cycle) -> Option<Route> {
        let (network, packet) = (cycle.network, self.store.packet(head));
        let mut sensor = Outputs {
            outputs: &mut self.outputs,
            requests: &self.requests,
            news: &mut self.news,
            design: &self.design,
            network,
            class: packet.class(),
            is_blind: false,
            now: cycle.now,
        };
        let (mut time, mut lane) = (cycle.now, port.index());
        if network.keeps_order(packet) {
            if packet.switches_passed > 0 {
                let flow = Seed(packet.source.into()).child(packet.destination.into());
                (time, lane, sensor.is_blind) = (Ticks(flow.0), 0, true);
            } else if let route @ Some(_) =
                self.pins.route_of(packet, network.failures.era(cycle.now))
            {
                return route;
            }
        }
        cycle.route_with_lots_of(time, packet, lane, &mut sensor).map(|(route, _)| route)
    }

    /// Moves the first packet of an input to its virtual output queue.
    #[inline(always)]
    fn request(&mut self, port: Port, route: Route, cycle: &mut Cycle) {
        let (network, head) = (cycle.network, self.store.front(self.inputs[port.index()].arriving));
        let (packet, output) = (self.store.packet(head), &self.outputs[route.port.index()]);
        let (class, flits) = (packet.class(), u32::from(packet.flits));
        let design = &self.design.ports[output.kind.index()];
        let vc = Vc(one_of(route, packet).0 + class.0 * design.vcs_each as u8);
        let is_lossy = packet.is_data() && network.traffic.get(class).is_some_and(|it| it.is_lossy);
        if is_lossy && self.backlog(route.port, class) > design.drops_above[class.index()] {
            cycle.tally.count_drop(packet, cycle.now);
            return self.drop_front(port, cycle);
        }
        if packet.switches_passed == 0 && network.keeps_order(packet) {
            self.pins.hold(packet, route, network.failures.era(cycle.now));
        }
        let (slot, _) = self.store.take(&mut self.inputs[port.index()].arriving, flits, cycle.now);
        route.stamp(self.store.header(slot));
        let path = Path { input: port, output: route.port, vc };
        self.store.push(self.virtual_outputs.entry(path).or_default(), slot);

        let (requests, output) =
            (&mut self.requests[self.lane(route.port, vc)], &mut self.outputs[route.port.index()]);
        requests.insert(self.layout.seats[port.index()]);
        requests.flits += flits;
        output.requested += flits;
        output.wanted.set(vc, true);
        cycle.wake(self.output_stages, route.port.index(), output.opens_at.max(cycle.now));
    }

    /// The first packet of an input is gone as soon as it has arrived whole.
    #[inline(never)]
    fn drop_front(&mut self, port: Port, cycle: &mut Cycle) {
        let (network, input) = (cycle.network, &mut self.inputs[port.index()]);
        let (slot, last_arrival) = self.store.take(&mut input.arriving, u32::MAX, cycle.now);
        let (packet, vc) = (*self.store.packet(slot), self.store[slot].vc);
        let start = cycle.now.max(input.bus_free_at);
        let gone = self.design.crossing(network.pace.core, start, packet.flits, last_arrival);
        input.bus_free_at = gone.last;
        cycle.return_credit_with_news((port, vc), gone, (NOWHERE, 0), network.pace);
        self.store.remove_header(slot);
        self.store.remove(slot);
        cycle.count_discarded();
        self.acknowledge(&packet, None, cycle);
    }
}

/// One of a route's VCs, and the same for all packets to a destination. An endpoint needs only one.
#[inline(always)]
fn one_of(route: Route, packet: &Packet) -> Vc {
    let is_single = route.step().is_none() || route.vcs == route.vcs.lowest();
    let nth = if is_single { 0 } else { packet.destination % route.vcs.count() };
    route.vcs.iter().nth(nth as usize).expect("a route has a VC")
}

/// What a routing may sense.
struct Outputs<'a> {
    outputs: &'a mut [Output],
    requests: &'a [Requests],
    news: &'a mut News,
    design: &'a Design,
    network: &'a Network,
    class: TrafficClass,
    is_blind: bool,
    now: Ticks,
}

impl Sensor for Outputs<'_> {
    fn queue(&mut self, port: Port, _: VcSet) -> u32 {
        if self.is_blind { 0 } else { self.outputs[port.index()].depth(self.now, self.network) }
    }

    fn queue_beyond(&mut self, port: Port, onward: Port) -> u32 {
        let wait = if self.is_blind { Ticks::ZERO } else { self.news.read(port, onward, self.now) };
        self.network.class(self.outputs[port.index()].class).clock.cycle_of(wait) as u32
    }

    fn with_room(&mut self, port: Port, vcs: VcSet, flits: u16) -> VcSet {
        let output = &mut self.outputs[port.index()];
        let first = self.class.0 * self.design.ports[output.kind.index()].vcs_each as u8;
        output.credits.settle(self.now);
        vcs.filter(|vc| {
            let vc = Vc(vc.0 + first);
            let ahead = self.requests[port.index() * self.design.vcs + vc.index()].flits;
            output.credits.is_sure_to_take(vc, ahead, flits)
        })
    }
}
