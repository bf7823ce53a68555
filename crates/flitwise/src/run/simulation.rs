//! A run through its phases. Every global decision is taken at an epoch, whose time depends on
//! the config alone.

use std::time::Instant;

use cpu_time::ProcessTime;
use flitwise_engine::{Engine, Link, Outcome, Schedule, Seed, Ticks, Violation};

use super::watchdog::Watchdog;
use super::{Monitor, Phase, Plan, Progress};
use crate::analysis::Deadlock;
use crate::ids::LinkKind;
use crate::job::Extent;
use crate::network::Network;
use crate::site::{Chassis, Local, Site};
use crate::stats::{JobCounts, Status, Tally};
use crate::topology::Peer;

/// The fewest endpoint cycles between epochs.
const EPOCH_CYCLES: u64 = 256;
/// Finite jobs that get nothing delivered for this many times the patience are given up.
const STARVATION: u64 = 1000;
/// A job is saturated if this part of its flits is not delivered, beyond what chance explains.
const SATURATION_SHORTFALL: f64 = 0.02;

/// A run that can be advanced step by step. Where the steps fall changes no result.
pub struct Simulation<'a> {
    pub(super) plan: &'a Plan,
    monitor: &'a Monitor,
    /// None if the run was stopped while its sites were being built.
    pub(super) engine: Option<Engine<Site>>,
    phase: Phase,
    pub(super) ending: Option<Status>,
    /// For each job, whether it was found saturated.
    pub(super) saturated: Vec<bool>,
    pub(super) deadlock: Option<Deadlock>,
    epoch: Ticks,
    next_epoch: Ticks,
    /// Longer than any silence of a network that is still alive.
    patience: Ticks,
    movement: Watchdog,
    deliveries: Watchdog,
    pub(super) started: (Instant, ProcessTime),
}

impl<'a> Simulation<'a> {
    /// Builds the sites.
    pub fn new(plan: &'a Plan, monitor: &'a Monitor) -> Result<Self, Violation> {
        let started = (Instant::now(), ProcessTime::now());
        let (network, reference) = (&plan.network, plan.config().run.reference);
        let seed = Seed(plan.config().seed).named("switch");
        let site = |id: u32| {
            let chassis = || {
                Chassis::new(
                    id,
                    seed.child(id.into()),
                    reference,
                    network,
                    &*plan.design,
                    &plan.jobs,
                )
            };
            (!monitor.is_stopped()).then(|| plan.design.clone().build(network, chassis()))
        };
        let local = || Local::new(Tally::new(plan.windows()));
        let engine = Violation::catch(|| {
            Engine::new(schedule(network, plan.threads, reference, monitor)?, site, local)
        })?;

        let kinds = (0..network.links.len()).map(|kind| LinkKind(kind as u8));
        let longest =
            kinds.map(|kind| network.lookahead(kind)).max().unwrap_or(network.pace.core.period());
        let epoch = longest * (network.units.cycle * EPOCH_CYCLES).0.div_ceil(longest.0);
        let slowest =
            network.links.iter().map(|link| link.clock.period()).max().unwrap_or_default();
        let pauses = network.protocols.iter().map(|protocol| protocol.longest_pause());
        let pause = pauses.fold(plan.design.longest_pause(), |sum, pause| sum + pause);
        let mut simulation = Self {
            plan,
            monitor,
            ending: engine.is_none().then_some(Status::Interrupted),
            engine,
            phase: if plan.window.is_some() { Phase::Warming } else { Phase::Finishing },
            saturated: vec![false; plan.jobs.len()],
            deadlock: None,
            epoch,
            next_epoch: Ticks::ZERO,
            patience: (longest + slowest * (u64::from(network.units.packet_flits) + 2) + pause) * 4,
            movement: Watchdog::default(),
            deliveries: Watchdog::default(),
            started,
        };
        simulation.next_epoch = simulation.epoch_after(Ticks::ZERO);
        Ok(simulation)
    }

