//! What a config says of a program, whatever its kind.

use std::collections::BTreeMap;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Algorithm, Collective, Operation, Program};
use crate::ids::TrafficClass;
use crate::machine::Machine;
use crate::node::{Costs, NicChoice, SoftwareStack};
use crate::qos::ClassName;
use crate::settings::{ConfigError, Size, Time, in_range, parse};

const MAX_ITERATIONS: u64 = 1_000_000_000;

/// The settings of every kind of program.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ProgramSettings {
    /// How often each rank runs its code. By default once, or as a skeleton says.
    iterations: Option<u64>,
    /// In place of `iterations`, another job: this one repeats until that has ended.
    until: Option<String>,
    /// What the time of each computation is multiplied by. With 0 there is none.
    compute_scale: f64,
    /// What the size of each message is multiplied by before it is rounded up. Protocols and
    /// algorithms still go by the full size.
    scale: f64,
    /// The software under it, which sets the next three. By default network.node.stack.
    stack: Option<SoftwareStack>,
    /// The processor's time for each message that it sends, and for each that it receives.
    overhead: Option<Time>,
    /// What the two hosts add to the time of each message and handshake, with no processor's help.
    host_latency: Option<Time>,
    /// The largest message that is sent without awaiting its receive. Without a stack 65,535 B; in
    /// a Chakra trace, any.
    eager_limit: Option<Size>,
    /// Which of its node's NICs a message takes. By default the one that the program names, or else
    /// as network.node.nic says, or else `in_turn`.
    nic: Option<NicChoice>,
    /// The algorithm of each collective. By default MPICH's, which follows from the size.
    algorithms: Option<Algorithms>,
    /// The traffic classes of collectives by operation, such as `{ all_reduce = "fast" }`. They
    /// replace any that the program names.
    collective_classes: Option<BTreeMap<String, ClassName>>,
}

/// The algorithm of each collective.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Algorithms {
    /// Of a barrier. `bruck` is dissemination.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::Barrier)))]
    barrier: Option<Algorithm>,
    /// Of a broadcast. Other than the tree, each begins with a scatter.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::Broadcast)))]
    broadcast: Option<Algorithm>,
    /// Of a reduce.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::Reduce)))]
    reduce: Option<Algorithm>,
    /// Of an all-reduce.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::AllReduce)))]
    all_reduce: Option<Algorithm>,
    /// Of a reduce-scatter. `rabenseifner` is recursive halving.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::ReduceScatter)))]
    reduce_scatter: Option<Algorithm>,
    /// Of an all-gather.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::AllGather)))]
    all_gather: Option<Algorithm>,
    /// Of an all-to-all. `linear` has 32 peers at a time.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::AllToAll)))]
    all_to_all: Option<Algorithm>,
    /// Of a gather.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::Gather)))]
    gather: Option<Algorithm>,
    /// Of a scatter.
    #[schemars(with = "Option<String>", extend("enum" = choices(Operation::Scatter)))]
    scatter: Option<Algorithm>,
}

fn choices(operation: Operation) -> Vec<Option<Algorithm>> {
    operation.algorithms().map(Some).chain([None]).collect()
}

impl Algorithms {
    fn listed(&self) -> Result<Vec<(Operation, Algorithm)>, ConfigError> {
        let all = [
            (Operation::Barrier, self.barrier),
            (Operation::Broadcast, self.broadcast),
            (Operation::Reduce, self.reduce),
            (Operation::AllReduce, self.all_reduce),
            (Operation::ReduceScatter, self.reduce_scatter),
            (Operation::AllGather, self.all_gather),
            (Operation::AllToAll, self.all_to_all),
            (Operation::Gather, self.gather),
            (Operation::Scatter, self.scatter),
        ];
        let checked = |(operation, algorithm): (Operation, Option<Algorithm>)| {
            let blame = |error: ConfigError| error.within(&format!("algorithms.{operation}"));
            Some(operation.check(algorithm?).map(|it| (operation, it)).map_err(blame))
        };
        all.into_iter().filter_map(checked).collect()
    }
}

