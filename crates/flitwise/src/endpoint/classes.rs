//! How an endpoint shares its link between traffic classes.

use flitwise_engine::Ticks;

use crate::buffer::Credits;
use crate::ids::{LinkClass, LinkKind, TrafficClass};
use crate::network::Network;
use crate::packet::Packet;
use crate::qos::Scheduler;

/// A packet is cut only for a class with room for it, so none holds up another class's.
pub(super) struct Classes {
    scheduler: Scheduler,
    /// By class, its part of the switch's shared buffer.
    reserves: Box<[u32]>,
    /// Of the link.
    period: Ticks,
    /// Whether some class had no room at the last try.
    pub(super) lacks_credits: bool,
}

impl Classes {
    /// None if the network has no classes.
    pub(super) fn new(network: &Network, link: LinkClass, reserves: &[u32]) -> Option<Box<Self>> {
        let period = network.class(link).clock.period();
        (!network.traffic.is_empty()).then(|| {
            let packet = period * network.units.packet_flits.into();
            let scheduler = Scheduler::new(network.traffic.all(), packet);
            Box::new(Self { scheduler, reserves: reserves.into(), period, lacks_credits: false })
        })
    }

    /// Has `cut` try one class after the other, and at last none, so that it runs at least once.
    /// Without a packet, returns when a class that is at its maximum may go on.
    pub(super) fn next_packet(
        &mut self,
        credits: &mut Credits,
        now: Ticks,
        network: &Network,
        mut cut: impl FnMut(Option<TrafficClass>) -> Option<Packet>,
    ) -> Result<Packet, Ticks> {
        let (classes, flits) = (network.traffic.all(), network.units.packet_flits as u16);
        let vcs_each = network.link(LinkKind::ENDPOINT).vcs / network.traffic.count();
        credits.settle(now);
        let has_room = |&class: &u8| {
            let mut vcs = network.injection_vcs(network.data_vcs, TrafficClass(class)).iter();
            vcs.any(|vc| credits.fits_beside(vc, flits, &self.reserves, vcs_each))
        };
        let mut ready =
            (0..classes.len() as u8).filter(has_room).fold(0u8, |all, it| all | 1 << it);
        self.lacks_credits = (ready.count_ones() as usize) < classes.len();
        loop {
            match self.scheduler.pick(ready, classes, now) {
                Ok(class) => match cut(Some(class)) {
                    Some(packet) => {
                        self.scheduler.charge(
                            class,
                            classes,
                            self.period * packet.flits.into(),
                            now,
                        );
                        return Ok(packet);
                    }
                    None => ready &= !(1 << class.0),
                },
                Err(later) => return cut(None).ok_or(later),
            }
        }
    }
}
