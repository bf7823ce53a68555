//! Putting programs on their nodes, and building the trees of their collectives in the network.

use rustc_hash::FxHashMap;

use crate::combining::Tree;
use crate::config::Config;
use crate::host::{Deployment, Deployments};
use crate::job::{Job, Placed};
use crate::network::Network;
use crate::settings::ConfigError;
use crate::switch::SwitchDesign;

/// Tells the `network` what it must know of the programs among the `jobs`.
pub(super) fn deploy(
    config: &Config,
    jobs: &[Placed],
    network: &mut Network,
    design: &dyn SwitchDesign,
    warnings: &mut Vec<String>,
) -> Result<Deployments, ConfigError> {
    let mut by_job = Vec::new();
    for ((index, job), name) in (0..=u8::MAX).zip(jobs).zip(config.jobs.keys()) {
        let mut deployment =
            job.application().map(|it| Deployment::new(index, it, &job.seats, network));
        if let Some(deployment) = &mut deployment {
            plant_trees(deployment, config, network).map_err(|e| e.within(name).within("jobs"))?;
            warnings.extend(remarks(deployment).map(|remark| format!("job `{name}`: {remark}")));
        }
        by_job.push(deployment);
    }
    share_stashes(network, design)?;
    network.programs = by_job.iter().map(Option::is_some).collect();
    let deployments = Deployments::new(by_job, network);
    network.hosts_signal = deployments.need_signals(network);
    Ok(deployments)
}

fn remarks(deployment: &Deployment) -> impl Iterator<Item = String> {
    let (program, outline) = (&deployment.application.program, &deployment.application.outline);
    let is_mute = outline.point_to_point.messages == 0
        && (outline.collectives.is_empty() || outline.active_ranks == 0)
        && !program.is_external();
    let remark = match &program.refusal {
        Some(refusal) => Some(format!("{}, so it cannot be run: {}", refusal.problem, refusal.fix)),
        None => is_mute.then(|| format!("{} sends nothing", outline.origin)),
    };
    remark.into_iter().chain(outline.notes.iter().cloned())
}

fn plant_trees(
    deployment: &mut Deployment,
    config: &Config,
    network: &mut Network,
) -> Result<(), ConfigError> {
    for (&id, group) in &deployment.application.outline.combined_groups {
        if !config.network.switch.demands().combines {
            let problem =
                "the algorithm `in_network` needs switches that combine, and these do not";
            let fix = "add \"collectives\" to the `use` of a tiled switch's stash";
            return Err(ConfigError::new("", problem, fix));
        }
        if network.errors.as_ref().is_some_and(|errors| errors.reach_endpoints()) {
            let problem = "packets can be lost, and nothing sends those of `in_network` again";
            let fix = "use another algorithm, or only errors that network.links.retry repairs";
            return Err(ConfigError::new("", problem, fix));
        }
        let member = |rank| (rank, network.nodes.endpoint(deployment.seats[rank as usize].node, 0));
        let members: Vec<_> = group.ranks().map(member).collect();
        deployment.trees.insert(id, network.trees.len() as u32);
        network.trees.push(Tree::new(&members, &*network.topology));
    }
    Ok(())
}

/// Sets the trees' windows so that partial results take at most half of any stash. If they could
/// fill it, the contributions for which they wait would find no place.
fn share_stashes(network: &mut Network, design: &dyn SwitchDesign) -> Result<(), ConfigError> {
    let Network { trees, topology, units, .. } = network;
    let mut sharers = FxHashMap::<u32, u64>::default();
    trees.iter().flat_map(Tree::switches).for_each(|it| *sharers.entry(it).or_default() += 1);
    for tree in trees {
        let share = |switch| {
            let places = design.stash_places(&**topology, switch, units);
            (places / 2 / sharers[&switch], switch, places)
        };
        let (window, switch, places) = tree.switches().map(share).min().unwrap_or_default();
        if window == 0 {
            let problem = format!(
                "the stash of switch {switch} holds {places} packets, and needs two for each of the \
                 {} groups with collectives in it",
                sharers[&switch]
            );
            return Err(ConfigError::new("network.switch.stash", problem, "enlarge it"));
        }
        tree.window = window.min(u32::MAX.into()) as u32;
    }
    Ok(())
}
