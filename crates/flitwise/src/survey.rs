//! A look at a switch between two cycles: what waits in it, and for what. [`switch`](crate::switch)
//! exports it.

use flitwise_engine::Ticks;

use crate::buffer::{Credits, Queue, TrainStore};
use crate::ids::{Port, Vc};
use crate::network::Network;

/// What keeps the first flit of a queue from moving.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its link is busy.
    Link,
    /// The buffer beyond its link has no room, as far as the sender knows.
    Credits,
    /// Other packets hold every VC that it may use, though its link is idle.
    Vc,
    /// Its link is idle, and it cannot get there.
    Switch,
    /// There is no room for its copy in the stash.
    Stash,
}

impl Cause {
    pub(crate) const COUNT: usize = 5;
}

/// The state of a VC of a link, as its sender sees it.
#[derive(Clone, Copy, Debug)]
pub struct Outlet {
    pub(crate) port: Port,
    pub(crate) vc: Vc,
    pub(crate) is_busy: bool,
    /// Whether credits allow it to send nothing, and whether they allow less than a packet.
    pub(crate) is_starved: bool,
    pub(crate) is_tight: bool,
    /// Flits whose credits are not back, of this VC and of all.
    pub(crate) owed: [u32; 2],
}

impl Outlet {
    /// The cause of a wait for this outlet.
    pub fn cause(self) -> Cause {
        match self {
            Self { is_starved: true, .. } => Cause::Credits,
            Self { is_busy: true, .. } => Cause::Link,
            _ => Cause::Switch,
        }
    }

    /// The same outlet, for flits that have their credits already.
    pub(crate) fn with_credits(self) -> Self {
        Self { is_starved: false, is_tight: false, ..self }
    }

    /// The same outlet, starved by a buffer on the sender's own side that the link's round trip
    /// keeps full.
    pub fn starved(self) -> Self {
        Self { is_starved: true, ..self }
    }
}

/// Flits that would have moved on by now in an idle switch.
#[derive(Clone, Copy, Debug)]
pub struct Holdup {
    /// How many.
    pub flits: u32,
    /// What they wait for.
    pub cause: Cause,
    /// The link on which that depends, if any.
    pub outlet: Option<Outlet>,
}

impl Holdup {
    /// Flits that wait for the switch itself.
    pub fn inside(flits: u32) -> Self {
        Self { flits, cause: Cause::Switch, outlet: None }
    }

    /// Flits that wait for an outlet.
    pub fn at(outlet: Outlet, flits: u32) -> Self {
        Self { flits, cause: outlet.cause(), outlet: Some(outlet) }
    }
}

/// How an endpoint fares that has something to send.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Activity {
    Sending,
    /// More waits than its link or its protocols let through.
    Backlogged,
    /// It lacks credits.
    Blocked(Outlet),
}

/// An input VC that holds flits, and an output VC that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    /// Where the flits are.
    pub input: (Port, Vc),
    /// Where they must go.
    pub output: (Port, Vc),
}

/// What a switch reports of itself. Trains and credits are handed over early, so only those due
/// before `now` may count.
pub struct Survey<'a> {
    /// The start of a core cycle that has not run yet.
    pub now: Ticks,
    /// The network.
    pub network: &'a Network,
    /// By port, the flits that have reached its input buffer and not been granted the way on.
    pub occupancy: Vec<u32>,
    /// What waits in each input VC, in the order of ports.
    pub at_inputs: Vec<(Port, Vc, Holdup)>,
    /// What waits further in.
    pub inside: Vec<Holdup>,
    /// Flits in the stash, with the places that are reserved.
    pub stashed: u32,
    /// The ports of the endpoints that have something to send, and how each fares.
    pub(crate) sources: Vec<(Port, Activity)>,
}

impl<'a> Survey<'a> {
    pub(crate) fn new(now: Ticks, network: &'a Network) -> Self {
        let occupancy = vec![0; network.topology.radix() as usize];
        let (at_inputs, inside, sources) = Default::default();
        Self { now, network, occupancy, at_inputs, inside, stashed: 0, sources }
    }

    /// Makes it ready for the next switch.
    pub(crate) fn clear(&mut self) {
        self.occupancy.fill(0);
        self.at_inputs.clear();
        self.inside.clear();
        self.stashed = 0;
        self.sources.clear();
    }

    /// The flits of an input's queue that arrived at least `ago`. If packets are stored `whole`,
    /// none is late before the first tail is.
    pub(crate) fn overdue(&self, store: &TrainStore, queue: Queue, ago: Ticks, whole: bool) -> u32 {
        if whole && store.tail_arrival(queue).is_none_or(|tail| tail + ago > self.now) {
            return 0;
        }
        store.flits_arrived(queue, self.now, ago)
    }

    /// Whether an account, which is settled for the purpose, lets nothing be written to a VC.
    pub fn is_exhausted(&self, credits: &mut Credits, vc: Vc) -> bool {
        credits.settle(self.now - Ticks(1));
        credits.room(vc) < self.network.least_room()
    }

    /// Describes a VC of a link, from the account of the buffer at its far end.
    pub fn outlet(&self, port: Port, vc: Vc, credits: &mut Credits, is_busy: bool) -> Outlet {
        credits.settle(self.now - Ticks(1));
        let owed = [credits.outstanding_on(vc), credits.outstanding()];
        self.outlet_with((port, vc), credits.room(vc), owed, is_busy)
    }

    /// The same, from its room and from the flits that it and its link are owed.
    pub(crate) fn outlet_with(
        &self,
        (port, vc): (Port, Vc),
        room: u32,
        owed: [u32; 2],
        is_busy: bool,
    ) -> Outlet {
        let is_starved = room < self.network.least_room();
        let is_tight = room < self.network.units.packet_flits.max(2);
        Outlet { port, vc, is_busy, is_starved, is_tight, owed }
    }
}
