//! The routing function, and how it divides the VCs.

use flitwise::ConfigError;
use serde_json::{Value, json};

use super::Settings;

/// One of BookSim's routing functions.
pub struct Routing {
    /// `network.routing`.
    pub model: Value,
    /// `network.vc_policy`.
    pub vc_policy: Value,
    /// Whether it weighs the credits that are in use.
    pub is_adaptive: bool,
}

/// Those that are modelled for a topology.
fn functions(topology: &str) -> &'static str {
    match topology {
        "mesh" => {
            "dor dim_order dim_order_ni dim_order_pni xy_yx adaptive_xy_yx romm valiant min_adapt \
             planar_adapt"
        }
        "torus" => "dim_order dor dim_order_ni dim_order_bal valiant min_adapt",
        "cmesh" => "dor dor_no_express xy_yx xy_yx_no_express",
        "flatfly" => "ran_min xyyx adaptive_xyyx valiant ugal ugal_xyyx",
        "fly" => "dest_tag",
        "fattree" => "nca anca",
        "qtree" => "nca",
        "dragonflynew" => "min ugal",
        _ => "min",
    }
}

impl Routing {
    /// A packet may use so many `vcs`. Some VC allocators give out the `preferred` ones first.
    pub fn read(
        settings: &Settings,
        topology: &str,
        vcs: u32,
        heeds_preference: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ConfigError> {
        let (name, known) = (settings.text("routing_function"), functions(topology).split(' '));
        if !known.clone().any(|function| function == name) {
            let problem = format!("is not among those that Flitwise models for `{topology}`");
            let fix = format!("use one of: {}", Vec::from_iter(known).join(", "));
            return Err(settings.refuse("routing_function", problem, fix));
        }
        let as_in_booksim = |function| json!({ "kind": "booksim", "function": function });
        let divided = |classes| json!({ "kind": "dimension_order", "classes": classes });
        let listed = |phases| json!({ "kind": "listed", "phases": phases });
        let mut warn_of = |ours| {
            warnings.push(format!(
                "BookSim's {name} does not adapt, and so neither does this run: \
                 --set network.routing={ours} --set network.vc_policy=fixed_order does"
            ));
        };
        let mut vc_policy =
            json!(if topology == "dragonflynew" { "by_phase" } else { "fixed_order" });
        let model = match (topology, name) {
            ("dragonflynew", "min") => json!("minimal"),
            ("anynet" | "dragonflynew", _) | ("flatfly", "valiant" | "ugal" | "ugal_xyyx") => {
                as_in_booksim(name)
            }
            (_, "min_adapt") => {
                warn_of("minimal_adaptive");
                vc_policy = listed(min_adapt_vcs(settings, topology, vcs, heeds_preference)?);
                as_in_booksim(if heeds_preference { name } else { "min_adapt_unranked" })
            }
            (_, "planar_adapt") => {
                warn_of("planar_adaptive");
                vc_policy = listed(vec![(vcs / 3 * 2..vcs).collect()]);
                json!("dimension_order")
            }
            (_, "dim_order_ni") => divided("destination"),
            (_, "dim_order_pni") => divided("coordinate"),
            (_, "dim_order_bal") => divided("balanced"),
            (_, "xy_yx" | "xyyx" | "xy_yx_no_express") => json!("xy_yx"),
            (_, "adaptive_xy_yx" | "adaptive_xyyx") => json!({ "kind": "xy_yx", "adaptive": true }),
            (_, "romm") => json!("romm"),
            (_, "valiant") => json!({ "kind": "valiant", "always": true }),
            (_, "dest_tag") => json!("destination_tag"),
            (_, "nca") => json!({ "kind": "common_ancestor", "choice": "spray" }),
            (_, "anca") => json!({ "kind": "common_ancestor", "choice": "adaptive", "samples": 2 }),
            _ => json!("dimension_order"),
        };
        let is_halved = match topology {
            "torus" => !["min_adapt", "dim_order_ni"].contains(&name),
            "dragonflynew" => false,
            _ => ["xy", "romm", "valiant", "ugal"].iter().any(|part| name.contains(part)),
        };
        if is_halved && vcs % 2 == 1 {
            warnings.push(format!(
                "BookSim lets both halves of {vcs} VCs use the middle one, which can deadlock. \
                 Here it has one owner, so throughput may be lower: an even number agrees"
            ));
        }
        let is_adaptive = ["adaptive", "ugal", "anca"].iter().any(|start| name.starts_with(start));
        Ok(Self { model, vc_policy, is_adaptive })
    }
}

/// The escape VCs, then the others. On a torus BookSim uses only one of those.
fn min_adapt_vcs(
    settings: &Settings,
    topology: &str,
    vcs: u32,
    heeds_preference: bool,
) -> Result<Vec<Vec<u32>>, ConfigError> {
    let (escapes, others) = if topology == "torus" { (0..2, 3..4) } else { (0..1, 1..vcs.max(2)) };
    if vcs < others.end {
        let fix = format!("give a packet at least {} to choose from", others.end);
        return Err(settings.refuse("num_vcs", "is too few for min_adapt", fix));
    }
    let mut phases: Vec<_> = escapes.clone().map(|vc| vec![vc]).collect();
    match heeds_preference {
        true => phases.push(others.collect()),
        false => phases.extend(escapes.map(|vc| [vc].into_iter().chain(others.clone()).collect())),
    }
    Ok(phases)
}
