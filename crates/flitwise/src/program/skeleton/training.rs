//! A parallel training step of a transformer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use crate::machine::Machine;
use crate::program::{Collective, Group, Operation, Program, Script};
use crate::settings::{ConfigError, Size, Time, in_range};

/// A step of a transformer under data, tensor and expert parallelism. Forward and backward, each
/// layer has two all-reduces of its activations in the tensor group, and two all-to-alls of them in
/// the expert group. Its gradients are all-reduced among the replicas while earlier layers are
/// computed.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The consecutive ranks that share each layer.
    tensor: u32,
    /// The consecutive replicas that share the experts. With 1 there are none.
    expert: u32,
    /// The number of layers. A guess.
    layers: u32,
    /// A layer's activations on one rank: 2,048 tokens of 1,024 values of two bytes. A guess.
    activations: Size,
    /// A layer's gradients, which the tensor group shares. Those of its experts are not counted. A
    /// guess.
    gradients: Size,
    /// A layer's computation on one rank, a third forward and two backward. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            tensor: 1,
            expert: 1,
            layers: 4,
            activations: Size::literal("4 MiB"),
            gradients: Size::literal("8 MiB"),
            compute: Time::literal("600 us"),
        }
    }
}

crate::register!(dyn SkeletonModel, "training", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let tensor = in_range("tensor", self.tensor, 1, machine.nodes)?;
        let expert = in_range("expert", self.expert, 1, machine.nodes / tensor)?;
        let replicas = machine.nodes / (tensor * expert) * expert;
        let layers = in_range("layers", self.layers, 1, 10_000)?;
        let activations = machine.units.bytes("activations", &self.activations)?;
        let gradients = machine.units.bytes("gradients", &self.gradients)?.div_ceil(tensor.into());
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("a training step", tensor * replicas, move |it| {
            let (shard, replica) = (it.rank % tensor, it.rank / tensor);
            let sharers = Group::strided(replica * tensor, 1, tensor);
            let experts =
                Group::strided(replica / expert * expert * tensor + shard, tensor, expert);
            let layer = |it: &mut Script, ns: f64| {
                let in_tensor = (Operation::AllReduce, &sharers, activations);
                let in_experts =
                    (Operation::AllToAll, &experts, activations.div_ceil(expert.into()));
                for half in [&[in_tensor, in_experts], &[in_experts, in_tensor]] {
                    it.compute(ns / 2.0);
                    for &(operation, group, bytes) in half.iter().filter(|it| it.1.size() > 1) {
                        it.collective(Collective::new(operation, group.clone(), bytes));
                    }
                }
            };
            (0..layers).for_each(|_| layer(it, compute / 3.0));
            for _ in 0..layers {
                layer(it, compute * 2.0 / 3.0);
                let copies = Group::strided(shard, tensor, replicas);
                it.start_collective(Collective::new(Operation::AllReduce, copies, gradients));
            }
            it.wait_all();
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["layers", "activations", "gradients", "compute"]
    }
}
