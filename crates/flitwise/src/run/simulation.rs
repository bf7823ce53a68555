//! A run through its phases. Every global decision is taken at an epoch, whose time depends on
//! the config alone.

use std::sync::Arc;
use std::time::Instant;

use cpu_time::ProcessTime;
use flitwise_engine::{Engine, Outcome, Ticks, Violation};

use super::assembly::assemble;
use super::observer::Observer;
use super::recorder::Recorder;
use super::succession::Course;
use super::watchdog::Watchdog;
use super::window::{Stage, Window};
use super::{Monitor, Phase, Plan, Progress};
use crate::analysis::Deadlock;
use crate::diagnosis::Stops;
use crate::endpoint::{Endpoint, Receipts};
use crate::run::Status;
use crate::site::{Local, Site};
use crate::stats::{Casualty, Event, JobCounts, Tally};

/// The fewest endpoint cycles between epochs.
const EPOCH_CYCLES: u64 = 256;

/// A run that can be advanced step by step. Where the steps fall changes no result.
pub struct Simulation<'a> {
    pub(super) plan: &'a Plan,
    monitor: &'a Monitor,
    /// None if the run was stopped while its sites were being built.
    pub(super) engine: Option<Engine<Site>>,
    pub(super) phase: Phase,
    pub(super) ending: Option<Status>,
    /// None if every job ends by itself.
    pub(super) window: Option<Window>,
    /// By job.
    pub(super) courses: Vec<Course>,
    pub(super) receipts: Vec<Option<Arc<Receipts>>>,
    /// Whether another simulator may still send messages, and how many it has sent.
    pub(super) is_embedded: bool,
    pub(super) messages_sent: u64,
    pub(super) observer: Observer,
    pub(super) recorder: Option<Recorder<'a>>,
    pub(super) deadlock: Option<Deadlock>,
    /// The packet for want of which the run is stuck.
    pub(super) casualty: Option<Casualty>,
    pub(super) has_outlasted_clocks: bool,
    pub(super) stops: Stops,
    pub(super) next_epoch: Ticks,
    /// Longer than any silence of a network that is still alive.
    pub(super) patience: Ticks,
    movement: Watchdog,
    deliveries: Watchdog,
    pub(super) drain: Watchdog,
    pub(super) started: (Instant, ProcessTime),
}

impl<'a> Simulation<'a> {
    /// Builds the sites.
    pub fn new(plan: &'a Plan, monitor: &'a Monitor) -> Result<Self, Violation> {
        if let Some(refusal) = plan.refusal() {
            return Err(Violation(refusal.to_string()));
        }
        let started = (Instant::now(), ProcessTime::now());
        let network = &plan.network;
        let receipts = |job| Receipts::new(job, network.topology.endpoints());
        let receipts: Vec<_> = plan.jobs.iter().map(Box::as_ref).map(receipts).collect();
        let courses: Vec<_> = plan.ties.iter().map(Course::new).collect();
        let stride = network
            .classes
            .iter()
            .map(|link| network.lookahead(link))
            .fold(Ticks::ZERO, Ticks::max);
        let epoch = stride * (network.units.cycle * EPOCH_CYCLES).0.div_ceil(stride.0);
        let stops = Stops { core: network.pace.core, stride, epoch };
        let window = plan.timetable.map(|timetable| Window::new(plan, timetable, stops));
        let span = window.as_ref().map(|window| &window.span);
        let local = || Local::new(Tally::new(plan.windows(span, &courses)));
        let mut engine = Violation::catch(|| assemble(plan, &receipts, local, monitor))?;
        if plan.config().run.threads.is_none() {
            engine.iter_mut().for_each(Engine::be_thrifty);
        }

        let slowest =
            network.classes.iter().map(|link| link.clock.period()).max().unwrap_or_default();
        let pauses = network.protocols.iter().map(|protocol| protocol.longest_pause());
        let pause = pauses.fold(plan.design.longest_pause(), |sum, pause| sum + pause);
        let mut simulation = Self {
            plan,
            monitor,
            ending: engine.is_none().then_some(Status::Interrupted),
            engine,
            phase: if window.is_some() { Phase::Warming } else { Phase::Finishing },
            window,
            courses,
            receipts,
            is_embedded: plan.deployments.all().any(|it| it.application.program.is_external()),
            messages_sent: 0,
            observer: Observer::new(plan),
            recorder: None,
            deadlock: None,
            casualty: None,
            has_outlasted_clocks: false,
            stops,
            next_epoch: Ticks::ZERO,
            patience: (stride + slowest * (u64::from(network.units.packet_flits) + 2) + pause) * 4,
            movement: Watchdog::default(),
            deliveries: Watchdog::default(),
            drain: Watchdog::default(),
            started,
        };
        if (0..plan.jobs.len()).any(|job| plan.is_finite(job) && !plan.awaits_window(job)) {
            simulation.begin_observing(Ticks::ZERO);
        }
        simulation.consult_window(Ticks::ZERO);
        simulation.next_epoch = simulation.epoch_after(Ticks::ZERO);
        Ok(simulation)
    }

