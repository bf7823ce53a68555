//! The two ways to describe a fat tree.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{FatTree, Tier};
use crate::ids::MAX_RADIX;
use crate::settings::{ConfigError, OneOrMany, in_range};
use crate::topology::{Topology, TopologyModel, one_for_each, product};

/// A binary tree of more would be beyond the largest network.
const MAX_LEVELS: u32 = 24;

/// Levels of switches, with the endpoints on the lowest: a folded Clos network. Give either the
/// `radix`, or the ports `down` and `up` at each level.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Ports on each switch. Half of them lead up, except on roots and on tapered leaves. Beside
    /// `down` it only adds unwired ports.
    radix: Option<u32>,
    /// Levels of switches. By default the fewest that hold `endpoints`, or else 2.
    levels: Option<u32>,
    /// A leaf's ports down for each port up. By default 1.
    taper: Option<f64>,
    /// Ports that lead down from a switch of each level, from the leaves to the roots.
    down: Option<Vec<u32>>,
    /// Ports that lead up: one number, or one for each level but the roots'.
    up: Option<OneOrMany<u32>>,
    /// Links between a switch and each of its parents: one number, or one for each level but the
    /// roots'. By default 1; but without `down`, roots with ports to spare are merged.
    parallel_links: Option<OneOrMany<u32>>,
    /// Endpoints in all, which fill the leaves in order. By default as many as fit.
    endpoints: Option<u32>,
    /// Makes it rail-optimised, for nodes with this many NICs: each NIC of a node hangs on the leaf
    /// of its own rail. Set `network.node.endpoints` to the same number.
    rails: Option<u32>,
}

crate::register!(dyn TopologyModel, "fat_tree", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let rails = in_range("rails", self.rails.unwrap_or(1), 1, MAX_RADIX)?;
        let mut tiers = match &self.down {
            Some(down) => self.listed_tiers(down)?,
            None => self.tiers_by_radix(rails)?,
        };
        if let Some(parallel) = &self.parallel_links {
            set_parallel_links(&mut tiers, &parallel.0)?;
        }
        let endpoints = self.endpoints(&tiers, rails)?;
        if self.down.is_none() && self.parallel_links.is_none() {
            merge_roots(&mut tiers, endpoints, rails);
        }
        let used = tiers.iter().map(|tier| tier.down + tier.up).max().unwrap_or(0);
        let radix = match self.radix {
            Some(radix) if used <= MAX_RADIX => in_range("radix", radix, used, MAX_RADIX)?,
            _ => used,
        };
        Ok(Arc::new(FatTree::new(&tiers, endpoints, rails, radix)?))
    }
}

impl Settings {
    fn listed_tiers(&self, down: &[u32]) -> Result<Vec<Tier>, ConfigError> {
        let given = [("levels", self.levels.is_some()), ("taper", self.taper.is_some())];
        if let Some((key, _)) = given.into_iter().find(|&(_, is_given)| is_given) {
            let problem = "this follows from `down` and `up`, so this key would be ignored";
            return Err(ConfigError::new(key, problem, "remove it"));
        }
        if !(1..=MAX_LEVELS as usize).contains(&down.len()) {
            let fix = format!("list from 1 to {MAX_LEVELS}, such as [16, 32]");
            return Err(ConfigError::new("down", format!("this has {} levels", down.len()), fix));
        }
        let down = one_for_each("down", down, down.len(), "level")?;
        let up = self.up.as_ref().map_or(&[][..], |up| &up.0);
        let up = one_for_each("up", up, down.len() - 1, "level below the roots")?;
        let ports = down.into_iter().zip(up.into_iter().chain([0]));
        Ok(ports.map(|(down, up)| Tier { down, up, parallel: 1 }).collect())
    }

