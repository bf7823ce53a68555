//! How a port's buffer is divided between its VCs.

use crate::ids::VcSet;

/// A buffer with some room reserved for each VC and the rest shared (a DAMQ).
#[derive(Clone, Copy, Debug, Default)]
pub struct BufferShape {
    /// The number of VCs.
    pub vcs: u32,
    /// Flits that each VC has to itself.
    pub reserved: u32,
    /// Flits that any VC may use.
    pub shared: u32,
    /// Flits of the shared part that `entry_vcs` must together leave to the others.
    pub headroom: u32,
    /// The VCs by which traffic enters the network.
    pub entry_vcs: VcSet,
    /// Whether a VC takes a new packet only when it is empty.
    pub one_packet_per_vc: bool,
}

impl BufferShape {
    /// Flits in all.
    pub fn capacity(&self) -> u32 {
        self.vcs * self.reserved + self.shared
    }

    /// The most flits that every VC can hold while the others are empty.
    pub fn depth(&self) -> u32 {
        self.reserved + self.shared - self.headroom
    }
}
