//! The ranks that take part in a collective.

use std::sync::Arc;

use flitwise_engine::Seed;
use rustc_hash::FxHashMap;

/// Some of a job's ranks, in order. Collectives on one group match in the order of their calls.
#[derive(Clone, Debug)]
pub struct Group {
    id: u64,
    members: Members,
}

#[derive(Clone, Debug)]
enum Members {
    Strided { first: u32, stride: u32, count: u32 },
    Listed(Arc<(Vec<u32>, FxHashMap<u32, u32>)>),
}

impl Group {
    /// Every one of so many ranks.
    pub fn all(ranks: u32) -> Self {
        Self::strided(0, 1, ranks)
    }

    /// `count` ranks at equal steps.
    pub fn strided(first: u32, stride: u32, count: u32) -> Self {
        let stride = if count > 1 { stride.max(1) } else { 1 };
        let id = identity([0, first, stride, count]);
        Self { id, members: Members::Strided { first, stride, count } }
    }

    /// These ranks. None if one is listed twice, or there is none.
    pub fn listed(ranks: Vec<u32>) -> Option<Self> {
        let (&first, count) = (ranks.first()?, ranks.len() as u32);
        let stride = ranks.get(1).map_or(1, |second| second.saturating_sub(first));
        if stride > 0 && ranks.windows(2).all(|it| it[0].checked_add(stride) == Some(it[1])) {
            return Some(Self::strided(first, stride, count));
        }
        let positions: FxHashMap<_, _> = ranks.iter().copied().zip(0..).collect();
        let id = identity([1].into_iter().chain(ranks.iter().copied()));
        (positions.len() == ranks.len())
            .then(|| Self { id, members: Members::Listed(Arc::new((ranks, positions))) })
    }

    /// The same ranks as a group of its own, whose collectives match no other's.
    #[must_use]
    pub fn distinct(self, number: u32) -> Self {
        Self { id: Seed(self.id).child(number.into()).0, ..self }
    }

    /// The number of members.
    pub fn size(&self) -> u32 {
        match &self.members {
            Members::Strided { count, .. } => *count,
            Members::Listed(listed) => listed.0.len() as u32,
        }
    }

    /// The member at a position.
    pub fn rank(&self, position: u32) -> u32 {
        match &self.members {
            Members::Strided { first, stride, .. } => first + stride * position,
            Members::Listed(listed) => listed.0[position as usize],
        }
    }

    /// The members, in order.
    pub fn ranks(&self) -> impl Iterator<Item = u32> {
        (0..self.size()).map(|position| self.rank(position))
    }

    /// Where a rank stands, if it is a member.
    pub fn position(&self, rank: u32) -> Option<u32> {
        match &self.members {
            Members::Strided { first, stride, count } => {
                let offset = rank.checked_sub(*first)?;
                (offset % stride == 0 && offset / stride < *count).then(|| offset / stride)
            }
            Members::Listed(listed) => listed.1.get(&rank).copied(),
        }
    }

    pub(crate) fn id(&self) -> u64 {
        self.id
    }
}

fn identity(numbers: impl IntoIterator<Item = u32>) -> u64 {
    numbers.into_iter().fold(Seed(0), |hash, number| hash.child(number.into())).0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_ranks_make_the_same_group_however_they_are_given() {
        let id = |ranks: &[u32]| Group::listed(ranks.to_vec()).map(|group| group.id());
        assert_eq!(id(&[2, 5, 8]), Some(Group::strided(2, 3, 3).id()));
        assert_eq!(id(&[4]), Some(Group::strided(4, 9, 1).id()));
        assert_ne!(id(&[8, 5, 2]), id(&[2, 5, 8]));
        assert_eq!([id(&[]), id(&[3, 3]), id(&[1, 2, 1])], [None; 3]);
        assert_ne!(Group::all(4).distinct(1).id(), Group::all(4).id());
    }

    #[test]
    fn positions_invert_ranks() {
        for group in [Group::strided(2, 3, 3), Group::listed(vec![8, 2, 5]).unwrap()] {
            let members: Vec<_> = (0..12).filter_map(|rank| group.position(rank)).collect();
            assert_eq!(members.iter().map(|&at| group.rank(at)).collect::<Vec<_>>(), [2, 5, 8]);
        }
    }
}
