//! Matching crossbar inputs to crossbar outputs, and sending the winners on.

use std::hint::select_unpredictable;

use flitwise_engine::Ticks;

use super::{NOBODY, Progress, Routers, least_room};
use crate::arbiter::{Merit, Side, round_robin_rank};
use crate::link::CreditReturn;
use crate::network::Pace;
use crate::site::rack::{Burst, Lane, Refund, Switches, Turn};

#[derive(Clone, Copy, Default)]
pub(super) struct CrossbarInput {
    free_at: Ticks,
    output_pointer: u16,
    /// Decides between VCs of this input that want the same output, by the low byte of their lanes.
    /// Those of one port never straddle a multiple of 256.
    vc_pointer: u8,
}

/// An input VC's claims on two arbiters, in the order in which those decide.
#[derive(Clone, Copy)]
pub(super) struct CrossbarRequest<M> {
    merits: [M; 2],
    arbiters: [u16; 2],
    lane: Lane,
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Returns whether any input VC was due.
    #[inline(always)]
    pub(super) fn allocate_crossbar(&mut self, turn: &mut Turn) -> bool {
        let (now, pace) = (turn.now, Self::pace(turn.network));
        if !self.run_due(
            Progress::Active,
            now,
            #[inline(always)]
            |it, lane| it.request_crossbar(lane, now, pace),
        ) {
            return false;
        }
        let claims = &mut self.crossbar_claims;
        for &CrossbarRequest { merits, arbiters, .. } in self.crossbar_requests.iter() {
            let is_picked = claims[usize::from(arbiters[0])].redeem(merits[0]);
            claims[usize::from(arbiters[1])].enter_if(is_picked, merits[1]);
        }
        let mut winners = std::mem::take(&mut self.winners);
        let losers = self.agenda.of(Progress::Active).at(now + self.stages[2]);
        for &CrossbarRequest { merits, arbiters, lane } in self.crossbar_requests.iter() {
            let has_won = claims[usize::from(arbiters[1])].redeem(merits[1]);
            winners.push_if(has_won, lane);
            losers.push_if(!has_won, lane);
        }
        self.crossbar_requests.clear();
        for &lane in winners.iter() {
            self.traverse(lane, turn, pace);
        }
        winners.clear();
        self.winners = winners;
        true
    }

    #[inline(always)]
    fn request_crossbar(&mut self, lane: Lane, now: Ticks, pace: Pace) {
        let input = &self.inputs[usize::from(lane)];
        let vc = &mut self.vcs[usize::from(input.output)];
        if vc.room < least_room(vc, pace) {
            vc.sleeper = lane;
            return;
        }
        let (from, to) =
            (usize::from(input.crossbar_input), usize::from(input.output) >> self.vc_bits);
        let (entrance, exit) = (&self.crossbar_inputs[from], &self.outputs[to]);
        // A single flit leaves the crossbar free for the next cycle.
        let free_at = entrance.free_at.max(exit.free_at);
        let is_free = FLITS || free_at <= now;
        if !FLITS {
            self.agenda
                .of(Progress::Active)
                .at(free_at.max(now + Ticks(1)))
                .push_if(!is_free, lane);
        }
        let (key, among_vcs) =
            (self.key(lane, 1), u32::from((lane as u8).wrapping_sub(entrance.vc_pointer)));
        let turns = [
            round_robin_rank(to, entrance.output_pointer),
            round_robin_rank(from, exit.input_pointer),
        ];
        let mut merits = turns.map(|turn| M::new(key, turn << 8 | among_vcs));
        let mut arbiters = [from, self.crossbar_inputs.len() + to].map(|arbiter| arbiter as u16);
        if self.form.first[1] == Side::Output {
            (merits, arbiters) = ([merits[1], merits[0]], [arbiters[1], arbiters[0]]);
        }
        self.crossbar_claims[usize::from(arbiters[0])].enter_if(is_free, merits[0]);
        self.crossbar_requests.push_if(is_free, CrossbarRequest { merits, arbiters, lane });
    }

    /// Moves a train from an input VC to its link.
    #[inline(always)]
    fn traverse(&mut self, lane: Lane, turn: &mut Turn, pace: Pace) {
        let (now, [_, _, allocation, crossbar]) = (turn.now, self.stages);
        let input = &mut self.inputs[usize::from(lane)];
        let (from, output) = (input.crossbar_input, input.output);
        let vc = &mut self.vcs[usize::from(output)];
        let flits = if FLITS { 1 } else { input.flits.min(vc.room).min(vc.unsent) };
        let (is_head, is_tail) = (vc.unsent == vc.flits, vc.unsent == flits);
        input.flits -= flits;
        vc.room -= flits;
        vc.unsent -= flits;

        let lag = if pace.credit_return == CreditReturn::LastFlit { flits - 1 } else { 0 };
        turn.backplane.refund(Refund { lane, flits, delay: allocation.0 as u16 + lag }, now);
        let delay = (allocation + crossbar).0 as u16;
        turn.backplane
            .send(Burst { packet: vc.packet, lane: output, flits, delay, is_head, is_tail }, now);

        let ((to, vc), crossed) = (turn.backplane.split(output), now + Ticks(flits.into()));
        let entrance = CrossbarInput {
            free_at: crossed,
            output_pointer: to as u16 + 1,
            vc_pointer: (lane + 1) as u8,
        };
        self.crossbar_inputs[usize::from(from)] = entrance;
        let exit = &mut self.outputs[to];
        (exit.free_at, exit.input_pointer, exit.leaving) =
            (crossed, from + 1, u16::from(is_tail) << vc.0);
        exit.held &= !exit.leaving;
        let is_awaited = is_tail & (exit.sleepers != NOBODY);

        let progress = select_unpredictable(is_tail, Progress::New, Progress::Active);
        let (free_at, has_more) = (crossed.max(now + allocation), input.flits > 0);
        (input.progress, input.free_at) = (progress, free_at);
        self.resume_if(has_more, lane, progress, free_at);
        if is_awaited {
            self.wake_sleepers(to, if self.one_packet_per_vc { now + Ticks(1) } else { crossed });
        }
        if let Some(load) = self.loads.get_mut(to) {
            load.send(flits, now, now + allocation + crossbar);
        }
    }
}
