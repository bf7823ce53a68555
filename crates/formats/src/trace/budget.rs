//! The limit of a trace that is held in memory.

use flitwise::ConfigError;

use super::refusal;

/// At about 60 bytes each. Their numbers also fit in 32 bits.
pub const MAX_STEPS: u64 = 200_000_000;

/// Counts steps and dependencies.
#[derive(Default)]
pub struct Budget(u64);

impl Budget {
    pub fn spend(&mut self, steps: usize) -> Result<(), ConfigError> {
        self.0 += steps as u64;
        if self.0 > MAX_STEPS {
            let problem = format!("the trace holds more than {MAX_STEPS} steps and dependencies");
            return Err(refusal(problem, "replay a part of it"));
        }
        Ok(())
    }
}
