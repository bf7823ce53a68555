//! Every outcome of a routing's random draws, one after the other.

/// An odometer over draws. Each run of the routing replays the draws so far, and starts new ones
/// at zero; so a draw may depend on those before it.
#[derive(Debug, Default)]
pub(crate) struct Script {
    /// Each with its bound.
    draws: Vec<(u32, u32)>,
    replayed: usize,
    /// Whether the routing has ever asked where a packet came from.
    pub(crate) has_read_source: bool,
}

impl Script {
    #[cold]
    pub(super) fn draw(&mut self, bound: u32) -> u32 {
        if self.replayed == self.draws.len() {
            self.draws.push((0, bound));
        }
        self.replayed += 1;
        self.draws[self.replayed - 1].0
    }
}
