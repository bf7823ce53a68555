//! End-to-end retransmission: the first switch keeps a copy of each packet until it is acknowledged.

use slab::Slab;

use super::pool::Location;
use super::side_band::Message;
use crate::packet::{Flags, Packet};

/// What an end port knows of a packet that it has sent on.
#[derive(Clone, Copy, Debug)]
enum Outstanding {
    /// Neither its copy's location nor its acknowledgement has come.
    Sent,
    Located(Location),
    /// Its acknowledgement has overtaken the location.
    Answered {
        negative: bool,
    },
}

/// The end ports' tracking tables. A packet carries its entry's tag, and its acknowledgement
/// brings the tag back.
#[derive(Default)]
pub(super) struct Retransmission {
    outstanding: Slab<Outstanding>,
}

impl Retransmission {
    #[inline]
    pub(super) fn covers(&self, packet: &Packet) -> bool {
        !packet.flags.has(Flags::CONTROL)
    }

    #[inline]
    pub(super) fn track(&mut self, packet: &mut Packet) {
        packet.stash_tag = self.outstanding.insert(Outstanding::Sent) as u32;
        packet.flags.insert(Flags::STASHED);
    }

    /// A location message has come. Returns the command for the stash, if one is due.
    #[inline]
    pub(super) fn locate(&mut self, tag: u32, location: Location) -> Option<Message> {
        match std::mem::replace(&mut self.outstanding[tag as usize], Outstanding::Located(location))
        {
            Outstanding::Answered { negative } => Some(self.command(tag, location, negative)),
            _ => None,
        }
    }

    /// An acknowledgement has come. Returns the command for the stash, if one is due.
    #[inline]
    pub(super) fn acknowledge(&mut self, ack: &Packet) -> Option<Message> {
        if !ack.flags.has(Flags::STASHED) {
            return None;
        }
        let negative = ack.flags.has(Flags::NEGATIVE);
        match &mut self.outstanding[ack.stash_tag as usize] {
            &mut Outstanding::Located(location) => {
                Some(self.command(ack.stash_tag, location, negative))
            }
            entry => {
                *entry = Outstanding::Answered { negative };
                None
            }
        }
    }

    fn command(&mut self, tag: u32, location: Location, negative: bool) -> Message {
        if negative {
            return Message::Retrieve(location);
        }
        self.outstanding.remove(tag as usize);
        Message::Delete(location)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.outstanding.is_empty()
    }
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn the_delete_follows_whichever_message_is_later() {
        let location = Location(7);
        let (mut table, mut packet) = (Retransmission::default(), Packet::default());

        table.track(&mut packet);
        assert_eq!(table.locate(packet.stash_tag, location), None);
        assert_eq!(table.acknowledge(&packet.answer(Flags::ACK)), Some(Message::Delete(location)));
        assert!(table.is_empty());

        table.track(&mut packet);
        assert_eq!(table.acknowledge(&packet.answer(Flags::ACK)), None);
        assert!(!table.is_empty());
        assert_eq!(table.locate(packet.stash_tag, location), Some(Message::Delete(location)));
        assert!(table.is_empty());
    }
}
