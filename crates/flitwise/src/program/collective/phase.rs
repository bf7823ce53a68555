//! The parts that algorithms are made of: who passes which blocks to whom, round by round.
//!
//! Ranks count from the root, and rank `r` owns block `r`. The algorithms that need a power of two
//! first *fold* the surplus ranks into their neighbours; those that remain are the *core*.

/// Peers of a rank that are under way at once in a linear all-to-all.
const BATCH: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    TreeBroadcast,
    TreeScatter,
    TreeReduce,
    TreeGather,
    LinearScatter,
    LinearGather,
    RingSum,
    RingGather,
    FoldSum,
    FoldBlock,
    UnfoldAll,
    UnfoldBlock,
    DoublingSum,
    DoublingGather,
    Halving,
    HalvedGather,
    BruckGather,
    BruckExchange,
    PairwiseSum,
    PairwiseExchange,
    BatchedExchange,
    Prefixes,
}

/// Some of a rank's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Blocks {
    /// Consecutive ones, which may wrap around.
    Run { first: u32, count: u32 },
    /// Those whose distance from the rank's own has this bit.
    WithBit(u32),
    /// A place for this rank's block, apart from those that are sent.
    From(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Action {
    Send,
    /// Receives blocks in place of its own.
    Take,
    /// Receives blocks, and adds them to its own.
    Add,
}

/// Where a rank stands.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) rank: u32,
    pub(super) ranks: u32,
    /// One for each rank, or else for each rank of the core.
    pub(super) blocks: u32,
}

type Out<'a> = &'a mut dyn FnMut(Action, u32, Blocks);

impl Seat {
    pub(super) fn core(self) -> u32 {
        1 << self.ranks.ilog2()
    }

    fn folded(self) -> u32 {
        self.ranks - self.core()
    }

    /// Its number in the core, unless it is folded into the rank before.
    fn in_core(self) -> Option<u32> {
        match self.rank < 2 * self.folded() {
            true => self.rank.is_multiple_of(2).then_some(self.rank / 2),
            false => Some(self.rank - self.folded()),
        }
    }

    fn rank_of(self, in_core: u32) -> u32 {
        in_core + in_core.min(self.folded())
    }

    /// The blocks of the aligned `count` ranks of the core among which one is.
    fn span(self, in_core: u32, count: u32) -> Blocks {
        let block = |it| if self.blocks == self.ranks { self.rank_of(it) } else { it };
        let first = in_core / count * count;
        Blocks::Run { first: block(first), count: block(first + count) - block(first) }
    }

    fn all(self) -> Blocks {
        Blocks::Run { first: 0, count: self.blocks }
    }

    fn ahead(self, distance: u32) -> u32 {
        (self.rank + distance) % self.ranks
    }

    fn behind(self, distance: u32) -> u32 {
        self.ahead(self.ranks - distance % self.ranks)
    }

    /// The blocks of a rank and of those below it in a tree.
    fn subtree(self, rank: u32, distance: u32) -> Blocks {
        Blocks::Run { first: rank, count: distance.min(self.ranks - rank) }
    }
}

fn one(block: u32) -> Blocks {
    Blocks::Run { first: block, count: 1 }
}

/// A rank's edge at one distance in a binomial tree: its two ends, the parent first.
fn tree_edge(rank: u32, ranks: u32, distance: u32) -> Option<(u32, u32)> {
    let parent = rank / (2 * distance) * (2 * distance);
    let child = parent + distance;
    (child < ranks && (rank == parent || rank == child)).then_some((parent, child))
}

/// Passes blocks one way between two ranks, of which `rank` is one.
fn pass(rank: u32, (from, to): (u32, u32), blocks: Blocks, arrival: Action, out: Out) {
    if rank == from { out(Action::Send, to, blocks) } else { out(arrival, from, blocks) }
}

impl Phase {
    pub(super) fn rounds(self, seat: Seat) -> u32 {
        use Phase::*;
        match self {
            LinearScatter | LinearGather | FoldSum | FoldBlock | UnfoldAll | UnfoldBlock => 1,
            RingSum | RingGather | PairwiseSum | PairwiseExchange => seat.ranks - 1,
            DoublingSum | DoublingGather | Halving | HalvedGather => seat.ranks.ilog2(),
            BatchedExchange => (seat.ranks - 1).div_ceil(BATCH),
            TreeBroadcast | TreeScatter | TreeReduce | TreeGather | BruckGather | BruckExchange
            | Prefixes => seat.ranks.next_power_of_two().ilog2(),
        }
    }