    /// Runs every event before `until_ns`. Returns how the run ended, once it has.
    pub fn advance(&mut self, until_ns: f64) -> Result<Option<Status>, Violation> {
        let until = self.plan.network.units.ticks_of_ns(until_ns.max(0.0)).unwrap_or(Ticks::NEVER);
        self.advance_to(until)
    }

    pub(super) fn advance_to(&mut self, until: Ticks) -> Result<Option<Status>, Violation> {
        if until == Ticks::NEVER && std::mem::take(&mut self.is_embedded) {
            self.next_epoch = self.next_epoch.min(self.epoch_after(self.now()));
        }
        while let (None, Some(engine)) = (self.ending, &mut self.engine)
            && engine.now() < until
        {
            let survey = self.observer.next_survey();
            let target = until.min(self.next_epoch).min(survey);
            if engine.advance(target, &self.monitor.stop)? == Outcome::Interrupted
                || self.monitor.is_stopped()
            {
                self.ending = Some(Status::Interrupted);
                break;
            }
            if target == survey {
                // What another simulator sends later is no event yet.
                self.survey(target, if self.is_embedded { until } else { Ticks::NEVER });
            }
            if target == self.next_epoch {
                self.hand_on_records();
                self.decide(target)?;
            }
        }
        if self.ending.is_some() {
            self.hand_on_records();
        }
        Ok(self.ending)
    }

    pub(super) fn sites(&self) -> impl Iterator<Item = &Site> {
        self.engine.iter().flat_map(Engine::sites)
    }

    /// In the order of their switches and ports.
    pub(super) fn endpoints(&self) -> impl Iterator<Item = &Endpoint> {
        self.sites().flat_map(Site::endpoints)
    }

    pub(super) fn tallies(&self) -> impl Iterator<Item = &Tally> {
        self.engine.iter().flat_map(Engine::locals).map(|local| &local.tally)
    }

    pub(super) fn counts(&self, job: usize) -> JobCounts {
        let mut counts = JobCounts::default();
        self.tallies().for_each(|tally| counts.merge(&tally.jobs[job].counts));
        counts
    }

    pub(super) fn packets_in_flight(&self) -> u64 {
        let total = |count: fn(&Tally) -> u64| self.tallies().map(count).sum::<u64>();
        total(|tally| tally.packets_made) - total(|tally| tally.packets_ended)
    }

    /// Flits of a job's messages that were made before `time` and have not been queued yet.
    pub(super) fn lagging_flits(&self, job: usize, time: Ticks) -> u64 {
        let units = self.plan.network.units_of(job as u8);
        self.endpoints().map(|nic| nic.backlog.lagging_flits(job as u8, time, units)).sum()
    }

    pub(super) fn stop_of(&self, job: usize) -> Option<Ticks> {
        Some(self.plan.scopes[job].active.end).filter(|&stop| stop < Ticks::NEVER)
    }

