use std::collections::VecDeque;

use flitwise_engine::Seed;

use super::*;

fn credits() -> Credits {
    let entry_vcs = VcSet::range(0, 1);
    Credits::new(&BufferShape {
        vcs: 2,
        reserved: 2,
        shared: 10,
        headroom: 4,
        entry_vcs,
        ..Default::default()
    })
}

#[test]
fn entry_vcs_leave_headroom_and_reservations_hold() {
    let mut credits = credits();
    assert_eq!([Vc(0), Vc(1)].map(|vc| credits.room(vc)), [8, 12]);
    credits.spend(Vc(0), 8);
    assert_eq!([Vc(0), Vc(1)].map(|vc| credits.room(vc)), [0, 6]);

    let mut credits = self::credits();
    credits.spend(Vc(1), 12);
    assert_eq!([Vc(0), Vc(1)].map(|vc| credits.room(vc)), [2, 0]);
}

#[test]
fn a_class_leaves_the_others_their_reserves() {
    let (mut credits, reserves) = (credits(), [0, 7]);
    assert!(
        credits.fits_beside(Vc(0), 5, &reserves, 1) && !credits.fits_beside(Vc(0), 6, &reserves, 1)
    );
    credits.spend(Vc(0), 5);
    assert!(
        credits.fits_beside(Vc(1), 9, &reserves, 1)
            && !credits.fits_beside(Vc(1), 10, &reserves, 1)
    );
}

#[test]
fn credits_count_from_their_time() {
    let mut credits = credits();
    credits.spend(Vc(1), 12);
    assert_eq!(credits.await_credit(), Ticks::NEVER);
    assert!(
        credits
            .expect(Credit { time: Ticks(9), flits: 11, vc: Vc(1), ..Credit::default() }, Ticks(0))
    );
    credits.settle(Ticks(8));
    assert_eq!((credits.room(Vc(1)), credits.await_credit()), (0, Ticks(9)));
    credits.settle(Ticks(9));
    assert_eq!(credits.room(Vc(1)), 11);
    assert!(!credits.is_balanced());
}

#[test]
#[should_panic(expected = "credits went negative")]
fn overspending_is_caught() {
    credits().spend(Vc(1), 13);
}

/// The same account, worked out afresh from what each VC holds.
struct Account {
    shape: BufferShape,
    held: Vec<u32>,
}

impl Account {
    /// The shared flits that some VCs hold.
    fn borrowed(&self, vcs: VcSet) -> u32 {
        let held = (0..).map(Vc).zip(&self.held).filter(|&(vc, _)| vcs.contains(vc));
        held.map(|(_, held)| held.saturating_sub(self.shape.reserved)).sum()
    }

    fn with(&self, vc: Vc, flits: u32) -> Self {
        let mut held = self.held.clone();
        held[vc.index()] += flits;
        Self { held, ..*self }
    }

    fn is_within_limits(&self) -> bool {
        let BufferShape { shared, headroom, entry_vcs, .. } = self.shape;
        self.borrowed(VcSet::ALL) <= shared && self.borrowed(entry_vcs) <= shared - headroom
    }

    /// Checks all that settled `credits` say about a packet of `flits` for a VC.
    fn check(&self, credits: &Credits, vc: Vc, [ahead, flits]: [u32; 2], reserves: &[u32]) {
        let (shape, room, held) = (self.shape, credits.room(vc), self.held[vc.index()]);
        assert!(
            self.with(vc, room).is_within_limits() && !self.with(vc, room + 1).is_within_limits()
        );
        assert_eq!(
            (credits.outstanding_on(vc), credits.outstanding()),
            (held, self.held.iter().sum())
        );

        let is_own = |flits| held + flits <= shape.reserved;
        let is_sure = is_own(ahead + flits) && !(shape.one_packet_per_vc && held + ahead > 0);
        assert_eq!(credits.is_sure_to_take(vc, ahead, flits as u16), is_sure);

        let (after, each) = (self.with(vc, flits), shape.vcs / reserves.len() as u32);
        let claims = (0..).zip(reserves).map(|(class, &reserve)| {
            let vcs = VcSet::range(class * each, class * each + each);
            after.borrowed(vcs).max(if vcs.contains(vc) { 0 } else { reserve })
        });
        let fits = is_own(flits) || claims.sum::<u32>() <= shape.shared;
        assert_eq!(credits.fits_beside(vc, flits as u16, reserves, each), fits);
    }
}

