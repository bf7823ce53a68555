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
    /// Whether a draw has ever stood for a packet's job, so that its chance is not a job's share.
    pub(crate) has_drawn_job: bool,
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

    /// The chance of the outcome that has just been run.
    pub(crate) fn chance(&self) -> f64 {
        self.draws.iter().map(|&(_, bound)| f64::from(bound)).product::<f64>().recip()
    }

    /// Moves on to the next outcome. After the last it returns false, and is ready to start anew.
    pub(crate) fn advance(&mut self) -> bool {
        self.replayed = 0;
        while let Some((value, bound)) = self.draws.pop() {
            if value + 1 < bound {
                self.draws.push((value + 1, bound));
                return true;
            }
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependent_draws_are_each_run_once() {
        let (mut script, mut outcomes) = (Script::default(), Vec::new());
        loop {
            let first = script.draw(2);
            outcomes.push((first, (first == 1).then(|| script.draw(2)), script.chance()));
            if !script.advance() {
                break;
            }
        }
        assert_eq!(outcomes, [(0, None, 0.5), (1, Some(0), 0.25), (1, Some(1), 0.25)]);
    }
}
