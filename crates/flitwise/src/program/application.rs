//! From the settings of a program to one that is ready to run.

use super::{Outline, Program, ProgramSettings, Rules, check_places};
use crate::machine::Machine;
use crate::settings::ConfigError;

/// The settings of a kind of program.
pub trait ProgramModel: Send + Sync {
    /// Checks the settings and reads any files. The machine's `nodes` are the places for ranks.
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError>;
}

/// A program that has been checked, with the rules under which it runs.
pub struct Application {
    pub(crate) program: Program,
    pub(crate) rules: Rules,
    pub(crate) outline: Outline,
}

impl Application {
    pub(crate) fn new(
        program: Program,
        settings: &ProgramSettings,
        machine: &Machine,
    ) -> Result<Self, ConfigError> {
        check_places(program.ranks().into(), machine.nodes)?;
        if program.ranks() == 0 {
            return Err(ConfigError::new("", "the program has no rank", "give it one or more"));
        }
        let rules = settings.rules(&program, machine)?;
        let outline = Outline::new(&program, &rules, &machine.units)?;
        Ok(Self { program, rules, outline })
    }
}