    /// Runs every event before `until_ns`. Returns how the run ended, once it has.
    pub fn advance(&mut self, until_ns: f64) -> Result<Option<Status>, Violation> {
        let until =
            Ticks((until_ns * self.plan.network.units.ticks_per_ns) as u64).min(Ticks::NEVER);
        while let (None, Some(engine)) = (self.ending, &mut self.engine)
            && engine.now() < until
        {
            let target = until.min(self.next_epoch);
            if engine.advance(target, &self.monitor.stop)? == Outcome::Interrupted
                || self.monitor.is_stopped()
            {
                self.ending = Some(Status::Interrupted);
            } else if target == self.next_epoch {
                self.decide(target)?;
            }
        }
        Ok(self.ending)
    }

    pub(super) fn sites(&self) -> impl Iterator<Item = &Site> {
        self.engine.iter().flat_map(Engine::sites)
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.engine.iter().flat_map(Engine::locals).map(|local| &local.tally)
    }

    fn counts(&self, job: usize) -> JobCounts {
        let mut counts = JobCounts::default();
        self.tallies().for_each(|tally| counts.merge(&tally.jobs[job].counts));
        counts
    }

    /// The first epoch after `time`. The end of the window is one too.
    fn epoch_after(&self, time: Ticks) -> Ticks {
        let regular = self.epoch * (time.0 / self.epoch.0 + 1);
        let window_end =
            self.plan.window.as_ref().map(|window| window.end).filter(|&end| end > time);
        regular.min(window_end.unwrap_or(regular))
    }

    fn decide(&mut self, now: Ticks) -> Result<(), Violation> {
        let total = |count: fn(&Tally) -> u64| self.tallies().map(count).sum::<u64>();
        let (made, ended) = (total(|tally| tally.packets_made), total(|tally| tally.packets_ended));
        let in_flight = made - ended;
        let (activity, draining) =
            (made + ended + total(|tally| tally.flit_hops), self.phase == Phase::Draining);
        if self.movement.silence(now, activity, in_flight > 0 || draining) >= self.patience {
            return self.end(in_flight);
        }

        let (mut listed, mut finite) = (0, JobCounts::default());
        for (index, job) in self.plan.jobs.iter().enumerate() {
            if let Extent::Finite { messages } = job.extent() {
                listed += messages;
                finite.merge(&self.counts(index));
            }
        }
        let undelivered = finite.messages_made > finite.messages;
        let starved =
            self.deliveries.silence(now, finite.packets, undelivered) >= self.patience * STARVATION;

        let window = self.plan.window.clone().unwrap_or_default();
        if self.plan.window.is_some() && now == window.end {
            self.saturated = (0..self.plan.jobs.len()).map(|job| self.is_saturated(job)).collect();
        }
        if !draining {
            self.phase = match now {
                _ if now < window.start => Phase::Warming,
                _ if now < window.end => Phase::Generating,
                _ if starved || (finite.messages >= listed && self.measured_have_arrived(now)) => {
                    Phase::Draining
                }
                _ => Phase::Finishing,
            };
        }

        let engine = self.engine.as_mut().expect("only a built run has epochs");
        if self.phase == Phase::Draining && !draining {
            engine.update_sites(Site::abandon_backlogs);
            self.movement.since = now;
        }
        // While the network is empty no epoch decides anything, but for the end of the window.
        let idle = in_flight == 0 && !undelivered && self.phase != Phase::Draining;
        let limit = if now < window.end { window.end - Ticks(1) } else { Ticks::NEVER };
        let next_event =
            Some(engine.next_event().min(limit)).filter(|&next| idle && next < Ticks::NEVER);
        self.next_epoch = self.epoch_after(next_event.unwrap_or(now).max(now));

        let part = |done: u64, all: u64| if all == 0 { 1.0 } else { done as f64 / all as f64 };
        let fraction = part(now.0, window.end.0).min(part(finite.messages, listed)).min(1.0);
        let time_ns = self.plan.network.units.ns(now);
        *self.monitor.shared_progress() = Progress { phase: self.phase, time_ns, fraction };
        Ok(())
    }

