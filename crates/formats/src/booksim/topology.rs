//! The topology and the latencies of its links.

use std::cell::OnceCell;

use flitwise::ConfigError;
use flitwise::config::{self, Chosen};
use flitwise::topology::TopologyModel;
use serde_json::{Value, json};

use super::{MAX_LISTED, Settings, cycles};

const MAX_DIMENSIONS: u32 = 32;
const NAMES: [&str; 9] =
    ["mesh", "torus", "cmesh", "flatfly", "fly", "fattree", "qtree", "dragonflynew", "anynet"];

/// One of BookSim's networks.
pub struct Topology {
    /// BookSim's name.
    pub name: &'static str,
    /// `network.topology`.
    pub model: Value,
    /// `network.links`.
    pub links: Value,
    /// Our node for each of BookSim's, unless they are numbered alike.
    pub placement: Option<Vec<u32>>,
    nodes: OnceCell<Result<u32, ConfigError>>,
}

impl Topology {
    pub fn read(settings: &Settings) -> Result<Self, ConfigError> {
        let name = NAMES.into_iter().find(|&name| name == settings.text("topology"));
        let name = name.ok_or_else(|| settings.not_among("topology", &NAMES))?;
        let k = settings.whole("k", 1..=u16::MAX.into())?;
        let n = settings.whole("n", 1..=MAX_DIMENSIONS)?;
        let on_chip = settings.flag("use_noc_latency")?;
        let length = |on_a_chip: u32| cycles(if on_chip { on_a_chip.into() } else { 1 });
        let require = |key, value: u32| match settings.number(key)? == f64::from(value) {
            true => Ok(()),
            false => {
                let problem = format!("does not fit the topology `{name}`");
                Err(settings.refuse(key, problem, format!("set {key} = {value}")))
            }
        };
        let (sides, mut latency) = (vec![k; n as usize], json!(cycles(1)));
        let model = match name {
            "mesh" => json!({ "kind": name, "shape": sides }),
            "torus" => {
                // On a chip a torus is folded, which doubles the length of its links.
                latency = json!({ "endpoint": cycles(1), "local": length(2) });
                json!({ "kind": name, "shape": sides })
            }
            "cmesh" => {
                require("n", 2).and(require("c", 4))?;
                latency = json!({ "endpoint": cycles(1), "local": length(2) });
                let has_express = !settings.text("routing_function").ends_with("no_express");
                json!({
                    "kind": "mesh",
                    "shape": sides,
                    "endpoints_per_switch": [2, 2],
                    "express_latency": has_express.then(|| length(k)),
                })
            }
            "flatfly" => return Chip::read(settings, k, n)?.topology(settings, on_chip),
            "fly" => json!({ "kind": "butterfly", "arity": k, "stages": n }),
            "fattree" => json!({ "kind": "fat_tree", "down": sides, "up": k }),
            "qtree" => json!({ "kind": "fat_tree", "down": sides, "up": 1 }),
            "dragonflynew" => {
                require("n", 1)?;
                latency =
                    json!({ "endpoint": cycles(1), "local": cycles(10), "global": cycles(100) });
                json!({
                    "kind": "dragonfly",
                    "endpoints_per_switch": k,
                    "switches_per_group": 2 * k,
                    "global_links_per_switch": k,
                })
            }
            _ if settings.text("network_file").is_empty() => {
                let fix = "name the file that lists the anynet's routers and nodes";
                return Err(ConfigError::new("network_file", "the key is missing", fix));
            }
            _ => {
                let path = settings.path("network_file");
                json!({ "kind": "file", "format": "anynet", "path": path.to_string_lossy() })
            }
        };
        let links = json!({ "latency": latency });
        Ok(Self { name, model, links, placement: None, nodes: OnceCell::new() })
    }

    /// It takes building the network to know this of an anynet.
    pub fn nodes(&self, settings: &Settings) -> Result<u32, ConfigError> {
        self.nodes.get_or_init(|| self.count_nodes(settings)).clone()
    }