impl Default for ProgramSettings {
    fn default() -> Self {
        Self {
            iterations: None,
            until: None,
            compute_scale: 1.0,
            scale: 1.0,
            stack: None,
            overhead: None,
            host_latency: None,
            eager_limit: None,
            nic: None,
            algorithms: None,
            collective_classes: None,
        }
    }
}

/// Those settings, checked and converted.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    /// Without end if it repeats until another job has ended.
    pub(crate) iterations: u64,
    pub(crate) until: Option<String>,
    pub(crate) overhead: Ticks,
    pub(crate) host_latency: Ticks,
    pub(crate) costs: Costs,
    pub(crate) eager_limit: u64,
    pub(crate) nic: Option<NicChoice>,
    /// For a message whose NIC neither the job nor the program names.
    pub(crate) usual_nic: Option<NicChoice>,
    pub(super) compute_scale: f64,
    pub(super) scale: f64,
    algorithms: Vec<(Operation, Algorithm)>,
    classes: Vec<(Operation, TrafficClass)>,
}

impl ProgramSettings {
    pub(super) fn rules(&self, program: &Program, machine: &Machine) -> Result<Rules, ConfigError> {
        let units = &machine.units;
        let iterations = match (self.iterations, &self.until) {
            (Some(_), Some(_)) => {
                let problem = "with `until` the job repeats for as long as it takes";
                return Err(ConfigError::new("iterations", problem, "remove one of the two"));
            }
            (None, Some(_)) => u64::MAX,
            (given, None) => {
                in_range("iterations", given.unwrap_or(program.iterations), 1, MAX_ITERATIONS)?
            }
        };
        let limit = self.eager_limit.as_ref().map(|size| units.bytes("eager_limit", size));
        let costs = self.stack.or(machine.stack).unwrap_or(SoftwareStack::None).costs();
        let time = |key, given: &Option<Time>, usual: f64| {
            let time = given.as_ref().map_or(units.ticks_of_ns(usual), |time| units.ticks(time));
            match time.map_err(|error| error.within(key))? {
                time if units.ns(time) <= 1e9 => Ok(time),
                _ => Err(ConfigError::new(key, "this is over a second", "lower it")),
            }
        };
        let class = |(operation, name): (&String, &ClassName)| {
            let found = || Ok((parse(operation.as_str().into())?, machine.classes.find(name)?));
            found()
                .map_err(|error: ConfigError| error.within(operation).within("collective_classes"))
        };
        Ok(Rules {
            iterations,
            until: self.until.clone(),
            overhead: time("overhead", &self.overhead, costs.overhead)?,
            host_latency: time("host_latency", &self.host_latency, costs.latency)?,
            costs,
            eager_limit: limit.unwrap_or(Ok(costs.eager_limit.unwrap_or(program.eager_limit)))?,
            nic: self.nic,
            usual_nic: machine.nic,
            classes: self
                .collective_classes
                .iter()
                .flatten()
                .map(class)
                .collect::<Result<_, _>>()?,
            compute_scale: in_range("compute_scale", self.compute_scale, 0.0, 1e12)?,
            scale: in_range("scale", self.scale, 1e-12, 1e12)?,
            algorithms: self.algorithms.unwrap_or_default().listed()?,
        })
    }
}

impl Rules {
    pub(crate) fn algorithm(&self, collective: &Collective) -> Algorithm {
        let wanted = self.algorithms.iter().find(|it| it.0 == collective.operation);
        collective.choose(wanted.map(|it| it.1))
    }

    /// None if it is in its job's.
    pub(crate) fn class(&self, collective: &Collective) -> Option<TrafficClass> {
        let wanted = self.classes.iter().find(|it| it.0 == collective.operation);
        wanted.map(|it| it.1).or(collective.class)
    }

    pub(crate) fn compute_ns(&self, ns: f64) -> f64 {
        ns * self.compute_scale
    }

    /// The bytes that stand for a message of the program's.
    pub(crate) fn scaled(&self, bytes: u64) -> u64 {
        if self.scale == 1.0 {
            return bytes;
        }
        // A decimal part of a round size is whole, though not in binary.
        (bytes as f64 * self.scale * (1.0 - 1e-14)).ceil() as u64
    }
}
