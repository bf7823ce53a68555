//! A network with every setting checked and converted: what all sites share.

mod classes;
mod injection;
mod links;
mod order;
mod pace;
mod vcs;

use std::sync::Arc;

pub(crate) use classes::PortClasses;
use flitwise_engine::Ticks;
pub use injection::{Injection, QueueOrder};
pub(crate) use links::{LinkId, Links};
pub(crate) use order::Order;
pub use pace::Pace;
pub(crate) use vcs::{Arrangement, VcPlan};

use crate::combining::Tree;
use crate::errors::Errors;
use crate::failures::Failures;
use crate::ids::{LinkClass, LinkKind, Port, TrafficClass, VcSet};
use crate::link::{LinkSpec, Passage};
use crate::node::{Memory, Nodes};
use crate::packet::{Flags, Packet};
use crate::protocol::{Protocol, Retransmission, Timeout};
use crate::qos::TrafficClasses;
use crate::routing::{Router, Step};
use crate::topology::Topology;
use crate::trail::TrailLayout;
use crate::units::Units;

/// Everything about the hardware but the inside of its switches.
pub struct Network {
    /// Sizes and times.
    pub units: Units,
    /// The core's clock and the rules of switching.
    pub pace: Pace,
    /// A typical link of each kind.
    pub links: Vec<LinkSpec>,
    /// The links as they are, by class.
    pub(crate) classes: Vec<LinkSpec>,
    pub(crate) of_ports: PortClasses,
    /// The wiring.
    pub topology: Arc<dyn Topology>,
    /// The hosts.
    pub nodes: Nodes,
    pub(crate) memory: Memory,
    /// Whether the ranks of programs need signals.
    pub(crate) hosts_signal: bool,
    /// Those of all collectives in the network.
    pub(crate) trees: Vec<Tree>,
    /// A full packet's way to the farthest endpoint and back, when idle. It depends on the switch,
    /// and so is zero until that has been designed.
    pub round_trip: Ticks,
    /// The part of an input's buffer above which the data that passes it is marked.
    pub marks_above: Option<f64>,
    /// The backlog, in flits, above which a switch's port to an endpoint is congested.
    pub detects_above: Option<u32>,
    /// Whether any packet is acknowledged by its last switch.
    pub(crate) has_fabric_acks: bool,
    pub(crate) errors: Option<Errors>,
    pub(crate) failures: Failures,
    pub(crate) retransmission: Retransmission,
    pub(crate) router: Router,
    pub(crate) reference_path: Vec<Step>,
    /// The kind and the VCs of the link to a destination, then those of each step of that path.
    pub(crate) declared_hops: Box<[(LinkKind, VcSet)]>,
    pub(crate) trail_layout: TrailLayout,
    pub(crate) vcs: VcPlan,
    pub(crate) protocols: Vec<Box<dyn Protocol>>,
    pub(crate) acks: bool,
    pub(crate) traffic: Arc<TrafficClasses>,
    /// How far the VCs of one class lie above those of the one before, on an endpoint's link.
    pub(crate) class_stride: u32,
    pub(crate) order: Order,
    /// By job.
    pub(crate) job_classes: Box<[TrafficClass]>,
    pub(crate) job_units: Arc<[Units]>,
    pub(crate) priorities: Box<[u8]>,
    pub(crate) answered: Box<[bool]>,
    pub(crate) followers: Box<[bool]>,
    /// Empty until the jobs have been built.
    pub(crate) programs: Box<[bool]>,
    pub(crate) queue_order: QueueOrder,
    pub(crate) injection: Injection,
    pub(crate) injection_speedup: u16,
    /// The most replies that wait in an endpoint.
    pub(crate) reply_queue: Option<u32>,
    /// The VCs on which endpoints inject data, replies and control packets.
    pub(crate) data_vcs: VcSet,
    pub(crate) reply_vcs: VcSet,
    pub(crate) control_vcs: VcSet,
}

impl Network {
    /// A typical link of one kind.
    #[inline]
    pub fn link(&self, kind: LinkKind) -> &LinkSpec {
        &self.links[kind.index()]
    }

    /// The links of one class.
    #[inline(always)]
    pub fn class(&self, class: LinkClass) -> &LinkSpec {
        &self.classes[usize::from(class.0)]
    }

