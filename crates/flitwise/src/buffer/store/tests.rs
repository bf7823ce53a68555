use flitwise_engine::Seed;

use super::*;
use crate::link::Passage;

#[test]
fn trains_split_and_rejoin_but_never_across_packets_or_ahead_of_time() {
    let (mut store, mut queue) = (TrainStore::default(), Queue::EMPTY);
    for start in [0, 100] {
        let mut rest = Train::whole(&Packet { flits: 8, ..Packet::default() });
        rest.retime(Passage::paced(8, Ticks(start), Ticks(10)));
        for piece in [rest.split_off(3), rest.split_off(3), rest] {
            let slot = store.insert(&piece);
            store.push(&mut queue, slot);
        }
    }
    assert_eq!(store.iter(queue).count(), 6);
    let mut take = |limit, now| {
        let (slot, last) = store.take(&mut queue, limit, Ticks(now));
        let taken = (store[slot].offset, store[slot].flits, last.0);
        store.remove(slot);
        taken
    };
    assert_eq!(take(2, 0), (0, 2, 10));
    assert_eq!(take(99, 30), (2, 4, 50));
    assert_eq!(take(99, 999), (6, 2, 70));
    assert_eq!(take(7, 999), (0, 7, 160));
    assert_eq!(take(1, 999), (7, 1, 170));
    assert!(queue.is_empty() && store.is_empty());
}

/// One flit in a plain list that stands for a queue.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Flit {
    packet: u32,
    offset: u16,
    arrival: u64,
    starts_train: bool,
    is_tail: bool,
}

/// Enqueues the first `announced` flits of a packet, which arrive 2 ticks apart, in trains of
/// `each`. Returns those flits.
fn enqueue(
    (store, queue): (&mut TrainStore, &mut Queue),
    packet: &Packet,
    [announced, each]: [u16; 2],
    start: u64,
) -> Vec<Flit> {
    let arrival = |offset: u16| start + 2 * u64::from(offset);
    for offset in (0..announced).step_by(each.into()) {
        let mut train = Train::whole(packet);
        (train.offset, train.flits) = (offset, each.min(announced - offset));
        train.retime(Passage::paced(train.flits, Ticks(arrival(offset)), Ticks(2)));
        store.enqueue(queue, &train, train.is_head().then_some(packet));
    }
    let flit = |offset| Flit {
        packet: packet.source,
        offset,
        arrival: arrival(offset),
        starts_train: offset % each == 0,
        is_tail: offset + 1 == packet.flits,
    };
    (0..announced).map(flit).collect()
}

fn check_queue(store: &TrainStore, queue: Queue, flits: &[Flit], [now, ago]: [u64; 2]) {
    let offsets = store.iter(queue).flat_map(|train| train.offset..train.offset + train.flits);
    assert!(offsets.eq(flits.iter().map(|flit| flit.offset)));
    assert_eq!(queue.is_empty(), flits.is_empty());
    let arrival = |flit: &Flit| Ticks(flit.arrival);
    assert_eq!(store.back(queue).map(Train::last), flits.last().map(arrival));
    assert_eq!(store.tail_arrival(queue), flits.iter().find(|flit| flit.is_tail).map(arrival));
    let arrived = flits.iter().filter(|flit| flit.arrival + ago <= now).count();
    assert_eq!(store.flits_arrived(queue, Ticks(now), Ticks(ago)), arrived as u32);
}

/// Takes a train, and the same flits from the list.
fn check_take(
    store: &mut TrainStore,
    queue: &mut Queue,
    flits: &mut Vec<Flit>,
    limit: u32,
    now: u64,
) {
    let first = flits[0];
    let follows = |it: &&Flit| it.packet == first.packet && (!it.starts_train || it.arrival <= now);
    let count = (1 + flits[1..].iter().take_while(follows).count()).min(limit as usize);
    let (slot, last) = store.take(queue, limit, Ticks(now));
    let train = store[slot];
    assert_eq!((train.offset, usize::from(train.flits)), (first.offset, count));
    assert_eq!((train.first.0, last.0), (first.arrival, flits[count - 1].arrival));
    if train.is_head() {
        assert_eq!([store.packet(slot).source, store.header(slot).source], [first.packet; 2]);
        store.remove_header(slot);
    }
    assert!(!store.is_empty());
    store.remove(slot);
    flits.drain(..count);
}

