//! A writer's account of the room in the buffer that it fills.

use flitwise_engine::Ticks;

use super::per_vc::PerVc;
use super::returning::Returning;
use super::{BufferShape, Credit};
use crate::ids::{Vc, VcSet};

/// Free room by VC. Credits wait in a queue, waking nobody, until the writer needs them.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Credits {
    returning: Returning,
    entry_vcs: VcSet,
    reserved: u32,
    shared_free: u32,
    /// How much more of the shared part the entry VCs may take.
    entry_free: u32,
    one_packet_per_vc: bool,
    /// Whether any room is shared; a buffer that has none is spared the arithmetic.
    is_shared: bool,
    writer_waits: bool,
    used: PerVc,
}

impl Credits {
    /// The account of an empty buffer.
    pub fn new(shape: &BufferShape) -> Self {
        Self {
            used: PerVc::new(shape.vcs),
            returning: Returning::new(),
            entry_vcs: shape.entry_vcs,
            reserved: shape.reserved,
            shared_free: shape.shared,
            entry_free: shape.shared - shape.headroom,
            one_packet_per_vc: shape.one_packet_per_vc,
            is_shared: shape.shared > 0,
            writer_waits: false,
        }
    }

    /// Flits that a VC may take, as of the last [`settle`](Self::settle).
    #[inline(always)]
    pub fn room(&self, vc: Vc) -> u32 {
        let own = self.reserved.saturating_sub(self.used[vc]);
        if !self.is_shared {
            return own;
        }
        own + self.shared_free.min(std::hint::select_unpredictable(
            self.entry_vcs.contains(vc),
            self.entry_free,
            u32::MAX,
        ))
    }

    /// At least `wanted`, or else all, of the flits that a VC may take at `now`. While there is
    /// room enough, credits stay in their queue.
    #[inline(always)]
    pub fn room_for(&mut self, vc: Vc, wanted: u32, now: Ticks) -> u32 {
        let room = self.room(vc);
        if room >= wanted {
            return room;
        }
        self.settle(now);
        self.room(vc)
    }

    /// Those of `vcs` on which a new packet may start at `now`, if nobody else is sending on them.
    #[inline(always)]
    pub fn open_vcs(&mut self, vcs: VcSet, now: Ticks) -> VcSet {
        if !self.one_packet_per_vc {
            return vcs;
        }
        self.settle(now);
        vcs.filter(|vc| self.used[vc] == 0)
    }

    /// Whether a packet of `flits` is sure to get in behind those `ahead`, which are yet to be
    /// written; as of the last [`settle`](Self::settle). Shared room is never sure.
    #[inline(always)]
    pub fn is_sure_to_take(&self, vc: Vc, ahead: u32, flits: u16) -> bool {
        self.reserved.saturating_sub(self.used[vc]) >= ahead + u32::from(flits)
            && (!self.one_packet_per_vc || ahead + self.used[vc] == 0)
    }

    /// Whether a packet fits and leaves the other classes their `reserves` of the shared room, as of
    /// the last [`settle`](Self::settle). Each class has so many consecutive VCs.
    #[inline(always)]
    pub(crate) fn fits_beside(&self, vc: Vc, flits: u16, reserves: &[u32], vcs_each: u32) -> bool {
        let needed = u32::from(flits).saturating_sub(self.reserved.saturating_sub(self.used[vc]));
        let unused = |(class, &reserve): (u32, &u32)| {
            let vcs = VcSet::range(class * vcs_each, (class + 1) * vcs_each);
            let taken = vcs.iter().map(|vc| self.used[vc].saturating_sub(self.reserved));
            if vcs.contains(vc) { 0 } else { reserve.saturating_sub(taken.sum()) }
        };
        needed == 0 || needed + (0..).zip(reserves).map(unused).sum::<u32>() <= self.shared_free
    }

    /// Flits that have been written and whose credits have not been settled.
    pub fn outstanding(&self) -> u32 {
        self.used.sum()
    }

    /// The same for one VC.
    pub fn outstanding_on(&self, vc: Vc) -> u32 {
        self.used[vc]
    }

    /// Takes room for `flits`.
    #[inline(always)]
    pub fn spend(&mut self, vc: Vc, flits: u16) {
        let used = &mut self.used[vc];
        let from_shared = u32::from(flits).saturating_sub(self.reserved.saturating_sub(*used));
        assert!(from_shared <= self.shared_free, "credits went negative");
        if self.is_shared {
            self.shared_free -= from_shared;
            self.entry_free -= from_shared * u32::from(self.entry_vcs.contains(vc));
        }
        *used += u32::from(flits);
    }

    /// Queues a credit for its time. Returns whether the writer asked to be woken by it.
    ///
    /// It takes the place of one that is due by `now`, so the queue stays as short as the link.
    #[inline(always)]
    pub fn expect(&mut self, credit: Credit, now: Ticks) -> bool {
        self.settle_one(now);
        self.returning.push(credit);
        std::mem::take(&mut self.writer_waits)
    }

    /// Hints that credits will come or be counted soon.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.returning.prefetch();
    }

    /// Counts the credits that are due by `now`.
    #[inline]
    pub fn settle(&mut self, now: Ticks) {
        while self.returning.next_time() <= now {
            self.settle_one(now);
        }
    }

    #[inline(always)]
    fn settle_one(&mut self, now: Ticks) {
        let (vc, flits) = self.returning.pop_due(now);
        self.free(vc, flits);
    }

    /// Counts a credit that is due. Returns whether the writer asked to be woken by it.
    #[inline(always)]
    pub(crate) fn refund(&mut self, vc: Vc, flits: u16) -> bool {
        self.free(vc, flits.into());
        std::mem::take(&mut self.writer_waits)
    }

    #[inline(always)]
    fn free(&mut self, vc: Vc, flits: u32) {
        let used = &mut self.used[vc];
        if self.is_shared {
            let to_shared = used.saturating_sub(self.reserved).min(flits);
            self.shared_free += to_shared;
            self.entry_free += to_shared * u32::from(self.entry_vcs.contains(vc));
        }
        *used = used.checked_sub(flits).expect("a credit came back that was never spent");
    }

    /// When a blocked writer should try again. If no credit is on its way the answer is never,
    /// and [`expect`](Self::expect) reports the next one.
    #[inline(always)]
    pub fn await_credit(&mut self) -> Ticks {
        self.writer_waits = self.returning.is_empty();
        self.returning.next_time()
    }

    /// Whether every credit is back or on its way.
    pub fn is_balanced(&self) -> bool {
        self.outstanding() == self.returning.flits()
    }
}

#[cfg(test)]
mod tests;