    fn count_nodes(&self, settings: &Settings) -> Result<u32, ConfigError> {
        let mut model = Value::Null;
        // Merging drops the keys that are unset.
        config::set(&mut model, "topology", self.model.clone())?;
        let model: Chosen<dyn TopologyModel> =
            serde_json::from_value(model["topology"].take()).expect("the reader wrote these keys");
        let built = model.build();
        Ok(built.map_err(|error| settings.blame(error.within("network.topology")))?.endpoints())
    }
}

/// The floor plan of a flattened butterfly: rows of routers, each with a block of nodes.
struct Chip {
    k: u32,
    n: u32,
    routers: u32,
    /// Routers in a row.
    row: u32,
    /// The width and the height of a block.
    block: [u32; 2],
}

impl Chip {
    fn read(settings: &Settings, k: u32, n: u32) -> Result<Self, ConfigError> {
        let block = [settings.whole("xr", 1..=64)?, settings.whole("yr", 1..=64)?];
        if settings.whole("c", 1..=u32::MAX)? != block[0] * block[1] {
            let fix = "give xr and yr, the nodes of a router along each side of the chip";
            return Err(settings.refuse("c", "is not xr × yr", fix));
        }
        let most = MAX_LISTED / (block[0] * block[1]);
        let routers = k.checked_pow(n).filter(|&routers| routers <= most).ok_or_else(|| {
            let problem = format!("makes more than {MAX_LISTED} nodes");
            settings.refuse("n", problem, "lower k or n, or write a config with a `hyperx`")
        })?;
        let row = settings.whole("x", 1..=u16::MAX.into())?;
        if routers % row != 0 && (block[1] > 1 && row > 1) {
            let problem = format!("does not divide the {routers} routers into rows");
            return Err(settings.refuse("x", problem, format!("set x = {k}")));
        }
        Ok(Self { k, n, routers, row, block })
    }

    fn topology(&self, settings: &Settings, on_chip: bool) -> Result<Topology, ConfigError> {
        let [width, height] = self.block;
        let is_square = self.n == 2 && self.row == self.k;
        let each = if is_square { json!(self.block) } else { json!(width * height) };
        let mut model = json!({
            "kind": "hyperx", "shape": vec![self.k; self.n as usize], "endpoints_per_switch": each,
        });
        let ours = |node: u32| {
            let (column, line) = (node % (self.row * width), node / (self.row * width));
            let router = line / height * self.row + column / width;
            (router * height + line % height) * width + column % width
        };
        let nodes = 0..self.routers * width * height;
        let mut links = json!({ "latency": cycles(1) });
        if on_chip {
            model["latency_per_step"] = self.steps(settings)?.into();
            let longer = nodes.clone().filter_map(|node| {
                let length = self.node_link(ours(node) % (width * height));
                let link = format!("endpoint {}", if is_square { node } else { ours(node) });
                (length > 1).then(|| json!({ "link": link, "latency": cycles(length) }))
            });
            links["overrides"] = longer.collect();
        }
        let placement = (!is_square && height > 1).then(|| nodes.map(ours).collect());
        Ok(Topology { name: "flatfly", model, links, placement, nodes: OnceCell::new() })
    }

    /// For each dimension, the distance on the chip between neighbours in it.
    fn steps(&self, settings: &Settings) -> Result<Vec<String>, ConfigError> {
        let step = |dimension| match self.k.pow(dimension) {
            stride if stride % self.row == 0 => Ok(stride / self.row * self.block[1]),
            stride if self.row >= self.routers || self.row.is_multiple_of(stride * self.k) => {
                Ok(stride * self.block[0])
            }
            _ => {
                let fix = format!("set x = {}, or use_noc_latency = 0", self.k);
                Err(settings.refuse(
                    "x",
                    "makes links of uneven length, which are not modelled",
                    fix,
                ))
            }
        };
        (0..self.n).map(|dimension| step(dimension).map(|length| cycles(length.into()))).collect()
    }

    /// The router is in the middle of its block, and reaches its nearest nodes in one cycle.
    fn node_link(&self, port: u32) -> u64 {
        let [width, height] = self.block;
        let beyond_nearest = |at: u32, side: u32| (2 * at + 1).abs_diff(side).saturating_sub(1) / 2;
        u64::from(1 + beyond_nearest(port % height, height) + beyond_nearest(port / height, width))
    }
}
