//! A training step of ResNet-50.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SkeletonModel;
use crate::machine::Machine;
use crate::program::{Collective, Group, Operation, Program};
use crate::settings::{ConfigError, Size, Time, in_range};

/// A data-parallel step of ResNet-50: a third of the computation goes forward, and on the way back
/// each bucket of gradients is all-reduced while the next is computed.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// All gradients: 25,557,032 floats.
    gradients: Size,
    /// The equal parts in which they are all-reduced. A guess.
    buckets: u32,
    /// The computation of a step. A guess.
    compute: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gradients: Size::literal("102228128 B"),
            buckets: 10,
            compute: Time::literal("50 ms"),
        }
    }
}

crate::register!(dyn SkeletonModel, "resnet", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let buckets = in_range("buckets", self.buckets, 1, 10_000)?;
        let bucket = machine.units.bytes("gradients", &self.gradients)?.div_ceil(buckets.into());
        let compute = machine.units.nanoseconds("compute", &self.compute)?;
        Ok(Program::scripted("a ResNet step", machine.nodes, move |it| {
            it.compute(compute / 3.0);
            for _ in 0..buckets {
                it.compute(compute * 2.0 / 3.0 / f64::from(buckets));
                it.start_collective(Collective::new(
                    Operation::AllReduce,
                    Group::all(it.ranks),
                    bucket,
                ));
            }
            it.wait_all();
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["buckets", "compute"]
    }
}
