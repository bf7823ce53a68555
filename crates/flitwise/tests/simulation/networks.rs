//! Small random networks, drawn from a seed.

use flitwise::engine::{Seed, Stream};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::{Value, json};

use crate::{plan, with};

pub struct Draw(Stream);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(Seed(seed).stream())
    }

    pub fn number(&mut self, low: u32, high: u32) -> u32 {
        self.0.random_range(low..=high)
    }

    pub fn pick(&mut self, choices: Value) -> Value {
        choices.as_array().unwrap().choose(&mut self.0).unwrap().clone()
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    /// A network with default buffers, which never slow a lone packet.
    pub fn roomy_network(&mut self) -> Value {
        let (topology, radix, routing, kinds) = self.topology();
        let mixed_rates = self.chance(0.3);
        let (mut rate, mut latency) = (json!({}), json!({}));
        for (kind, longest) in kinds.iter().zip([3, 9, 90]) {
            rate[kind] = if mixed_rates {
                self.pick(json!(["4 GB/s", "8 GB/s", "10 GB/s", "20 GB/s"]))
            } else {
                json!("10 GB/s")
            };
            let fraction = if self.chance(0.1) { 0.25 } else { 0.0 };
            latency[kind] = json!(format!("{} ns", f64::from(self.number(1, longest)) + fraction));
        }
        let tiled = self.chance(0.5);
        json!({ "network": {
            "topology": topology,
            "routing": routing,
            "vc_policy": if self.chance(0.2) { "by_phase" } else { "fixed_order" },
            "switching": self.pick(json!(["flit", "flit", "winner_take_all", "packet", "train", "train"])),
            "flit": "10 B",
            "max_packet": format!("{} flits", self.pick(json!([1, 2, 5, 12]))),
            "links": { "rate": rate, "latency": latency },
            "switch": if tiled { self.tiled(radix) } else { self.input_queued() },
            "endpoint": { "acks": self.chance(0.6) },
        }})
    }

    fn topology(&mut self) -> (Value, u32, Value, &'static [&'static str]) {
        if self.chance(0.4) {
            let shape: Vec<_> =
                (0..self.number(1, 3)).map(|dimension| self.number(2, 5 - dimension)).collect();
            let topology = json!({ "kind": self.pick(json!(["mesh", "torus"])), "shape": shape });
            return (
                topology,
                2 * shape.len() as u32 + 1,
                json!("dimension_order"),
                &["endpoint", "local"],
            );
        }
        let (p, a, h) = (self.number(2, 3), self.number(1, 4), self.number(1, 2));
        let groups = self.number(1, (a * h + 1).min(6));
        let topology = json!({
            "kind": "dragonfly", "endpoints_per_switch": p, "switches_per_group": a, "global_links_per_switch": h,
            "groups": groups, "endpoints": (p * a * groups - self.number(0, 1)).max(2),
        });
        let routing = self.pick(json!([
            "minimal", "valiant", { "kind": "ugal", "threshold": "12 flits" }, { "kind": "par", "threshold": "12 flits" },
        ]));
        (topology, p + a - 1 + h, routing, &["endpoint", "local", "global"])
    }

    fn tiled(&mut self, radix: u32) -> Value {
        let divisors: Vec<_> =
            (1..=radix).filter(|&divisor| radix.is_multiple_of(divisor)).collect();
        json!({
            "kind": "tiled",
            "rows": self.pick(json!(divisors)),
            "columns": self.pick(json!(divisors)),
            "speedup": self.pick(json!([1, 1.3, 1.5, 2])),
            "routing_cycles": self.number(0, 2),
        })
    }

    fn input_queued(&mut self) -> Value {
        let allocators = json!(["islip", { "kind": "islip", "iterations": 2 }, "separable_input_first", "separable_output_first"]);
        let mut switch = json!({
            "kind": "input_queued",
            "speedup": self.pick(json!([1, 1, 1, 1.5, 2])),
            "input_speedup": self.number(1, 2),
            "output_speedup": self.number(1, 2),
            "routing_cycles": self.number(0, 2),
            "credit_delay": format!("{} cycles", self.number(0, 2)),
            "wait_for_tail_credit": self.chance(0.2),
            "speculative": self.chance(0.3),
            "vc_allocator": self.pick(allocators.clone()),
            "switch_allocator": self.pick(allocators),
        });
        for stage in ["vc_allocation_cycles", "switch_allocation_cycles", "crossbar_cycles"] {
            switch[stage] = self.pick(json!([1, 1, 1, 2]));
        }
        switch
    }

    /// A small busy network with some of: errors, retries, ECN, order, and any uses of any stash.
    pub fn eventful_config(&mut self) -> Value {
        let mut config = self.busy_config();
        while config["network"]["endpoint"]["acks"] == false
            || plan(&config).findings().endpoints > 16
            || (!config["network"]["switch"]["stash"].is_object() && self.chance(0.8))
        {
            config = self.busy_config();
        }
        let mut retransmits = self.chance(0.7);
        if config["network"]["switch"]["stash"].is_object() {
            let srp = json!({ "kind": "srp", "expiry": "30 cycles", "bypass": "2 flits", "chunk": "3 packets" });
            let custodian = self.pick(json!([null, "retransmission", "retransmission", srp, { "kind": "lhrp", "threshold": "1 packet" }]));
            let reliefs = [
                json!({ "kind": "congestion", "threshold": 0.2, "bystanders": self.chance(0.5) }),
                json!({ "kind": "deadlock_recovery", "after": "20 cycles" }),
            ];
            let mut uses: Vec<_> = reliefs.into_iter().filter(|_| self.chance(0.5)).collect();
            retransmits = !custodian.is_null() || uses.is_empty();
            uses.extend(retransmits.then(|| {
                if custodian.is_null() { json!("retransmission") } else { custodian.clone() }
            }));
            uses.shuffle(&mut self.0);
            let stash = json!({
                "use": uses,
                "usable": self.pick(json!([0.25, 1.0])),
                "retrieval_bus": self.chance(0.4),
                "memory": self.pick(json!(["four_ported", "banked"])),
                "page": self.pick(json!([null, "2 flits"])),
                "side_band_interval": self.pick(json!([null, "0.4 cycles", "3 cycles"])),
            });
            config = with(&config, json!({ "network.switch.stash": stash }));
            if custodian["kind"] == "srp" {
                let roomy = json!({ "endpoint": "50 packets", "default": "14 packets" });
                config = with(
                    &config,
                    json!({ "network.vcs": null, "network.switch": { "input_buffer": roomy, "output_buffer": roomy } }),
                );
            }
        } else {
            config["network"]["endpoint"]["retransmit"] = retransmits.into();
        }
        if self.chance(0.5) {
            let ecn = json!({ "kind": "ecn", "threshold": 0.2, "window": self.pick(json!([null, "2 packets"])), "interval": "7 cycles" });
            config["network"]["endpoint"]["congestion_control"] = ecn;
        }
        if retransmits && self.chance(0.6) {
            let mut chance = || self.pick(json!([0, 0.002, 0.02]));
            let errors = json!({ "link_corruption": chance(), "link_loss": chance(), "switch_corruption": chance(), "switch_loss": chance() });
            let retry = self.pick(json!([null, null, true]));
            config =
                with(&config, json!({ "network.errors": errors, "network.links.retry": retry }));
        }
        if self.chance(0.4) {
            let buffer = if retransmits {
                self.pick(json!([null, "0 B", "2 packets"]))
            } else {
                Value::Null
            };
            config = with(
                &config,
                json!({ "jobs.main.ordered": true, "network.endpoint.reorder_buffer": buffer }),
            );
        }
        config
    }

    /// A network with tight buffers, often a stash, and a synthetic job from light to overload.
    pub fn busy_config(&mut self) -> Value {
        let mut config = self.roomy_network();
        let network = config["network"].clone();
        let least = if network["switching"] == "packet" { "packets" } else { "flits" };
        let single_flits =
            network["switching"] == "flit" || network["switching"] == "winner_take_all";
        let mut tight = || format!("{} {least}", self.number(6, 40));
        let (input, output) = (tight(), tight());
        let mut overrides = json!({
            "seed": self.number(0, 1000),
            "network.switch.input_buffer": input,
            "network.vcs": self.pick(json!([null, 6])),
            "network.credit_return": if single_flits { Value::Null } else { self.pick(json!([null, "first_flit", "last_flit"])) },
            "network.endpoint.send_queues": self.pick(json!(["per_destination", "single"])),
            "jobs.main": {
                "kind": "synthetic",
                "load": self.pick(json!([0.05, 0.3, 1.0])),
                "message": self.pick(json!(["1 packet", "1 packet", "1 B", "175 B"])),
            },
            "run": { "warmup": "60 cycles", "measure": "240 cycles", "limit": "600 cycles" },
        });
        if network["switch"]["kind"] == "tiled" {
            let inner = json!(["1 packet", "1.5 packets", "4 packets"]);
            let mut switch = json!({ "output_buffer": output, "row_buffer": self.pick(inner.clone()), "column_buffer": self.pick(inner) });
            if network["endpoint"]["acks"] == true && self.chance(0.8) {
                switch["input_buffer"] = json!({ "endpoint": "20 packets", "default": input });
                switch["output_buffer"] = json!({ "endpoint": "20 packets", "default": output });
                switch["stash"] = json!({
                    "use": "retransmission",
                    "share": { "endpoint": 0.5 },
                    "usable": self.pick(json!([0.08, 0.2, 1.0])),
                    "side_band_latency": self.pick(json!(["1 cycles", "5 cycles", "70 cycles"])),
                });
            }
            overrides["network.switch"] = switch;
        }
        config = with(&config, overrides);
        config
    }
}
