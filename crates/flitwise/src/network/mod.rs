//! A network with every setting checked and converted: what all sites share.

mod pace;
mod timebase;
mod timing;

use std::sync::Arc;

use flitwise_engine::Ticks;
pub use pace::Pace;
use timing::Timing;

use crate::config::{Chosen, ConfigError, NetworkConfig, PerLink, in_range};
use crate::endpoint::QueueOrder;
use crate::errors::Errors;
use crate::ids::{LinkKind, MAX_VCS, Port, VcSet};
use crate::link::{CreditReturn, LinkSpec, Switching};
use crate::node::Nodes;
use crate::protocol::{Protocol, Retransmission, Stack, Timeout};
use crate::routing::{Candidate, Hops, Router, Step, Terrain};
use crate::topology::Topology;
use crate::trail::TrailLayout;
use crate::units::Units;

/// Everything about the hardware but the inside of its switches.
pub struct Network {
    /// Sizes and times.
    pub units: Units,
    /// The core's clock and the rules of switching.
    pub pace: Pace,
    /// The links, by kind.
    pub links: Vec<LinkSpec>,
    /// The wiring.
    pub topology: Arc<dyn Topology>,
    /// The hosts.
    pub nodes: Nodes,
    /// A full packet's way to the farthest endpoint and back, when idle. It depends on the switch,
    /// and so is zero until that has been designed.
    pub round_trip: Ticks,
    /// The part of an input's buffer above which the data that passes it is marked.
    pub marks_above: Option<f64>,
    pub(crate) errors: Option<Errors>,
    pub(crate) retransmission: Retransmission,
    pub(crate) router: Router,
    pub(crate) reference_path: Vec<Step>,
    pub(crate) trail_layout: TrailLayout,
    pub(crate) vcs_needed: Vec<u32>,
    pub(crate) protocols: Vec<Box<dyn Protocol>>,
    pub(crate) acks: bool,
    /// By job.
    ordered: Box<[bool]>,
    pub(crate) queue_order: QueueOrder,
    /// The VCs on which endpoints inject data, and those for control packets.
    pub(crate) data_vcs: VcSet,
    pub(crate) control_vcs: VcSet,
}

impl Network {
    /// `ordered` says of each job whether it is. Errors are placed within `network`.
    pub(crate) fn new(
        config: &NetworkConfig,
        ordered: &[bool],
        warnings: &mut Vec<String>,
    ) -> Result<Self, ConfigError> {
        let topology = config.topology.build().map_err(|error| error.within("topology"))?;
        let nodes = Nodes::new(topology.endpoints(), config.node.endpoints)
            .map_err(|e| e.within("node"))?;
        let Timing { units, core, mut links, rounded } =
            Timing::new(config, topology.link_kinds())?;
        if rounded {
            let tick = 1e3 / units.ticks_per_ns;
            warnings.push(format!(
                "no practical tick fits all rates and latencies: they are rounded to {tick:.3} ps"
            ));
        }

        let routing =
            config.routing.clone().unwrap_or_else(|| Chosen::of_kind(topology.default_routing()));
        let terrain = Terrain {
            topology: &*topology,
            units,
            ordinary_queue: config.switch.ordinary_queue(units),
        };
        let routing = routing.build(&terrain).map_err(|error| error.within("routing"))?;
        warnings.extend(routing.warning());
        let reference_path = routing.reference_path().to_vec();

        let Stack { protocols, errors, retransmission } =
            Stack::new(config, &*topology, units, ordered, warnings)?;
        let control = u32::from(protocols.iter().any(|protocol| protocol.sends_packets()));
        let needs = |kind| config.vc_policy.needs(&reference_path, LinkKind(kind as u8));
        let mut vcs_needed: Vec<u32> = (0..links.len()).map(needs).collect();
        vcs_needed[0] = vcs_needed[0].max(1 + control);
        let classes = 1 + u32::from(config.switch.demands().speculative_vcs);
        vcs_needed.iter_mut().for_each(|vcs| *vcs *= classes);
        let mut vcs = vcs(config, topology.link_kinds(), &vcs_needed)?;
        for (link, vcs) in links.iter_mut().zip(&mut vcs) {
            link.vcs = *vcs;
            *vcs /= classes;
            link.speculative_vcs = VcSet::range(*vcs, link.vcs);
        }

        if config.credit_return.is_some() && config.switching.longest_train() == 1 {
            let problem = "this switching moves single flits, so this key would be ignored";
            return Err(ConfigError::new(
                "credit_return",
                problem,
                "remove it, or use `packet` or `train` switching",
            ));
        }
        let mut network = Self {
            units,
            pace: Pace {
                core,
                switching: config.switching,
                credit_return: config.credit_return.unwrap_or(match config.switching {
                    Switching::Packet => CreditReturn::LastFlit,
                    _ => CreditReturn::FirstFlit,
                }),
                one_clock: links.iter().all(|link| link.clock == core),
            },
            trail_layout: TrailLayout::new(links.len()),
            links,
            topology,
            nodes,
            router: Router { routing, policy: config.vc_policy.build(&reference_path, &vcs) },
            reference_path,
            vcs_needed,
            round_trip: Ticks::ZERO,
            marks_above: protocols.iter().filter_map(|it| it.marks_above()).reduce(f64::min),
            errors,
            retransmission,
            protocols,
            acks: config.endpoint.acks,
            ordered: ordered.into(),
            queue_order: config.endpoint.send_queues,
            // If later packets overtook on the first link, their copies could fill a stash and shut
            // out the one for which they wait.
            data_vcs: VcSet::range(0, if ordered.contains(&true) { 1 } else { vcs[0] - control }),
            control_vcs: VcSet::range(vcs[0] - control, vcs[0]),
        };
        network.mark_entry_vcs();
        for link in network.links.iter_mut().filter(|link| !link.entry_vcs.is_empty()) {
            link.entry_vcs.0 |= link.speculative_vcs.0;
        }
        Ok(network)
    }

