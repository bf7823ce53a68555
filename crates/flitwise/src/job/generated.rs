//! What all jobs share whose messages are drawn: a pattern, sizes and an arrival process.

use std::sync::Arc;

use flitwise_engine::{Seed, Ticks};

use super::feedback::{Replies, Rounds};
use super::{Extent, Feedback, Job, Machine, Message, Role, Source};
use crate::settings::{Chosen, ConfigError, Load, Time, in_range};
use crate::traffic::{Arrivals, ArrivalsModel, MessageSize, Pattern, PatternModel, Sizes};

/// The most messages of one NIC in a finite job.
const MAX_MESSAGES: u64 = 1 << 32;

pub(super) fn uniform() -> Chosen<dyn PatternModel> {
    Chosen::of_kind("uniform")
}

pub(super) fn bernoulli() -> Chosen<dyn ArrivalsModel> {
    Chosen::of_kind("bernoulli")
}

pub(super) fn paced() -> Chosen<dyn ArrivalsModel> {
    Chosen::of_kind("paced")
}

pub(super) fn full_load() -> Load {
    Load::Fraction(1.0)
}

/// A job that a kind's settings refine step by step, in the order of the methods.
pub(super) struct Generated {
    machine: Machine,
    pattern: Arc<dyn Pattern>,
    /// Whether the pattern knows its shares.
    has_formula: bool,
    sizes: Arc<Sizes>,
    load: f64,
    /// Without them, every message is ready from the start.
    arrivals: Option<Arc<dyn Arrivals>>,
    /// Of each NIC, if the job is finite.
    messages: Option<u64>,
    stop: Ticks,
    feedback: Feedback,
}

impl Generated {
    pub(super) fn new(
        machine: &Machine,
        seed: Option<u64>,
        pattern: &dyn PatternModel,
        message: &MessageSize,
    ) -> Result<Self, ConfigError> {
        let machine = Machine { seed: seed.map_or(machine.seed, Seed), ..machine.clone() };
        let pattern = pattern.build(&machine).map_err(|error| error.within("pattern"))?;
        let sender = (0..machine.nodes).find(|&rank| pattern.role(rank).sends);
        Ok(Self {
            has_formula: sender.is_some_and(|rank| pattern.share(rank, rank).is_some()),
            pattern,
            sizes: message.build(&machine.units).map_err(|error| error.within("message"))?.into(),
            machine,
            load: 1.0,
            arrivals: None,
            messages: None,
            stop: Ticks::NEVER,
            feedback: Feedback::default(),
        })
    }

    /// Has each message answered, if there is a `reply`.
    pub(super) fn answered(
        mut self,
        reply: Option<&MessageSize>,
        service: Option<&Time>,
    ) -> Result<Self, ConfigError> {
        if service.is_some() && reply.is_none() {
            let problem = "there are no replies, so this key would be ignored";
            return Err(ConfigError::new("service", problem, "set `reply`, or remove it"));
        }
        let build = |reply| Replies::new(&self.sizes, reply, service, &self.machine);
        self.feedback.replies = reply.map(build).transpose()?.map(Arc::new);
        Ok(self)
    }

    /// Spaces the messages so that they and their replies make up a load.
    pub(super) fn offering(
        mut self,
        load: &Load,
        arrivals: &dyn ArrivalsModel,
    ) -> Result<Self, ConfigError> {
        let units = &self.machine.units;
        let link_rate = f64::from(units.flit_bytes) / units.ns(units.cycle);
        self.load = match load {
            Load::Fraction(fraction) => *fraction,
            Load::Rate(rate) => (rate.amount / link_rate * 1e9).round() / 1e9,
        };
        if !(0.0..=1.0).contains(&self.load) {
            let problem = format!("{:?} of the link rate is out of range", self.load);
            let fix =
                format!("use a fraction from 0 to 1, or a rate up to {} Gb/s", link_rate * 8.0);
            return Err(ConfigError::new("load", problem, fix));
        }
        let flits: f64 = self.all_sizes().map(|sizes| sizes.mean_flits(units)).sum();
        self.arrivals = Some(arrivals.build(self.load / flits).map_err(|e| e.within("arrivals"))?);
        Ok(self)
    }

    pub(super) fn capped(mut self, outstanding: Option<u32>) -> Result<Self, ConfigError> {
        let check = |most| in_range("outstanding", most, 1, u32::MAX);
        self.feedback.outstanding = outstanding.map(check).transpose()?;
        Ok(self)
    }

    pub(super) fn until(mut self, stop: Option<&Time>) -> Result<Self, ConfigError> {
        if let Some(stop) = stop {
            self.stop = self.machine.units.time("stop", stop)?;
        }
        Ok(self)
    }

