//! A use of the stash from outside the crate.

use std::collections::VecDeque;

use flitwise::ConfigError;
use flitwise::engine::Ticks;
use flitwise::packet::Packet;
use flitwise::switch::stash::{
    Access, Handling, Host, Inlet, Location, Needs, StashUse, StashUseModel,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::determinism::assert_one_digest;
use crate::stashing::one_switch;
use crate::{assert_near, main_job, with};

/// Keeps every data packet in the stash for a time.
#[derive(Deserialize, Serialize, JsonSchema)]
struct Settings {
    cycles: u64,
}

flitwise::register!(dyn StashUseModel, "delay_line", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn build(&self, host: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        Ok(Box::new(DelayLine {
            delay: host.network.units.cycle * self.cycles,
            due: VecDeque::new(),
        }))
    }
}

struct DelayLine {
    delay: Ticks,
    due: VecDeque<(Ticks, Location)>,
}

impl StashUse for DelayLine {
    fn arrival(&mut self, _: &mut Packet, _: Inlet, _: &mut Access) -> Handling {
        Handling::Hold
    }

    fn taken(&mut self, _: &mut Packet, location: Location, stash: &mut Access) {
        self.due.push_back((stash.now + self.delay, location));
        stash.expect_activity(stash.now + self.delay);
    }

    fn retrieved(&mut self, location: Location, stash: &mut Access) {
        stash.delete(location);
    }

    fn next_timer(&self) -> Ticks {
        self.due.front().map_or(Ticks::NEVER, |&(time, _)| time)
    }

    fn timer(&mut self, stash: &mut Access) {
        while self.next_timer() <= stash.now {
            stash.retrieve(self.due.pop_front().unwrap().1);
        }
    }
}

#[test]
fn a_delay_line_stores_retrieves_and_deletes() {
    let light = with(
        &one_switch(),
        json!({ "jobs.main.load": 0.05, "run": { "warmup": "1 us", "measure": "2 us", "limit": "3 us" } }),
    );
    let delayed = with(
        &light,
        json!({ "network.switch.stash.use": { "kind": "delay_line", "cycles": 400 } }),
    );
    let (job, direct) = (main_job(&delayed), main_job(&light).network_latency_ns.min.unwrap());
    // The command to retrieve takes five cycles, and the stash one to answer it.
    assert_near(job.network_latency_ns.min, direct + 400.0 + 6.0, 1.5);
    assert_eq!(job.diversions, job.packets);
    assert_one_digest(&delayed);
}