    /// When a finite job ended, if it has.
    pub(super) fn finish_time(&self, job: usize) -> Option<Ticks> {
        let Course { release, cut } = self.courses[job];
        if cut.is_some() || release == Ticks::NEVER {
            return cut;
        }
        if self.plan.jobs[job].application().is_some() {
            return self
                .standstill(job)
                .and_then(|(has_finished, time)| has_finished.then_some(time));
        }
        let counts = self.counts(job);
        let has_finished = match (self.plan.jobs[job].extent().messages(), self.stop_of(job)) {
            (Some(messages), _) => counts.messages + counts.messages_forgone >= messages,
            (None, Some(stop)) if self.plan.is_finite(job) && self.now() >= stop => {
                counts.messages >= counts.messages_made && self.lagging_flits(job, stop) == 0
            }
            _ => false,
        };
        has_finished.then_some(counts.last_delivery)
    }

    pub(super) fn is_saturated(&self, job: usize) -> bool {
        self.window.as_ref().is_some_and(|window| window.is_saturated(job))
    }

    fn next_window_decision(&self) -> Ticks {
        let window = self.window.as_ref().filter(|_| self.phase != Phase::Draining);
        window.map_or(Ticks::NEVER, Window::next_decision)
    }

    /// The first epoch after `time`. Each decision about the window makes one too.
    pub(super) fn epoch_after(&self, time: Ticks) -> Ticks {
        let epoch = self.stops.epoch;
        (epoch * (time.0 / epoch.0 + 1)).min(self.next_window_decision())
    }

    fn decide(&mut self, now: Ticks) -> Result<(), Violation> {
        if let casualty @ Some(_) = self.abandoned() {
            (self.casualty, self.ending) = (casualty, Some(Status::Stuck));
            return Ok(());
        }
        if now == self.next_window_decision() {
            self.consult_window(now);
        }
        if self.phase != Phase::Draining {
            self.pass_on(now);
        }
        let events = |tally: &Tally| tally.packets_made + tally.packets_ended + tally.flit_hops;
        let (in_flight, activity) = (self.packets_in_flight(), self.tallies().map(events).sum());
        let finite_jobs = || (0..self.plan.jobs.len()).filter(|&job| self.plan.is_finite(job));
        let have_finished = finite_jobs().all(|job| self.is_over(job));
        let stops: Vec<_> = finite_jobs().filter_map(|job| self.stop_of(job)).collect();
        let last_stop = stops.iter().copied().max().unwrap_or_default();
        let (served, awaits_service) = self.service();
        let unserved_since = self.deliveries.silent_since(now, served, awaits_service);
        let awaited = self.tallies().map(|tally| tally.awaited).max().unwrap_or_default();
        // Beside a job that does not end by itself there may always be something to await.
        let all_end = self.window.is_none() && self.plan.ties.iter().all(|it| it.until.is_none());
        let earliest = if all_end { awaited + self.patience } else { Ticks::ZERO };
        let starved_at = self.starved_at(unserved_since).max(earliest);

        let (stage, window_end) =
            self.window.as_ref().map_or((Stage::Closed, Ticks::ZERO), |it| (it.stage, it.span.end));
        if stage == Stage::Closed && have_finished {
            // Beside endless jobs, what the links carry is known only up to an epoch.
            let end = if self.window.is_some() {
                window_end.max(now)
            } else {
                let end = |job| self.counts(job).last_delivery.max(self.progress(job).last_event);
                finite_jobs().map(end).fold(last_stop, Ticks::max)
            };
            self.end_observing(end);
        }
        // Measured packets are not awaited for longer than the run has taken up to then.
        let last_period = self.window.as_ref().and_then(|it| it.sampler.as_ref()).map(|it| it.next);
        let awaited_until = last_period.unwrap_or(window_end).max(window_end) * 2 + self.patience;
        if self.phase != Phase::Draining {
            let finished = have_finished && (now >= awaited_until || self.measured_have_arrived());
            self.enter(match stage {
                Stage::Warming => Phase::Warming,
                Stage::Open => Phase::Generating,
                _ if self.window.as_ref().is_some_and(Window::needs_load) => Phase::Finishing,
                _ if finished || now >= starved_at => Phase::Draining,
                _ => Phase::Finishing,
            });
        }
        let still_since = self.movement.silent_since(
            now,
            activity,
            in_flight > 0 || self.phase == Phase::Draining,
        );
        let dead_at = still_since.max(awaited) + self.patience;
        if now >= dead_at {
            return self.end(in_flight, still_since);
        }

        let livelock_at = self.livelock_at(now);
        if now >= livelock_at && still_since == now {
            self.casualty = self.first_drop(0..self.plan.jobs.len());
            self.ending = Some(Status::Stuck);
            return Ok(());
        }

        // Until the next event, only these times can change a decision.
        let deadlines = [awaited_until, starved_at, dead_at, livelock_at].into_iter().chain(stops);
        let eves = deadlines.filter(|&time| time > now).map(|time| time - Ticks(1));
        let next_event = self.engine.as_ref().map(Engine::next_event);
        let quiet_until = eves.chain(next_event).min();
        self.next_epoch = self.epoch_after(quiet_until.unwrap_or(now).max(now));
        if next_event.is_some_and(|time| time < self.next_epoch && self.outlasts_clocks(time)) {
            (self.has_outlasted_clocks, self.ending) = (true, Some(Status::Stuck));
            return Ok(());
        }

        self.publish_progress(now, window_end.max(last_stop));
        Ok(())
    }

