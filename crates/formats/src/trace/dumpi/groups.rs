//! A rank's groups, from which it may make communicators.

use flitwise::program::Group;
use rustc_hash::{FxHashMap, FxHashSet};

use super::communicators::{Handles, find};
use super::records::Record;
use super::{Outcome, unmade};

const EMPTY: i32 = 2;

/// By handle. One without members is `None`.
pub struct Groups(FxHashMap<i32, Option<Group>>);

pub fn is_made_by(call: &Record) -> bool {
    let operations = ["union", "intersection", "difference", "incl", "excl"];
    call.name == "Comm_group"
        || call.name.starts_with("Group_") && operations.iter().any(|it| call.name.ends_with(it))
}

impl Groups {
    pub fn predefined() -> Self {
        Self([(EMPTY, None)].into_iter().collect())
    }

    pub fn get(&self, handle: i32) -> Outcome<Option<&Group>> {
        self.0.get(&handle).map(Option::as_ref).ok_or_else(|| unmade("group", handle))
    }

    /// Takes note of a call that makes one.
    pub fn follow(&mut self, call: &Record, communicators: &Handles) -> Outcome {
        let group = match call.name {
            "Comm_group" => {
                Some(find(communicators, call.numbers[0], "communicator")?.group.clone())
            }
            _ => Group::listed(self.combine(call)?),
        };
        self.0.insert(call.numbers[call.numbers.len() - 1], group);
        Ok(())
    }

    fn members(&self, handle: i32) -> Outcome<Vec<u32>> {
        Ok(self.get(handle)?.into_iter().flat_map(Group::ranks).collect())
    }

    /// The members of a group that is made from others.
    fn combine(&self, call: &Record) -> Outcome<Vec<u32>> {
        let mut ranks = self.members(call.numbers[0])?;
        let others = match call.name.ends_with("incl") || call.name.ends_with("excl") {
            true => picked(call, &ranks)?,
            false => self.members(call.numbers[1])?,
        };
        let among = |ranks: &[u32]| ranks.iter().copied().collect::<FxHashSet<_>>();
        let (own, theirs) = (among(&ranks), among(&others));
        match call.name {
            "Group_union" => ranks.extend(others.into_iter().filter(|it| !own.contains(it))),
            "Group_incl" | "Group_range_incl" => ranks = others,
            name => ranks.retain(|it| theirs.contains(it) == (name == "Group_intersection")),
        }
        Ok(ranks)
    }
}

/// The ranks that a call names by their positions, one by one or in ranges.
fn picked(call: &Record, ranks: &[u32]) -> Outcome<Vec<u32>> {
    let range = |range: &[i32]| {
        let [first, last, stride] = [range[0], range[1], range[2]].map(i64::from);
        (0..=(last - first).checked_div(stride).unwrap_or(0)).map(move |nth| first + nth * stride)
    };
    let positions: Vec<i64> = match call.name.contains("range") {
        true => call.list(0).chunks_exact(3).flat_map(range).take(ranks.len() + 1).collect(),
        false => call.list(0).iter().map(|&it| it.into()).collect(),
    };
    let rank = |position: i64| {
        let found = usize::try_from(position).ok().and_then(|it| ranks.get(it));
        found.copied().ok_or_else(|| format!("a group of {} has no rank {position}", ranks.len()))
    };
    positions.into_iter().map(rank).collect()
}
