//! From a config's table `network` to a [`Network`].

mod arrangement;
mod classes;
mod protocols;
mod routing;
mod timebase;
mod timing;
mod vcs;

use std::sync::Arc;

use flitwise_engine::Ticks;
use protocols::Stack;
use timing::Timing;

use crate::config::{Config, NetworkConfig};
use crate::failures::Failures;
use crate::ids::{LinkKind, VcSet};
use crate::job::JobConfig;
use crate::link::{CreditReturn, Switching};
use crate::network::{Network, Order, Pace, QueueOrder, VcPlan};
use crate::node::{Memory, Nodes};
use crate::qos::TrafficClasses;
use crate::routing::{Router, Terrain};
use crate::settings::{ConfigError, Size, in_range};
use crate::trail::TrailLayout;
use crate::units::Units;
use crate::vc::Paths;

/// Fills in the default routing. Errors are placed within `network`.
pub(crate) fn network(
    whole: &mut Config,
    warnings: &mut Vec<String>,
) -> Result<Network, ConfigError> {
    let max_packet = max_packet(whole, warnings)?;
    let (config, jobs) = (&mut whole.network, || whole.jobs.values());
    let topology = config.topology.build().map_err(|error| error.within("topology"))?;
    let nodes =
        Nodes::new(topology.endpoints(), config.node.endpoints).map_err(|e| e.within("node"))?;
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
    let failures =
        Failures::new(&config.failures, config.links.lanes.as_ref(), &*topology, &units)?;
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
    let (kind, routing) = routing::build(config, &terrain, &failures, warnings)?;
    let selection = config.vc_policy.selection();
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

    check_keys_of_trains(config)?;
    let detects_above = protocols.iter().filter_map(|it| it.detects_above()).min();
    let endpoint_vcs = links[LinkKind::ENDPOINT.index()].vcs;
    let kinds = [LinkKind::ENDPOINT].into_iter().chain(reference_path.iter().map(|it| it.kind));
    let declared = |kind: LinkKind| (kind, VcSet::range(0, links[kind.index()].vcs));
    let mut network = Network {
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

/// Fills in the largest packet.
fn max_packet(whole: &mut Config, warnings: &mut Vec<String>) -> Result<Size, ConfigError> {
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
    Ok(whole.network.max_packet.get_or_insert(usual_packet).clone())
}

fn check_keys_of_trains(config: &NetworkConfig) -> Result<(), ConfigError> {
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
    Ok(())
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