    /// Ends after so many `messages` from each NIC.
    pub(super) fn limited(mut self, messages: u64) -> Result<Self, ConfigError> {
        // Ten times the time that they should take must fit on the clock.
        let units = &self.machine.units;
        let flits: f64 = self.all_sizes().map(|sizes| sizes.mean_flits(units)).sum();
        let messages = in_range("messages", messages, 1, MAX_MESSAGES)?;
        if 10.0 * messages as f64 * flits / self.load > (units.latest.0 / units.cycle.0) as f64 {
            let problem = format!("at a load of {:?} they would never all be sent", self.load);
            return Err(ConfigError::new("messages", problem, "send fewer, or raise the load"));
        }
        self.messages = Some(messages);
        Ok(self)
    }

    /// Sends those messages `rounds` times. Each round waits for all of the one before.
    pub(super) fn repeated(
        mut self,
        rounds: u64,
        count_replies: bool,
    ) -> Result<Self, ConfigError> {
        let messages = self.messages.unwrap_or(1);
        let count = in_range("rounds", rounds, 1, MAX_MESSAGES / messages)?;
        if count_replies && self.feedback.replies.is_none() {
            let problem = "there are no replies, so this key would be ignored";
            return Err(ConfigError::new("count_replies", problem, "set `reply`, or remove it"));
        }
        self.feedback.rounds =
            Some(Rounds { count, messages, senders: self.senders(), count_replies });
        self.messages = Some(messages * count);
        Ok(self)
    }

    /// Counts its time from when the run begins to measure.
    pub(super) fn awaiting_window(mut self) -> Self {
        self.feedback.awaits_window = true;
        self
    }

    /// Those of messages, and of any replies.
    fn all_sizes(&self) -> impl Iterator<Item = &Sizes> {
        [&*self.sizes].into_iter().chain(self.feedback.replies.as_deref().map(Replies::sizes))
    }

    fn senders(&self) -> u64 {
        let ranks = (0..self.machine.nodes).filter(|&rank| self.role(rank).sends).count();
        ranks as u64 * u64::from(self.machine.nics)
    }
}

impl Job for Generated {
    fn ranks(&self) -> u32 {
        self.machine.nodes
    }

    fn extent(&self) -> Extent {
        let Some(messages) = self.messages else {
            let flits = self.all_sizes().map(|sizes| sizes.typical_flits(&self.machine.units));
            let burst = self.arrivals.as_ref().map_or(1.0, |arrivals| arrivals.burst());
            return Extent::Endless { load: self.load, message_flits: flits.sum(), burst };
        };
        Extent::Finite { messages: messages * self.senders() * self.all_sizes().count() as u64 }
    }

    fn role(&self, rank: u32) -> Role {
        self.pattern.role(rank)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let share = |from, to| match self.role(from).sends {
            true => self.pattern.share(from, to),
            false => self.has_formula.then_some(0.0),
        };
        let forward = share(source, destination)?;
        let Some(replies) = &self.feedback.replies else { return Some(forward) };
        let [request, reply] =
            [&self.sizes, replies.sizes()].map(|it| it.mean_flits(&self.machine.units));
        Some((forward * request + share(destination, source)? * reply) / (request + reply))
    }

    fn stop(&self) -> Ticks {
        self.stop
    }

    fn feedback(&self) -> Option<&Feedback> {
        Some(&self.feedback).filter(|feedback| feedback.has_effect())
    }

    fn source(&self, rank: u32, nic: u32) -> Option<Box<dyn Source>> {
        if self.load == 0.0 {
            return None;
        }
        if let Role { sends: false, receives } = self.role(rank) {
            // One that only answers loads its link too.
            let answers = receives && self.feedback.replies.is_some();
            return answers.then(|| Box::new(std::iter::empty()) as _);
        }
        let (pattern, sizes) = (self.pattern.clone(), self.sizes.clone());
        let mut random = self.machine.seed.child(rank.into()).child(nic.into()).stream();
        let (numbers, units) = (0..self.messages.unwrap_or(u64::MAX), self.machine.units);
        let Some(arrivals) = self.arrivals.clone() else {
            return Some(Box::new(numbers.map(move |nth| {
                let destination = pattern.destination(rank, nth, &mut random);
                Message { time: Ticks::ZERO, destination, bytes: sizes.draw(&mut random) }
            })));
        };
        let (cycle, mean_flits) = (units.cycle, sizes.mean_flits(&units));
        let (mut earliest, mut state, mut length, mut destination) = (Ticks::ZERO, 0, 1.0, 0);
        Some(Box::new(numbers.map_while(move |nth| {
            let idle = arrivals.idle_cycles(&mut state, length, &mut random).checked_mul(cycle.0);
            let time = earliest + idle.map(Ticks).filter(|&idle| idle < Ticks::NEVER)?;
            earliest = time + cycle;
            if !arrivals.keeps_destination(state) {
                destination = pattern.destination(rank, nth, &mut random);
            }
            let bytes = sizes.draw(&mut random);
            if !matches!(*sizes, Sizes::One(_)) {
                length = units.flits_of(bytes) as f64 / mean_flits;
            }
            Some(Message { time, destination, bytes })
        })))
    }
}
