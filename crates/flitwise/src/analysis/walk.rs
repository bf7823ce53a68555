//! Every way that a routing can take to a destination, found by asking the routing itself.

use std::collections::BTreeMap;

use flitwise_engine::{Seed, Ticks};
use rustc_hash::FxHashMap;

use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::routing::{Candidate, Query, Script, Sensor};
use crate::vc::Safety;

/// A queue that is longer than any threshold, and that a routing can still multiply.
const LONG_QUEUE: u32 = 1 << 25;

/// A packet at a switch, with all that its routing can tell it by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub(super) switch: u32,
    state: u32,
    last_step: Option<u8>,
    /// Zero unless the VC policy is flexible.
    vc: Vc,
    /// Zero unless the routing reads it.
    source: u32,
}

/// A way from one place to another, over a link between switches.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub(super) to: u32,
    pub(super) port: Port,
    /// Its [class](classes) of VCs.
    pub(super) class: u8,
    /// Whether a packet may wait for it. One that needs room is not waited for, if there is an escape.
    pub(super) is_awaited: bool,
    /// That a packet takes it, under an oblivious routing in the first era.
    pub(super) chance: f64,
}

pub(super) enum Halt {
    TooLarge,
    /// The routing breaks a rule.
    Fault(String),
}

/// The places that packets for one destination can reach, and the hops between them.
pub(super) struct Walk<'a> {
    network: &'a Network,
    /// By switch and port, the next switch and the kind of the link to it.
    links: Vec<Option<(u32, LinkKind)>>,
    radix: usize,
    eras: std::ops::RangeInclusive<usize>,
    notes: Vec<u32>,
    script: Script,
    candidates: Vec<Candidate>,
    numbers: FxHashMap<Place, u32>,
    pub(super) places: Vec<Place>,
    /// Where each place's hops begin, and where the last one's end.
    first_hops: Vec<usize>,
    hops: Vec<Hop>,
    /// By endpoint, where its packets start.
    pub(super) starts: Vec<u32>,
    homes: Vec<u32>,
    /// Those of the packets that are being walked.
    flags: Flags,
    /// Of all walks so far: the VCs of each class, the least safe hop of requests and of replies,
    /// whether any hop needs room, and the work done.
    pub(super) class_vcs: Vec<VcSet>,
    pub(super) safety: [Safety; 2],
    pub(super) has_needed_room: bool,
    pub(super) work: u64,
    work_per_question: u64,
}

impl<'a> Walk<'a> {
    /// Whether the routing's answers follow from the packet and the queues alone.
    pub(super) fn is_possible(network: &Network) -> bool {
        let (traits, notes) = (network.router.routing.traits(), network.router.routing.notes());
        traits.is_walkable && (notes == 0 || traits.notes_add_no_hops)
    }

    pub(super) fn new(network: &'a Network) -> Self {
        let topology = &*network.topology;
        Self {
            network,
            links: topology.next_switches(),
            radix: topology.radix() as usize,
            eras: network.failures.era(Ticks::ZERO)..=network.failures.era(Ticks::NEVER),
            notes: vec![0; network.router.routing.notes()],
            script: Script::default(),
            candidates: Vec::new(),
            numbers: FxHashMap::default(),
            places: Vec::new(),
            first_hops: Vec::new(),
            hops: Vec::new(),
            starts: Vec::new(),
            homes: (0..topology.endpoints()).map(|it| topology.attachment(it).0).collect(),
            flags: Flags::default(),
            class_vcs: vec![VcSet::default(); classes(network)],
            safety: [Safety::Safe; 2],
            has_needed_room: false,
            work: 0,
            work_per_question: if network.router.routing.traits().is_slow { 100 } else { 1 },
        }
    }

    pub(super) fn hops_from(&self, place: usize) -> &[Hop] {
        &self.hops[self.first_hops[place]..self.first_hops[place + 1]]
    }

