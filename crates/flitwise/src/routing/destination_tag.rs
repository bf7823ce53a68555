//! The only path through a butterfly.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Candidate, Query, Routing, RoutingModel, Step, Terrain, Traits, by_switch};
use crate::settings::ConfigError;
use crate::topology::{Butterfly, Topology};

/// On a butterfly: each stage takes the output that one digit of the destination names, the highest
/// digit first.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn RoutingModel, "destination_tag", Settings);

impl RoutingModel for Settings {
    fn build(&self, terrain: &Terrain) -> Result<Box<dyn Routing>, ConfigError> {
        Ok(Box::new(DestinationTag(terrain.expect::<Butterfly>("butterfly")?.clone())))
    }
}

/// The state is the stage, which a switch that holds two cannot tell otherwise.
struct DestinationTag(Butterfly);

impl Routing for DestinationTag {
    fn reference_path(&self) -> &[Step] {
        &[const { Step::new(Butterfly::LOCAL, 0) }]
    }

    fn route(&self, query: &mut Query, candidates: &mut Vec<Candidate>) {
        let (stage, destination) = (query.state, query.destination);
        candidates.push(if stage + 1 == self.0.stages() {
            Candidate::eject(self.0.attachment(destination).1)
        } else {
            let hop = Candidate::along(self.0.output(stage, destination), 0, Butterfly::LOCAL);
            Candidate { state: stage + 1, ..hop }
        });
    }

    fn hops(&self, switch: u32, _: u32) -> Option<u32> {
        Some(self.0.stages() - 1 - self.0.stage(switch))
    }

    fn traits(&self) -> Traits {
        by_switch(None)
    }
}