    fn tiers_by_radix(&self, rails: u32) -> Result<Vec<Tier>, ConfigError> {
        let (Some(radix), None) = (self.radix, &self.up) else {
            let key = if self.up.is_some() { "down" } else { "radix" };
            let fix = "give a radix, such as 32; or ports, such as down = [16, 32] and up = 16";
            return Err(ConfigError::new(key, "the tree's shape is missing", fix));
        };
        in_range("radix", radix, 2, MAX_RADIX)?;
        let leaf_up = match self.taper {
            Some(taper) => tapered_up_ports(radix, taper)?,
            None => radix / 2,
        };
        let tiers = |levels: u32| -> Vec<Tier> {
            let ports = |level| match level {
                _ if level == levels => (radix, 0),
                1 => (radix - leaf_up, leaf_up),
                _ => (radix - radix / 2, radix / 2),
            };
            (1..=levels).map(ports).map(|(down, up)| Tier { down, up, parallel: 1 }).collect()
        };
        let levels = match (self.levels, self.endpoints) {
            (Some(levels), _) => in_range("levels", levels, 1, MAX_LEVELS)?,
            (None, None) => 2,
            (None, Some(endpoints)) => {
                let fewest = 1 + u32::from(self.taper.is_some() || self.parallel_links.is_some());
                let holds = |&levels: &u32| {
                    let mut tiers = tiers(levels);
                    let parallel = self.parallel_links.as_ref();
                    parallel.is_none_or(|links| set_parallel_links(&mut tiers, &links.0).is_ok())
                        && capacity(&tiers, rails) >= endpoints.into()
                };
                (fewest..=MAX_LEVELS).find(holds).unwrap_or(2)
            }
        };
        if levels == 1 && self.taper.is_some() {
            let problem = "one level has no links up, so this key would be ignored";
            return Err(ConfigError::new("taper", problem, "remove it"));
        }
        Ok(tiers(levels))
    }

    fn endpoints(&self, tiers: &[Tier], rails: u32) -> Result<u64, ConfigError> {
        let most = capacity(tiers, rails);
        if most == 0 {
            let problem = format!("this tree has fewer than {rails} leaves");
            return Err(ConfigError::new("rails", problem, "use fewer rails, or a larger tree"));
        }
        let endpoints = in_range("endpoints", self.endpoints.map_or(most, u64::from), 1, most)?;
        if !endpoints.is_multiple_of(rails.into()) {
            let problem = format!("{endpoints} endpoints do not make whole nodes of {rails}");
            return Err(ConfigError::new("endpoints", problem, "use a multiple of `rails`"));
        }
        Ok(endpoints)
    }
}

fn tapered_up_ports(radix: u32, taper: f64) -> Result<u32, ConfigError> {
    let exact = f64::from(radix) / (1.0 + taper);
    let up = (exact.round() as u32).clamp(1, radix - 1);
    // Loose enough for a ratio such as 5:3, written with two decimals.
    let nearest = f64::from(radix - up) / f64::from(up);
    if (taper - nearest).abs() <= 0.01 {
        return Ok(up);
    }
    let problem = format!("{radix} ports cannot be split {taper}:1");
    let fix = format!("use {nearest:.2}, for {} down and {up} up", radix - up);
    Err(ConfigError::new("taper", problem, fix))
}

fn set_parallel_links(tiers: &mut [Tier], links: &[u32]) -> Result<(), ConfigError> {
    let links = one_for_each("parallel_links", links, tiers.len() - 1, "level below the roots")?;
    for (level, parallel) in links.into_iter().enumerate() {
        let (up, down) = (tiers[level].up, tiers[level + 1].down);
        if !up.is_multiple_of(parallel) || !down.is_multiple_of(parallel) {
            let problem = format!(
                "level {} has {up} ports up and the next has {down} down, which do not make whole bundles of {parallel}",
                level + 1
            );
            return Err(ConfigError::new("parallel_links", problem, "use a divisor of both"));
        }
        tiers[level].parallel = parallel;
    }
    Ok(())
}

/// The most leaves below a pod of the last tier.
fn most_leaves(tiers: &[Tier]) -> u64 {
    product(&tiers.windows(2).map(|pair| pair[1].down / pair[0].parallel).collect::<Vec<_>>())
}

/// The most endpoints.
fn capacity(tiers: &[Tier], rails: u32) -> u64 {
    let leaves = most_leaves(tiers);
    (leaves - leaves % u64::from(rails)).saturating_mul(tiers[0].down.into())
}

/// Uses as few roots as will take all links from below, in equal bundles.
fn merge_roots(tiers: &mut [Tier], endpoints: u64, rails: u32) {
    let leaves = FatTree::leaves(endpoints, tiers[0].down, rails);
    let pods = leaves.div_ceil(most_leaves(&tiers[..tiers.len() - 1]));
    if let [.., below, root] = tiers {
        let widest = (u64::from(root.down) / pods) as u32;
        below.parallel = (1..=widest).rfind(|&links| below.up.is_multiple_of(links)).unwrap_or(1);
        root.down -= root.down % below.parallel;
    }
}
