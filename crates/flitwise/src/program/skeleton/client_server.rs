//! Clients and their servers.

use flitwise_engine::Seed;
use rand_distr::{Distribution, Gamma, LogNormal};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SkeletonModel, two_or_more};
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size, Time, in_range};

/// Each rank of the lower half is a client of its counterpart in the upper half, and sends it 100
/// requests, each when the one before is answered. A client's iteration is a request's latency.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The size of a request. A guess.
    request: Size,
    /// The size of its answer. A guess.
    response: Size,
    /// The mean time that the server computes for a request. A guess.
    service: Time,
    /// The standard deviation of that time over its mean. With 0 it is fixed, and with 1
    /// exponential if the distribution is `gamma`. A guess.
    variation: f64,
    /// The family of its distribution. A guess.
    distribution: Family,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            request: Size::literal("128 B"),
            response: Size::literal("1 KiB"),
            service: Time::literal("20 us"),
            variation: 1.0,
            distribution: Family::Gamma,
        }
    }
}

crate::register!(dyn SkeletonModel, "client_server", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (half, units, seed) = (two_or_more(machine)? / 2, &machine.units, machine.seed);
        let request = units.bytes("request", &self.request)?;
        let response = units.bytes("response", &self.response)?;
        let service = units.nanoseconds("service", &self.service)?;
        let (variation, family) =
            (in_range("variation", self.variation, 0.0, 10.0)?, self.distribution);
        let program = Program::scripted("a client and server", 2 * half, move |it| {
            if let Some(client) = it.rank.checked_sub(half) {
                it.receive(client, 0);
                it.compute(
                    service * family.draw(variation, seed.child(client.into()).child(it.iteration)),
                );
                it.send(client, response, 0);
            } else {
                it.send(it.rank + half, request, 0);
                it.receive(it.rank + half, 0);
            }
        });
        Ok(program.repeated(100))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["request", "response", "service", "variation", "distribution"]
    }
}

/// A family of distributions of time.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Family {
    /// It includes the exponential and Erlang's.
    Gamma,
    /// It has a heavier tail.
    LogNormal,
}

impl Family {
    /// A sample of one whose mean is 1.
    fn draw(self, variation: f64, seed: Seed) -> f64 {
        let (variance, random) = (variation * variation, &mut seed.stream());
        let sample = match self {
            _ if variation < 1e-6 => None,
            Self::Gamma => Gamma::new(1.0 / variance, variance).ok().map(|it| it.sample(random)),
            Self::LogNormal => {
                LogNormal::from_mean_cv(1.0, variation).ok().map(|it| it.sample(random))
            }
        };
        sample.unwrap_or(1.0)
    }
}
