//! From the jobs' tables to jobs that have their nodes and their start.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::Ticks;

use super::placement::{first_ranks, group_ranks};
use super::{Extent, Feedback, Job, Machine, Message, Role, Source};
use crate::job::{JobConfig, Placement};
use crate::program::Application;
use crate::settings::{ConfigError, suggest};

/// Where and when a job runs.
#[derive(Clone)]
pub(crate) struct Scope {
    /// In the order of their ranks.
    pub(crate) nodes: Arc<[u32]>,
    /// Of each of those.
    pub(crate) first_ranks: Arc<[u32]>,
    pub(crate) roles: Arc<[Role]>,
    /// When it makes messages.
    pub(crate) active: Range<Ticks>,
}

impl Scope {
    /// The part of `span` in which the job is active. It may be empty, but is never reversed.
    pub(crate) fn within(&self, span: &Range<Ticks>) -> Range<Ticks> {
        let start = span.start.max(self.active.start);
        start..span.end.min(self.active.end).max(start)
    }
}

/// A job as the network sees it: its ranks are the nodes, and its times are those of the run.
pub(crate) struct Placed {
    job: Box<dyn Job>,
    pub(crate) scope: Scope,
    /// The node of each rank.
    pub(crate) seats: Vec<u32>,
    /// By node, up to the last that it uses.
    ranks: Vec<Option<u32>>,
    /// Whether each rank is on the node of its own number.
    is_in_place: bool,
}

impl Placed {
    /// Builds every job on the `working` nodes of the whole `machine`, each after those that it
    /// avoids, and returns them in the order of their names.
    pub(crate) fn all(
        configs: &BTreeMap<String, JobConfig>,
        machine: &Machine,
        working: &[u32],
    ) -> Result<Vec<Self>, ConfigError> {
        let mut placed = BTreeMap::new();
        for name in configs.keys() {
            place(name, configs, (machine, working), &mut Vec::new(), &mut placed)?;
        }
        Ok(placed.into_values().collect())
    }

    fn new(config: &JobConfig, free: Vec<u32>, whole: &Machine) -> Result<Self, ConfigError> {
        let (settings, units) = (&config.common, &whole.units);
        let mut seats = match &settings.placement {
            Some(placement) => placement.nodes(free, whole).map_err(|e| e.within("placement"))?,
            None => free,
        };
        let group_nodes = whole.group_nodes.and_then(|size| group_ranks(&seats, size));
        let shape = whole.shape.clone().filter(|_| seats.len() == whole.nodes as usize);
        let machine = Machine { nodes: seats.len() as u32, group_nodes, shape, ..whole.clone() };
        let job = config.model.build(&machine)?;
        seats.truncate(job.ranks() as usize);
        let (first_ranks, nodes) = first_ranks(&seats);
        if nodes.len() < seats.len() && job.application().is_none() {
            let node = seats[(0..).zip(&first_ranks).take_while(|it| it.0 == *it.1).count()];
            let problem = format!("node {node} has two ranks, which only a program may have");
            return Err(ConfigError::new("placement", problem, "give each rank a node of its own"));
        }

        let active = units.time("start", &settings.start)?..job.stop();
        if active.is_empty() {
            let problem = format!("the job would stop before it has run from {}", settings.start);
            let fix = "use a time after `start`: both count from the beginning of the run";
            return Err(ConfigError::new("stop", problem, fix));
        }
        let mut ranks = vec![None; nodes.iter().max().map_or(0, |&last| last as usize + 1)];
        (0..).zip(&nodes).for_each(|(rank, &node)| ranks[node as usize] = Some(rank));
        let roles = (0..nodes.len() as u32).map(|rank| job.role(rank)).collect();
        Ok(Self {
            is_in_place: nodes.iter().copied().eq(0..nodes.len() as u32),
            scope: Scope { nodes: nodes.into(), first_ranks: first_ranks.into(), roles, active },
            seats,
            ranks,
            job,
        })
    }

    fn rank_on(&self, node: u32) -> Option<u32> {
        *self.ranks.get(node as usize)?
    }

    /// Whether some node runs a rank of both.
    pub(crate) fn meets(&self, other: &Self) -> bool {
        other.scope.nodes.iter().any(|&node| self.rank_on(node).is_some())
    }
}

