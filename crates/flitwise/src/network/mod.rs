//! A network with every setting checked and converted: what all sites share.

mod arrangement;
mod classes;
mod order;
mod pace;
mod timebase;
mod timing;
mod vcs;

use std::sync::Arc;

use classes::PortClasses;
use flitwise_engine::Ticks;
pub(crate) use order::Order;
pub use pace::Pace;
use timing::Timing;
use vcs::VcPlan;

use crate::config::{Config, ConfigError, JobConfig, NetworkConfig, in_range};
use crate::endpoint::{Injection, QueueOrder};
use crate::errors::Errors;
use crate::failures::Failures;
use crate::ids::{LinkClass, LinkKind, Port, VcSet};
use crate::link::{CreditReturn, LinkSpec, Passage, Switching};
use crate::node::{Memory, Nodes};
use crate::packet::{Flags, Packet};
use crate::protocol::{Protocol, Retransmission, Stack, Timeout, Tree};
use crate::qos::{TrafficClass, TrafficClasses};
use crate::routing::{DistanceBased, Router, Routing, Step, Terrain};
use crate::topology::Topology;
use crate::trail::TrailLayout;
use crate::units::Units;
use crate::vc::Paths;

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
    of_ports: PortClasses,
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
    class_stride: u32,
    order: Order,
    /// By job.
    job_classes: Box<[TrafficClass]>,
    job_units: Arc<[Units]>,
    priorities: Box<[u8]>,
    answered: Box<[bool]>,
    followers: Box<[bool]>,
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
    /// Fills in the default routing. Errors are placed within `network`.
    pub(crate) fn new(whole: &mut Config, warnings: &mut Vec<String>) -> Result<Self, ConfigError> {
        let usual_packet = timing::usual_packet(whole)?;
        let framed = |job: &JobConfig| job.common.framing.is_some();
        if (whole.network.max_packet.is_none() && whole.network.framing.is_none())
            && whole.jobs.values().any(framed)
            && !whole.jobs.values().all(framed)
        {
            warnings.push(format!(
                "one job's framing makes network.max_packet {usual_packet}, for the jobs without \
                 framing too: set network.framing"
            ));
        }
        let max_packet = whole.network.max_packet.get_or_insert(usual_packet).clone();
        let (config, jobs) = (&mut whole.network, || whole.jobs.values());
        let topology = config.topology.build().map_err(|error| error.within("topology"))?;
        let nodes = Nodes::new(topology.endpoints(), config.node.endpoints)
            .map_err(|e| e.within("node"))?;
        warnings.extend(nodes.divided_host(&*topology));
        let timing = Timing::new(config, &max_packet, &*topology)?;
        let mut links = timing.typical_links(&*topology);
        let Timing { units, core, mut classes, of_ports, rounded } = timing;
        if rounded {
            let tick = 1e3 / units.ticks_per_ns;
            warnings.push(format!(
                "no practical tick fits all rates and latencies: they are rounded to {tick:.3} ps"
            ));
        }

        let traffic = traffic_classes(config, &units)?;
        let (mut job_classes, mut job_units) = (Vec::new(), Vec::new());
        for (name, JobConfig { common: job, .. }) in &whole.jobs {
            let locate = |error: ConfigError| error.within(&format!(".jobs.{name}"));
            let class = job.traffic_class.as_ref().map(|name| traffic.find(name)).transpose();
            let class = class.map_err(|error| locate(error.within("traffic_class")))?;
            job_classes.push(class.unwrap_or_default());
            job_units.push(units.framed(job.framing.as_ref()).map_err(locate)?);
        }
        let order = Order::new(jobs().map(|job| job.common.ordered).collect(), &traffic);
        let failures = Failures::new(config, &*topology, &units)?;
        let terrain = Terrain {
            topology: &*topology,
            eras: &failures.eras(&topology),
            latency: &|switch, port| {
                classes[usize::from(of_ports.class(&*topology, switch, port).0)].latency
            },
            units,
            ordinary_queue: config.switch.ordinary_queue(units),
            classes: &traffic,
        };
        let usual = topology.default_routing();
        if config.routing.is_none() && terrain.default_routing().kind() != usual {
            warnings.push(format!(
                "with failures the routing is `shortest_path` from the start, not `{usual}`: \
                 to compare with the whole network, set network.routing in both"
            ));
        }
        let model = config.routing.get_or_insert_with(|| terrain.default_routing());
        let kind = model.kind();
        let routing = model.build(&terrain).map_err(|error| error.within("routing"))?;
        if failures.cut_links() && !routing.traits().avoids_failures {
            let problem = format!("`{}` cannot find ways round failures", model.kind());
            let fix = "use \"shortest_path\" or \"up_down\", \"valiant\", \"ugal\" or \"par\" over them, \
                       or \"slingshot\" on a dragonfly";
            return Err(ConfigError::new("routing", problem, fix));
        }
        warnings.extend(routing.warning());
        if let Some(class) =
            traffic.all().iter().find(|it| it.bias.is_some() && kind != "slingshot")
        {
            let (key, problem) = (
                format!("traffic_classes.{}.bias", class.name),
                format!("`{kind}` has no bias, so this key would be ignored"),
            );
            return Err(ConfigError::new(
                key,
                problem,
                "remove it, or use the routing \"slingshot\"",
            ));
        }
        let selection = config.vc_policy.selection();
        let routing = match selection {
            Some(_) => outlined(routing, config, &terrain, &failures)?,
            None => routing,
        };
        let reference_path = routing.reference_path().to_vec();
        let paths = Paths { reference: &reference_path, outline: selection.and(routing.outline()) };

        let Stack { protocols, errors, retransmission } =
            Stack::new(config, &*topology, units, &order, &failures, warnings)?;
        let demands = config.switch.demands();
        let has_control = demands.combines || protocols.iter().any(|it| it.sends_packets());
        let answered: Box<[bool]> = jobs().map(|job| job.model.has_replies()).collect();
        let has_replies = answered.contains(&true);
        let vcs = VcPlan::new(
            config,
            topology.link_kinds(),
            paths,
            traffic.count(),
            has_control,
            has_replies,
        )?;
        let reply_queue = reply_queue(config, has_replies, has_control)?;
        if reply_queue.is_some() && !vcs.keeps_replies_apart() {
            warnings.push(
                "requests can block, and replies have no VCs of their own: the network can deadlock"
                    .into(),
            );
        }
        let policies = vcs.policies(&*config.vc_policy, paths);
        let [mut data_vcs, mut reply_vcs, control_vcs] = vcs.at_endpoints();
        if order.is_wanted() {
            // If later packets overtook on the first link, their copies could fill a stash and shut
            // out the one for which they wait.
            (data_vcs, reply_vcs) = (data_vcs.lowest(), reply_vcs.lowest());
        }
        let injected = VcSet(data_vcs.0 | reply_vcs.0);
        let entry_vcs = vcs.entry_vcs(&policies, paths, injected);
        for link in links.iter_mut().chain(&mut classes) {
            vcs.equip(link, entry_vcs[link.kind.index()]);
        }

        let for_trains = [
            ("credit_return", config.credit_return.is_some()),
            ("endpoint.injection_speedup", config.endpoint.injection_speedup > 1),
        ];
        if config.switching.longest_train() == 1
            && let Some((key, _)) = for_trains.into_iter().find(|&(_, is_set)| is_set)
        {
            let problem = "this switching moves single flits, so this key would be ignored";
            return Err(ConfigError::new(
                key,
                problem,
                "remove it, or use `packet` or `train` switching",
            ));
        }
        let detects_above = protocols.iter().filter_map(|it| it.detects_above()).min();
        let endpoint_vcs = links[LinkKind::ENDPOINT.index()].vcs;
        let kinds = [LinkKind::ENDPOINT].into_iter().chain(reference_path.iter().map(|it| it.kind));
        let declared = |kind: LinkKind| (kind, VcSet::range(0, links[kind.index()].vcs));
        let mut network = Self {
            declared_hops: kinds.map(declared).collect(),
            units,
            pace: Pace {
                core,
                switching: config.switching,
                credit_return: config.credit_return.unwrap_or(match config.switching {
                    Switching::Packet => CreditReturn::LastFlit,
                    _ => CreditReturn::FirstFlit,
                }),
                one_clock: classes.iter().all(|link| link.clock == core),
            },
            trail_layout: TrailLayout::new(links.len()),
            links,
            classes,
            of_ports,
            topology,
            nodes,
            memory: Memory::new(&config.node, &units).map_err(|error| error.within("node"))?,
            hosts_signal: false,
            trees: Vec::new(),
            followers: jobs().map(|job| job.common.after.is_some()).collect(),
            programs: Box::default(),
            router: Router {
                kind,
                draws_ties: routing.draws_ties(),
                may_be_sure: selection.is_none() && !routing.is_adaptive(),
                senses_vcs: demands.senses_vcs,
                picks_vcs_late: demands.picks_vcs_late,
                selection,
                routing,
                policies,
            },
            reference_path,
            vcs,
            round_trip: Ticks::ZERO,
            marks_above: protocols.iter().filter_map(|it| it.marks_above()).reduce(f64::min),
            detects_above,
            has_fabric_acks: demands.acknowledges && (detects_above.is_some() || order.is_wanted()),
            errors,
            failures,
            retransmission,
            protocols,
            acks: config.endpoint.acks,
            class_stride: if traffic.is_empty() { 0 } else { endpoint_vcs / traffic.count() },
            traffic: Arc::new(traffic),
            order,
            job_classes: job_classes.into(),
            job_units: job_units.into(),
            priorities: jobs().map(|job| job.common.priority).collect(),
            queue_order: config.endpoint.send_queues,
            injection: config.endpoint.injection,
            injection_speedup: in_range(
                "endpoint.injection_speedup",
                config.endpoint.injection_speedup,
                1,
                8192,
            )?,
            answered,
            reply_queue,
            data_vcs,
            reply_vcs,
            control_vcs,
        };
        network.protocols.extend(network.router.routing.protocol(&network));
        Ok(network)
    }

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

