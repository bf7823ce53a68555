//! Classes of VCs for a routing that takes any kind of link in any class.

use super::{Candidate, Step};
use crate::ids::{LinkKind, Port};
use crate::topology::Topology;

/// A reference path with so many classes of VCs, each on every kind of link between switches.
pub struct VcClasses {
    reference: Vec<Step>,
    kinds: u8,
}

impl VcClasses {
    /// With six kinds of link, the steps of so many classes still fit in a byte.
    pub const MOST: u8 = 42;

    /// For up to [`MOST`](Self::MOST) `classes`.
    pub fn new(topology: &dyn Topology, classes: u8) -> Self {
        let kinds = topology.link_kinds().len() as u8 - 1;
        let steps = |phase| (1..=kinds).map(move |kind| Step::new(LinkKind(kind), phase));
        Self { reference: (0..classes).flat_map(steps).collect(), kinds }
    }

    /// What the routing declares.
    pub fn reference_path(&self) -> &[Step] {
        &self.reference
    }

    /// The hop on a port, whose link is of this `kind`.
    #[inline]
    pub fn hop(&self, port: Port, kind: LinkKind, class: u8) -> Candidate {
        Candidate::along(port, class * self.kinds + kind.0 - 1, kind)
    }

    /// The class of a step that a packet has taken.
    #[inline]
    pub fn of_step(&self, step: u8) -> u8 {
        self.reference[usize::from(step)].phase
    }
}