#[test]
fn the_account_follows_from_what_each_vc_holds() {
    for case in 0..60 {
        let mut seed = Seed(case);
        let mut draw = |bound: u32| {
            seed = seed.child(0);
            seed.below(bound)
        };
        let (reserves, shared) = ([draw(5), draw(5), draw(5)], draw(3) * 7);
        let shape = BufferShape {
            vcs: 3 * (1 + draw(3)),
            reserved: draw(6),
            shared,
            headroom: draw(shared + 1),
            entry_vcs: VcSet(draw(1 << 9).into()),
            one_packet_per_vc: draw(2) == 0,
        };
        let mut credits = Credits::new(&shape);
        let mut account = Account { shape, held: vec![0; shape.vcs as usize] };
        let (mut unreturned, mut returning) = (VecDeque::new(), VecDeque::<Credit>::new());
        let mut is_waiting = false;
        for now in (0..40).map(Ticks) {
            if draw(2) == 0
                && let Some((vc, flits)) = unreturned.pop_front()
            {
                let wakes = if draw(4) == 0 {
                    account.held[usize::from(vc)] -= u32::from(flits);
                    credits.refund(Vc(vc), flits)
                } else {
                    let after = returning.back().map_or(now, |last| last.time);
                    let time = after + Ticks(draw(4).into());
                    returning.push_back(Credit { time, flits, vc: Vc(vc), ..Credit::default() });
                    credits.expect(*returning.back().unwrap(), now)
                };
                assert_eq!(wakes, std::mem::take(&mut is_waiting));
            }
            while returning.front().is_some_and(|first| first.time <= now) {
                let Credit { vc, flits, .. } = returning.pop_front().unwrap();
                account.held[vc.index()] -= u32::from(flits);
            }

            let (vc, flits, all) =
                (Vc(draw(shape.vcs) as u8), 1 + draw(5), VcSet::range(0, shape.vcs));
            let is_open = |vc: Vc| !shape.one_packet_per_vc || account.held[vc.index()] == 0;
            assert_eq!(credits.clone().open_vcs(all, now), all.filter(is_open));
            let room = credits.room_for(vc, flits, now).min(flits);
            credits.settle(now);
            assert_eq!(room, credits.room(vc).min(flits));
            account.check(&credits, vc, [draw(3), flits], &reserves);
            assert_eq!(credits.is_balanced(), unreturned.is_empty());

            if room > 0 {
                credits.spend(vc, room as u16);
                account = account.with(vc, room);
                unreturned.push_back((vc.0, room as u16));
            }
            if draw(3) == 0 {
                is_waiting = returning.is_empty();
                let next = returning.front().map_or(Ticks::NEVER, |first| first.time);
                assert_eq!(credits.await_credit(), next);
            }
        }
    }
}

#[test]
fn a_credit_that_is_due_stays_queued_until_it_is_needed_or_displaced() {
    let mut credits = credits();
    credits.spend(Vc(1), 9);
    for now in (1..=3).map(Ticks) {
        credits.expect(Credit { time: now, flits: 2, vc: Vc(1), ..Credit::default() }, now);
    }
    assert_eq!([7, 8].map(|wanted| credits.room_for(Vc(1), wanted, Ticks(9))), [7, 9]);
}

#[test]
fn the_largest_buffer_fills_and_empties_with_the_longest_trains() {
    let (vcs, reserved, shared) = (64, 1 << 24, 1 << 24);
    let mut credits = Credits::new(&BufferShape { vcs, reserved, shared, ..Default::default() });
    let (vc, time) = (Vc(63), Ticks::NEVER - Ticks(1));
    let trains = || [u16::MAX; 512].into_iter().chain([512]);
    trains().for_each(|flits| credits.spend(vc, flits));
    assert_eq!([credits.room(vc), credits.room(Vc(0))], [0, reserved]);
    for flits in trains() {
        credits.expect(Credit { time, flits, vc, ..Credit::default() }, Ticks::ZERO);
    }
    assert!(credits.is_balanced());
    assert_eq!(credits.room_for(vc, u32::MAX, time), reserved + shared);
}

#[test]
#[should_panic(expected = "never spent")]
fn a_credit_too_many_is_caught() {
    credits().refund(Vc(0), 1);
}