/// `waiting` is the chain of jobs that avoid this one.
fn place<'a>(
    name: &'a str,
    configs: &'a BTreeMap<String, JobConfig>,
    (machine, working): (&Machine, &[u32]),
    waiting: &mut Vec<&'a str>,
    placed: &mut BTreeMap<&'a str, Placed>,
) -> Result<(), ConfigError> {
    if placed.contains_key(name) {
        return Ok(());
    }
    let (config, mut free) = (&configs[name], working.to_vec());
    let locate = |error: ConfigError| error.within(name).within("jobs");
    let refuse = |problem, fix| Err(locate(ConfigError::new("placement.avoid", problem, fix)));
    waiting.push(name);
    for other in config.common.placement.iter().flat_map(Placement::avoided) {
        if !configs.contains_key(other) {
            let others = configs.keys().filter(|known| *known != name);
            return refuse(format!("there is no job `{other}`"), suggest(other, others));
        }
        if let Some(first) = waiting.iter().position(|job| job == other) {
            let circle = waiting[first..].join(" avoids ");
            let fix = "remove one of them: jobs stay apart if either avoids the other";
            return refuse(format!("this goes in a circle: {circle} avoids {other}"), fix.into());
        }
        place(other, configs, (machine, working), waiting, placed)?;
        free.retain(|&node| placed[other.as_str()].rank_on(node).is_none());
    }
    waiting.pop();
    let units = machine.units.framed(config.common.framing.as_ref()).map_err(locate)?;
    let machine = Machine { seed: machine.seed.named(name), units, ..machine.clone() };
    placed.insert(name, Placed::new(config, free, &machine).map_err(locate)?);
    Ok(())
}

impl Job for Placed {
    fn ranks(&self) -> u32 {
        self.ranks.len() as u32
    }

    fn extent(&self) -> Extent {
        self.job.extent()
    }

    fn stop(&self) -> Ticks {
        self.job.stop()
    }

    fn feedback(&self) -> Option<&Feedback> {
        self.job.feedback()
    }

    fn application(&self) -> Option<&Arc<Application>> {
        self.job.application()
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        match (self.rank_on(source), self.rank_on(destination)) {
            (Some(source), Some(destination)) => self.job.share(source, destination),
            _ => Some(0.0),
        }
    }

    fn source(&self, node: u32, nic: u32) -> Option<Box<dyn Source>> {
        let source = self.job.source(self.rank_on(node)?, nic)?;
        if self.is_in_place && self.scope.active == (Ticks::ZERO..Ticks::NEVER) {
            return Some(source);
        }
        let mut scope = self.scope.clone();
        if self.feedback().is_some_and(|feedback| feedback.awaits_window) {
            // Its start is part of its window, which only the run knows.
            scope.active.start = Ticks::ZERO;
        }
        Some(Box::new(Moved { source: Forking(source), scope }))
    }
}

/// A job whose times count from later.
pub(crate) struct Delayed<'a> {
    pub(crate) job: &'a dyn Job,
    pub(crate) by: Ticks,
}

impl Job for Delayed<'_> {
    fn ranks(&self) -> u32 {
        self.job.ranks()
    }

    fn extent(&self) -> Extent {
        self.job.extent()
    }

    fn feedback(&self) -> Option<&Feedback> {
        self.job.feedback()
    }

    fn source(&self, node: u32, nic: u32) -> Option<Box<dyn Source>> {
        // One that awaits its window takes all its times from that.
        let by =
            if self.feedback().is_some_and(|it| it.awaits_window) { Ticks::ZERO } else { self.by };
        let delay = move |message: Message| Message { time: message.time + by, ..message };
        Some(Box::new(Forking(self.job.source(node, nic)?).map(delay)))
    }
}

/// A source that can be cloned.
struct Forking(Box<dyn Source>);

impl Clone for Forking {
    fn clone(&self) -> Self {
        Self(self.0.fork())
    }
}

impl Iterator for Forking {
    type Item = Message;

    #[inline]
    fn next(&mut self) -> Option<Message> {
        self.0.next()
    }
}

/// A rank's messages, moved to the job's nodes and times.
#[derive(Clone)]
struct Moved {
    source: Forking,
    scope: Scope,
}

impl Iterator for Moved {
    type Item = Message;

    fn next(&mut self) -> Option<Message> {
        let (message, Scope { nodes, active, .. }) = (self.source.next()?, &self.scope);
        let (time, destination) =
            (active.start + message.time, nodes[message.destination as usize]);
        (time < active.end).then_some(Message { time, destination, ..message })
    }
}
