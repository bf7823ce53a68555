//! A run inside another simulator, which sends the messages of an `external` job.

use flitwise_engine::{Ticks, Violation};
use serde::Serialize;

use super::Simulation;
use crate::host::{Address, Deployment, Letter};
use crate::run::Status;
use crate::settings::{ConfigError, in_range};
use crate::stats::Handover;

/// A message of an `external` job that has arrived.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Delivery {
    /// The number that [`Simulation::send`] gave it.
    pub number: u64,
    /// The sending rank.
    pub source: u32,
    /// The receiving rank.
    pub destination: u32,
    /// Its size.
    pub bytes: u64,
    /// When it was ready to be sent.
    pub sent_ns: f64,
    /// When all of it had arrived.
    pub arrived_ns: f64,
}

impl<'a> Simulation<'a> {
    /// The time before which every event has run.
    pub fn now_ns(&self) -> f64 {
        self.plan.network.units.ns(self.now())
    }

    fn external_job(&self) -> Result<&'a Deployment, ConfigError> {
        let mut all = self.plan.deployments.all().filter(|it| it.application.program.is_external());
        let only = all.next().filter(|_| all.next().is_none());
        only.ok_or_else(|| {
            let problem = "messages can be sent only if exactly one job is of the kind `external`";
            ConfigError::new("jobs", problem, "give the config one")
        })
    }

    /// Has a rank of the `external` job send a message, at a time or else at once. Returns the
    /// message's number, from 0. The run stays open for more until it is advanced without limit.
    ///
    /// ```
    /// use flitwise::{Config, Monitor, Plan, Simulation};
    ///
    /// let plan = Plan::new(Config::from_value(serde_json::json!({
    ///     "network": { "topology": { "kind": "mesh", "shape": [4, 4] } },
    ///     "jobs": { "mine": "external" },
    /// }))?)?;
    /// let monitor = Monitor::default();
    /// let mut network = Simulation::new(&plan, &monitor)?;
    /// let number = network.send(0, 15, 4096, None)?;
    /// network.advance(1000.0)?;
    /// assert_eq!(network.deliveries()[0].number, number);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn send(
        &mut self,
        source: u32,
        destination: u32,
        bytes: u64,
        time_ns: Option<f64>,
    ) -> Result<u64, ConfigError> {
        let (deployment, network) = (self.external_job()?, &self.plan.network);
        let (job, last) = (usize::from(deployment.job), deployment.seats.len() as u32 - 1);
        let site = deployment.seats[in_range("source", source, 0, last)? as usize].site;
        let to =
            Address { job: deployment.job, rank: in_range("destination", destination, 0, last)? };
        let bytes =
            in_range("bytes", bytes, 0, network.units_of(deployment.job).largest_message())?;
        let wanted = time_ns.map(|ns| network.units.ticks_of_ns(ns)).transpose();
        let wanted = wanted.map_err(|error| error.within("time_ns"))?.unwrap_or(self.now());
        let start = self.courses[job].release + self.plan.scopes[job].active.start;
        let refusal = match () {
            () if !self.is_embedded || self.ending.is_some() => Some("the run has ended".into()),
            () if wanted < self.now() => {
                Some(format!("the run is at {} ns already", self.now_ns()))
            }
            () if wanted < start => Some("the job has not begun by then".into()),
            () => None,
        };
        let (None, Some(engine)) = (&refusal, &mut self.engine) else {
            let problem: String = refusal.unwrap_or_default();
            return Err(ConfigError::new(
                "time_ns",
                problem,
                "send only at times that are still to come",
            ));
        };
        // The core cycle that holds the present may have run.
        let time = wanted.max(network.pace.core.ceil(engine.now()));
        let letter = Letter::external(self.messages_sent, source, to, bytes, time);
        engine.update_site(site, |site, local| {
            local.tally.jobs[job].program.raised += 1;
            site.update_hosts(|chassis| chassis.post(letter, time, network));
        });
        self.messages_sent += 1;
        self.next_epoch = self.next_epoch.min(self.epoch_after(time));
        Ok(self.messages_sent - 1)
    }

    /// The messages that have arrived since this was last asked, in that order.
    pub fn deliveries(&mut self) -> Vec<Delivery> {
        let tallies = self.engine.iter_mut().flat_map(|engine| engine.locals_mut());
        let jobs = tallies.flat_map(|local| &mut local.tally.jobs);
        let mut all: Vec<_> = jobs.flat_map(|job| job.program.handovers.drain(..)).collect();
        all.sort_unstable();
        let ns = |time: Ticks| self.plan.network.units.ns(time);
        let delivery = |it: Handover| Delivery {
            number: it.number,
            source: it.way[0],
            destination: it.way[1],
            bytes: it.bytes,
            sent_ns: ns(it.sent),
            arrived_ns: ns(it.arrived),
        };
        all.into_iter().map(delivery).collect()
    }

    /// Advances to just after the [next event](Self::next_event_ns), if there is one.
    pub fn step(&mut self) -> Result<Option<Status>, Violation> {
        match self.engine.as_ref().map(|engine| engine.next_event()) {
            Some(next) if next < Ticks::NEVER => self.advance_to(next.max(self.now()) + Ticks(1)),
            _ => Ok(self.ending),
        }
    }

    /// A time before which nothing will happen. None if nothing will, unless more is sent.
    pub fn next_event_ns(&self) -> Option<f64> {
        let next = self.engine.as_ref()?.next_event();
        (next < Ticks::NEVER && self.ending.is_none()).then(|| self.plan.network.units.ns(next))
    }
}
