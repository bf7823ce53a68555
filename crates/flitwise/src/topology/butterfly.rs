//! The butterfly, or k-ary n-fly.

use std::sync::Arc;

use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FarthestPair, Peer, Topology, TopologyModel, check_size};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, in_range};

/// With two ways at each, more would be beyond the largest network.
const MAX_STAGES: u32 = 24;

/// Stages of k × k crossbars between kⁿ endpoints. Every packet crosses them all, on its only path.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Inputs, and outputs, of each crossbar (k).
    arity: u32,
    /// Stages (n).
    stages: u32,
}

crate::register!(dyn TopologyModel, "butterfly", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let stages = in_range("stages", self.stages, 1, MAX_STAGES)?;
        let most = if stages == 1 { MAX_RADIX } else { MAX_RADIX / 3 };
        let arity = u64::from(in_range("arity", self.arity, 2, most)?);
        let width = arity.saturating_pow(stages - 1);
        let switches = width.saturating_mul((stages - 1).max(1).into());
        check_size(0, switches, width.saturating_mul(arity))?;
        Ok(Arc::new(Butterfly {
            arity: Divisor::new(arity),
            width: Divisor::new(width),
            digits: (0..stages).rev().map(|power| Divisor::new(arity.pow(power))).collect(),
        }))
    }
}

/// A butterfly, rolled into a cylinder: an endpoint sends and receives through one switch, which so
/// holds a crossbar of the first stage and one of the last. They share no input or output.
///
/// A switch has k ports for endpoints, k from the stage before and k to the next. Packets use the
/// links between switches one way; with two stages, one of them leads back to its own switch.
#[derive(Clone, Debug)]
pub struct Butterfly {
    arity: Divisor,
    /// Crossbars in a stage.
    width: Divisor,
    /// For each stage, the value of the digit of a destination that it decides.
    digits: Vec<Divisor>,
}

impl Butterfly {
    /// Links between stages.
    pub const LOCAL: LinkKind = LinkKind(1);

    /// The number of stages.
    #[inline]
    pub fn stages(&self) -> u32 {
        self.digits.len() as u32
    }

    /// A switch's stage, which is zero for those that also hold the last.
    #[inline]
    pub fn stage(&self, switch: u32) -> u32 {
        self.width.split(switch).0
    }

    /// The port by which a stage before the last reaches an endpoint.
    #[inline]
    pub fn output(&self, stage: u32, endpoint: u32) -> Port {
        Port((2 * self.arity() + self.digit(endpoint, stage)) as u16)
    }

    #[inline]
    fn arity(&self) -> u32 {
        self.arity.value() as u32
    }

    #[inline]
    fn digit(&self, number: u32, stage: u32) -> u32 {
        self.arity.split(self.digits[stage as usize].split(number).0).1
    }

    /// The stages of switches, as the first and the last of crossbars are one.
    fn columns(&self) -> u32 {
        (self.stages() - 1).max(1)
    }
}

impl Topology for Butterfly {
    fn switches(&self) -> u32 {
        self.columns() * self.width.value() as u32
    }

    fn endpoints(&self) -> u32 {
        self.arity() * self.width.value() as u32
    }

    fn radix(&self) -> u32 {
        self.arity() * if self.stages() == 1 { 1 } else { 3 }
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let ((column, row), (side, way)) =
            (self.width.split(switch), self.arity.split(port.0.into()));
        let (before, after) = ((column + self.columns() - 1) % self.columns(), column + 1);
        // A link into a stage swaps the number of its port with that stage's digit of the row.
        let (entered, far_column, far_side) = match side {
            0 if column == 0 => return Peer::Endpoint(row * self.arity() + way),
            0 => return Peer::Unwired,
            1 => (before + 1, before, 2),
            _ => (after, after % self.columns(), 1),
        };
        let (digit, value) =
            (self.digit(row, entered), self.digits[entered as usize].value() as u32);
        Peer::Switch {
            switch: far_column * self.width.value() as u32 + row - digit * value + way * value,
            port: Port((far_side * self.arity() + digit) as u16),
            kind: Self::LOCAL,
        }
    }

    fn farthest_pair(&self) -> FarthestPair {
        FarthestPair { source: 0, destination: self.endpoints() - 1, hops: self.stages() - 1 }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (switch, port) = self.arity.split(endpoint);
        (switch, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        "destination_tag"
    }

    fn facts(&self) -> Vec<(&'static str, String)> {
        let (stages, width, k) = (self.stages(), self.width.value(), self.arity());
        vec![("crossbars", format!("{stages} stages of {width}, each {k} x {k}"))]
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        let (column, row) = self.width.split(switch);
        match self.columns() {
            1 => super::on_circle(row, self.switches(), 1.0),
            columns => {
                [f64::from(column) / f64::from(columns), f64::from(row) / self.width.value() as f64]
            }
        }
    }
}
