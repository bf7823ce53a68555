//! Barriers and all-reduces in the network, which the stashing paper's slides propose.

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::combining::Leg;
use crate::packet::Packet;
use crate::settings::ConfigError;
use crate::switch::stash::{Access, Host, Location, Needs, StashUse, StashUseModel};

/// Holds the partial results of barriers and all-reduces whose algorithm is `in_network`. Each
/// contribution is added as it is stored, and each copy of a result is read out.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {}

crate::register!(dyn StashUseModel, "collectives", Settings);

impl StashUseModel for Settings {
    fn needs(&self) -> Needs {
        Needs { collectives: true, ..Needs::default() }
    }

    fn build(&self, _: &Host) -> Result<Box<dyn StashUse>, ConfigError> {
        Ok(Box::new(Combiner::default()))
    }
}

/// A sum lies in the place of its first contribution.
#[derive(Clone, Copy)]
struct Partial {
    location: Location,
    contributions: usize,
    written: Ticks,
}

#[derive(Default)]
struct Combiner {
    /// By tree, collective and segment.
    partials: FxHashMap<(u32, u32, u32), Partial>,
}

impl Combiner {
    /// Adds a stored contribution. Returns the sum, if that is now whole.
    fn add(&mut self, location: Location, inputs: usize, stash: &mut Access) -> Option<Partial> {
        let Packet { scratch: tree, message, index, .. } = *stash.packet(location);
        let (key, now) = ((tree, message, index), stash.now);
        let sum = self.partials.entry(key).or_insert(Partial {
            location,
            contributions: 0,
            written: now,
        });
        (sum.contributions, sum.written) = (sum.contributions + 1, sum.written.max(now));
        if sum.location != location {
            stash.announce(location);
            stash.delete(location);
        }
        (sum.contributions == inputs).then(|| self.partials.remove(&key))?
    }
}

impl StashUse for Combiner {
    fn combines(&self, packet: &Packet, stash: &Access) -> bool {
        !matches!(Leg::of(packet), Leg::Home(_)) && stash.port_of(packet.destination).is_some()
    }

    fn taken(&mut self, _: &mut Packet, _: Location, _: &mut Access) {}

    fn stored(&mut self, mut location: Location, stash: &mut Access) {
        let packet = *stash.packet(location);
        let tree = &stash.network().trees[packet.scratch as usize];
        stash.count_combining(packet.job, 1, 0);
        if let Leg::Up(vertex) = Leg::of(&packet) {
            let Some(sum) = self.add(location, tree.inputs(vertex), stash) else { return };
            (location, stash.now) = (sum.location, sum.written);
        }
        let mut onward = tree.onward(&packet);
        stash.count_combining(packet.job, 0, onward.len() as u64);
        *stash.packet(location) = onward.pop().expect("a switch of a tree has a rank");
        onward.iter().for_each(|copy| stash.read_as(location, copy));
        stash.release(location);
    }
}
