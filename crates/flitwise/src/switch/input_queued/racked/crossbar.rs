//! Matching crossbar inputs to crossbar outputs, and sending the winners on.

use std::hint::select_unpredictable;

use flitwise_engine::Ticks;

use super::state::{INPUT, OUTPUT};
use super::{InputVc, NOBODY, Progress, Routers};
use crate::arbiter::{Merit, Side, round_robin_rank};
use crate::link::{CreditReturn, Switching};
use crate::network::Pace;
use crate::site::rack::{Burst, Lane, Refund, Switches, Turn};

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
        if self.form.first[1] == Side::Input {
            self.request_crossbar::<INPUT>(due, now, whole_packets);
            self.match_gates::<INPUT, OUTPUT>(now);
        } else {
            self.request_crossbar::<OUTPUT>(due, now, whole_packets);
            self.match_gates::<OUTPUT, INPUT>(now);
        }
    }

    /// Those that have credits and find both gates free make their claim on the `FIRST` side.
    #[inline(never)]
    fn request_crossbar<const FIRST: usize>(
        &mut self,
        due: &[Lane],
        now: Ticks,
        whole_packets: bool,
    ) {
        let mut requests = self.crossbar_requests.writer(due.len());
        self.agenda.plan(
            due.len(),
            #[inline(always)]
            |agenda| {
                for &lane in due {
                    let InputVc { output, entrance: from, unsent, .. } = self.inputs[lane];
                    if self.outputs[output].room < if !FLITS && whole_packets { unsent } else { 1 }
                    {
                        self.outputs[output].sleeper = lane;
                        continue;
                    }
                    let gates = [from.into(), self.shape.exit_of(output)];
                    let ([entrance, exit], [_, key]) =
                        (gates.map(|gate| &self.gates[gate]), self.keys.of::<M>(lane));
                    let among_vcs = u32::from((lane as u8).wrapping_sub(entrance.vc_pointer));
                    let merit = |gate, pointer| {
                        M::new(key, round_robin_rank(gate, pointer) << 8 | among_vcs)
                    };
                    let merits = [
                        merit(gates[OUTPUT], entrance.pointers[INPUT]),
                        merit(gates[INPUT], exit.pointers[OUTPUT]),
                    ];
                    // A single flit leaves the crossbar free for the next cycle.
                    let free_at = entrance.free_at[INPUT].max(exit.free_at[OUTPUT]);
                    let is_free = FLITS || free_at <= now;
                    if !FLITS {
                        agenda.add_if(!is_free, lane, Progress::Sending, free_at);
                    }
                    self.gates[gates[FIRST]].claims[FIRST].enter_if(is_free, merits[FIRST]);
                    requests.push_if(
                        is_free,
                        CrossbarRequest { merits, gates: gates.map(|gate| gate as u16), lane },
                    );
                }
            },
        );
        requests.close();
    }

    #[inline(never)]
    fn match_gates<const FIRST: usize, const SECOND: usize>(&mut self, now: Ticks) {
        let requests = &*self.crossbar_requests.drain();
        for CrossbarRequest { merits, gates, .. } in requests {
            let is_picked = self.gates[gates[FIRST]].claims[FIRST].redeem(merits[FIRST]);
            self.gates[gates[SECOND]].claims[SECOND].enter_if(is_picked, merits[SECOND]);
        }
        let mut losers =
            self.agenda.at(Progress::Sending, now + self.switch_allocation).writer(requests.len());
        let mut winners = self.winners.writer(requests.len());
        for &CrossbarRequest { merits, gates, lane } in requests {
            let has_won = self.gates[gates[SECOND]].claims[SECOND].redeem(merits[SECOND]);
            winners.push_if(has_won, lane);
            losers.push_if(!has_won, lane);
        }
        winners.close();
        losers.close();
    }

    /// Moves a train from each winner to its link.
    #[inline(never)]
    pub(super) fn traverse_crossbar(&mut self, turn: &mut Turn) {
        let (now, winners) = (turn.now, &*self.winners.drain());
        let (shape, credit_return) = (self.shape, Self::pace(turn.network).credit_return);
        let (mut freed, mut flit_hops) = (self.freed.writer(winners.len()), 0);
        turn.backplane.send(
            winners.len(),
            #[inline(always)]
            |links| {
                self.agenda.plan(
                    winners.len(),
                    #[inline(always)]
                    |agenda| {
                        for &lane in winners {
                            let input = &mut self.inputs[lane];
                            let (from, output) = (input.entrance, input.output);
                            let vc = &mut self.outputs[output];
                            let flits =
                                if FLITS { 1 } else { input.flits.min(vc.room).min(input.unsent) };
                            let crossed = now + Ticks(flits.into());
                            let ends @ [_, is_tail] =
                                [input.progress == Progress::Granted, input.unsent == flits];
                            let has_more = input.flits > flits;
                            vc.room -= flits;
                            input.flits -= flits;
                            input.unsent -= flits;
                            flit_hops += u64::from(flits);
                            input.progress =
                                select_unpredictable(is_tail, Progress::New, Progress::Sending);
                            input.free_at = crossed.max(now + self.switch_allocation);
                            agenda.add_if(has_more, lane, input.progress, input.free_at);

                            let (to, entrance) = (shape.exit_of(output), &mut self.gates[from]);
                            (entrance.pointers[INPUT], entrance.vc_pointer) =
                                (to as u16 + 1, (lane + 1) as u8);
                            entrance.free_at[INPUT] = crossed;
                            let left = if credit_return == CreditReturn::LastFlit {
                                crossed - Ticks(1)
                            } else {
                                now
                            };
                            links.refund(&entrance.wire, Refund { lane, flits }, left);

                            let gate = &mut self.gates[to];
                            (gate.free_at[OUTPUT], gate.pointers[OUTPUT]) = (crossed, from + 1);
                            gate.exit.leaving = u16::from(is_tail) << shape.vc_bits.vc(output).0;
                            gate.exit.held &= !gate.exit.leaving;
                            freed.push_if(is_tail & (gate.exit.sleepers != NOBODY), to as u16);
                            links.send(
                                &mut gate.wire,
                                Burst { packet: vc.packet, lane: output, flits },
                                ends,
                                now,
                            );
                        }
                    },
                );
            },
        );
        freed.close();
        turn.flit_hops += flit_hops;
        for &lane in if self.loads.is_empty() { &[] } else { winners } {
            let output = self.inputs[lane].output;
            let flits = self.gates[shape.exit_of(output)].free_at[OUTPUT] - now;
            self.loads[shape.vc_bits.port(output)].send(flits.0 as u16, now);
        }
        for &mut exit in self.freed.drain() {
            let gate = &mut self.gates[exit];
            let time = if self.one_packet_per_vc { now + Ticks(1) } else { gate.free_at[OUTPUT] };
            self.agenda.wake(&mut gate.exit.sleepers, &self.inputs, time);
        }
    }
}
