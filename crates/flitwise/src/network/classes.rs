//! Which class of link each port has.

use rustc_hash::FxHashMap;

use crate::ids::{LinkClass, Port};
use crate::topology::Topology;

/// The class of each port that is not in its kind's own.
#[derive(Default)]
pub(crate) struct PortClasses(pub(crate) FxHashMap<(u32, Port), LinkClass>);

impl PortClasses {
    pub(crate) fn class(&self, topology: &dyn Topology, switch: u32, port: Port) -> LinkClass {
        let usual = || LinkClass(topology.peer(switch, port).kind().unwrap_or_default().0.into());
        self.0.get(&(switch, port)).copied().unwrap_or_else(usual)
    }
}