    /// Entry VCs serve the reference path's first run of like links, and no step after it. On an
    /// endpoint's link they are those of data, which would otherwise crowd out acknowledgements.
    fn mark_entry_vcs(&mut self) {
        if !self.control_vcs.is_empty() {
            self.links[LinkKind::ENDPOINT.index()].entry_vcs = self.data_vcs;
        }
        let path = &self.reference_path;
        let Some(&Step { kind, .. }) = path.first() else { return };
        let run = path.iter().take_while(|step| step.kind == kind).count();
        let vcs_of = |steps: std::ops::Range<usize>| {
            let hops = steps.filter(|&step| path[step].kind == kind);
            let hops = hops.map(|step| Candidate::hop(Port(0), step as u8, Hops::of(&[kind])));
            VcSet(hops.fold(0, |set, hop| set | self.router.policy.vcs(&hop, None).0))
        };
        let later = vcs_of(run..path.len());
        if !later.is_empty() {
            self.links[kind.index()].entry_vcs = vcs_of(0..run).without(later);
        }
    }

    /// The links of one kind.
    #[inline]
    pub fn link(&self, kind: LinkKind) -> &LinkSpec {
        &self.links[kind.index()]
    }

    /// The least time from a core cycle at one end of a link to its effect at the other.
    pub(crate) fn lookahead(&self, kind: LinkKind) -> Ticks {
        self.pace.core.period() + self.pace.core.floor(self.link(kind).latency)
    }

    /// Whether endpoints can tell the order of a job's packets.
    pub(crate) fn numbers_packets_of(&self, job: usize) -> bool {
        self.ordered[job] || self.retransmission.timeout != Timeout::Never
    }

    /// Whether the routing reads queues.
    pub fn is_adaptive(&self) -> bool {
        self.router.routing.is_adaptive()
    }
}

fn vcs(config: &NetworkConfig, kinds: &[&str], needed: &[u32]) -> Result<Vec<u32>, ConfigError> {
    let given =
        PerLink::resolve(config.vcs.as_ref(), "vcs", kinds, |&vcs| in_range("", vcs, 1, MAX_VCS))?;
    let enough = |kind: usize| match given[kind] {
        Some(vcs) if vcs < needed[kind] => Err(ConfigError::new(
            "vcs",
            format!(
                "too few VCs: {} links have {vcs} and need {} to be free of deadlock",
                kinds[kind], needed[kind]
            ),
            format!("give them at least {}, or remove this key to have it derived", needed[kind]),
        )),
        vcs => Ok(vcs.unwrap_or(needed[kind])),
    };
    (0..kinds.len()).map(enough).collect()
}
