//! Matching crossbar inputs to crossbar outputs, and sending the winners on.

use std::hint::select_unpredictable;

use flitwise_engine::Ticks;

use super::{InputVc, NOBODY, Progress, Routers};
use crate::arbiter::{Merit, Side, round_robin_rank};
use crate::link::{CreditReturn, Switching};
use crate::network::Pace;
use crate::site::rack::{Backplane, Burst, Lane, Refund, Switches, Turn};

const INPUT: usize = Side::Input as usize;
const OUTPUT: usize = Side::Output as usize;

/// An input VC's claims on two gates, both by side.
#[derive(Clone, Copy, Default)]
pub(super) struct CrossbarRequest<M> {
    merits: [M; 2],
    gates: [u16; 2],
    lane: Lane,
}

impl<const FLITS: bool, M: Merit> Routers<FLITS, M> {
    /// Leaves the winners in their list, and has the losers try again.
    #[inline(always)]
    pub(super) fn allocate_crossbar(&mut self, due: &[Lane], now: Ticks, pace: Pace) {
        let whole_packets = pace.switching == Switching::Packet;
        match self.form.first[1] {
            Side::Input => self.arbitrate::<INPUT, OUTPUT>(due, now, whole_packets),
            Side::Output => self.arbitrate::<OUTPUT, INPUT>(due, now, whole_packets),
        }
    }

    #[inline(never)]
    fn arbitrate<const FIRST: usize, const SECOND: usize>(
        &mut self,
        due: &[Lane],
        now: Ticks,
        whole_packets: bool,
    ) {
        let mut requests = std::mem::take(&mut self.crossbar_requests);
        for &lane in due {
            let InputVc { output, entrance, unsent, .. } = self.inputs[lane];
            if self.outputs[output].room < if !FLITS && whole_packets { unsent } else { 1 } {
                self.outputs[output].sleeper = lane;
                continue;
            }
            let (request, free_at) = self.request(lane, [entrance.into(), self.exit_of(output)]);
            // A single flit leaves the crossbar free for the next cycle.
            let is_free = FLITS || free_at <= now;
            if !FLITS {
                self.agenda
                    .at(Progress::Sending, free_at.max(now + Ticks(1)))
                    .push_if(!is_free, lane);
            }
            self.gates[request.gates[FIRST]].claims[FIRST].enter_if(is_free, request.merits[FIRST]);
            requests.push_if(is_free, request);
        }
        for CrossbarRequest { merits, gates, .. } in requests.iter() {
            let is_picked = self.gates[gates[FIRST]].claims[FIRST].redeem(merits[FIRST]);
            self.gates[gates[SECOND]].claims[SECOND].enter_if(is_picked, merits[SECOND]);
        }
        let losers = self.agenda.at(Progress::Sending, now + self.switch_allocation);
        let (mut lost, mut won) = (std::mem::take(losers), std::mem::take(&mut self.winners));
        for &CrossbarRequest { merits, gates, lane } in requests.iter() {
            let has_won = self.gates[gates[SECOND]].claims[SECOND].redeem(merits[SECOND]);
            won.push_if(has_won, lane);
            lost.push_if(!has_won, lane);
        }
        requests.clear();
        (*losers, self.winners, self.crossbar_requests) = (lost, won, requests);
    }

    /// With the time from which both its gates are free.
    #[inline(always)]
    fn request(&self, lane: Lane, [from, to]: [usize; 2]) -> (CrossbarRequest<M>, Ticks) {
        let (entrance, exit, key) = (&self.gates[from], &self.gates[to], self.key(lane, 1));
        let among_vcs = u32::from((lane as u8).wrapping_sub(entrance.vc_pointer));
        let merit = |gate, pointer| M::new(key, round_robin_rank(gate, pointer) << 8 | among_vcs);
        let merits = [merit(to, entrance.pointers[INPUT]), merit(from, exit.pointers[OUTPUT])];
        let request = CrossbarRequest { merits, gates: [from as u16, to as u16], lane };
        (request, entrance.free_at[INPUT].max(exit.free_at[OUTPUT]))
    }

    #[inline(never)]
    pub(super) fn traverse_crossbar(&mut self, turn: &mut Turn) {
        let (mut winners, pace) = (std::mem::take(&mut self.winners), Self::pace(turn.network));
        let (now, backplane) = (turn.now, &mut *turn.backplane);
        let mut flits = 0;
        for &lane in winners.iter() {
            flits += u64::from(self.traverse(lane, now, pace, backplane));
        }
        turn.flit_hops += flits;
        winners.clear();
        self.winners = winners;
    }

    /// Moves a train from an input VC to its link, and returns its length.
    #[inline(always)]
    fn traverse(&mut self, lane: Lane, now: Ticks, pace: Pace, backplane: &mut Backplane) -> u16 {
        let input = &mut self.inputs[lane];
        let (from, output) = (input.entrance, input.output);
        let vc = &mut self.outputs[output];
        let flits = if FLITS { 1 } else { input.flits.min(vc.room).min(input.unsent) };
        let (packet, crossed) = (vc.packet, now + Ticks(flits.into()));
        vc.room -= flits;
        input.flits -= flits;
        input.unsent -= flits;
        let ends @ [_, is_tail] = [input.progress == Progress::Granted, input.unsent == 0];
        input.progress = select_unpredictable(is_tail, Progress::New, Progress::Sending);
        input.free_at = now
            + if FLITS {
                self.switch_allocation
            } else {
                self.switch_allocation.max(Ticks(flits.into()))
            };
        self.agenda.at(input.progress, input.free_at).push_if(input.flits > 0, lane);

        let (to, entrance) = (self.exit_of(output), &mut self.gates[from]);
        (entrance.pointers[INPUT], entrance.vc_pointer) = (to as u16 + 1, (lane + 1) as u8);
        if !FLITS {
            entrance.free_at[INPUT] = crossed;
        }
        let freed =
            if pace.credit_return == CreditReturn::LastFlit { crossed - Ticks(1) } else { now };
        backplane.refund(&entrance.wire, Refund { lane, flits }, freed);

        let gate = &mut self.gates[to];
        (gate.free_at[OUTPUT], gate.pointers[OUTPUT]) = (crossed, from + 1);
        gate.exit.leaving = u16::from(is_tail) << (output & ((1 << self.vc_bits) - 1));
        gate.exit.held &= !gate.exit.leaving;
        let is_awaited = is_tail & (gate.exit.sleepers != NOBODY);
        backplane.send(&mut gate.wire, Burst { packet, lane: output, flits }, ends, now);
        if is_awaited {
            self.wake_sleepers(to, if self.one_packet_per_vc { now + Ticks(1) } else { crossed });
        }
        if !self.loads.is_empty() {
            self.loads[usize::from(output) >> self.vc_bits].send(flits, now);
        }
        flits
    }
}
