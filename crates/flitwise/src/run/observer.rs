//! Watching links and queues while the run measures any job.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::{Plan, Simulation};
use crate::diagnosis::{Evidence, StashLog, SurveyTimes, Surveyor};
use crate::network::Links;

pub(super) struct Observer {
    pub(super) surveyor: Surveyor,
    /// None until it begins to watch.
    times: Option<SurveyTimes>,
    /// Never, until each is known.
    span: Range<Ticks>,
    /// By link, the flits sent before it began, and once it has ended those sent meanwhile.
    flits: Vec<u64>,
    /// Whether the last survey found packets in the network.
    was_busy: bool,
}

impl Observer {
    pub(super) fn new(plan: &Plan) -> Self {
        let switches = 0..plan.network.topology.switches();
        let stashes = StashLog::new(switches.filter(|&it| plan.switch_memory(it).1 > 0).collect());
        Self {
            surveyor: Surveyor::new(plan.network.topology.switches(), stashes),
            times: None,
            span: Ticks::NEVER..Ticks::NEVER,
            flits: Vec::new(),
            was_busy: false,
        }
    }

    fn is_watching(&self) -> bool {
        self.times.is_some() && self.span.end == Ticks::NEVER
    }

    pub(super) fn next_survey(&self) -> Ticks {
        self.times.as_ref().filter(|_| self.is_watching()).map_or(Ticks::NEVER, SurveyTimes::next)
    }
}

impl Simulation<'_> {
    /// Does nothing if it has begun.
    pub(super) fn begin_observing(&mut self, start: Ticks) {
        if self.observer.times.is_none() {
            let timetable = self.plan.timetable.filter(|_| !self.plan.has_finite_jobs());
            let planned = timetable.map(|timetable| timetable.measure);
            self.observer.times = Some(SurveyTimes::new(start, planned, self.stops));
            self.observer.flits = self.flits_since_start();
            self.observer.span.start = start;
        }
    }

    /// Does nothing if it has ended.
    pub(super) fn end_observing(&mut self, end: Ticks) {
        if self.observer.is_watching() {
            self.observer.flits = self.flits_observed();
            self.observer.span.end = end;
        }
    }

    /// The time for which it has watched.
    pub(super) fn observed_span(&self) -> Range<Ticks> {
        let Range { start, end } = self.observer.span;
        start.min(self.now())..end.min(self.now())
    }

    /// Takes the survey that is due now. Those of an empty network are skipped up to the `horizon`.
    pub(super) fn survey(&mut self, now: Ticks, horizon: Ticks) {
        let (is_empty, links) = (self.packets_in_flight() == 0, Links::new(&self.plan.network));
        let Observer { surveyor, times, was_busy, .. } = &mut self.observer;
        let (Some(times), Some(engine)) = (times, &mut self.engine) else { return };
        if is_empty {
            // Which later surveys of an empty network are skipped depends on the schedule.
            if *was_busy && !surveyor.stashes.switches.is_empty() {
                surveyor.log_stashes(engine, links, now);
            }
            times.skip_to(engine.next_event().min(self.next_epoch).min(horizon).max(now));
        } else {
            surveyor.take(engine, links, now, times.take());
        }
        *was_busy = !is_empty;
    }

    fn flits_since_start(&self) -> Vec<u64> {
        let links = Links::new(&self.plan.network);
        let mut flits = vec![0; links.slots()];
        for site in self.sites() {
            site.flits_sent(|switch, port, sent| flits[links.out_of(switch, port).0] = sent);
        }
        for endpoint in self.endpoints() {
            flits[links.out_of_endpoint(endpoint.id()).0] = endpoint.flits_sent();
        }
        flits
    }

    /// By link. A train counts when it is granted its link.
    pub(super) fn flits_observed(&self) -> Vec<u64> {
        match &self.observer {
            Observer { times: None, .. } => vec![0; Links::new(&self.plan.network).slots()],
            Observer { flits, .. } if !self.observer.is_watching() => flits.clone(),
            Observer { flits: before, .. } => {
                self.flits_since_start().iter().zip(before).map(|(now, then)| now - then).collect()
            }
        }
    }

    pub(super) fn evidence(&self, flits: &[u64]) -> Evidence<'_> {
        let (links, span) = (Links::new(&self.plan.network), self.observed_span());
        let length = span.end - span.start;
        let mut utilisation = vec![f64::NAN; flits.len()];
        for (link, ends) in links.wired().filter(|_| length > Ticks::ZERO) {
            let busy = links.spec(ends).clock.period() * flits[link.0];
            utilisation[link.0] = busy.min(length).0 as f64 / length.0 as f64;
        }
        let surveyed = match (&self.window, &self.observer.times) {
            (Some(_), Some(times)) => times.covered,
            _ => length,
        };
        Evidence {
            links,
            census: self.observer.surveyor.census(links),
            surveyed: surveyed.0 as f64,
            utilisation,
        }
    }
}
