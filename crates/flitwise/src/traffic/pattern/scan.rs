//! Every rank in turn.

use std::sync::Arc;

use flitwise_engine::{Seed, Stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Built, Pattern, PatternModel, one_in};
use crate::machine::Machine;
use crate::settings::{ConfigError, in_range};

/// Each rank sends one message to every other, and then begins again.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scan {
    /// The order of a round.
    order: Order,
    /// The rank with which all begin. By default each draws its own.
    first: Option<u32>,
    /// Whether a rank also sends to itself, through its switch.
    include_self: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Order {
    /// By rising numbers.
    #[default]
    Up,
    /// By falling numbers.
    Down,
    /// Each rank draws one of those two.
    UpOrDown,
    /// Each rank draws a new order for each round.
    Shuffled,
}

crate::register!(dyn PatternModel, "scan", Scan);

impl Scan {
    pub(crate) fn shuffled() -> Self {
        Self { order: Order::Shuffled, ..Self::default() }
    }
}

impl PatternModel for Scan {
    fn build(&self, machine: &Machine) -> Built {
        let length = machine.nodes - u32::from(!self.include_self);
        if length == 0 {
            let fix = "enlarge the network or the placement";
            return Err(ConfigError::new("", "the only node has nobody to send to", fix));
        }
        if let Some(first) = self.first {
            in_range("first", first, 0, machine.nodes - 1)?;
            if self.order == Order::Shuffled {
                let problem = "a shuffled round begins anywhere, so this key would be ignored";
                return Err(ConfigError::new("first", problem, "remove it"));
            }
        }
        Ok(Arc::new(Rounds { settings: self.clone(), length, seed: machine.seed.named("pattern") }))
    }
}

struct Rounds {
    settings: Scan,
    /// Messages in a round.
    length: u32,
    seed: Seed,
}

impl Pattern for Rounds {
    fn destination(&self, source: u32, nth: u64, _: &mut Stream) -> u32 {
        let (Scan { order, first, include_self }, length) = (&self.settings, self.length);
        let (round, step) = (nth / u64::from(length), (nth % u64::from(length)) as u32);
        let seed = self.seed.child(source.into());
        let goes_down = *order == Order::Down || *order == Order::UpOrDown && seed.0 & 1 == 0;
        // Places in a round count the ranks but for a source that is left out.
        let is_beyond_source = |rank: u32| !include_self && rank + u32::from(goes_down) > source;
        let start = first
            .map_or(seed.below(length), |rank| rank + length - u32::from(is_beyond_source(rank)));
        let place = match order {
            Order::Shuffled => shuffled(step, length, seed.child(round)),
            _ if goes_down => (start + length - step) % length,
            _ => (start + step) % length,
        };
        place + u32::from(!include_self && place >= source)
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        Some(one_in(self.length, self.settings.include_self || source != destination))
    }
}

/// Where a permutation of `0..length` takes `index`, without a table for each rank: a reversible
/// mix of just enough bits, repeated until it lands in range.
fn shuffled(mut index: u32, length: u32, seed: Seed) -> u32 {
    let bits = length.next_power_of_two().ilog2();
    let mix = |index: u32, pass| {
        let key = seed.child(pass).0;
        let scaled = index.wrapping_add(key as u32).wrapping_mul((key >> 32) as u32 | 1);
        let low = scaled & ((1 << bits) - 1);
        low ^ (low >> bits.div_ceil(2).max(1))
    };
    loop {
        index = (0..3).fold(index, mix);
        if index < length {
            return index;
        }
    }
}