    /// Whether endless jobs need no longer keep up the load. A saturated one is not waited for,
    /// and none for longer than the run has taken so far.
    fn measured_have_arrived(&self, now: Ticks) -> bool {
        let Some(window) = &self.plan.window else { return true };
        let arrived = |job| {
            let counts = self.counts(job);
            self.saturated[job] || counts.packets + counts.packets_dropped >= counts.packets_sent
        };
        now >= window.end * 2 + self.patience || (0..self.plan.jobs.len()).all(arrived)
    }

    /// Compares the flits that a job made in the window with those that it got delivered.
    fn is_saturated(&self, index: usize) -> bool {
        let (plan, job) = (self.plan, &self.plan.jobs[index]);
        let (Extent::Endless { message_flits, .. }, Some(window)) = (job.extent(), &plan.window)
        else {
            return false;
        };
        let (counts, units) = (self.counts(index), &plan.network.units);
        let backlogs = self
            .sites()
            .flat_map(|site| &site.chassis().endpoints)
            .map(|endpoint| &endpoint.backlog);
        let lagging: u64 =
            backlogs.map(|backlog| backlog.lagging_flits(index as u8, window, units)).sum();
        let offered = (counts.offered_flits + lagging) as f64;

        // More can be under way at the end than at the start: by chance, and after a short warm-up.
        let sources = f64::from(job.ranks() * plan.network.nodes.nics());
        let chance = 4.0 * message_flits as f64 * sources.sqrt();
        let transit = (plan.zero_load[1].ticks + units.cycle * message_flits) * 2;
        let filling =
            transit.saturating_sub(window.start).0 as f64 / (window.end - window.start).0 as f64;
        offered - counts.accepted_flits as f64 > offered * (SATURATION_SHORTFALL + filling) + chance
    }

    /// Ends a run in which nothing moves any more.
    fn end(&mut self, in_flight: u64) -> Result<(), Violation> {
        let network = &self.plan.network;
        let time_ns = network.units.ns(self.movement.since);
        if in_flight > 0 {
            let cycle = Deadlock::cycle(network, self.sites().map(Site::waits));
            self.deadlock = Some(Deadlock { time_ns, packets: in_flight, cycle });
            self.ending = Some(Status::Deadlock);
            return Ok(());
        }
        if let Some(site) = self.sites().find(|site| !site.is_drained()) {
            let switch = site.chassis().id;
            return Err(Violation(format!(
                "switch {switch} at {time_ns} ns: after the drain a counter is not back where it began"
            )));
        }
        let unfinished = |index: usize| matches!(self.plan.jobs[index].extent(), Extent::Finite { messages } if self.counts(index).messages < messages);
        self.ending = Some(match (0..self.plan.jobs.len()).any(unfinished) {
            true => Status::Stuck,
            false if self.saturated.contains(&true) => Status::Saturated,
            false => Status::Completed,
        });
        Ok(())
    }
}

/// None if the monitor stops the run meanwhile.
fn schedule(
    network: &Network,
    threads: usize,
    reference: bool,
    monitor: &Monitor,
) -> Option<Schedule> {
    let (topology, mut links) = (&network.topology, Vec::new());
    for near in 0..topology.switches() {
        if monitor.is_stopped() {
            return None;
        }
        links.extend(topology.peers(near).filter_map(|peer| match peer {
            Peer::Switch { switch: far, kind, .. } if far > near => {
                Some(Link { ends: [near, far], lookahead: network.lookahead(kind) })
            }
            _ => None,
        }));
    }
    let signals = network.protocols.iter().filter_map(|protocol| protocol.signal_latency());
    let longest_window = if reference { Some(Ticks::ZERO) } else { signals.min() };
    let longest_window =
        longest_window.map_or(Ticks::NEVER, |window| network.pace.core.ceil(window.max(Ticks(1))));
    Some(Schedule::new(topology.switches() as usize, &links, threads, longest_window))
}