#[test]
fn queues_behave_like_lists_of_flits() {
    let mut seed = Seed(1);
    let mut draw = |bound: u32| {
        seed = seed.child(0);
        seed.below(bound)
    };
    let mut store = TrainStore::default();
    let mut queues = [Queue::default(); 3];
    let mut lists = [const { Vec::<Flit>::new() }; 3];
    let (mut most_trains, mut most_heads) = (0, 0);
    for step in 0..1500 {
        let which = draw(3) as usize;
        let (queue, flits) = (&mut queues[which], &mut lists[which]);
        let now = flits.first().map_or(0, |first| first.arrival) + u64::from(draw(16));
        if draw(4) == 0 {
            let length = 1 + draw(8) as u16;
            let packet = Packet { source: step, flits: length, ..Packet::default() };
            let (shape, mut own) = ([length, 1 + draw(4) as u16], Queue::EMPTY);
            let start = flits.last().map_or(0, |last| last.arrival + 1);
            let target = if draw(2) == 0 { &mut own } else { &mut *queue };
            flits.extend(enqueue((&mut store, target), &packet, shape, start));
            store.append(queue, own);
        } else if !flits.is_empty() {
            check_take(&mut store, queue, flits, [1, 2, 3, 4, 6, u32::MAX][draw(6) as usize], now);
        }
        check_queue(&store, *queue, flits, [now, draw(4).into()]);
        assert_eq!(store.is_empty(), lists.iter().all(Vec::is_empty));

        let trains = || queues.iter().flat_map(|&queue| store.iter(queue));
        most_trains = trains().count().max(most_trains);
        most_heads = trains().filter(|train| train.is_head()).count().max(most_heads);
    }
    // A split needs one more slot for a moment.
    assert!(store.trains.len() <= most_trains + 1 && store.headers.len() == most_heads);
}

#[test]
fn a_packet_may_be_taken_before_its_tail_is_announced() {
    let (mut store, mut queue) = (TrainStore::default(), Queue::EMPTY);
    let packet = Packet { flits: 9, ..Packet::default() };
    let mut flits = enqueue((&mut store, &mut queue), &packet, [6, 2], 0);
    check_queue(&store, queue, &flits, [99, 0]);
    check_take(&mut store, &mut queue, &mut flits, u32::MAX, 99);
    assert!(queue.is_empty() && store.is_empty());
}

#[test]
fn the_longest_packet_splits_and_joins_under_any_limit() {
    let mut train = Train::whole(&Packet { flits: u16::MAX, ..Packet::default() });
    train.retime(Passage::paced(u16::MAX, Ticks(1 << 56), Ticks(1 << 16)));
    let last = train.last();
    let pieces = [train.split_off(40_000), train];
    for (limit, flits) in [(65_534, 65_534), (65_535, 65_535), (65_536, 65_535), (65_537, 65_535)] {
        let (mut store, mut queue) = (TrainStore::default(), Queue::EMPTY);
        pieces.iter().for_each(|piece| store.enqueue(&mut queue, piece, None));
        let (slot, arrival) = store.take(&mut queue, limit, last);
        let left = u64::from(u16::MAX - flits);
        assert_eq!((store[slot].flits, arrival), (flits, last - Ticks(left << 16)));
    }
}

#[test]
fn a_forgotten_header_shows() {
    let mut store = TrainStore::default();
    let slot = store.insert(&Train::default());
    store.attach_header(slot, &Packet::default());
    store.remove(slot);
    assert!(!store.is_empty());
}

#[test]
fn a_store_is_busy_if_it_is_large_and_enough_has_passed_since_it_was_last_asked() {
    let is_busy = |slots, earlier, passing| {
        let mut store = TrainStore::default();
        let slots: Vec<_> = (0..slots).map(|_| store.insert(&Train::default())).collect();
        store.passed.set(earlier);
        slots.into_iter().take(passing).for_each(|slot| store.remove(slot));
        let is_busy = store.prefetch(Outlook::Next);
        assert!(!store.prefetch(Outlook::Settling));
        is_busy
    };
    assert!(is_busy(32, 0, 1) && !is_busy(31, 0, 1));
    assert!(is_busy(96, 0, 2) && !is_busy(97, 0, 2));
    // A count that wraps costs one hint.
    assert!(is_busy(32, u32::MAX - 1, 1) && !is_busy(32, u32::MAX, 1));
}
