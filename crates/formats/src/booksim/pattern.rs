//! The traffic pattern.

use flitwise::ConfigError;
use flitwise::engine::Seed;
use serde_json::{Value, json};

use super::topology::Topology;
use super::{MAX_LISTED, Settings, sampling};

const KEY: &str = "traffic";
const PATTERNS: &str = "uniform background hotspot randperm bitcomp bitrev shuffle transpose \
    tornado neighbor diagonal asymmetric taper64 bad_dragon badperm_yarc";

/// A job's `pattern`.
pub fn convert(
    settings: &Settings,
    topology: &Topology,
    seed: u64,
    warnings: &mut Vec<String>,
) -> Result<Value, ConfigError> {
    let (name, arguments) = settings.call(KEY, &Vec::from_iter(PATTERNS.split(' ')))?;
    let list =
        |nth: usize| arguments.get(nth).map(|it| settings.wholes::<i64>(KEY, it)).transpose();
    // An argument takes the place of a key.
    let parameter = |nth, key| match list(nth)?.as_deref() {
        None => settings.whole(key, 1..=u16::MAX.into()),
        Some(&[value @ 1..=0xffff]) => Ok(value as u32),
        _ => {
            Err(settings.refuse(KEY, format!("has no valid {key}"), "give a whole number above 0"))
        }
    };
    let nodes = || topology.nodes(settings);
    let misfit = |count: String| {
        let problem = format!("takes {count} nodes");
        settings.refuse(KEY, problem, "use a network of that size, or another pattern")
    };
    Ok(match name {
        "uniform" | "background" => {
            let exclude = if name == "uniform" { None } else { list(0)? };
            if exclude.is_some() && arguments.len() > 1 {
                warnings.push(format!(
                    "as in BookSim, background leaves out only {}: write several as \
                     background({{{{0,5}}}})",
                    arguments[0]
                ));
            }
            json!({ "kind": "uniform", "include_self": true, "exclude": exclude })
        }
        "hotspot" => {
            let mut targets = list(0)?.unwrap_or(vec![-1]);
            for (nth, target) in (0..).zip(&mut targets).filter(|(_, target)| **target < 0) {
                *target = (Seed(seed).named(name).child(nth).0 % u64::from(nodes()?)) as i64;
                warnings.push(format!("a hotspot was drawn, as in BookSim: node {target}"));
            }
            if let ([target], Some(weight)) = (&targets[..], arguments.get(1)) {
                warnings.push(format!(
                    "as in BookSim, the only hotspot is node {target}, and {weight} is its weight: \
                     write several as hotspot({{{{0,5}}}})"
                ));
            }
            let mut weights = list(1)?.unwrap_or(vec![1]);
            weights.resize(targets.len(), weights[weights.len() - 1]);
            json!({ "kind": name, "targets": targets, "weights": weights, "include_self": true })
        }
        "randperm" => {
            warnings.push("randperm draws another permutation than BookSim does".into());
            let seed = match list(0)? {
                Some(given) => given[0].unsigned_abs(),
                None => sampling::seed(settings, "perm_seed", warnings)?,
            };
            json!({ "kind": "random_permutation", "seed": seed })
        }
        "bitcomp" => json!("bit_complement"),
        "bitrev" => json!("bit_reverse"),
        "shuffle" => json!("bit_rotate"),
        "transpose" => json!(name),
        "diagonal" => json!({ "kind": "offset", "by": [0, 1], "weights": [2, 1] }),
        "asymmetric" => match (nodes()?, nodes()? / 2) {
            (nodes, half) if nodes % 2 == 0 => json!({ "kind": "offset", "by": [0, half] }),
            (nodes @ 3..=MAX_LISTED, half) => {
                let to = |node| [node % half, node % half + half];
                json!({ "kind": "list", "destinations": Vec::from_iter((0..nodes).map(to)) })
            }
            _ => return Err(misfit("an even number of".into())),
        },
        "taper64" if nodes()? != 64 => return Err(misfit("64".into())),
        "taper64" => {
            // Half goes anywhere, and half to the block of 3 × 3 around the source.
            let is_near = |by: i32| [0, 8, 56].iter().any(|row| (by + 65 - row) % 64 < 3);
            let weights = (0..64).map(|by| 9 + 64 * u32::from(is_near(by)));
            json!({ "kind": "offset", "by": Vec::from_iter(0..64), "weights": Vec::from_iter(weights) })
        }
        "bad_dragon" if topology.name == "dragonflynew" && arguments.is_empty() => {
            json!("next_group")
        }
        "bad_dragon" => {
            json!({ "kind": "other_group", "size": 2 * u64::from(parameter(0, "k")?).pow(2), "group": 1 })
        }
        _ => {
            let (side, nodes) = (parameter(0, "k")? * parameter(2, "xr")?, nodes()?);
            let digits = if name == "badperm_yarc" { 2 } else { parameter(1, "n")?.min(32) };
            match side.checked_pow(digits) {
                Some(all) if all == nodes && name == "badperm_yarc" => json!("row_to_column"),
                Some(all) if all == nodes => {
                    json!({ "kind": name, "shape": vec![side; digits as usize] })
                }
                Some(all) if all < nodes && nodes <= MAX_LISTED && name != "badperm_yarc" => {
                    warnings.push(format!(
                        "as in BookSim, {name} sends only to the first {all} of {nodes} nodes, \
                         which are all that k, n and xr span"
                    ));
                    let step = if name == "tornado" { (side - 1) / 2 } else { 1 };
                    let places = || (0..digits).map(|digit| side.pow(digit));
                    let to =
                        |node: u32| places().map(|it| (node / it + step) % side * it).sum::<u32>();
                    json!({ "kind": "list", "destinations": Vec::from_iter((0..nodes).map(to)) })
                }
                _ => return Err(misfit(format!("{side} to the power of {digits}"))),
            }
        }
    })
}
