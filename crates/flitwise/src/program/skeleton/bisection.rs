//! A test of bisection bandwidth.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{SkeletonModel, two_or_more};
use crate::machine::Machine;
use crate::program::Program;
use crate::settings::{ConfigError, Size, in_range};

/// Each rank of the lower half exchanges messages with its counterpart in the upper half.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// The size of each message. A guess.
    message: Size,
    /// How many go each way at once. A guess.
    messages: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { message: Size::literal("128 KiB"), messages: 1 }
    }
}

crate::register!(dyn SkeletonModel, "bisection", Settings);

impl SkeletonModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let (half, bytes) =
            (two_or_more(machine)? / 2, machine.units.bytes("message", &self.message)?);
        let messages = in_range("messages", self.messages, 1, 10_000)? as usize;
        Ok(Program::scripted("a bisection test", 2 * half, move |it| {
            it.exchange(std::iter::repeat_n(((it.rank + half) % it.ranks, bytes), messages));
        }))
    }

    fn guessed(&self) -> &'static [&'static str] {
        &["message", "messages"]
    }
}
