//! How a port's buffer is divided between its VCs.

use crate::ids::VcSet;
use crate::link::LinkSpec;
use crate::settings::ConfigError;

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
    /// `flits` divided evenly between a link's VCs, if each then has the `least` room that lets
    /// a train in.
    pub fn partitioned(flits: u32, link: &LinkSpec, least: u32) -> Result<Self, ConfigError> {
        Ok(Self { shared: 0, ..Self::shared(flits, least.max(flits / link.vcs), link, least)? })
    }

    /// `flits` shared by a link's VCs but for what each has `reserved`, likewise.
    pub fn shared(
        flits: u32,
        reserved: u32,
        link: &LinkSpec,
        least: u32,
    ) -> Result<Self, ConfigError> {
        // What a VC lacks of the least room, it must be able to find in the shared part.
        let lacking = least.saturating_sub(reserved);
        let needed = link.vcs * reserved + lacking;
        if flits < needed {
            let (name, vcs) = (link.name, link.vcs);
            let more = if lacking > 0 { format!(" and {lacking} to share") } else { String::new() };
            let why = if least > 1 {
                ", as `packet` switching needs room for a whole packet"
            } else {
                ""
            };
            let problem = format!(
                "the buffer on {name} links is too small: it holds {flits} flits, and needs {vcs} × {reserved} for its VCs{more}{why}"
            );
            return Err(ConfigError::new("", problem, format!("give it at least {needed} flits")));
        }
        let shared = flits - link.vcs * reserved;
        Ok(Self { vcs: link.vcs, reserved, shared, entry_vcs: link.entry_vcs, ..Self::default() })
    }

    /// Flits in all.
    pub fn capacity(&self) -> u32 {
        self.vcs * self.reserved + self.shared
    }

    /// The most flits that every VC can hold while the others are empty.
    pub fn depth(&self) -> u32 {
        self.reserved + self.shared - self.headroom
    }
}

#[cfg(test)]
mod tests;
