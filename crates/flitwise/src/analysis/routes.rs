//! What follows from walking the routing: whether it can deadlock, and what it can carry.

use std::collections::BTreeMap;

use flitwise_engine::Ticks;
use serde::Serialize;

use super::channel_loads::{JobLoads, ThroughputBound, has_shares};
use super::dependencies::Dependencies;
use super::walk::{Halt, Walk, destinations};
use crate::job::Job;
use crate::network::Network;
use crate::packet::Flags;
use crate::switch::SwitchDesign;
use crate::vc::Safety;

/// Questions to the routing and its answers, together. They take a few seconds.
const MOST_WORK: u64 = 100_000_000;
/// What is spent on looking for a cycle in a part of a network that is too large, and the most
/// that one destination may take, which bounds the memory.
const SAMPLED_WORK: u64 = MOST_WORK / 16;

/// What every plan spends on a throughput bound, a few milliseconds; and a size that needs more.
const QUICK_WORK: u64 = 200_000;
const MOST_QUICK_ENDPOINTS: u32 = 256;

/// The findings that take more than a moment.
#[derive(Clone, Debug, Serialize)]
pub struct RouteAnalysis {
    /// Whether packets can block each other for good.
    pub deadlock: DeadlockAnalysis,
    /// By endless job. None if the routing is adaptive or goes by job, or the network is too large.
    pub throughput_bound: Option<BTreeMap<String, ThroughputBound>>,
    /// The least safe hop that was seen, of requests and of replies.
    #[serde(skip)]
    pub(crate) walked: [Safety; 2],
}

/// Whether the routing, with its VCs and buffers, can deadlock.
#[derive(Clone, Debug, Serialize)]
pub struct DeadlockAnalysis {
    /// The answer.
    pub verdict: Verdict,
    /// Why.
    pub reason: String,
    /// Input buffers, each of which may wait for room in the next, and the last in the first.
    pub cycle: Vec<String>,
}

/// The answer of a [`DeadlockAnalysis`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// No traffic can deadlock it.
    Free,
    /// Its dependencies have a cycle.
    NotFree,
    /// It is too large to decide.
    TooLarge,
    /// The routing cannot be walked, or breaks a rule.
    Unknown,
}

impl DeadlockAnalysis {
    fn new(verdict: Verdict, reason: impl ToString) -> Self {
        Self { verdict, reason: reason.to_string(), cycle: Vec::new() }
    }

    fn too_large() -> Self {
        Self::new(
            Verdict::TooLarge,
            "there are too many routes to walk: check a smaller network of the same kind",
        )
    }
}

/// A network's routes, and the endless jobs that take them.
pub(crate) struct Routes<'a> {
    pub(crate) network: &'a Network,
    pub(crate) design: &'a dyn SwitchDesign,
    /// Each with its name.
    pub(crate) jobs: Vec<(&'a str, &'a dyn Job)>,
}

