//! A routing.

use flitwise::ConfigError;
use flitwise::routing::{Candidate, Query, Routing, RoutingModel, Step, Terrain};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ring::Ring;

/// Goes round a ring in one direction only.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Clockwise {
    /// Whether packets change to other VCs after the last switch. Without that it can deadlock.
    dateline: bool,
}

impl Default for Clockwise {
    fn default() -> Self {
        Self { dateline: true }
    }
}

flitwise::register!(dyn RoutingModel, "clockwise", Clockwise);

impl RoutingModel for Clockwise {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        terrain.expect::<Ring>("ring")?;
        Ok(Box::new(*self))
    }
}

/// Before the dateline and after it. Each step gets VCs of its own.
const STEPS: [Step; 2] = [Step::new(Ring::LOCAL, 0), Step::new(Ring::LOCAL, 1)];

impl Routing for Clockwise {
    fn reference_path(&self) -> &[Step] {
        if self.dateline { &STEPS } else { &STEPS[..1] }
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        if query.switch == query.destination {
            return candidates.push(Candidate::eject(Ring::EXIT));
        }
        let step = u8::from(self.dateline && query.switch < query.destination);
        candidates.push(Candidate::along(Ring::NEXT, step, Ring::LOCAL));
    }
}
