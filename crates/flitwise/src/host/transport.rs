//! The letters that make up a send, a put and a get. Once a processor has paid the overhead, the
//! NICs do the rest.

use flitwise_engine::Ticks;

use super::letter::{Envelope, Letter, Purpose};
use super::processors::Work;
use super::rank::{Open, Owner};
use super::{Address, Context, Event, Order, Rank};
use crate::node::NicChoice;
use crate::program::{Mode, Step, Transfer, Volume};
use crate::stats::Handover;

impl Rank {
    /// Sends the first letter of a step.
    pub(super) fn issue(&mut self, key: u32, cx: &mut Context) {
        let Open { ref step, owner, since, context } = self.steps[key as usize];
        let rules = &cx.deployment.application.rules;
        let (transfer, purpose) = match *step {
            Step::Put(it) => (it, Purpose::Put { put: key }),
            Step::Get(it) => (it, Purpose::Get { get: key }),
            Step::Send(it, Mode::Signal) => (it, Purpose::Signal),
            Step::Send(it, Mode::Acknowledged) => (it, Purpose::Eager { acknowledge: Some(key) }),
            Step::Send(it, _) if step.awaits_receive(rules.eager_limit) => {
                (it, Purpose::Offer { send: key })
            }
            Step::Send(it, _) => (it, Purpose::Eager { acknowledge: None }),
            _ => unreachable!("only these steps send"),
        };
        let is_collective = matches!(owner, Owner::Part(_));
        let mut letter = Letter {
            to: Address { rank: transfer.peer, ..self.address },
            envelope: Envelope { context, source: self.address.rank, tag: transfer.tag },
            purpose,
            bytes: rules.scaled(transfer.bytes),
            since,
            order: None,
            nics: [0; 2],
            is_collective,
            class: transfer.class,
        };
        match purpose {
            Purpose::Signal => {
                let is_own = transfer.peer == self.address.rank;
                let time = if is_own { cx.now } else { cx.network.signal_arrival(cx.now) };
                cx.schedule(time, transfer.peer, Event::Arrival(letter));
                return self.end(key);
            }
            Purpose::Put { .. } | Purpose::Get { .. } => self.one_sided += 1,
            // Each message of a collective has an envelope of its own.
            _ if is_collective => {}
            _ => {
                let next = self.orders.entry(transfer.peer).or_default();
                letter.order = Some(std::mem::replace(next, next.wrapping_add(1)));
            }
        }
        letter.nics = self.choose_nics(transfer.peer, transfer.nic, cx);
        self.transmit(letter, (purpose == Purpose::Eager { acknowledge: None }).then_some(key), cx);
    }

    pub(super) fn send_for_outsider(&mut self, letter: Letter, cx: &mut Context) {
        let nics = self.choose_nics(letter.to.rank, None, cx);
        self.transmit(Letter { nics, ..letter }, None, cx);
    }

    fn choose_nics(&mut self, peer: u32, named: Option<u8>, cx: &Context) -> [u32; 2] {
        let count = cx.network.nodes.nics();
        if count == 1 {
            return [0; 2];
        }
        let own = |rank: u32| cx.deployment.seats[rank as usize].in_node % count;
        let rules = &cx.deployment.application.rules;
        match (rules.nic.or(rules.usual_nic.filter(|_| named.is_none())), named) {
            (None, Some(nic)) => [u32::from(nic) % count; 2],
            (Some(NicChoice::ByRank), _) => [own(self.address.rank), own(peer)],
            (Some(NicChoice::ByDestination), _) => [own(peer); 2],
            (None | Some(NicChoice::InTurn), _) => {
                let nic = self.next_nic % count;
                self.next_nic = nic + 1;
                [nic; 2]
            }
        }
    }