impl Routes<'_> {
    /// Walks every route. This takes up to a few seconds.
    pub(crate) fn analyse(&self) -> RouteAnalysis {
        let mut analysis = self.walk_routes().unwrap_or_else(|deadlock| RouteAnalysis {
            deadlock,
            throughput_bound: None,
            walked: [Safety::Safe; 2],
        });
        let network = self.network;
        let shares_with_replies =
            network.reply_queue.is_some() && !network.vcs.keeps_replies_apart();
        if shares_with_replies && analysis.deadlock.verdict != Verdict::NotFree {
            let reason = "requests can wait for replies that wait behind them, in the same VCs";
            analysis.deadlock = DeadlockAnalysis::new(Verdict::NotFree, reason);
        }
        analysis
    }

    fn walk_routes(&self) -> Result<RouteAnalysis, DeadlockAnalysis> {
        let network = self.network;
        if !Walk::is_possible(network) {
            let reason = "this routing's answers may depend on more than can be tried, such as the exact lengths of queues";
            return Err(DeadlockAnalysis::new(Verdict::Unknown, reason));
        }
        let mut dependencies =
            Dependencies::new(network).ok_or_else(DeadlockAnalysis::too_large)?;
        let (mut walk, groups) = (Walk::new(network), destinations(network));
        let mut loads = JobLoads::new(network, self.jobs.iter().copied());

        // Only flexible VCs let replies and requests meet.
        let are_mixed = network.router.selection.is_some() && network.vcs.keeps_replies_apart();
        let classes = &[Flags::REPLY, Flags::default()][usize::from(!are_mixed)..];

        let mut is_whole = true;
        for (done, group) in (0..).zip(&groups) {
            let is_hopeless =
                walk.work > SAMPLED_WORK && walk.work / done * groups.len() as u64 > MOST_WORK;
            let limit = if is_hopeless { 0 } else { walk.work + SAMPLED_WORK };
            // Requests come last, as the loads are theirs.
            let walked = classes.iter().try_for_each(|&flags| {
                walk.towards(group[0], flags, limit).map(|()| dependencies.add(&walk))
            });
            match walked {
                Ok(()) => {}
                Err(Halt::Fault(fault)) => {
                    return Err(DeadlockAnalysis::new(
                        Verdict::Unknown,
                        format!("the routing is faulty: {fault}"),
                    ));
                }
                Err(Halt::TooLarge) => {
                    (is_whole, loads) = (false, None);
                    break;
                }
            }
            loads = loads.and_then(|loads| loads.add(&walk, group));
        }

        let deadlock = match dependencies.cycle(&walk.class_vcs, self.design) {
            Some(cycle) if !cycle.is_empty() => {
                let reason =
                    format!("{} buffers can each wait for the next, in a cycle", cycle.len());
                DeadlockAnalysis { cycle, ..DeadlockAnalysis::new(Verdict::NotFree, reason) }
            }
            Some(_) if is_whole => {
                let among =
                    if walk.has_needed_room { "on escape channels" } else { "between channels" };
                let reason =
                    format!("the {} dependencies {among} close no cycle", dependencies.count());
                DeadlockAnalysis::new(Verdict::Free, reason)
            }
            _ => DeadlockAnalysis::too_large(),
        };
        Ok(RouteAnalysis {
            deadlock,
            throughput_bound: loads.map(JobLoads::bounds),
            walked: walk.safety,
        })
    }

    /// The bounds that cost next to nothing: on a small network, of jobs whose shares are known.
    pub(crate) fn quick_bounds(&self) -> Option<BTreeMap<String, ThroughputBound>> {
        let network = self.network;
        if network.topology.endpoints() > MOST_QUICK_ENDPOINTS
            || network.router.routing.traits().is_slow
            || !Walk::is_possible(network)
        {
            return None;
        }
        let mut loads =
            JobLoads::new(network, self.jobs.iter().copied().filter(|it| has_shares(it.1)))?;
        let mut walk = Walk::new(network);
        for group in destinations(network) {
            walk.towards(group[0], Flags::default(), QUICK_WORK).ok()?;
            loads = loads.add(&walk, &group)?;
        }
        Some(loads.bounds())
    }

    /// A warning for each job that offers more than its bound. One that stops is a burst, and may.
    pub(crate) fn overloads(&self, bounds: &BTreeMap<String, ThroughputBound>) -> Vec<String> {
        let warning = |(name, job): (&str, &dyn Job)| {
            let ThroughputBound { load, link, .. } =
                bounds.get(name).filter(|bound| bound.is_exceeded_by(job))?;
            Some(format!(
                "job `{name}` offers more than the network can carry: a load of {load:.3} fills {link}"
            ))
        };
        self.jobs
            .iter()
            .copied()
            .filter(|(_, job)| job.stop() == Ticks::NEVER)
            .filter_map(warning)
            .collect()
    }
}
