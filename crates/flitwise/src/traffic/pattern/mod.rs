//! Traffic patterns: where messages go.

mod bisection_stress;
mod bits;
mod hotspot;
mod incast;
mod list;
mod matrix;
mod next_group;
mod offset;
mod other_group;
mod permute_dimensions;
mod random_neighbor;
mod random_permutation;
mod region;
mod scan;
mod shape;
mod shift;
mod transpose;
mod uniform;

use std::sync::Arc;

use flitwise_engine::Stream;
pub(crate) use list::Listed;
pub(crate) use scan::Scan;

use crate::machine::{Machine, Role};
use crate::settings::{ConfigError, Family};

/// What a [`PatternModel`] builds.
type Built = Result<Arc<dyn Pattern>, ConfigError>;

/// The settings of a kind of traffic pattern.
pub trait PatternModel: Send + Sync {
    /// Checks the settings against the machine, all of whose nodes take part.
    fn build(&self, machine: &Machine) -> Result<Arc<dyn Pattern>, ConfigError>;
}

impl Family for dyn PatternModel {
    const NAME: &'static str = "pattern";
}

/// Where messages go.
pub trait Pattern: Send + Sync {
    /// The rank that gets the `nth` message of `source`, counted from zero.
    fn destination(&self, source: u32, nth: u64, random: &mut Stream) -> u32;

    /// The part of a sending rank's traffic that goes to another, if a formula gives it.
    fn share(&self, _source: u32, _destination: u32) -> Option<f64> {
        None
    }

    /// What a rank takes part in. One that does not send is never a `source`.
    fn role(&self, _rank: u32) -> Role {
        Role::BOTH
    }
}

/// The pattern in which each rank always sends to the same one, which may be itself.
fn fixed(machine: &Machine, destination: impl FnMut(u32) -> u32) -> Built {
    Ok(Arc::new(Fixed((0..machine.nodes).map(destination).collect())))
}

/// By source.
struct Fixed(Box<[u32]>);

impl Pattern for Fixed {
    fn destination(&self, source: u32, _: u64, _: &mut Stream) -> u32 {
        self.0[source as usize]
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        Some((self.0[source as usize] == destination).into())
    }
}

/// The chance of one of so many equally likely `choices`, or none unless it `is_among` them.
fn one_in(choices: u32, is_among: bool) -> f64 {
    f64::from(is_among) / f64::from(choices)
}

/// `position` moved `by` some steps round a ring of `length`.
fn moved(position: u32, by: i64, length: u32) -> u32 {
    (position + by.rem_euclid(length.into()) as u32) % length
}

/// Refuses a setting that does not have one entry for each rank.
fn one_per_rank(key: &str, entries: usize, ranks: u32) -> Result<(), ConfigError> {
    if entries == ranks as usize {
        return Ok(());
    }
    let problem = format!("there are {entries} entries for {ranks} ranks");
    let fix = "give one for each rank, or choose the job's size with placement = { ranks = … }";
    Err(ConfigError::new(key, problem, fix))
}
