//! Weighted lots.

use std::ops::Range;

use flitwise_engine::Stream;
use rand::Rng;

use crate::settings::ConfigError;

/// The chances of some choices, as running sums.
#[derive(Clone, Debug)]
pub(crate) struct Weights(Box<[f64]>);

impl Weights {
    /// None unless all are finite, none is negative and some are positive.
    pub(crate) fn new(weights: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut sum = 0.0;
        let add = |weight: f64| {
            sum += weight;
            (weight >= 0.0).then_some(sum)
        };
        let sums = weights.into_iter().map(add).collect::<Option<_>>()?;
        sum.is_normal().then_some(Self(sums))
    }

    /// The setting `weights` for one or more `choices`, which by default are equally likely.
    pub(crate) fn of(weights: Option<&[f64]>, choices: usize) -> Result<Self, ConfigError> {
        let weights = weights.map_or_else(|| vec![1.0; choices], Vec::from);
        if weights.len() != choices {
            let problem = format!("there are {} weights for {choices} choices", weights.len());
            return Err(ConfigError::new("weights", problem, "give one for each"));
        }
        let fix = "use finite numbers that are not negative, and not all zero";
        Self::new(weights).ok_or_else(|| ConfigError::new("weights", "these are no chances", fix))
    }

    /// The index of a choice.
    pub(crate) fn draw(&self, random: &mut Stream) -> usize {
        let lot = (1.0 - random.random::<f64>()) * self.total();
        self.0.partition_point(|&sum| sum < lot)
    }

    /// The index of one of the choices that are `eligible`, some of which have a chance.
    pub(crate) fn draw_among(
        &self,
        eligible: impl Fn(usize) -> bool,
        random: &mut Stream,
    ) -> usize {
        let choices =
            || self.shares().enumerate().filter(|&(index, share)| share > 0.0 && eligible(index));
        let mut lot = random.random::<f64>() * choices().map(|(_, share)| share).sum::<f64>();
        let mut drawn = 0;
        for (index, share) in choices() {
            if lot >= 0.0 {
                drawn = index;
            }
            lot -= share;
        }
        drawn
    }

    /// The chance of each choice.
    pub(crate) fn shares(&self) -> impl Iterator<Item = f64> {
        (0..self.0.len()).map(|index| self.share(index..index + 1))
    }

    /// The chance that it is one of some `choices`.
    pub(crate) fn share(&self, choices: Range<usize>) -> f64 {
        let before = |index: usize| index.checked_sub(1).map_or(0.0, |last| self.0[last]);
        (before(choices.end) - before(choices.start)) / self.total()
    }

    fn total(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}