    /// Tells the monitor how far it is, by its finite jobs and by the time that it must `reach`.
    fn publish_progress(&self, now: Ticks, reach: Ticks) {
        let part = |done: u64, all: u64| if all == 0 { 1.0 } else { done as f64 / all as f64 };
        let delivered = |job: usize| match self.plan.jobs[job].application().map(|it| &it.outline) {
            Some(it) => Some((self.progress(job).steps, it.steps.saturating_mul(it.iterations?))),
            None => Some((self.counts(job).messages, self.plan.jobs[job].extent().messages()?)),
        };
        let (done, listed) = (0..self.plan.jobs.len())
            .filter(|&job| self.plan.is_finite(job))
            .filter_map(delivered)
            .fold((0, 0), |sum, it| (sum.0 + it.0, it.1.saturating_add(sum.1)));
        let fraction = part(now.0, reach.0).min(part(done, listed)).min(1.0);
        let time_ns = self.plan.network.units.ns(now);
        *self.monitor.shared_progress() = Progress { phase: self.phase, time_ns, fraction };
    }

    /// The packets that the finite jobs have had delivered, and whether they await more. Jobs that
    /// repeat until another ends are left out, as they would hide its starving.
    fn service(&self) -> (u64, bool) {
        let counts = |&job: &usize| self.plan.is_finite(job) && self.plan.ties[job].until.is_none();
        (0..self.plan.jobs.len()).filter(counts).fold((0, false), |(packets, awaits), job| {
            let (counts, program) = (self.counts(job), self.progress(job));
            let is_due = counts.messages_made > counts.messages
                || program.letters_sent > program.letters_arrived;
            (packets + counts.packets, awaits || is_due)
        })
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        if let (Phase::Draining, Some(engine)) = (phase, &mut self.engine) {
            let now = engine.now();
            engine.update_sites(|site| site.abandon_jobs(now));
            self.movement = Watchdog::default();
        }
    }

    /// Whether endless jobs need no longer keep up the load. A saturated one is not waited for.
    fn measured_have_arrived(&self) -> bool {
        (0..self.plan.jobs.len()).all(|job| {
            let counts = self.counts(job);
            let answered =
                if self.plan.network.acks { counts.packets_acknowledged } else { counts.packets };
            let lost =
                if self.plan.network.retransmission.is_on { 0 } else { counts.of(Event::Drop) };
            self.is_saturated(job)
                || self.plan.is_finite(job)
                || answered + lost >= counts.packets_sent
        })
    }
}
