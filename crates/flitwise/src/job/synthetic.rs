//! Endless synthetic traffic.

use std::sync::Arc;

use flitwise_engine::{Seed, Ticks};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Extent, Job, JobModel, Machine, Message, Role, Source};
use crate::config::{Chosen, ConfigError, Load, Size, Time};
use crate::traffic::{Arrivals, ArrivalsModel, Pattern, PatternModel};

/// Every NIC sends messages of one size, by a pattern and an arrival process, until the job stops
/// or the run ends.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Where messages go.
    #[serde(default = "default_pattern")]
    pattern: Chosen<dyn PatternModel>,
    /// What each NIC offers: a fraction of its link's rate, or a rate such as `"32 Gb/s"`.
    load: Load,
    /// The size of each message.
    #[serde(default = "default_message")]
    message: Size,
    /// When messages are made.
    #[serde(default = "default_arrivals")]
    arrivals: Chosen<dyn ArrivalsModel>,
    /// When it makes no more messages, from the beginning of the run. Those that wait are still sent.
    stop: Option<Time>,
    /// A seed for this job alone, in place of the config's.
    seed: Option<u64>,
}

fn default_pattern() -> Chosen<dyn PatternModel> {
    Chosen::of_kind("uniform")
}

fn default_message() -> Size {
    Size::literal("1 packet")
}

fn default_arrivals() -> Chosen<dyn ArrivalsModel> {
    Chosen::of_kind("bernoulli")
}

crate::register!(dyn JobModel, "synthetic", Settings);

impl JobModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Box<dyn Job>, ConfigError> {
        let units = machine.units;
        let link_rate = f64::from(units.flit_bytes) / units.ns(units.cycle);
        let load = match &self.load {
            Load::Fraction(fraction) => *fraction,
            Load::Rate(rate) => (rate.amount / link_rate * 1e9).round() / 1e9,
        };
        if !(0.0..=1.0).contains(&load) {
            let fix =
                format!("use a fraction from 0 to 1, or a rate up to {} Gb/s", link_rate * 8.0);
            return Err(ConfigError::new(
                "load",
                format!("{load:?} of the link rate is out of range"),
                fix,
            ));
        }
        let bytes = units.message_bytes(&self.message).map_err(|error| error.within("message"))?;
        let message_flits = units.flits_of(bytes);
        let arrivals = self
            .arrivals
            .build(load / message_flits as f64)
            .map_err(|error| error.within("arrivals"))?;
        let stop = self.stop.as_ref().map_or(Ok(Ticks::NEVER), |time| units.ticks(time));
        Ok(Box::new(Synthetic {
            stop: stop.map_err(|error| error.within("stop"))?,
            machine: Machine { seed: self.seed.map_or(machine.seed, Seed), ..*machine },
            extent: Extent::Endless { load, message_flits, burst: arrivals.burst() },
            bytes,
            pattern: self.pattern.build(machine).map_err(|error| error.within("pattern"))?,
            arrivals: (load > 0.0).then_some(arrivals),
        }))
    }
}

struct Synthetic {
    machine: Machine,
    extent: Extent,
    stop: Ticks,
    bytes: u64,
    pattern: Arc<dyn Pattern>,
    /// None at zero load.
    arrivals: Option<Arc<dyn Arrivals>>,
}

impl Job for Synthetic {
    fn ranks(&self) -> u32 {
        self.machine.nodes
    }

    fn extent(&self) -> Extent {
        self.extent
    }

    fn role(&self, rank: u32) -> Role {
        self.pattern.role(rank)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        self.pattern.share(source, destination)
    }

    fn stop(&self) -> Ticks {
        self.stop
    }

    fn source(&self, rank: u32, nic: u32) -> Option<Box<dyn Source>> {
        let arrivals = self.arrivals.clone().filter(|_| self.role(rank).sends)?;
        let pattern = self.pattern.clone();
        let (bytes, cycle) = (self.bytes, self.machine.units.cycle);
        let mut random = self.machine.seed.child(rank.into()).child(nic.into()).stream();
        let (mut earliest, mut state) = (Ticks::ZERO, 0);
        Some(Box::new(std::iter::from_fn(move || {
            let idle = arrivals.idle_cycles(&mut state, &mut random).checked_mul(cycle.0);
            let time = earliest + idle.map(Ticks).filter(|&idle| idle < Ticks::NEVER)?;
            earliest = time + cycle;
            Some(Message { time, destination: pattern.destination(rank, &mut random), bytes })
        })))
    }
}
