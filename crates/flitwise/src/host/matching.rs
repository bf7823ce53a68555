//! Pairing messages with receives, by the rules of MPI.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::letter::{Envelope, Letter, Purpose};
use crate::program::{ANY_SOURCE, ANY_TAG};

/// Entries that are found by envelope, the oldest first.
type Sorted<T> = BTreeMap<(Envelope, u64), T>;

/// One rank's receives without a message, and messages without a receive.
#[derive(Default)]
pub(super) struct Matcher {
    /// The key of each receive's step.
    posted: Sorted<u32>,
    posted_wildcards: usize,
    unexpected: Sorted<Letter>,
    /// The same by context and age, for wildcards.
    by_age: BTreeMap<(u64, u64), Envelope>,
    entries: u64,
    /// By source, the place of the next letter in order; and the letters that have overtaken it.
    awaited: FxHashMap<u32, u32>,
    early: FxHashMap<(u32, u32), Letter>,
    /// Each message of a collective has an envelope of its own, so these need no order.
    posted_in_collectives: FxHashMap<Envelope, u32>,
    unexpected_in_collectives: FxHashMap<Envelope, Letter>,
}

fn oldest<T>(entries: &Sorted<T>, envelope: Envelope) -> Option<(Envelope, u64)> {
    entries.range((envelope, 0)..=(envelope, u64::MAX)).next().map(|(&key, _)| key)
}

impl Envelope {
    fn has_wildcard(self) -> bool {
        self.source == ANY_SOURCE || self.tag == ANY_TAG
    }

    /// Every envelope of a receive that takes it.
    fn patterns(self) -> [Self; 4] {
        [
            (self.source, self.tag),
            (ANY_SOURCE, self.tag),
            (self.source, ANY_TAG),
            (ANY_SOURCE, ANY_TAG),
        ]
        .map(|(source, tag)| Self { source, tag, ..self })
    }
}

impl Matcher {
    /// Returns the oldest message that a new receive matches, or else keeps the receive.
    pub(super) fn post(&mut self, wanted: Envelope, receive: u32) -> Option<Letter> {
        let found = match wanted.has_wildcard() {
            false => oldest(&self.unexpected, wanted),
            true => (self.by_age.range((wanted.context, 0)..=(wanted.context, u64::MAX)))
                .find(|(_, envelope)| envelope.patterns().contains(&wanted))
                .map(|(&(_, age), &envelope)| (envelope, age)),
        };
        if let Some(key @ (envelope, age)) = found {
            self.by_age.remove(&(envelope.context, age));
            return self.unexpected.remove(&key);
        }
        self.entries += 1;
        self.posted_wildcards += usize::from(wanted.has_wildcard());
        self.posted.insert((wanted, self.entries), receive);
        None
    }

    /// The same for a receive in a collective.
    pub(super) fn post_in_collective(&mut self, wanted: Envelope, receive: u32) -> Option<Letter> {
        self.unexpected_in_collectives.remove(&wanted).or_else(|| {
            let earlier = self.posted_in_collectives.insert(wanted, receive);
            assert!(earlier.is_none(), "two receives of a collective have one envelope");
            None
        })
    }

    /// Returns the oldest receive that a letter matches, or else keeps the letter.
    pub(super) fn offer(&mut self, letter: &Letter) -> Option<u32> {
        if letter.is_collective {
            return self.posted_in_collectives.remove(&letter.envelope).or_else(|| {
                self.unexpected_in_collectives.insert(letter.envelope, *letter);
                None
            });
        }
        let patterns = &letter.envelope.patterns()[..if self.posted_wildcards > 0 { 4 } else { 1 }];
        let found = patterns.iter().filter_map(|&pattern| oldest(&self.posted, pattern));
        if let Some(key) = found.min_by_key(|&(_, age)| age) {
            return self.withdraw(key);
        }
        self.entries += 1;
        self.unexpected.insert((letter.envelope, self.entries), *letter);
        self.by_age.insert((letter.envelope.context, self.entries), letter.envelope);
        None
    }

