//! What a use of the stash can see and do.

use flitwise_engine::Ticks;

use super::Location;
use super::pool::Deletion;
use super::side_band::Message;
use crate::ids::Port;
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::site::Cycle;
use crate::stats::{Event, Setback};
use crate::switch::tiled::Tiled;

/// A use's hold on its switch, during one call.
///
/// The input that stored a packet commands the stash over the side-band network. It can do so only
/// once the location has been announced to it, so a command that is given earlier waits.
pub struct Access<'a, 'cycle> {
    /// The time of what the use is told.
    pub now: Ticks,
    pub(super) switch: &'a mut Tiled,
    pub(super) cycle: &'a mut Cycle<'cycle>,
}

impl<'cycle> Access<'_, 'cycle> {
    /// The network.
    pub fn network(&self) -> &'cycle Network {
        self.cycle.network
    }

    /// The stored header, which is the packet's as it was before [`taken`](super::StashUse::taken).
    pub fn packet(&mut self, location: Location) -> &mut Packet {
        &mut self.switch.stash().pool[location].packet
    }

    /// The input from which a packet was stored.
    pub fn origin(&mut self, location: Location) -> Port {
        self.switch.stash().pool[location].origin
    }

    /// Whether the packet itself went on when this was stored.
    pub fn is_copy(&mut self, location: Location) -> bool {
        self.switch.stash().pool[location].is_copy
    }

    /// Tells the input of a packet that has been stored where it is.
    pub fn announce(&mut self, location: Location) {
        self.switch.stash().side_band.send(Message::Located(location), self.now);
    }

    /// Has a packet sent through the switch again. It stays stored.
    pub fn retrieve(&mut self, location: Location) {
        let stash = self.switch.stash();
        let entry = &mut stash.pool[location];
        if !std::mem::replace(&mut entry.is_wanted, true) && entry.is_announced {
            stash.side_band.send(Message::Retrieve(location), self.now);
        }
    }

    /// Has a packet's place freed, as soon as it is not being read.
    pub fn delete(&mut self, location: Location) {
        let stash = self.switch.stash();
        let entry = &mut stash.pool[location];
        entry.deletion = Deletion::Ordered;
        if entry.is_announced {
            stash.side_band.send(Message::Delete(location), self.now);
        }
    }

    /// In place of announcing it: the stash itself sends a packet on, behind those that it has
    /// released before, and then frees its place.
    pub fn release(&mut self, location: Location) {
        let entry = &mut self.switch.stash().pool[location];
        (entry.is_wanted, entry.deletion) = (true, Deletion::Due);
        self.switch.read_out(location, self.now, self.cycle);
    }

    /// The stash itself sends a copy of a packet on under another `header`, behind those that it has
    /// released before. The packet stays stored.
    pub fn read_as(&mut self, location: Location, header: &Packet) {
        let port = self.switch.stash().pool[location].port;
        self.switch.enter_retrieval_vc(port.into(), header, None, self.now, self.cycle);
    }

    /// Counts a job's packets of collectives that have ended here, and that begin.
    pub(super) fn count_combining(&mut self, job: u8, ended: u64, begun: u64) {
        let program = &mut self.cycle.tally.jobs[usize::from(job)].program;
        program.taken += ended;
        program.raised += begun;
    }

    /// Has the packets that were not [admitted](super::StashUse::admits) asked about again.
    pub fn readmit(&mut self) {
        if !self.switch.stash().barred.is_empty() {
            self.switch.readmit(self.cycle);
        }
    }

    /// Creates a control packet, which enters the switch on a port's R VC.
    pub fn send(&mut self, port: Port, mut packet: Packet) {
        packet.flags.insert(Flags::CONTROL);
        packet.flags.remove(Flags::MEASURED);
        packet.injected = self.now;
        self.switch.enter_retrieval_vc(port.index(), &packet, None, self.now, self.cycle);
    }

    /// The port of an endpoint, if it hangs on this switch.
    pub fn port_of(&self, endpoint: u32) -> Option<Port> {
        let (switch, port) = self.network().topology.attachment(endpoint);
        (switch == self.cycle.switch()).then_some(port)
    }

    /// Flits in this switch that are routed to an output.
    pub fn backlog(&self, output: Port) -> u32 {
        self.switch.outputs[output.index()].flits_bound
    }

    /// Now, if an input holds more than this `part` of the buffer that it has not lent; or else a
    /// time before which it cannot.
    pub fn fuller_than(&self, input: Port, part: f64) -> Ticks {
        let Tiled { store, input_lanes, shape, design, .. } = &*self.switch;
        let buffer = Tiled::input_buffer(input_lanes, shape, design, input.index());
        self.cycle.fuller_than(part, store, buffer)
    }

    /// From the start of a flit's transmission to its arrival at an input.
    pub fn flight(&self, input: Port) -> Ticks {
        self.network().class(self.switch.outputs[input.index()].class).flight()
    }

    /// Says that a timer may act at `time`, so that silence until then is no deadlock.
    pub fn expect_activity(&mut self, time: Ticks) {
        self.cycle.tally.expect_activity(time);
    }

    /// Ends the run as stuck, because a stored packet has passed the retry limit.
    pub fn give_up(&mut self, location: Location) {
        let packet = *self.packet(location);
        self.cycle.tally.give_up(&packet, self.now, Setback::Retries);
    }

    /// Counts that a stored packet is sent for a second or later time.
    pub fn count_retransmission(&mut self, location: Location) {
        let packet = *self.packet(location);
        self.cycle.tally.count(Event::Retransmission, &packet);
    }
}
