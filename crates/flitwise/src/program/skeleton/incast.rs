//! Ember's incast.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SkeletonModel, two_or_more};
use crate::machine::Machine;
use crate::program::{Operation, Program};
use crate::settings::{ConfigError, Size};

/// Ember's incast: after a barrier, every rank sends to the last.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// What each sends.
    message: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self { message: Size::literal("8 KiB") }
    }
}

crate::register!(dyn SkeletonModel, "incast", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (last, bytes) =
            (two_or_more(machine)? - 1, machine.units.bytes("message", &self.message)?);
        Ok(Program::scripted("incast", last + 1, move |it| {
            it.with_all(Operation::Barrier, 0);
            if it.rank < last {
                return it.send(last, bytes, 0);
            }
            for peer in 0..last {
                it.start_receive(peer, 0);
            }
            it.wait_all();
        }))
    }
}