    fn withdraw(&mut self, key: (Envelope, u64)) -> Option<u32> {
        self.posted_wildcards -= usize::from(key.0.has_wildcard());
        self.posted.remove(&key)
    }

    /// Takes back one receive that is `meant`.
    pub(super) fn cancel(&mut self, is_meant: impl Fn(u32) -> bool) -> Option<u32> {
        let (&key, _) = self.posted.iter().find(|&(_, &receive)| is_meant(receive))?;
        self.withdraw(key)
    }

    /// Whether it is a letter's turn. If not, it is kept until [its turn](Self::successor).
    pub(super) fn is_in_turn(&mut self, letter: &Letter) -> bool {
        let Some(order) = letter.order else { return true };
        let awaited = self.awaited.entry(letter.envelope.source).or_default();
        if order != *awaited {
            self.early.insert((letter.envelope.source, order), *letter);
            return false;
        }
        *awaited = order.wrapping_add(1);
        true
    }

    /// The letter that follows one, if it has come.
    pub(super) fn successor(&mut self, letter: &Letter) -> Option<Letter> {
        let order = letter.order.filter(|_| !self.early.is_empty())?.wrapping_add(1);
        self.early.remove(&(letter.envelope.source, order))
    }

    /// The messages that no receive has taken.
    pub(super) fn unreceived(&self) -> usize {
        let letters = self.unexpected.values().chain(self.unexpected_in_collectives.values());
        letters.filter(|letter| letter.purpose != Purpose::Signal).count()
    }
}

#[cfg(test)]
mod tests {
    use flitwise_engine::Ticks;

    use super::*;
    use crate::host::Address;

    fn letter(source: u32, tag: u64, bytes: u64) -> Letter {
        Letter::external(tag, source, Address { job: 0, rank: 0 }, bytes, Ticks::ZERO)
    }

    fn wanted(source: u32, tag: u64) -> Envelope {
        Envelope { context: 0, source, tag }
    }

    #[test]
    fn a_message_takes_the_oldest_receive_that_fits() {
        let mut matcher = Matcher::default();
        let other_context = Envelope { context: 1, ..wanted(1, 7) };
        let receives =
            [other_context, wanted(2, 7), wanted(ANY_SOURCE, 7), wanted(1, 7), wanted(1, ANY_TAG)];
        (0..).zip(receives).for_each(|(key, it)| assert!(matcher.post(it, key).is_none()));
        assert_eq!(
            [(); 4].map(|()| matcher.offer(&letter(1, 7, 0))),
            [Some(2), Some(3), Some(4), None]
        );
    }

    #[test]
    fn a_receive_takes_the_oldest_message_that_fits() {
        let mut matcher = Matcher::default();
        for (bytes, (source, tag)) in (0..).zip([(3, 5), (2, 6), (1, 5), (1, 5)]) {
            assert!(matcher.offer(&letter(source, tag, bytes)).is_none());
        }
        let receives =
            [wanted(1, 5), wanted(ANY_SOURCE, 6), wanted(ANY_SOURCE, ANY_TAG), wanted(3, 5)];
        let taken = receives.map(|it| matcher.post(it, 0).map(|letter| letter.bytes));
        assert_eq!((taken, matcher.unreceived()), ([Some(2), Some(1), Some(0), None], 1));
    }

    #[test]
    fn a_letter_that_has_overtaken_waits_for_its_turn() {
        let mut matcher = Matcher::default();
        let [first, second] =
            [0, 1].map(|it| Letter { order: Some(it), ..letter(1, 0, it.into()) });
        assert!(!matcher.is_in_turn(&second) && matcher.is_in_turn(&first));
        assert_eq!(matcher.successor(&first).map(|it| it.bytes), Some(1));
        assert!(matcher.is_in_turn(&second));
    }
}
