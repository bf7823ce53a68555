//! A switch that lends its first cycle to a test, since only a site can make one.

use std::sync::atomic::AtomicBool;

use flitwise_engine::{Engine, Schedule, Seed, Ticks, Wheel};
use serde_json::json;

use crate::buffer::Credit;
use crate::ids::{Port, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::site::{Chassis, Cycle, Local, Scratch, Site};
use crate::stats::Tally;
use crate::switch::{Survey, Switch, Wait};
use crate::train::Train;
use crate::{Config, Plan};

/// Runs `test` in a network whose jobs 0, 1 and 2 have the priorities 0, 1 and 255.
pub(super) fn in_cycle(switching: &str, test: fn(&mut Cycle)) {
    let job = |priority| json!({ "kind": "synthetic", "load": 0.1, "priority": priority });
    let config = Config::from_value(json!({
        "network": {
            "topology": { "kind": "single_switch", "endpoints": 2 },
            "switching": switching,
        },
        "jobs": { "a": job(0), "b": job(1), "c": job(255) },
    }));
    let Plan { network, design, .. } = Plan::new(config.unwrap()).unwrap();
    let site = |id| {
        let chassis = Chassis::new(id, Seed(0), false, &network, &*design, &[]);
        Some(Site::new(&network, chassis, Probe(Some(test))))
    };
    let local = || Local::new(Tally::new(std::iter::empty()));
    let mut engine = Engine::new(Schedule::new(1, &[], 1, Ticks::NEVER), site, local).unwrap();
    engine.advance(Ticks(1), &AtomicBool::new(false)).unwrap();
    assert!(engine.sites().all(|site| site.undrained().is_none()), "the test did not run");
}

struct Probe(Option<fn(&mut Cycle)>);

impl Switch for Probe {
    fn run(&mut self, cycle: &mut Cycle, _: &mut Scratch) {
        let now = cycle.now;
        self.0.take().expect("there is one cycle")(cycle);
        cycle.now = now;
    }

    fn is_drained(&self) -> bool {
        self.0.is_none()
    }

    fn accept(&mut self, _: &Train, _: Option<&Packet>, _: &Network, _: &mut Wheel) {}

    fn credit(&mut self, _: Credit, _: Ticks, _: &Network, _: &mut Wheel) {}

    fn queue(&mut self, _: Port, _: VcSet, _: Ticks, _: &Network) -> u32 {
        0
    }

    fn survey(&mut self, _: &mut Survey) {}

    fn waits(&self) -> Vec<Wait> {
        Vec::new()
    }
}
