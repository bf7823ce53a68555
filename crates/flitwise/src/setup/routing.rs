//! Building the routing, and refusing one that does not suit the rest.

use flitwise_engine::Ticks;

use crate::config::NetworkConfig;
use crate::failures::Failures;
use crate::routing::{DistanceBased, Routing, Terrain};
use crate::settings::ConfigError;

/// A packet holds its step in a byte, beside the marks of its first and its last hop.
const MAX_STEPS: usize = 254;

/// Returns it after its kind, which is filled in if the config names none.
pub(super) fn build(
    config: &mut NetworkConfig,
    terrain: &Terrain,
    failures: &Failures,
    warnings: &mut Vec<String>,
) -> Result<(&'static str, Box<dyn Routing>), ConfigError> {
    let usual = terrain.topology.default_routing();
    if config.routing.is_none() && terrain.default_routing().kind() != usual {
        warnings.push(format!(
            "with failures the routing is `shortest_path` from the start, not `{usual}`: \
             to compare with the whole network, set network.routing in both"
        ));
    }
    let model = config.routing.get_or_insert_with(|| terrain.default_routing());
    let kind = model.kind();
    let routing = model.build(terrain).map_err(|error| error.within("routing"))?;
    if failures.cut_links() && !routing.traits().avoids_failures {
        let problem = format!("`{}` cannot find ways round failures", model.kind());
        let fix = "use \"shortest_path\" or \"up_down\", \"valiant\", \"ugal\" or \"par\" over them, \
                   or \"slingshot\" on a dragonfly";
        return Err(ConfigError::new("routing", problem, fix));
    }
    if routing.reference_path().len() > MAX_STEPS {
        let problem = format!("`{kind}` declares a reference path of over {MAX_STEPS} steps");
        return Err(ConfigError::new("routing", problem, "use fewer classes of VCs"));
    }
    warnings.extend(routing.warning());
    if let Some(class) =
        terrain.classes.all().iter().find(|it| it.bias.is_some() && !routing.traits().reads_bias)
    {
        let (key, problem) = (
            format!("traffic_classes.{}.bias", class.name),
            format!("`{kind}` has no bias, so this key would be ignored"),
        );
        return Err(ConfigError::new(key, problem, "remove it, or use the routing \"slingshot\""));
    }
    match config.vc_policy.selection() {
        Some(_) => Ok((kind, outlined(routing, config, terrain, failures)?)),
        None => Ok((kind, routing)),
    }
}

/// The routing, able to tell a flexible VC policy what it must know.
fn outlined(
    routing: Box<dyn Routing>,
    config: &NetworkConfig,
    terrain: &Terrain,
    failures: &Failures,
) -> Result<Box<dyn Routing>, ConfigError> {
    let refusal = |problem| Err(ConfigError::new("vc_policy", problem, "use \"fixed_order\""));
    let era = failures.era(Ticks::ZERO);
    if era != failures.era(Ticks::NEVER) {
        refusal("a failure during the run could leave a packet without VCs for its new way")
    } else if config.switch.demands().speculative_vcs {
        refusal("it does not serve the speculative packets of this use of the stash")
    } else if routing.outline().is_some() {
        Ok(routing)
    } else {
        let measured = DistanceBased::new(routing, terrain.eras[era].clone());
        Ok(Box::new(measured.map_err(|error| error.within("vc_policy"))?))
    }
}
