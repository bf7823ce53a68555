//! Traffic between groups of consecutive ranks.

use std::sync::Arc;

use flitwise_engine::Stream;
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::uniform::other_rank;
use super::{Built, Pattern, PatternModel, moved, one_in};
use crate::machine::Machine;
use crate::settings::{ConfigError, in_range};

/// The ranks form equal groups, and each sends to another group.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// Ranks in each group. By default those in a group of the topology.
    size: Option<u32>,
    /// Which group: by default `any` other one. A number counts on from its own.
    #[serde(default)]
    group: Group,
    /// Which rank of that group.
    #[serde(default)]
    member: Member,
    /// The part of the messages that stays in the sender's group instead.
    #[serde(default)]
    local_share: f64,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case", expecting = "`any`, `half_way`, `mirror` or a whole number")]
enum Group {
    #[default]
    Any,
    HalfWay,
    Mirror,
    #[serde(untagged)]
    Further(i64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Member {
    /// A random one.
    #[default]
    Any,
    /// The one in the sender's own place.
    Same,
    /// The one as far from the last as the sender is from the first.
    Mirror,
}

crate::register!(dyn PatternModel, "other_group", Settings);

impl PatternModel for Settings {
    fn build(&self, machine: &Machine) -> Built {
        let ranks = machine.nodes;
        let fits = |&size: &u32| (1..ranks).contains(&size) && ranks.is_multiple_of(size);
        let size = self.size.or(machine.group_nodes).filter(fits).ok_or_else(|| {
            let problem = format!("{ranks} ranks do not make two or more equal groups");
            ConfigError::new("size", problem, format!("give a smaller size that divides {ranks}"))
        })?;
        in_range("local_share", self.local_share, 0.0, 1.0)?;
        Ok(Arc::new(OtherGroup { settings: self.clone(), size, groups: ranks / size }))
    }
}

struct OtherGroup {
    settings: Settings,
    size: u32,
    groups: u32,
}

impl OtherGroup {
    /// The group to which the `own` one sends, unless that is drawn.
    fn partner(&self, own: u32) -> Option<u32> {
        match self.settings.group {
            Group::Any => None,
            Group::HalfWay => Some((own + self.groups / 2) % self.groups),
            Group::Mirror => Some(self.groups - 1 - own),
            Group::Further(by) => Some(moved(own, by, self.groups)),
        }
    }

    /// The place in that group to which a `source` sends, unless that is drawn.
    fn member(&self, source: u32) -> Option<u32> {
        match self.settings.member {
            Member::Any => None,
            Member::Same => Some(source % self.size),
            Member::Mirror => Some(self.size - 1 - source % self.size),
        }
    }
}

impl Pattern for OtherGroup {
    fn destination(&self, source: u32, _: u64, random: &mut Stream) -> u32 {
        let own = source / self.size;
        let group = match random.random_bool(self.settings.local_share) {
            true => own,
            false => self.partner(own).unwrap_or_else(|| other_rank(own, self.groups, random)),
        };
        group * self.size + self.member(source).unwrap_or_else(|| random.random_range(0..self.size))
    }

    fn share(&self, source: u32, destination: u32) -> Option<f64> {
        let (own, group) = (source / self.size, destination / self.size);
        let remote = match self.partner(own) {
            Some(partner) => f64::from(group == partner),
            None => one_in(self.groups - 1, group != own),
        };
        let member = match self.member(source) {
            Some(place) => f64::from(destination % self.size == place),
            None => one_in(self.size, true),
        };
        let local = self.settings.local_share;
        Some((local * f64::from(group == own) + (1.0 - local) * remote) * member)
    }
}
