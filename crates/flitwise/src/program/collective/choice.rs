//! The algorithms of each collective, and MPICH's choice among them.

use super::phase::Phase::{self, *};
use super::{Algorithm, Collective, Operation, Sizes};
use crate::settings::ConfigError;

const KIB: u64 = 1024;
/// MPICH counts elements, which a program does not. They are taken for doubles.
const ELEMENT_BYTES: u64 = 8;

impl Operation {
    /// The phases of an algorithm, if the operation has it. That in the network has none.
    pub(super) fn phases(self, algorithm: Algorithm) -> Option<&'static [Phase]> {
        use Algorithm as By;
        Some(match (self, algorithm) {
            (Self::Barrier | Self::AllReduce, By::InNetwork) => &[],
            (Self::Barrier | Self::AllReduce, By::Tree) => &[TreeReduce, TreeBroadcast],
            (Self::Barrier | Self::AllReduce, By::RecursiveDoubling) => {
                &[FoldSum, DoublingSum, UnfoldAll]
            }
            (Self::Barrier | Self::AllGather, By::Bruck) => &[BruckGather],
            (Self::Barrier | Self::AllGather, By::Ring) => &[RingGather],
            (Self::Broadcast, By::Tree) => &[TreeBroadcast],
            (Self::Broadcast, By::Ring) => &[TreeScatter, RingGather],
            (Self::Broadcast, By::RecursiveDoubling) => {
                &[TreeScatter, FoldBlock, DoublingGather, UnfoldAll]
            }
            (Self::Reduce, By::Tree) => &[TreeReduce],
            (Self::Reduce, By::Ring) => &[RingSum, TreeGather],
            (Self::Reduce, By::Rabenseifner) => &[FoldSum, Halving, HalvedGather],
            (Self::AllReduce, By::Ring) => &[RingSum, RingGather],
            (Self::AllReduce, By::Rabenseifner) => &[FoldSum, Halving, DoublingGather, UnfoldAll],
            (Self::ReduceScatter, By::Ring) => &[RingSum],
            (Self::ReduceScatter, By::Rabenseifner) => &[FoldSum, Halving, UnfoldBlock],
            (Self::ReduceScatter, By::Pairwise) => &[PairwiseSum],
            (Self::Scan, By::RecursiveDoubling) => &[Prefixes],
            (Self::AllGather, By::RecursiveDoubling) => &[FoldBlock, DoublingGather, UnfoldAll],
            (Self::AllToAll, By::Bruck) => &[BruckExchange],
            (Self::AllToAll, By::Pairwise) => &[PairwiseExchange],
            (Self::AllToAll, By::Linear) => &[BatchedExchange],
            (Self::Gather, By::Tree) => &[TreeGather],
            (Self::Gather, By::Linear) => &[LinearGather],
            (Self::Scatter, By::Tree) => &[TreeScatter],
            (Self::Scatter, By::Linear) => &[LinearScatter],
            _ => return None,
        })
    }

    /// The algorithms that it has.
    pub fn algorithms(self) -> impl Iterator<Item = Algorithm> {
        use Algorithm::*;
        let all = [Ring, Tree, RecursiveDoubling, Rabenseifner, Bruck, Pairwise, Linear, InNetwork];
        all.into_iter().filter(move |&algorithm| self.phases(algorithm).is_some())
    }

    pub(crate) fn check(self, algorithm: Algorithm) -> Result<Algorithm, ConfigError> {
        if self.phases(algorithm).is_some() {
            return Ok(algorithm);
        }
        let known: Vec<_> = self.algorithms().map(|it| it.to_string()).collect();
        let problem = format!("{self} has no algorithm `{algorithm}`");
        Err(ConfigError::new("", problem, format!("use one of: {}", known.join(", "))))
    }
}

impl Collective {
    /// The `wanted` algorithm, or else its own, or else MPICH's. One that forwards other ranks'
    /// blocks is passed over where a rank does not know their sizes.
    pub(crate) fn choose(&self, wanted: Option<Algorithm>) -> Algorithm {
        let is_blind = matches!(
            (self.operation, &self.sizes),
            (Operation::Gather | Operation::Scatter, Sizes::Blocks(_)) | (_, Sizes::Exchanged(..))
        );
        let fits =
            |it: &Algorithm| !is_blind || matches!(it, Algorithm::Linear | Algorithm::Pairwise);
        let usual = || if is_blind { Algorithm::Linear } else { self.by_size() };
        wanted.into_iter().chain(self.algorithm).find(fits).unwrap_or_else(usual)
    }

    fn by_size(&self) -> Algorithm {
        use Algorithm::*;
        let (ranks, bytes) = (self.group.size(), self.buffer_bytes());
        let is_power = ranks.is_power_of_two();
        let is_divisible = bytes / ELEMENT_BYTES >= 1 << ranks.ilog2();
        match self.operation {
            Operation::Barrier => Bruck,
            Operation::Broadcast if bytes <= 12 * KIB || ranks < 8 => Tree,
            Operation::Broadcast if bytes <= 512 * KIB && is_power => RecursiveDoubling,
            Operation::Reduce if bytes <= 2 * KIB || !is_divisible => Tree,
            Operation::AllReduce if bytes <= 8 || !is_divisible => RecursiveDoubling,
            Operation::Reduce | Operation::AllReduce => Rabenseifner,
            Operation::ReduceScatter if bytes < 512 * KIB => Rabenseifner,
            Operation::Scan => RecursiveDoubling,
            Operation::AllGather if bytes < 512 * KIB && is_power => RecursiveDoubling,
            Operation::AllGather if bytes < 80 * KIB => Bruck,
            Operation::Broadcast | Operation::AllGather => Ring,
            Operation::AllToAll if bytes <= 256 * u64::from(ranks) && ranks >= 8 => Bruck,
            Operation::AllToAll if bytes <= 32 * KIB * u64::from(ranks) => Linear,
            Operation::ReduceScatter | Operation::AllToAll => Pairwise,
            Operation::Gather | Operation::Scatter => Tree,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Algorithm::*;
    use super::Operation::*;
    use super::*;
    use crate::program::Group;

    #[test]
    fn the_choice_changes_at_mpichs_thresholds() {
        for (operation, ranks, last, below, above) in [
            (AllToAll, 8, 256, Bruck, Linear),
            (AllToAll, 8, 32_768, Linear, Pairwise),
            (AllToAll, 7, 256, Linear, Linear),
            (AllReduce, 2, 15, RecursiveDoubling, Rabenseifner),
            (AllReduce, 100, 511, RecursiveDoubling, Rabenseifner),
            (Broadcast, 8, 12_288, Tree, RecursiveDoubling),
            (Broadcast, 8, 524_288, RecursiveDoubling, Ring),
            (Broadcast, 9, 12_288, Tree, Ring),
            (Broadcast, 7, 1 << 20, Tree, Tree),
        ] {
            let chosen = |bytes| Collective::new(operation, Group::all(ranks), bytes).choose(None);
            assert_eq!((chosen(last), chosen(last + 1)), (below, above), "{operation} of {last}");
        }
    }
}