    /// Walks from every endpoint to `destination`, unless that takes the work beyond `limit`.
    pub(super) fn towards(
        &mut self,
        destination: u32,
        flags: Flags,
        limit: u64,
    ) -> Result<(), Halt> {
        self.flags = flags;
        let reads_source = self.script.has_read_source;
        self.numbers.clear();
        self.places.clear();
        self.hops.clear();
        self.starts.clear();
        self.first_hops = vec![0];
        for endpoint in 0..self.homes.len() {
            let source = endpoint as u32 * u32::from(reads_source);
            let start = self.number(Place {
                switch: self.homes[endpoint],
                state: 0,
                last_step: None,
                vc: Vc(0),
                source,
            });
            self.starts.push(start);
        }
        self.work += self.homes.len() as u64 / 4;
        while let Some(&place) = self.places.get(self.first_hops.len() - 1) {
            for era in self.eras.clone() {
                self.explore(place, destination, era, limit)?;
            }
            self.first_hops.push(self.hops.len());
        }
        if self.script.has_read_source == reads_source {
            Ok(())
        } else {
            self.towards(destination, flags, limit)
        }
    }

    #[inline]
    fn number(&mut self, place: Place) -> u32 {
        *self.numbers.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() as u32 - 1
        })
    }

    /// Asks the routing with every outcome of its draws, and with every kind of queues.
    fn explore(
        &mut self,
        place: Place,
        destination: u32,
        era: usize,
        limit: u64,
    ) -> Result<(), Halt> {
        let packet = Packet {
            source: place.source,
            destination,
            route_state: place.state,
            steps: place.last_step.map_or(0, |step| step + 1),
            flits: 1,
            flags: self.flags,
            ..Packet::default()
        };
        let router = &self.network.router;
        let (mut most_reads, mut empty) = (0, Some(Empty::None));
        while let Some(queues) = empty {
            loop {
                let mut sensor = Queues { empty: queues, reads: 0, input_vc: place.vc };
                let mut query =
                    Query::new((place.switch, Seed(0)), &packet, &self.notes, &mut sensor);
                (query.era, query.script) = (era, Some(&mut self.script));
                self.candidates.clear();
                router.routing.route(&mut query, &mut self.candidates);
                if router.selection.is_some() {
                    let found =
                        router.secure(&mut query, router.policy_of(&packet), &mut self.candidates);
                    let worst = &mut self.safety[usize::from(self.flags.has(Flags::REPLY))];
                    *worst = found.min(*worst);
                }
                most_reads = sensor.reads.max(most_reads);
                self.work += self.work_per_question + self.candidates.len() as u64;
                let chance = if era == *self.eras.start() { self.script.chance() } else { 0.0 };
                // A place that only a later era leads to may have no way on in this one.
                if !self.candidates.is_empty() || era == *self.eras.end() {
                    self.record(place, &packet, chance)?;
                }
                if self.work > limit {
                    return Err(Halt::TooLarge);
                } else if !self.script.advance() {
                    break;
                }
            }
            empty = queues.next(most_reads);
        }
        Ok(())
    }

    /// Whether the chances of its hops are the shares of any job's traffic that take them.
    pub(super) fn has_true_chances(&self) -> bool {
        !self.has_needed_room && !self.script.has_drawn_job
    }

    fn record(&mut self, place: Place, packet: &Packet, mut chance: f64) -> Result<(), Halt> {
        let (network, router, destination) =
            (self.network, &self.network.router, packet.destination);
        let Some(lightest) = self.candidates.iter().map(|hop| hop.weight).min() else {
            return Err(self.fault(place, destination, "gets no candidate".into()));
        };
        if router.draws_ties {
            chance /= self.candidates.iter().filter(|hop| hop.weight == lightest).count() as f64;
        }
        let has_escape = self.candidates.iter().any(|hop| !hop.needs_room);
        for index in 0..self.candidates.len() {
            let candidate @ Candidate { port, state, weight, needs_room, .. } =
                self.candidates[index];
            let number = || network.topology.port_number(place.switch, port);
            let Some(step) = candidate.step else {
                if network.topology.attachment(destination) == (place.switch, port) {
                    continue;
                }
                return Err(self.fault(
                    place,
                    destination,
                    format!("is ejected at port {}", number()),
                ));
            };
            let link = (port.index() < self.radix)
                .then(|| self.links[place.switch as usize * self.radix + port.index()]);
            let declared = network.reference_path.get(usize::from(step)).map(|step| step.kind);
            let Some((switch, _)) = link.flatten().filter(|link| Some(link.1) == declared) else {
                let deed = format!(
                    "is sent to port {} as step {step}, which is unwired or not as declared",
                    number()
                );
                return Err(self.fault(place, destination, deed));
            };
            self.has_needed_room |= needs_room;
            let next = Place { switch, state, last_step: Some(step), ..place };
            let is_awaited = !(needs_room && has_escape);
            let taken = if weight == lightest { chance } else { 0.0 };
            let hop = Hop { to: 0, port, class: step, is_awaited, chance: taken };
            let policy = router.policy_of(packet);
            if router.selection.is_none() {
                self.add(hop, next, policy.vcs(&candidate, place.last_step));
            } else {
                let vcs = policy.offer(&candidate, place.last_step, Some(place.vc)).vcs;
                for vc in vcs.iter() {
                    let lower = Hop { is_awaited: false, chance: 0.0, ..hop };
                    let hop = if VcSet::of(vc) == vcs.highest() { hop } else { lower };
                    self.add(Hop { class: vc.0, ..hop }, Place { vc, ..next }, VcSet::of(vc));
                }
                self.work += u64::from(vcs.count());
            }
            if weight == lightest && !router.draws_ties {
                chance = 0.0;
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, hop: Hop, to: Place, vcs: VcSet) {
        self.class_vcs[usize::from(hop.class)].0 |= vcs.0;
        let to = self.number(to);
        self.hops.push(Hop { to, ..hop });
    }

    #[cold]
    fn fault(&self, place: Place, destination: u32, deed: String) -> Halt {
        let topology = &self.network.topology;
        let (switch, endpoint) =
            (topology.switch_name(place.switch), topology.endpoint_name(destination));
        Halt::Fault(format!("at switch {switch}, a packet for endpoint {endpoint} {deed}"))
    }
}

/// How many classes of VCs there are: one for each step, or under a flexible policy for each VC.
pub(super) fn classes(network: &Network) -> usize {
    match network.router.selection {
        Some(_) => network.links[1..].iter().map(|link| link.vcs as usize).max().unwrap_or(0),
        None => network.reference_path.len(),
    }
}

/// The endpoints in groups that the routing treats alike, shuffled so that any first few are a sample.
pub(super) fn destinations(network: &Network) -> Vec<Vec<u32>> {
    let (topology, by_switch) = (&network.topology, network.router.routing.traits().goes_by_switch);
    let mut groups = BTreeMap::<u64, Vec<u32>>::new();
    for endpoint in 0..topology.endpoints() {
        let key = if by_switch { topology.attachment(endpoint).0 } else { endpoint };
        groups.entry(Seed(0).child(key.into()).0).or_default().push(endpoint);
    }
    groups.into_values().collect()
}

/// Which of the queues that a routing reads are empty. The others are long.
#[derive(Clone, Copy)]
enum Empty {
    None,
    All,
    Nth(u32),
}

impl Empty {
    /// The next case that a routing could tell from those before, if it reads so many queues.
    fn next(self, reads: u32) -> Option<Self> {
        match self {
            Self::None => (reads > 0).then_some(Self::All),
            Self::All => (reads > 1).then_some(Self::Nth(0)),
            Self::Nth(nth) => (nth + 1 < reads).then_some(Self::Nth(nth + 1)),
        }
    }
}

struct Queues {
    empty: Empty,
    reads: u32,
    input_vc: Vc,
}

impl Sensor for Queues {
    fn queue(&mut self, _: Port, _: VcSet) -> u32 {
        self.reads += 1;
        match self.empty {
            Empty::All => 0,
            Empty::Nth(nth) if nth + 1 == self.reads => 0,
            _ => LONG_QUEUE,
        }
    }

    fn with_room(&mut self, _: Port, vcs: VcSet, _: u16) -> VcSet {
        vcs
    }

    fn input_vc(&self) -> Option<Vc> {
        Some(self.input_vc)
    }
}
