//! Putting the switch's questions to the uses, and running their timers and the side-band.

use flitwise_engine::Ticks;

use super::pool::Deletion;
use super::side_band::Message;
use super::{Access, Blocked, Handling, Inlet, Location, Relief, StashUse};
use crate::buffer::Slot;
use crate::ids::Port;
use crate::site::Cycle;
use crate::switch::tiled::Tiled;

impl Tiled {
    /// Lets the uses act as of `now`, and books a wake-up for what they have set going.
    #[inline(always)]
    pub(super) fn consult<R>(
        &mut self,
        now: Ticks,
        cycle: &mut Cycle,
        ask: impl FnOnce(&mut [Box<dyn StashUse>], &mut Access) -> R,
    ) -> R {
        let mut uses = std::mem::take(&mut self.stash().uses);
        let answer = ask(&mut uses, &mut Access { now, switch: self, cycle });
        let stash = self.stash();
        let timers = uses.iter().map(|it| it.next_timer());
        let next = timers.fold(stash.side_band.next_delivery(), Ticks::min);
        // What took their place is empty, and not worth a call to drop it.
        std::mem::forget(std::mem::replace(&mut stash.uses, uses));
        if next < stash.booked {
            let time = cycle.network.pace.core.ceil(next.max(cycle.next()));
            stash.booked = stash.booked.min(time);
            cycle.wake(self.stages.multiplexers, self.side_band_stage(), time);
        }
        answer
    }

    /// Whether the uses let the data packet at the front of an end port go on.
    #[inline]
    pub(crate) fn uses_admit(&mut self, head: Slot, port: Port) -> bool {
        let packet = &*self.store.header(head);
        let mut uses = self.stash.iter().flat_map(|stash| &stash.uses);
        uses.all(|it| it.admits(packet, port))
    }

    /// What is to be done with a packet at the front of an input, and for which use.
    #[inline(never)]
    pub(crate) fn ask_handling(
        &mut self,
        head: Slot,
        inlet: Inlet,
        cycle: &mut Cycle,
    ) -> (Handling, u8) {
        let mut packet = *self.store.header(head);
        let wish = self.consult(cycle.now, cycle, |uses, stash| {
            let wishes = uses.iter_mut().map(|it| it.arrival(&mut packet, inlet, stash));
            wishes.zip(0..).find(|&(handling, _)| handling != Handling::Pass)
        });
        *self.store.header(head) = packet;
        wish.unwrap_or_default()
    }

    /// The same for a collective's packet.
    #[cold]
    pub(crate) fn ask_combining(&mut self, head: Slot, cycle: &mut Cycle) -> (Handling, u8) {
        let packet = *self.store.header(head);
        let user = self.consult(cycle.now, cycle, |uses, stash| {
            uses.iter().position(|it| it.combines(&packet, stash))
        });
        user.map_or_else(Default::default, |user| (Handling::Hold, user as u8))
    }

    /// What is to be done about a blocked packet, and for which use.
    pub(crate) fn ask_relief(&mut self, blocked: &Blocked, cycle: &mut Cycle) -> (Relief, u8) {
        self.consult(cycle.now, cycle, |uses, stash| {
            let (mut earliest, mut waits) = (Ticks::NEVER, false);
            for (it, user) in uses.iter_mut().zip(0..) {
                match it.blocked(blocked, stash) {
                    Relief::NoneUntil(time) => earliest = earliest.min(time),
                    Relief::Wait(time) => (earliest, waits) = (earliest.min(time), true),
                    relief => return (relief, user),
                }
            }
            (if waits { Relief::Wait(earliest) } else { Relief::NoneUntil(earliest) }, 0)
        })
    }

    /// Tells the use that has stored a packet something about it.
    #[inline(always)]
    pub(super) fn tell_user(
        &mut self,
        location: Location,
        now: Ticks,
        cycle: &mut Cycle,
        tell: impl FnOnce(&mut dyn StashUse, &mut Access),
    ) {
        let user = usize::from(self.stash().pool[location].user);
        self.consult(now, cycle, |uses, stash| tell(&mut *uses[user], stash));
    }

    /// Shows the uses a control packet that leaves by an end port at `time`.
    #[inline(never)]
    pub(crate) fn show_control(&mut self, head: Slot, port: Port, time: Ticks, cycle: &mut Cycle) {
        let packet = *self.store.header(head);
        if packet.is_intact() {
            self.consult(cycle.network.pace.core.ceil(time), cycle, |uses, stash| {
                uses.iter_mut().for_each(|it| it.control(&packet, port, stash));
            });
        }
    }

    #[inline(never)]
    pub(crate) fn run_side_band(&mut self, cycle: &mut Cycle) {
        if self.stash().booked > cycle.now {
            return;
        }
        self.stash().booked = Ticks::NEVER;
        while let Some(message) = self.stash().side_band.receive(cycle.now) {
            cycle.tally.expect_activity(cycle.now);
            self.deliver(message, cycle);
        }
        self.consult(cycle.now, cycle, |uses, stash| {
            let now = stash.now;
            uses.iter_mut().filter(|it| it.next_timer() <= now).for_each(|it| it.timer(stash));
        });
    }

    #[inline(always)]
    fn deliver(&mut self, message: Message, cycle: &mut Cycle) {
        let stash = self.stash();
        match message {
            Message::Located(location) => {
                let entry = &mut stash.pool[location];
                entry.is_announced = true;
                if entry.deletion == Deletion::Ordered {
                    entry.is_wanted = false;
                    stash.side_band.send(Message::Delete(location), cycle.now);
                } else if entry.is_wanted {
                    stash.side_band.send(Message::Retrieve(location), cycle.now);
                }
            }
            Message::Retrieve(location) => self.read_out(location, cycle.now, cycle),
            Message::Delete(location) => {
                stash.pool[location].deletion = Deletion::Due;
                self.free_if_due(location, cycle.now, cycle);
            }
        }
    }
}
