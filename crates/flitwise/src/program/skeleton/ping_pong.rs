//! A ping-pong.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SkeletonModel, two_or_more};
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size};

/// The first two places send a message back and forth, 100 times. Half an iteration is the one-way
/// latency.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// What goes each way.
    message: Size,
}

impl Default for Settings {
    fn default() -> Self {
        Self { message: Size::literal("8 B") }
    }
}

crate::register!(dyn SkeletonModel, "ping_pong", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        two_or_more(machine)?;
        let bytes = machine.units.bytes("message", &self.message)?;
        let program = Program::scripted("ping-pong", 2, move |it| {
            if it.rank == 0 {
                it.send(1, bytes, 0);
                it.receive(1, 0);
            } else {
                it.receive(0, 0);
                it.send(0, bytes, 0);
            }
        });
        Ok(program.repeated(100))
    }
}
