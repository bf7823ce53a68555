//! What `check` reports.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Map, Value};

use super::Plan;
use crate::analysis::{IdleBuffer, RouteAnalysis, Routes, StashLimit, ZeroLoad};
use crate::link::Switching;
use crate::program::Outline;
use crate::vc::Safety;

/// What is known of a run before it starts.
#[derive(Clone, Debug, Serialize)]
pub struct Findings {
    /// The number of endpoints.
    pub endpoints: u32,
    /// The number of switches.
    pub switches: u32,
    /// The number of nodes.
    pub nodes: u32,
    /// Ports on each switch.
    pub radix: u32,
    /// The most links between switches on a minimal route.
    pub diameter: u32,
    /// What is particular to the topology, such as its taper, as text.
    pub topology: Map<String, Value>,
    /// The switching mode.
    pub switching: Switching,
    /// VCs on each kind of link.
    pub vcs: Map<String, Value>,
    /// The fewest that would do.
    pub vcs_needed: Map<String, Value>,
    /// What they allow of the routing's paths.
    pub paths: PathFindings,
    /// For the nearest and the farthest pair of endpoints.
    pub zero_load_latency: Vec<ZeroLoad>,
    /// The port buffers of the first switch, its stash included.
    pub buffer_bytes_per_switch: u64,
    /// The part of them that its stash may use.
    pub stash_bytes_per_switch: u64,
    /// The part of the port buffers that their links do not need.
    pub idle_buffer: IdleBuffer,
    /// The load that the stash allows, if it holds a copy of each packet.
    pub stash_limit: Option<StashLimit>,
    /// The flit time of an endpoint link.
    pub cycle_ns: f64,
    /// The least warm-up, if a job is endless.
    pub warmup_ns: Option<f64>,
    /// The least time measured, if a job is endless.
    pub measure_ns: Option<f64>,
    /// What one iteration of each program holds, by job.
    pub programs: BTreeMap<String, Outline>,
    /// Roughly the peak memory of a process that runs it, below saturation.
    pub memory_bytes: u64,
    /// Whether its switches have the faster form that runs many as one.
    pub in_racks: bool,
    /// The most threads that it will use.
    pub threads: usize,
    /// What a user should know before running it.
    pub warnings: Vec<String>,
}

/// What the VCs allow of the routing's paths.
#[derive(Clone, Debug, Serialize)]
pub struct PathFindings {
    /// For all packets but replies.
    pub requests: Safety,
    /// For replies, if there are any.
    pub replies: Option<Safety>,
    /// The VCs that replies have to themselves, on each kind of link.
    pub reply_vcs: Map<String, Value>,
    /// The fewest VCs with which all paths are safe. None if detours have no plan.
    pub safe_vcs: Option<Map<String, Value>>,
}

/// All that `check` reports.
#[derive(Clone, Debug, Serialize)]
pub struct Check {
    /// What is known at once.
    #[serde(flatten)]
    pub findings: Findings,
    /// What follows from walking the routing.
    #[serde(flatten)]
    pub routes: RouteAnalysis,
    /// Roughly how long the run takes on this machine, below saturation. None if a program repeats
    /// until another job ends, or if the routing fails.
    pub run_seconds: Option<f64>,
}

impl Plan {
    pub(super) fn routes(&self) -> Routes<'_> {
        Routes {
            network: &self.network,
            design: &*self.design,
            jobs: self.endless_jobs().collect(),
        }
    }

    /// Walks every route. This takes up to a few seconds.
    pub fn analyse_routes(&self) -> RouteAnalysis {
        self.routes().analyse()
    }

    /// The findings, with those that take up to a few seconds.
    pub fn check(&self) -> Check {
        let (mut findings, routes) = (self.findings(), self.analyse_routes());
        let overloads =
            routes.throughput_bound.iter().flat_map(|bounds| self.routes().overloads(bounds));
        findings.warnings.extend(overloads.filter(|warning| !self.warnings.contains(warning)));
        let PathFindings { requests, replies, .. } = &mut findings.paths;
        for (declared, walked) in [Some(requests), replies.as_mut()].into_iter().zip(routes.walked)
        {
            declared.into_iter().for_each(|declared| *declared = walked.min(*declared));
        }
        Check { findings, routes, run_seconds: self.forecast_seconds() }
    }

    /// What is known of the run before it starts.
    pub fn findings(&self) -> Findings {
        let (network, units) = (&self.network, &self.network.units);
        let topology = &network.topology;
        let by_kind = |counts: Vec<u32>| {
            network.links.iter().zip(counts).map(|(link, n)| (link.name.into(), n.into())).collect()
        };
        let (all, lent) = self.switch_memory(0);
        let holds_copies = self.config().network.switch.demands().retransmits;
        Findings {
            endpoints: topology.endpoints(),
            switches: topology.switches(),
            nodes: network.nodes.count(),
            radix: topology.radix(),
            diameter: topology.farthest_pair().hops,
            topology: topology.facts().into_iter().map(|it| (it.0.into(), it.1.into())).collect(),
            switching: network.pace.switching,
            vcs: by_kind(network.links.iter().map(|link| link.vcs).collect()),
            vcs_needed: by_kind(network.vcs.needed.clone()),
            paths: PathFindings {
                requests: network.vcs.safety.0,
                replies: network.vcs.safety.1,
                reply_vcs: by_kind(network.vcs.shares.replies.clone()),
                safe_vcs: network.vcs.safe.clone().map(by_kind),
            },
            zero_load_latency: self.zero_load.to_vec(),
            buffer_bytes_per_switch: all * u64::from(units.flit_bytes),
            stash_bytes_per_switch: lent * u64::from(units.flit_bytes),
            idle_buffer: IdleBuffer::new(network, &*self.design),
            stash_limit: holds_copies.then(|| StashLimit::new(network, &*self.design)),
            cycle_ns: units.ns(units.cycle),
            warmup_ns: self.timetable.map(|times| units.ns(times.warmup)),
            measure_ns: self.timetable.map(|times| units.ns(times.measure)),
            programs: self.outlines().collect(),
            memory_bytes: self.memory_bytes,
            in_racks: self.racks.is_some(),
            threads: self.threads,
            warnings: self.warnings.clone(),
        }
    }
}
