//! The links that join every pair of a dragonfly's groups.

use super::{on_circle, skipping, unskipped};
use crate::settings::{ConfigError, in_range};

/// A group numbers its global links by the group that they reach, skipping itself, once for each
/// parallel copy. Consecutive runs of them go to its members in order, as evenly as they divide.
///
/// A link's end is a member and a slot, which counts that member's global ports.
#[derive(Clone, Copy, Debug)]
pub(super) struct GlobalLinks {
    pub(super) groups: u32,
    /// Links between two groups.
    pub(super) parallel: u32,
    members: u32,
}

impl GlobalLinks {
    /// For `members` with `slots` each, and the setting `links_per_group_pair`.
    pub(super) fn new(
        groups: u32,
        (members, slots): (u32, u32),
        parallel: Option<u32>,
    ) -> Result<Self, ConfigError> {
        let most = (members * slots).checked_div(groups - 1).unwrap_or(0);
        let parallel =
            in_range("links_per_group_pair", parallel.unwrap_or(most), most.min(1), most)?;
        Ok(Self { groups, parallel, members })
    }

    /// With the setting `taper`.
    pub(super) fn tapered(self, taper: f64) -> Result<Self, ConfigError> {
        let kept = f64::from(self.parallel) * in_range("taper", taper, 0.0, 1.0)?;
        if kept < 0.5 && self.groups > 1 {
            let problem =
                format!("{taper} × {} links between two groups leaves none", self.parallel);
            return Err(ConfigError::new(
                "taper",
                problem,
                "raise it, or lower the global links' rate",
            ));
        }
        Ok(Self { parallel: kept.round() as u32, ..self })
    }

    #[inline]
    fn per_group(self) -> u32 {
        (self.groups - 1) * self.parallel
    }

    #[inline]
    fn first_of(self, member: u32) -> u32 {
        (member * self.per_group()).div_ceil(self.members)
    }

    /// How many of a member's slots are wired. They are its first.
    #[inline]
    pub(super) fn wired(self, member: u32) -> u32 {
        self.first_of(member + 1) - self.first_of(member)
    }

    /// The end of one of the parallel links to the group with an index that skips its own.
    #[inline]
    pub(super) fn end(self, group_index: u32, copy: u32) -> (u32, u32) {
        let link = copy * (self.groups - 1) + group_index;
        let member = link * self.members / self.per_group();
        (member, link - self.first_of(member))
    }

    /// A member's slots that reach the group with an index that skips its own.
    #[inline]
    pub(super) fn slots_to(
        self,
        member: u32,
        group_index: u32,
    ) -> impl ExactSizeIterator<Item = u32> + Clone {
        let others = self.groups - 1;
        let first = (group_index + others - self.first_of(member) % others) % others;
        (first..self.wired(member)).step_by(others as usize)
    }

    /// The group and the end that a slot leads to.
    pub(super) fn far_end(self, group: u32, member: u32, slot: u32) -> Option<(u32, (u32, u32))> {
        (slot < self.wired(member)).then(|| {
            let (link, others) = (self.first_of(member) + slot, self.groups - 1);
            let far_group = unskipped(group, link % others);
            (far_group, self.end(skipping(far_group, group), link / others))
        })
    }

    pub(super) fn facts(self) -> Vec<(&'static str, String)> {
        let [groups, parallel] = [self.groups, self.parallel].map(u64::from);
        let counts = [
            ("groups", groups),
            ("links per group pair", parallel),
            ("global link ends", groups * (groups - 1) * parallel),
            ("bisection links", groups / 2 * groups.div_ceil(2) * parallel),
        ];
        counts.into_iter().map(|(label, count)| (label, count.to_string())).collect()
    }
}

/// Where to draw a switch: each group is a small circle on a large one.
pub(super) fn on_circle_of_groups(
    (group, groups): (u32, u32),
    (member, members): (u32, u32),
) -> [f64; 2] {
    let [x, y] = on_circle(group, groups, 1.0);
    let radius = 0.7 * (std::f64::consts::PI / f64::from(groups.max(3))).sin();
    let [across, up] = on_circle(member, members, radius);
    [x + across, y + up]
}