    /// Tells `out` what a rank does in a round, with whom and to which blocks.
    pub(super) fn round(self, seat: Seat, round: u32, out: Out) {
        use Action::*;
        use Phase::*;
        let Seat { rank, ranks, .. } = seat;
        let (rising, falling) = (|| 1 << round, || 1 << (self.rounds(seat) - 1 - round));
        match self {
            TreeBroadcast | TreeScatter => {
                if let Some(edge @ (_, child)) = tree_edge(rank, ranks, falling()) {
                    let part = seat.subtree(child, falling());
                    pass(
                        rank,
                        edge,
                        if self == TreeScatter { part } else { seat.all() },
                        Take,
                        out,
                    );
                }
            }
            TreeReduce | TreeGather => match tree_edge(rank, ranks, rising()) {
                Some((parent, child)) if self == TreeReduce => {
                    pass(rank, (child, parent), seat.all(), Add, out);
                }
                Some((parent, child)) => {
                    pass(rank, (child, parent), seat.subtree(child, rising()), Take, out);
                }
                None => {}
            },
            LinearScatter | LinearGather => {
                for peer in if rank == 0 { 1..ranks } else { rank..rank + 1 } {
                    let way = if self == LinearScatter { (0, peer) } else { (peer, 0) };
                    pass(rank, way, one(peer), Take, out);
                }
            }
            RingSum => {
                out(Add, seat.behind(1), one(seat.behind(round + 2)));
                out(Send, seat.ahead(1), one(seat.behind(round + 1)));
            }
            RingGather => {
                out(Take, seat.behind(1), one(seat.behind(round + 1)));
                out(Send, seat.ahead(1), one(seat.behind(round)));
            }
            FoldSum | FoldBlock | UnfoldAll | UnfoldBlock if rank >= 2 * seat.folded() => {}
            FoldSum => pass(rank, (rank | 1, rank & !1), seat.all(), Add, out),
            FoldBlock => pass(rank, (rank | 1, rank & !1), one(rank | 1), Take, out),
            UnfoldAll => pass(rank, (rank & !1, rank | 1), seat.all(), Take, out),
            UnfoldBlock => pass(rank, (rank & !1, rank | 1), one(rank | 1), Take, out),
            DoublingSum | DoublingGather | Halving | HalvedGather => {
                if let Some(own) = seat.in_core() {
                    self.in_core(
                        seat,
                        own,
                        if self == Halving { falling() } else { rising() },
                        out,
                    );
                }
            }
            BruckGather => {
                let count = rising().min(ranks - rising());
                out(Take, seat.ahead(rising()), Blocks::Run { first: seat.ahead(rising()), count });
                out(Send, seat.behind(rising()), Blocks::Run { first: rank, count });
            }
            BruckExchange => {
                out(Take, seat.behind(rising()), Blocks::WithBit(rising()));
                out(Send, seat.ahead(rising()), Blocks::WithBit(rising()));
            }
            PairwiseSum => {
                out(Add, seat.behind(round + 1), one(rank));
                out(Send, seat.ahead(round + 1), one(seat.ahead(round + 1)));
            }
            PairwiseExchange => {
                let (from, to) = match ranks.is_power_of_two() {
                    true => (rank ^ (round + 1), rank ^ (round + 1)),
                    false => (seat.behind(round + 1), seat.ahead(round + 1)),
                };
                out(Take, from, Blocks::From(from));
                out(Send, to, one(to));
            }
            BatchedExchange => {
                let distances = round * BATCH + 1..ranks.min((round + 1) * BATCH + 1);
                for from in distances.clone().map(|distance| seat.behind(distance)) {
                    out(Take, from, Blocks::From(from));
                }
                distances.map(|it| seat.ahead(it)).for_each(|to| out(Send, to, one(to)));
            }
            Prefixes => {
                if rank >= rising() {
                    out(Add, rank - rising(), seat.all());
                }
                if rank + rising() < ranks {
                    out(Send, rank + rising(), seat.all());
                }
            }
        }
    }

    fn in_core(self, seat: Seat, own: u32, distance: u32, out: Out) {
        let partner = seat.rank_of(own ^ distance);
        let (mine, theirs) = (seat.span(own, distance), seat.span(own ^ distance, distance));
        let (arrival, received, sent) = match self {
            Self::DoublingSum => (Action::Add, seat.all(), seat.all()),
            Self::Halving => (Action::Add, mine, theirs),
            _ => (Action::Take, theirs, mine),
        };
        let edge = tree_edge(own, seat.core(), distance);
        if self != Self::HalvedGather || edge.is_some_and(|(parent, _)| parent == own) {
            out(arrival, partner, received);
        }
        if self != Self::HalvedGather || edge.is_some_and(|(_, child)| child == own) {
            out(Action::Send, partner, sent);
        }
    }
}
