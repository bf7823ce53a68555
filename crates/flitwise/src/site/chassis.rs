//! What surrounds a switch, whatever its model.

use flitwise_engine::{Seed, Stages, Stream, Ticks, Wheel};

use super::hooks::Hooks;
use super::switch::SwitchDesign;
use super::vetting::check_wiring;
use crate::endpoint::Endpoint;
use crate::host::Hosts;
use crate::ids::{LinkClass, LinkKind, Port};
use crate::job::Job;
use crate::network::Network;
use crate::topology::Peer;
use crate::train::Train;

/// A port's link.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wire {
    pub(super) flits_sent: u64,
    /// Flits that the input buffer can still take, counting those on their way to it.
    pub(super) input_room: u32,
    pub(super) input_capacity: u32,
    /// The far switch, or the endpoint's index in this site.
    pub(super) peer: u32,
    pub(super) peer_port: Port,
    pub(super) class: LinkClass,
    pub(super) kind: LinkKind,
    pub(super) wired: bool,
}

impl Wire {
    #[inline(always)]
    pub(super) fn count_arrival(&mut self, train: &Train) {
        self.input_room =
            self.input_room.checked_sub(train.flits.into()).expect("an input buffer overran");
    }
}

/// A site without its switch: the wheel, links, endpoints and protocol hooks.
pub struct Chassis {
    /// The site's wake-ups. A switch adds its rows of stages when it is built.
    pub wheel: Wheel,
    pub(super) wires: Box<[Wire]>,
    pub(crate) endpoints: Box<[Endpoint]>,
    pub(super) endpoint_stages: Stages,
    pub(super) hooks: Option<Box<Hooks>>,
    /// If a node of its endpoints runs a program.
    pub(crate) hosts: Option<Box<Hosts>>,
    /// For the errors of the switch and of its links.
    pub(super) random: Option<Box<Stream>>,
    /// Whether arriving packets may be marked or dropped.
    pub(crate) inspects: bool,
    pub(super) notes: Box<[u32]>,
    /// The switch's number.
    pub id: u32,
    /// The root of the switch's random numbers.
    pub seed: Seed,
}

impl Chassis {
    pub(crate) fn new(
        id: u32,
        seed: Seed,
        sleepless: bool,
        network: &Network,
        design: &dyn SwitchDesign,
        jobs: &[Box<dyn Job>],
    ) -> Self {
        let mut endpoints = Vec::new();
        let error_seed = network.errors.as_ref().map(|errors| {
            errors.seed.map_or(seed, |own| Seed(own).child(id.into())).named("errors")
        });
        let wire = |(port, peer): (u16, Peer)| {
            check_wiring(id, Port(port), network);
            let Some(kind) = peer.kind() else { return Wire::default() };
            let (buffer, class) = (design.input_buffer(kind), network.class_at(id, Port(port)));
            let wire = Wire {
                input_room: buffer.capacity(),
                input_capacity: buffer.capacity(),
                class,
                kind,
                wired: true,
                ..Wire::default()
            };
            match peer {
                Peer::Switch { switch, port, .. } => Wire { peer: switch, peer_port: port, ..wire },
                Peer::Endpoint(endpoint) => {
                    endpoints.push(Endpoint::new(
                        endpoint,
                        (Port(port), class),
                        error_seed,
                        network,
                        design.entrance(),
                        jobs,
                    ));
                    Wire { peer: endpoints.len() as u32 - 1, ..wire }
                }
                Peer::Unwired => wire,
            }
        };
        let wires: Box<[Wire]> = (0..).zip(network.topology.peers(id)).map(wire).collect();
        let mut wheel = Wheel::new(network.pace.core, sleepless);
        let endpoint_stages = wheel.add(endpoints.len().max(1));
        let hooks = Hooks::new(id, network, &mut wheel);
        Self {
            endpoint_stages,
            inspects: hooks.is_some() || network.errors.is_some() || network.marks_above.is_some(),
            hooks,
            hosts: None,
            random: error_seed.map(|seed| Box::new(seed.stream())),
            wheel,
            wires,
            endpoints: endpoints.into(),
            notes: vec![0; network.router.routing.notes()].into(),
            id,
            seed,
        }
    }

    /// Wakes each endpoint once, to learn when it has something to do.
    pub(super) fn wake_endpoints(&mut self, now: Ticks) {
        for index in 0..self.endpoints.len() {
            self.wheel.wake(self.endpoint_stages, index, now);
        }
    }

    /// The kind of each port's link, if it has one.
    pub fn link_kinds(&self) -> impl Iterator<Item = Option<LinkKind>> {
        self.wires.iter().map(|wire| wire.wired.then_some(wire.kind))
    }

    /// The class of each port's link, if it has one.
    pub fn link_classes(&self) -> impl Iterator<Item = Option<LinkClass>> {
        self.wires.iter().map(|wire| wire.wired.then_some(wire.class))
    }

    #[inline]
    pub(super) fn has_hooks(&self) -> bool {
        self.hooks.is_some()
    }

    pub(super) fn is_drained(&self) -> bool {
        self.wires.iter().all(|wire| wire.input_room == wire.input_capacity)
            && self.endpoints.iter().all(Endpoint::is_drained)
    }
}
