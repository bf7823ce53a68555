//! What a routing is built for.

use std::any::Any;
use std::sync::Arc;

use flitwise_engine::Ticks;

use super::{Routing, RoutingModel};
use crate::ids::Port;
use crate::qos::TrafficClasses;
use crate::settings::{Chosen, ConfigError, Size};
use crate::topology::{Dragonfly, Topology};
use crate::units::Units;

/// Those that work on any topology, and need no setting.
const GENERAL_ROUTINGS: [&str; 6] =
    ["minimal", "valiant", "ugal", "par", "shortest_path", "up_down"];

/// What a routing is built for.
pub struct Terrain<'a> {
    /// The wiring.
    pub topology: &'a dyn Topology,
    /// The wiring as switches know it in each [era](super::Query::era): first whole, then without
    /// the links that have failed.
    pub eras: &'a [Arc<dyn Topology>],
    /// The latency of the link on a switch's wired port.
    pub latency: &'a dyn Fn(u32, Port) -> Ticks,
    /// Sizes and times.
    pub units: Units,
    /// The queue, in flits, that this kind of switch shows under a heavy but even load.
    pub ordinary_queue: u32,
    /// The traffic classes.
    pub classes: &'a TrafficClasses,
}

impl Terrain<'_> {
    /// The topology as the type that a routing is made for, which users know as `family`.
    pub fn expect<T: Topology>(&self, family: &str) -> Result<&T, ConfigError> {
        self.topology_as().ok_or_else(|| self.misfit(family))
    }

    /// The topology, if it is of this type.
    pub fn topology_as<T: Topology>(&self) -> Option<&T> {
        (self.topology as &dyn Any).downcast_ref()
    }

    /// The refusal of a routing that is made for another `family` of topologies.
    pub(super) fn misfit(&self, family: &str) -> ConfigError {
        let default = self.topology.default_routing();
        let mut fitting = vec![default];
        fitting.extend(self.topology.other_routings());
        fitting.extend(GENERAL_ROUTINGS.into_iter().filter(|&kind| kind != default));
        fitting.retain(|&kind| kind != "par" || self.is_whole_dragonfly() || self.is_direct());
        let fix = format!("on this topology use one of: {}", fitting.join(", "));
        ConfigError::new("", format!("this routing works only on a {family}"), fix)
    }

    /// Whether packets set off from every switch.
    pub(super) fn is_direct(&self) -> bool {
        self.topology_as::<crate::topology::Butterfly>().is_none()
            && self.topology.edge_switches().len() == self.topology.switches() as usize
    }

    pub(super) fn has_failures(&self) -> bool {
        self.eras.len() > 1
    }

    /// The minimal routing that suits it.
    pub(crate) fn default_routing(&self) -> Chosen<dyn RoutingModel> {
        Chosen::of_kind(if self.has_failures() {
            "shortest_path"
        } else {
            self.topology.default_routing()
        })
    }

    /// The flits of an adaptive routing's setting `threshold`.
    pub fn threshold(&self, setting: Option<&Size>) -> Result<u32, ConfigError> {
        let flits = setting.map(|size| self.units.buffer_flits(size)).transpose();
        Ok(flits.map_err(|error| error.within("threshold"))?.unwrap_or(self.ordinary_queue))
    }

    /// Whether the dragonfly's own routings serve it.
    pub(super) fn is_whole_dragonfly(&self) -> bool {
        !self.has_failures() && self.topology_as().is_some_and(Dragonfly::is_plain)
    }

    /// The routing that the setting `over` of a two-phase routing chooses.
    pub(super) fn base(
        &self,
        over: Option<&Chosen<dyn RoutingModel>>,
    ) -> Result<Box<dyn Routing>, ConfigError> {
        let model = over.cloned().unwrap_or_else(|| self.default_routing());
        model.build(self).map_err(|error| error.within("over"))
    }
}
