use super::*;

struct Letters;

impl Messages for Letters {
    type Forward = char;
    type Cargo = char;
    type Backward = char;
    type Signal = char;
}

/// Two threads with two idle sites each, the even and the odd ones, whose window ends at 10.
fn posts() -> [Post<Letters>; 2] {
    let places: Arc<[_]> =
        (0..4).map(|site| Place { partition: site % 2, index: site / 2 }).collect();
    [0, 1].map(|thread| Post {
        due: vec![Ticks::NEVER; 2],
        window_end: Ticks(10),
        ..Post::new(thread, 2, 2, places.clone())
    })
}

#[test]
fn mail_keeps_its_order_and_wakes_its_receiver_on_either_thread() {
    for (site, thread) in [(2, 0), (3, 1)] {
        for [forward, backward, signal] in [[10, 20, 30], [30, 10, 20], [20, 30, 10]] {
            let mut posts = posts();
            for (letter, delay) in [('a', 0), ('b', 1)] {
                posts[0].send_forward(site, Ticks(forward + delay), letter);
                posts[0].send_cargo(site, letter.to_ascii_uppercase());
            }
            posts[0].send_backward(site, Ticks(backward), 'c');
            posts[0].send_signal(0, site, Ticks(signal), 'd');
            assert_eq!(posts[0].earliest_outgoing, [Ticks::NEVER, Ticks(10)][thread]);
            let mut bag = std::mem::take(&mut posts[0].outgoing[1]);
            posts[1].unpack(&mut bag);

            let post = &mut posts[thread];
            assert_eq!(post.due, [Ticks::NEVER, Ticks(10)]);
            assert_eq!(post.next_signal_time(), Ticks::NEVER);
            post.running = 1;
            assert_eq!(post.next_signal_time(), Ticks(signal));
            let read =
                |it: &Inbox<Letters>| [&it.forward, &it.cargo, &it.backward].map(String::from_iter);
            assert_eq!(read(post.inbox()), ["ab", "AB", "c"]);
            post.inbox().clear();
            assert_eq!(read(post.inbox()), [""; 3]);
        }
    }
}

#[test]
fn signals_come_by_time_then_sender_then_order_of_sending() {
    let [mut here, mut there] = posts();
    let letters = || 'a'..='h';
    letters().for_each(|letter| there.send_signal(1, 0, Ticks(20), letter));
    here.send_signal(2, 0, Ticks(20), 'y');
    here.send_signal(2, 0, Ticks(21), 'z');
    here.unpack(&mut there.outgoing[0]);
    letters().for_each(|letter| here.remind(0, Ticks(20), letter));
    here.send_signal(2, 0, Ticks(19), 'x');

    let mut take = |now| Vec::from_iter(std::iter::from_fn(|| here.take_signal(Ticks(now))));
    assert_eq!((take(18), take(19)), (vec![], vec![(2, 'x')]));
    let tied = [0, 1].into_iter().flat_map(|sender| letters().map(move |letter| (sender, letter)));
    assert_eq!(take(20), Vec::from_iter(tied.chain([(2, 'y')])));
    assert_eq!(take(99), [(2, 'z')]);
    assert_eq!((here.signals_held, here.next_signal_time()), (0, Ticks::NEVER));
}

#[test]
fn held_signals_are_equal_when_their_order_is() {
    let held = |sequence, letter| Held((Ticks(5), 0, sequence), letter);
    assert!(held(1, 'a') == held(1, 'b') && held(1, 'a') != held(2, 'a'));
}

#[test]
#[should_panic(expected = "outran its link's lookahead")]
fn a_message_into_the_running_window_is_caught() {
    posts()[0].send_forward(2, Ticks(9), 'a');
}