fn traffic_classes(config: &NetworkConfig, units: &Units) -> Result<TrafficClasses, ConfigError> {
    const KEY: &str = "traffic_classes";
    let classes = TrafficClasses::new(&config.traffic_classes, units).map_err(|e| e.within(KEY))?;
    if !classes.is_empty() && !config.switch.demands().serves_classes {
        let problem = format!("the switch `{}` knows no classes", config.switch.kind());
        return Err(ConfigError::new(KEY, problem, "set network.switch to \"rosetta\""));
    }
    let endpoint = &config.endpoint;
    let shared = [
        ("send_queues", endpoint.send_queues != QueueOrder::PerDestination),
        ("reply_queue", endpoint.reply_queue.is_some()),
    ];
    if let Some((key, _)) = shared.iter().find(|it| it.1 && !classes.is_empty()) {
        let problem = "with this, a NIC's traffic classes would wait in one queue";
        return Err(ConfigError::new(format!("endpoint.{key}"), problem, "remove it"));
    }
    Ok(classes)
}

/// The routing, able to tell a flexible VC policy what it must know.
fn outlined(
    routing: Box<dyn Routing>,
    config: &NetworkConfig,
    terrain: &Terrain,
    failures: &Failures,
) -> Result<Box<dyn Routing>, ConfigError> {
    let refusal = |problem| Err(ConfigError::new("vc_policy", problem, "use \"fixed_order\""));
    let era = failures.era(Ticks::ZERO);
    if era != failures.era(Ticks::NEVER) {
        refusal("a failure during the run could leave a packet without VCs for its new way")
    } else if config.switch.demands().speculative_vcs {
        refusal("it does not serve the speculative packets of this use of the stash")
    } else if routing.outline().is_some() {
        Ok(routing)
    } else {
        let measured = DistanceBased::new(routing, terrain.eras[era].clone());
        Ok(Box::new(measured.map_err(|error| error.within("vc_policy"))?))
    }
}

fn reply_queue(
    config: &NetworkConfig,
    has_replies: bool,
    has_control: bool,
) -> Result<Option<u32>, ConfigError> {
    const KEY: &str = "endpoint.reply_queue";
    match config.endpoint.reply_queue {
        Some(_) if !has_replies => Err(ConfigError::new(
            KEY,
            "no job has replies, so this key would be ignored",
            "remove it",
        )),
        Some(_) if has_control => Err(ConfigError::new(
            KEY,
            "control packets share the VCs of requests, so a blocked request could hold up the \
             acknowledgement that a reply waits for",
            "remove it, or turn off acknowledgements and other protocols that send packets",
        )),
        limit => limit.map(|limit| in_range(KEY, limit, 1, u32::MAX / 2)).transpose(),
    }
}
