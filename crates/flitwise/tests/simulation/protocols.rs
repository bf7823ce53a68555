//! The protocol seam, used from outside the crate.

use flitwise::engine::Ticks;
use flitwise::ids::Port;
use flitwise::network::Network;
use flitwise::packet::{Flags, Packet};
use flitwise::protocol::{
    EndpointContext, EndpointHooks, Fate, Protocol, ProtocolModel, SwitchContext, SwitchHooks,
};
use flitwise::topology::Topology;
use flitwise::units::Units;
use flitwise::{ConfigError, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::determinism::assert_one_digest;
use crate::networks::Draw;
use crate::stashing::one_switch;
use crate::{assert_near, main_job, run, with};

#[derive(Clone, Copy, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Behaviour {
    /// Destinations refuse every third packet, with a negative acknowledgement.
    Refuse,
    /// Switches drop every third data packet that they see.
    Drop,
    /// Sources wait 100 cycles after each packet.
    Pace,
    /// After 100 cycles switch 0 signals switch 1, which tells its first endpoint to stop sending.
    Silence,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
struct Probe {
    does: Behaviour,
}

flitwise::register!(dyn ProtocolModel, "probe", Probe);

#[derive(Clone)]
struct Half {
    does: Behaviour,
    cycle: Ticks,
    seen: u32,
    timer: Ticks,
    silenced: bool,
}

impl ProtocolModel for Probe {
    fn build(&self, _: &dyn Topology, units: Units) -> Result<Box<dyn Protocol>, ConfigError> {
        Ok(Box::new(Half {
            does: self.does,
            cycle: units.cycle,
            seen: 0,
            timer: Ticks::NEVER,
            silenced: false,
        }))
    }
}

impl Protocol for Half {
    fn in_endpoint(&self, _: u32, _: &Network) -> Option<Box<dyn EndpointHooks>> {
        Some(Box::new(self.clone()))
    }

    fn in_switch(&self, switch: u32) -> Option<Box<dyn SwitchHooks>> {
        let timer = if self.does == Behaviour::Silence && switch == 0 {
            self.cycle * 100
        } else {
            Ticks::NEVER
        };
        Some(Box::new(Self { timer, ..self.clone() }))
    }

    fn sends_packets(&self) -> bool {
        matches!(self.does, Behaviour::Refuse | Behaviour::Silence)
    }

    fn signal_latency(&self) -> Option<Ticks> {
        (self.does == Behaviour::Silence).then_some(self.cycle * 20)
    }
}

impl Half {
    fn takes_offence(&mut self, does: Behaviour, packet: &Packet) -> bool {
        let counts = self.does == does && !packet.flags.has(Flags::CONTROL);
        self.seen += u32::from(counts);
        counts && self.seen.is_multiple_of(3)
    }
}

impl EndpointHooks for Half {
    fn admits_from(&self, _: flitwise::protocol::Outgoing) -> Ticks {
        if self.timer == Ticks::NEVER && !self.silenced { Ticks::ZERO } else { Ticks::NEVER }
    }

    fn departure(&mut self, packet: &mut Packet, endpoint: &mut EndpointContext) {
        if self.does == Behaviour::Pace && !packet.flags.has(Flags::CONTROL) {
            self.timer = endpoint.now + self.cycle * 100;
        }
    }

    fn arrival(&mut self, packet: &Packet, endpoint: &mut EndpointContext) -> Fate {
        self.silenced |= packet.flags.has(Flags::MARKED);
        if !self.takes_offence(Behaviour::Refuse, packet) {
            return Fate::Pass;
        }
        let mut refusal = packet.answer(Flags::ACK);
        refusal.flags.insert(Flags::NEGATIVE);
        endpoint.send(refusal);
        Fate::Drop
    }

    fn next_timer(&self) -> Ticks {
        self.timer
    }

    fn timer(&mut self, _: &mut EndpointContext) {
        self.timer = Ticks::NEVER;
    }
}

impl SwitchHooks for Half {
    fn arrival(&mut self, packet: &mut Packet, _: Port, _: &mut SwitchContext) -> Fate {
        if self.takes_offence(Behaviour::Drop, packet) { Fate::Drop } else { Fate::Pass }
    }

    fn departure(&mut self, packet: &mut Packet, _: Port, _: &mut SwitchContext) {
        if packet.scratch == 1 {
            packet.flags.insert(Flags::MARKED);
        }
    }

    fn signal(&mut self, _: u32, payload: u64, switch: &mut SwitchContext) {
        let mut order = Packet::default();
        (order.source, order.destination, order.flits, order.scratch) = (1, 1, 1, payload as u32);
        switch.send(Port(2), order);
    }

    fn next_timer(&self) -> Ticks {
        self.timer
    }

    fn timer(&mut self, switch: &mut SwitchContext) {
        self.timer = Ticks::NEVER;
        switch.signal(1, 1);
    }
}

fn doing(config: &Value, does: &str) -> Value {
    with(config, json!({ "network.protocols": [{ "kind": "probe", "does": does }] }))
}

fn pair(switch: &str) -> Value {
    json!({
        "network": { "topology": { "kind": "mesh", "shape": [2] }, "switch": switch, "links": { "latency": "50 ns" } },
        "jobs": { "main": { "kind": "synthetic", "load": 0.5 } },
    })
}

#[test]
fn the_stash_resends_what_a_destination_refuses() {
    let messages: Vec<_> =
        (0..20).map(|source| json!([0, source, (source + 1) % 20, 24_000])).collect();
    for (switching, side_band) in [("train", "5 ns"), ("flit", "5 ns"), ("train", "300 ns")] {
        let overrides = json!({
            "jobs.main": { "kind": "listed", "messages": messages },
            "network.switching": switching,
            "network.switch.stash.side_band_latency": side_band,
        });
        let job = main_job(&doing(&with(&one_switch(), overrides), "refuse"));
        // 149 arrivals at each destination hold 49 refusals and its 100 packets.
        assert_eq!(
            (job.status, job.bytes, job.packets, job.drops),
            (Status::Completed, 480_000, 2000, 20 * 49)
        );
    }
}

#[test]
fn switches_drop_packets_and_a_finite_job_is_then_stuck() {
    for switch in ["input_queued", "tiled"] {
        let job = json!({ "kind": "listed", "messages": [[0, 0, 1, 9 * 512]] });
        let summary = run(&doing(
            &with(&pair(switch), json!({ "jobs.main": job, "network.switching": "flit" })),
            "drop",
        ));
        let job = &summary.jobs["main"];
        assert_eq!(
            (summary.status, job.packets, job.drops, job.messages),
            (Status::Stuck, 4, 5, 0)
        );
    }
}

#[test]
fn timers_pace_a_source() {
    assert_near(main_job(&doing(&pair("input_queued"), "pace")).accepted, 16.0 / 100.0, 0.002);
}

#[test]
fn a_signal_reaches_a_switch_which_creates_and_marks_a_packet() {
    for switch in ["input_queued", "tiled"] {
        let config = doing(&pair(switch), "silence");
        assert_near(main_job(&config).accepted, 0.25, 0.03);
        assert_one_digest(&config);
    }
}

#[test]
fn hooks_keep_runs_deterministic() {
    for seed in 0..120 {
        let config = Draw::new(seed).busy_config();
        let has_stash = config["network"]["switch"]["stash"].is_object();
        assert_one_digest(&doing(
            &config,
            if has_stash { "refuse" } else { ["drop", "pace"][seed as usize % 2] },
        ));
    }
}