    /// The class of the link on a wired port.
    pub fn class_at(&self, switch: u32, port: Port) -> LinkClass {
        self.of_ports.class(&*self.topology, switch, port)
    }

    /// The link on a wired port.
    pub fn link_at(&self, switch: u32, port: Port) -> &LinkSpec {
        self.class(self.class_at(switch, port))
    }

    /// The most flits that pass under one grant.
    #[inline(always)]
    pub(crate) fn longest_train(&self) -> u32 {
        self.pace.switching.longest_train().min(self.units.packet_flits)
    }

    /// The least room in a buffer that lets a train of any packet in.
    #[inline(always)]
    pub fn least_room(&self) -> u32 {
        self.pace.switching.least_room(self.units.packet_flits)
    }

    /// The least time from a core cycle at one end of a link to its effect at the other.
    pub(crate) fn lookahead(&self, link: &LinkSpec) -> Ticks {
        self.pace.core.period() + self.pace.core.floor(link.latency)
    }

    /// The least latency of any signal, if there are any.
    pub(crate) fn signal_latency(&self) -> Option<Ticks> {
        let of_protocols = self.protocols.iter().filter_map(|protocol| protocol.signal_latency());
        of_protocols.chain(self.hosts_signal.then_some(self.memory.latency)).min()
    }

    /// When a signal of a rank or a NIC gets to another site.
    pub(crate) fn signal_arrival(&self, now: Ticks) -> Ticks {
        self.pace.core.ceil(now + self.memory.latency)
    }

    /// What decides, beside chance, how a packet fares on a link: failures, and the retry limit.
    pub(crate) fn hazards(&self) -> (&Failures, u16) {
        (&self.failures, self.retransmission.retry_limit)
    }

    /// Whether a job begins only when another has ended.
    pub(crate) fn awaits_job(&self, job: u8) -> bool {
        self.followers[usize::from(job)]
    }

    pub(crate) fn is_program(&self, job: u8) -> bool {
        self.programs[usize::from(job)]
    }

    /// The sizes by which a job's messages become packets.
    #[inline(always)]
    pub fn units_of(&self, job: u8) -> &Units {
        &self.job_units[usize::from(job)]
    }

    /// The same for all jobs.
    pub(crate) fn units_by_job(&self) -> Arc<[Units]> {
        self.job_units.clone()
    }

    /// The class of a job's messages, unless they name another.
    #[inline(always)]
    pub(crate) fn class_of_job(&self, job: u8) -> TrafficClass {
        self.job_classes[usize::from(job)]
    }

    /// Where a class has these VCs of an endpoint's link.
    #[inline(always)]
    pub(crate) fn injection_vcs(&self, vcs: VcSet, class: TrafficClass) -> VcSet {
        VcSet(vcs.0 << (self.class_stride * u32::from(class.0)))
    }

    /// Whether a packet must not overtake those before it in its flow.
    #[inline(always)]
    pub fn keeps_order(&self, packet: &Packet) -> bool {
        self.order.binds(packet)
    }

    /// The priority of a packet's job.
    #[inline]
    pub fn priority_of(&self, packet: &Packet) -> u8 {
        self.priorities[usize::from(packet.job)]
    }

    /// Whether endpoints can tell the order of a job's packets.
    pub(crate) fn numbers_packets_of(&self, job: usize) -> bool {
        self.order.is_wanted_by(job as u8, self.job_classes[job])
            || self.retransmission.timeout != Timeout::Never
    }

    /// When the flits of a train that an endpoint starts at `time` reach the far end of its `link`.
    #[inline(always)]
    pub(crate) fn injected(&self, flits: u16, time: Ticks, link: &LinkSpec) -> Passage {
        let cycles = if self.injection_speedup == 1 {
            flits
        } else {
            flits.div_ceil(self.injection_speedup)
        };
        Passage { flits, ..Passage::paced(cycles, time + link.flight(), link.clock.period()) }
    }

    /// Whether a packet is part of a message that will be answered.
    #[inline]
    pub(crate) fn is_request(&self, packet: &Packet) -> bool {
        packet.is_data()
            && !packet.flags.has(Flags::REPLY)
            && self.answered[usize::from(packet.job)]
    }

    /// Whether the routing reads queues.
    pub fn is_adaptive(&self) -> bool {
        self.router.routing.is_adaptive()
    }
}