    /// Sends a letter through the network or the node's memory. When it has left, the step that
    /// it is `awaited_by` ends.
    fn transmit(&mut self, letter: Letter, awaited_by: Option<u32>, cx: &mut Context) {
        let (seats, nodes) = (&cx.deployment.seats, cx.network.nodes);
        let [from, to] = [self.address, letter.to].map(|it| seats[it.rank as usize].node);
        if let Some(bytes) = letter.payload() {
            self.account.sent.add(Volume { messages: 1, bytes });
        }
        if from != to {
            cx.tally.program.letters_sent += 1;
            let way = [nodes.endpoint(from, letter.nics[0]), nodes.endpoint(to, letter.nics[1])];
            return cx.order(Order::Send { way, letter, created: cx.now, awaited_by });
        }
        let copied = letter.payload().map_or(cx.now, |bytes| {
            self.copies_until = self.copies_until.max(cx.now) + cx.network.memory.time_for(bytes);
            self.copies_until
        });
        cx.schedule(copied + cx.network.memory.latency, letter.to.rank, Event::Arrival(letter));
        if let Some(key) = awaited_by {
            cx.schedule(copied, self.address.rank, Event::Done(key));
        }
    }

    pub(super) fn count_arrival(letter: &Letter, cx: &mut Context) {
        let ends =
            [letter.sender(), letter.to].map(|it| cx.deployment.seats[it.rank as usize].node);
        let is_local = ends[0] == ends[1] || letter.purpose == Purpose::Signal;
        cx.tally.program.letters_arrived += u64::from(!is_local);
        let Some(bytes) = letter.payload() else { return };
        cx.tally.count_transaction(cx.now - letter.since, true);
        if is_local {
            cx.tally.count_bypass(bytes, letter.since..cx.now);
        }
        if !letter.is_collective {
            cx.tally.program.point_to_point.add(Volume { messages: 1, bytes });
        }
        if letter.purpose == Purpose::External {
            cx.tally.program.handovers.push(Handover {
                arrived: cx.now,
                number: letter.envelope.tag,
                sent: letter.since,
                way: [letter.envelope.source, letter.to.rank],
                bytes,
            });
        }
    }

    /// Acts on a letter that has arrived.
    pub(super) fn read(&mut self, letter: Letter, cx: &mut Context) {
        if let Purpose::Put { put: of } | Purpose::Eager { acknowledge: Some(of) } = letter.purpose
        {
            self.transmit(letter.answer(Purpose::Acknowledgement { of }), None, cx);
        }
        match letter.purpose {
            Purpose::Eager { .. } | Purpose::Offer { .. } | Purpose::Signal => {
                let mut next = Some(letter);
                while let Some(letter) = next.filter(|it| self.matcher.is_in_turn(it)) {
                    if let Some(receive) = self.matcher.offer(&letter) {
                        self.pair(receive, &letter, cx);
                    }
                    next = self.matcher.successor(&letter);
                }
            }
            Purpose::Acceptance { send, receive } => {
                self.transmit(letter.answer(Purpose::Data { receive }), Some(send), cx);
            }
            Purpose::Get { get } => {
                self.transmit(letter.answer(Purpose::Data { receive: get }), None, cx)
            }
            Purpose::Data { receive } => self.take_data(receive, cx),
            Purpose::Acknowledgement { of } => self.end(of),
            Purpose::Put { .. } | Purpose::External => {}
        }
    }

    /// Begins a receive.
    pub(super) fn post(
        &mut self,
        key: u32,
        Transfer { peer, tag, .. }: Transfer,
        cx: &mut Context,
    ) {
        let Open { context, owner, .. } = self.steps[key as usize];
        let wanted = Envelope { context, source: peer, tag };
        let found = match owner {
            Owner::Code { .. } => self.matcher.post(wanted, key),
            Owner::Part(_) => self.matcher.post_in_collective(wanted, key),
        };
        if let Some(letter) = found {
            self.pair(key, &letter, cx);
        }
    }

    fn pair(&mut self, receive: u32, letter: &Letter, cx: &mut Context) {
        self.has_received = true;
        match letter.purpose {
            Purpose::Offer { send } => {
                self.transmit(letter.answer(Purpose::Acceptance { send, receive }), None, cx);
            }
            Purpose::Signal => self.end(receive),
            _ => self.take_data(receive, cx),
        }
    }

    fn take_data(&mut self, key: u32, cx: &mut Context) {
        let overhead = cx.deployment.application.rules.overhead;
        match self.steps[key as usize].step {
            Step::Receive(Transfer { cpu, .. }) if overhead > Ticks::ZERO => {
                self.occupy(cpu, Work::Receive, key, overhead, cx);
            }
            _ => self.end(key),
        }
    }
}
