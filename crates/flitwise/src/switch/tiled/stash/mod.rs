//! Stashing: the idle parts of all port buffers, pooled and reached over the S and R VCs.
//!
//! There is one mechanism, which stores, retrieves and deletes. What it is used for is up to
//! policies: each is a [`StashUse`], acts through an [`Access`], and is registered as a
//! [`StashUseModel`] like any other model.

mod access;
mod consult;
mod policy;
mod pool;
mod retrieval;
mod settings;
mod side_band;
mod storage;
mod uses;

use std::collections::VecDeque;

pub use access::Access;
use flitwise_engine::Ticks;
pub use policy::{Blocked, Handling, Host, Inlet, Needs, Relief, StashUse, StashUseModel};
pub use pool::Location;
use pool::Pool;
pub(super) use settings::{StashDesign, StashSettings};
use side_band::SideBand;
pub(super) use storage::Deposit;

use super::Tiled;
use crate::ids::LinkKind;
use crate::network::Network;
use crate::settings::Chosen;
use crate::switch::layout::Layout;

pub(super) struct Stash {
    pool: Pool,
    side_band: SideBand,
    uses: Vec<Box<dyn StashUse>>,
    pub(super) needs: Needs,
    /// When the side-band or a use's timer is next due.
    booked: Ticks,
    /// For each input that is in the middle of storing a packet, its place.
    storing: Box<[Option<Location>]>,
    /// Inputs that found the pool full. They get its places in this order, one in each cycle.
    stalled: VecDeque<usize>,
    next_turn: Ticks,
    /// The input lanes whose first packet a use does not admit.
    pub(super) barred: Vec<usize>,
    /// For each port, where the packets in its R VC come from; none for one that a use has made.
    retrieving: Box<[VecDeque<Option<Location>>]>,
}

impl Stash {
    pub(super) fn new(
        design: &StashDesign,
        layout: &Layout,
        kinds: &[Option<LinkKind>],
        network: &Network,
    ) -> Self {
        let size =
            |kind: &Option<LinkKind>| kind.map_or(0, |kind| design.usable_flits[kind.index()]);
        let sizes: Box<[u32]> = kinds.iter().map(size).collect();
        let host = Host {
            network,
            pool_flits: sizes.iter().map(|&flits| u64::from(flits)).sum(),
            end_ports: kinds.iter().filter(|&&kind| kind == Some(LinkKind::ENDPOINT)).count()
                as u32,
        };
        let build = |model: &Chosen<dyn StashUseModel>| {
            model.build(&host).expect("the design has checked the use's settings")
        };
        Self {
            pool: Pool::new(sizes, design.page, layout.columns()),
            side_band: SideBand::new(design.side_band_latency, design.side_band_interval),
            uses: design.uses.iter().map(build).collect(),
            needs: design.needs,
            booked: Ticks::NEVER,
            storing: vec![None; kinds.len()].into(),
            stalled: VecDeque::new(),
            next_turn: Ticks::ZERO,
            barred: Vec::new(),
            retrieving: vec![VecDeque::new(); kinds.len()].into(),
        }
    }

    pub(super) fn has_stalled_inputs(&self) -> bool {
        !self.stalled.is_empty()
    }

    pub(super) fn flits(&self) -> u32 {
        self.pool.used()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.pool.is_empty() && self.stalled.is_empty()
    }
}

const NO_STASH: &str = "only a switch with a stash stores packets";

impl Tiled {
    #[inline(always)]
    pub(super) fn stash(&mut self) -> &mut Stash {
        self.stash.as_mut().expect(NO_STASH)
    }

    #[inline]
    pub(super) fn side_band_stage(&self) -> usize {
        2 * self.shape.radix
    }
}
